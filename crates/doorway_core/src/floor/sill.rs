//! Where an upright portal meets the floor.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    Cell, SEAM, Stature,
    polygon::{self, Edge, Line, Polygon},
};
use crate::Opening;

/// The sine of the largest tilt at which a portal is walked into, not fallen into.
pub(super) const MAX_TILT: f32 = 0.5;

#[derive(Clone, Debug)]
pub(super) struct Sill {
    /// Through the opening's centre. Its inner side is the front.
    pub line: Line,
    /// How far the opening reaches along the line, each way.
    span: [f32; 2],
    /// The sides of the aperture. In it, `x * along + y * height` is at most `z`.
    sides: Vec<Vec3>,
    centre_height: f32,
}

impl Sill {
    pub fn of(opening: &Opening) -> Option<Self> {
        let line =
            Line { origin: opening.centre().xz(), normal: opening.normal().xz().try_normalize()? };
        let along = super::at_height(line.normal.perp(), 0.0);
        let places = || opening.corners().map(|corner| (corner - opening.centre()).dot(along));
        let sides = opening.sides().map(|(outwards, distance)| {
            let outwards = opening.rotation() * outwards.extend(0.0);
            Vec3::new(outwards.dot(along), outwards.y, distance)
        });
        (opening.normal().y.abs() <= MAX_TILT).then(|| Self {
            line,
            span: [places().fold(0.0, f32::min), places().fold(0.0, f32::max)],
            sides: sides.collect(),
            centre_height: opening.centre().y,
        })
    }

    /// Along the line, and in front of it.
    pub fn local(&self, point: Vec2) -> Vec2 {
        let offset = point - self.line.origin;
        Vec2::new(self.line.normal.perp().dot(offset), self.line.normal.dot(offset))
    }

    pub fn world(&self, local: Vec2) -> Vec2 {
        self.line.origin + self.line.normal.perp() * local.x + self.line.normal * local.y
    }

    /// The part of an edge between two places along the line.
    pub fn between(&self, [low, high]: [f32; 2], edge: Edge) -> Option<Edge> {
        let across = Line { normal: self.line.normal.perp(), ..self.line };
        across.shifted(high).flipped().clip(across.shifted(low).clip(edge)?).filter(|_| low <= high)
    }

    /// The places along the line at which a walker on a floor at height `y` fits through.
    pub fn room_for(&self, Stature { radius, height }: Stature, y: f32) -> [f32; 2] {
        let top = (height - radius).max(radius);
        let [mut low, mut high] = self.span;
        // The lower of the capsule's spheres may step up by a radius.
        for centre in [(2.0 * radius).min(top), top].map(|up| y + up - self.centre_height) {
            for side in &self.sides {
                let room = side.z - radius - side.y * centre;
                match side.x {
                    x if x > 1e-4 => high = high.min(room / x),
                    x if x < -1e-4 => low = low.max(room / x),
                    _ if room < 0.0 => return [1.0, -1.0],
                    _ => {}
                }
            }
        }
        [low, high]
    }

    /// The part of a polygon's edge that lies in the opening, with the polygon in front of it.
    pub fn threshold(&self, edge: Edge) -> Option<Edge> {
        let is_on = |part: &Edge| part.iter().all(|&end| self.line.height(end).abs() < SEAM);
        let faces = Line::along(edge).normal.dot(self.line.normal) > 0.99;
        self.between(self.span, edge).filter(|part| faces && is_on(part))
    }

    /// Floor from where a cell stops short of the opening, up to it.
    pub fn necks(&self, cell: &Cell, stature: Stature) -> Vec<Polygon> {
        // The cosine beyond which an edge runs along the wall, and not along the side of a doorway.
        const HEAD_ON: f32 = 0.9;
        let is_wall = |&[a, b]: &Edge| {
            let gap = |ends| {
                polygon::length([polygon::nearest_on(ends, a.midpoint(b).xz()), a.midpoint(b)])
            };
            cell.doors.iter().all(|door| gap(door.ends) > SEAM / 4.0)
        };
        let neck = |edge: Edge| {
            let facing = Line::along(edge).normal.dot(self.line.normal);
            let inset = if facing > HEAD_ON { 0.0 } else { self.post_radius(stature) };
            let edge = self.between([self.span[0] + inset, self.span[1] - inset], edge)?;
            let [a, b] =
                self.line.shifted(stature.reach()).flipped().clip(self.line.clip(edge)?)?;
            let [c, d] = [b, a]
                .map(|end| super::at_height(self.world(self.local(end.xz()).with_y(0.0)), end.y));
            Polygon::new(vec![a, b, c, d]).filter(|_| facing > 0.0)
        };
        cell.polygon.edges().filter(is_wall).filter_map(neck).collect()
    }

    /// What keeps a walker's centre off each side of the opening.
    pub fn posts(&self, stature: Stature) -> [[Line; 8]; 2] {
        self.span.map(|place| {
            let foot = super::at_height(self.world(Vec2::X * place), 0.0);
            polygon::octagon(&[foot], self.line.normal, self.post_radius(stature))
        })
    }

    /// An opening that is too narrow stays open to those who have shrunk.
    fn post_radius(&self, stature: Stature) -> f32 {
        stature.radius.min(0.45 * (self.span[1] - self.span[0]))
    }
}
