//! A headless server: no window and no renderer. It needs none of Doorway's cargo features.

use bevy::prelude::*;
use bevy_doorway::prelude::*;

fn main() {
    App::new()
        .add_plugins((MinimalPlugins, TransformPlugin, DoorwayPlugins))
        .add_systems(Startup, start)
        .add_systems(FixedUpdate, fly)
        .add_observer(report)
        .run();
}

fn start(mut commands: Commands) {
    let exit = commands.spawn((Portal::default(), Transform::from_xyz(50.0, 0.0, 0.0))).id();
    commands.spawn((Portal::default(), Transform::from_xyz(0.0, 0.0, -4.0))).link_portal(exit);
    commands.spawn(Traveler);
}

fn fly(mut rocket: Single<&mut Transform, With<Traveler>>, time: Res<Time>) {
    rocket.translation = **rocket * (Vec3::NEG_Z * 10.0 * time.delta_secs());
}

fn report(
    crossed: On<Crossed>,
    poses: Query<&Transform>,
    mut exit: MessageWriter<AppExit>,
) -> Result {
    println!("The rocket came out at {:.2}.", poses.get(crossed.entity)?.translation);
    exit.write(AppExit::Success);
    Ok(())
}
