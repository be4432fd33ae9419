//! Shape casts. A shape collides as a body does: on each side with what is in front of the plane,
//! and with the rim.

use std::cell::RefCell;

use avian3d::{parry::bounding_volume::BoundingVolume, prelude::*};
use bevy::prelude::*;
use doorway_core::{Mapping, Passage};

use super::{
    PortalSpatialQuery, beyond,
    sweep::{Departure, Sweep, Way},
};
use crate::{physics::shapes::Solid, portal::FLUSH};

/// A shape looks for portals this many metres ahead.
const HORIZON: f32 = 10_000.0;

/// How far a shape has got.
#[derive(Clone, Debug, Default)]
pub struct ShapePath {
    /// What stopped it. The distance is from the start, through all portals. Points and normals are
    /// those of the real collider. A rim that is on no wall is hit as the portal's entity.
    pub hit: Option<ShapeHitData>,
    /// Where its origin is at the end.
    pub end: Vec3,
    /// From the side where it began to the side where its origin is at the end.
    pub mapping: Mapping,
    /// Whether it ended at a portal because of the [`HopLimit`](crate::ray::HopLimit).
    pub was_cut_short: bool,
}

impl PortalSpatialQuery<'_, '_> {
    /// [`SpatialQuery::cast_shape`] through portals. The shape may start half-way through one.
    pub fn cast_shape(
        &self,
        shape: &Collider,
        origin: Vec3,
        shape_rotation: Quat,
        direction: Dir3,
        config: &ShapeCastConfig,
        filter: &SpatialQueryFilter,
    ) -> ShapePath {
        let solid = Solid::new(shape, &Position(origin), &Rotation(shape_rotation));
        let (mut path, mut free) = (ShapePath::default(), config.max_distance.min(HORIZON));
        let mut open = vec![Sweep {
            solid,
            step: *direction,
            mapping: default(),
            arrival: None,
            hops: 0,
            from: 0.0,
            to: free,
        }];
        while let Some(mut sweep) = open.pop() {
            sweep.to = sweep.to.min(free);
            if sweep.from > sweep.to {
                continue;
            }
            let departures = self.departures(&sweep);
            if let Some(last) = departures.last().filter(|last| last.way == Way::Through) {
                sweep.to = last.to;
                if sweep.hops == self.limit.0 {
                    (sweep.to, free, path.hit, path.was_cut_short) =
                        (last.from, last.from, None, true);
                }
            }
            if let Some(hit) = self.first_hit(&sweep, &departures, config, filter) {
                (free, path.hit, path.was_cut_short) = (hit.distance, Some(hit), false);
            }
            let allowed = departures
                .iter()
                .filter(|departure| departure.way != Way::Beside && sweep.hops < self.limit.0);
            open.extend(allowed.map(|departure| sweep.through(departure)));
        }
        let walk = self.portals().walk(origin, origin + direction * free).instant().finish();
        ShapePath { end: walk.end(), mapping: walk.mapping(), ..path }
    }

    /// The portals that a sweep starts in, then the first that it passes.
    fn departures<'a>(&'a self, sweep: &Sweep) -> Vec<Departure<'a>> {
        let region = sweep.region(sweep.to);
        let exit = sweep.arrival.map(Passage::exit_opening);
        let has_wall = |point: Vec3, normal: Vec3| {
            let start = point + normal * 2.0 * FLUSH;
            Dir3::new(-normal).is_ok_and(|inwards| {
                self.space.cast_ray(start, inwards, 4.0 * FLUSH, true, &default()).is_some()
            })
        };
        let near = self.portals().near(region.mins, region.maxs);
        let ahead = near
            .filter(|passage| exit.is_none_or(|exit| passage.entry_opening().stands_before(exit)));
        let mut all: Vec<_> =
            ahead.filter_map(|passage| sweep.departure(passage, has_wall)).collect();
        all.sort_by(|a, b| a.from.total_cmp(&b.from).then(a.way.cmp(&b.way)));
        all.truncate(
            all.iter()
                .position(|departure| departure.way == Way::Through)
                .map_or(all.len(), |first| first + 1),
        );
        all
    }

    fn first_hit(
        &self,
        sweep: &Sweep,
        departures: &[Departure],
        config: &ShapeCastConfig,
        filter: &SpatialQueryFilter,
    ) -> Option<ShapeHitData> {
        let entries = departures
            .iter()
            .filter(|departure| departure.way != Way::Beside)
            .map(|departure| departure.passage.entry_opening());
        let bounding: Vec<_> = entries.chain(sweep.arrival.map(Passage::exit_opening)).collect();
        let (region, mut hits) = (sweep.region(sweep.to), Vec::new());

        // Avian finds the first of the colliders that are clear of the portals. The others are cut.
        let cut = RefCell::new(Vec::new());
        let is_clear = |collider| {
            let reaches_behind = |solid: &Solid| {
                bounding.iter().any(|opening| solid.bounds_at(opening).mins.z <= FLUSH)
            };
            if !self.is_whole(collider) || bounding.is_empty() {
                return self.is_whole(collider);
            }
            self.solid(collider)
                .filter(reaches_behind)
                .map(|solid| cut.borrow_mut().push((collider, solid)))
                .is_none()
        };
        let (start, scale) = (sweep.pose_at(sweep.from), sweep.mapping.scale());
        let (max_distance, target_distance) =
            ((sweep.to - sweep.from) * scale, config.target_distance * scale);
        let (here, direction) = (
            ShapeCastConfig { max_distance, target_distance, ..*config },
            Dir3::new(sweep.step).ok()?,
        );
        let clear = beyond(filter, sweep.hops, |filter| {
            self.space.cast_shape_predicate(
                &sweep.solid.shape,
                start.translation,
                start.rotation,
                direction,
                &here,
                filter,
                &is_clear,
            )
        });
        hits.extend(clear.and_then(|hit| {
            let hit = ShapeHitData { distance: sweep.from + hit.distance / scale, ..hit };
            Some(sweep.polished(hit, &self.solid(hit.entity)?, config))
        }));
        let cut = cut.into_inner();
        hits.extend(cut.iter().filter_map(|(collider, solid)| {
            sweep.hit_in_front(*collider, solid, &bounding, config)
        }));

        for (collider, half) in
            self.halves(filter, &sweep.mapping, |half| half.reach.intersects(&region))
        {
            let (copy, back) = (
                self.solid(collider).map(|solid| solid.mapped(&half.frame.mapping)),
                half.frame.mapping.inverse(),
            );
            let bounding: Vec<_> = half.openings().chain(bounding.iter().copied()).collect();
            let hit = copy.and_then(|copy| sweep.hit_in_front(collider, &copy, &bounding, config));
            hits.extend(hit.map(|hit| ShapeHitData {
                point1: back.point(hit.point1),
                point2: back.point(hit.point2),
                normal1: back.direction(hit.normal1),
                normal2: back.direction(hit.normal2),
                ..hit
            }));
        }

        for departure in departures {
            hits.extend(sweep.hit_rim(departure, &cut, config));
        }
        hits.into_iter().min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}
