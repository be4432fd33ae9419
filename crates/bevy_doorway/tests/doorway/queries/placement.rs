use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_doorway::{
    physics::{Placement, Refusal},
    prelude::*,
};

use super::ask;
use crate::support::{
    arbitrary_pose, assert_near,
    yard::{cube, fixed, physics, run},
};

const DOOR: Portal = Portal::rectangle(1.0, 2.0);

fn aim(app: &mut App, origin: Vec3, toward: Vec3, shape: &Portal) -> Result<Placement, Refusal> {
    ask::<(SpatialQuery, PortalPlacer), _>(app, |(space, placer)| {
        let direction = Dir3::new(toward).unwrap();
        let RayHitData { entity, distance, normal } = space
            .cast_ray(origin, direction, 99.0, true, &default())
            .ok_or(Refusal::Unsupported)?;
        placer.place(
            &RayHit { entity, distance, point: origin + direction * distance, normal, direction },
            shape,
            None,
        )
    })
}

/// Straight at a wall whose face is at `z = 0`.
fn aim_at(app: &mut App, x: f32, y: f32) -> Result<Vec3, Refusal> {
    run(app, 1);
    aim(app, Vec3::new(x, y, 5.0), Vec3::NEG_Z, &DOOR).map(|placement| placement.pose.translation)
}

fn wall(app: &mut App, [left, right]: [f32; 2]) -> Entity {
    app.world_mut().spawn(fixed([left.midpoint(right), 1.5, -0.1], [right - left, 3.0, 0.2])).id()
}

#[test]
fn portal_spans_several_colliders_and_is_nudged_off_edges_corners_and_portals() {
    let mut app = physics(|_| {});
    for span in [[-3.0, 0.0], [0.0, 0.3], [0.3, 3.0]] {
        wall(&mut app, span);
    }
    assert_near(aim_at(&mut app, 0.1, 1.4).unwrap(), Vec3::new(0.1, 1.4, 0.0), 1e-4);
    assert_near(aim_at(&mut app, 2.9, 2.9).unwrap(), Vec3::new(2.5, 2.0, 0.0), 2e-3);

    app.world_mut().spawn(fixed([0.0, 0.0, 1.0], [9.0, 1.0, 4.0]));
    assert_near(aim_at(&mut app, 0.0, 0.6).unwrap(), Vec3::new(0.0, 1.5, 0.0), 2e-3);
    app.world_mut().spawn((DOOR, Transform::from_xyz(0.0, 1.6, 0.0)));
    assert_near(aim_at(&mut app, -0.3, 1.6).unwrap(), Vec3::new(-1.02, 1.6, 0.0), 2e-3);
}

#[test]
fn portal_is_upright_on_a_wall_and_along_the_aim_on_a_floor() {
    let mut app = physics(|_| {});
    wall(&mut app, [-3.0, 3.0]);
    app.world_mut().spawn(fixed([0.0, -0.5, 5.0], [10.0, 1.0, 10.0]));
    app.world_mut().spawn((RigidBody::Dynamic, cube(0.3), Transform::from_xyz(1.5, 0.15, 5.0)));
    run(&mut app, 1);
    let on_wall =
        aim(&mut app, Vec3::new(2.0, 1.0, 3.0), Vec3::new(-1.0, 0.3, -2.0), &DOOR).unwrap().pose;
    assert_near(*on_wall.up(), Vec3::Y, 1e-4);
    assert_near(*on_wall.back(), Vec3::Z, 1e-4);
    let under_cube =
        aim(&mut app, Vec3::new(0.0, 1.0, 5.0), Vec3::new(1.0, -1.0, 0.0), &DOOR).unwrap().pose;
    assert_near(*under_cube.up(), Vec3::X, 1e-4);
    assert_near(under_cube.translation, Vec3::new(1.0, 0.0, 5.0), 1e-4);
}

#[test]
fn refusal_gives_its_reason() {
    let mut app = physics(|_| {});
    let [forbidden, ..] =
        [[10.0, 14.0], [14.0, 14.9], [20.0, 21.5], [30.0, 31.5]].map(|span| wall(&mut app, span));
    let world = app.world_mut();
    world.entity_mut(forbidden).insert(NoPortals);
    world.spawn((RigidBody::Static, Collider::sphere(2.0)));
    world.spawn(fixed([20.75, 1.5, 0.1], [0.1; 3]));
    world.spawn((DOOR, Transform::from_xyz(30.75, 1.5, 0.0)));
    use Refusal::*;
    let refusals = [0.3, 12.0, 14.5, 20.2, 30.2].map(|x| aim_at(&mut app, x, 1.5).unwrap_err());
    assert_eq!(refusals, [Unsupported, Forbidden, Unsupported, Obstructed, Occupied]);
    assert!(matches!(
        aim(&mut app, Vec3::Z * 5.0, Vec3::NEG_Z, &Portal::rectangle(0.0, 1.0)),
        Err(Shape(_))
    ));
}

#[test]
fn portal_on_a_moving_body_rides_with_it_until_it_is_placed_again() {
    let mut app = physics(|_| {});
    let pose = Transform::from_xyz(0.0, 0.0, -0.25)
        .with_rotation(Quat::from_rotation_z(0.4))
        .with_scale(Vec3::new(6.0, 4.0, 0.5));
    let lift = app.world_mut().spawn((RigidBody::Kinematic, cube(1.0), pose)).id();
    wall(&mut app, [10.0, 14.0]);
    run(&mut app, 2);
    let entities = app.world().entity_count();
    let portal = app.world_mut().spawn(DOOR).id();
    for (x, end) in [(0.0, Vec3::Y), (12.0, Vec3::new(12.0, 1.5, 0.0))] {
        let placement = aim(&mut app, Vec3::new(x, x / 8.0, 5.0), Vec3::NEG_Z, &DOOR).unwrap();
        app.world_mut().commands().entity(portal).queue(placement);
        app.world_mut().entity_mut(lift).insert(LinearVelocity(Vec3::Y));
        run(&mut app, 64);
        let opening = app.world().resource::<Portals>().opening(portal).unwrap();
        assert_near(opening.centre(), end, 1e-3);
        assert_near(opening.size().extend(0.0), Vec3::new(1.0, 2.0, 0.0), 1e-3);
    }
    assert_eq!(app.world().entity_count(), entities + 1);
}

#[test]
fn every_accepted_placement_is_supported_and_overlaps_no_other_portal() {
    let mut accepted = 0;
    for seed in 0..12 {
        let mut app = physics(|_| {});
        let (mut random, site) =
            (fastrand::Rng::with_seed(seed), arbitrary_pose(seed, Vec3::splat(20.0)));
        // Tiles of 1 m, some missing, sunk or raised, as boxes and as meshes.
        for tile in 0..100u8 {
            let Some(z) = [None, Some(-0.02), Some(0.05)]
                .get(random.usize(..16))
                .copied()
                .unwrap_or(Some(0.0))
            else {
                continue;
            };
            let shape = if random.bool() {
                cube(1.0)
            } else {
                Collider::trimesh_from_mesh(&Cuboid::default().into()).unwrap()
            };
            let pose = Transform::from_xyz(f32::from(tile % 10), f32::from(tile / 10), z - 0.5);
            app.world_mut().spawn((RigidBody::Static, shape, site * pose));
        }
        let mut placed = Vec::new();
        for _ in 0..25 {
            run(&mut app, 1);
            let shape = [DOOR, Portal::ellipse(1.2, 2.2)][random.usize(..2)].clone();
            let origin = site * Vec3::new(9.0 * random.f32(), 9.0 * random.f32(), 2.0);
            let Ok(placement) =
                aim(&mut app, origin, site.rotation * Vec3::new(0.2, 0.1, -1.0), &shape)
            else {
                continue;
            };
            let opening = bevy_doorway::geometry::Opening::new(
                shape.aperture().unwrap(),
                placement.pose.compute_affine(),
            )
            .unwrap();
            let shares = [0.0, 0.3, 0.6, 0.8, 0.99];
            let rim: Vec<_> = opening.corners().collect();
            let between = rim
                .iter()
                .zip(rim.iter().cycle().skip(1))
                .flat_map(|(a, b)| shares.map(|share| a.lerp(*b, share)));
            let points: Vec<_> = between
                .flat_map(|edge| shares.map(|share| opening.centre().lerp(edge, share)))
                .collect();
            ask::<SpatialQuery, _>(&mut app, |space| {
                for &point in &points {
                    let down = -Dir3::new(opening.normal()).unwrap();
                    let below = space.cast_ray(point - down * 0.09, down, 1.0, true, &default());
                    assert!(
                        below.is_some_and(|hit| (hit.distance - 0.09).abs() < 0.003),
                        "seed {seed}: {below:?}"
                    );
                    let covers = |other: &bevy_doorway::geometry::Opening| {
                        other.spans(point) && other.distance(point).abs() < 0.01
                    };
                    assert!(!placed.iter().any(covers), "seed {seed}");
                }
            });
            app.world_mut().spawn((shape, placement.pose));
            placed.push(opening);
        }
        accepted += placed.len();
    }
    assert!(accepted > 120, "only {accepted} were accepted");
}
