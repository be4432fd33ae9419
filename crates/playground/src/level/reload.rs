//! Loads a level's file again when it is saved.

use std::time::{Duration, Instant, SystemTime};

use bevy::prelude::*;

use super::file::LevelFile;

/// A file counts as saved once it has been left alone for this long.
const POLL: Duration = Duration::from_millis(250);

/// Bevy's own watcher would watch all below the level's folder, which may be a whole home.
#[derive(Default)]
pub(super) struct Watch {
    polled: Option<Instant>,
    loaded: Option<SystemTime>,
    latest: Option<SystemTime>,
}

pub(super) fn reload_when_saved(
    file: Res<LevelFile>,
    server: Res<AssetServer>,
    mut watch: Local<Watch>,
) {
    if watch.polled.is_some_and(|polled| polled.elapsed() < POLL) {
        return;
    }
    watch.polled = Some(Instant::now());
    let Ok(saved) = std::fs::metadata(&file.path).and_then(|file| file.modified()) else { return };
    let is_settled = watch.latest.replace(saved) == Some(saved);
    if *watch.loaded.get_or_insert(saved) != saved && is_settled {
        watch.loaded = Some(saved);
        file.gltf.path().into_iter().for_each(|path| server.reload(path));
    }
}
