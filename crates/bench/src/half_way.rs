//! A wall of boxes that stand half-way through one large portal.

use std::f32::consts::PI;

use bevy::prelude::*;
use bevy_doorway::prelude::*;

use crate::stage::{Options, SIZE, Stage, doorway};

const FAR_ROOM: Vec3 = Vec3::new(200.0, 0.0, 0.0);
const BOX: Vec3 = Vec3::new(0.3, 0.3, 1.0);

pub fn run(options: &Options) {
    println!("| ms a frame | 200 plain halves | 100 half-way objects | ratio |\n|---|---|---|---|");
    for size in [SIZE, UVec2::new(64, 36)] {
        let mut apps = [false, true].map(|is_half_way| stage(options, size, 10, is_half_way));
        let [plain, half_way] = options.race("half-way", &mut apps)[..] else { continue };
        assert_eq!(apps[1].world().resource::<bevy_doorway::slice::Pieces>().len(), 200);
        println!(
            "| {}×{} | {plain:.1} | {half_way:.1} | {:.2}× |",
            size.x,
            size.y,
            half_way / plain
        );
    }
}

/// A wall of `side` by `side` boxes.
pub fn stage(options: &Options, size: UVec2, side: u8, is_half_way: bool) -> Stage {
    let mut app = Stage::new(options, size, doorway);
    app.camera(Transform::from_xyz(3.0, 3.5, 8.0).looking_at(Vec3::Y * 2.5, Vec3::Y));
    let world = app.world_mut();
    let pitch = 10.0 / f32::from(side);
    let thinning = Vec3::new(pitch, pitch, 1.0);
    world.spawn((
        DirectionalLight::default(),
        Transform::default().looking_to(Vec3::new(-0.4, -1.0, -0.6), Vec3::Y),
    ));
    let door = |room: Vec3, turn| {
        (
            Portal::rectangle(6.0, 6.0),
            Transform::from_translation(room + Vec3::Y * 3.0)
                .with_rotation(Quat::from_rotation_y(turn)),
        )
    };
    let exit = world.spawn(door(FAR_ROOM, PI)).id();
    world.spawn(door(Vec3::ZERO, 0.0)).link_portal(exit);

    let paint = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::srgb(0.8, 0.5, 0.2)));
    let [floor, whole, half] =
        [Vec3::new(40.0, 0.1, 40.0), BOX * thinning, BOX.with_z(BOX.z / 2.0) * thinning]
            .map(|size| Mesh3d(world.add_asset(Cuboid::from_size(size))));
    for room in [Vec3::ZERO, FAR_ROOM] {
        world.spawn((floor.clone(), paint.clone(), Transform::from_translation(room)));
    }
    for place in 0..u16::from(side).pow(2) {
        let centre = Vec3::new(
            f32::from(place % u16::from(side)) * pitch - 4.5,
            f32::from(place / u16::from(side)) * pitch + 1.0,
            0.002,
        ) * 0.5;
        if is_half_way {
            world.spawn((
                whole.clone(),
                paint.clone(),
                Transform::from_translation(centre),
                Traveler,
            ));
        } else {
            for offset in [Vec3::Z * BOX.z / 4.0, FAR_ROOM - Vec3::Z * BOX.z / 4.0] {
                world.spawn((
                    half.clone(),
                    paint.clone(),
                    Transform::from_translation(centre + offset),
                ));
            }
        }
    }
    app
}
