//! Portals that nobody sees.

use bevy::prelude::*;

use crate::{
    rooms::{self, FAR_ROOM},
    stage::{Options, SIZE, Stage, doorway},
};

const CASES: [(&str, fn(&mut World)); 3] = [
    ("the plugin with no portals", |_| {}),
    ("40 portals behind a wall", |world| {
        for place in (0..40u8).map(f32::from) {
            let centre =
                Vec3::new(place % 10.0 * 2.0 - 9.0, 1.3, -22.0 - 3.0 * (place / 10.0).floor());
            rooms::one_way(
                world,
                rooms::NARROW,
                [centre, FAR_ROOM + centre.with_z(0.0)].map(Transform::from_translation),
            );
        }
    }),
    ("10,000 portals out of sight", |world| scatter(world, 10_000)),
];

/// Portals behind the camera.
pub fn scatter(world: &mut World, portals: u16) {
    for place in (0..portals / 2).map(f32::from) {
        let centre = Vec3::new(place % 70.0 * 6.0 - 200.0, 1.3, 40.0 + place / 10.0);
        rooms::one_way(
            world,
            rooms::NARROW,
            [centre, centre + Vec3::Y * 10.0].map(Transform::from_translation),
        );
    }
}

pub fn run(options: &Options) {
    println!("| ms a frame | no plugin | Doorway | ratio |\n|---|---|---|---|");
    for (case, add_portals) in CASES.into_iter().filter(|(case, _)| options.wants(case)) {
        let mut stages = [|_: &mut App| {}, doorway].map(|plugins| {
            let mut stage = Stage::new(options, SIZE, plugins);
            rooms::build(&mut stage, false);
            stage
        });
        add_portals(stages[1].world_mut());
        let [plain, with] = options.race(case, &mut stages)[..] else { continue };
        println!("| {case} | {plain:.2} | {with:.2} | {:.3}× |", with / plain);
    }
}
