//! Avian's spatial queries, through portals.

mod nearby;
mod rays;
mod shapes;
mod sweep;

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use doorway_core::{Mapping, Network};
pub use nearby::Nearby;
pub use shapes::ShapePath;

use super::{
    openings::Openings,
    presence::{HalfWayBodies, Presence},
    shapes::Solid,
};
use crate::ray::HopLimit;

/// Like [`SpatialQuery`], but portals are doorways, and half-way bodies are where they are seen.
///
/// A filter's excluded entities are excluded only up to the first portal or mirror, so a shooter
/// can hit their own back. Its mask, and any predicate, hold all the way.
#[derive(SystemParam)]
pub struct PortalSpatialQuery<'w, 's> {
    space: SpatialQuery<'w, 's>,
    colliders: Query<
        'w,
        's,
        (&'static Collider, &'static Position, &'static Rotation, &'static CollisionLayers),
    >,
    positions: Query<'w, 's, &'static Position>,
    owners: Query<'w, 's, &'static ColliderOf>,
    openings: Res<'w, Openings>,
    half_way: Res<'w, HalfWayBodies>,
    limit: Res<'w, HopLimit>,
}

impl PortalSpatialQuery<'_, '_> {
    /// The open portals, where physics has them.
    pub fn portals(&self) -> &Network<Entity> {
        self.openings.after_step.network()
    }

    fn is_whole(&self, collider: Entity) -> bool {
        self.half_way.is_empty()
            || !self.owners.get(collider).is_ok_and(|of| self.half_way.contains_key(&of.body))
    }

    fn solid(&self, collider: Entity) -> Option<Solid> {
        let (shape, position, rotation, _) = self.colliders.get(collider).ok()?;
        Some(Solid::new(shape, position, rotation))
    }

    /// The colliders of those halves that are near and that pass a filter. `side` is the mapping
    /// to where the query has got to.
    fn halves<'a>(
        &'a self,
        filter: &'a SpatialQueryFilter,
        side: &'a Mapping,
        is_near: impl Fn(&Presence) -> bool + 'a,
    ) -> impl Iterator<Item = (Entity, &'a Presence)> {
        let presences = self.half_way.values().flatten().filter(move |presence| is_near(presence));
        let all = presences.flat_map(|presence| {
            presence.colliders.iter().map(move |(collider, _)| (*collider, presence))
        });
        all.filter(move |&(collider, presence)| {
            // An owner that is half-way runs on beyond the portal.
            let here = presence.frame.mapping.inverse().point(presence.centre);
            let is_owners_side =
                *side == Mapping::IDENTITY || side.point(here).distance(presence.centre) < 0.01;
            let layers = self.colliders.get(collider).map(|(.., layers)| *layers);
            let tested = if is_owners_side { collider } else { Entity::PLACEHOLDER };
            layers.is_ok_and(|layers| filter.test(tested, layers))
        })
    }
}

/// Calls `query` with what holds of a filter after some portals.
fn beyond<T>(
    filter: &SpatialQueryFilter,
    hops: usize,
    query: impl FnOnce(&SpatialQueryFilter) -> T,
) -> T {
    if hops == 0 { query(filter) } else { query(&SpatialQueryFilter::from_mask(filter.mask)) }
}
