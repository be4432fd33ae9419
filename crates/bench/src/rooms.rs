//! Two rooms of cubes with 4 point lights each, under a sun.

use std::f32::consts::PI;

use bevy::prelude::*;
use bevy_doorway::prelude::*;

use crate::stage::Stage;

pub const FAR_ROOM: Vec3 = Vec3::new(200.0, 0.0, 0.0);
pub const EYE: Transform = Transform::from_xyz(0.0, 1.6, 8.5);
pub const NARROW: Vec2 = Vec2::new(1.1, 2.6);
const CUBES: usize = 300;

/// Returns the camera.
pub fn build(stage: &mut Stage, shadows: bool) -> Entity {
    let camera = stage.camera(EYE).id();
    let world = stage.world_mut();
    let sun = DirectionalLight { illuminance: 2000.0, shadow_maps_enabled: shadows, ..default() };
    world.spawn((sun, Transform::default().looking_to(Vec3::new(-0.4, -1.0, -0.6), Vec3::Y)));
    for (seed, origin) in [(1, Vec3::ZERO), (2, FAR_ROOM)] {
        furnish(world, origin, seed);
    }
    camera
}

/// The poses of a row of entries across the first room, and those of what lies behind each.
pub fn row(count: u8, size: Vec2) -> impl Iterator<Item = [Transform; 2]> {
    (0..count).map(move |place| {
        let x = 1.25 * size.x * (f32::from(place) - f32::from(count - 1) / 2.0);
        let centre = Vec3::new(x, size.y / 2.0, 0.0);
        [centre, FAR_ROOM + centre].map(Transform::from_translation)
    })
}

/// Returns the entry.
pub fn one_way(world: &mut World, size: Vec2, [entry, beyond]: [Transform; 2]) -> Entity {
    let exit = world
        .spawn((Portal::Rectangle { size }, beyond.with_rotation(Quat::from_rotation_y(PI))))
        .id();
    world.spawn((Portal::Rectangle { size }, entry, LeadsTo(exit))).id()
}

pub fn furnish(world: &mut World, origin: Vec3, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let cube = Mesh3d(world.add_asset(Cuboid::default()));
    let paints: Vec<_> = (0..8u8)
        .map(|paint| Color::hsl(140.0 * seed as f32 + 12.0 * f32::from(paint), 0.5, 0.6))
        .map(|colour| MeshMaterial3d::<StandardMaterial>(world.add_asset(colour)))
        .collect();
    let shell = [
        (Vec3::new(0.0, -0.5, -5.0), Vec3::new(30.0, 1.0, 30.0)),
        (Vec3::new(0.0, 7.0, -20.0), Vec3::new(30.0, 14.0, 1.0)),
        (Vec3::new(-15.0, 7.0, -5.0), Vec3::new(1.0, 14.0, 30.0)),
        (Vec3::new(15.0, 7.0, -5.0), Vec3::new(1.0, 14.0, 30.0)),
    ];
    for ((centre, size), paint) in shell.into_iter().zip(&paints) {
        world.spawn((
            cube.clone(),
            paint.clone(),
            Transform::from_translation(origin + centre).with_scale(size),
        ));
    }
    for paint in paints.iter().cycle().take(CUBES) {
        let centre = Vec3::new(
            26.0 * random.f32() - 13.0,
            0.3 + 6.0 * random.f32(),
            -1.5 - 17.0 * random.f32(),
        );
        let turn = Quat::from_euler(EulerRot::YXZ, PI * random.f32(), PI * random.f32(), 0.0);
        let pose = Transform::from_translation(origin + centre)
            .with_rotation(turn)
            .with_scale(Vec3::splat(0.6));
        world.spawn((cube.clone(), paint.clone(), pose));
    }
    for (x, z) in [(-6.0, -12.0), (6.0, -12.0), (-6.0, 0.0), (6.0, 0.0)] {
        world.spawn((
            PointLight::default(),
            Transform::from_translation(origin + Vec3::new(x, 5.0, z)),
        ));
    }
}
