//! A square room round a pillar. Two portals stand edge-on to the pillar and cut out one quarter.

use bevy::prelude::*;
use bevy_doorway::prelude::*;

use super::kit::{Kit, SLAB, at, eye};
use crate::level::paint::{Paint::*, *};

/// From the centre to a wall.
const REACH: f32 = 6.0;
const PILLAR: f32 = 1.0;
const HEIGHT: f32 = 4.0;

pub fn build(kit: &mut Kit) -> Transform {
    kit.block([-REACH, -SLAB, -REACH], [REACH, 0.0, REACH], Tiled(STONE));
    kit.block(
        [-REACH - SLAB, HEIGHT, -REACH - SLAB],
        [REACH + SLAB, HEIGHT + SLAB, REACH + SLAB],
        Plain(PLASTER),
    );
    kit.block([-PILLAR, 0.0, -PILLAR], [PILLAR, HEIGHT, PILLAR], Tiled(PLASTER));

    // The quarter that is cut out is built too, so that its lamp lights the seam like the others.
    let sculptures: [(Color, Mesh); 4] = [
        (CORAL, Sphere::new(0.55).into()),
        (
            TEAL,
            Mesh::from(Torus::new(0.25, 0.55))
                .rotated_by(at(0.0, 0.0, 0.5).rotation * Quat::from_rotation_x(1.57)),
        ),
        (GOLD, Cone::new(0.5, 1.1).into()),
        (STONE, Sphere::new(0.55).into()),
    ];
    for (turns, (colour, sculpture)) in (0..4u8).zip(sculptures) {
        kit.moved(at(0.0, 0.0, turns.into()), |kit| {
            corner(kit, colour, sculpture);
            kit.moved(at(1.5, -REACH, 0.0), |kit| match turns {
                1 => kit.entrance_wall([-REACH - 1.5, REACH - 1.5], HEIGHT, Plain(PLASTER)),
                _ => kit.wall([-REACH - 1.5, REACH - 1.5], HEIGHT, Plain(PLASTER)),
            });
        });
    }

    let (middle, size) = (PILLAR.midpoint(REACH), Vec2::new(REACH - PILLAR, HEIGHT));
    let north = kit.portal("North", at(0.0, -middle, -1.0), size);
    let east = kit.portal("East", at(middle, 0.0, 0.0), size);
    kit.link(north, east);

    kit.stroll(eye(Vec2::new(-3.2, 0.0), Vec2::new(-3.2, -9.0)), 3.2 * 1.4, -1.4);
    eye(Vec2::new(-4.2, 1.2), Vec2::new(-1.0, -4.0))
}

/// The corner at -X, -Z.
fn corner(kit: &mut Kit, colour: Color, sculpture: Mesh) {
    let (near, far) = (-REACH + 2.6, -REACH + 0.05);
    kit.block([-REACH, 0.0, -REACH], [near, HEIGHT, far], Plain(colour));
    kit.block([-REACH, 0.0, -REACH], [far, HEIGHT, near], Plain(colour));
    kit.block([-5.1, 0.0, -5.1], [-4.1, 0.9, -4.1], Plain(PLASTER));
    kit.ornament(Transform::from_xyz(-4.6, 1.45, -4.6), sculpture, Polished(colour));
    kit.lamp(Vec3::new(-3.0, 3.2, -3.0), 190_000.0, 10.0).insert(NoPortalLight);
    let spot = SpotLight {
        intensity: 250_000.0,
        range: 8.0,
        outer_angle: 0.55,
        inner_angle: 0.3,
        shadow_maps_enabled: true,
        ..default()
    };
    kit.spawn(
        Transform::from_xyz(-2.6, 3.8, -3.4).looking_at(Vec3::new(-4.6, 1.2, -4.6), Vec3::Y),
        spot,
    );
}
