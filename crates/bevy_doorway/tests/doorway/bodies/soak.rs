//! Many bodies in closed rooms, with portals that keep changing.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_doorway::prelude::*;

use crate::support::{
    arbitrary_pose, crossings,
    yard::{cube, physics, position, run, throw},
};

/// From the centre of a room to each of its walls.
pub const REACH: f32 = 4.0;

/// Poses from which -Z points at each wall of a room.
fn toward_walls() -> [Transform; 6] {
    [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z]
        .map(|direction| Transform::from_rotation(Quat::from_rotation_arc(Vec3::NEG_Z, direction)))
}

pub fn closed_room(world: &mut World, room: Transform) {
    for wall in toward_walls() {
        let pose = room * wall * Transform::from_xyz(0.0, 0.0, -REACH - 0.25);
        world.spawn((
            RigidBody::Static,
            Collider::cuboid(2.0 * REACH + 1.0, 2.0 * REACH + 1.0, 0.5),
            pose,
        ));
    }
}

pub fn is_inside(rooms: &[Transform], point: Vec3) -> bool {
    let reach = |room: &Transform| {
        room.compute_affine().inverse().transform_point3(point).abs().max_element()
    };
    point.is_finite() && rooms.iter().any(|room| reach(room) < REACH + 0.25)
}

pub fn shape(index: usize) -> Collider {
    match index % 4 {
        0 => cube(0.4),
        1 => Collider::sphere(0.2),
        2 => Collider::capsule(0.15, 0.5),
        _ => Collider::cuboid(0.15, 0.3, 1.0),
    }
}

/// Returns where the bodies end.
fn soak(seed: u64, ticks: usize) -> Vec<Vec3> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut app = physics(|_| {});
    let rooms = [0, 1, 2].map(|room| match room {
        0 => Transform::IDENTITY,
        _ => arbitrary_pose(seed * 10 + room, Vec3::X * 30.0 * room as f32),
    });
    let mut portals = Vec::new();
    for room in rooms {
        closed_room(app.world_mut(), room);
        portals.extend(
            toward_walls().map(|wall| (app.world_mut().spawn(Portal::default()).id(), room * wall)),
        );
    }
    let bodies: Vec<_> = (0..200)
        .map(|i| {
            let place = UVec3::new(i / 3 % 5, i / 15 % 3, i / 45).as_vec3() * 1.3 - 2.6;
            throw(
                &mut app,
                shape(i as usize),
                rooms[i as usize % 3] * place,
                arbitrary_pose(random.u64(..), Vec3::ZERO).translation,
            )
        })
        .collect();

    for tick in (0..ticks).step_by(25) {
        for _ in 0..if tick == 0 { 20 } else { 1 } {
            let [(a, wall), (b, _)] = [(); 2].map(|()| portals[random.usize(..portals.len())]);
            let on_wall =
                Transform::from_xyz(3.6 * random.f32() - 1.8, 3.6 * random.f32() - 1.8, -REACH);
            let shape =
                if random.bool() { Portal::rectangle(3.0, 3.0) } else { Portal::ellipse(3.0, 3.0) };
            let pose = wall * on_wall.with_rotation(Quat::from_rotation_z(6.3 * random.f32()));
            app.world_mut().entity_mut(a).insert((pose, shape));
            if app.world().get::<Portal>(b) != Some(&Portal::default()) {
                app.world_mut()
                    .entity_mut(a)
                    .link_portal(b)
                    .insert(CrossingAids { max_speed: Some(25.0), ..default() });
            }
        }
        for _ in 0..40 {
            let kick = LinearVelocity(arbitrary_pose(random.u64(..), Vec3::ZERO).translation * 2.0);
            app.world_mut().entity_mut(bodies[random.usize(..bodies.len())]).insert(kick);
        }
        run(&mut app, 25);
        for &body in &bodies {
            assert!(
                is_inside(&rooms, position(&app, body)),
                "seed {seed}, tick {tick}: {body} is at {}",
                position(&app, body)
            );
        }
    }
    println!("{} crossings", crossings(&app).len());
    assert!(crossings(&app).len() > 100);
    bodies.into_iter().map(|body| position(&app, body)).collect()
}

#[test]
fn no_body_escapes_and_the_same_input_gives_the_same_result() {
    assert_eq!(soak(1, 1000), soak(1, 1000));
}

#[test]
#[ignore = "takes minutes; run it with `scripts/test -- --ignored`"]
fn no_body_escapes_in_twenty_thousand_ticks() {
    soak(2, 20_000);
}
