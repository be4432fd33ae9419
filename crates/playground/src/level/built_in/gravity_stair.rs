//! A room with a stair on its floor, both walls and its ceiling. The door at the top of each leads to
//! the foot of the next, and turns gravity with it.

use std::f32::consts::FRAC_PI_2;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_doorway::{physics::TurnedGravity, prelude::*};

use super::kit::{DOOR, Kit, SLAB, at, eye};
use crate::level::paint::{Paint::*, *};

/// From the room's axis to each of its four floors, and from its middle to each end.
const REACH: f32 = 8.0;
const LENGTH: f32 = 10.0;
const RISE: f32 = 1.8;
const STEPS: u8 = 9;
/// Where each stair starts, and where its landing does.
const FOOT: f32 = 1.0;
const TOP: f32 = -4.4;
/// The stairs stand this far to the side, clear of the entrance.
const ASIDE: f32 = -2.0;

pub fn build(kit: &mut Kit) -> Transform {
    let span = [-REACH - SLAB, REACH + SLAB];
    kit.moved(at(0.0, LENGTH, 2.0), |kit| kit.entrance_wall(span, 2.0 * REACH, Plain(PLASTER)));
    kit.moved(at(0.0, -LENGTH, 0.0), |kit| kit.wall(span, 2.0 * REACH, Plain(PLASTER)));
    for z in [-5.0, 5.0] {
        kit.lamp(Vec3::new(0.0, REACH, z), 1_100_000.0, 22.0).insert(NoPortalLight);
    }

    let mut doors = Vec::new();
    for (turns, colour) in (0..4u8).zip([TEAL, CORAL, GOLD, VIOLET]) {
        let turn = Quat::from_rotation_z(FRAC_PI_2 * f32::from(turns));
        let floor = Transform::from_xyz(0.0, REACH, 0.0).with_rotation(turn)
            * Transform::from_xyz(0.0, -REACH, 0.0);
        kit.moved(floor, |kit| {
            kit.block([-REACH, -SLAB, -LENGTH], [REACH + SLAB, 0.0, LENGTH], Tiled(STONE));
            doors.push(kit.moved(at(ASIDE, 0.0, 0.0), |kit| stair(kit, turns + 1, colour)));
            let cube = kit.prop(
                &format!("Crate {}", turns + 1),
                Transform::from_xyz(2.0, 0.35, -1.0),
                Cuboid::from_length(0.7),
                Plain(colour),
            );
            kit.world.entity_mut(cube).insert(TurnedGravity(turn));
        });
    }
    for (stair, &[_, top]) in doors.iter().enumerate() {
        kit.link(top, doors[(stair + 1) % doors.len()][0]);
    }
    kit.stroll(
        eye(Vec2::new(3.0, 9.0), Vec2::new(0.0, -3.0))
            * Transform::from_rotation(Quat::from_rotation_x(0.3)),
        0.8,
        0.0,
    );
    eye(Vec2::new(ASIDE, 4.5), Vec2::new(ASIDE, 0.0))
}

/// Returns the doors at its foot and at its top.
fn stair(kit: &mut Kit, number: u8, colour: Color) -> [Entity; 2] {
    let (half, run) = (DOOR.x / 2.0 + 0.5, FOOT - TOP);
    kit.block([-half, 0.0, TOP - 3.0], [half, RISE, TOP], Plain(colour));
    // Feet go on a ramp, which the steps hide.
    for step in (0..STEPS).map(f32::from) {
        let size =
            Vec3::new(2.0 * half, RISE * (step + 0.5) / f32::from(STEPS), run / f32::from(STEPS));
        kit.ornament(
            Transform::from_xyz(0.0, size.y / 2.0, FOOT - size.z * (step + 0.5)),
            Cuboid::from_size(size),
            Plain(colour),
        );
    }
    let corners = [-half, half]
        .map(|x| [Vec3::new(x, 0.0, FOOT), Vec3::new(x, 0.0, TOP), Vec3::new(x, RISE, TOP)]);
    let ramp = Collider::convex_hull(corners.concat()).expect("a ramp has volume");
    kit.spawn(default(), (RigidBody::Static, ramp, NoPortals));

    let mut booth = |pose: Transform, name: &str| {
        kit.moved(pose, |kit| {
            let height = DOOR.y + 0.5;
            kit.block([-half, 0.0, -1.2], [half, height, -1.0], Plain(colour));
            let door = kit.wall_with_door(
                [-half, half],
                height,
                Plain(colour),
                &format!("{name} {number}"),
            );
            kit.world.entity_mut(door).insert(CrossingAids { turn_gravity: true, ..default() }).id()
        })
    };
    [booth(at(0.0, 6.0, 2.0), "Foot"), booth(Transform::from_xyz(0.0, RISE, TOP - 1.8), "Top")]
}
