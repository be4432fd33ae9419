//! A cube falls for ever between two portals, and balls fly through an uncut wall.

mod rooms;

use std::time::Duration;

use avian3d::prelude::*;
use bevy::{prelude::*, time::common_conditions::on_timer};
use bevy_doorway::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), DoorwayPlugins, rooms::plugin))
        .add_systems(Startup, dig_well)
        .add_systems(Update, throw_ball.run_if(on_timer(Duration::from_secs(2))))
        .run();
}

fn dig_well(world: &mut World) {
    world.spawn(rooms::camera());
    let hole = |y, down| {
        (Portal::ellipse(1.4, 1.4), Transform::from_xyz(-2.0, y, -3.0).looking_to(down, Vec3::Z))
    };
    let above = world.spawn(hole(3.0, Vec3::Y)).id();
    let slowly = CrossingAids { max_speed: Some(4.0), ..default() };
    world.spawn((hole(0.0, Vec3::NEG_Y), slowly)).link_portal(above);
    spawn_body(world, Cuboid::from_length(0.5), Vec3::new(-2.0, 2.0, -3.0));
}

fn throw_ball(world: &mut World) {
    spawn_body(world, Sphere::new(0.25), Vec3::Y).insert(LinearVelocity(Vec3::new(0.0, 3.0, -7.0)));
}

/// Nothing here is about portals: every rigid body passes through.
fn spawn_body(
    world: &mut World,
    shape: impl Into<Mesh> + IntoCollider<Collider>,
    at: Vec3,
) -> EntityWorldMut<'_> {
    let body = (RigidBody::Dynamic, shape.collider(), Transform::from_translation(at));
    let looks = (
        Mesh3d(world.add_asset(shape)),
        MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::WHITE)),
    );
    world.spawn((body, looks))
}
