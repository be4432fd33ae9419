//! A lamp that hums circles in the far room. Its light, its shadows and its sound come through.

mod rooms;

use std::time::Duration;

use bevy::prelude::*;
use bevy_doorway::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, DoorwayPlugins, rooms::plugin))
        .add_systems(Startup, furnish)
        .add_systems(Update, circle)
        .run();
}

fn furnish(mut commands: Commands, mut pitches: ResMut<Assets<Pitch>>) {
    commands.spawn((rooms::camera(), SpatialListener::new(0.2)));
    commands.spawn((
        PointLight {
            intensity: 3e6,
            color: Color::srgb(1.0, 0.5, 0.2),
            shadow_maps_enabled: true,
            ..default()
        },
        AudioPlayer(pitches.add(Pitch::new(220.0, Duration::from_secs(1)))),
        PlaybackSettings::LOOP.with_spatial(true),
    ));
}

fn circle(mut lamp: Single<&mut Transform, With<PlaybackSettings>>, time: Res<Time>) {
    let around = Quat::from_rotation_y(time.elapsed_secs()) * Vec3::X;
    lamp.translation = rooms::FAR + Vec3::new(0.0, 3.0, -2.0) + around;
}
