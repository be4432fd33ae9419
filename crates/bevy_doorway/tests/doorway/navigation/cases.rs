use bevy::prelude::*;
use bevy_doorway::prelude::*;
use bevy_landmass::{UsingAnimationLink, prelude::*};

use super::{RADIUS, SPEED, TICK, Town};
use crate::support::{assert_near, crossings, yard::facing_up};

/// The middle of the second room.
const FAR: Vec3 = Vec3::new(20.0, 0.0, 0.0);

/// Two rooms, 10 m square.
fn two_rooms() -> Town {
    let mut town = Town::new();
    [Vec3::ZERO, FAR]
        .into_iter()
        .for_each(|middle| town.room(Transform::from_translation(middle), 5.0));
    town.bake(2.0);
    town
}

/// From the first room's north wall to the second's west wall.
fn with_doors() -> (Town, [Entity; 2]) {
    let mut town = two_rooms();
    let doors = [town.door(Vec3::NEG_Z * 5.0, 0.0), town.door(FAR - Vec3::X * 5.0, 1.0)];
    town.link(doors[0], doors[1]);
    (town, doors)
}

#[test]
fn an_agent_crosses_on_the_straight_line_at_full_speed() {
    let (mut town, [entry, _]) = with_doors();
    let (from, apparent_goal) = (Vec3::new(-1.7, 0.0, 1.0), Vec3::new(2.3, 0.0, -11.0));
    town.ticks(1);
    let mapping = town.world().resource::<Portals>().get(entry).unwrap().mapping();
    let agent = town.agent(from, mapping.point(apparent_goal));
    let straight = (apparent_goal - from).normalize() * SPEED;
    for velocity in town.arrive(agent) {
        let off = velocity.distance(straight).min(velocity.distance(mapping.velocity(straight)));
        assert!(off < 0.02 * SPEED, "{velocity} is not {straight}");
    }
    assert_eq!(crossings(&town).len(), 1);
    assert!(
        matches!(town.world().get(agent), Some(&AgentTarget3d::Point(goal)) if goal == mapping.point(apparent_goal))
    );
}

#[test]
fn a_portal_that_lies_away_from_the_goal_is_taken_if_it_is_shorter() {
    let mut town = two_rooms();
    let [behind, beside_goal] =
        [town.door(Vec3::new(-5.0, 0.0, 3.0), 1.0), town.door(Vec3::new(3.5, 0.0, -5.0), 0.0)];
    town.link(behind, beside_goal);
    let walked = town.distance_walked(Vec3::new(-3.0, 0.0, 3.0), Vec3::new(3.5, 0.0, -3.0));
    assert!((walked - 4.0).abs() < 0.05, "it walked {walked} m");
}

#[test]
fn a_new_way_is_found_within_two_ticks_and_none_is_reported() {
    let (mut town, [entry, exit]) = with_doors();
    let agent = town.agent(Vec3::ZERO, FAR);
    town.ticks(80);
    assert_eq!(town.portals_ahead(agent), [entry]);

    let other = town.door(Vec3::X * 5.0, -1.0);
    town.link(other, exit);
    town.ticks(2);
    assert_eq!(town.portals_ahead(agent), [other]);

    town.world_mut().entity_mut(other).unlink_portal();
    town.ticks(2);
    assert_eq!((town.state(agent), town.velocity(agent)), (AgentState::NoPath, Vec3::ZERO));

    town.link(other, exit);
    town.ticks(20);
    town.world_mut().get_mut::<Transform>(other).unwrap().translation.z = 3.0;
    town.arrive(agent);
    assert_eq!(crossings(&town).len(), 1);
}

#[test]
fn a_portal_that_slides_along_its_wall_is_caught() {
    let (mut town, [entry, _]) = with_doors();
    let agent = town.agent(Vec3::ZERO, FAR);
    for _ in 0..200 {
        town.world_mut().get_mut::<Transform>(entry).unwrap().translation.x += TICK;
        town.update();
    }
    assert_eq!(crossings(&town).len(), 1);
    town.arrive(agent);
}

#[test]
fn a_one_way_portal_is_one_way() {
    let (mut town, [_, exit]) = with_doors();
    town.world_mut().entity_mut(exit).remove::<LeadsTo>();
    let [there, back] =
        [town.agent(Vec3::ZERO, FAR + Vec3::Z * 3.0), town.agent(FAR - Vec3::Z * 3.0, Vec3::ZERO)];
    town.arrive(there);
    assert_eq!(town.state(back), AgentState::NoPath);
}

#[test]
fn a_free_standing_portal_is_walked_round_from_its_front_and_through_from_behind() {
    let mut town = two_rooms();
    let [entry, exit] = [town.door(Vec3::ZERO, 0.0), town.door(FAR, 0.0)];
    town.link(entry, exit);
    let round = town.distance_walked(Vec3::Z * 3.0, Vec3::NEG_Z * 3.0);
    assert!((6.35..6.6).contains(&round), "it walked {round} m");
    assert!(town.distance_walked(Vec3::NEG_Z * 3.0, Vec3::Z * 3.0) < 6.05);
    assert!(crossings(&town).is_empty());

    town.distance_walked(Vec3::NEG_Z * 3.0, FAR + Vec3::NEG_Z * 3.0);
    assert_eq!(crossings(&town).len(), 1);
}

#[test]
fn a_floor_portal_is_a_drop_if_it_helps_and_is_otherwise_walked_round() {
    let mut town = two_rooms();
    let pit = town.world_mut().spawn((Portal::ellipse(2.0, 2.0), facing_up(Vec3::ZERO))).id();
    let hatch = Transform::from_translation(FAR + Vec3::Y * 3.0).looking_to(Vec3::Y, Vec3::Z);
    let hatch = town.world_mut().spawn((Portal::ellipse(2.0, 2.0), hatch)).id();
    town.link(pit, hatch);

    let passer = town.agent(Vec3::Z * 4.0, Vec3::NEG_Z * 4.0);
    while town.state(passer) != AgentState::ReachedTarget {
        town.update();
        assert!(
            town.position(passer).length() > 1.0 + 0.9 * RADIUS,
            "it is at {}",
            town.position(passer)
        );
    }

    let [jumper, coward] = [-3.0, 3.0].map(|x| town.agent(Vec3::X * x, FAR + Vec3::X * 3.0));
    town.world_mut().get_mut::<Navigator>(coward).unwrap().takes_drops = false;
    town.ticks(100);
    assert_eq!((town.portals_ahead(jumper), town.state(coward)), (vec![pit], AgentState::NoPath));
    assert_near(town.position(jumper), Vec3::ZERO, 0.1);
}

#[test]
fn an_agent_takes_only_portals_that_it_fits_at_the_size_that_it_will_have() {
    let mut town = two_rooms();
    let resize = |town: &mut Town, portal: Entity, scale: Vec3| {
        let mut pose = town.world_mut().get_mut::<Transform>(portal).unwrap();
        (pose.scale, pose.translation.y) = (scale, 1.2 * scale.y);
    };
    let hatches = [town.door(Vec3::NEG_Z * 5.0, 0.0), town.door(FAR - Vec3::X * 5.0, 1.0)];
    town.link(hatches[0], hatches[1]);
    let agent = town.agent(Vec3::ZERO, FAR);
    for too_small in [Vec3::new(0.3, 1.0, 1.0), Vec3::new(1.0, 0.6, 1.0)] {
        hatches.into_iter().for_each(|hatch| resize(&mut town, hatch, too_small));
        town.ticks(3);
        assert_eq!(town.state(agent), AgentState::NoPath);
    }

    let [large, small] = [town.door(Vec3::X * 5.0, -1.0), town.door(Vec3::NEG_X * 5.0, 1.0)];
    resize(&mut town, small, Vec3::splat(0.6));
    town.link(large, small);
    town.ticks(2);
    assert_eq!(town.portals_ahead(agent), [large, hatches[0]]);
    town.arrive(agent);
    assert!((town.world().get::<AgentSettings>(agent).unwrap().radius - 0.6 * RADIUS).abs() < 1e-4);
}

#[test]
fn agents_that_meet_head_on_in_a_portal_pass_each_other() {
    for head_start in [0.0, 0.2, 0.5, 1.0] {
        let (mut town, [_, exit]) = with_doors();
        let ends = [Vec3::NEG_Z * head_start, FAR];
        let [a, b] = [town.agent(ends[0], ends[1]), town.agent(ends[1], ends[0])];
        let mut nearest = f32::MAX;
        for _ in 0..280 {
            town.update();
            let back = town.world().resource::<Portals>().get(exit).unwrap().mapping();
            let [a, b] = [a, b]
                .map(|agent| town.position(agent))
                .map(|at| if at.x > 10.0 { back.point(at) } else { at });
            nearest = nearest.min(a.distance(b));
        }
        assert_eq!([a, b].map(|agent| town.state(agent)), [AgentState::ReachedTarget; 2]);
        assert!(nearest > 1.9 * RADIUS, "they came within {nearest} m");
        assert_eq!(crossings(&town).len(), 2);
    }
}

#[test]
fn a_crowd_gets_through_both_ways() {
    let (mut town, _) = with_doors();
    let places = (0..9u8)
        .map(|place| Vec3::new(f32::from(place % 3) - 1.0, 0.0, f32::from(place / 3) - 1.0) * 2.0);
    let crowd: Vec<_> = places
        .flat_map(|place| [town.agent(place, FAR + place), town.agent(FAR + place, place)])
        .collect();
    town.ticks(1500);
    let waiting = crowd.iter().filter(|&&agent| town.state(agent) != AgentState::ReachedTarget);
    assert_eq!(waiting.map(|&agent| town.position(agent)).collect::<Vec<_>>(), []);
}

#[test]
fn an_agent_pursues_a_target_that_crosses() {
    let (mut town, _) = with_doors();
    let quarry = town.agent(Vec3::NEG_Z * 2.0, FAR + Vec3::new(3.0, 0.0, 3.0));
    let hunter = town.agent(Vec3::Z * 2.0, Vec3::ZERO);
    let close = bevy_landmass::TargetReachedCondition::Distance(Some(2.5));
    town.world_mut().entity_mut(hunter).insert((AgentTarget3d::Entity(quarry), close));
    let velocities = town.arrive(hunter);
    assert!(
        velocities.iter().all(|velocity| velocity.length() > 0.7 * SPEED),
        "{:.1?}",
        Vec::from_iter(velocities.iter().map(|velocity| velocity.length()))
    );
    assert_near(town.position(hunter), town.position(quarry), 2.55);
}

#[test]
fn the_games_own_animation_links_are_still_taken() {
    let mut town = two_rooms();
    let edge = |middle: Vec3| (middle - Vec3::Z, middle + Vec3::Z);
    let link = AnimationLink3d {
        start_edge: edge(Vec3::X * 4.0),
        end_edge: edge(FAR),
        kind: 0,
        cost: 1.0,
        bidirectional: false,
    };
    let archipelago_ref = ArchipelagoRef3d::new(town.archipelago);
    town.world_mut().spawn(AnimationLink3dBundle { link, archipelago_ref });
    let agent = town.agent(Vec3::ZERO, FAR + Vec3::X * 3.0);
    assert!((0..200).any(|_| {
        town.update();
        town.state(agent) == AgentState::ReachedAnimationLink
    }));
    town.world_mut().entity_mut(agent).insert((
        UsingAnimationLink,
        Teleported,
        Transform::from_translation(FAR),
    ));
    town.update();
    town.world_mut().entity_mut(agent).remove::<UsingAnimationLink>();
    town.arrive(agent);
}

#[test]
fn an_agent_with_no_speed_stays_where_it_is() {
    let (mut town, _) = with_doors();
    let agent = town.agent(Vec3::ZERO, FAR);
    town.world_mut().entity_mut(agent).insert(AgentSettings {
        radius: RADIUS,
        desired_speed: 0.0,
        max_speed: 0.0,
    });
    town.ticks(5);
    assert_eq!(town.position(agent), Vec3::ZERO);
}
