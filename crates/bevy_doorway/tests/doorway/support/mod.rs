pub mod house;
pub mod studio;
pub mod twin;
pub mod yard;

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_doorway::prelude::*;
use doorway_offscreen::Offscreen;

/// Every crossing so far.
#[derive(Resource, Default, Deref)]
pub struct Crossings(Vec<Crossed>);

/// Adds Doorway and a log of crossings, and makes each frame one fixed tick.
pub fn add_doorway(app: &mut App) {
    app.add_plugins(DoorwayPlugins)
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 64))
        .init_resource::<Crossings>()
        .add_observer(|crossed: On<Crossed>, mut log: ResMut<Crossings>| log.0.push(*crossed));
}

/// An app with no renderer, as on a server.
pub fn server(plugins: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin));
    add_doorway(&mut app);
    plugins(&mut app);
    app.start();
    app
}

pub fn crossings(app: &App) -> &[Crossed] {
    app.world().resource::<Crossings>()
}

/// Two linked portals, 2 m square.
pub fn pair(world: &mut World, entry: Transform, exit: Transform) -> [Entity; 2] {
    let [entry, exit] =
        [entry, exit].map(|pose| world.spawn((Portal::rectangle(2.0, 2.0), pose)).id());
    world.entity_mut(entry).link_portal(exit);
    [entry, exit]
}

pub fn turned_round(pose: Transform) -> Transform {
    pose.with_rotation(pose.rotation * Quat::from_xyzw(0.0, 1.0, 0.0, 0.0))
}

/// Any orientation, within 5 m of `centre`.
pub fn arbitrary_pose(seed: u64, centre: Vec3) -> Transform {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut unit = || Vec4::from_array([(); 4].map(|()| 2.0 * random.f32() - 1.0));
    Transform::from_translation(centre + 5.0 * unit().xyz())
        .with_rotation(Quat::from_vec4(unit()).normalize())
}

#[track_caller]
pub fn assert_near(a: Vec3, b: Vec3, tolerance: f32) {
    assert!(a.distance(b) <= tolerance, "{a} is not within {tolerance} of {b}");
}
