//! Levels: built in, or read from glTF.

mod bodies;
mod built_in;
mod file;
mod goals;
pub mod lasers;
pub mod paint;
mod reload;
mod scene;
pub mod switches;

use std::path::{Path, PathBuf};

use bevy::{asset::UnapprovedPathMode, prelude::*};
pub use built_in::help as built_in_help;

use crate::{bots::Baking, error::Error};

#[derive(Clone)]
pub enum Level {
    BuiltIn(&'static built_in::BuiltIn),
    File(PathBuf),
}

impl Level {
    pub fn named(name: &Path) -> Result<Self, Error> {
        match built_in::all().find(|level| name == Path::new(level.name)) {
            Some(level) => Ok(Self::BuiltIn(level)),
            None if name.is_file() => Ok(Self::File(name.to_owned())),
            None => Err(Error::in_file(name)(format!(
                "there is no such file or built-in level\n\n{}",
                built_in_help()
            ))),
        }
    }

    /// Looks for assets beside the level's file, wherever that is.
    pub fn assets(&self) -> AssetPlugin {
        let mut assets = AssetPlugin {
            watch_for_changes_override: Some(false),
            unapproved_path_mode: UnapprovedPathMode::Allow,
            meta_check: bevy::asset::AssetMetaCheck::Never,
            ..default()
        };
        if let Self::File(path) = self
            && let Ok(path) = std::path::absolute(path)
        {
            assets.file_path = path.with_file_name("").to_string_lossy().into();
        }
        assets
    }
}

pub struct LevelPlugin(pub Level);

impl Plugin for LevelPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Progress>()
            .add_message::<crate::hud::Notice>()
            .add_systems(FixedUpdate, switches::move_gates)
            .add_systems(Update, built_in::dark_room::turn_fans)
            .add_systems(
                Last,
                (lasers::fire, switches::sense, finish.after(file::report_faults)).chain(),
            );
        match self.0.clone() {
            Level::BuiltIn(level) => {
                _ = app.add_systems(Startup, |world: &mut World| level.spawn(world))
            }
            Level::File(path) => file::load(app, path),
        }
    }
}

fn finish(_: Single<&Start>, baking: Option<Res<Baking>>, mut progress: ResMut<Progress>) {
    if matches!(*progress, Progress::Loading) && !baking.is_some_and(|baking| baking.goes_on()) {
        *progress = Progress::Ready;
    }
}

/// How far loading has come.
#[derive(Resource, Default)]
pub enum Progress {
    #[default]
    Loading,
    Ready,
    Failed(Error),
}

impl Progress {
    pub fn is_ready(&self) -> Result<bool, Error> {
        match self {
            Self::Failed(error) => Err(error.clone()),
            progress => Ok(matches!(progress, Self::Ready)),
        }
    }
}

/// Where the player begins. The first one spawns the player.
#[derive(Component)]
pub struct Start {
    pub eye: Transform,
    pub projection: Projection,
    /// There may be no ground below an eye that the level's author did not place.
    pub flying: bool,
    /// The height of the level's lowest point.
    pub lowest: f32,
}

/// One stretch of a tour.
#[derive(Component, Clone, Copy)]
pub struct Stroll {
    pub from: Transform,
    /// Metres a second.
    pub speed: f32,
    /// Radians a second, to the left.
    pub turn: f32,
}
