//! The shortest ways on foot, over a navigation mesh and through portals.
//!
//! A floor is made of convex *cells* with *doors* between them. Portals reshape the cells round them
//! and add doors that lead elsewhere. All is worked out as seen from above, with +Y up.

mod estimate;
mod links;
mod polygon;
mod search;
mod sill;
mod way;

use glam::{Vec2, Vec3, Vec3Swizzles};
pub use links::Leap;
use links::Link;
use polygon::{Line, Polygon};
pub use way::{Step, StepKind, Way};

use crate::bvh::{Bounds, Bvh};

/// Edges this many metres apart are one edge. Separate meshes are joined over a gap of 1 cm.
const SEAM: f32 = 0.012;

/// The size of an upright capsule that walks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stature {
    /// Its radius, which is also the highest sill that it steps over.
    pub radius: f32,
    /// From its feet to its top.
    pub height: f32,
}

impl Stature {
    /// The same shape, `scale` times as large.
    #[must_use]
    pub fn scaled(self, scale: f32) -> Self {
        Self { radius: self.radius * scale, height: self.height * scale }
    }

    /// A baked mesh stops up to this far short of a wall: one radius, and the coarseness of baking.
    fn reach(self) -> f32 {
        2.75 * self.radius
    }
}

/// Where a walker's centre may go. `K` names a portal.
#[derive(Clone, Debug)]
pub struct Floor<K> {
    cells: Vec<Cell>,
    index: Bvh,
    links: Vec<Link<K>>,
    rooms: estimate::Rooms,
}

#[derive(Clone, Debug, Default)]
struct Cell {
    /// Empty once portals have cut the cell into others.
    polygon: Polygon,
    doors: Vec<Door>,
}

#[derive(Clone, Copy, Debug)]
struct Door {
    /// The right end and the left, to one who walks out.
    ends: [Vec3; 2],
    to: usize,
    link: Option<usize>,
    /// Whether a shortest way may bend at each end.
    corners: [bool; 2],
    /// Whether a way back through the same place leads somewhere else.
    allows_turning_round: bool,
}

/// A point of a cell.
#[derive(Clone, Copy, Debug)]
struct Spot {
    cell: usize,
    point: Vec3,
}

impl Door {
    fn new(ends: [Vec3; 2], to: usize, link: Option<usize>) -> Self {
        Self { ends, to, link, corners: [true; 2], allows_turning_round: false }
    }

    /// Ways bend only at the ends of doors, so this one gets more of them.
    fn for_turning_round(self) -> [Self; 4] {
        let ends =
            |start: f32| [start, start + 0.25].map(|share| self.ends[0].lerp(self.ends[1], share));
        [0.0, 0.25, 0.5, 0.75].map(|start| Self {
            allows_turning_round: true,
            ..Self::new(ends(start), self.to, self.link)
        })
    }
}

impl<K> Default for Floor<K> {
    fn default() -> Self {
        Self::new([])
    }
}

impl<K> Floor<K> {
    /// Joins convex polygons wherever their edges meet. Their corners may go either way round.
    pub fn new(polygons: impl IntoIterator<Item = Vec<Vec3>>) -> Self {
        let polygons = polygons.into_iter().filter_map(Polygon::new);
        let mut floor = Self::of(polygons.map(|polygon| Cell { polygon, doors: vec![] }).collect());
        floor.join(&Vec::from_iter(0..floor.cells.len()));
        floor.rooms = estimate::Rooms::of(&floor);
        floor
    }

    fn of(cells: Vec<Cell>) -> Self {
        let index = Bvh::new(cells.iter().map(|cell| cell.polygon.bounds()));
        Self { cells, index, links: Vec::new(), rooms: Default::default() }
    }

    /// The point of the floor that a walker at `point` stands on, or is just beside.
    pub fn under(&self, point: Vec3, stature: Stature) -> Option<Vec3> {
        self.spot(point, stature).map(|spot| spot.point)
    }

    fn spot(&self, point: Vec3, stature: Stature) -> Option<Spot> {
        self.nearest(
            point + Vec3::Y * stature.radius,
            stature.reach(),
            stature.height + stature.radius,
        )
    }

    /// The nearest spot within `reach` to the side of `top`, and `depth` below it.
    fn nearest(&self, top: Vec3, reach: f32, depth: f32) -> Option<Spot> {
        // A floor further down is taken only if the upper one is well to the side.
        const HEIGHT_WEIGHT: f32 = 0.1;
        let region = Bounds::around([top, top - Vec3::Y * depth]).grown(reach);
        let spots = self
            .near(region)
            .map(|cell| Spot { cell, point: self.cells[cell].polygon.nearest(top.xz()) });
        let aside = |spot: &Spot| spot.point.xz().distance(top.xz());
        let gap =
            |spot: &Spot| aside(spot) + HEIGHT_WEIGHT * (top.y - spot.point.y).min(reach * 9.0);
        spots
            .filter(|spot| aside(spot) <= reach && (0.0..=depth).contains(&(top.y - spot.point.y)))
            .min_by(|a, b| {
                (gap(a), -a.point.y)
                    .partial_cmp(&(gap(b), -b.point.y))
                    .unwrap_or(std::cmp::Ordering::Equal)
            })
    }

    fn near(&self, region: Bounds) -> impl Iterator<Item = usize> {
        self.index.search(move |boxes| boxes.overlaps(&region))
    }

    fn join(&mut self, cells: &[usize]) {
        cells.iter().for_each(|&cell| self.find_doors(cell));
        // A cell may also touch one of them at a corner alone.
        let mut touching: Vec<_> = cells
            .iter()
            .flat_map(|&cell| self.near(self.cells[cell].polygon.bounds().grown(SEAM)))
            .collect();
        touching.sort_unstable();
        touching.dedup();
        for cell in touching {
            for door in 0..self.cells[cell].doors.len() {
                self.cells[cell].doors[door].corners =
                    self.cells[cell].doors[door].ends.map(|end| self.is_corner(cell, end));
            }
        }
    }

    /// Whether the floor goes more than half way round a point, but not all the way.
    fn is_corner(&self, cell: usize, point: Vec3) -> bool {
        use std::f32::consts::{PI, TAU};
        const STRAIGHT: f32 = 2e-3;
        let (mut round, mut next) = (smallvec::SmallVec::<[_; 8]>::from_elem(cell, 1), 0);
        while let Some(&cell) = round.get(next) {
            for door in &self.cells[cell].doors {
                if door.ends.iter().any(|&end| polygon::length([end, point]) < SEAM)
                    && !round.contains(&door.to)
                {
                    round.push(door.to);
                }
            }
            next += 1;
        }
        let angle: Option<f32> =
            round.iter().map(|&cell| self.cells[cell].polygon.angle_at(point)).sum();
        angle.is_none_or(|angle| angle > PI + STRAIGHT && (angle - TAU).abs() > STRAIGHT)
    }

    fn find_doors(&mut self, cell: usize) {
        // Pieces of a cell that is not quite flat disagree on the height of their common edge.
        const MAX_STEP: f32 = 0.25;
        let mut doors = Vec::new();
        for edge in self.cells[cell].polygon.edges() {
            let line = Line::along(edge);
            for to in self.near(Bounds::around(edge).grown(MAX_STEP)).filter(|&to| to != cell) {
                let facing = self.cells[to].polygon.edges().filter_map(|other| {
                    let ends = line.overlap(edge, other)?;
                    let middle = ends[0].midpoint(ends[1]);
                    let there = polygon::nearest_on(other, middle.xz());
                    let meets = there.xz().distance(middle.xz()) < SEAM;
                    (meets && (there.y - middle.y).abs() < MAX_STEP).then_some(ends)
                });
                doors.extend(facing.map(|ends| Door::new(ends, to, None)));
            }
        }
        self.cells[cell].doors = doors;
    }
}

fn at_height(point: Vec2, y: f32) -> Vec3 {
    Vec3::new(point.x, y, point.y)
}
