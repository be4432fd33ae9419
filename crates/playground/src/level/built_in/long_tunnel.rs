//! A short tunnel in a courtyard. Just inside each mouth, a portal leads into a long one.

use bevy::prelude::*;

use super::kit::{Kit, SLAB, at, eye};
use crate::level::paint::{Paint::*, *};

const BORE: Vec2 = Vec2::new(2.4, 2.8);
const OUTSIDE_LENGTH: f32 = 4.0;
const INSIDE_LENGTH: f32 = 25.0;
/// From a mouth to its portal.
const INSET: f32 = 0.5;
/// From the centre of the courtyard to a wall.
const REACH: f32 = 11.0;
const WALL_HEIGHT: f32 = 3.6;

pub fn build(kit: &mut Kit) -> Transform {
    courtyard(kit);
    tunnel(kit, OUTSIDE_LENGTH);
    // The long tunnel lies out of sight, the same way round, so the sun falls into both alike.
    let elsewhere = Transform::from_xyz(60.0, -10.0, 0.0);
    kit.moved(elsewhere, |kit| {
        tunnel(kit, INSIDE_LENGTH);
        ribs(kit);
    });
    for (name, turns) in [("South", 0.0), ("North", 2.0)] {
        let end = at(0.0, 0.0, turns);
        let outside = kit.portal(
            &format!("{name} mouth"),
            end * at(0.0, OUTSIDE_LENGTH / 2.0 - INSET, 0.0),
            BORE,
        );
        let inside = kit.portal(
            &format!("{name} end"),
            elsewhere * end * at(0.0, INSIDE_LENGTH / 2.0 - INSET, 2.0),
            BORE,
        );
        kit.link(outside, inside);
    }
    kit.stroll(eye(Vec2::new(2.6, 9.0), Vec2::new(-1.2, 2.0)), 3.4, -0.17);
    eye(Vec2::new(0.7, 8.0), Vec2::new(0.0, -2.0))
}

fn courtyard(kit: &mut Kit) {
    kit.sun();
    kit.block([-REACH, -SLAB, -REACH], [REACH, 0.0, REACH], Tiled(STONE));
    for turns in 0..4u8 {
        kit.moved(at(0.0, 0.0, turns.into()), |kit| {
            kit.moved(at(0.0, -REACH, 0.0), |kit| match turns {
                2 => kit.entrance_wall([-REACH - SLAB, REACH], WALL_HEIGHT, Plain(PLASTER)),
                _ => kit.wall([-REACH - SLAB, REACH], WALL_HEIGHT, Plain(PLASTER)),
            });
            for x in [-7.0, 4.0] {
                kit.tree(Vec2::new(x, -7.0));
            }
        });
    }
}

/// A tunnel along Z, centred on the origin.
fn tunnel(kit: &mut Kit, length: f32) {
    let (half, end) = (BORE.x / 2.0, length / 2.0);
    for side in [-1.0, 1.0] {
        kit.block([side * half, 0.0, -end], [side * (half + SLAB), BORE.y, end], Tiled(CORAL));
    }
    kit.block([-half - SLAB, BORE.y, -end], [half + SLAB, BORE.y + SLAB, end], Tiled(CORAL));
    kit.block([-half, -SLAB, -end], [half, 0.002, end], Tiled(PLASTER));
}

fn ribs(kit: &mut Kit) {
    let half = BORE.x / 2.0;
    for z in (-3..=3i8).map(|rib| 3.0 * f32::from(rib)) {
        for side in [-1.0, 1.0] {
            kit.block(
                [side * half, 0.0, z - 0.1],
                [side * (half - 0.08), BORE.y, z + 0.1],
                Plain(PLASTER),
            );
        }
        kit.block([-half, BORE.y - 0.08, z - 0.1], [half, BORE.y, z + 0.1], Plain(PLASTER));
        kit.lamp(Vec3::new(0.0, BORE.y - 0.35, z), 45_000.0, 3.0);
    }
}
