//! Finds the truly shortest way, which bends only at the ends of doors.
//!
//! A *window* is all that lies in a straight line from the last bend, its *root*, through a row of
//! doors. A* widens windows from cell to cell, and starts a new one at each end of a door that one
//! touches. Through a portal the root is mapped, so the line goes on straight.

use std::{cmp::Reverse, collections::BinaryHeap, ops::RangeInclusive};

use glam::{Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::{
    Door, Floor, Link, SEAM, Spot, Stature, Step, StepKind, Way, at_height,
    estimate::Estimate,
    links::Gate,
    polygon::{self, Edge, Line},
};

/// A point this many metres outside a window is still in it.
const GRAZE: f32 = 1e-3;
/// A way takes a walker to no size beyond these, which also ends endless shrinking.
const SIZES: RangeInclusive<f32> = 0.01..=100.0;

/// Cycles of scaling portals offer ways without end. After this many windows, the best so far counts.
const MAX_WINDOWS: usize = 10_000;
const MAX_WINDOWS_PER_CELL: usize = 100;

#[derive(Clone, Copy)]
struct Window {
    cell: usize,
    /// The cell that it has come from on foot.
    from: Option<usize>,
    root: Vec2,
    /// Inward normals of lines through the root. A zero leaves that side open.
    sides: [Vec2; 2],
    /// The cost of the way to the root: its length, as if the walker had kept its size.
    cost: f32,
    scale: f32,
    /// The latest of the marks.
    trail: Option<usize>,
}

/// What a way has done, with the cost up to there.
enum Mark<'a, K> {
    Step(Vec3, StepKind<K>, f32),
    /// Where it crosses depends on where it goes on to.
    Gate {
        gate: &'a Gate<K>,
        ends: Edge,
        window: Window,
        bends: bool,
    },
}

/// The least costs so far at a door, for walkers of one size.
#[derive(Clone, Copy)]
struct Record {
    ends: [f32; 2],
    /// Enough to reach any point of it.
    anywhere: f32,
    has_root: bool,
}

struct Search<'a, K> {
    floor: &'a Floor<K>,
    stature: Stature,
    permits: &'a dyn Fn(&StepKind<K>) -> bool,
    estimate: Estimate<'a>,
    windows: Vec<Window>,
    open: BinaryHeap<Reverse<(u32, usize)>>,
    records: FxHashMap<(u32, u16, i16), Record>,
    marks: Vec<(Mark<'a, K>, Option<usize>)>,
}

impl<K: Copy> Floor<K> {
    /// The shortest way between two points, through the portals that the walker fits and that
    /// `permits` allows.
    ///
    /// A walker that has grown takes longer strides, so lengths count as they seem to it.
    pub fn way(
        &self,
        [from, to]: [Vec3; 2],
        stature: Stature,
        permits: impl Fn(&StepKind<K>) -> bool,
    ) -> Option<Way<K>> {
        let (start, goal) = (self.spot(from, stature)?, self.spot(to, stature)?);
        let mut search = Search {
            floor: self,
            stature,
            permits: &permits,
            estimate: Estimate::new(&self.rooms, goal),
            windows: Vec::new(),
            open: BinaryHeap::new(),
            records: FxHashMap::default(),
            marks: Vec::new(),
        };
        search.push(Window::all_round(start, 0.0, 1.0, None), [start.point; 2]);

        let mut best: Option<(f32, Window)> = None;
        while let Some(Reverse((bound, index))) = search.open.pop()
            && search.windows.len() < MAX_WINDOWS + MAX_WINDOWS_PER_CELL * self.cells.len()
            && best.is_none_or(|(cost, _)| f32::from_bits(bound) < cost - GRAZE)
        {
            let window = search.windows[index];
            let cost = window.cost_to(goal.point);
            if window.cell == goal.cell
                && window.holds(goal.point)
                && best.is_none_or(|best| cost < best.0)
            {
                best = Some((cost, window));
            }
            (0..)
                .zip(&self.cells[window.cell].doors)
                .for_each(|(index, door)| _ = search.pass(&window, index, door));
        }
        best.map(|(cost, window)| search.trace(window.trail, goal.point, cost))
    }
}

impl Window {
    fn all_round(Spot { cell, point }: Spot, cost: f32, scale: f32, trail: Option<usize>) -> Self {
        Self { cell, from: None, root: point.xz(), sides: [Vec2::ZERO; 2], cost, scale, trail }
    }

    fn cost_to(&self, point: Vec3) -> f32 {
        self.cost + self.root.distance(point.xz()) / self.scale
    }

    fn is_at(&self, point: Vec3) -> bool {
        self.root.distance_squared(point.xz()) < (2.0 * SEAM).powi(2)
    }

    fn holds(&self, point: Vec3) -> bool {
        self.is_at(point)
            || self.sides.iter().all(|side| side.dot(point.xz() - self.root) >= -GRAZE)
    }

    fn clip(&self, edge: Edge) -> Option<Edge> {
        self.sides
            .iter()
            .try_fold(edge, |edge, &normal| Line { origin: self.root, normal }.clip(edge))
    }

    /// To the left of the line to a point.
    fn left_of(&self, point: Vec3) -> Vec2 {
        (point.xz() - self.root).perp().normalize_or_zero()
    }
}

impl<'a, K: Copy> Search<'a, K> {
    fn push(&mut self, window: Window, by: Edge) {
        let bound = window.cost + self.estimate.by(window.root, by, window.cell, window.scale);
        if bound.is_finite() && SIZES.contains(&window.scale) {
            self.open.push(Reverse((bound.to_bits(), self.windows.len())));
            self.windows.push(window);
        }
    }

    fn mark(&mut self, mark: Mark<'a, K>, earlier: Option<usize>) -> Option<usize> {
        self.marks.push((mark, earlier));
        Some(self.marks.len() - 1)
    }

    fn record(&mut self, window: &Window, door: u16) -> &mut Record {
        let size = (window.scale.ln() * 16.0).round() as i16;
        let unknown = Record { ends: [f32::INFINITY; 2], anywhere: f32::INFINITY, has_root: false };
        self.records.entry((window.cell as u32, door, size)).or_insert(unknown)
    }

    fn pass(&mut self, window: &Window, index: u16, door: &Door) -> Option<()> {
        let stature = self.stature.scaled(window.scale);
        let (gate, ends) = match door.link.map(|link| &self.floor.links[link]) {
            None if window.from == Some(door.to) => return None,
            None => (None, door.ends),
            Some(Link::Gate(gate)) => (Some(gate), gate.narrowed(door.ends, stature)?),
            Some(link) => return self.jump(window, index, door, link),
        };
        let depth = Line::along(door.ends).height(at_height(window.root, 0.0));
        if depth < -SEAM {
            return None;
        }

        let may_bend = |&(end, point): &(usize, Vec3)| {
            window.is_at(point) || door.corners[end] && window.holds(point)
        };
        for (end, point) in ends.into_iter().enumerate().filter(may_bend) {
            let cost = window.cost_to(point);
            let record = self.record(window, index);
            if cost >= record.ends[end] - GRAZE / 10.0 || cost > record.anywhere + GRAZE {
                continue;
            }
            record.ends[end] = cost;
            // A shortest way bends only into the shadow of the end that it touches.
            let shadow = match window.is_at(point) {
                _ if door.allows_turning_round => Vec2::ZERO,
                true if window.sides[1] == Vec2::ZERO => window.sides[0],
                true => Vec2::ZERO,
                false => window.left_of(point) * [-1.0, 1.0][end],
            };
            let trail = match gate.is_some() || window.is_at(point) {
                true => window.trail,
                false => self.mark(Mark::Step(point, StepKind::Bend, cost), window.trail),
            };
            let bent =
                Window { root: point.xz(), sides: [shadow, Vec2::ZERO], cost, trail, ..*window };
            self.enter(bent, door, gate.map(|gate| (gate, ends, true)), [point; 2]);
        }

        let seen = window.clip(ends).filter(|&seen| polygon::length(seen) > 0.0)?;
        let nearest = polygon::nearest_on(seen, window.root);
        let sides = if depth > GRAZE / 10.0 {
            [window.left_of(seen[0]), -window.left_of(seen[1])]
        } else if window.is_at(nearest) && !ends.iter().any(|&end| window.is_at(end)) {
            // The root stands in this door.
            (!std::mem::replace(&mut self.record(window, index).has_root, true))
                .then_some(window.sides)?
        } else {
            return None;
        };
        let (cost, record) = (window.cost_to(nearest), self.record(window, index));
        if cost >= record.anywhere {
            return None;
        }
        let farthest = ends.map(|end| polygon::length([nearest, end]));
        record.anywhere = record.anywhere.min(cost + farthest[0].max(farthest[1]) / window.scale);
        self.enter(Window { sides, ..*window }, door, gate.map(|gate| (gate, ends, false)), seen);
        Some(())
    }

    /// Takes a window to the far side of a door.
    fn enter(
        &mut self,
        window: Window,
        door: &Door,
        gate: Option<(&'a Gate<K>, Edge, bool)>,
        by: Edge,
    ) {
        let Some((gate, ends, bends)) = gate else {
            return self.push(Window { cell: door.to, from: Some(window.cell), ..window }, by);
        };
        let [from, to] = [0, 1].map(|side| gate.sills[side].line.normal);
        let turn = -to.rotate(Vec2::new(from.x, -from.y));
        let beyond = Window {
            cell: door.to,
            from: None,
            root: gate.onward(window.root),
            sides: window.sides.map(|side| turn.rotate(side)),
            scale: window.scale * gate.mapping.scale(),
            trail: self.mark(Mark::Gate { gate, ends, window, bends }, window.trail),
            ..window
        };
        self.push(beyond, by.map(|end| at_height(gate.onward(end.xz()), 0.0)));
    }

    /// Leaves the floor, and starts afresh where that ends.
    fn jump(&mut self, window: &Window, index: u16, door: &Door, link: &Link<K>) -> Option<()> {
        let stature = self.stature.scaled(window.scale);
        let (brink, start, kind, landing, scale, extra) = match *link {
            Link::Drop { entry, ref sill, centre, width, scale, landing, fall } => {
                let ends = sill.as_ref().map_or(Some(door.ends), |sill| {
                    sill.between(sill.room_for(stature, door.ends[0].y), door.ends)
                });
                let seen = window.clip(ends.filter(|_| width > 2.0 * stature.radius)?)?;
                let brink = polygon::shortest_by(seen, window.root, centre.xz());
                let start = sill
                    .as_ref()
                    .map_or(centre.xz(), |sill| brink.xz() - sill.line.normal * stature.radius);
                (
                    brink,
                    at_height(start, brink.y),
                    StepKind::Drop(entry),
                    landing,
                    scale,
                    fall / scale,
                )
            }
            Link::Leap(leap) if window.holds(leap.from) => {
                (leap.from, leap.from, StepKind::Leap(leap.kind), leap.to, 1.0, leap.cost)
            }
            _ => return None,
        };
        let to_start = window.cost_to(brink) + polygon::length([brink, start]) / window.scale;
        let cost = to_start + extra.max(0.0) / window.scale;
        let best = &mut (self.permits)(&kind).then(|| self.record(window, index))?.anywhere;
        (cost < *best - GRAZE).then(|| *best = cost)?;

        let mut trail = window.trail;
        if to_start > window.cost_to(start) + GRAZE {
            trail = self.mark(Mark::Step(brink, StepKind::Bend, window.cost_to(brink)), trail);
        }
        trail = self.mark(Mark::Step(start, kind, to_start), trail);
        trail = self.mark(Mark::Step(landing, StepKind::Landing, cost), trail);
        let spot = Spot { cell: door.to, point: landing };
        self.push(Window::all_round(spot, cost, window.scale * scale, trail), [landing; 2]);
        Some(())
    }

    /// Follows the marks back from the goal.
    fn trace(&self, trail: Option<usize>, goal: Vec3, length: f32) -> Way<K> {
        let mut steps = vec![Step { point: goal, kind: StepKind::Goal, rest: 0.0 }];
        let mut ahead = goal.xz();
        for index in std::iter::successors(trail, |&index| self.marks[index].1) {
            let (point, kind, cost) = match self.marks[index].0 {
                Mark::Step(point, kind, cost) => {
                    ahead = point.xz();
                    (point, kind, cost)
                }
                Mark::Gate { gate, ends, window, bends } => {
                    ahead = if bends { window.root } else { gate.back(ahead) };
                    let point = polygon::shortest_by(ends, window.root, ahead);
                    let (entry, mapping, inwards) =
                        (gate.entry, gate.mapping, -gate.sills[0].line.normal);
                    (point, StepKind::Gate { entry, mapping, ends, inwards }, window.cost_to(point))
                }
            };
            steps.push(Step { point, kind, rest: length - cost });
        }
        Way { steps }
    }
}
