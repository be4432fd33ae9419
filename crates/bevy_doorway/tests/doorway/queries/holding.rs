use bevy::prelude::*;
use bevy_doorway::prelude::*;

use crate::support::{
    assert_near,
    twin::Joined,
    yard::{Yard, cube, run},
};

const HAND: Vec3 = Vec3::new(0.0, 0.0, -1.5);

fn holding(start: Vec3) -> (Yard, Entity, Entity) {
    let mut yard = Yard::new(Joined::ByPortals, 3);
    let holder = yard.world_mut().spawn((Traveler, Transform::from_translation(start))).id();
    let held = yard.throw(cube(0.5), (start + HAND).into(), [0.0; 3]);
    yard.world_mut().entity_mut(held).insert(HeldBy::new(holder, HAND));
    run(&mut yard, 4);
    (yard, holder, held)
}

fn step(yard: &mut Yard, holder: Entity, velocity: Vec3) {
    let mut pose = yard.world_mut().get_mut::<Transform>(holder).unwrap();
    pose.translation = *pose * (velocity / 64.0);
    yard.update();
}

#[test]
fn held_cube_follows_through_a_portal_and_back() {
    let mut place = Vec3::new(0.0, 1.0, 3.0);
    let (mut yard, holder, held) = holding(place);
    for velocity in [[Vec3::NEG_Z * 3.0; 100], [Vec3::Z * 3.0; 100]].concat() {
        step(&mut yard, holder, velocity);
        place += velocity / 64.0;
        assert_near(yard.place(held), place + HAND, 0.11);
        assert!(yard.pose(held).rotation.angle_between(Quat::IDENTITY) < 0.01);
    }
    assert_eq!(yard.crossings(), 4);
}

#[test]
fn held_cube_that_snags_on_the_rim_follows_or_drops_within_half_a_second() {
    let mut dropped = 0;
    for x in [0.7, 0.8, 0.9, 0.99] {
        let (mut yard, holder, held) = holding(Vec3::new(x, 1.0, 2.0));
        (0..32).for_each(|_| step(&mut yard, holder, Vec3::NEG_Z * 10.0));
        if yard.world().get::<HeldBy>(held).is_some() {
            assert_near(yard.place(held), Vec3::new(x, 1.0, -3.0) + HAND, 0.5);
        } else {
            dropped += 1;
        }
        run(&mut yard, 64);
        assert!(yard.place(held).y > 0.0, "the cube is lost");
    }
    assert!(dropped < 4, "a cube that clears the rim follows");
}

#[test]
fn cube_is_dropped_when_its_portal_closes_or_its_holder_is_gone() {
    #[derive(Component)]
    struct WasDropped;
    for closes in [true, false] {
        let (mut yard, holder, held) = holding(Vec3::new(0.0, 1.0, 0.5));
        yard.add_observer(|dropped: On<Dropped>, mut commands: Commands| {
            _ = commands.entity(dropped.entity).insert(WasDropped)
        });
        run(&mut yard, 64);
        assert!(yard.world().get::<HeldBy>(held).is_some());
        let gone = if closes { yard.portals[0] } else { holder };
        yard.world_mut().despawn(gone);
        run(&mut yard, 32);
        assert!(
            yard.world().get::<HeldBy>(held).is_none()
                && yard.world().get::<WasDropped>(held).is_some()
        );
    }
}
