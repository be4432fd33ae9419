//! A ledge above a pit. The portal in the pit's floor leads to one high on the wall behind the ledge,
//! so a fall becomes a flight across the hall.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_doorway::prelude::*;

use super::kit::{Kit, eye};
use crate::level::paint::{Paint::*, *};

const HALF: Vec2 = Vec2::new(7.0, 11.0);
/// The ledge is at height 0.
const FLOOR: f32 = -5.0;
const CEILING: f32 = 7.0;
const EDGE: f32 = 7.0;
const OVAL: Vec2 = Vec2::new(2.6, 3.4);

pub fn build(kit: &mut Kit) -> Transform {
    kit.hall(HALF, [FLOOR, CEILING], PLASTER);
    kit.block([-HALF.x, FLOOR, EDGE], [HALF.x, 0.0, HALF.y], Tiled(MOSS));
    kit.block([-3.0, FLOOR, -7.0], [3.0, FLOOR + 0.05, -1.0], Tiled(GOLD));
    ramp(kit);
    for (x, z) in [(-3.5, -6.0), (3.5, -6.0), (-3.5, 4.0), (3.5, 4.0)] {
        kit.lamp(Vec3::new(x, CEILING - 3.0, z), 700_000.0, 22.0);
    }

    let upwards = |x, y, z| Transform::from_xyz(x, y, z).looking_to(Vec3::NEG_Y, Vec3::NEG_Z);
    let pit = kit.oval("Pit", upwards(0.0, FLOOR, 4.4), OVAL, BLUE);
    let launch = kit.oval(
        "Launch",
        Transform::from_xyz(0.0, 5.0, HALF.y).looking_to(Vec3::Z, Vec3::Y),
        OVAL,
        ORANGE,
    );
    kit.link(pit, launch);
    kit.world.entity_mut(pit).insert(CrossingAids { funnel: 6.0, ..default() });

    let well = kit.oval("Well", upwards(4.5, FLOOR, -6.0), Vec2::splat(2.0), BLUE);
    let chute = Transform::from_xyz(4.5, CEILING, -6.0).looking_to(Vec3::Y, Vec3::NEG_Z);
    let chute = kit.oval("Chute", chute, Vec2::splat(2.0), ORANGE);
    kit.link(well, chute);
    kit.world.entity_mut(well).insert(CrossingAids { max_speed: Some(6.0), ..default() });

    let places = [
        (4.5, 0.0, -6.0),
        (0.3, 0.0, 4.0),
        (-0.3, 6.0, 4.8),
        (-1.6, FLOOR + 0.4, -6.0),
        (-1.6, FLOOR + 1.0, -6.0),
    ];
    for (number, place) in (1..).zip(places) {
        kit.prop(
            &format!("Crate {number}"),
            Transform::from_translation(place.into()),
            Cuboid::from_length(0.6),
            Plain(CORAL),
        );
    }
    kit.moved(Transform::from_xyz(0.0, 2.5, 4.4), ragdoll);

    let start = eye(Vec2::new(0.0, EDGE + 1.2), Vec2::ZERO)
        * Transform::from_rotation(Quat::from_rotation_x(-0.55));
    kit.stroll(start, 0.6, 0.0)
}

/// The way back up to the ledge.
fn ramp(kit: &mut Kit) {
    let (foot, top) =
        (Vec3::new(-HALF.x + 1.0, FLOOR, EDGE - 12.0), Vec3::new(-HALF.x + 1.0, 0.0, EDGE));
    let slab = Cuboid::new(2.0, 0.2, foot.distance(top));
    let pose = Transform::from_translation(foot.midpoint(top) - Vec3::Y * 0.11)
        .looking_to(foot - top, Vec3::Y);
    kit.ornament(pose, slab, Plain(MOSS)).insert((RigidBody::Static, slab.collider()));
}

/// Upright, with its chest at the origin.
fn ragdoll(kit: &mut Kit) {
    let mut part = |name: &str, on: Option<Entity>, top: Vec3, radius: f32, length: f32| {
        let centre = top - Vec3::Y * (radius + length / 2.0);
        let part = kit.prop(
            name,
            Transform::from_translation(centre),
            Capsule3d::new(radius, length),
            Polished(VIOLET),
        );
        if let Some(on) = on {
            let joint = SphericalJoint::new(on, part)
                .with_anchor(kit.origin * top)
                .with_swing_limits(-1.5, 1.5);
            kit.world.spawn((
                joint,
                JointCollisionDisabled,
                JointDamping { linear: 0.0, angular: 2.0 },
            ));
        }
        part
    };
    let head = part("Head", None, Vec3::Y * 0.6, 0.12, 0.04);
    let chest = part("Chest", Some(head), Vec3::Y * 0.32, 0.17, 0.3);
    for (side, x) in [("Left", -1.0), ("Right", 1.0)] {
        let arm =
            part(&format!("{side} arm"), Some(chest), Vec3::new(0.25 * x, 0.25, 0.0), 0.06, 0.2);
        part(&format!("{side} forearm"), Some(arm), Vec3::new(0.25 * x, -0.07, 0.0), 0.05, 0.2);
        let thigh =
            part(&format!("{side} thigh"), Some(chest), Vec3::new(0.1 * x, -0.3, 0.0), 0.08, 0.26);
        part(&format!("{side} shin"), Some(thigh), Vec3::new(0.1 * x, -0.72, 0.0), 0.07, 0.28);
    }
}
