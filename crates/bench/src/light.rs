//! A floor with boxes on it, lit directly or through a portal.

use std::f32::consts::PI;

use bevy::prelude::*;
use bevy_doorway::{light::Beams, prelude::*};

use crate::stage::{Options, SIZE, Stage, doorway};

const OTHER_ROOM: Vec3 = Vec3::new(200.0, 0.0, 0.0);

pub fn run(options: &Options) {
    let torch = |room: Vec3| {
        let light =
            SpotLight { intensity: 3e6, outer_angle: 0.6, shadow_maps_enabled: true, ..default() };
        (
            light,
            Transform::from_translation(room + Vec3::new(0.0, 2.0, 1.5))
                .looking_at(room + Vec3::NEG_Z * 4.0, Vec3::Y),
        )
    };
    let mut apps = [None, Some(Vec3::ZERO), Some(OTHER_ROOM)].map(|room| {
        stage(options, |world| {
            let door = |room: Vec3, turn| {
                (
                    Portal::rectangle(3.0, 3.0),
                    Transform::from_translation(room + Vec3::Y * 1.5)
                        .with_rotation(Quat::from_rotation_y(turn)),
                )
            };
            let exit = world.spawn(door(Vec3::ZERO, PI)).id();
            // The ordinary light stands behind the exit, where a link would stop it.
            let mut entry = world.spawn(door(OTHER_ROOM, 0.0));
            (room != Some(Vec3::ZERO)).then(|| entry.link_portal(exit));
            room.map(|room| world.spawn(torch(room)).id());
        })
    });
    let [dark, direct, beam] = options.race("beam", &mut apps)[..] else { return };
    assert_eq!(apps[2].world().resource::<Beams>().iter().count(), 1);
    println!(
        "A frame takes {dark:.1} ms unlit. A shadowed spot light adds {:.1} ms, and a beam {:.1} ms: {:.2}×.",
        direct - dark,
        beam - dark,
        (beam - dark) / (direct - dark)
    );

    let mut apps = [0, PortalQuality::default().max_beams].map(|max_beams| {
        stage(options, |world| {
            world.insert_resource(PortalQuality { max_beams, ..default() });
            for place in (0..100u8).map(f32::from) {
                world.spawn((
                    PointLight { range: 3.0, ..default() },
                    Transform::from_xyz(place % 10.0 * 4.0 - 18.0, 1.0, -place / 2.0),
                ));
            }
            for place in (0..25u8).map(f32::from) {
                let door = |z| (Portal::default(), Transform::from_xyz(3.0 * place, 1.1, z));
                let exit = world.spawn(door(40.0)).id();
                world.spawn(door(20.0)).link_portal(exit);
            }
        })
    });
    let [off, on] = options.race("idle lights", &mut apps)[..] else { return };
    println!(
        "With 100 lights and 50 portals out of their range, it takes {off:.1} ms with beams off, and {on:.1} ms with them on: {:.3}×.",
        on / off
    );
}

fn stage(options: &Options, furnish: impl FnOnce(&mut World)) -> Stage {
    let mut app = Stage::new(options, SIZE, doorway);
    app.camera(Transform::from_xyz(0.5, 2.5, -0.5).looking_at(Vec3::NEG_Z * 5.0, Vec3::Y));
    let world = app.world_mut();
    let paint = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::WHITE));
    let [floor, cube] = [Vec3::new(40.0, 0.1, 40.0), Vec3::splat(0.3)]
        .map(|size| Mesh3d(world.add_asset(Cuboid::from_size(size))));
    for room in [Vec3::ZERO, OTHER_ROOM] {
        world.spawn((floor.clone(), paint.clone(), Transform::from_translation(room)));
        for place in 0..100u8 {
            let offset = Vec3::new(f32::from(place % 10) - 4.5, 0.2, 0.8 - f32::from(place / 10));
            world.spawn((cube.clone(), paint.clone(), Transform::from_translation(room + offset)));
        }
    }
    furnish(world);
    app
}
