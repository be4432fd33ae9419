//! Bodies that are half-way through.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, prelude::*, world_serialization::DynamicWorldBuilder};
use bevy_doorway::prelude::*;

use crate::support::{
    twin::Joined,
    yard::{Yard, cube, fixed, physics, position, run},
};

#[test]
fn cube_rests_half_way_for_ten_seconds_awake_or_asleep() {
    for (seed, z) in [(0, 0.1), (1, -0.001), (2, 0.0)] {
        let mut yard = Yard::new(Joined::ByPortals, seed);
        let [sleepy, wakeful] = [-0.5, 0.5].map(|x| yard.throw(cube(0.5), [x, 0.25, z], [0.0; 3]));
        yard.world_mut().entity_mut(wakeful).insert(SleepingDisabled);
        run(&mut yard, 640);
        for (body, x) in [(sleepy, -0.5), (wakeful, 0.5)] {
            assert!(
                yard.place(body).distance(Vec3::new(x, 0.25, z)) < 1e-3,
                "{}",
                yard.place(body)
            );
        }
        assert!(yard.world().entity(sleepy).contains::<Sleeping>());
    }
}

#[test]
fn sleeping_plank_falls_when_its_far_support_goes() {
    let mut yard = Yard::new(Joined::ByPortals, 0);
    let [far, _] =
        [-1.0, 1.2].map(|z| yard.put(fixed([0.0, 0.25, z], [1.0, 0.5, 0.3]), Vec3::ZERO));
    let plank = yard.throw(Collider::cuboid(0.4, 0.1, 3.0), [0.0, 0.55, 0.1], [0.0; 3]);
    run(&mut yard, 100);
    assert!(yard.world().entity(plank).contains::<Sleeping>());
    yard.world_mut().despawn(far);
    run(&mut yard, 64);
    assert!(yard.place(plank).y < 0.45);
}

#[test]
fn body_ends_in_free_space_when_its_portal_is_relinked_moved_or_removed() {
    let changes: [fn(&mut World, [Entity; 2]); 4] = [
        |world, [entry, _]| {
            let other = world
                .spawn((Portal::rectangle(2.0, 2.0), Transform::from_xyz(0.0, 1.0, 15.0)))
                .id();
            world.entity_mut(entry).link_portal(other);
        },
        |world, [entry, _]| world.get_mut::<Transform>(entry).unwrap().translation.x += 4.0,
        |world, [_, exit]| world.get_mut::<Transform>(exit).unwrap().translation.y += 50.0,
        |world, [entry, _]| _ = world.despawn(entry),
    ];
    for change in changes {
        for z in [0.005, -0.005] {
            let mut yard = Yard::new(Joined::ByPortals, 0);
            let body = yard.throw(cube(0.5), [0.0, 0.25, z], [0.0; 3]);
            run(&mut yard, 80);
            let portals = yard.portals;
            change(yard.world_mut(), portals);
            run(&mut yard, 64);
            assert!(
                yard.place(body).distance(Vec3::new(0.0, 0.25, 0.25 * z.signum())) < 0.01,
                "{}",
                yard.place(body)
            );
        }
    }
}

#[test]
fn body_is_joined_to_both_sides_of_a_one_way_portal_until_it_has_left() {
    let mut yard = Yard::new(Joined::ByPortals, 0);
    let exit = yard.portals[1];
    yard.world_mut().entity_mut(exit).remove::<LeadsTo>();
    let body = yard.throw(cube(0.5), [0.0, 0.25, 0.4], [0.0, 0.0, -2.2]);
    run(&mut yard, 64);
    assert!(yard.place(body).distance(Vec3::new(0.0, 0.25, -0.09)) < 0.02, "{}", yard.place(body));

    let push = yard.far.rotation * Vec3::Z;
    yard.world_mut().entity_mut(body).insert(LinearVelocity(-3.0 * push));
    run(&mut yard, 64);
    yard.world_mut().entity_mut(body).insert(LinearVelocity(5.0 * push));
    run(&mut yard, 64);
    assert!(yard.place(body).z < -0.24 && yard.crossings() == 1);
}

#[test]
fn protruding_half_fires_events_and_sensors_under_the_real_entity() {
    #[derive(Resource, Default)]
    struct Log(Vec<(Entity, bool)>);
    let mut yard = Yard::new(Joined::ByPortals, 1);
    let post = yard.put(fixed([0.0, 1.0, -0.9], [1.0, 1.0, 0.2]), Vec3::ZERO);
    let sensor = yard.put(fixed([0.0, 1.0, -0.4], [1.0, 1.0, 0.2]), Vec3::ZERO);
    let pole = yard.throw(Collider::cuboid(0.2, 0.2, 2.0), [0.0, 1.0, 1.5], [0.0, 0.0, -2.0]);
    let world = yard.world_mut();
    world.init_resource::<Log>();
    world.spawn((fixed([0.0, 1.0, -0.4], [1.0, 1.0, 0.2]), Sensor, Name::new("behind the wall")));
    world.entity_mut(sensor).insert((Sensor, CollidingEntities::default()));
    world
        .entity_mut(pole)
        .insert((
            GravityScale(0.0),
            CollisionEventsEnabled,
            Restitution::new(1.0).with_combine_rule(CoefficientCombine::Max),
        ))
        .observe(|start: On<CollisionStart>, mut log: ResMut<Log>| {
            log.0.push((start.collider2, true))
        })
        .observe(|end: On<CollisionEnd>, mut log: ResMut<Log>| log.0.push((end.collider2, false)));

    run(&mut yard, 40);
    assert!(yard.world().get::<CollidingEntities>(sensor).unwrap().contains(&pole));
    run(&mut yard, 80);
    assert!(
        yard.world().get::<CollidingEntities>(sensor).unwrap().is_empty() && yard.crossings() == 0
    );
    assert_eq!(
        yard.world().resource::<Log>().0,
        [(sensor, true), (post, true), (post, false), (sensor, false)]
    );
}

#[test]
fn world_saved_with_a_body_half_way_goes_on_from_there() {
    let mut yard = Yard::new(Joined::ByPortals, 0);
    let body = yard.throw(cube(0.5), [0.0, 0.25, 0.5], [0.0, 0.0, -4.0]);
    run(&mut yard, 7);
    assert!((0.0..0.2).contains(&yard.place(body).z));

    // Avian's colliders are not reflected, so a game makes them again as it loads.
    let world = yard.world_mut();
    let colliders: Vec<_> = world
        .query::<(Entity, &Collider)>()
        .iter(world)
        .map(|(entity, shape)| (entity, shape.clone()))
        .collect();
    let registry = yard.world().resource::<AppTypeRegistry>().read();
    let saved = DynamicWorldBuilder::from_world(yard.world(), &registry)
        .deny_all()
        .allow_component::<Transform>()
        .allow_component::<Portal>()
        .allow_component::<LeadsTo>()
        .allow_component::<RigidBody>()
        .allow_component::<LinearVelocity>()
        .extract_entities(colliders.iter().map(|collider| collider.0).chain(yard.portals))
        .build();
    drop(registry);
    let (mut loaded, mut entities) = (physics(|_| {}), EntityHashMap::default());
    saved.write_to_world(loaded.world_mut(), &mut entities).unwrap();
    loaded
        .world_mut()
        .insert_batch(colliders.into_iter().map(|(entity, shape)| (entities[&entity], shape)));

    run(&mut yard, 64);
    run(&mut loaded, 64);
    assert!(yard.place(body).z < -1.0);
    assert!(position(&loaded, entities[&body]).distance(position(&yard, body)) < 0.01);
}
