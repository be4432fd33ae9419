//! A bot walks to and fro between the rooms, with its way drawn.

mod rooms;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_doorway::{debug::PortalDebugPlugin, prelude::*};
use bevy_landmass::prelude::*;
use bevy_rerecast::prelude::*;
use landmass_rerecast::{Island3dBundle, LandmassRerecastPlugin, NavMeshHandle3d};

const ROUND: [Vec3; 2] = [Vec3::new(-2.0, 0.0, -1.0), Vec3::new(rooms::FAR.x + 1.0, 0.0, 0.0)];

fn main() {
    App::new()
        .add_plugins((
            DefaultPlugins,
            PhysicsPlugins::default(),
            DoorwayPlugins,
            PortalDebugPlugin,
            rooms::plugin,
        ))
        .add_plugins((Landmass3dPlugin::default(), LandmassRerecastPlugin::default()))
        .add_plugins((NavmeshPlugins::default(), avian_rerecast::AvianBackendPlugin::default()))
        .add_systems(Startup, spawn_bot)
        .add_systems(FixedUpdate, walk)
        .run();
}

fn spawn_bot(
    mut commands: Commands,
    mut generator: NavmeshGenerator,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn(rooms::camera());
    let archipelago =
        commands.spawn(Archipelago3d::new(ArchipelagoOptions::from_agent_radius(0.3))).id();
    commands.spawn(Island3dBundle {
        island: Island,
        archipelago_ref: ArchipelagoRef3d::new(archipelago),
        nav_mesh: NavMeshHandle3d(generator.generate(NavmeshSettings::from_agent_3d(0.3, 1.7))),
    });
    commands.spawn((
        Agent3dBundle {
            agent: default(),
            settings: AgentSettings { radius: 0.3, desired_speed: 2.0, max_speed: 3.0 },
            archipelago_ref: ArchipelagoRef3d::new(archipelago),
        },
        Navigator::new(1.7),
        AgentTarget3d::Point(ROUND[1]),
        Transform::from_translation(ROUND[0]),
        Mesh3d(meshes.add(Mesh::from(Capsule3d::new(0.3, 1.1)).translated_by(Vec3::Y * 0.85))),
        MeshMaterial3d(materials.add(Color::WHITE)),
    ));
}

fn walk(
    bot: Single<(&Navigator, &AgentState, &mut AgentTarget3d, &mut Transform, &mut Velocity3d)>,
    time: Res<Time>,
) {
    let (navigator, &state, mut target, mut pose, mut velocity) = bot.into_inner();
    velocity.velocity = navigator.velocity();
    pose.translation += navigator.velocity() * time.delta_secs();
    if state == AgentState::ReachedTarget {
        *target = AgentTarget3d::Point(ROUND[usize::from(pose.translation.x < 25.0)]);
    }
}
