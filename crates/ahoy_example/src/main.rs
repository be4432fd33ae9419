//! `bevy_ahoy`'s character controller, unmodified, walks through portals on uncut walls.
//!
//! WASD moves, Space jumps and the mouse looks.

mod adapter;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_ahoy::prelude::*;
use bevy_doorway::prelude::*;
use bevy_enhanced_input::prelude::*;

#[derive(Component)]
struct Player;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), DoorwayPlugins))
        .add_plugins((EnhancedInputPlugin, AhoyPlugins::default(), adapter::plugin))
        .add_input_context::<Player>()
        .add_systems(Startup, (spawn_room, spawn_player))
        .run();
}

fn spawn_player(mut commands: Commands) {
    let actions = actions!(Player[
        (Action::<Movement>::new(), DeadZone::default(), Bindings::spawn(Cardinal::wasd_keys())),
        (Action::<Jump>::new(), bindings![KeyCode::Space]),
        (Action::<RotateCamera>::new(), Scale::splat(0.1), bindings![Binding::mouse_motion()]),
    ]);
    let body = (
        CharacterController::default(),
        Collider::cylinder(0.4, 1.8),
        Transform::from_xyz(0.0, 1.0, 3.0),
    );
    let player = commands.spawn((Player, body, actions)).id();
    commands.spawn((Camera3d::default(), CharacterControllerCameraOf::new(player), EyeOf(player)));
}

fn spawn_room(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let blocks = [
        (Vec3::new(0.0, -0.5, 0.0), Vec3::new(14.0, 1.0, 14.0), 100.0),
        (Vec3::new(0.0, 2.0, -5.1), Vec3::new(10.0, 4.0, 0.2), 30.0),
        (Vec3::new(5.1, 2.0, 0.0), Vec3::new(0.2, 4.0, 10.0), 200.0),
        (Vec3::new(-2.0, 0.5, 0.0), Vec3::ONE, 300.0),
    ];
    for (centre, size, hue) in blocks {
        let (block, colour) = (Cuboid::from_size(size), Color::hsl(hue, 0.4, 0.6));
        let looks = (Mesh3d(meshes.add(block)), MeshMaterial3d(materials.add(colour)));
        commands.spawn((
            looks,
            RigidBody::Static,
            block.collider(),
            Transform::from_translation(centre),
        ));
    }
    commands.spawn((PointLight::default(), Transform::from_xyz(0.0, 4.0, 0.0)));

    let door = Portal::rectangle(2.0, 3.0);
    let north = commands.spawn((door.clone(), Transform::from_xyz(0.0, 1.5, -5.0))).id();
    let east = commands
        .spawn((door, Transform::from_xyz(5.0, 1.5, 0.0).looking_to(Vec3::X, Vec3::Y)))
        .id();
    commands.entity(north).link_portal(east);
}
