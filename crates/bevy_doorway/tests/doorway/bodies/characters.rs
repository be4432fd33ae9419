//! Kinematic characters that move and slide.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_doorway::prelude::*;

use crate::support::{
    turned_round,
    twin::Joined,
    yard::{DOORWAY, Yard, fixed, position, run},
};

const STANDING: f32 = 0.86;

/// Walks forward at 3 m/s, then drops to the ground at up to 3 m/s.
fn walk(
    mut walkers: Query<(Entity, &mut Transform, &Collider, &Clearance)>,
    mover: MoveAndSlide,
    time: Res<Time>,
) {
    for (walker, mut pose, shape, clearance) in &mut walkers {
        let filter = clearance.filter(SpatialQueryFilter::from_excluded_entities([walker]));
        let velocity = pose.forward().with_y(0.0) * 3.0;
        let accept = |_: MoveAndSlideHitData| MoveAndSlideHitResponse::Accept;
        pose.translation = mover
            .move_and_slide(
                shape,
                pose.translation,
                pose.rotation,
                velocity,
                time.delta(),
                &default(),
                &filter,
                accept,
            )
            .position;
        let drop = Vec3::NEG_Y * 3.0 * time.delta_secs();
        let ground = mover.cast_move(shape, pose.translation, pose.rotation, drop, 0.01, &filter);
        pose.translation.y -= ground.map_or(drop.length(), |ground| ground.distance);
    }
}

fn yard(joined: Joined, seed: u64) -> Yard {
    let mut yard = Yard::without_walls(joined, seed, |app| _ = app.add_systems(FixedUpdate, walk));
    yard.add_walls();
    run(&mut yard, 1);
    yard
}

fn walker(yard: &mut Yard, pose: Transform) -> Entity {
    let body = (
        RigidBody::Kinematic,
        CustomPositionIntegration,
        Collider::capsule(0.3, 1.1),
        Clearance::default(),
    );
    yard.world_mut().spawn((body, pose)).id()
}

fn before_the_wall(x: f32) -> Transform {
    Transform::from_xyz(x, STANDING, 1.5)
}

#[test]
fn character_walks_through_an_uncut_wall_at_an_even_pace_and_height() {
    for seed in 0..4 {
        let mut yard = yard(Joined::ByPortals, seed);
        let walker = walker(&mut yard, before_the_wall(0.2));
        for tick in 1..=64u8 {
            yard.update();
            let expected = Vec3::new(0.2, STANDING, 1.5 - 3.0 * f32::from(tick) / 64.0);
            assert!(
                yard.place(walker).distance(expected) < 5e-3,
                "tick {tick}: {}",
                yard.place(walker)
            );
        }
        assert_eq!(yard.crossings(), 1);
    }
}

#[test]
fn character_is_stopped_beside_the_portal_behind_it_and_when_it_is_closed() {
    let mut yard = yard(Joined::ByPortals, 1);
    let beside = walker(&mut yard, before_the_wall(2.0));
    let behind = walker(&mut yard, turned_round(Transform::from_xyz(-0.5, STANDING, -0.8)));
    let through = walker(&mut yard, before_the_wall(0.5));
    run(&mut yard, 64);
    assert!(
        (yard.place(beside).z - 0.31).abs() < 0.01
            && (position(&yard, behind).z + 0.51).abs() < 0.01
    );
    assert!(yard.place(through).z < -1.4);

    let mut closed = self::yard(Joined::NotAtAll, 1);
    let walker = walker(&mut closed, before_the_wall(0.0));
    run(&mut closed, 320);
    assert!((closed.place(walker).z - 0.31).abs() < 0.01);
}

#[test]
fn character_is_stopped_by_what_is_just_past_the_exit_and_not_by_what_is_behind_the_wall() {
    let mut yard = yard(Joined::ByPortals, 1);
    yard.world_mut().spawn(fixed([0.0, 1.0, -0.55], [2.0, 2.0, 1.0]));
    yard.put(fixed([0.0, 1.0, -0.65], [2.0, 2.0, 1.0]), Vec3::ZERO);
    let walker = walker(&mut yard, before_the_wall(0.0));
    run(&mut yard, 64);
    assert!((yard.place(walker).z - 0.16).abs() < 0.01, "{}", yard.place(walker));
}

#[test]
fn character_slides_along_the_rim_and_never_into_the_wall() {
    let mut yard = yard(Joined::ByPortals, 0);
    let walker = walker(&mut yard, before_the_wall(0.8));
    for _ in 0..96 {
        yard.update();
        assert!(yard.place(walker).xz().distance(Vec2::X) > 0.29, "{}", yard.place(walker));
    }
    assert_eq!(yard.crossings(), 1);
}

#[test]
fn character_keeps_walking_through_an_exit_that_is_tilted_and_has_a_step() {
    for tilt in [-5.0_f32, 5.0] {
        let mut yard = yard(Joined::ByPortals, 0);
        let sill = Transform::from_xyz(0.0, -0.02, -0.2)
            .with_rotation(Quat::from_rotation_x(tilt.to_radians()));
        let (exit, pose) = (yard.portals[1], yard.far * sill * turned_round(DOORWAY));
        yard.world_mut().entity_mut(exit).insert(pose);
        let walker = walker(&mut yard, before_the_wall(0.0));
        run(&mut yard, 64);
        assert!(
            yard.place(walker).z < -1.5 && (yard.place(walker).y - STANDING).abs() < 0.01,
            "{}",
            yard.place(walker)
        );
    }
}
