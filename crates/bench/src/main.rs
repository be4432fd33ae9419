//! Doorway's benchmarks. Each prints ratios to a baseline that it times in the same run.

mod bodies;
mod chart;
mod corridor;
mod growth;
mod half_way;
mod hitches;
mod idle;
mod levels;
mod light;
mod rays;
mod rooms;
mod routes;
mod stage;
mod timing;
mod views;

use bevy::{
    log::{Level, LogPlugin},
    prelude::*,
};
use clap::{Parser, Subcommand};

/// Times Doorway.
#[derive(Parser)]
struct Command {
    #[command(subcommand)]
    benchmark: Benchmark,
    #[command(flatten)]
    options: stage::Options,
}

#[derive(Subcommand)]
enum Benchmark {
    /// Frames with portals, beside frames without and, with the `peer` feature, `bevy_basic_portals`
    Views,
    /// What one view adds to a frame, beside what one more plain camera adds
    Cameras,
    /// The peak memory of a process with 8 portals, beside one without
    Memory {
        /// Measure only this contender, by its place in the table
        contender: Option<usize>,
    },
    /// An endless corridor, beside one that is built as long
    Corridor,
    /// Portals that are hidden, out of sight or absent, beside no plugin
    Idle,
    /// The frames in which a portal opens, is first seen and is crossed, beside usual frames
    Hitches,
    /// Each feature at its usual size and at ten times that
    Growth,
    /// Frames with 100 half-way objects, beside frames with their 200 halves as plain meshes
    HalfWay,
    /// Frames with a beam of light through a portal, beside frames with an ordinary spot light
    Light,
    /// Physics steps with portals, beside plain Avian
    Bodies,
    /// Rays through portals, beside plain Avian's, and the other queries
    Rays,
    /// Agents that walk through portals, beside plain landmass in the same rooms with doorways
    Routes,
    /// Spawning a level with portals, beside the same without the plugin
    Levels,
    /// Draw the chart of `docs/performance.md` from its first table
    Chart,
}

fn main() {
    let Command { benchmark, options } = Command::parse();
    // A process has one logger, so the stages have none of their own.
    App::new().add_plugins(LogPlugin { level: Level::ERROR, ..default() });
    match benchmark {
        Benchmark::Views => views::run(&options),
        Benchmark::Cameras => views::against_cameras(&options),
        Benchmark::Memory { contender } => views::memory(&options, contender),
        Benchmark::Corridor => corridor::run(&options),
        Benchmark::Idle => idle::run(&options),
        Benchmark::Hitches => hitches::run(&options),
        Benchmark::Growth => growth::run(&options),
        Benchmark::HalfWay => half_way::run(&options),
        Benchmark::Light => light::run(&options),
        Benchmark::Bodies => bodies::run(),
        Benchmark::Rays => rays::run(),
        Benchmark::Routes => routes::run(),
        Benchmark::Levels => levels::run(),
        Benchmark::Chart => chart::draw().expect("run it from the root of the checkout"),
    }
}
