//! A portal on an uncut wall is a hole with a solid rim.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_doorway::prelude::*;

use crate::support::{
    arbitrary_pose, crossings, pair,
    twin::Joined,
    yard::{Yard, cube, facing_up, fixed, physics, position, run, throw},
};

/// Ways to build a wall whose face is the plane `z = 0`.
fn kinds_of_wall() -> Vec<(&'static str, Vec<(Transform, Collider)>)> {
    let block =
        |x: f32, width: f32| (Transform::from_xyz(x, 2.0, -0.1), Collider::cuboid(width, 4.0, 0.2));
    let mesh = Mesh::from(Cuboid::new(12.0, 4.0, 0.2));
    let centre = block(0.0, 12.0).0;
    let halves = [block(-2.9, 6.0), block(3.1, 6.0)];
    let upright = Transform::from_xyz(0.0, 2.0, 0.0)
        .with_rotation(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
    vec![
        ("box", vec![block(0.0, 12.0)]),
        ("hull", vec![(centre, Collider::convex_hull_from_mesh(&mesh).unwrap())]),
        ("mesh", vec![(centre, Collider::trimesh_from_mesh(&mesh).unwrap())]),
        (
            "compound",
            vec![(
                default(),
                Collider::compound(
                    halves
                        .iter()
                        .map(|(pose, shape)| (pose.translation, Quat::IDENTITY, shape.clone()))
                        .collect(),
                ),
            )],
        ),
        (
            "heightfield",
            vec![(
                upright,
                Collider::heightfield(vec![vec![0.0; 9]; 9], Vec3::new(12.0, 1.0, 4.0)),
            )],
        ),
        ("several", halves.into()),
    ]
}

#[test]
fn every_kind_of_wall_opens_and_stays_solid_beside_and_behind() {
    for (kind, parts) in kinds_of_wall() {
        let mut yard = Yard::without_walls(Joined::ByPortals, 1, |_| {});
        // The wall arrives after the portal has opened.
        run(&mut yard, 3);
        for (pose, shape) in parts {
            yard.world_mut().spawn((pose, shape, RigidBody::Static));
        }
        let flying = yard.throw(Collider::capsule(0.2, 0.4), [0.1, 1.4, 1.0], [0.0, 1.0, -6.0]);
        let sliding = yard.throw(cube(0.4), [0.0, 0.2, 1.5], [0.0, 0.0, -5.0]);
        let beside = yard.throw(Collider::capsule(0.2, 0.4), [2.0, 1.2, 1.0], [0.0, 1.0, -6.0]);
        let too_wide =
            yard.throw(Collider::cuboid(2.4, 0.3, 0.3), [0.0, 1.0, 4.0], [0.0, 0.0, -4.0]);
        let behind = throw(&mut yard, cube(0.3), Vec3::new(0.5, 1.5, -1.0), Vec3::Z * 3.0);
        for body in [too_wide, behind] {
            yard.world_mut().entity_mut(body).insert(GravityScale(0.0));
        }
        run(&mut yard, 100);
        assert!(yard.place(flying).z < -1.0 && position(&yard, flying).x > 35.0, "{kind}");
        assert!((yard.place(sliding).z + 1.05).abs() < 0.05, "{kind}: {}", yard.place(sliding));
        assert!(yard.place(beside).z > 0.0 && yard.place(too_wide).z > 0.0, "{kind}");
        assert!(position(&yard, behind).z < 0.0 && yard.crossings() == 2, "{kind}");
    }
}

#[test]
fn things_behind_the_wall_do_not_touch_a_half_way_body() {
    let mut yard = Yard::new(Joined::ByPortals, 1);
    yard.world_mut().spawn(fixed([0.0, 1.0, -0.5], [0.5, 0.5, 0.3]));
    let bystander = throw(&mut yard, cube(0.3), Vec3::new(0.0, 0.15, -0.5), Vec3::ZERO);
    let pole = yard.throw(Collider::cuboid(0.2, 1.8, 3.0), [0.0, 0.95, 2.0], [0.0, 0.0, -2.0]);
    yard.world_mut().entity_mut(pole).insert(GravityScale(0.0));
    run(&mut yard, 128);
    assert!(yard.place(pole).distance(Vec3::new(0.0, 0.95, -2.0)) < 1e-3);
    assert!(position(&yard, bystander).distance(Vec3::new(0.0, 0.15, -0.5)) < 2e-3);
}

#[test]
fn wall_holds_against_a_closed_portal_or_a_body_that_opts_out() {
    for joined in [Joined::NotAtAll, Joined::ByPortals] {
        let mut yard = Yard::new(joined, 0);
        let body = yard.throw(cube(0.5), [0.0, 0.25, 0.5], [0.0; 3]);
        yard.world_mut().entity_mut(body).insert(ConstantLinearAcceleration(Vec3::NEG_Z * 9.0));
        if joined == Joined::ByPortals {
            yard.world_mut().entity_mut(body).insert(NoPortalTravel);
        }
        run(&mut yard, 320);
        assert!((yard.place(body).z - 0.25).abs() < 0.01 && yard.crossings() == 0);
    }
}

#[test]
fn opening_a_floor_wakes_what_rests_on_it_and_leaves_the_rest() {
    let mut app = physics(|_| {});
    app.world_mut().spawn(fixed([0.0, -0.5, 0.0], [20.0, 1.0, 20.0]));
    let [over, on_the_rim] =
        [0.0, 1.1].map(|x| throw(&mut app, cube(0.5), Vec3::new(x, 0.25, 0.0), Vec3::ZERO));
    run(&mut app, 100);
    assert!(app.world().entity(over).contains::<Sleeping>());
    pair(app.world_mut(), facing_up(Vec3::ZERO), Transform::from_xyz(50.0, 0.0, 0.0));
    run(&mut app, 100);
    assert!(position(&app, over).x > 45.0);
    assert!(position(&app, on_the_rim).distance(Vec3::new(1.1, 0.25, 0.0)) < 5e-3);
}

#[test]
fn grazing_the_rim_never_leaves_the_level() {
    // Bodies that ignore each other take their turns all at once.
    let mut app = physics(|_| {});
    let rooms = [Transform::IDENTITY, arbitrary_pose(3, Vec3::X * 60.0)];
    for room in rooms {
        super::soak::closed_room(app.world_mut(), room);
    }
    let on_wall = Transform::from_xyz(0.0, 0.0, -super::soak::REACH);
    let ends = pair(app.world_mut(), rooms[0] * on_wall, rooms[1] * on_wall);
    let mut random = fastrand::Rng::with_seed(1);
    for (round, shape) in [Portal::rectangle(2.0, 2.0), Portal::ellipse(2.0, 2.0)]
        .into_iter()
        .cycle()
        .take(10)
        .enumerate()
    {
        app.world_mut().insert_batch(ends.map(|end| (end, shape.clone())));
        let bodies: Vec<_> = (0..100)
            .map(|i| {
                let direction = Vec2::from_angle(random.f32() * 6.3);
                let rim = if round % 2 == 0 {
                    direction / direction.abs().max_element()
                } else {
                    direction
                };
                let aim = on_wall * (rim * (0.7 + 0.5 * random.f32())).extend(0.0);
                let from = aim + Vec3::new(3.0 * random.f32() - 1.5, 3.0 * random.f32() - 1.5, 1.5);
                let body = throw(
                    &mut app,
                    super::soak::shape(i),
                    from,
                    (aim - from).normalize() * (2.0 + 30.0 * random.f32()),
                );
                app.world_mut().entity_mut(body).insert(CollisionLayers::new(0b10, 0b01)).id()
            })
            .collect();
        run(&mut app, 80);
        for body in bodies {
            assert!(
                super::soak::is_inside(&rooms, position(&app, body)),
                "round {round}: {}",
                position(&app, body)
            );
            app.world_mut().despawn(body);
        }
    }
    assert!((200..1500).contains(&crossings(&app).len()), "{} crossings", crossings(&app).len());
}
