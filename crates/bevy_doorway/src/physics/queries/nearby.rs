use avian3d::{
    parry::bounding_volume::{Aabb, BoundingVolume},
    prelude::*,
};
use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{PortalSpatialQuery, beyond};
use crate::physics::presence::Presence;

/// A collider near a point. As in a [`RayHit`](crate::ray::RayHit), the point and the direction
/// are those of the real entity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nearby {
    /// The collider.
    pub entity: Entity,
    /// To its nearest point, by the shortest straight way.
    pub distance: f32,
    /// That point.
    pub point: Vec3,
    /// The way that a blast pushes it there. It is zero if the blast is at the collider's centre.
    pub direction: Vec3,
    /// The number of portals on that way.
    pub hops: usize,
}

impl PortalSpatialQuery<'_, '_> {
    /// Every collider within `radius` of `centre`, directly or in a straight line through portals.
    /// Each is there once, and the nearest is first. As in Avian's own tests, walls hide nothing.
    pub fn within_radius(
        &self,
        centre: Vec3,
        radius: f32,
        filter: &SpatialQueryFilter,
    ) -> Vec<Nearby> {
        let mut found = EntityHashMap::<Nearby>::default();
        let vantages = self.portals().vantages(centre, radius, self.limit.0);
        for vantage in vantages.iter().filter(|vantage| !vantage.mapping.is_reflected()) {
            let (here, reach) = (vantage.point(), radius * vantage.mapping.scale());
            let whole = beyond(filter, vantage.hops(), |filter| {
                self.space.shape_intersections(
                    &Collider::sphere(reach),
                    here,
                    Quat::IDENTITY,
                    filter,
                )
            });
            let whole = whole
                .into_iter()
                .filter(|&collider| self.is_whole(collider))
                .map(|collider| (collider, None));
            let region = Aabb::new(here - reach, here + reach);
            let halves =
                self.halves(filter, &vantage.mapping, |half| half.reach.intersects(&region));

            for (entity, half) in whole.chain(halves.map(|(collider, half)| (collider, Some(half))))
            {
                let Ok((shape, position, rotation, _)) = self.colliders.get(entity) else {
                    continue;
                };
                let to_copy = half.map_or(default(), |half| half.frame.mapping);
                let from = to_copy.inverse().point(here);
                let (nearest, _) = shape.project_point(*position, *rotation, from, true);
                // The nearest point may be round the rim, where its centre is not.
                let seen = [nearest, position.0].into_iter().find_map(|point| {
                    let shown = to_copy.point(point);
                    let exists = half
                        .into_iter()
                        .flat_map(Presence::openings)
                        .all(|opening| opening.distance(shown) >= 0.0);
                    Some((
                        point,
                        vantage.sees(shown).filter(|seen| exists && seen.distance <= radius)?,
                    ))
                });
                let Some((point, seen)) = seen else { continue };
                let direction =
                    (point - from).normalize_or((position.0 - from).normalize_or_zero());
                if found.get(&entity).is_none_or(|known| seen.distance < known.distance) {
                    found.insert(
                        entity,
                        Nearby {
                            entity,
                            distance: seen.distance,
                            point,
                            direction,
                            hops: seen.hops,
                        },
                    );
                }
            }
        }
        let mut found: Vec<_> = found.values().copied().collect();
        found.sort_by(|a, b| a.distance.total_cmp(&b.distance).then(a.entity.cmp(&b.entity)));
        found
    }
}
