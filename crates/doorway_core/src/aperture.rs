use std::{f32::consts::TAU, sync::Arc};

use glam::{DVec2, Vec2};
use thiserror::Error;

/// The corners of the square from -1 to 1, anticlockwise.
pub(crate) const SQUARE: [Vec2; 4] =
    [Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::ONE, Vec2::new(-1.0, 1.0)];

/// Sides of the polygon that stands for an ellipse. It strays by 0.05 % of the radius at most.
const ELLIPSE_SIDES: u16 = 96;

/// How far a corner may dent an outline, as a share of its size, before it counts as concave.
/// Corners typed with three decimals along a straight edge stay inside this.
const DENT_TOLERANCE: f64 = 1e-3;

/// An outline thinner than this share of its length is a line.
const MIN_THICKNESS: f64 = 1e-5;

/// Why an outline cannot be a portal's.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub enum ShapeError {
    /// A size or a corner is NaN or infinite.
    #[error("its outline has a size or corner that is not a finite number")]
    NotFinite,
    /// The outline is empty, a point or a line, or has a negative size.
    #[error("its outline has no area")]
    NoArea,
    /// The outline has a dent or a hole, or crosses itself.
    #[error("its outline is not convex")]
    NotConvex,
    /// The mesh does not lie in one plane.
    #[error("its mesh is not flat")]
    NotFlat,
    /// The mesh has faces that look both ways, so it has no front.
    #[error("its mesh has faces that look in opposite directions")]
    NoFront,
    /// The outline has more than [`Aperture::MAX_CORNERS`] corners.
    #[error("its outline has {0} corners, and the limit is {max}", max = Aperture::MAX_CORNERS)]
    TooManyCorners(usize),
}

/// A portal's outline: a convex polygon in its local XY plane. Cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub struct Aperture(Arc<[Vec2]>);

impl Aperture {
    /// The most corners that an outline may have.
    pub const MAX_CORNERS: usize = 1024;

    /// A rectangle of the given full size, centred on the origin.
    pub fn rectangle(size: Vec2) -> Result<Self, ShapeError> {
        Self::stretched(size, SQUARE)
    }

    /// An ellipse of the given full size, centred on the origin.
    pub fn ellipse(size: Vec2) -> Result<Self, ShapeError> {
        let step = TAU / f32::from(ELLIPSE_SIDES);
        Self::stretched(size, (0..ELLIPSE_SIDES).map(|i| Vec2::from_angle(f32::from(i) * step)))
    }

    fn stretched(size: Vec2, unit: impl IntoIterator<Item = Vec2>) -> Result<Self, ShapeError> {
        if size.cmple(Vec2::ZERO).any() {
            return Err(ShapeError::NoArea);
        }
        Self::around(unit.into_iter().map(|corner| corner * size / 2.0).collect())
    }

    /// A convex polygon, its corners in order either way round. Repeated corners are ignored.
    pub fn polygon(corners: &[Vec2]) -> Result<Self, ShapeError> {
        if corners.len() > Self::MAX_CORNERS {
            return Err(ShapeError::TooManyCorners(corners.len()));
        }
        let hull = Self::around(corners.to_vec())?;
        hull.check_filled_by(signed_area(corners).abs())?;
        Ok(hull)
    }

    /// The convex hull of some points.
    pub(crate) fn around(points: Vec<Vec2>) -> Result<Self, ShapeError> {
        if !points.iter().all(|point| point.is_finite()) {
            return Err(ShapeError::NotFinite);
        }
        let hull = Self(convex_hull(points).into());
        if hull.area() <= MIN_THICKNESS * hull.perimeter().powi(2) {
            return Err(ShapeError::NoArea);
        }
        match hull.0.len() {
            corners if corners > Self::MAX_CORNERS => Err(ShapeError::TooManyCorners(corners)),
            _ => Ok(hull),
        }
    }

    /// A shape is convex when it has the area of its hull.
    pub(crate) fn check_filled_by(&self, area: f64) -> Result<(), ShapeError> {
        let filled = (area / self.area() - 1.0).abs() <= DENT_TOLERANCE;
        filled.then_some(()).ok_or(ShapeError::NotConvex)
    }

    /// The corners, anticlockwise as seen from the front.
    pub fn corners(&self) -> &[Vec2] {
        &self.0
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        edges(&self.0)
    }

    pub(crate) fn contains(&self, point: DVec2) -> bool {
        self.edges().all(|(a, b)| (b - a).perp_dot(point - a) >= 0.0)
    }

    fn area(&self) -> f64 {
        signed_area(&self.0)
    }

    fn perimeter(&self) -> f64 {
        self.edges().map(|(a, b)| a.distance(b)).sum()
    }
}

pub(crate) fn edges(corners: &[Vec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    let exact = corners.iter().map(|corner| corner.as_dvec2());
    exact.clone().zip(exact.cycle().skip(1))
}

pub(crate) fn signed_area(corners: &[Vec2]) -> f64 {
    edges(corners).map(|(a, b)| a.perp_dot(b)).sum::<f64>() / 2.0
}

/// Anticlockwise, by Andrew's monotone chain.
pub(crate) fn convex_hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    // Adding zero turns -0.0 into 0.0, which would otherwise sort apart.
    points.sort_by(|a, b| (a.x + 0.0).total_cmp(&(b.x + 0.0)).then(a.y.total_cmp(&b.y)));
    [left_turns(points.iter()), left_turns(points.iter().rev())].concat()
}

/// One half of the hull of sorted points, without its last corner.
fn left_turns<'a>(points: impl Iterator<Item = &'a Vec2>) -> Vec<Vec2> {
    let mut chain: Vec<Vec2> = Vec::new();
    for &point in points {
        while let [.., a, b] = chain[..]
            && (b.as_dvec2() - a.as_dvec2()).perp_dot(point.as_dvec2() - a.as_dvec2()) <= 0.0
        {
            chain.pop();
        }
        chain.push(point);
    }
    chain.pop();
    chain
}
