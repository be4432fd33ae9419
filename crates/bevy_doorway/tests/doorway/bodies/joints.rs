//! Jointed bodies stay in one piece.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_doorway::prelude::*;

use crate::support::{
    arbitrary_pose, crossings, pair, turned_round,
    twin::Joined,
    yard::{Yard, assert_twin_paths, cube, facing_up, fixed, physics, position, run, throw},
};

const LINK: f32 = 0.4;

/// Links in a row from `first`, joined half-way between their centres.
fn chain(app: &mut App, count: u8, first: Vec3, along: Vec3, velocity: Vec3) -> Vec<Entity> {
    let links: Vec<_> = (0..count)
        .map(|i| throw(app, cube(0.2), first + along * LINK * f32::from(i), velocity))
        .collect();
    for ends in links.windows(2) {
        let joint = SphericalJoint::new(ends[0], ends[1])
            .with_local_anchor1(along * LINK / 2.0)
            .with_local_anchor2(-along * LINK / 2.0);
        app.world_mut().spawn((joint, JointDamping { linear: 0.5, angular: 0.5 }));
    }
    links
}

/// The widest gap in a chain, measured through the portal where that is the shorter way.
fn joint_error(app: &App, links: &[Entity], along: Vec3) -> f32 {
    let anchor = |link, side: f32| {
        *app.world().get::<Transform>(link).unwrap() * (side * along * LINK / 2.0)
    };
    let gaps = links.windows(2).map(|ends| {
        let (a, b) = (anchor(ends[0], 1.0), anchor(ends[1], -1.0));
        let through = app
            .world()
            .resource::<Portals>()
            .passages()
            .iter()
            .map(|passage| passage.mapping().point(a));
        through.chain([a]).map(|a| a.distance(b)).fold(f32::MAX, f32::min)
    });
    gaps.fold(0.0, f32::max)
}

#[test]
fn five_jointed_bodies_pass_at_ten_metres_a_second() {
    for (seed, scale) in [(0, 1.0), (1, 1.0), (2, 0.5), (3, 2.0)] {
        let mut app = physics(|_| {});
        pair(
            app.world_mut(),
            default(),
            turned_round(arbitrary_pose(seed, Vec3::X * 40.0).with_scale(Vec3::splat(scale))),
        );
        let links = chain(&mut app, 5, Vec3::new(0.0, 0.5, 0.5), Vec3::Z, Vec3::NEG_Z * 10.0);
        app.world_mut().entity_mut(links[2]).insert(AngularVelocity(Vec3::X * 6.0));
        for _ in 0..64 {
            app.update();
            assert!(
                joint_error(&app, &links, Vec3::Z) < 0.02,
                "seed {seed}: {}",
                joint_error(&app, &links, Vec3::Z)
            );
        }
        assert_eq!(crossings(&app).len(), 5);
    }
}

#[test]
fn cart_rolls_through_in_one_piece() {
    assert_twin_paths(0.02, |yard| {
        let speed = [0.0, 0.0, -3.0];
        let mut parts = vec![yard.throw(Collider::cuboid(0.5, 0.1, 1.2), [0.0, 0.2, 1.5], speed)];
        for (x, z) in [(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)] {
            let wheel = yard.throw(Collider::sphere(0.2), [x, 0.2, 1.5 + z], speed);
            let axle = RevoluteJoint::new(parts[0], wheel)
                .with_hinge_axis(Vec3::X)
                .with_local_anchor1(Vec3::new(x, 0.0, z));
            yard.world_mut().spawn(axle);
            parts.push(wheel);
        }
        // Only the deck is compared, since wheels turn fast.
        parts[..1].to_vec()
    });
}

/// A chain hangs from a hook through a floor portal, and out of a ceiling 1 m above another floor.
fn hanging_chain() -> (App, Vec<Entity>, [Entity; 2]) {
    let mut app = physics(|_| {});
    for centre in [[0.0, -0.5, 0.0], [40.0, 1.5, 0.0], [40.0, -0.5, 0.0]] {
        app.world_mut().spawn(fixed(centre, [10.0, 1.0, 10.0]));
    }
    let ceiling = turned_round(facing_up(Vec3::new(40.0, 1.0, 0.0)));
    let portals = pair(app.world_mut(), facing_up(Vec3::ZERO), ceiling);
    let links =
        chain(&mut app, 7, Vec3::new(0.0, 3.0, 0.0), Vec3::new(0.02, -1.0, 0.0), Vec3::ZERO);
    app.world_mut()
        .entity_mut(links[0])
        .insert((RigidBody::Kinematic, LinearVelocity(Vec3::NEG_Y)));
    run(&mut app, 128);
    app.world_mut().entity_mut(links[0]).insert(LinearVelocity::ZERO);
    run(&mut app, 128);
    (app, links, portals)
}

#[test]
fn chain_hanging_half_way_keeps_its_joints_and_collides_on_both_sides() {
    let (mut app, links, _) = hanging_chain();
    let along = Vec3::new(0.02, -1.0, 0.0);
    let last = position(&app, links[6]);
    assert!(
        last.x > 35.0 && (0.09..0.2).contains(&last.y),
        "the end does not lie on the far floor: {last}"
    );
    assert!(position(&app, links[1]).x < 5.0 && joint_error(&app, &links, along) < 0.02);

    let before = position(&app, links[1]);
    throw(&mut app, Collider::sphere(0.15), before + Vec3::Z * 0.6, Vec3::NEG_Z * 6.0);
    run(&mut app, 12);
    assert!(
        position(&app, links[1]).distance(before) > 0.03 && joint_error(&app, &links, along) < 0.02
    );
}

#[test]
fn closing_a_portal_on_a_chain_pulls_it_back_to_its_hook() {
    let (mut app, links, [entry, _]) = hanging_chain();
    app.world_mut().entity_mut(entry).unlink_portal();
    run(&mut app, 200);
    assert!(
        links.iter().map(|&link| position(&app, link)).all(|at| at.y > 0.09 && at.length() < 3.0)
    );
    assert!(joint_error(&app, &links, Vec3::new(0.02, -1.0, 0.0)) < 0.02);
}

#[test]
fn joint_made_after_a_crossing_is_an_ordinary_one() {
    let mut yard = Yard::new(Joined::ByPortals, 0);
    let traveled = yard.throw(cube(0.4), [0.0, 0.2, 0.5], [0.0, 0.0, -4.0]);
    let local = yard.throw(cube(0.4), [0.0, 0.2, -3.0], [0.0; 3]);
    run(&mut yard, 100);
    yard.world_mut().spawn(DistanceJoint::new(traveled, local).with_limits(1.0, 1.0));
    run(&mut yard, 64);
    assert!((yard.place(traveled).distance(yard.place(local)) - 1.0).abs() < 0.01);
}
