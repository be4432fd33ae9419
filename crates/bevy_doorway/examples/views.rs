//! Portals within portals, a framed mirror, and a quality preset.

mod rooms;

use bevy::prelude::*;
use bevy_doorway::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, DoorwayPlugins, rooms::plugin))
        .insert_resource(PortalQuality::HIGH)
        .add_systems(Startup, furnish)
        .run();
}

fn furnish(mut commands: Commands, mut materials: ResMut<Assets<StandardMaterial>>) {
    commands.spawn(rooms::camera());
    let frame = PortalLook { rim: Some(materials.add(Color::BLACK)), ..default() };
    let south_wall = Transform::from_translation(rooms::FAR + Vec3::new(1.0, 1.8, 5.0))
        .looking_to(Vec3::Z, Vec3::Y);
    commands.spawn((Mirror, Portal::ellipse(4.0, 3.0), frame, south_wall));
}
