//! Shape casts. A shape collides as a body does: on each side with what is in front of the plane,
//! and with the rim.

use std::cell::RefCell;

use avian3d::{
    parry::{
        bounding_volume::{Aabb, BoundingVolume},
        math::Pose,
        query::{ShapeCastOptions, cast_shapes, contact},
    },
    prelude::*,
};
use bevy::prelude::*;
use doorway_core::{Mapping, Opening, Passage};

use super::{PortalSpatialQuery, beyond};
use crate::{
    physics::{
        contacts::rim::Rim,
        shapes::{Solid, overlaps_aperture, swept},
    },
    portal::FLUSH,
};

/// A shape looks for portals this many metres ahead.
const HORIZON: f32 = 10_000.0;

const RIM_THICKNESS: f32 = 0.0002;
const POLISHING_STEPS: usize = 2;
/// Metres.
const MAX_CORRECTION: f32 = 0.02;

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

/// A sweep as it is on one side of some portals. Places along it are distances as the caller counts them.
struct Sweep<'a> {
    /// At distance 0.
    solid: Solid,
    /// For each unit of distance.
    step: Vec3,
    mapping: Mapping,
    arrival: Option<&'a Passage<Entity>>,
    hops: usize,
    /// It matters on this side between these distances.
    from: f32,
    to: f32,
}

/// A passage that a sweep reaches into, and between which distances.
struct Departure<'a> {
    passage: &'a Passage<Entity>,
    from: f32,
    to: f32,
    passes: bool,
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
            if let Some(last) = departures.last().filter(|last| last.passes) {
                sweep.to = last.to;
                if sweep.hops == self.limit.0 {
                    (sweep.to, free, path.hit, path.was_cut_short) =
                        (last.from, last.from, None, true);
                }
            }
            if let Some(hit) = self.first_hit(&sweep, &departures, config, filter) {
                (free, path.hit, path.was_cut_short) = (hit.distance, Some(hit), false);
            }
            let allowed = departures.iter().filter(|_| sweep.hops < self.limit.0);
            open.extend(allowed.map(|departure| sweep.through(departure)));
        }
        let walk = self.portals().walk(origin, origin + direction * free).instant().finish();
        ShapePath { end: walk.end(), mapping: walk.mapping(), ..path }
    }

    /// The portals that a sweep starts in, then the first that it passes.
    fn departures<'a>(&'a self, sweep: &Sweep) -> Vec<Departure<'a>> {
        let region = sweep.region(sweep.to);
        let exit = sweep.arrival.map(Passage::exit_opening);
        let near = self.portals().near(region.mins, region.maxs);
        let ahead = near
            .filter(|passage| exit.is_none_or(|exit| passage.entry_opening().stands_before(exit)));
        let mut all: Vec<_> = ahead.filter_map(|passage| sweep.departure(passage)).collect();
        all.sort_by(|a, b| a.from.total_cmp(&b.from).then(a.passes.cmp(&b.passes)));
        all.truncate(
            all.iter().position(|departure| departure.passes).map_or(all.len(), |first| first + 1),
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
        let entries = departures.iter().map(|departure| departure.passage.entry_opening());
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
        hits.extend(clear.and_then(|hit| sweep.hit(hit.entity, &self.solid(hit.entity)?, config)));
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

        for Departure { passage, from, to, .. } in departures {
            let entry = passage.entry_opening();
            let bounds = sweep.bounds_at(entry, *from);
            let passing = swept(
                bounds,
                entry.rotation().inverse() * sweep.step * (to - from),
                config.target_distance * scale,
            );
            for rim in Rim::within(entry, &passing, 0.0, RIM_THICKNESS) {
                let Some(hit) = sweep.hit(passage.entry, &rim.solid, config) else { continue };
                let on_wall =
                    hit.point1 + (hit.point1 - entry.centre()).normalize_or_zero() * FLUSH;
                let wall = cut
                    .iter()
                    .find(|(_, solid)| solid.has_surface(on_wall, entry.normal(), 2.0 * FLUSH));
                hits.push(ShapeHitData {
                    entity: wall.map_or(hit.entity, |(wall, _)| *wall),
                    ..hit
                });
            }
        }
        hits.into_iter().min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

impl Sweep<'_> {
    fn pose_at(&self, distance: f32) -> Pose {
        Pose::from_parts(
            self.solid.pose.translation + self.step * distance,
            self.solid.pose.rotation,
        )
    }

    fn region(&self, until: f32) -> Aabb {
        swept(
            self.solid.bounds().translated(self.step * self.from),
            self.step * (until - self.from),
            FLUSH,
        )
    }

    fn bounds_at(&self, opening: &Opening, distance: f32) -> Aabb {
        self.solid
            .bounds_at(opening)
            .translated(opening.rotation().inverse() * self.step * distance)
    }

    fn departure<'a>(&self, passage: &'a Passage<Entity>) -> Option<Departure<'a>> {
        let entry = passage.entry_opening();
        let (start, rise) = (self.bounds_at(entry, self.from), self.step.dot(entry.normal()));
        let is_within = start.mins.z < 0.0;
        let until = |height: f32| (self.from - height / rise).min(self.to);
        let (from, to) = match rise {
            ..0.0 => (self.from - (start.mins.z - FLUSH).max(0.0) / rise, until(start.maxs.z)),
            _ if !is_within => return None,
            0.0 => (self.from, self.to),
            _ => (self.from, until(start.mins.z)),
        };
        let origin = self.pose_at(from).translation;
        let enters = if is_within {
            entry.spans(origin)
        } else {
            overlaps_aperture(&self.bounds_at(entry, from), entry)
        };
        (enters && from <= self.to && entry.distance(origin) >= -FLUSH).then_some(Departure {
            passage,
            from,
            to,
            passes: rise < 0.0,
        })
    }

    fn through<'a>(&self, departure: &Departure<'a>) -> Sweep<'a> {
        let mapping = departure.passage.mapping();
        Sweep {
            solid: self.solid.mapped(&mapping),
            step: mapping.velocity(self.step),
            mapping: self.mapping.then(&mapping),
            arrival: Some(departure.passage),
            hops: self.hops + 1,
            from: departure.from,
            to: if departure.passes { f32::MAX } else { departure.to },
        }
    }

    /// Casts against what there is of a collider in front of some openings.
    fn hit_in_front(
        &self,
        entity: Entity,
        solid: &Solid,
        openings: &[&Opening],
        config: &ShapeCastConfig,
    ) -> Option<ShapeHitData> {
        let whole = self.hit(entity, solid, config);
        let is_in_front = |hit: &ShapeHitData| {
            hit.distance > self.from
                && openings.iter().all(|opening| opening.distance(hit.point1) > FLUSH)
        };
        if whole.as_ref().is_none_or(is_in_front) {
            return whole;
        }
        let pieces = solid.pieces(&self.region(self.to), openings);
        let hits = pieces.iter().filter_map(|piece| self.hit(entity, piece, config));
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    fn hit(&self, entity: Entity, other: &Solid, config: &ShapeCastConfig) -> Option<ShapeHitData> {
        let options = ShapeCastOptions {
            max_time_of_impact: self.to - self.from,
            target_distance: config.target_distance * self.mapping.scale(),
            stop_at_penetration: !config.ignore_origin_penetration,
            compute_impact_geometry_on_penetration: config.compute_contact_on_penetration,
        };
        let start = self.pose_at(self.from);
        let hit = cast_shapes(
            &other.pose,
            Vec3::ZERO,
            other.raw(),
            &start,
            self.step,
            self.solid.raw(),
            options,
        )
        .ok()??;
        let mut distance = self.from + hit.time_of_impact;
        // Parry's casts are a few millimetres off, and its gaps are exact.
        for _ in (0..POLISHING_STEPS).filter(|_| hit.time_of_impact > 0.0) {
            let reach = options.target_distance + MAX_CORRECTION;
            let Ok(Some(gap)) =
                contact(&self.pose_at(distance), self.solid.raw(), &other.pose, other.raw(), reach)
            else {
                break;
            };
            let correction = (gap.dist - options.target_distance) / self.step.dot(gap.normal1);
            if correction.abs() < MAX_CORRECTION {
                distance = (distance + correction).clamp(self.from, self.to);
            }
        }
        Some(ShapeHitData {
            entity,
            distance,
            point1: other.pose * hit.witness1,
            point2: self.pose_at(distance) * hit.witness2,
            normal1: other.pose.rotation * hit.normal1,
            normal2: start.rotation * hit.normal2,
        })
    }
}
