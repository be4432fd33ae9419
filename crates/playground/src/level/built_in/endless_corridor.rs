//! One bay of a corridor, each end leading to the other.

use bevy::prelude::*;
use bevy_doorway::prelude::*;

use super::kit::{Kit, SLAB, at, eye};
use crate::level::paint::{Paint::*, *};

const BAY: f32 = 8.0;
const WIDTH: f32 = 4.0;
const HEIGHT: f32 = 3.8;

pub fn build(kit: &mut Kit) -> Transform {
    let (half, end) = (WIDTH / 2.0, BAY / 2.0);
    // Floor and roof run on past the portals, for feet to stand on and to keep out any sun.
    kit.block([-half, -SLAB, -BAY], [half, 0.0, BAY], Tiled(STONE));
    kit.block([-0.7, 0.0, -BAY], [0.7, 0.004, BAY], Plain(CORAL));
    kit.block([-WIDTH, HEIGHT, -BAY], [WIDTH, HEIGHT + SLAB, BAY], Plain(PLASTER));
    kit.moved(at(-half, 0.0, 1.0), |kit| kit.entrance_wall([-BAY, BAY], HEIGHT, Plain(TEAL)));
    kit.moved(at(half, 0.0, -1.0), |kit| kit.wall([-BAY, BAY], HEIGHT, Plain(TEAL)));

    for z in [-2.0, 2.0] {
        for side in [-1.0, 1.0] {
            kit.block(
                [side * half, 0.0, z - 0.25],
                [side * (half - 0.3), HEIGHT, z + 0.25],
                Plain(PLASTER),
            );
        }
        kit.block([-half, HEIGHT - 0.35, z - 0.25], [half, HEIGHT, z + 0.25], Plain(PLASTER));
    }
    kit.block([1.2, 0.0, -0.3], [1.8, 1.0, 0.3], Plain(SLATE));
    kit.ornament(Transform::from_xyz(1.5, 1.3, 0.0), Sphere::new(0.3), Polished(GOLD));
    // The lamps of the next bays shine into this one, however many beams the budget allows.
    for z in [-BAY, 0.0, BAY] {
        kit.lamp(Vec3::new(0.0, HEIGHT - 0.7, z), 190_000.0, BAY).insert(NoPortalLight);
    }

    let size = Vec2::new(WIDTH, HEIGHT);
    let ahead = kit.portal("Ahead", at(0.0, -end, 0.0), size);
    let behind = kit.portal("Behind", at(0.0, end, 2.0), size);
    kit.link(ahead, behind);
    kit.stroll(eye(Vec2::new(-0.4, 3.0), Vec2::new(-0.2, -9.0)), 4.0, 0.0)
}
