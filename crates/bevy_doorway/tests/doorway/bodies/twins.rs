//! Bodies move as they do over one unbroken floor.

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::support::yard::{assert_twin_paths, cube, fixed};

/// Metres.
const ALONE: f32 = 0.02;
const AFTER_A_COLLISION: f32 = 0.1;

#[test]
fn throwing() {
    assert_twin_paths(ALONE, |yard| {
        vec![yard.throw(Collider::sphere(0.2), [0.3, 0.8, 2.0], [-0.5, 3.0, -5.0])]
    });
    assert_twin_paths(ALONE, |yard| vec![yard.throw(cube(0.4), [0.0, 1.0, 1.0], [0.2, 1.0, -4.0])]);
}

#[test]
fn tumbling_without_gravity() {
    assert_twin_paths(ALONE, |yard| {
        let body = yard.throw(Collider::cuboid(0.2, 0.4, 0.8), [0.0, 1.0, 1.0], [0.1, 0.0, -1.5]);
        yard.world_mut()
            .entity_mut(body)
            .insert((GravityScale(0.0), AngularVelocity(Vec3::new(1.0, 3.0, 2.0))));
        vec![body]
    });
}

#[test]
fn sliding() {
    assert_twin_paths(ALONE, |yard| {
        vec![yard.throw(cube(0.5), [0.0, 0.25, 1.0], [0.3, 0.0, -5.0])]
    });
    assert_twin_paths(ALONE, |yard| {
        vec![yard.throw(cube(0.5), [0.0, 0.25, 0.4], [0.0, 0.0, -2.1])]
    });
}

#[test]
fn rolling() {
    for speed in [0.6, 6.0] {
        assert_twin_paths(ALONE, |yard| {
            vec![yard.throw(Collider::sphere(0.25), [0.0, 0.25, 0.5], [0.0, 0.0, -speed])]
        });
    }
}

#[test]
fn bouncing_back_off_the_far_side() {
    assert_twin_paths(ALONE, |yard| {
        let wall = yard.put(fixed([0.0, 1.0, -0.6], [3.0, 2.0, 1.0]), Vec3::ZERO);
        let ball = yard.throw(Collider::sphere(0.3), [0.0, 1.0, 1.0], [0.0, 0.0, -4.0]);
        for body in [wall, ball] {
            yard.world_mut().entity_mut(body).insert((Restitution::new(0.8), GravityScale(0.0)));
        }
        vec![ball]
    });
}

#[test]
fn plank_rests_on_supports_on_both_sides() {
    assert_twin_paths(ALONE, |yard| {
        for z in [-1.0, 1.2] {
            yard.put(fixed([0.0, 0.25, z], [1.0, 0.5, 0.3]), Vec3::ZERO);
        }
        vec![yard.throw(Collider::cuboid(0.4, 0.1, 3.0), [0.0, 0.6, 0.1], [0.0; 3])]
    });
}

#[test]
fn box_pushes_box_through() {
    for resting_at in [-0.3, -0.1, 0.2] {
        assert_twin_paths(AFTER_A_COLLISION, |yard| {
            let pusher = yard.throw(cube(0.5), [0.0, 0.25, 1.3], [0.0, 0.0, -6.0]);
            vec![pusher, yard.throw(cube(0.5), [0.0, 0.25, resting_at], [0.0; 3])]
        });
    }
}

#[test]
fn stack_stands_across_the_sill() {
    assert_twin_paths(ALONE, |yard| {
        let places = [(0.25, 0.08), (0.75, -0.06), (1.25, 0.03)];
        places.map(|(y, z)| yard.throw(cube(0.5), [0.0, y, z], [0.0; 3])).into()
    });
}

#[test]
fn body_of_several_colliders_slides_through() {
    assert_twin_paths(ALONE, |yard| {
        let body = yard.throw(cube(0.3), [0.0, 0.15, 1.2], [0.0, 0.0, -5.0]);
        yard.world_mut()
            .entity_mut(body)
            .with_child((cube(0.3), Transform::from_xyz(0.0, 0.0, -0.6)));
        vec![body]
    });
}
