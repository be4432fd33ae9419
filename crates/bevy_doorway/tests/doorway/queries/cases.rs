use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_doorway::prelude::*;

use super::ask;
use crate::support::{
    assert_near, pair, turned_round,
    twin::Joined,
    yard::{Yard, cube, fixed, physics, run},
};

fn shoot(app: &mut App, origin: Vec3, toward: Vec3, excluded: &[Entity]) -> RayPath {
    let filter = SpatialQueryFilter::from_excluded_entities(excluded.iter().copied());
    ask::<PortalSpatialQuery, _>(app, |space| {
        space.cast_ray(origin, Dir3::new(toward).unwrap(), f32::MAX, true, &filter)
    })
}

/// Facing portals at `z = 0` and `z = 4`.
fn corridor() -> (App, [Entity; 2]) {
    let mut app = physics(|_| {});
    let portals =
        pair(app.world_mut(), default(), turned_round(Transform::from_xyz(0.0, 0.0, 4.0)));
    run(&mut app, 1);
    (app, portals)
}

/// A pole 1 m long, of which 30 % is through the doorway.
fn yard_with_pole() -> (Yard, Entity) {
    let mut yard = Yard::new(Joined::ByPortals, 1);
    let pole = yard.throw(Collider::cuboid(0.2, 0.2, 1.0), [0.0, 1.0, 0.2], [0.0; 3]);
    yard.world_mut().entity_mut(pole).insert(GravityScale(0.0));
    run(&mut yard, 3);
    (yard, pole)
}

#[test]
fn endless_ray_ends_at_the_hop_limit_and_says_so() {
    let (mut app, _) = corridor();
    let path = shoot(&mut app, Vec3::Z, Vec3::NEG_Z, &[]);
    assert!(path.was_cut_short && path.hit.is_none());
    assert_eq!(path.hops(), 16);
    assert!((path.distance - 65.0).abs() < 1e-3);

    app.insert_resource(HopLimit(2));
    let path = shoot(&mut app, Vec3::Z, Vec3::NEG_Z, &[]);
    assert_eq!(path.segments().len(), 3);
    assert_near(path.segments()[2].start, Vec3::Z * 4.0, 1e-4);
    let swept = ask::<PortalSpatialQuery, _>(&mut app, |space| {
        space.cast_shape(&cube(0.2), Vec3::Z, default(), Dir3::NEG_Z, &default(), &default())
    });
    assert!(swept.was_cut_short && swept.hit.is_none());
}

#[test]
fn shooter_hits_their_own_back() {
    let (mut app, _) = corridor();
    let shooter = app.world_mut().spawn(fixed([0.0, 0.0, 2.0], [0.5; 3])).id();
    run(&mut app, 1);
    let hit = shoot(&mut app, Vec3::Z * 2.0, Vec3::NEG_Z, &[shooter]).hit.unwrap();
    assert_eq!(hit.entity, shooter);
    assert!((hit.distance - 3.75).abs() < 1e-3);
    assert_near(hit.normal, Vec3::Z, 1e-4);
}

#[test]
fn shot_at_the_protruding_part_hits_the_real_body_in_its_own_frame() {
    let (mut yard, pole) = yard_with_pole();
    let far = yard.far;
    let hit = shoot(&mut yard, far * Vec3::new(2.0, 1.0, -0.2), far.rotation * Vec3::NEG_X, &[])
        .hit
        .unwrap();
    assert_eq!(hit.entity, pole);
    assert_near(hit.point, Vec3::new(0.1, 1.0, -0.2), 1e-3);
    assert_near(*hit.direction, Vec3::NEG_X, 1e-4);
    assert_near(hit.normal, Vec3::X, 1e-4);

    let swept = ask::<PortalSpatialQuery, _>(&mut yard, |space| {
        let ball = Collider::sphere(0.05);
        space.cast_shape(
            &ball,
            far * Vec3::new(2.0, 1.0, -0.2),
            default(),
            far.left(),
            &default(),
            &default(),
        )
    });
    assert_eq!(swept.hit.unwrap().entity, pole);
    assert_near(swept.hit.unwrap().point1, hit.point, 2e-3);

    // Behind the entry's wall, that part is not there.
    assert!(shoot(&mut yard, Vec3::new(2.0, 1.0, -0.25), Vec3::NEG_X, &[]).hit.is_none());
}

#[test]
fn body_is_hit_in_every_tick_of_its_crossing() {
    let (mut yard, pole) = yard_with_pole();
    yard.world_mut().entity_mut(pole).insert(LinearVelocity(Vec3::NEG_Z * 2.0));
    let far = yard.far;
    for _ in 0..12 {
        yard.update();
        for (side, z) in [(Transform::IDENTITY, 0.1), (far, -0.1)] {
            let hit =
                shoot(&mut yard, side * Vec3::new(0.0, 1.8, z), Vec3::NEG_Y, &[]).hit.unwrap();
            assert_eq!(hit.entity, pole);
        }
    }
    assert_eq!(yard.crossings(), 1);
}

#[test]
fn explosion_reports_each_body_once_by_its_shortest_way() {
    let (mut yard, pole) = yard_with_pole();
    let [beyond, round_the_corner] = [[0.0, 1.7, -1.0], [2.5, 1.0, -0.3]]
        .map(|centre| yard.put(fixed(centre, [0.2; 3]), Vec3::ZERO));
    run(&mut yard, 1);
    let found = ask::<PortalSpatialQuery, _>(&mut yard, |space| {
        space.within_radius(Vec3::new(0.0, 1.7, 1.0), 4.0, &default())
    });
    let of = |entity| found.iter().filter(|nearby| nearby.entity == entity).collect::<Vec<_>>();
    assert_eq!([pole, beyond, round_the_corner].map(|entity| of(entity).len()), [1, 1, 0]);
    assert!((of(beyond)[0].distance - 1.9).abs() < 1e-3);
    assert_near(of(beyond)[0].direction, yard.far.rotation * Vec3::NEG_Z, 1e-3);
    assert!(found.is_sorted_by_key(|nearby| nearby.distance));
}

#[test]
fn shot_from_a_muzzle_that_is_through_starts_on_the_far_side() {
    let mut yard = Yard::new(Joined::ByPortals, 2);
    let target = yard.put(fixed([0.0, 1.0, -3.0], [1.0; 3]), Vec3::ZERO);
    run(&mut yard, 2);
    let muzzle = Ray3d::new(Vec3::new(0.0, 1.0, -0.1), Dir3::NEG_Z);
    let muzzle = yard.world().resource::<Portals>().reach(Vec3::new(0.0, 1.0, 0.5), muzzle);
    let path = shoot(&mut yard, muzzle.origin, *muzzle.direction, &[]);
    assert_eq!((path.hit.unwrap().entity, path.hops()), (target, 0));
}

#[test]
fn scaled_one_way_and_closed_portals_behave_as_they_look() {
    let mut app = physics(|_| {});
    let world = app.world_mut();
    let large = world
        .spawn((Portal::rectangle(4.0, 4.0), turned_round(Transform::from_xyz(50.0, 0.0, 0.0))))
        .id();
    let small = world.spawn((Portal::rectangle(2.0, 2.0), LeadsTo(large))).id();
    // One wall stands 3 mm proud of its portal.
    let [small_wall, large_wall, target] =
        [[0.0, 0.0, -0.5], [50.0, 0.0, 0.497], [50.0, 0.0, -6.5]]
            .map(|centre| world.spawn(fixed(centre, [9.0, 9.0, 1.0])).id());
    run(&mut app, 1);
    let hit = shoot(&mut app, Vec3::Z, Vec3::NEG_Z, &[]).hit.unwrap();
    assert!(hit.entity == target && (hit.distance - 4.0).abs() < 1e-3);
    assert_eq!(
        shoot(&mut app, Vec3::new(50.0, 0.0, -1.0), Vec3::Z, &[]).hit.unwrap().entity,
        large_wall
    );
    app.world_mut().entity_mut(small).unlink_portal();
    run(&mut app, 1);
    assert_eq!(shoot(&mut app, Vec3::Z, Vec3::NEG_Z, &[]).hit.unwrap().entity, small_wall);
}

#[test]
fn ray_reflects_off_a_mirror() {
    let mut app = physics(|_| {});
    app.world_mut().spawn((Mirror, Portal::rectangle(2.0, 2.0)));
    app.world_mut().spawn(fixed([0.0, 0.0, -0.5], [9.0, 9.0, 1.0]));
    let target = app.world_mut().spawn(fixed([2.0, 0.0, 2.5], [3.0, 1.0, 1.0])).id();
    run(&mut app, 1);
    let path = shoot(&mut app, Vec3::new(-1.0, 0.0, 1.0), Vec3::new(1.0, 0.0, -1.0), &[]);
    assert!(path.mapping.is_reflected() && path.hit.unwrap().entity == target);
    assert_near(path.hit.unwrap().point, Vec3::new(2.0, 0.0, 2.0), 1e-3);
}

#[test]
fn target_appears_once_for_each_way_and_is_seen_by_the_nearest_clear_one() {
    let (mut app, _) = corridor();
    let target = app.world_mut().spawn(fixed([0.5, 0.0, 1.0], [0.2; 3])).id();
    run(&mut app, 1);
    let eye = Vec3::new(-0.5, 0.0, 2.0);
    let all = app.world().resource::<Portals>().apparent_positions(
        eye,
        Vec3::new(0.5, 0.0, 1.0),
        10.0,
        8,
    );
    assert_eq!(
        all.iter().map(|seen| seen.position.z.round()).collect::<Vec<_>>(),
        [1.0, 5.0, -3.0, 9.0, -7.0]
    );

    let look = |app: &mut App| {
        ask::<PortalSpatialQuery, _>(app, |space| {
            space.line_of_sight(eye, target, 10.0, &default())
        })
    };
    assert_eq!(look(&mut app).unwrap().hops, 0);
    app.world_mut().spawn(fixed([0.0, 0.0, 1.5], [0.2; 3]));
    run(&mut app, 1);
    assert_near(look(&mut app).unwrap().position, Vec3::new(0.5, 0.0, 5.0), 1e-3);
    app.world_mut().spawn(fixed([0.5, 0.0, 1.0], [0.5; 3]));
    run(&mut app, 1);
    assert_eq!(look(&mut app), None);
}

#[test]
fn shape_feels_only_the_rim_of_a_free_standing_portal() {
    let mut app = physics(|_| {});
    let [entry, _] =
        pair(app.world_mut(), default(), turned_round(Transform::from_xyz(50.0, 0.0, 0.0)));
    let [behind, beyond] =
        [0.0, 50.0].map(|x| app.world_mut().spawn(fixed([x, 0.0, -3.5], [40.0, 9.0, 1.0])).id());
    run(&mut app, 1);
    let mut cast = |through: Vec3, direction: Vec3| {
        let hit = ask::<PortalSpatialQuery, _>(&mut app, |space| {
            let (ball, direction) = (Collider::sphere(0.5), Dir3::new(direction).unwrap());
            space
                .cast_shape(
                    &ball,
                    through - direction * 3.0,
                    default(),
                    direction,
                    &default(),
                    &default(),
                )
                .hit
                .unwrap()
        });
        (hit.entity, (hit.distance * 1e3).round())
    };
    assert_eq!(cast(Vec3::ZERO, Vec3::NEG_Z), (beyond, 5500.0));
    assert_eq!(cast(Vec3::new(1.4, 1.4, 0.0), Vec3::NEG_Z), (behind, 5500.0));
    assert_eq!(cast(Vec3::X * 1.4, Vec3::NEG_Z), (entry, 2700.0));
    // It first touches the plane well outside the aperture.
    assert_eq!(cast(Vec3::X * 0.3, Vec3::new(-2.75, 0.0, -1.0)).0, entry);
}
