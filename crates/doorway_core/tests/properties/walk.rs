use doorway_core::{Network, Passage};
use glam::{Affine3A, Vec3};

use crate::random::{assert_near, corridor, door, for_seeds, turned_round};

#[test]
fn walk_ends_where_it_would_through_real_doorways() {
    for_seeds(300, |random| {
        // Doorways stand every 3 m along -Z. Each room between them is moved somewhere else.
        let rooms: Vec<_> = (0..6u8)
            .map(|i| Affine3A::from_translation(Vec3::X * 40.0 * f32::from(i)) * random.pose(1.0))
            .collect();
        let network: Network<usize> = (1..rooms.len())
            .map(|i| {
                let doorway = Affine3A::from_translation(Vec3::NEG_Z * 3.0 * i as f32);
                let exit = door(rooms[i] * turned_round(doorway));
                Passage::new((2 * i, door(rooms[i - 1] * doorway)), (2 * i + 1, exit))
            })
            .collect();
        let start = random.vec2(0.9).extend(-1.0);
        let end = random.vec2(0.9).extend(random.between(-17.9, -1.0));
        let room = (-end.z / 3.0) as usize;

        let mut walk =
            network.walk(rooms[0].transform_point3(start), rooms[0].transform_point3(end));
        assert_eq!(walk.by_ref().count(), room);
        assert_near(walk.end(), rooms[room].transform_point3(end), 1e-3);
    });
}

#[test]
fn walk_in_small_steps_ends_where_one_long_step_does() {
    let mut crossings = 0;
    for_seeds(400, |random| {
        let network = random.network(5);
        let (start, end) = (random.vec3(5.0), random.vec3(5.0));
        let mut whole = network.walk(start, end).max_hops(6);
        crossings += whole.by_ref().count();
        if whole.was_cut_short() {
            return;
        }
        let (mut position, mut step) = (start, (end - start) / 64.0);
        for _ in 0..64 {
            let walk = network.walk(position, position + step).finish();
            (position, step) = (walk.end(), walk.mapping().velocity(step));
        }
        assert_near(position, whole.end(), 1e-3 * whole.mapping().scale().max(1.0));
    });
    assert!(crossings > 50, "only {crossings} crossings were tested");
}

#[test]
fn portal_is_not_felt_from_behind_or_beside() {
    let network = corridor(10.0);
    assert_eq!(network.walk(Vec3::NEG_Z, Vec3::Z).count(), 0);
    assert_eq!(network.walk(Vec3::new(1.01, 0.0, 1.0), Vec3::new(1.01, 0.0, -1.0)).count(), 0);
    assert_eq!(network.walk(Vec3::new(0.99, 0.0, 1.0), Vec3::new(0.99, 0.0, -1.0)).count(), 1);
}

#[test]
fn endless_walk_stops_at_the_hop_limit_and_says_so() {
    let network = corridor(2.0);
    let mut walk = network.walk(Vec3::Z, Vec3::NEG_Z * 1e4).max_hops(7);
    assert_eq!(walk.by_ref().count(), 7);
    assert!(walk.was_cut_short());
    assert_near(walk.end(), Vec3::ZERO, 1e-4);
}

#[test]
fn back_to_back_portals_are_crossed_once_wherever_a_step_ends() {
    for_seeds(2000, |random| {
        let [here, there] = [(); 2].map(|()| random.pose(100.0));
        let front = Passage::new((0, door(here)), (1, door(there)));
        let back = Passage::new((2, door(turned_round(here))), (3, door(turned_round(there))));
        let network: Network<u8> =
            [front.reversed(), back.reversed(), front, back].into_iter().collect();

        let foot = random.vec2(0.9);
        let pause = random.between(-1e-4, 1e-4) * random.between(0.0, 1.0).powi(4);
        for (last, going_on) in [(-0.5, true), (0.5, false)] {
            let (mut position, mut room, mut entries) =
                (here.transform_point3(foot.extend(0.5)), here, vec![]);
            for z in [pause, pause, last] {
                let mut walk = network.walk(position, room.transform_point3(foot.extend(z)));
                entries.extend(walk.by_ref().map(|hop| hop.passage.entry));
                (position, room) = (walk.end(), walk.mapping().affine(room));
            }
            match going_on {
                true => assert_eq!(entries, [0]),
                false => assert!(entries.is_empty() || entries == [0, 1], "{entries:?}"),
            }
        }
    });
}

#[test]
fn portal_that_sweeps_over_a_resting_point_is_crossed() {
    let at = |z| door(Affine3A::from_translation(Vec3::Z * z));
    let exit = door(Affine3A::from_translation(Vec3::X * 50.0));
    let network: Network<u8> =
        [Passage::new((0, at(0.25).moved_from(&at(-0.75))), (1, exit))].into_iter().collect();
    let mut walk = network.walk(Vec3::ZERO, Vec3::ZERO);
    assert_eq!(walk.next().map(|hop| hop.fraction), Some(0.75));
    assert_near(walk.finish().end(), Vec3::new(50.0, 0.0, 0.25), 1e-5);
}

#[test]
fn retracing_goes_back_through_a_one_way_exit() {
    for_seeds(100, |random| {
        let passage = random.passage(0, 50.0);
        let exit = passage.exit_opening();
        let (start, end) = (exit.centre() + exit.normal(), exit.centre() - exit.normal());
        let (expected, ways_back) = (passage.mapping().inverse().point(end), [passage.reversed()]);
        let network: Network<u32> = [passage].into_iter().collect();
        assert_eq!(network.walk(start, end).count(), 0);
        assert_near(network.walk(start, end).retracing(&ways_back).finish().end(), expected, 1e-4);
    });
}
