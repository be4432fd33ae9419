//! Awake boxes on a floor, with 50 portals among them or out of their way.

use std::time::{Duration, Instant};

use avian3d::prelude::*;
use bevy::{prelude::*, time::TimeUpdateStrategy, world_serialization::WorldSerializationPlugin};
use bevy_doorway::prelude::*;
use doorway_offscreen::Offscreen;

use crate::timing::race;

const PORTALS: u16 = 50;
const STEPS: usize = 200;
/// From one box to the next.
const PITCH: f32 = 1.0;
const BOX: f32 = 0.5;

#[derive(Clone, Copy, PartialEq)]
enum Portals {
    NoPlugin,
    Elsewhere,
    /// The first row of boxes, 5 % of them, stands across the sills.
    AcrossFirstRow,
}

pub fn run() {
    println!(
        "| ms a step | plain Avian | none near a portal | 5 % half-way | ratios |\n|---|---|---|---|---|"
    );
    for bodies in [1000, 10_000] {
        let mut apps = [Portals::NoPlugin, Portals::Elsewhere, Portals::AcrossFirstRow]
            .map(|portals| yard(bodies, portals));
        let [plain, far, near] = race(&mut apps, STEPS, App::update)[..] else { continue };
        println!(
            "| {bodies} bodies | {plain:.2} | {far:.2} | {near:.2} | {:.2}×, {:.2}× |",
            far / plain,
            near / plain
        );
    }
    let (usual, opening) = open_in_large_level();
    println!(
        "\nIn a level of 100,000 triangles, a step takes {usual:.2} ms, and {opening:.2} ms when a portal opens under a body."
    );
}

pub fn app(with_doorway: bool) -> App {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        TransformPlugin,
        AssetPlugin::default(),
        WorldSerializationPlugin,
        PhysicsPlugins::default(),
    ))
    .init_asset::<Mesh>()
    .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 64));
    if with_doorway {
        app.add_plugins(DoorwayPlugins);
    }
    app.start();
    app
}

fn crate_at(position: Vec3) -> impl Bundle {
    (
        RigidBody::Dynamic,
        Collider::cuboid(BOX, BOX, BOX),
        Transform::from_translation(position),
        SleepingDisabled,
    )
}

fn yard(bodies: u16, portals: Portals) -> App {
    let mut app = app(portals != Portals::NoPlugin);
    let world = app.world_mut();
    let columns = bodies / 20;
    let width = f32::from(columns) * PITCH;
    world.spawn((
        RigidBody::Static,
        Collider::cuboid(2.0 * width + 9.0, 1.0, 200.0),
        Transform::from_xyz(0.0, -0.5, 0.0),
    ));
    for z in [-0.1, -50.1] {
        let z = if portals == Portals::AcrossFirstRow { z } else { z - 1.0 };
        world.spawn((
            RigidBody::Static,
            Collider::cuboid(2.0 * width, 3.0, 0.2),
            Transform::from_xyz(0.0, 1.5, z),
        ));
    }
    for body in 0..bodies {
        world.spawn(crate_at(Vec3::new(
            (f32::from(body % columns) + 0.5) * PITCH,
            BOX / 2.0,
            f32::from(body / columns) * PITCH + 0.1,
        )));
    }
    if portals != Portals::NoPlugin {
        let each = width / f32::from(PORTALS / 2);
        let z = if portals == Portals::AcrossFirstRow { 0.0 } else { -1.0 };
        for pair in 0..PORTALS / 2 {
            let at = |z| {
                (
                    Portal::rectangle(each, 2.0),
                    Transform::from_xyz((f32::from(pair) + 0.5) * each, 1.0, z),
                )
            };
            let exit = world.spawn(at(z - 50.0)).id();
            world.spawn(at(z)).link_portal(exit);
        }
    }
    (0..20).for_each(|_| app.update());

    let world = app.world_mut();
    let half_way = world
        .query::<(&RigidBody, &Position)>()
        .iter(world)
        .filter(|(body, at)| body.is_dynamic() && at.z < 0.2)
        .count();
    assert_eq!(half_way, usize::from(columns), "the first row must stay where it is");
    app
}

/// The median milliseconds of a usual step, and of one in which a portal opens.
fn open_in_large_level() -> (f64, f64) {
    let mut app = app(true);
    let ground = Plane3d::new(Vec3::Y, Vec2::splat(50.0)).mesh().subdivisions(223).build();
    let ground = Collider::trimesh_from_mesh(&ground).expect("a plane has triangles");
    app.world_mut().spawn((RigidBody::Static, ground));
    let mut times = [Vec::new(), Vec::new()];
    for x in (0..15u8).map(|place| 5.0 * f32::from(place) - 40.0) {
        let body = app.world_mut().spawn(crate_at(Vec3::new(x, BOX / 2.0, 0.0))).id();
        (0..10).for_each(|_| app.update());
        let mut time_step = |app: &mut App, kind: usize| {
            let start = Instant::now();
            app.update();
            times[kind].push(start.elapsed().as_secs_f64() * 1e3);
        };
        time_step(&mut app, 0);
        let hole = |z| {
            (
                Portal::ellipse(2.0, 2.0),
                Transform::from_xyz(x, 0.0, z).looking_to(Vec3::NEG_Y, Vec3::Z),
            )
        };
        let exit = app.world_mut().spawn(hole(20.0)).id();
        app.world_mut().spawn(hole(0.0)).link_portal(exit);
        time_step(&mut app, 1);
        assert!(
            app.world().get::<LinearVelocity>(body).is_some_and(|velocity| velocity.y < -0.1),
            "the body must fall"
        );
        app.world_mut().despawn(body);
    }
    times.map(crate::timing::median).into()
}
