//! Finds room for an aperture on a flat surface.

use std::f32::consts::TAU;

use glam::Vec2;

use crate::{
    Aperture,
    aperture::{SQUARE, convex_hull, edges, signed_area},
    cut::cut_polygon,
};

/// A gap in the surface that is narrower than this many metres is a seam, and an aperture may
/// overlap a real gap by as much.
const SEAM: f32 = 0.001;

const RINGS: u8 = 12;
const SPOKES: u8 = 24;
/// How many places where the aperture just touches something are tried along each axis.
const MAX_STOPS: usize = 32;

/// A square of a plane, about its origin, and the parts of it where an aperture cannot lie.
#[derive(Clone, Debug)]
pub struct WallPatch {
    /// Convex polygons, anticlockwise.
    unsupported: Vec<Vec<Vec2>>,
    blocked: Vec<Vec<Vec2>>,
}

impl WallPatch {
    /// A patch that reaches `half_side` from the origin, and has no surface yet.
    pub fn new(half_side: f32) -> Self {
        Self {
            unsupported: vec![SQUARE.map(|corner| corner * half_side).into()],
            blocked: Vec::new(),
        }
    }

    /// Adds a piece of surface: the convex hull of some points.
    pub fn support(&mut self, points: Vec<Vec2>) {
        let face = convex_hull(points);
        if face.len() < 3 {
            return;
        }
        for mut rest in std::mem::take(&mut self.unsupported) {
            if !Keepout::new(&rest, &face).contains(Vec2::ZERO, 0.0) {
                self.unsupported.push(rest);
                continue;
            }
            for (outward, distance) in sides(&face) {
                let outside = cut_polygon(&rest, |corner| outward.dot(corner) - distance);
                self.unsupported.extend(is_wide(&outside).then(|| outside.into_vec()));
                rest = cut_polygon(&rest, |corner| distance - outward.dot(corner)).into_vec();
            }
        }
    }

    /// Adds an obstacle: the convex hull of some points.
    pub fn block(&mut self, points: Vec<Vec2>) {
        self.blocked.extend(Some(convex_hull(points)).filter(|hull| hull.len() >= 2));
    }

    /// The same surface without its obstacles.
    #[must_use]
    pub fn cleared(&self) -> Self {
        Self { unsupported: self.unsupported.clone(), blocked: Vec::new() }
    }

    /// A short move, of at most `max_nudge`, after which the aperture is wholly on the surface and
    /// off all obstacles.
    pub fn fit(&self, aperture: &Aperture, max_nudge: f32) -> Option<Vec2> {
        let all = || self.unsupported.iter().chain(&self.blocked);
        let keepouts: Vec<_> = all().map(|hole| Keepout::new(hole, aperture.corners())).collect();
        let is_free = |offset: Vec2| !keepouts.iter().any(|keepout| keepout.contains(offset, SEAM));

        // Rooms are mostly square, so places that just touch along an axis come first.
        let [xs, ys] = [Vec2::X, Vec2::Y].map(|axis| {
            let touching = |hole: &Vec<Vec2>, way: Vec2| {
                way.dot(axis) * (reach(hole, way) + reach(aperture.corners(), -way))
            };
            let stops = all().flat_map(|hole| [touching(hole, axis), touching(hole, -axis)]);
            let mut stops: Vec<_> = stops.chain([0.0]).collect();
            stops.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
            stops.dedup_by(|a, b| (*a - *b).abs() < SEAM / 4.0);
            stops.truncate(MAX_STOPS);
            stops
        });
        let touching = xs.iter().flat_map(|&x| ys.iter().map(move |&y| Vec2::new(x, y)));
        let rings = (1..=RINGS).flat_map(|ring| {
            let radius = max_nudge * f32::from(ring) / f32::from(RINGS);
            (0..SPOKES).map(move |spoke| {
                Vec2::from_angle(TAU * f32::from(spoke) / f32::from(SPOKES)) * radius
            })
        });
        let mut offsets: Vec<_> =
            touching.filter(|offset| offset.length() <= max_nudge).chain(rings).collect();
        offsets.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        offsets.into_iter().find(|&offset| is_free(offset))
    }
}

/// The offsets at which a moving polygon overlaps a fixed one, as lines that they are all inside.
struct Keepout(Vec<(Vec2, f32)>);

impl Keepout {
    fn new(fixed: &[Vec2], moving: &[Vec2]) -> Self {
        let of_fixed = sides(fixed).map(|(out, distance)| (out, distance + reach(moving, -out)));
        let of_moving = sides(moving).map(|(out, distance)| (-out, distance + reach(fixed, -out)));
        Self(of_fixed.chain(of_moving).collect())
    }

    fn contains(&self, offset: Vec2, slack: f32) -> bool {
        self.0.iter().all(|&(outward, distance)| outward.dot(offset) < distance - slack)
    }
}

/// Each side's outward normal and its distance along that.
fn sides(polygon: &[Vec2]) -> impl Iterator<Item = (Vec2, f32)> {
    let normals =
        edges(polygon).filter_map(|(a, b)| Some((a - b).perp().try_normalize()?.as_vec2()));
    normals.map(|outward| (outward, reach(polygon, outward)))
}

fn reach(polygon: &[Vec2], direction: Vec2) -> f32 {
    polygon.iter().map(|corner| corner.dot(direction)).fold(f32::MIN, f32::max)
}

fn is_wide(polygon: &[Vec2]) -> bool {
    let perimeter: f64 = edges(polygon).map(|(a, b)| a.distance(b)).sum();
    2.0 * signed_area(polygon) > f64::from(SEAM) * perimeter
}
