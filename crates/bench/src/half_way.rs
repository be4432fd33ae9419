//! A wall of boxes that stand half-way through one large portal.

use std::f32::consts::PI;

use bevy::{camera::RenderTarget, log::LogPlugin, prelude::*};
use bevy_doorway::prelude::*;
use doorway_offscreen::Offscreen;

use crate::timing::race;

const FRAMES: usize = 31;
const FAR_ROOM: Vec3 = Vec3::new(200.0, 0.0, 0.0);
const BOX: Vec3 = Vec3::new(0.3, 0.3, 1.0);

pub fn run() {
    println!("| ms a frame | 200 plain halves | 100 half-way objects | ratio |\n|---|---|---|---|");
    for size in [UVec2::new(960, 540), UVec2::new(64, 36)] {
        let mut apps = [false, true].map(|is_half_way| stage(size, is_half_way));
        let [plain, half_way] = race(&mut apps, FRAMES, App::frame)[..] else { continue };
        assert_eq!(apps[1].world().resource::<bevy_doorway::slice::Pieces>().len(), 200);
        println!(
            "| {}×{} | {plain:.1} | {half_way:.1} | {:.2}× |",
            size.x,
            size.y,
            half_way / plain
        );
    }
}

fn stage(size: UVec2, is_half_way: bool) -> App {
    let mut app = App::new();
    app.add_plugins((doorway_offscreen::plugins().disable::<LogPlugin>(), DoorwayPlugins));
    app.start();
    let target = RenderTarget::from(app.new_target(size));
    let world = app.world_mut();
    world.spawn((
        Camera3d::default(),
        target,
        Transform::from_xyz(3.0, 3.5, 8.0).looking_at(Vec3::Y * 2.5, Vec3::Y),
    ));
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
    let [floor, whole, half] = [Vec3::new(40.0, 0.1, 40.0), BOX, BOX.with_z(BOX.z / 2.0)]
        .map(|size| Mesh3d(world.add_asset(Cuboid::from_size(size))));
    for room in [Vec3::ZERO, FAR_ROOM] {
        world.spawn((floor.clone(), paint.clone(), Transform::from_translation(room)));
    }
    for place in 0..100u8 {
        let centre =
            Vec3::new(f32::from(place % 10) - 4.5, f32::from(place / 10) + 1.0, 0.002) * 0.5;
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
    app.warm_up();
    app
}
