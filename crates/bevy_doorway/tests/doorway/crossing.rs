//! Travelers and their eyes.

use std::time::Duration;

use bevy::{ecs::schedule::ScheduleLabel, prelude::*, time::TimeUpdateStrategy};
use bevy_doorway::{prelude::*, travel::Eye};
use bevy_transform_interpolation::prelude::*;

use crate::support::{arbitrary_pose, assert_near, crossings, pair, server, turned_round};

/// Metres a second, in the traveler's own space.
#[derive(Component)]
struct Velocity(Vec3);

fn app_moving_in(schedule: impl ScheduleLabel) -> App {
    server(|app| {
        let advance = |mut movers: Query<(&mut Transform, &Velocity)>, time: Res<Time>| {
            for (mut pose, velocity) in &mut movers {
                pose.translation = *pose * (velocity.0 * time.delta_secs());
            }
        };
        app.add_plugins(TransformInterpolationPlugin::default()).add_systems(schedule, advance);
    })
}

fn at_z(z: f32) -> Transform {
    Transform::from_xyz(0.0, 0.0, z)
}

/// A portal at the origin, whose far side is a room that has been moved by the returned pose.
fn doorway(app: &mut App, seed: u64) -> ([Entity; 2], Transform) {
    let room = arbitrary_pose(seed, Vec3::X * 60.0);
    (pair(app.world_mut(), Transform::IDENTITY, turned_round(room)), room)
}

/// Walking along -Z, the origin leads back to `z = length`.
fn corridor(app: &mut App, length: f32) {
    pair(app.world_mut(), Transform::IDENTITY, turned_round(at_z(length)));
}

fn position(app: &App, entity: Entity) -> Vec3 {
    app.world().get::<GlobalTransform>(entity).unwrap().translation()
}

fn nudge(app: &mut App, entity: Entity, step: Vec3) {
    let mut pose = app.world_mut().get_mut::<Transform>(entity).unwrap();
    pose.translation = *pose * step;
    app.update();
}

/// The first frame takes no time.
fn run(app: &mut App, frames: usize) {
    (0..=frames).for_each(|_| app.update());
}

#[test]
fn traveler_crosses_whether_moved_in_update_or_fixed_update() {
    for schedule in [Update.intern(), FixedUpdate.intern()] {
        let mut app = app_moving_in(schedule);
        let ([entry, exit], room) = doorway(&mut app, 1);
        let traveler =
            app.world_mut().spawn((Traveler, at_z(1.1), Velocity(Vec3::NEG_Z * 3.0))).id();
        run(&mut app, 64);
        assert_near(position(&app, traveler), room * (Vec3::NEG_Z * 1.9), 1e-3);
        let &[crossed] = crossings(&app) else { panic!("{:?}", crossings(&app)) };
        assert_eq!((crossed.entity, crossed.entry, crossed.exit), (traveler, entry, exit));
        assert_near(crossed.mapping.point(Vec3::ONE), room * Vec3::ONE, 1e-4);
    }
}

#[test]
fn fast_traveler_crosses_many_portals_in_a_tick() {
    let mut app = app_moving_in(FixedUpdate);
    corridor(&mut app, 2.0);
    let traveler =
        app.world_mut().spawn((Traveler, at_z(1.0), Velocity(Vec3::NEG_Z * 64.0 * 100.5))).id();
    run(&mut app, 1);
    assert_eq!(crossings(&app).len(), 50);
    assert_near(position(&app, traveler), Vec3::Z * 0.5, 1e-4);
}

#[test]
fn creeping_and_stopping_on_the_plane_gives_one_crossing_or_none() {
    for (seed, going_on) in (0..10).zip([true, false].into_iter().cycle()) {
        let mut app = server(|_| {});
        let pose = arbitrary_pose(seed, Vec3::ZERO);
        pair(app.world_mut(), pose, arbitrary_pose(seed + 50, Vec3::X * 60.0));
        let traveler = app.world_mut().spawn((Traveler, pose * at_z(0.002))).id();
        let mut creep_to = |tenths_of_mm: i16| {
            // Steps are taken from the plane, or rounding would miss it.
            let mapping =
                crossings(&app).last().map_or(Mapping::IDENTITY, |crossed| crossed.mapping);
            let next = mapping.transform(pose * at_z(1e-4 * f32::from(tenths_of_mm)));
            app.world_mut().entity_mut(traveler).insert(next);
            app.update();
        };
        (0..20).rev().chain([0; 10]).for_each(&mut creep_to);
        (1..20).for_each(|step| creep_to(if going_on { -step } else { step }));
        assert_eq!(crossings(&app).len(), usize::from(going_on), "seed {seed}");
    }
}

#[test]
fn only_the_pivot_counts() {
    let mut app = server(|_| {});
    doorway(&mut app, 2);
    let traveler =
        app.world_mut().spawn((Traveler, at_z(1.0), children![(Traveler, at_z(-0.5))])).id();
    app.update();
    nudge(&mut app, traveler, Vec3::NEG_Z * 0.9);
    assert!(crossings(&app).is_empty());
    nudge(&mut app, traveler, Vec3::NEG_Z * 0.2);
    app.update();
    assert_eq!(
        crossings(&app).iter().map(|crossed| crossed.entity).collect::<Vec<_>>(),
        [traveler]
    );
}

#[test]
fn teleported_traveler_does_not_cross() {
    let mut app = app_moving_in(FixedUpdate);
    doorway(&mut app, 3);
    let traveler = app.world_mut().spawn((Traveler, at_z(1.0), TransformInterpolation)).id();
    run(&mut app, 3);
    app.add_systems(
        Update,
        (move |mut commands: Commands| {
            _ = commands.entity(traveler).insert((at_z(-1.0), Teleported))
        })
        .run_if(run_once),
    );
    run(&mut app, 3);
    assert!(crossings(&app).is_empty() && app.world().get::<Teleported>(traveler).is_none());
    assert_eq!(position(&app, traveler), Vec3::NEG_Z);
}

#[test]
fn moving_portal_sweeps_up_a_resting_traveler_but_a_replaced_one_does_not() {
    let mut app = app_moving_in(FixedUpdate);
    let ([entry, _], room) = doorway(&mut app, 4);
    let traveler = app.world_mut().spawn((Traveler, at_z(5.0))).id();
    run(&mut app, 2);
    app.world_mut().entity_mut(entry).insert(at_z(10.0));
    run(&mut app, 20);
    app.world_mut().entity_mut(entry).insert((at_z(4.01), Velocity(Vec3::Z * 2.0)));
    assert!(crossings(&app).is_empty());
    run(&mut app, 64);
    assert_eq!(crossings(&app).len(), 1);
    assert_near(position(&app, traveler), room.translation, 2.0 / 64.0);
}

#[test]
fn endless_fall_never_lands_or_drifts() {
    let mut app = app_moving_in(FixedUpdate);
    let floor = Transform::from_xyz(7.3, 0.0, -2.1).looking_to(Vec3::NEG_Y, Vec3::X);
    pair(app.world_mut(), floor, floor * turned_round(at_z(4.0)));
    let start = Vec3::new(7.8, 2.0, -2.4);
    let traveler = app
        .world_mut()
        .spawn((Traveler, Transform::from_translation(start), Velocity(Vec3::NEG_Y * 53.0)))
        .id();
    for _ in 0..10_000 {
        app.update();
        let position = position(&app, traveler);
        assert!((-1e-4..4.0001).contains(&position.y));
        assert_near(position.with_y(2.0), start, 1e-3);
    }
    assert!(crossings(&app).len() > 2000);
}

#[test]
fn child_traveler_is_mapped_in_the_world_and_scaled() {
    let mut app = server(|_| {});
    let room = arbitrary_pose(5, Vec3::X * 60.0).with_scale(Vec3::splat(0.1));
    pair(app.world_mut(), Transform::IDENTITY, turned_round(room));
    let parent = arbitrary_pose(6, Vec3::ZERO).with_scale(Vec3::splat(3.0));
    let local = GlobalTransform::from(at_z(1.0)).reparented_to(&parent.into());
    let parent = app.world_mut().spawn(parent).id();
    let traveler = app.world_mut().spawn((Traveler, local, ChildOf(parent))).id();
    app.update();
    nudge(&mut app, traveler, Vec3::NEG_Z * 2.0);
    let pose = app.world().get::<GlobalTransform>(traveler).unwrap();
    assert!(pose.affine().abs_diff_eq((room * at_z(-1.0)).compute_affine(), 1e-4));
}

#[test]
fn eye_is_on_its_own_side_through_pairs_one_way_portals_and_cycles() {
    for (seed, offset) in (0..6).zip([0.45, -0.45].into_iter().cycle()) {
        let mut app = server(|_| {});
        let ([_, exit], room) = doorway(&mut app, seed);
        let elsewhere = app.world_mut().spawn((Portal::default(), at_z(-500.0))).id();
        match seed / 2 {
            0 => {}
            1 => _ = app.world_mut().entity_mut(exit).remove::<LeadsTo>(),
            _ => _ = app.world_mut().entity_mut(exit).insert(LeadsTo(elsewhere)),
        }
        let body = app.world_mut().spawn((Traveler, at_z(1.02))).id();
        let eye = app.world_mut().spawn((Eye, at_z(offset), ChildOf(body))).id();
        let visor = app.world_mut().spawn((Transform::from_xyz(0.1, 0.0, 0.0), ChildOf(eye))).id();
        app.update();
        for step in 1..20u8 {
            nudge(&mut app, body, Vec3::NEG_Z * 0.1);
            // A frame of standing still must not map the eye twice, or forget where it came from.
            app.update();
            let real = Vec3::Z * (1.02 + offset - 0.1 * f32::from(step));
            let side = if real.z < 0.0 { room } else { Transform::IDENTITY };
            assert_near(position(&app, eye), side * real, 1e-3);
            assert_near(position(&app, visor), side * real.with_x(0.1), 1e-3);
        }
    }
}

#[test]
fn eased_eye_moves_smoothly_through_a_hundred_crossings_at_any_rates() {
    for (ticks, frames) in [(30.0, 180.0), (180.0, 30.0)] {
        let mut app = app_moving_in(FixedUpdate);
        app.insert_resource(Time::<Fixed>::from_hz(ticks)).insert_resource(
            TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / frames)),
        );
        // Two rooms 2 m long, each leading one way into the other.
        let rooms = [Transform::IDENTITY, arbitrary_pose(7, Vec3::X * 30.0)];
        for (from, to) in [(rooms[0], rooms[1]), (rooms[1], rooms[0])] {
            let [_, exit] = pair(app.world_mut(), from, to * turned_round(at_z(2.0)));
            app.world_mut().entity_mut(exit).remove::<LeadsTo>();
        }
        let body = app
            .world_mut()
            .spawn((Traveler, at_z(1.9), Velocity(Vec3::NEG_Z * 7.0), TransformInterpolation))
            .id();
        let eye =
            app.world_mut().spawn((Eye, Transform::from_xyz(0.0, 0.5, 0.0), ChildOf(body))).id();
        run(&mut app, 12);

        let along_loop = |app: &App| {
            let room = usize::from(position(app, eye).x > 15.0);
            let local = rooms[room].compute_affine().inverse().transform_point3(position(app, eye));
            assert!((-1e-4..2.0001).contains(&local.z), "the eye is outside its room: {local}");
            2.0 * room as f32 - local.z
        };
        while crossings(&app).len() < 100 {
            let before = along_loop(&app);
            app.update();
            let step = (along_loop(&app) - before).rem_euclid(4.0);
            assert!((step - 7.0 / frames as f32).abs() < 1e-3, "a step of {step} m");
        }
    }
}

#[test]
fn smoothed_camera_does_not_swing_through_a_right_angled_pair() {
    let film = |room: Option<Transform>| {
        let mut app = app_moving_in(Update);
        room.map(|room| pair(app.world_mut(), Transform::IDENTITY, turned_round(room)));
        let body = app.world_mut().spawn((Traveler, at_z(1.01), Velocity(Vec3::NEG_Z * 3.0))).id();
        let camera = app.world_mut().spawn((EyeOf(body), at_z(3.0))).id();
        let follow = move |mut poses: Query<&mut Transform>| {
            let [body, mut camera] = poses.get_many_mut([body, camera]).unwrap();
            camera.translation = camera.translation.lerp(*body * (Vec3::Z * 2.0), 0.1);
            camera.rotation = camera.rotation.slerp(body.rotation, 0.1);
        };
        app.add_systems(
            PostUpdate,
            follow.after(DoorwaySystems::Travel).before(TransformSystems::Propagate),
        );
        let frame = |_| {
            app.update();
            *app.world().get::<GlobalTransform>(camera).unwrap()
        };
        (0..120).map(frame).collect::<Vec<_>>()
    };
    let room = Transform::from_xyz(40.0, 0.0, 0.0).looking_to(Vec3::X, Vec3::Y);
    for (real, seen) in film(None).into_iter().zip(film(Some(room))) {
        let expected =
            if real.translation().z < 0.0 { GlobalTransform::from(room) * real } else { real };
        assert!(seen.affine().abs_diff_eq(expected.affine(), 1e-3), "{seen:?} is not {expected:?}");
    }
}
