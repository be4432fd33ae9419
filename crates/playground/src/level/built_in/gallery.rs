//! A round hall with a door to each of the other levels, which are stacked out of sight below it.

use std::f32::consts::PI;

use bevy::prelude::*;
use bevy_doorway::prelude::*;

use super::{
    EXHIBITS,
    kit::{DOOR, Kit, SLAB, at, eye},
};
use crate::level::paint::{Paint::*, *};

/// The width of wall that each door has.
const BAY: f32 = 4.4;
const HEIGHT: f32 = 5.0;
/// From one level to the next: aside as well as down, so that none is in another's shadow.
const STEP: Vec3 = Vec3::new(0.0, -40.0, 40.0);
/// No built-in level reaches lower.
pub const LOWEST: f32 = STEP.y * (EXHIBITS.len() + 1) as f32;
/// The player starts facing this door.
const FIRST: f32 = 2.0;

pub fn build(kit: &mut Kit) -> Transform {
    let sides = EXHIBITS.len() as f32;
    let reach = BAY / 2.0 / (PI / sides).tan();
    let outer = reach + 2.5;
    kit.block([-outer, -SLAB, -outer], [outer, 0.0, outer], Tiled(STONE));
    kit.block([-outer, HEIGHT, -outer], [outer, HEIGHT + SLAB, outer], Plain(PLASTER));
    for (radius, rise, colour) in [(3.2, 0.002, SLATE), (3.0, 0.004, GOLD), (2.9, 0.006, PLASTER)] {
        kit.ornament(
            Transform::from_xyz(0.0, rise - 0.05, 0.0),
            Cylinder::new(radius, 0.1).mesh().resolution(64),
            Polished(colour),
        );
    }
    kit.ornament(
        Transform::from_xyz(0.0, HEIGHT - 0.5, 0.0),
        Torus::new(2.9, 3.0),
        Glowing(LAMPLIGHT),
    )
    .insert(bevy::light::NotShadowCaster);
    let start = kit.stroll(eye(Vec2::new(0.0, 0.7), Vec2::new(0.0, -reach)), 3.5, 0.0);

    let colours = [MOSS, GOLD, CORAL, TEAL, VIOLET, BLUE].into_iter().cycle();
    for ((place, level), colour) in (0u8..).zip(&EXHIBITS).zip(colours) {
        let turns = 4.0 * (FIRST - f32::from(place)) / sides;
        let door = kit.moved(at(0.0, 0.0, turns) * at(0.0, -reach, 0.0), |kit| {
            kit.sign(Transform::from_xyz(0.0, DOOR.y + 0.85, 0.02), 3.6, level.name, level.to_try);
            kit.ornament(
                Transform::from_xyz(BAY / 2.0, HEIGHT / 2.0, 0.0),
                Cylinder::new(0.24, HEIGHT),
                Plain(PLASTER),
            );
            if place % 2 == 0 {
                kit.lamp(Vec3::new(0.0, HEIGHT - 1.0, reach - 3.0), 330_000.0, 11.0)
                    .insert(NoPortalLight);
            }
            kit.wall_with_door([-BAY / 2.0, BAY / 2.0], HEIGHT, Plain(colour), level.name)
        });
        kit.gallery_door = Some(door);
        kit.moved(Transform::from_translation(STEP * f32::from(place + 1)), level.build);
    }
    start
}
