//! The solid frame of a doorway.
//!
//! A body that reaches into a portal no longer feels the wall that the portal is on. It feels thin
//! plates instead, one beyond each side of the aperture. They are the same for every kind of wall,
//! and for none.

use avian3d::{
    parry::{bounding_volume::Aabb, math::Pose},
    prelude::*,
};
use bevy::prelude::*;
use doorway_core::Opening;

use crate::physics::{
    presence::Presence,
    shapes::{FLUSH, Solid, swept},
};

/// The plates stay this many metres outside the aperture, so that they stand below a floor that
/// meets the sill, and nothing that slides over it catches.
const SLACK: f32 = 0.005;
const THICKNESS: f32 = 0.001;

/// A round aperture's rim skips sides until it has turned this many radians. That widens the
/// aperture by under 1 % of its radius.
const MIN_TURN: f32 = 0.2;

pub(in crate::physics) struct Rim {
    pub solid: Solid,
    /// Which side of the aperture this plate lies beyond.
    pub side: usize,
}

impl Rim {
    /// The plates that a presence may touch.
    pub fn near(entry: &Opening, presence: &Presence, tick: f32, lead: f32) -> Vec<Self> {
        let bounds = presence.bounds_at(entry);
        let region =
            swept(bounds, presence.motion_at(entry, tick), presence.margin(&bounds, tick) + lead);
        Self::within(entry, &region, SLACK, THICKNESS)
    }

    /// The plates that reach into some bounds along an opening's axes, `slack` metres outside the aperture.
    pub fn within(entry: &Opening, region: &Aabb, slack: f32, thickness: f32) -> Vec<Self> {
        let (middle, half) = (region.center().truncate(), region.half_extents().truncate());
        let reach = 2.0 * half.length();

        let (sides, mut last) = (entry.sides().enumerate(), None::<Vec2>);
        let is_round = entry.aperture().corners().len() > 16;
        let sides = sides.filter(|(_, (outward, _))| {
            let is_kept = !is_round || last.is_none_or(|last| last.dot(*outward) < MIN_TURN.cos());
            last = if is_kept { Some(*outward) } else { last };
            is_kept
        });
        let touched = sides.filter(|(_, (outward, distance))| {
            outward.dot(middle) + outward.abs().dot(half) > *distance
        });
        let plate = |(side, (outward, distance)): (usize, (Vec2, f32))| {
            let centre =
                middle.reject_from_normalized(outward) + outward * (distance + slack + reach);
            let pose = Pose::from_parts(
                entry.centre() + entry.rotation() * centre.extend(-thickness / 2.0),
                entry.rotation() * Quat::from_rotation_z(outward.to_angle()),
            );
            Self {
                solid: Solid { shape: Collider::cuboid(2.0 * reach, 2.0 * reach, thickness), pose },
                side,
            }
        };
        touched.map(plate).collect()
    }

    /// Whether a manifold from a body's `solid` to this plate stands for a real touch.
    pub fn is_touched(
        &self,
        entry: &Opening,
        manifold: &ContactManifold,
        solid: &Solid,
        motion: Vec3,
    ) -> bool {
        const FACE_ON: f32 = 0.99;
        // Past the aperture's corners a plate's edge runs on inside its neighbours.
        let on_aperture = |point: &ContactPoint| {
            let on_plate = point.point - manifold.normal * point.penetration / 2.0;
            entry.spans(
                on_plate.move_towards(entry.centre(), 0.03 * entry.size().length() + 2.0 * SLACK),
            )
        };
        let is_exposed = manifold.normal.dot(entry.normal()).abs() > FACE_ON
            || manifold.points.iter().any(on_aperture);
        // Avian would stop a fast body at any edge that it merely passes closely.
        let is_close = manifold.points.iter().any(|point| point.penetration > -FLUSH / 2.0);
        is_exposed && (is_close || solid.time_of_impact(motion, &self.solid).is_some())
    }
}
