//! Ways over rooms of square tiles, against a search that knows nothing of cells or windows.

use doorway_core::{Aperture, Floor, Network, Opening, Passage, Stature, StepKind};
use glam::{Affine3A, IVec2, Quat, Vec2, Vec3, Vec3Swizzles};

use crate::random::{Random, for_seeds};

const SIDE: i32 = 8;
const ANT: Stature = Stature { radius: 0.07, height: 1.0 };
const DOOR: Vec2 = Vec2::new(1.0, 2.0);

struct Maze {
    tiles: Vec<IVec2>,
    network: Network<usize>,
}

fn on_floor(point: Vec2) -> Vec3 {
    Vec3::new(point.x, 0.0, point.y)
}

impl Maze {
    /// Three rooms, and portals on the edges of any tiles: on walls, or standing free.
    fn new(random: &mut Random) -> Self {
        let grid = (0..3 * SIDE * SIDE)
            .map(|tile| IVec2::new(tile / SIDE + 5 * (tile / SIDE / SIDE), tile % SIDE));
        // No two walls touch at a corner alone, where a grid would slip through.
        let mut walls: Vec<IVec2> = Vec::new();
        let mut is_floor = |tile: &IVec2| {
            let is_wall = random.between(0.0, 1.0) < 0.35
                && walls.iter().all(|wall| (wall - tile).abs() != IVec2::ONE);
            walls.extend(is_wall.then_some(tile));
            !is_wall
        };
        let tiles: Vec<_> = grid.filter(&mut is_floor).collect();
        let mut taken: Vec<IVec2> = Vec::new();
        let mut opening = |random: &mut Random| loop {
            let tile = tiles[random.between(0.0, tiles.len() as f32 - 0.01) as usize];
            if taken.iter().all(|other| other.chebyshev_distance(tile) > 1) {
                taken.push(tile);
                let turn = Quat::from_rotation_y(
                    random.between(0.0, 4.0).floor() * std::f32::consts::FRAC_PI_2,
                );
                let centre = on_floor(tile.as_vec2() + 0.5) + turn * Vec3::new(0.0, 1.0, -0.5);
                break Opening::new(
                    Aperture::rectangle(DOOR).unwrap(),
                    Affine3A::from_rotation_translation(turn, centre),
                )
                .unwrap();
            }
        };
        let mut passages = Vec::new();
        for pair in 0..6 {
            let there = Passage::new((2 * pair, opening(random)), (2 * pair + 1, opening(random)));
            passages.extend((pair != 0).then(|| there.reversed()));
            passages.push(there);
        }
        Self { tiles, network: passages.into_iter().collect() }
    }

    fn floor(&self) -> Floor<usize> {
        let square = |tile: &IVec2| {
            [[0, 0], [1, 0], [1, 1], [0, 1]]
                .map(|corner| on_floor((tile + IVec2::from(corner)).as_vec2()))
                .into()
        };
        Floor::new(self.tiles.iter().map(square)).with_portals(&self.network, ANT, &[])
    }

    /// Dijkstra over a fine grid, with long moves in many directions that walk through portals.
    fn lengths_from(&self, start: IVec2) -> impl Fn(IVec2) -> Option<f32> {
        let moves: Vec<_> = (0..81).map(|index| IVec2::new(index % 9 - 4, index / 9 - 4)).collect();
        let tiles: std::collections::HashSet<_> = self.tiles.iter().collect();
        let mut lengths = std::collections::HashMap::new();
        let mut open = std::collections::BinaryHeap::from([(0, start.to_array())]);
        while let Some((minus, node)) = open.pop() {
            let (node, length) = (IVec2::from(node), f32::from_bits(-minus as u32));
            if *lengths.entry(node).or_insert(length) < length {
                continue;
            }
            for step in
                moves.iter().filter(|step| (2..5).all(|factor| **step % factor != IVec2::ZERO))
            {
                let (from, by) = (place(node) + Vec3::Y, on_floor(step.as_vec2() / FINE));
                let end = |aside: Vec3, share: f32| {
                    self.network.walk(from + aside, from + aside + by * share).finish().end().xz()
                };
                let next = (end(Vec3::ZERO, 1.0) * FINE).floor().as_ivec2();
                // Both of its shoulders stay on the floor, and come out at the same place.
                let shoulder = by.normalize().cross(Vec3::Y) * ANT.radius;
                let is_clear = || {
                    let is_on_floor = |part: u8| {
                        [shoulder, -shoulder].iter().all(|&aside| {
                            tiles.contains(&end(aside, f32::from(part) / 16.0).floor().as_ivec2())
                        })
                    };
                    end(shoulder, 1.0).distance(end(-shoulder, 1.0)) < 0.15
                        && (1..=16).all(is_on_floor)
                };
                let total = length + by.length();
                if lengths.get(&next).is_none_or(|&known| total < known) && is_clear() {
                    lengths.insert(next, total);
                    open.push((-(total.to_bits() as i32), next.to_array()));
                }
            }
        }
        move |node| lengths.get(&node).copied()
    }
}

/// Nodes of the grid to a metre.
const FINE: f32 = 6.0;

fn place(node: IVec2) -> Vec3 {
    on_floor((node.as_vec2() + 0.5) / FINE)
}

#[test]
fn ways_can_be_walked_and_are_no_longer_than_a_grid_search_finds() {
    let (mut crossings, mut unreachable) = (0, 0);
    for_seeds(20, |random| {
        let maze = Maze::new(random);
        let (floor, middle) = (maze.floor(), |tile: IVec2| tile * FINE as i32 + 2);
        let start = middle(maze.tiles[40]);
        let searched = maze.lengths_from(start);
        for goal in maze.tiles.iter().copied().map(middle) {
            let Some(way) = floor.way([place(start), place(goal)], ANT, |_| true) else {
                unreachable += 1;
                assert!(searched(goal).is_none(), "no way to {goal}");
                continue;
            };
            let (mut at, mut walked) = (place(start), 0.0);
            for step in way.steps() {
                let [from, to] =
                    [at.lerp(step.point, 0.01), at.lerp(step.point, 0.99)].map(|end| end + Vec3::Y);
                assert!(
                    from.distance(to) < 0.05 || maze.network.walk(from, to).next().is_none(),
                    "a portal is in the way: {way:?}"
                );
                for share in [0.1, 0.3, 0.5, 0.7, 0.9] {
                    let point = at.lerp(step.point, share).xz();
                    assert!(
                        maze.tiles
                            .iter()
                            .any(|tile| (point - tile.as_vec2() - 0.5).abs().max_element() < 0.502),
                        "{point} is in a wall"
                    );
                }
                walked += at.distance(step.point);
                at = step.point;
                if let StepKind::Gate { mapping, .. } = step.kind {
                    (at, crossings) = (mapping.point(at), crossings + 1);
                }
            }
            let length = way.length_from(place(start));
            assert!(
                (walked - length).abs() < 0.05 && at.distance(place(goal)) < 1e-3,
                "{walked} is not {length}: {way:?}"
            );
            // The grid cuts closer round a rim than a radius.
            assert!(
                length - ANT.radius <= 1.03 * searched(goal).unwrap(),
                "{length} against {:?} to {goal}: {way:?}",
                searched(goal)
            );
        }
    });
    assert!(
        crossings > 500 && unreachable < 1000,
        "{crossings} crossings, {unreachable} goals out of reach"
    );
}
