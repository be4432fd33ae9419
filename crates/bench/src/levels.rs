//! Spawning a scene whose nodes are portals.

use bevy::{gltf::GltfExtras, log::LogPlugin, prelude::*};
use bevy_doorway::prelude::*;
use doorway_offscreen::Offscreen;

use crate::timing::race;

pub fn run() {
    println!(
        "| Portals | ms to spawn the scene, no plugin | ms, Doorway | ratio |\n|---|---|---|---|"
    );
    for portals in [100, 1000, 10_000] {
        let mut apps = [false, true].map(|has_plugin| {
            let mut app = App::new();
            app.add_plugins(doorway_offscreen::plugins_without_renderer().disable::<LogPlugin>());
            has_plugin.then(|| crate::stage::doorway(&mut app));
            app.start();
            let scene = scene(&mut app, portals);
            (app, scene)
        });
        let times = race(&mut apps, 7, |(app, scene)| {
            let root = app.world_mut().spawn(WorldAssetRoot(scene.clone())).id();
            app.update();
            assert!(
                app.world()
                    .get_resource::<Portals>()
                    .is_none_or(|open| open.passages().len() == portals)
            );
            app.world_mut().despawn(root);
        });
        println!("| {portals} | {:.1} | {:.1} | {:.2}× |", times[0], times[1], times[1] / times[0]);
    }
}

fn scene(app: &mut App, portals: usize) -> Handle<WorldAsset> {
    let (square, mut world) =
        (Mesh3d(app.world_mut().add_asset(Rectangle::default())), World::new());
    for node in 0..portals {
        let extras = GltfExtras { value: format!(r#"{{"portal_to": "Door {}"}}"#, node ^ 1) };
        let pose = Transform::from_xyz(3.0 * (node % 100) as f32, 0.0, 3.0 * (node / 100) as f32);
        world.spawn((
            Name::new(format!("Door {node}")),
            extras,
            pose,
            Visibility::default(),
            children![square.clone()],
        ));
    }
    app.world_mut().add_asset(WorldAsset::new(world))
}
