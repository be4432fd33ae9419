//! Every frame of a crossing looks like the same walk through a doorway.

use bevy::prelude::*;
use bevy_doorway::prelude::*;
use doorway_offscreen::Offscreen;

use crate::support::{
    house::{House, Walls, eye},
    studio::Studio,
    twin::{MOVING, Site, assert_twin_films},
};

/// Moves a body by `step` a frame in its own space, with the camera at `offset` from it.
fn assert_walk_matches(
    build: impl Fn(&mut Site),
    start: Transform,
    offset: Vec3,
    step: Vec3,
    frames: usize,
) {
    assert_twin_films(&mut Studio::new(), 7, MOVING, build, |studio| {
        let body = studio.world_mut().spawn((Traveler, start, Visibility::default())).id();
        studio.camera().insert((ChildOf(body), Transform::from_translation(offset)));
        studio.warm_up();
        let frame = |_| {
            let mut pose = studio.world_mut().get_mut::<Transform>(body).unwrap();
            pose.translation = *pose * step;
            studio.shoot()
        };
        (0..frames).map(frame).collect()
    });
}

const STEP: f32 = 3.0 / 64.0;

fn uncut(site: &mut Site) {
    House { rooms: 3, walls: Walls::Uncut, ..default() }.build(site);
}

fn cut(site: &mut Site) {
    House { rooms: 3, ..default() }.build(site);
}

#[test]
fn walking_through() {
    assert_walk_matches(uncut, eye(0.2, 5.0 * STEP, 0.0), Vec3::ZERO, Vec3::NEG_Z * STEP, 10);
}

#[test]
fn strafing_through() {
    assert_walk_matches(uncut, eye(0.2, 0.25, 90.0), Vec3::ZERO, Vec3::X * STEP, 11);
}

#[test]
fn backing_through() {
    assert_walk_matches(cut, eye(0.2, 0.25, 170.0), Vec3::ZERO, Vec3::Z * STEP, 11);
}

#[test]
fn eye_crosses_before_its_body() {
    assert_walk_matches(
        cut,
        eye(0.0, 0.6, 20.0),
        Vec3::new(0.1, 0.3, -0.4),
        Vec3::NEG_Z * 0.08,
        11,
    );
}

#[test]
fn eye_crosses_after_its_body() {
    assert_walk_matches(
        uncut,
        eye(0.0, 0.2, -20.0),
        Vec3::new(0.1, 0.3, 0.4),
        Vec3::NEG_Z * 0.08,
        11,
    );
}

#[test]
fn distant_lamp_is_lit_in_the_first_frame_after_crossing() {
    let build = |site: &mut Site| {
        site.doorway([0, 1], Transform::from_xyz(0.0, 1.6, 0.0), &Portal::rectangle(4.0, 4.0));
        site.block(1, Vec3::new(0.0, 1.6, -20.0), Vec3::new(8.0, 6.0, 0.2), Color::WHITE);
        site.spawn(1, Transform::from_xyz(0.0, 1.6, -18.0), PointLight { range: 5.0, ..default() });
    };
    assert_walk_matches(build, eye(0.0, 0.5, 0.0), Vec3::ZERO, Vec3::NEG_Z * 0.2, 6);
}
