//! The ways to run: in a window, headless, as a tour, and as a check.

mod check;
mod headless;
mod tour;
mod window;

use std::path::Path;

use avian3d::prelude::*;
use bevy::{app::PluginGroupBuilder, log::LogPlugin, prelude::*};
use bevy_doorway::prelude::*;

use crate::{
    bots::BotPlugin,
    error::Error,
    level::{Level, LevelPlugin},
    options::{Command, Options},
    player::{PlayerPlugin, Script, Scripted},
    trace::Trace,
    walker::WalkerPlugin,
};

pub fn run(mut options: Options) -> Result<(), Error> {
    if let Some(Command::Check { level }) = &options.command {
        return check::run(Level::named(level)?, Options { headless: true, fly: true, ..options });
    }
    let level = Level::named(&options.level)?;
    if let Some(folder) = &options.record {
        std::fs::create_dir_all(folder).map_err(Error::in_file(folder))?;
    }
    if !options.headless && options.tour.is_none() && !has_display() {
        options.headless = true;
        if options.frame_limit().is_none() && options.record.is_none() && options.trace.is_none() {
            eprintln!("There is no display, so the playground renders a tour instead.");
            options.tour = Some("doorway-tour.gif".into());
        }
    }
    match options.tour.clone() {
        Some(file) => tour::run(level, options, &file),
        None if options.headless => headless::run(level, options),
        None => window::run(level, options),
    }
}

fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// The game itself, on top of some form of Bevy's default plugins.
fn game(bevy: PluginGroupBuilder, level: Level, options: Options) -> Result<App, Error> {
    let mut app = App::new();
    // Faults of the level are reported with its file's name instead.
    // Bevy's notes on having no window or no renderer are nothing that a level can mend.
    let filter = "bevy_doorway::portal=off,bevy_asset::server=off,bevy_light=error,bevy_render::renderer=error,bevy_render::texture=error,bevy_render::extract_resource=off,\
                  bevy_gizmos_render=error,bevy_gltf=error,bevy_gltf::loader=warn,wgpu=error"
        .into();
    let log = LogPlugin { level: bevy::log::Level::WARN, filter, ..default() };
    app.add_plugins((bevy.set(log).set(level.assets()), PhysicsPlugins::default(), DoorwayPlugins))
        .add_plugins((
            bevy_skein::SkeinPlugin { handle_brp: false },
            LevelPlugin(level),
            WalkerPlugin,
            PlayerPlugin,
            BotPlugin,
        ));
    if let Some(file) = &options.trace {
        Trace::add_to(&mut app, file)?;
    }
    if let Some(file) = &options.script {
        app.insert_resource(Script::read(file)?).world_mut().spawn(Scripted);
    }
    app.insert_resource(options);
    Ok(app)
}

fn save_picture(picture: &image::RgbImage, file: &Path) -> Result<(), Error> {
    picture.save_with_format(file, image::ImageFormat::Png).map_err(Error::in_file(file))
}
