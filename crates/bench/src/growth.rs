//! What Doorway adds to a frame as each thing grows.

use bevy::prelude::*;
use bevy_doorway::audio::SoundPaths;

use crate::{
    half_way, idle,
    rooms::{self, NARROW},
    stage::{Options, SIZE, Stage, doorway},
};

/// Each has 8 portals in view, and its baseline has none.
const CASES: [(&str, &[u32], fn(&mut World, u32, bool)); 4] = [
    ("meshes", &[1000, 10_000, 100_000], |world, meshes, _| {
        // Rooms of 300, behind the camera.
        for room in 2..meshes / 300 {
            rooms::furnish(
                world,
                Vec3::new((room % 20) as f32 * 40.0, 0.0, 100.0 + (room / 20) as f32 * 40.0),
                room.into(),
            );
        }
    }),
    ("other portals", &[2, 1000, 10_000], |world, portals, has_plugin| {
        has_plugin.then(|| idle::scatter(world, portals as u16));
    }),
    ("lamps by the portals", &[10, 100], |world, lamps, _| {
        world.spawn_batch(
            places(lamps)
                .map(|pose| (PointLight { range: 6.0, intensity: 2e4, ..default() }, pose)),
        );
    }),
    ("sounds", &[100, 1000], |world, sounds, _| {
        world.spawn((SpatialListener::default(), rooms::EYE));
        world.spawn_batch(places(sounds).map(|pose| (SoundPaths::default(), pose)));
    }),
];

fn places(count: u32) -> impl Iterator<Item = Transform> {
    let mut random = fastrand::Rng::with_seed(5);
    (0..count).map(move |_| {
        Transform::from_xyz(20.0 * random.f32() - 10.0, 3.0 * random.f32(), 8.0 * random.f32())
    })
}

pub fn run(options: &Options) {
    println!("| ms a frame | count | baseline | Doorway | added |\n|---|---|---|---|---|");
    let row = |case: &str, count: u32, mut stages: [Stage; 2]| {
        let [plain, with] = options.race(case, &mut stages)[..] else { return };
        println!("| {case} | {count} | {plain:.2} | {with:.2} | {:.2} |", with - plain);
    };
    for (case, counts, add) in CASES.into_iter().filter(|(case, ..)| options.wants(case)) {
        for &count in counts {
            let stage = |has_plugin: bool| {
                let mut stage =
                    Stage::new(options, SIZE, |app| _ = has_plugin.then(|| doorway(app)));
                rooms::build(&mut stage, true);
                add(stage.world_mut(), count, has_plugin);
                for poses in rooms::row(8, NARROW).filter(|_| has_plugin) {
                    rooms::one_way(stage.world_mut(), NARROW, poses);
                }
                stage
            };
            row(case, count, [false, true].map(stage));
        }
    }
    for side in [10u8, 32].into_iter().filter(|_| options.wants("half-way objects")) {
        row(
            "half-way objects",
            u32::from(side).pow(2),
            [false, true].map(|is_half_way| half_way::stage(options, SIZE, side, is_half_way)),
        );
    }
}
