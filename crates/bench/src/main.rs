//! Doorway's benchmarks. Each prints ratios to a baseline that it times in the same run.

mod bodies;
mod timing;
mod views;

use clap::Parser;

/// Times Doorway.
#[derive(Parser)]
enum Benchmark {
    /// Frames with portals, beside frames without and, with the `peer` feature, `bevy_basic_portals`
    Views(views::Options),
    /// Physics steps with portals, beside plain Avian
    Bodies,
}

fn main() {
    match Benchmark::parse() {
        Benchmark::Views(options) => views::run(&options),
Benchmark::Bodies => bodies::run(),
    }
}
