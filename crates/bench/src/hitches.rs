//! The first time that something happens in a process, as a player meets it.

use std::time::Instant;

use bevy::prelude::*;
use bevy_doorway::prelude::*;
use doorway_offscreen::Offscreen;

use crate::{
    rooms::{self, EYE},
    stage::{Options, SIZE, Stage, doorway},
    timing::median,
};

const DOOR: Vec2 = Vec2::new(2.4, 3.0);
const RUNS: usize = 3;

pub fn run(options: &Options) {
    println!(
        "| Event | ms, worst of its 4 frames | ms, a usual frame | ratio |\n|---|---|---|---|"
    );
    for event in ["opening", "first sight", "crossing", "a jump with no portal"]
        .into_iter()
        .filter(|event| options.wants(event))
    {
        let (worst, usual): (Vec<_>, Vec<_>) = (0..RUNS).map(|_| measure(options, event)).unzip();
        let (worst, usual) = (median(worst), median(usual));
        println!("| {event} | {worst:.1} | {usual:.1} | {:.2}× |", worst / usual);
    }
}

fn measure(options: &Options, event: &str) -> (f64, f64) {
    let mut stage = Stage::new(options, SIZE, doorway);
    let camera = rooms::build(&mut stage, true);
    let open = |world: &mut World| {
        rooms::row(1, DOOR).for_each(|poses| _ = rooms::one_way(world, DOOR, poses))
    };
    let (before, after) = match event {
        "opening" => (EYE, EYE),
        "first sight" => (EYE.looking_to(Vec3::new(1.0, 0.0, -0.6), Vec3::Y), EYE),
        "a jump with no portal" => (EYE, EYE.with_translation(rooms::FAR_ROOM + EYE.translation)),
        _ => (Transform::from_xyz(0.0, 1.6, 0.3), Transform::from_xyz(0.0, 1.6, -0.1)),
    };
    stage.world_mut().entity_mut(camera).insert((before, Traveler));
    ["first sight", "crossing"].contains(&event).then(|| open(stage.world_mut()));
    stage.warm_up();

    let frames = |stage: &mut Stage, count: usize| -> Vec<f64> {
        let time = |_| {
            let start = Instant::now();
            stage.frame();
            start.elapsed().as_secs_f64() * 1e3
        };
        (0..count).map(time).collect()
    };
    let usual = options.frames().div_ceil(3);
    let earlier = median(frames(&mut stage, usual));
    (event == "opening").then(|| open(stage.world_mut()));
    stage.world_mut().entity_mut(camera).insert(after);
    let worst = frames(&mut stage, 4).into_iter().fold(0.0, f64::max);
    assert_eq!(stage.views().len(), usize::from(["opening", "first sight"].contains(&event)));
    (worst, earlier.max(median(frames(&mut stage, usual))))
}
