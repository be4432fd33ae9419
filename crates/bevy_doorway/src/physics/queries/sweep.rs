//! A moving shape on one side of some portals, and what it meets there.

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

use crate::{
    physics::{
        contacts::rim::Rim,
        shapes::{Solid, overlaps_aperture, swept},
    },
    portal::FLUSH,
};

const RIM_THICKNESS: f32 = 0.0002;
/// Metres.
const GAPS_LEFT: [f32; 3] = [0.001, 0.0003, 0.0];
const MAX_CORRECTION: f32 = 0.02;

/// A sweep as it is on one side of some portals. Places along it are distances as the caller counts them.
pub(super) struct Sweep<'a> {
    /// At distance 0.
    pub solid: Solid,
    /// For each unit of distance.
    pub step: Vec3,
    pub mapping: Mapping,
    pub arrival: Option<&'a Passage<Entity>>,
    pub hops: usize,
    /// It matters on this side between these distances.
    pub from: f32,
    pub to: f32,
}

/// A passage that a sweep reaches into, and between which distances.
pub(super) struct Departure<'a> {
    pub passage: &'a Passage<Entity>,
    pub from: f32,
    pub to: f32,
    pub way: Way,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Way {
    /// It starts in the portal, and goes no deeper.
    Within,
    /// It passes a portal that is on no wall, and may touch the rim.
    Beside,
    /// It comes out on the other side, unless the rim or the wall stops it.
    Through,
}

impl Sweep<'_> {
    pub fn pose_at(&self, distance: f32) -> Pose {
        Pose::from_parts(
            self.solid.pose.translation + self.step * distance,
            self.solid.pose.rotation,
        )
    }

    pub fn region(&self, until: f32) -> Aabb {
        swept(
            self.solid.bounds().translated(self.step * self.from),
            self.step * (until - self.from),
            FLUSH,
        )
    }

    /// Along an opening's axes, round all that it sweeps between two distances.
    fn bounds_between(&self, opening: &Opening, from: f32, to: f32) -> Aabb {
        let step = opening.rotation().inverse() * self.step;
        swept(self.solid.bounds_at(opening).translated(step * from), step * (to - from), 0.0)
    }

    pub fn departure<'a>(
        &self,
        passage: &'a Passage<Entity>,
        has_wall: impl Fn(Vec3, Vec3) -> bool,
    ) -> Option<Departure<'a>> {
        let entry = passage.entry_opening();
        let (start, rise) =
            (self.bounds_between(entry, self.from, self.from), self.step.dot(entry.normal()));
        let is_within = start.mins.z < 0.0;
        let until = |height: f32| (self.from - height / rise).min(self.to);
        let (from, to) = match rise {
            ..0.0 => (self.from - (start.mins.z - FLUSH).max(0.0) / rise, until(start.maxs.z)),
            _ if !is_within => return None,
            0.0 => (self.from, self.to),
            _ => (self.from, until(start.mins.z)),
        };
        let (origin, height) =
            (self.pose_at(from).translation, entry.distance(self.pose_at(from).translation));
        if from > self.to
            || height < -FLUSH
            || !overlaps_aperture(&self.bounds_between(entry, from, to), entry)
        {
            return None;
        }
        let on_plane = if rise < 0.0 {
            origin - self.step * height / rise
        } else {
            origin - entry.normal() * height
        };
        let way = match entry.spans(on_plane)
            || is_within && entry.spans(origin)
            || has_wall(on_plane, entry.normal())
        {
            false => Way::Beside,
            true if rise < 0.0 => Way::Through,
            true => Way::Within,
        };
        Some(Departure { passage, from, to, way })
    }

    /// The aperture's edges stop any shape. Plates stand for the wall round them, where there is one.
    pub fn hit_rim(
        &self,
        departure: &Departure,
        walls: &[(Entity, Solid)],
        config: &ShapeCastConfig,
    ) -> Option<ShapeHitData> {
        let (portal, entry) = (departure.passage.entry, departure.passage.entry_opening());
        let passing = self
            .bounds_between(entry, departure.from, departure.to)
            .loosened(config.target_distance * self.mapping.scale());
        let on_wall = |hit: ShapeHitData| {
            let point = hit.point1 + (hit.point1 - entry.centre()).normalize_or_zero() * FLUSH;
            let (wall, _) = walls
                .iter()
                .find(|(_, solid)| solid.has_surface(point, entry.normal(), 2.0 * FLUSH))?;
            Some(ShapeHitData { entity: *wall, ..hit })
        };
        let plates = Rim::within(entry, &passing, 0.0, RIM_THICKNESS);
        let on_plates =
            plates.iter().filter_map(|plate| on_wall(self.hit(portal, &plate.solid, config)?));

        let pose = Pose::from_parts(entry.centre(), entry.rotation());
        let corners: Vec<_> = entry.corners().map(|corner| pose.inverse() * corner).collect();
        let edges = corners.iter().zip(corners.iter().cycle().skip(1));
        let near = edges
            .filter(|&(a, b)| Aabb::new(a.min(*b), a.max(*b)).loosened(FLUSH).intersects(&passing));
        let on_edges = near.filter_map(|(&a, &b)| {
            self.hit(portal, &Solid { shape: Collider::segment(a, b), pose }, config)
        });
        on_plates
            .chain(on_edges.map(|hit| on_wall(hit).unwrap_or(hit)))
            .min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    pub fn through<'a>(&self, departure: &Departure<'a>) -> Sweep<'a> {
        let mapping = departure.passage.mapping();
        Sweep {
            solid: self.solid.mapped(&mapping),
            step: mapping.velocity(self.step),
            mapping: self.mapping.then(&mapping),
            arrival: Some(departure.passage),
            hops: self.hops + 1,
            from: departure.from,
            to: if departure.way == Way::Through { f32::MAX } else { departure.to },
        }
    }

    /// Casts against what there is of a collider in front of some openings.
    pub fn hit_in_front(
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
        let distance = self.from + hit.time_of_impact;
        let hit = ShapeHitData {
            entity,
            distance,
            point1: other.pose * hit.witness1,
            point2: self.pose_at(distance) * hit.witness2,
            normal1: other.pose.rotation * hit.normal1,
            normal2: start.rotation * hit.normal2,
        };
        Some(self.polished(hit, other, config))
    }

    /// Parry's casts are a few millimetres off, and the gaps that it measures are exact. So this steps
    /// back, and closes the gap in stages.
    pub fn polished(
        &self,
        hit: ShapeHitData,
        other: &Solid,
        config: &ShapeCastConfig,
    ) -> ShapeHitData {
        let (scale, mut distance) = (self.mapping.scale(), hit.distance - MAX_CORRECTION);
        let target = config.target_distance * scale;
        for left in GAPS_LEFT {
            let pose = self.pose_at(distance);
            let reach = target + 2.0 * MAX_CORRECTION * scale;
            let Ok(Some(gap)) = contact(&pose, self.solid.raw(), &other.pose, other.raw(), reach)
            else {
                return hit;
            };
            distance += (gap.dist - target - left * scale) / self.step.dot(gap.normal1);
        }
        let is_sound = hit.distance > self.from && (distance - hit.distance).abs() < MAX_CORRECTION;
        ShapeHitData {
            distance: if is_sound { distance.clamp(self.from, self.to) } else { hit.distance },
            ..hit
        }
    }
}
