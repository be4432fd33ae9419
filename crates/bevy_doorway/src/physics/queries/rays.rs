use avian3d::{parry::query::Ray, prelude::*};
use bevy::prelude::*;
use doorway_core::{Apparent, Mapping};

use super::{PortalSpatialQuery, beyond};
use crate::{
    physics::presence::Presence,
    ray::{self, Leg, RayHit, RayPath},
};

impl PortalSpatialQuery<'_, '_> {
    /// [`SpatialQuery::cast_ray`] through portals and mirrors. Within the default
    /// [`HopLimit`](crate::ray::HopLimit) it allocates nothing.
    pub fn cast_ray(
        &self,
        origin: Vec3,
        direction: Dir3,
        max_distance: f32,
        solid: bool,
        filter: &SpatialQueryFilter,
    ) -> RayPath {
        self.cast_ray_predicate(origin, direction, max_distance, solid, filter, &|_| true)
    }

    /// The same, passing through colliders for which `predicate` is false.
    pub fn cast_ray_predicate(
        &self,
        origin: Vec3,
        direction: Dir3,
        max_distance: f32,
        solid: bool,
        filter: &SpatialQueryFilter,
        predicate: &dyn Fn(Entity) -> bool,
    ) -> RayPath {
        ray::follow(
            self.portals(),
            Ray3d::new(origin, direction),
            max_distance,
            *self.limit,
            |leg| {
                let (Ray3d { origin, direction }, length) = (leg.ray, leg.length);
                let is_wanted = |collider| self.is_whole(collider) && predicate(collider);
                let whole = beyond(filter, leg.hops, |filter| {
                    self.space
                        .cast_ray_predicate(origin, direction, length, solid, filter, &is_wanted)
                });
                let whole = whole.map(|RayHitData { entity, distance, normal }| RayHit {
                    entity,
                    distance,
                    point: leg.ray.get_point(distance),
                    normal,
                    direction,
                });
                if self.half_way.is_empty() {
                    return whole;
                }
                let (line, free) =
                    (Ray::new(origin, *direction), whole.map_or(length, |hit| hit.distance));
                let is_near = move |half: &Presence| {
                    half.reach.clip_ray_parameters(&line).is_some_and(|(enters, _)| enters <= free)
                };
                let halves = self
                    .halves(filter, &leg.mapping, is_near)
                    .filter(|&(collider, _)| predicate(collider));
                let hits =
                    halves.filter_map(|(collider, half)| self.hit_half(collider, half, leg, solid));
                hits.chain(whole).min_by(|a, b| a.distance.total_cmp(&b.distance))
            },
        )
    }

    fn hit_half(
        &self,
        collider: Entity,
        half: &Presence,
        leg: &Leg,
        solid: bool,
    ) -> Option<RayHit> {
        let (mut from, mut to) = (0.0_f32, leg.length);
        for opening in half.openings() {
            let (height, rise) =
                (opening.distance(leg.ray.origin), leg.ray.direction.dot(opening.normal()));
            match -height / rise {
                at_plane if rise > 0.0 => from = from.max(at_plane),
                at_plane if rise < 0.0 => to = to.min(at_plane),
                _ => (height >= 0.0).then_some(())?,
            }
        }
        let (shape, position, rotation, _) =
            self.colliders.get(collider).ok().filter(|_| from <= to)?;
        let mapping: Mapping = half.frame.mapping;
        let (real, scale) = (ray::mapped(leg.ray, &mapping.inverse()), mapping.scale());
        let start = real.get_point(from / scale);
        let (along, normal) = shape.cast_ray(
            *position,
            *rotation,
            start,
            *real.direction,
            (to - from) / scale,
            solid,
        )?;
        Some(RayHit::on_copy(collider, real, from / scale + along, normal, &mapping))
    }

    /// The nearest place where `target`, a collider or a body, can be seen from `eye` within
    /// `range`. It looks at the target's [`Position`], through portals and in mirrors.
    pub fn line_of_sight(
        &self,
        eye: Vec3,
        target: Entity,
        range: f32,
        filter: &SpatialQueryFilter,
    ) -> Option<Apparent> {
        let position = self.positions.get(target).ok()?.0;
        let is_target = |collider| {
            collider == target || self.owners.get(collider).is_ok_and(|of| of.body == target)
        };
        let is_in_view = |apparent: &Apparent| {
            let Ok(direction) = Dir3::new(apparent.position - eye) else { return true };
            let path = self.cast_ray(eye, direction, apparent.distance, true, filter);
            path.hit.is_none_or(|hit| is_target(hit.entity))
        };
        self.portals()
            .apparent_positions(eye, position, range, self.limit.0)
            .into_iter()
            .find(is_in_view)
    }
}
