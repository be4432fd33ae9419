//! Crossing at any speed, through moving and scaling portals.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_doorway::{physics::SIZE_LIMITS, prelude::*, travel::Eye};

use crate::support::{
    arbitrary_pose, assert_near, crossings, pair, turned_round,
    twin::Joined,
    yard::{Yard, cube, facing_up, fixed, physics, position, run, throw, velocity},
};

fn weightless() -> App {
    physics(|app| _ = app.insert_resource(Gravity::ZERO))
}

#[test]
fn pose_and_velocities_map_exactly() {
    for seed in 0..5 {
        let room = arbitrary_pose(seed, Vec3::X * 40.0);
        let [mut real, mut app] = [(); 2].map(|()| weightless());
        pair(app.world_mut(), default(), turned_round(room));
        let [twin, body] = [&mut real, &mut app].map(|app| {
            let body = throw(app, cube(0.3), Vec3::new(0.1, 0.2, 1.0), Vec3::new(0.5, -0.5, -7.0));
            app.world_mut().entity_mut(body).insert(AngularVelocity(Vec3::new(1.0, 2.0, 3.0)));
            run(app, 32);
            body
        });
        assert_near(position(&app, body), room * position(&real, twin), 1e-3);
        assert_near(velocity(&app, body), room.rotation * velocity(&real, twin), 1e-4);
        let (twin, body) = (real.world().entity(twin), app.world().entity(body));
        assert_near(
            body.get::<AngularVelocity>().unwrap().0,
            room.rotation * twin.get::<AngularVelocity>().unwrap().0,
            1e-4,
        );
        assert!(
            body.get::<Rotation>()
                .unwrap()
                .angle_between(Rotation(room.rotation * twin.get::<Rotation>().unwrap().0))
                < 2e-3
        );
    }
}

#[test]
fn bullet_crosses_and_hits_the_wall_just_past_the_exit() {
    for (ccd, start) in
        [false, true].into_iter().flat_map(|ccd| [6.0, 7.5, 9.3].map(|start| (ccd, start)))
    {
        let mut yard = Yard::new(Joined::ByPortals, 0);
        yard.put(fixed([0.0, 1.0, -0.55], [4.0, 4.0, 0.1]), Vec3::ZERO);
        let bullet = yard.throw(Collider::sphere(0.1), [0.0, 1.0, start], [0.0, 0.0, -300.0]);
        if ccd {
            yard.world_mut()
                .entity_mut(bullet)
                .insert((SweptCcd::default(), SpeculativeMargin(0.0)));
        }
        run(&mut yard, 6);
        assert!(
            yard.crossings() == 1 && (yard.place(bullet).z + 0.4).abs() < 0.02,
            "{}",
            yard.place(bullet)
        );
        assert!(yard.world().get::<SweptCcd>(bullet).is_none_or(|ccd| ccd.linear_threshold == 0.0));
    }
}

#[test]
fn bullet_that_dips_through_the_portal_hits_a_floor_that_only_the_far_side_has() {
    let mut yard = Yard::new(Joined::ByPortals, 0);
    yard.put(fixed([0.0, 0.95, -10.0], [8.0, 0.1, 20.0]), Vec3::ZERO);
    let bullet = yard.throw(Collider::sphere(0.1), [0.0, 2.9, 6.5], [0.0, -70.0, -300.0]);
    yard.world_mut()
        .entity_mut(bullet)
        .insert(Friction::ZERO.with_combine_rule(CoefficientCombine::Min));
    run(&mut yard, 3);
    assert!(yard.crossings() == 1 && yard.place(bullet).y > 1.08, "{}", yard.place(bullet));
}

#[test]
fn bullet_passes_three_portals_in_a_tick_and_still_collides() {
    let mut app = weightless();
    let rooms = [0, 1, 2, 3].map(|room| arbitrary_pose(room, Vec3::X * 30.0 * room as f32));
    for rooms in rooms.windows(2) {
        pair(
            app.world_mut(),
            rooms[0] * Transform::from_xyz(0.0, 0.0, -1.0),
            turned_round(rooms[1]),
        );
    }
    let (pose, body, shape) = fixed([0.0, 0.0, -0.65], [3.0, 3.0, 0.1]);
    app.world_mut().spawn((rooms[3] * pose, body, shape));
    let bullet =
        throw(&mut app, Collider::sphere(0.1), rooms[0].translation, rooms[0].forward() * 300.0);
    run(&mut app, 1);
    assert_eq!(crossings(&app).len(), 3);
    assert_near(position(&app, bullet), rooms[3] * (Vec3::NEG_Z * 0.5), 0.02);
}

#[test]
fn fall_from_floor_to_ceiling_never_lands_or_drifts() {
    let mut app = physics(|_| {});
    for y in [-0.5, 4.5] {
        app.world_mut().spawn(fixed([0.0, y, 0.0], [20.0, 1.0, 20.0]));
    }
    let floor = facing_up(Vec3::new(3.3, 0.0, -1.7));
    pair(app.world_mut(), floor, floor * turned_round(Transform::from_xyz(0.0, 0.0, 4.0)));
    let start = Vec3::new(3.6, 2.0, -1.5);
    let body = throw(&mut app, cube(0.5), start, Vec3::ZERO);
    run(&mut app, 10_000);
    assert_near(position(&app, body).with_y(2.0), start, 1e-3);
    assert_near(velocity(&app, body), Vec3::NEG_Y * 9.81 * 10_000.0 / 64.0, 3.0);
}

#[test]
fn bouncing_between_two_floor_portals_keeps_its_height() {
    let mut app = physics(|_| {});
    app.world_mut().spawn(fixed([0.0, -0.5, 0.0], [40.0, 1.0, 40.0]));
    pair(app.world_mut(), facing_up(Vec3::ZERO), facing_up(Vec3::X * 10.0));
    let body = throw(&mut app, cube(0.3), Vec3::Y * 2.0, Vec3::ZERO);
    run(&mut app, 64 * 60);
    let heights = (0..200).map(|_| {
        app.update();
        position(&app, body).y
    });
    let peak = heights.fold(0.0, f32::max);
    assert!(crossings(&app).len() > 45 && (peak - 2.0).abs() < 0.005, "{peak}");
}

#[test]
fn portal_that_sweeps_over_a_sleeping_cube_sends_it_out_at_its_own_speed() {
    for is_on_a_body in [false, true] {
        let mut app = physics(|app| _ = app.insert_resource(Gravity::ZERO));
        let room = arbitrary_pose(2, Vec3::X * 40.0);
        let [entry, _] = pair(app.world_mut(), default(), room);
        let body = throw(&mut app, cube(0.5), Vec3::Z * 3.0, Vec3::ZERO);
        if is_on_a_body {
            let (pose, _, wall) = fixed([0.0, 0.0, -0.1], [6.0, 6.0, 0.2]);
            let carrier = (
                RigidBody::Kinematic,
                Transform::IDENTITY,
                LinearVelocity(Vec3::Z * 2.0),
                children![(pose, wall)],
            );
            app.world_mut().spawn(carrier).add_child(entry);
        } else {
            let advance = move |mut poses: Query<&mut Transform>| {
                poses.get_mut(entry).unwrap().translation.z += 2.0 / 64.0
            };
            app.add_systems(FixedUpdate, advance);
        }
        run(&mut app, 64);
        assert!(app.world().entity(body).contains::<Sleeping>());
        run(&mut app, 64);
        assert_near(velocity(&app, body), room.back() * 2.0, 1e-3);
        assert_near(position(&app, body), room * Vec3::Z, 0.04);
    }
}

#[test]
fn size_mass_inertia_and_speed_follow_the_scale() {
    let mut app = weightless();
    let room = Transform::from_xyz(40.0, 0.0, 0.0).with_scale(Vec3::splat(2.0));
    pair(app.world_mut(), default(), turned_round(room));
    let [dense, weighed] =
        [-0.5, 0.5].map(|x| throw(&mut app, cube(0.5), Vec3::new(x, 0.0, 1.0), Vec3::NEG_Z * 4.0));
    app.world_mut().entity_mut(weighed).insert((Mass(3.0), AngularInertia::new(Vec3::splat(0.5))));
    let measure = |app: &App| {
        [dense, weighed].map(|body| {
            let body = app.world().entity(body);
            let size = body.get::<Collider>().unwrap().aabb(Vec3::ZERO, Quat::IDENTITY).size().x;
            let inertia = body.get::<ComputedAngularInertia>().unwrap().tensor().m00;
            Vec4::new(
                size,
                body.get::<ComputedMass>().unwrap().value(),
                inertia,
                body.get::<LinearVelocity>().unwrap().length(),
            )
        })
    };
    run(&mut app, 2);
    let before = measure(&app);
    run(&mut app, 30);
    for (before, after) in before.into_iter().zip(measure(&app)) {
        assert!(
            (after / before).abs_diff_eq(Vec4::new(2.0, 8.0, 32.0, 2.0), 1e-2),
            "{}",
            after / before
        );
    }
}

#[test]
fn body_stops_shrinking_at_the_limit() {
    let mut app = weightless();
    let small = turned_round(Transform::from_xyz(0.0, 0.0, 0.002)).with_scale(Vec3::splat(0.2));
    pair(app.world_mut(), default(), small);
    let body = throw(&mut app, Collider::sphere(0.0005), Vec3::Z * 0.001, Vec3::NEG_Z);
    app.world_mut().entity_mut(body).insert(SleepingDisabled);
    run(&mut app, 200);
    assert!(crossings(&app).len() > 5);
    assert!(
        (app.world().get::<Transform>(body).unwrap().scale.x / SIZE_LIMITS.start() - 1.0).abs()
            < 1e-3
    );
}

#[test]
fn teleported_body_does_not_cross() {
    let mut app = weightless();
    pair(app.world_mut(), default(), Transform::from_xyz(40.0, 0.0, 0.0));
    let body = throw(&mut app, cube(0.5), Vec3::Z * 0.1, Vec3::ZERO);
    run(&mut app, 3);
    app.world_mut().entity_mut(body).insert((Position(Vec3::NEG_Z * 2.0), Teleported));
    run(&mut app, 3);
    assert!(crossings(&app).is_empty() && position(&app, body) == Vec3::NEG_Z * 2.0);
}

#[test]
fn interpolated_body_and_its_eye_move_smoothly() {
    let mut app = weightless();
    app.insert_resource(Time::<Fixed>::from_hz(30.0))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / 180.0)));
    let room = arbitrary_pose(4, Vec3::X * 40.0);
    pair(app.world_mut(), default(), turned_round(room));
    let body = throw(&mut app, cube(0.3), Vec3::Z * 2.03, Vec3::NEG_Z * 6.0);
    app.world_mut().entity_mut(body).insert(TransformInterpolation);
    let eye = app.world_mut().spawn((Eye, ChildOf(body))).id();
    run(&mut app, 20);
    let along = |_| {
        app.update();
        let shown = app.world().get::<GlobalTransform>(eye).unwrap();
        let is_beyond = shown.translation().x > 20.0;
        let z = if is_beyond {
            shown.reparented_to(&room.into()).translation.z
        } else {
            shown.translation().z
        };
        assert_eq!(is_beyond, z < 0.0, "the eye is in the wrong room");
        z
    };
    let path: Vec<_> = (0..80).map(along).collect();
    assert!(
        path[79] < 0.0
            && path.windows(2).all(|step| (step[0] - step[1] - 6.0 / 180.0).abs() < 1e-3),
        "{path:?}"
    );
}
