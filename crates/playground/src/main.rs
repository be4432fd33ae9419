//! The playground: Doorway's demo, a preview for level designers, and the way that scripts check a
//! level. `docs/playground.md` is its manual.

mod bots;
mod error;
mod hud;
mod level;
mod options;
mod player;
mod run;
mod trace;
mod walker;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    match run::run(options::Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("doorway: {error}");
            ExitCode::FAILURE
        }
    }
}
