use std::path::PathBuf;

use bevy::prelude::*;
use clap::{Parser, Subcommand};

/// The longest side that every graphics device can draw.
const MAX_SIDE: u32 = 8192;

/// Walk through portals.
#[derive(Parser, Resource, Clone, Debug)]
#[command(name = "doorway", version, args_conflicts_with_subcommands = true, disable_help_subcommand = true, after_help = crate::level::built_in_help())]
pub struct Options {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// A built-in level, or the path of a .glb or .gltf file
    #[arg(default_value = "gallery")]
    pub level: PathBuf,
    /// Open no window, and make each frame one physics tick of 1/64 s
    #[arg(long)]
    pub headless: bool,
    /// Exit after N frames
    #[arg(long, value_name = "N")]
    pub frames: Option<u32>,
    /// The size of the picture in pixels [default: 1280x720, or 480x270 for a tour]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<UVec2>,
    /// Save the last frame as a PNG
    #[arg(long, value_name = "FILE")]
    pub screenshot: Option<PathBuf>,
    /// Save every frame as DIR/00000.png, DIR/00001.png and so on
    #[arg(long, value_name = "DIR")]
    pub record: Option<PathBuf>,
    /// Write one line of JSON a frame
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Be only an eye, with no body, gravity or collision
    #[arg(long)]
    pub fly: bool,
    /// Hold "forward" at SPEED m/s
    #[arg(long, value_name = "SPEED", allow_negative_numbers = true, value_parser = parse_speed)]
    pub walk: Option<f32>,
    /// Play the keys, buttons and turns of a JSON file
    #[arg(long, value_name = "FILE")]
    pub script: Option<PathBuf>,
    /// Save a short walk through the level as an animated GIF
    #[arg(long, value_name = "FILE", conflicts_with_all = ["frames", "screenshot", "record", "trace"])]
    pub tour: Option<PathBuf>,
}

#[derive(Subcommand, Clone, Debug)]
pub enum Command {
    /// List a level's portals and errors, and warn of what would break the illusion
    Check {
        /// A built-in level, or the path of a .glb or .gltf file
        level: PathBuf,
    },
}

impl Options {
    pub fn size(&self) -> UVec2 {
        let usual = if self.tour.is_some() { UVec2::new(480, 270) } else { UVec2::new(1280, 720) };
        self.size.unwrap_or(usual)
    }

    /// A screenshot needs a last frame, which is the first unless the options say otherwise.
    pub fn frame_limit(&self) -> Option<u32> {
        self.frames.or(self.screenshot.is_some().then_some(1))
    }

    /// The files to save a frame's picture to.
    pub fn picture_files(&self, frame: u32) -> Vec<PathBuf> {
        let recorded = self.record.as_ref().map(|folder| folder.join(format!("{frame:05}.png")));
        let last = self.screenshot.clone().filter(|_| self.frame_limit() == Some(frame + 1));
        recorded.into_iter().chain(last).collect()
    }
}

fn parse_size(text: &str) -> Result<UVec2, String> {
    let side = |side: &str| side.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let sides = text.split_once(['x', 'X', '×']);
    sides
        .and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)))
        .ok_or_else(|| format!("expected a size such as 1280x720, with sides from 1 to {MAX_SIDE}"))
}

fn parse_speed(text: &str) -> Result<f32, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|speed: &f32| speed.is_finite())
        .ok_or("expected a number such as 3.5")
}
