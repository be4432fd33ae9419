//! An endless chain of levels, with one portal. It moves to the end of each level as the player
//! arrives, and the level behind is unloaded.

use bevy::prelude::*;
use bevy_doorway::prelude::*;

const LENGTH: f32 = 12.0;
const DOOR: Portal = Portal::rectangle(2.0, 3.0);
/// A stand-in for the time that a real level takes to load.
const LOADING_SECONDS: f32 = 1.0;

#[derive(Component)]
struct Level(u32);

#[derive(Resource, Default)]
struct Journey {
    level: u32,
    arrived: f32,
}

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, DoorwayPlugins))
        .init_resource::<Journey>()
        .add_systems(Startup, start)
        .add_systems(Update, (load_next, walk))
        .add_observer(move_on)
        .run();
}

/// Where a level is built. Three places serve in turn.
fn site(level: u32) -> Transform {
    Transform::from_xyz(0.0, -100.0 * (level % 3) as f32, 0.0)
}

/// The portal at the end of a level. It stays closed until its exit is there.
fn way_on(level: u32) -> impl Bundle {
    (
        site(level) * Transform::from_xyz(0.0, 1.5, -LENGTH),
        LeadsToNamed(format!("Entrance {}", level + 1)),
    )
}

fn start(mut commands: Commands) {
    commands.spawn((Camera3d::default(), Traveler, Transform::from_xyz(0.0, 1.6, 0.0)));
    commands.spawn((DOOR, way_on(0)));
    commands.run_system_cached_with(load, 0);
}

fn load_next(
    mut commands: Commands,
    levels: Query<&Level>,
    journey: Res<Journey>,
    time: Res<Time>,
) {
    if time.elapsed_secs() > journey.arrived + LOADING_SECONDS && levels.iter().len() < 2 {
        commands.run_system_cached_with(load, journey.level + 1);
    }
}

/// A glTF scene would do as well, with `portal_exit` on its entrance.
fn load(
    In(level): In<u32>,
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let paint = MeshMaterial3d(materials.add(Color::hsl(67.0 * level as f32 % 360.0, 0.6, 0.6)));
    let mut block = |size: Vec3, y, z| {
        (Mesh3d(meshes.add(Cuboid::from_size(size))), paint.clone(), Transform::from_xyz(0.0, y, z))
    };
    let entrance = Transform::from_xyz(0.0, 1.5, 0.0).looking_to(Vec3::Z, Vec3::Y);
    commands.spawn((
        Level(level),
        site(level),
        Visibility::default(),
        children![
            (DOOR, entrance, Name::new(format!("Entrance {level}"))),
            block(Vec3::new(8.0, 0.2, LENGTH), -0.1, -LENGTH / 2.0),
            block(Vec3::new(8.0, 5.0, 0.2), 2.5, -LENGTH - 0.1),
            (PointLight::default(), Transform::from_xyz(0.0, 4.0, -LENGTH / 2.0)),
        ],
    ));
}

fn walk(mut player: Single<&mut Transform, With<Traveler>>, time: Res<Time>) {
    player.translation.z -= 3.0 * time.delta_secs();
}

fn move_on(
    crossed: On<Crossed>,
    mut commands: Commands,
    levels: Query<(Entity, &Level)>,
    mut journey: ResMut<Journey>,
    time: Res<Time>,
) {
    *journey = Journey { level: journey.level + 1, arrived: time.elapsed_secs() };
    info!("entered level {}", journey.level);
    commands.entity(crossed.entry).insert(way_on(journey.level));
    for (behind, _) in levels.iter().filter(|(_, level)| level.0 < journey.level) {
        commands.entity(behind).despawn();
    }
}
