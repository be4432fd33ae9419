use bevy::prelude::*;
use bevy_landmass::prelude::*;

use super::{DOOR, RADIUS, Town};
use crate::support::{turned_round, twin::Joined};

const HALF: f32 = 5.0;
const WALL: f32 = 0.1;
/// Four rooms in a square, and so in a cycle. Each has a doorway to the next, this far off centre.
const ROOMS: [[f32; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
const OFF_CENTRE: [f32; 4] = [2.5, -1.0, -3.0, 0.5];
const PILLARS: [[f32; 2]; 2] = [[1.5, 1.0], [-2.0, -1.5]];

fn home(room: usize) -> Vec3 {
    Vec3::new(ROOMS[room % 4][0], 0.0, ROOMS[room % 4][1]) * 2.0 * HALF
}

/// Takes a room from where it is in the real house to where it is in this one.
fn moved(room: usize, joined: Joined) -> Transform {
    if joined == Joined::ByDoorways {
        return Transform::IDENTITY;
    }
    let turn = Quat::from_rotation_y(1.1 * (room % 4) as f32);
    let plot = 1.7 * home(3 * room + 1) + Vec3::Y * (room % 4) as f32;
    Transform::from_translation(plot).with_rotation(turn) * Transform::from_translation(-home(room))
}

fn house(joined: Joined) -> Town {
    let mut town = Town::new();
    let doorway = |room: usize| {
        let pose = Transform::from_translation(home(room).midpoint(home(room + 1)))
            .looking_at(home(room + 1), Vec3::Y);
        pose * Transform::from_xyz(OFF_CENTRE[room % 4], 1.2, 0.0)
    };
    for room in 0..4 {
        let site = moved(room, joined) * Transform::from_translation(home(room));
        town.block(site, [0.0, -0.1, 0.0], [2.0 * HALF, 0.2, 2.0 * HALF]);
        for [x, z] in PILLARS {
            town.block(site, [x, 1.5, z], [1.0, 3.0, 1.0]);
        }
        for side in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
            let wall = site * Transform::from_translation(side * HALF).looking_to(side, Vec3::Y);
            let mut doorways = [room, room + 3].into_iter().map(|door| {
                wall.compute_affine().inverse().transform_point3(doorway(door).translation)
            });
            let gap = doorways.find(|door| joined == Joined::ByDoorways && door.z.abs() < 0.01);
            let ends = gap.map_or([0.0; 2], |door| [door.x - 0.8, door.x + 0.8]);
            for [from, to] in [[-HALF, ends[0]], [ends[1], HALF]] {
                town.block(
                    wall,
                    [from.midpoint(to), 1.5, -WALL / 2.0 * f32::from(gap.is_none())],
                    [to - from, 3.0, WALL],
                );
            }
        }
        if joined != Joined::ByDoorways {
            let entry = town.world_mut().spawn((DOOR, moved(room, joined) * doorway(room))).id();
            let exit = town
                .world_mut()
                .spawn((DOOR, moved(room + 1, joined) * turned_round(doorway(room))))
                .id();
            (joined == Joined::ByPortals).then(|| town.link(entry, exit));
        }
    }
    town.bake(6.0);
    town
}

#[test]
fn walks_are_as_long_as_through_real_doorways() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut place = |room: usize| loop {
        let spot = (Vec2::new(random.f32(), random.f32()) * 2.0 - 1.0) * (HALF - 2.0 * RADIUS);
        if PILLARS.iter().all(|&pillar| (spot - Vec2::from(pillar)).abs().max_element() > 1.1) {
            break (room, home(room) + Vec3::new(spot.x, 0.0, spot.y));
        }
    };
    let pairs: Vec<_> =
        (0..210).map(|pair| [place(pair % 4), place((pair + 1 + pair / 4 % 3) % 4)]).collect();
    let ends =
        |pair: &[(usize, Vec3); 2], joined| pair.map(|(room, point)| moved(room, joined) * point);

    let [real, portals] = [Joined::ByDoorways, Joined::ByPortals].map(|joined| {
        let mut town = house(joined);
        Vec::from_iter(
            pairs
                .iter()
                .map(|pair| ends(pair, joined))
                .map(|[from, to]| town.distance_walked(from, to)),
        )
    });
    let errors = real.iter().zip(&portals).map(|(real, portals)| portals / real - 1.0);
    let (pair, worst) = errors.enumerate().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).unwrap();
    println!(
        "{:.2} % apart at worst, and {:.4} times as long in all",
        100.0 * worst,
        portals.iter().sum::<f32>() / real.iter().sum::<f32>()
    );
    assert!(
        worst.abs() < 0.03,
        "{:?} is {} m, and {} m with portals",
        pairs[pair],
        real[pair],
        portals[pair]
    );

    let mut control = house(Joined::NotAtAll);
    let [from, to] = ends(&pairs[0], Joined::NotAtAll);
    let agent = control.agent(from, to);
    control.ticks(4);
    assert_eq!(control.state(agent), AgentState::NoPath);
}
