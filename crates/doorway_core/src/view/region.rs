use glam::{DVec2, DVec3, Vec2};
use smallvec::{SmallVec, smallvec};

/// Regions that share an edge agree on it to within this much of the screen.
const SHARED_EDGE_TOLERANCE: f64 = 1e-9;

/// A value that is linear across the screen, such as the depth of a plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScreenPlane(pub(super) DVec3);

impl ScreenPlane {
    /// The depth of the camera's own near plane.
    pub(super) const NEAR: Self = Self(DVec3::Z);

    /// The value at a point in normalised device coordinates.
    pub fn at(&self, point: DVec2) -> f64 {
        self.0.dot(point.extend(1.0))
    }

    /// Positive where `self` is the greater. For depths, that is where it is the nearer.
    pub(super) fn minus(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

/// A convex part of the screen, anticlockwise in normalised device coordinates.
#[derive(Debug, PartialEq)]
pub struct Region(Corners);

/// Enough for an ellipse that is cut a few times.
type Corners = SmallVec<[DVec2; 104]>;

impl Clone for Region {
    fn clone(&self) -> Self {
        Self(Corners::from_slice(&self.0))
    }
}

impl Region {
    /// All of the screen.
    pub fn screen() -> Self {
        Self(smallvec![DVec2::NEG_ONE, DVec2::new(1.0, -1.0), DVec2::ONE, DVec2::new(-1.0, 1.0)])
    }

    /// The corners, in order.
    pub fn corners(&self) -> &[DVec2] {
        &self.0
    }

    /// The lowest and highest coordinates.
    pub fn bounds(&self) -> (DVec2, DVec2) {
        self.0.iter().fold((DVec2::MAX, DVec2::MIN), |(min, max), &p| (min.min(p), max.max(p)))
    }

    /// The area in pixels, on a screen of the given size.
    pub fn pixels(&self, screen: Vec2) -> f64 {
        let doubled: f64 = self.edges().map(|(a, b)| a.perp_dot(b)).sum();
        doubled / 8.0 * screen.as_dvec2().element_product()
    }

    /// Whether a point lies inside or on the edge.
    pub fn contains(&self, point: DVec2) -> bool {
        self.edges().all(|(a, b)| (b - a).perp_dot(point - a) >= -SHARED_EDGE_TOLERANCE)
    }

    pub(super) fn bounds_overlap(&self, other: &Self) -> bool {
        let ((min, max), (other_min, other_max)) = (self.bounds(), other.bounds());
        min.cmplt(other_max).all() && other_min.cmplt(max).all()
    }

    /// The part where `side` is positive, if there is one.
    pub(super) fn clipped(mut self, side: ScreenPlane) -> Option<Self> {
        self.clip(side).map(|()| self)
    }

    /// The same in place. If nothing is left, the region is no longer of use.
    pub(super) fn clip(&mut self, side: ScreenPlane) -> Option<()> {
        if self.0.iter().all(|&corner| side.at(corner) > 0.0) {
            return Some(());
        }
        let mut kept = Corners::new();
        for (a, b) in self.edges() {
            let (at_a, at_b) = (side.at(a), side.at(b));
            if at_a > 0.0 {
                kept.push(a);
            }
            if (at_a > 0.0) != (at_b > 0.0) {
                kept.push(a.lerp(b, at_a / (at_a - at_b)));
            }
        }
        self.0.clear();
        self.0.extend_from_slice(&kept);
        (kept.len() >= 3).then_some(())
    }

    fn edges(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        let corners = self.0.iter().copied();
        corners.clone().zip(corners.cycle().skip(1))
    }
}
