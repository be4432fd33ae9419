//! Loads a glTF file and spawns its scene.

use std::path::PathBuf;

use bevy::{
    asset::{AssetPath, RecursiveDependencyLoadState},
    gltf::Gltf,
    prelude::*,
};
use bevy_doorway::{gltf::PortalsResolved, prelude::*};

use super::{Progress, bodies, goals, lasers, scene};
use crate::error::Error;

#[derive(Resource)]
pub(super) struct LevelFile {
    path: PathBuf,
    pub gltf: Handle<Gltf>,
}

/// What is wrong with a node.
pub(super) struct NodeFault(pub Entity, pub String);

pub(super) fn load(app: &mut App, path: PathBuf) {
    let name = AssetPath::from_path_buf(path.file_name().unwrap_or_default().into());
    let gltf = app.world().resource::<AssetServer>().load(name);
    app.insert_resource(LevelFile { path, gltf })
        .add_systems(Update, spawn_once_loaded)
        .add_observer(|resolved: On<PortalsResolved>, mut commands: Commands| {
            let level = resolved.entity;
            commands.queue(move |world: &mut World| set_up(world, level))
        })
        .add_systems(Last, report_faults);
}

fn spawn_once_loaded(
    mut commands: Commands,
    file: Res<LevelFile>,
    server: Res<AssetServer>,
    gltfs: Res<Assets<Gltf>>,
    mut progress: ResMut<Progress>,
    mut is_done: Local<bool>,
) {
    let scene = match server.recursive_dependency_load_state(&file.gltf) {
        _ if *is_done => return,
        RecursiveDependencyLoadState::Failed(_)
            if std::fs::read(&file.path)
                .is_ok_and(|bytes| bytes.starts_with("\u{feff}".as_bytes())) =>
        {
            Err("it begins with a byte-order mark, which glTF forbids; save it as plain UTF-8"
                .into())
        }
        RecursiveDependencyLoadState::Failed(error) => {
            // A backtrace may follow the cause.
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
    *is_done = true;
    match scene {
        Ok(scene) => _ = commands.spawn(WorldAssetRoot(scene)),
        Err(cause) => *progress = Progress::Failed(Error::in_file(&file.path)(cause)),
    }
}

fn set_up(world: &mut World, level: Entity) -> Result {
    use bevy::transform::systems::*;
    // Colliders and the start are placed in the world, and the scene is too new to have been.
    world.run_system_cached(mark_dirty_trees)?;
    world.run_system_cached(propagate_parent_transforms)?;

    world.run_system_cached(scene::play_animations)?;
    let mut faults: Vec<NodeFault> = world.run_system_cached(scene::light_up)?;
    faults.extend(world.run_system_cached::<Vec<_>, _, _>(bodies::add_bodies)?);
    faults.extend(world.run_system_cached::<Vec<_>, _, _>(lasers::add_lasers)?);
    faults.extend(world.run_system_cached_with::<_, Vec<_>, _, _>(goals::add_bots, level)?);
    world.run_system_cached(scene::find_start)?;
    if let Some(NodeFault(node, cause)) = faults.into_iter().next() {
        let error = world.resource::<LevelFile>().node_error(world.get(node), cause);
        world.insert_resource(Progress::Failed(error));
    }
    Ok(())
}

/// Runs after the library has checked the portals where they stand.
pub(super) fn report_faults(
    _: Single<&super::Start>,
    file: Res<LevelFile>,
    faults: Query<(Option<&Name>, &PortalFault)>,
    mut progress: ResMut<Progress>,
) {
    if matches!(*progress, Progress::Loading) {
        let error =
            faults.iter().next().map(|(name, fault)| file.node_error(name, fault.to_string()));
        *progress = error.map_or(Progress::Loading, Progress::Failed);
    }
}

impl LevelFile {
    fn node_error(&self, node: Option<&Name>, cause: String) -> Error {
        Error::Node {
            path: self.path.clone(),
            node: node.map(Name::to_string).unwrap_or_default(),
            cause,
        }
    }
}
