//! A furnished room whose far door leads to its near door, and 17 such rooms in a row.

use std::f32::consts::PI;

use bevy::prelude::*;
use bevy_doorway::prelude::*;

use crate::stage::{Options, SIZE, Stage, doorway};

const ROOM: Vec3 = Vec3::new(5.0, 3.5, 6.0);
const DOOR: Vec2 = Vec2::new(3.0, 2.8);
const DEPTH: u8 = 16;

pub fn run(options: &Options) {
    let mut stages = [DEPTH + 1, 1].map(|rooms| {
        let mut stage =
            Stage::new(options, SIZE, if rooms == 1 { doorway } else { |_: &mut App| {} });
        stage.camera(Transform::from_xyz(0.2, 1.6, ROOM.z - 0.5));
        build(stage.world_mut(), rooms);
        stage
    });
    let world = stages[1].world_mut();
    let door = |z, turn| {
        (
            Portal::Rectangle { size: DOOR },
            Transform::from_xyz(0.0, DOOR.y / 2.0, z).with_rotation(Quat::from_rotation_y(turn)),
        )
    };
    let near = world.spawn(door(ROOM.z, PI)).id();
    world.spawn(door(0.0, 0.0)).link_portal(near);

    let [built, endless] = options.race("corridor", &mut stages)[..] else { return };
    assert_eq!(stages[1].views().len(), usize::from(DEPTH));
    println!(
        "A frame takes {built:.2} ms in the built corridor, and {endless:.2} ms in the endless one: {:.2}×.",
        endless / built
    );
}

fn build(world: &mut World, rooms: u8) {
    let cube = Mesh3d(world.add_asset(Cuboid::default()));
    let paints = [0.0, 90.0, 180.0, 270.0]
        .map(|hue| MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::hsl(hue, 0.4, 0.6))));
    let mut random = fastrand::Rng::with_seed(3);
    let mut boxes = vec![
        (Vec3::new(0.0, -0.1, ROOM.z / 2.0), ROOM.with_y(0.2)),
        (Vec3::new(0.0, ROOM.y + 0.1, ROOM.z / 2.0), ROOM.with_y(0.2)),
        (Vec3::new(0.0, DOOR.y + 0.5, 0.1), Vec3::new(DOOR.x, 1.0, 0.2)),
    ];
    for side in [-1.0, 1.0] {
        boxes.push((Vec3::new(side * ROOM.x, ROOM.y, ROOM.z) / 2.0, ROOM.with_x(0.2)));
        boxes.push((
            Vec3::new(side * (DOOR.x + 1.0), ROOM.y, 0.2) / 2.0,
            Vec3::new(1.0, ROOM.y, 0.2),
        ));
        boxes.extend((0..20).map(|_| {
            (
                Vec3::new(
                    side * (1.0 + random.f32()),
                    3.0 * random.f32(),
                    0.5 + 4.0 * random.f32(),
                ),
                Vec3::splat(0.3),
            )
        }));
    }
    for origin in (0..rooms).map(|room| Vec3::NEG_Z * ROOM.z * f32::from(room)) {
        for (&(centre, size), paint) in boxes.iter().zip(paints.iter().cycle()) {
            world.spawn((
                cube.clone(),
                paint.clone(),
                Transform::from_translation(origin + centre).with_scale(size),
            ));
        }
        let lamp = PointLight { intensity: 100_000.0, range: 6.0, ..default() };
        world
            .spawn((lamp, Transform::from_translation(origin + Vec3::new(0.0, 3.0, ROOM.z / 2.0))));
    }
}
