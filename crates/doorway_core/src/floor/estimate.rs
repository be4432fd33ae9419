//! A lower bound on the rest of a way, which steers the search. A straight line to the goal is no
//! such bound, since a portal that lies away from the goal may be a short cut.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::{Vec2, Vec3Swizzles};

use super::{
    Floor, Link, Spot, at_height,
    polygon::{Edge, Line, length, nearest_on, shortest_by},
};

/// The parts of a floor that hang together without links, and the links between them.
#[derive(Clone, Debug, Default)]
pub(super) struct Rooms {
    of_cell: Vec<usize>,
    hops: Vec<Hop>,
    /// For each room, the hops that start there and those that end there.
    leaving: Vec<Vec<usize>>,
    arriving: Vec<Vec<usize>>,
    /// A walker that grows covers ground faster, by as much as it likes.
    can_grow: bool,
}

/// All the doors of one link from one room to another.
#[derive(Clone, Copy, Debug)]
struct Hop {
    link: usize,
    from: Patch,
    to: Patch,
}

/// A stretch of a line in a room.
#[derive(Clone, Copy, Debug)]
struct Patch {
    room: usize,
    ends: Edge,
}

impl Patch {
    fn gap(&self, other: &Self) -> f32 {
        let from =
            |a: &Self, b: &Self| a.ends.map(|end| length([end, nearest_on(b.ends, end.xz())]));
        let cuts = |a: &Self, b: &Self| {
            a.ends.map(|end| Line::along(b.ends).height(end)).iter().product::<f32>() < 0.0
        };
        let gaps = [from(self, other), from(other, self)];
        if cuts(self, other) && cuts(other, self) {
            0.0
        } else {
            gaps.as_flattened().iter().copied().fold(f32::MAX, f32::min)
        }
    }

    /// Takes in more of its line.
    fn widen(&mut self, other: &Self) {
        for end in other.ends {
            let wider = [self.ends, [self.ends[0], end], [self.ends[1], end]];
            self.ends = wider
                .into_iter()
                .max_by(|&a, &b| length(a).total_cmp(&length(b)))
                .unwrap_or(self.ends);
        }
    }
}

impl Rooms {
    pub fn of<K>(floor: &Floor<K>) -> Self {
        let mut leader: Vec<_> = (0..floor.cells.len()).collect();
        let find = |leader: &mut [usize], mut cell: usize| {
            while leader[cell] != cell {
                leader[cell] = leader[leader[cell]];
                cell = leader[cell];
            }
            cell
        };
        let doors = || {
            (0..)
                .zip(&floor.cells)
                .flat_map(|(from, cell)| cell.doors.iter().map(move |door| (from, door)))
        };
        for (from, door) in doors().filter(|(_, door)| door.link.is_none()) {
            let (a, b) = (find(&mut leader, from), find(&mut leader, door.to));
            leader[a] = b;
        }
        let of_cell: Vec<_> = (0..leader.len()).map(|cell| find(&mut leader, cell)).collect();

        let none = vec![Vec::new(); of_cell.len()];
        let mut rooms = Self { of_cell, leaving: none.clone(), arriving: none, ..Self::default() };
        for (from, door, link) in doors().filter_map(|(from, door)| Some((from, door, door.link?)))
        {
            let (start, end, scale) = match &floor.links[link] {
                Link::Gate(gate) => (
                    door.ends,
                    door.ends.map(|end| at_height(gate.onward(end.xz()), 0.0)),
                    gate.mapping.scale(),
                ),
                Link::Drop { sill: Some(_), landing, scale, .. } => {
                    (door.ends, [*landing; 2], *scale)
                }
                Link::Drop { centre, landing, scale, .. } => ([*centre; 2], [*landing; 2], *scale),
                Link::Leap(leap) => (door.ends, [leap.to; 2], 1.0),
            };
            let from = Patch { room: rooms.of_cell[from], ends: start };
            let to = Patch { room: rooms.of_cell[door.to], ends: end };
            rooms.add(Hop { link, from, to });
            rooms.can_grow |= scale > 1.0;
        }
        rooms
    }

    fn add(&mut self, hop: Hop) {
        let is_same = |&&other: &&usize| {
            (self.hops[other].link, self.hops[other].to.room) == (hop.link, hop.to.room)
        };
        match self.leaving[hop.from.room].iter().rev().find(is_same) {
            Some(&known) => {
                self.hops[known].from.widen(&hop.from);
                self.hops[known].to.widen(&hop.to);
            }
            None => {
                self.leaving[hop.from.room].push(self.hops.len());
                self.arriving[hop.to.room].push(self.hops.len());
                self.hops.push(hop);
            }
        }
    }
}

/// The bounds for one goal.
pub(super) struct Estimate<'a> {
    rooms: &'a Rooms,
    goal: Patch,
    /// From each hop on to the goal, as the crow flies within rooms.
    beyond: Vec<f32>,
}

impl<'a> Estimate<'a> {
    pub fn new(rooms: &'a Rooms, goal: Spot) -> Self {
        let goal = Patch { room: rooms.of_cell[goal.cell], ends: [goal.point; 2] };
        let mut beyond = vec![f32::INFINITY; rooms.hops.len()];
        // The bits of numbers that are not negative sort as the numbers do.
        let mut open = BinaryHeap::from([Reverse((0, None::<usize>))]);
        while let Some(Reverse((bits, hop))) = open.pop() {
            let cost = f32::from_bits(bits);
            if hop.is_some_and(|hop| cost > beyond[hop]) {
                continue;
            }
            let next = hop.map_or(&goal, |hop| &rooms.hops[hop].from);
            for &earlier in &rooms.arriving[next.room] {
                let cost =
                    cost + if rooms.can_grow { 0.0 } else { rooms.hops[earlier].to.gap(next) };
                if cost < beyond[earlier] {
                    beyond[earlier] = cost;
                    open.push(Reverse((cost.to_bits(), Some(earlier))));
                }
            }
        }
        Self { rooms, goal, beyond }
    }

    /// From `root` by way of an edge of a cell to the goal. It is infinite if there is no way.
    pub fn by(&self, root: Vec2, edge: Edge, cell: usize, scale: f32) -> f32 {
        let room = self.rooms.of_cell[cell];
        let hops = self.rooms.leaving[room]
            .iter()
            .map(|&hop| (&self.rooms.hops[hop].from, self.beyond[hop]));
        let ends = (room == self.goal.room).then_some((&self.goal, 0.0)).into_iter().chain(hops);
        ends.fold(f32::INFINITY, |best, (end, beyond)| {
            let cost = |length: f32| length / scale + beyond;
            let straight = cost(root.distance(nearest_on(end.ends, root).xz()));
            if straight >= best {
                return best;
            }
            let middle = end.ends[0].midpoint(end.ends[1]).xz();
            let bend = shortest_by(edge, root, middle).xz();
            best.min(
                straight.max(cost(
                    root.distance(bend) + bend.distance(middle) - length(end.ends) / 2.0,
                )),
            )
        })
    }
}
