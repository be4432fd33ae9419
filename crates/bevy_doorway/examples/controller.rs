//! A controller of your own, with no physics. W and S drive, A and D steer.

mod rooms;

use bevy::prelude::*;
use bevy_doorway::prelude::*;

#[derive(Component, Default)]
struct Velocity(Vec3);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, DoorwayPlugins, rooms::plugin))
        .add_systems(Startup, |mut commands: Commands| {
            _ = commands.spawn((rooms::camera(), Traveler, Velocity::default()))
        })
        .add_systems(Update, drive)
        .add_observer(turn_velocity)
        .run();
}

fn drive(
    player: Single<(&mut Transform, &mut Velocity)>,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
) {
    let (mut pose, mut velocity) = player.into_inner();
    let axis = |plus, minus| f32::from(keys.pressed(plus)) - f32::from(keys.pressed(minus));
    pose.rotate_y(2.0 * axis(KeyCode::KeyA, KeyCode::KeyD) * time.delta_secs());
    let wish = pose.forward().with_y(0.0) * 4.0 * axis(KeyCode::KeyW, KeyCode::KeyS);
    velocity.0.smooth_nudge(&wish, 4.0, time.delta_secs());
    pose.translation += velocity.0 * time.delta_secs();
}

/// Doorway maps the transform. State of your own is yours to map.
fn turn_velocity(crossed: On<Crossed>, mut velocities: Query<&mut Velocity>) {
    if let Ok(mut velocity) = velocities.get_mut(crossed.entity) {
        velocity.0 = crossed.mapping.velocity(velocity.0);
    }
}
