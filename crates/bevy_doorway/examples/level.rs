//! A level from Blender, with its portals. Give the path of a `.glb` that has a camera.

use bevy::{asset::UnapprovedPathMode, prelude::*};
use bevy_doorway::prelude::*;

fn main() -> std::io::Result<()> {
    let file =
        std::path::absolute(std::env::args().nth(1).unwrap_or("levels/two-rooms.glb".into()))?;
    let anywhere = AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() };
    App::new()
        .add_plugins((DefaultPlugins.set(anywhere), DoorwayPlugins))
        .insert_resource(GlobalAmbientLight { brightness: 400.0, ..default() })
        .add_systems(Startup, move |mut commands: Commands, assets: Res<AssetServer>| {
            commands.spawn(WorldAssetRoot(
                assets.load(GltfAssetLabel::Scene(0).from_asset(file.clone())),
            ));
        })
        .run();
    Ok(())
}
