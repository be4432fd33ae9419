//! Cuts a contact manifold at a portal's plane.

use avian3d::prelude::*;
use bevy::prelude::*;
use doorway_core::{Opening, cut_hull};

use crate::physics::shapes::{FLUSH, Solid};

/// Both sides keep contacts this many metres behind their planes, so that none falls between them.
const OVERLAP: f32 = 0.001;
/// How far from a contact the surface is probed, in metres.
const PROBE: f32 = 2.0 * FLUSH;

/// What a half-way body touches, as far as trimming cares.
pub(super) struct Touch<'a> {
    /// Points from the other collider to the body.
    pub normal: Vec3,
    /// The other collider, unless it is dynamic and so cannot be the portal's wall.
    pub scenery: Option<&'a Solid>,
    /// The body's centre of mass.
    pub centre: Vec3,
}

impl Touch<'_> {
    /// Keeps the part of the contact that is in front of `opening`.
    pub fn trim(&self, points: &mut Vec<ContactPoint>, opening: &Opening) {
        let height = |point: &ContactPoint| opening.distance(self.on_other(point));
        if points.iter().all(|point| height(point) > FLUSH) {
            return;
        }
        let cut = cut_hull(points, |point| height(point) + OVERLAP, blend);
        *points = cut.kept;
        points.extend(two_ends(cut.on_plane));
        points.retain(|point| height(point) > FLUSH || self.runs_on(point, opening));
    }

    fn on_other(&self, point: &ContactPoint) -> Vec3 {
        point.point + self.normal * point.penetration / 2.0
    }

    /// At the plane there is the wall, which is open, and the ends of floors, which are joined to
    /// the other side. A contact there counts only if what it touches runs on in front.
    fn runs_on(&self, point: &ContactPoint, opening: &Opening) -> bool {
        const FACING: f32 = 0.7;
        let Some(scenery) = self.scenery else { return true };
        let (at, out) = (self.on_other(point), opening.normal());
        match self.normal.dot(out) {
            facing if facing > FACING => false,
            facing if facing < -FACING => {
                let inwards = (self.centre - at).reject_from_normalized(out).normalize_or_zero();
                scenery.contains(at + (out + inwards) * PROBE)
            }
            _ => {
                let along = out.reject_from_normalized(self.normal).normalize();
                scenery.has_surface(at + along * PROBE, self.normal, PROBE)
            }
        }
    }
}

/// The new point takes over the features of the one that it replaces, and so its warm start.
fn blend(goes: &ContactPoint, stays: &ContactPoint, share: f32) -> ContactPoint {
    ContactPoint {
        anchor1: goes.anchor1.lerp(stays.anchor1, share),
        anchor2: goes.anchor2.lerp(stays.anchor2, share),
        point: goes.point.lerp(stays.point, share),
        penetration: goes.penetration.lerp(stays.penetration, share),
        normal_speed: goes.normal_speed.lerp(stays.normal_speed, share),
        ..*goes
    }
}

/// The ends of a row of points.
fn two_ends(row: Vec<ContactPoint>) -> impl Iterator<Item = ContactPoint> {
    let farthest_from = |from: &ContactPoint| {
        let distance = |point: &&ContactPoint| point.point.distance_squared(from.point);
        row.iter().max_by(|a, b| distance(a).total_cmp(&distance(b))).copied()
    };
    let first = row.first().and_then(farthest_from);
    let second = first.and_then(|first| {
        let mut second =
            farthest_from(&first).filter(|second| second.point.distance(first.point) > OVERLAP)?;
        if (second.feature_id1, second.feature_id2) == (first.feature_id1, first.feature_id2) {
            (second.warm_start_normal_impulse, second.warm_start_tangent_impulse) = default();
        }
        Some(second)
    });
    first.into_iter().chain(second)
}
