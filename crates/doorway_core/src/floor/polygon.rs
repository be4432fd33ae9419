//! Convex polygons and lines as seen from above. Corners keep their heights.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{SEAM, at_height};
use crate::{bvh::Bounds, cut_polygon};

/// Corners nearer together than this many metres are one, and a polygon thinner is none.
const SLIVER: f32 = 1e-3;

pub(super) type Edge = [Vec3; 2];

/// A line with an inner side.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub origin: Vec2,
    /// A unit vector to the inner side.
    pub normal: Vec2,
}

impl Line {
    /// Its inner side is that of the polygon which has this edge.
    pub fn along([a, b]: Edge) -> Self {
        Self { origin: a.xz(), normal: (b - a).xz().perp().normalize_or_zero() }
    }

    pub fn height(&self, point: Vec3) -> f32 {
        self.normal.dot(point.xz() - self.origin)
    }

    pub fn flipped(&self) -> Self {
        Self { normal: -self.normal, ..*self }
    }

    pub fn shifted(&self, inwards: f32) -> Self {
        Self { origin: self.origin + self.normal * inwards, ..*self }
    }

    /// The part of an edge on the inner side.
    pub fn clip(&self, [a, b]: Edge) -> Option<Edge> {
        let (from, to) = (self.height(a), self.height(b));
        let meeting = || a.lerp(b, from / (from - to));
        match (from >= 0.0, to >= 0.0) {
            (true, true) => Some([a, b]),
            (true, false) => Some([a, meeting()]),
            (false, true) => Some([meeting(), b]),
            (false, false) => None,
        }
    }

    /// The part of `edge`, which lies along this line, that `other` runs back along.
    pub fn overlap(&self, edge: Edge, other: Edge) -> Option<Edge> {
        let along = -self.normal.perp();
        let from = Self { origin: other[1].xz(), normal: along };
        let to = Self { origin: other[0].xz(), normal: -along };
        let ends = to.clip(from.clip(edge)?)?;
        let is_on = |end: &Vec3| Self::along(other).height(*end).abs() < SEAM;
        let is_opposed = Self::along(other).normal.dot(self.normal) < -0.99;
        (is_opposed && ends.iter().all(is_on) && length(ends) > SLIVER).then_some(ends)
    }
}

pub(super) fn length([a, b]: Edge) -> f32 {
    a.xz().distance(b.xz())
}

pub(super) fn nearest_on([a, b]: Edge, point: Vec2) -> Vec3 {
    let along = (b - a).xz();
    let share = (point - a.xz()).dot(along) / along.length_squared().max(f32::MIN_POSITIVE);
    a.lerp(b, share.clamp(0.0, 1.0))
}

/// The point of an edge by which the way from one point to another is shortest.
pub(super) fn shortest_by(edge: Edge, from: Vec2, to: Vec2) -> Vec3 {
    let line = Line::along(edge);
    let [before, after] = [from, to].map(|end| line.height(at_height(end, 0.0)).abs());
    nearest_on(edge, from.lerp(to, before / (before + after).max(f32::MIN_POSITIVE)))
}

/// The sides of an octagon round some points, `margin` clear of them. One side faces `axis`.
pub(super) fn octagon(points: &[Vec3], axis: Vec2, margin: f32) -> [Line; 8] {
    [0u8, 4, 2, 6, 1, 3, 5, 7].map(|side| {
        let normal = axis.rotate(Vec2::from_angle(f32::from(side) * std::f32::consts::FRAC_PI_4));
        let line = Line { origin: points[0].xz(), normal };
        line.shifted(points.iter().map(|&point| line.height(point)).fold(0.0, f32::min) - margin)
    })
}

/// Its inner side is to the left of each edge.
#[derive(Clone, Debug, Default)]
pub(super) struct Polygon(Vec<Vec3>);

impl Polygon {
    pub fn new(mut corners: Vec<Vec3>) -> Option<Self> {
        corners.dedup_by(|a, b| length([*a, *b]) < SLIVER);
        let first = *corners.first()?;
        corners.pop_if(|last| length([first, *last]) < SLIVER);
        let mut polygon = Self(corners);
        let area: f32 =
            polygon.edges().map(|[a, b]| (a - first).xz().perp_dot((b - first).xz())).sum();
        if area < 0.0 {
            polygon.0.reverse();
        }
        (area.abs() > SLIVER * polygon.edges().map(length).sum::<f32>()).then_some(polygon)
    }

    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        self.0.iter().zip(self.0.iter().cycle().skip(1)).map(|(&a, &b)| [a, b])
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.0.iter().copied())
    }

    pub fn middle(&self) -> Vec3 {
        self.0[0]
            + self.0.iter().map(|&corner| corner - self.0[0]).sum::<Vec3>() / self.0.len() as f32
    }

    pub fn nearest(&self, point: Vec2) -> Vec3 {
        let flat = at_height(point, 0.0);
        if !self.0.is_empty()
            && self.edges().all(|[a, b]| (b - a).xz().perp_dot((flat - a).xz()) >= 0.0)
        {
            return at_height(point, self.height_at(point));
        }
        let on_edges = self.edges().map(|edge| nearest_on(edge, point));
        let gap = |on_edge: &Vec3| on_edge.xz().distance_squared(point);
        on_edges.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(Vec3::NAN)
    }

    /// The inner angle at a point of the outline, unless several corners are there.
    pub fn angle_at(&self, point: Vec3) -> Option<f32> {
        let count = self.0.len();
        let mut there = (0..count).filter(|&corner| length([self.0[corner], point]) < SEAM);
        let Some(corner) = there.next() else { return Some(std::f32::consts::PI) };
        let [next, last] =
            [1, count - 1].map(|step| (self.0[(corner + step) % count] - self.0[corner]).xz());
        there.next().is_none().then(|| next.perp_dot(last).atan2(next.dot(last)).abs())
    }

    fn height_at(&self, point: Vec2) -> f32 {
        let first = self.0[0];
        let normal: Vec3 = self.edges().map(|[a, b]| (a - first).cross(b - first)).sum();
        let middle = self.middle();
        middle.y - normal.xz().dot(point - middle.xz()) / normal.y
    }

    fn inside(&self, line: &Line) -> Option<Self> {
        Self::new(cut_polygon(&self.0, |corner| line.height(corner)).into_vec())
    }

    /// The parts on both sides of a line.
    pub fn split(&self, line: &Line) -> Vec<Self> {
        self.inside(line).into_iter().chain(self.inside(&line.flipped())).collect()
    }

    /// The parts outside a convex hole.
    pub fn without(&self, hole: &[Line]) -> Vec<Self> {
        let mut outside = Vec::new();
        let inside = hole.iter().try_fold(self.clone(), |rest, side| {
            outside.extend(rest.inside(&side.flipped()));
            rest.inside(side)
        });
        if inside.is_some() { outside } else { vec![self.clone()] }
    }
}
