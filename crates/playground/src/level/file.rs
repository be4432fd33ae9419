//! Loads a glTF file and spawns its scene.

use std::path::PathBuf;

use bevy::{
    asset::{AssetLoadError, AssetLoadFailedEvent, AssetPath, RecursiveDependencyLoadState},
    gltf::Gltf,
    prelude::*,
};
use bevy_doorway::{gltf::PortalsResolved, prelude::*};

use super::{Progress, bodies, goals, lasers, reload, scene};
use crate::{error::Error, hud::Notice};

#[derive(Resource)]
pub(super) struct LevelFile {
    pub path: PathBuf,
    pub gltf: Handle<Gltf>,
    root: Option<Entity>,
    /// What is wrong with a scene that has just been set up.
    faults: Option<Vec<NodeFault>>,
}

/// What is wrong with a node.
pub(super) struct NodeFault(pub Entity, pub String);

pub(super) fn load(app: &mut App, path: PathBuf) {
    let name = AssetPath::from_path_buf(path.file_name().unwrap_or_default().into());
    let gltf = app.world().resource::<AssetServer>().load(name);
    app.insert_resource(LevelFile { path, gltf, root: None, faults: None })
        .add_systems(Update, (reload::reload_when_saved, spawn_once_loaded))
        .add_observer(|resolved: On<PortalsResolved>, mut commands: Commands| {
            let level = resolved.entity;
            commands.queue(move |world: &mut World| set_up(world, level))
        })
        .add_systems(Last, report_faults);
}

fn spawn_once_loaded(
    mut commands: Commands,
    mut file: ResMut<LevelFile>,
    (server, gltfs): (Res<AssetServer>, Res<Assets<Gltf>>),
    (mut changes, mut failures): (
        MessageReader<AssetEvent<Gltf>>,
        MessageReader<AssetLoadFailedEvent<Gltf>>,
    ),
    mut is_current: Local<bool>,
) {
    *is_current &= changes.read().filter(|change| change.is_modified(&file.gltf)).count()
        + failures.read().count()
        == 0;
    let scene = match server.recursive_dependency_load_state(&file.gltf) {
        _ if *is_current => return,
        RecursiveDependencyLoadState::Failed(_)
            if std::fs::read(&file.path)
                .is_ok_and(|bytes| bytes.starts_with("\u{feff}".as_bytes())) =>
        {
            Err("it begins with a byte-order mark, which glTF forbids; save it as plain UTF-8"
                .into())
        }
        // Bevy's loader panics, on its own thread, where it reads past the end of a buffer.
        RecursiveDependencyLoadState::Failed(error)
            if matches!(*error, AssetLoadError::AssetLoaderPanic { .. }) =>
        {
            Err("its data, or that of its .bin file, is cut short or damaged".into())
        }
        // A backtrace may follow the cause.
        RecursiveDependencyLoadState::Failed(error) => {
            Err(error.to_string().lines().take(1).collect())
        }
        RecursiveDependencyLoadState::Loaded => {
            let scene = gltfs
                .get(&file.gltf)
                .and_then(|gltf| gltf.default_scene.as_ref().or(gltf.scenes.first()));
            scene.cloned().ok_or_else(|| "it has no scene".to_owned())
        }
        _ => return,
    };
    *is_current = true;
    match scene {
        Ok(scene) => {
            let earlier = file.root.replace(commands.spawn(WorldAssetRoot(scene)).id());
            earlier.into_iter().for_each(|earlier| commands.entity(earlier).despawn());
        }
        Err(cause) => {
            commands.run_system_cached_with(report, vec![Error::in_file(&file.path)(cause)])
        }
    }
}

fn set_up(world: &mut World, level: Entity) -> Result {
    use bevy::transform::systems::*;
    // Colliders and the start are placed in the world, and the scene is too new to have been.
    world.run_system_cached(mark_dirty_trees)?;
    world.run_system_cached(propagate_parent_transforms)?;

    world.run_system_cached(scene::play_animations)?;
    let mut faults: Vec<NodeFault> = world.run_system_cached_with(scene::light_up, level)?;
    faults.extend(world.run_system_cached_with::<_, Vec<_>, _, _>(bodies::add_bodies, level)?);
    faults.extend(world.run_system_cached::<Vec<_>, _, _>(lasers::add_lasers)?);
    faults.extend(world.run_system_cached_with::<_, Vec<_>, _, _>(goals::add_bots, level)?);
    world.run_system_cached_with(scene::find_start, level)?;
    world.resource_mut::<LevelFile>().faults = Some(faults);
    Ok(())
}

/// Runs after the library has checked the portals where they stand.
pub(super) fn report_faults(
    mut commands: Commands,
    mut file: ResMut<LevelFile>,
    portals: Query<(Entity, &PortalFault)>,
    names: Query<&Name>,
) {
    let Some(mut faults) = file.faults.take() else { return };
    faults.extend(portals.iter().map(|(node, fault)| NodeFault(node, fault.to_string())));
    faults.sort_by_key(|fault| fault.0.index());
    let error = |NodeFault(node, cause)| match file.root == Some(node) {
        true => Error::in_file(&file.path)(cause),
        false => Error::Node {
            path: file.path.clone(),
            node: names.get(node).map(Name::to_string).unwrap_or_default(),
            cause,
        },
    };
    commands.run_system_cached_with(report, faults.into_iter().map(error).collect());
}

/// Once the game is on, it goes on.
fn report(
    In(errors): In<Vec<Error>>,
    mut progress: ResMut<Progress>,
    mut notices: MessageWriter<Notice>,
) {
    match (&*progress, errors.first()) {
        (Progress::Ready, first) => {
            errors.iter().for_each(|error| eprintln!("doorway: {error}"));
            notices.write(Notice(first.map_or("Reloaded the level".into(), Error::to_string)));
        }
        (_, Some(_)) => *progress = Progress::Failed(Error::Several(errors)),
        (_, None) => {}
    }
}
