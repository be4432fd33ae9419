use glam::{Affine3A, DAffine3, DMat3, DQuat, DVec2, DVec3, Quat, Vec2, Vec3};
use thiserror::Error;

use crate::{Aperture, Mapping, bvh::Bounds};

/// The smallest width or height of an opening, in metres.
const MIN_SIZE: f64 = 1e-6;

/// How finely an `f32` position can be told from a plane, as a share of its distance from the
/// origin: a few rounding steps.
const RELATIVE_PRECISION: f64 = 2.0 * f32::EPSILON as f64;

/// Bounds are grown by this many times the precision, for the rounding of the tests against them.
const BOUNDS_MARGIN: f32 = 64.0;

/// A transform that cannot place a portal.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub enum DegenerateTransform {
    /// The transform holds a NaN or an infinity.
    #[error("its transform is not finite")]
    NotFinite,
    /// The transform squashes the aperture to a line or a point.
    #[error("its transform leaves it no area (is a scale zero?)")]
    NoArea,
}

/// An [`Aperture`] placed in the world.
///
/// Any transform can place it, stretched, sheared or mirrored. Its front is the side that local +Z
/// points to, its up is local +Y, and its centre is that of its bounding rectangle.
#[derive(Clone, Debug, PartialEq)]
pub struct Opening {
    aperture: Aperture,
    /// Its third axis is the unit normal, so a local Z is a distance in metres.
    pub(crate) world_from_local: DAffine3,
    local_from_world: DAffine3,
    pub(crate) centre: DVec3,
    pub(crate) rotation: DQuat,
    pub(crate) size: DVec2,
    /// Takes where the opening was to where it is, if it has moved.
    pub(crate) motion: Option<Mapping>,
    /// Round the opening, all that it has swept, and where it would be if it went on.
    pub(crate) bounds: Bounds,
}

impl Opening {
    /// Places an aperture.
    pub fn new(aperture: Aperture, pose: Affine3A) -> Result<Self, DegenerateTransform> {
        if !pose.is_finite() {
            return Err(DegenerateTransform::NotFinite);
        }
        let pose = pose.as_daffine3();
        let DMat3 { x_axis, y_axis, z_axis } = pose.matrix3;
        let across = x_axis.cross(y_axis).try_normalize().ok_or(DegenerateTransform::NoArea)?;
        let normal = if across.dot(z_axis) < 0.0 { -across } else { across };
        let up = y_axis.normalize();
        let right = up.cross(normal);

        let (min, max) = aperture
            .corners()
            .iter()
            .map(|corner| pose.transform_vector3(corner.as_dvec2().extend(0.0)))
            .map(|offset| DVec2::new(offset.dot(right), offset.dot(up)))
            .fold((DVec2::MAX, DVec2::MIN), |(min, max), p| (min.min(p), max.max(p)));
        if (max - min).min_element() < MIN_SIZE {
            return Err(DegenerateTransform::NoArea);
        }

        let middle = min.midpoint(max);
        let world_from_local = DAffine3::from_cols(x_axis, y_axis, normal, pose.translation);
        let mut opening = Self {
            aperture,
            world_from_local,
            local_from_world: world_from_local.inverse(),
            centre: pose.translation + right * middle.x + up * middle.y,
            rotation: DQuat::from_mat3(&DMat3::from_cols(right, up, normal)).normalize(),
            size: max - min,
            motion: None,
            bounds: Bounds::around([]),
        };
        opening.bounds =
            Bounds::around(opening.corners()).grown(BOUNDS_MARGIN * opening.precision() as f32);
        // What is too large to square is as good as infinite.
        let reach = opening.bounds.min.length_squared() + opening.bounds.max.length_squared();
        reach.is_finite().then_some(opening).ok_or(DegenerateTransform::NotFinite)
    }

    /// Records that this opening has moved here from `earlier`, so that a
    /// [`Walk`](crate::Walk) is swept against its motion.
    #[must_use]
    pub fn moved_from(mut self, earlier: &Self) -> Self {
        self.motion = (self.world_from_local != earlier.world_from_local).then(|| {
            let turn = self.rotation * earlier.rotation.inverse();
            Mapping::about(earlier.centre, self.centre, turn, 1.0)
        });
        let next = Bounds::around(self.corners().map(|corner| corner + self.displacement(corner)));
        self.bounds = self.bounds.union(earlier.bounds).union(next);
        self
    }

    /// The outline in local space.
    pub fn aperture(&self) -> &Aperture {
        &self.aperture
    }

    /// The centre of the bounding rectangle.
    pub fn centre(&self) -> Vec3 {
        self.centre.as_vec3()
    }

    /// The orientation: +Y is up and +Z is the front.
    pub fn rotation(&self) -> Quat {
        self.rotation.as_quat()
    }

    /// The unit vector out of the front.
    pub fn normal(&self) -> Vec3 {
        self.exact_normal().as_vec3()
    }

    /// The width and height of the bounding rectangle.
    pub fn size(&self) -> Vec2 {
        self.size.as_vec2()
    }

    /// The corners in the world, in order.
    pub fn corners(&self) -> impl Iterator<Item = Vec3> {
        let local = self.aperture.corners().iter().map(|corner| corner.as_dvec2().extend(0.0));
        local.map(|corner| self.world_from_local.transform_point3(corner).as_vec3())
    }

    /// How far a point lies in front of the plane; negative behind it.
    pub fn distance(&self, point: Vec3) -> f32 {
        self.exact_distance(point.as_dvec3()) as f32
    }

    /// Whether a point lies straight in front of the aperture, on it, or straight behind it.
    pub fn spans(&self, point: Vec3) -> bool {
        self.exact_spans(point.as_dvec3())
    }

    /// Whether any of it stands clearly in front of another opening. One that is back to back with
    /// the other does not.
    pub fn stands_before(&self, other: &Self) -> bool {
        const CLEARLY: f32 = 0.005;
        self.corners().any(|corner| other.distance(corner) > CLEARLY)
    }

    /// How far a point that is fixed to the opening came in its latest motion.
    pub fn displacement(&self, point: Vec3) -> Vec3 {
        let point = point.as_dvec3();
        self.motion
            .map_or(Vec3::ZERO, |motion| (point - motion.inverse().exact_point(point)).as_vec3())
    }

    /// How far the opening turned in its latest motion, as an axis scaled by radians.
    pub fn turn(&self) -> Vec3 {
        let shortest = |turn: DQuat| if turn.w < 0.0 { -turn } else { turn };
        self.motion
            .map_or(Vec3::ZERO, |motion| shortest(motion.rotation).to_scaled_axis().as_vec3())
    }

    /// The lines that bound the aperture, as a unit normal pointing out and a distance. They are in
    /// the plane, about the [`centre`](Self::centre) and along the axes of the
    /// [`rotation`](Self::rotation).
    pub fn sides(&self) -> impl Iterator<Item = (Vec2, f32)> {
        let flat = |corner: DVec2| {
            let offset = self.world_from_local.transform_point3(corner.extend(0.0)) - self.centre;
            (self.rotation.inverse() * offset).truncate()
        };
        let winding = flat(DVec2::X) - flat(DVec2::ZERO);
        self.aperture.edges().map(move |(a, b)| {
            let outward = (flat(a) - flat(b)).perp().normalize() * winding.x.signum();
            (outward.as_vec2(), outward.dot(flat(a)) as f32)
        })
    }

    pub(crate) fn exact_normal(&self) -> DVec3 {
        self.world_from_local.matrix3.z_axis
    }

    pub(crate) fn exact_distance(&self, point: DVec3) -> f64 {
        self.exact_normal().dot(point - self.centre)
    }

    pub(crate) fn exact_spans(&self, point: DVec3) -> bool {
        point.distance_squared(self.centre) - self.exact_distance(point).powi(2)
            <= self.size.length_squared()
            && self.aperture.contains(self.local(point).truncate())
    }

    pub(crate) fn local(&self, point: DVec3) -> DVec3 {
        self.local_from_world.transform_point3(point)
    }

    pub(crate) fn radius(&self) -> f64 {
        self.size.length() / 2.0
    }

    /// A point nearer to the plane than this many metres is on it, which counts as in front.
    pub(crate) fn precision(&self) -> f64 {
        RELATIVE_PRECISION * (self.centre.abs().max_element() + self.size.element_sum())
    }
}
