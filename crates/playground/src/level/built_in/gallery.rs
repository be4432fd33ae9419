//! A hall with a door to each of the other levels, which are stacked out of sight below it.

use bevy::prelude::*;

use super::{
    EXHIBITS,
    kit::{Kit, SLAB, at, eye},
};
use crate::level::paint::{Paint::*, *};

/// The width of wall that each door has.
const BAY: f32 = 4.0;
const DEPTH: f32 = 9.0;
const HEIGHT: f32 = 4.4;
/// From one level to the next: aside as well as down, so that none is in another's shadow.
const STEP: Vec3 = Vec3::new(0.0, -40.0, 40.0);
/// No built-in level reaches lower.
pub const LOWEST: f32 = STEP.y * (EXHIBITS.len() + 1) as f32;

pub fn build(kit: &mut Kit) -> Transform {
    let half = BAY * EXHIBITS.len() as f32 / 2.0;
    kit.block([-half, -SLAB, 0.0], [half, 0.0, DEPTH], Tiled(STONE));
    kit.block(
        [-half - 2.0, HEIGHT, -2.0],
        [half + 2.0, HEIGHT + SLAB, DEPTH + 2.0],
        Plain(PLASTER),
    );
    kit.moved(at(0.0, DEPTH, 2.0), |kit| kit.wall([-half, half], HEIGHT, Plain(PLASTER)));
    for side in [-1.0, 1.0] {
        let span = [-DEPTH / 2.0 - SLAB, DEPTH / 2.0 + SLAB];
        kit.moved(at(side * half, DEPTH / 2.0, -side), |kit| {
            kit.wall(span, HEIGHT, Plain(PLASTER))
        });
    }
    let third_door = 2.5 * BAY - half;
    let start =
        kit.stroll(eye(Vec2::new(third_door, DEPTH - 0.8), Vec2::new(third_door, 0.0)), 3.5, 0.0);

    for ((place, level), colour) in (0u8..)
        .zip(&EXHIBITS)
        .zip([MOSS, GOLD, CORAL, TEAL, VIOLET, BLUE, ORANGE, STONE].into_iter().cycle())
    {
        let x = BAY * (f32::from(place) + 0.5) - half;
        kit.lamp(Vec3::new(x, HEIGHT - 0.8, 3.5), 170_000.0, 9.0);
        let door = kit.moved(at(x, 0.0, 0.0), |kit| {
            kit.wall_with_door([-BAY / 2.0, BAY / 2.0], HEIGHT, Plain(colour), level.name)
        });
        kit.gallery_door = Some(door);
        kit.moved(Transform::from_translation(STEP * f32::from(place + 1)), level.build);
    }
    start
}
