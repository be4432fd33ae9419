//! Two porches of different sizes that are the ends of one tunnel.

use bevy::prelude::*;

use super::kit::{Kit, at, eye};
use crate::level::paint::{Paint::*, *};

const HALF: Vec2 = Vec2::new(10.0, 10.0);
const CEILING: f32 = 8.0;
/// The size of the small end.
const BORE: Vec2 = Vec2::new(1.6, 2.2);
const DEPTH: f32 = 1.5;
/// How many times larger the large end is.
const SCALE: f32 = 2.5;

pub fn build(kit: &mut Kit) -> Transform {
    kit.hall(HALF, [0.0, CEILING], PLASTER);
    for (x, z) in [(-5.0, -3.0), (5.0, -3.0), (0.0, 5.0)] {
        kit.lamp(Vec3::new(x, CEILING - 1.5, z), 900_000.0, 22.0);
    }
    let large = kit
        .moved(at(-3.0, -1.0, 0.0).with_scale(Vec3::splat(SCALE)), |kit| porch(kit, "Large end"));
    let small = kit.moved(at(4.0, -1.0, 0.0), |kit| porch(kit, "Small end"));
    kit.link(large, small);

    // Things of a known size, to measure yourself against.
    kit.block([4.8, 0.7, 3.0], [6.8, 0.78, 4.2], Plain(GOLD));
    for (x, z) in [(4.9, 3.1), (6.6, 3.1), (4.9, 4.0), (6.6, 4.0)] {
        kit.block([x, 0.0, z], [x + 0.1, 0.7, z + 0.1], Plain(GOLD));
    }
    kit.prop("Crate", Transform::from_xyz(2.4, 0.3, 3.0), Cuboid::from_length(0.6), Plain(CORAL));
    kit.prop("Ball", Transform::from_xyz(-1.0, 0.3, 2.0), Sphere::new(0.3), Polished(TEAL));
    kit.stroll(eye(Vec2::new(-1.5, 7.0), Vec2::new(-3.2, -3.0)), 4.5, 0.0)
}

/// Half a tunnel, with its mouth at the origin and its portal on the uncut wall at its back.
fn porch(kit: &mut Kit, name: &str) -> Entity {
    let (half, thick) = (BORE.x / 2.0, 0.2);
    for side in [-1.0, 1.0] {
        kit.block([side * half, 0.0, -DEPTH], [side * (half + thick), BORE.y, 0.0], Tiled(VIOLET));
    }
    kit.block([-half - thick, BORE.y, -DEPTH], [half + thick, BORE.y + thick, 0.0], Tiled(VIOLET));
    kit.block(
        [-half - thick, 0.0, -DEPTH - thick],
        [half + thick, BORE.y + thick, -DEPTH],
        Tiled(VIOLET),
    );
    kit.ornament(
        Transform::from_xyz(0.0, 0.0, -DEPTH / 2.0),
        Cuboid::new(BORE.x, 0.004, DEPTH),
        Plain(SLATE),
    );
    kit.portal(name, at(0.0, -DEPTH, 0.0), BORE)
}
