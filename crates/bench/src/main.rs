//! Doorway's benchmarks. Each prints ratios to a baseline that it times in the same run.

mod bodies;
mod half_way;
mod light;
mod rays;
mod routes;
mod timing;
mod views;

use clap::Parser;

/// Times Doorway.
#[derive(Parser)]
enum Benchmark {
    /// Frames with portals, beside frames without and, with the `peer` feature, `bevy_basic_portals`
    Views(views::Options),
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
}

fn main() {
    match Benchmark::parse() {
        Benchmark::Views(options) => views::run(&options),
        Benchmark::HalfWay => half_way::run(),
        Benchmark::Light => light::run(),
        Benchmark::Bodies => bodies::run(),
        Benchmark::Rays => rays::run(),
        Benchmark::Routes => routes::run(),
    }
}
