//! The opt-in departures from real physics.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_doorway::prelude::*;

use crate::support::{
    assert_near, crossings, pair,
    yard::{cube, facing_up, fixed, physics, position, run, throw, velocity},
};

/// A floor portal at the origin that leads to `exit`.
fn pit(exit: Transform, aids: CrossingAids) -> App {
    let mut app = physics(|_| {});
    app.world_mut().spawn(fixed([0.0, -0.5, 0.0], [60.0, 1.0, 60.0]));
    let [entry, _] = pair(app.world_mut(), facing_up(Vec3::ZERO), exit);
    app.world_mut().entity_mut(entry).insert(aids);
    app
}

fn run_until_crossed(app: &mut App) {
    assert!((0..640).any(|_| {
        app.update();
        !crossings(app).is_empty()
    }));
}

const WALL: Transform = Transform::from_xyz(20.0, 10.0, 0.0);

#[test]
fn slow_body_lands_outside_a_floor_exit_with_a_minimum_speed() {
    let crossings_with = |min_exit_speed| {
        let mut app = pit(facing_up(Vec3::X * 10.0), CrossingAids { min_exit_speed, ..default() });
        let body = throw(&mut app, Collider::sphere(0.2), Vec3::new(0.3, 0.25, 0.0), Vec3::X * 0.5);
        run(&mut app, 256);
        (crossings(&app).len(), position(&app, body))
    };
    let (count, at) = crossings_with(9.0);
    assert!(
        count == 1 && (at.y - 0.2).abs() < 0.01 && (at.x - 10.0).abs() > 1.0,
        "{count} crossings, to {at}"
    );
    assert!(crossings_with(0.0).0 > 1);
}

#[test]
fn speed_is_capped_and_the_exit_centred() {
    let mut app =
        pit(WALL, CrossingAids { max_speed: Some(3.0), exit_at_centre: true, ..default() });
    let body = throw(&mut app, cube(0.3), Vec3::new(0.6, 5.0, 0.5), Vec3::ZERO);
    run_until_crossed(&mut app);
    assert!((velocity(&app, body).length() - 3.0).abs() < 1e-3);
    assert_near(position(&app, body).with_z(0.0), WALL.translation, 1e-4);
}

#[test]
fn gravity_turns_with_a_body_that_asks_for_it() {
    let mut app = pit(WALL, default());
    let body = throw(&mut app, cube(0.3), Vec3::Y, Vec3::ZERO);
    app.world_mut().entity_mut(body).insert(CrossingAids { turn_gravity: true, ..default() });
    run(&mut app, 64);
    assert_near(velocity(&app, body), Vec3::Z * 9.81, 1e-2);
}

#[test]
fn funnel_steers_a_near_miss_in() {
    for (funnel, expected) in [(0.0, 0), (15.0, 1)] {
        let mut app = pit(WALL, CrossingAids { funnel, ..default() });
        throw(&mut app, cube(0.3), Vec3::new(1.8, 6.0, 0.0), Vec3::ZERO);
        run(&mut app, 100);
        assert_eq!(crossings(&app).len(), expected);
    }
}
