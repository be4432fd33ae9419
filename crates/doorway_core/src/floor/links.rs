//! Fits portals into a floor.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    Cell, Door, Floor, SEAM, Spot, Stature, at_height,
    estimate::Rooms,
    polygon::{self, Edge, Line, Polygon},
    sill::{MAX_TILT, Sill},
};
use crate::{Mapping, Network, Opening, Passage, bvh::Bounds};

/// The farthest that a walker lets itself fall out of a portal, in metres.
const MAX_FALL: f32 = 50.0;
/// The cosine of the largest tilt that a walker walks on with.
const UPRIGHT: f32 = 0.95;

/// A way from one point of a floor to another that is no portal, such as a jump or a ladder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leap {
    /// Where it starts.
    pub from: Vec3,
    /// Where it ends.
    pub to: Vec3,
    /// What it costs, in metres of walking.
    pub cost: f32,
    /// Which walkers may take it.
    pub kind: usize,
}

/// What is behind a door that does not lead next door.
#[derive(Clone, Debug)]
pub(super) enum Link<K> {
    /// A portal that is walked through.
    Gate(Gate<K>),
    /// A portal that is fallen into or out of. It has no sill if it is in the floor.
    Drop {
        entry: K,
        sill: Option<Sill>,
        centre: Vec3,
        width: f32,
        scale: f32,
        landing: Vec3,
        fall: f32,
    },
    Leap(Leap),
}

#[derive(Clone, Debug)]
pub(super) struct Gate<K> {
    pub entry: K,
    pub mapping: Mapping,
    pub sills: [Sill; 2],
}

impl<K> Gate<K> {
    pub fn onward(&self, point: Vec2) -> Vec2 {
        self.sills[1].world(-self.sills[0].local(point) * self.mapping.scale())
    }

    pub fn back(&self, point: Vec2) -> Vec2 {
        self.sills[0].world(-self.sills[1].local(point) / self.mapping.scale())
    }

    /// The part of a door that a walker fits through.
    pub fn narrowed(&self, ends: Edge, stature: Stature) -> Option<Edge> {
        let ([entry, exit], scale) = (&self.sills, self.mapping.scale());
        let ends = entry.between(entry.room_for(stature, ends[0].y), ends)?;
        let [low, high] = exit.room_for(stature.scaled(scale), self.mapping.point(ends[0]).y);
        entry.between([-high / scale, -low / scale], ends)
    }
}

impl<K: Copy + Ord> Floor<K> {
    /// This floor with the portals of a network in it. It keeps walkers up to the `largest` clear of
    /// their rims.
    #[must_use]
    pub fn with_portals(&self, network: &Network<K>, largest: Stature, leaps: &[Leap]) -> Self {
        let passages = || network.passages().iter().filter(|passage| !passage.is_mirror());
        let ends = passages().flat_map(|passage| {
            [(passage.entry, passage.entry_opening()), (passage.exit, passage.exit_opening())]
        });
        let ends: BTreeMap<_, _> = ends.collect();

        let mut pieces = BTreeMap::<usize, Vec<Polygon>>::new();
        let whole = |cell: usize| vec![self.cells[cell].polygon.clone()];
        for (opening, sill) in ends.values().filter_map(|&end| Some((end, Sill::of(end)?))) {
            for cell in self.beside(opening, largest) {
                let necks = sill.necks(&self.cells[cell], largest);
                pieces.entry(cell).or_insert_with(|| whole(cell)).extend(necks);
            }
        }
        for (&portal, opening) in &ends {
            let (sill, pit) = (Sill::of(opening), network.get(portal).and(pit(opening, largest)));
            let holes: Vec<_> =
                sill.iter().flat_map(|sill| sill.posts(largest)).chain(pit).collect();
            for cell in self.beside(opening, largest).filter(|_| !holes.is_empty()) {
                let pieces = pieces.entry(cell).or_insert_with(|| whole(cell));
                if let Some(sill) = &sill {
                    let near = Bounds::around(opening.corners()).grown(SEAM);
                    let is_crossed = |piece: &Polygon| {
                        let Bounds { min, max } = piece.bounds();
                        min.xz().cmple(near.max.xz()).all() && max.xz().cmpge(near.min.xz()).all()
                    };
                    let (crossed, clear): (Vec<_>, _) = pieces.drain(..).partition(is_crossed);
                    *pieces = clear;
                    pieces.extend(crossed.iter().flat_map(|piece| piece.split(&sill.line)));
                }
                for hole in &holes {
                    *pieces = pieces.iter().flat_map(|piece| piece.without(hole)).collect();
                }
            }
        }

        let mut floor = self.replacing(pieces);
        passages().for_each(|passage| floor.close_behind(passage.entry_opening(), largest));
        passages()
            .for_each(|passage| floor.link(passage, network.get(passage.exit).is_none(), largest));
        leaps.iter().for_each(|leap| _ = floor.add_leap(leap, largest));
        floor.rooms = Rooms::of(&floor);
        floor
    }

    /// The cells on which a walker may touch an opening.
    fn beside(&self, opening: &Opening, stature: Stature) -> impl Iterator<Item = usize> {
        let Bounds { min, max } = Bounds::around(opening.corners());
        let heights = match Sill::of(opening) {
            Some(_) => min.y - stature.height..=max.y,
            None => min.y - stature.radius..=max.y + stature.radius,
        };
        let region = Bounds { min: min.with_y(*heights.start()), max }.grown(stature.reach());
        let centre = opening.centre().xz();
        self.near(region)
            .filter(move |&cell| heights.contains(&self.cells[cell].polygon.nearest(centre).y))
    }

    fn replacing(&self, pieces: BTreeMap<usize, Vec<Polygon>>) -> Self {
        let (mut cells, mut stale) = (self.cells.clone(), Vec::new());
        for (cell, pieces) in pieces {
            stale.extend(std::mem::take(&mut cells[cell]).doors.iter().map(|door| door.to));
            cells.extend(pieces.into_iter().map(|polygon| Cell { polygon, doors: Vec::new() }));
        }
        stale.extend(self.cells.len()..cells.len());
        let mut floor = Self::of(cells);
        floor.join(&stale);
        floor
    }

    /// Nothing walks from the front of an entry to what lies behind it.
    fn close_behind(&mut self, entry: &Opening, stature: Stature) {
        let Some(sill) = Sill::of(entry) else { return };
        for cell in Vec::from_iter(self.beside(entry, stature)) {
            let doors = &mut self.cells[cell].doors;
            doors.retain(|door| sill.threshold(door.ends).is_none());
            // One who comes through from behind may turn round anywhere, and go in.
            let from_behind =
                doors.extract_if(.., |door| sill.threshold([door.ends[1], door.ends[0]]).is_some());
            let turning: Vec<_> = from_behind.flat_map(Door::for_turning_round).collect();
            doors.extend(turning);
        }
    }

    /// The edges along which cells end at the front of an opening, or round a pit.
    fn thresholds(&self, opening: &Opening, stature: Stature) -> Vec<(usize, Edge)> {
        let (sill, pit) = (Sill::of(opening), pit(opening, stature));
        let threshold = |edge: Edge| match (&sill, pit) {
            (Some(sill), _) => sill.threshold(edge),
            (_, Some(pit)) => {
                let rim = pit.iter().try_fold(edge, |edge, side| side.shifted(-SEAM).clip(edge));
                rim.filter(|&rim| polygon::length(rim) > 4.0 * SEAM)
            }
            _ => None,
        };
        let edges = |cell: usize| self.cells[cell].polygon.edges().map(move |edge| (cell, edge));
        let edges = self.beside(opening, stature).flat_map(edges);
        edges.filter_map(|(cell, edge)| Some((cell, threshold(edge)?))).collect()
    }

    fn link(&mut self, passage: &Passage<K>, is_one_way: bool, stature: Stature) {
        let (entry, exit, mapping) =
            (passage.entry_opening(), passage.exit_opening(), passage.mapping());
        let mut starts = self.thresholds(entry, stature);
        if let (Some(from), Some(to), true) =
            (Sill::of(entry), Sill::of(exit), mapping.direction(Vec3::Y).y > UPRIGHT)
        {
            let gate = Gate { entry: passage.entry, mapping, sills: [from, to] };
            let (ends, link) = (self.thresholds(exit, stature), Some(self.links.len()));
            let step = stature.radius * mapping.scale().max(1.0);
            starts.retain(|&(cell, edge)| {
                let rise = |other: Edge| other[0].y - mapping.point(edge[0]).y;
                let level = ends.iter().filter(|(_, other)| rise(*other).abs() <= step);
                let gates = level.filter_map(|&(to, other)| {
                    let other = other.map(|end| at_height(gate.back(end.xz()), 0.0));
                    Some(Door::new(Line::along(edge).overlap(edge, other)?, to, link))
                });
                // Nor is an exit felt that leads nowhere.
                match is_one_way {
                    true => self.cells[cell].doors.extend(gates.flat_map(Door::for_turning_round)),
                    false => self.cells[cell].doors.extend(gates),
                }
                ends.iter().all(|&(_, other)| rise(other) < -step)
            });
            self.links.push(Link::Gate(gate));
        }

        let (sill, scale) = (Sill::of(entry), mapping.scale());
        let Some(landing) = self.landing(exit, stature).filter(|_| !starts.is_empty()) else {
            return;
        };
        for (cell, ends) in starts {
            self.cells[cell].doors.push(Door::new(ends, landing.cell, Some(self.links.len())));
        }
        self.links.push(Link::Drop {
            entry: passage.entry,
            sill,
            centre: entry.centre(),
            width: entry.size().min_element().min(exit.size().min_element() / scale),
            scale,
            landing: landing.point,
            fall: landing.point.distance(exit.centre()),
        });
    }

    /// Where a walker comes down that falls out of an exit.
    fn landing(&self, exit: &Opening, stature: Stature) -> Option<Spot> {
        let beside_pit = if exit.normal().y > MAX_TILT { exit.size().length() / 2.0 } else { 0.0 };
        let top = exit.centre() + exit.normal() * stature.reach();
        self.nearest(top, stature.reach() + beside_pit, MAX_FALL)
    }

    fn add_leap(&mut self, leap: &Leap, stature: Stature) -> Option<()> {
        let (from, to) = (self.spot(leap.from, stature)?, self.spot(leap.to, stature)?);
        let door = Door::new([from.point; 2], to.cell, Some(self.links.len()));
        self.cells[from.cell].doors.push(door);
        self.links.push(Link::Leap(Leap { from: from.point, to: to.point, ..*leap }));
        Some(())
    }
}

/// What keeps a walker out of an opening that faces up.
fn pit(opening: &Opening, stature: Stature) -> Option<[Line; 8]> {
    let axis = (opening.rotation() * Vec3::X).xz().normalize_or(Vec2::X);
    (opening.normal().y > MAX_TILT)
        .then(|| polygon::octagon(&Vec::from_iter(opening.corners()), axis, stature.radius))
}
