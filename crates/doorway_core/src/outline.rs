use glam::{Affine3A, DMat3, DQuat, DVec3, Quat, Vec2, Vec3};

use crate::{Aperture, ShapeError, aperture::convex_hull};

/// How far a vertex may leave the plane, as a share of the mesh's size.
const FLATNESS_TOLERANCE: f64 = 1e-3;

/// How far rounding moves a vertex, as a share of its distance from the origin.
const ROUNDING: f64 = 1e-6;

/// An axis within this sine of the normal says nothing about which way is up.
const PARALLEL_SINE: f64 = 1e-3;

/// The aperture that a flat mesh outlines, and where it lies in the mesh's own space.
#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    /// The outline, in the XY plane of the pose below.
    pub aperture: Aperture,
    /// A point of the mesh's plane.
    pub translation: Vec3,
    /// Turns +Z to the side that the mesh faces, and +Y to its up.
    pub rotation: Quat,
}

impl Outline {
    /// Traces a flat, convex mesh whose triangles are anticlockwise from the front.
    ///
    /// Up is the mesh's +Y laid into the plane, or its -Z where +Y is the normal. That is judged in
    /// the world, which is all that `world_from_mesh` is needed for.
    pub fn of_mesh(triangles: &[[Vec3; 3]], world_from_mesh: Affine3A) -> Result<Self, ShapeError> {
        let points = || triangles.iter().flatten().map(|point| point.as_dvec3());
        if !points().all(DVec3::is_finite) {
            return Err(ShapeError::NotFinite);
        }
        let faces = || {
            let exact = triangles.iter().map(|corners| corners.map(|corner| corner.as_dvec3()));
            exact.map(|[a, b, c]| (b - a).cross(c - a) / 2.0)
        };
        let largest = faces().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let facing = largest.and_then(DVec3::try_normalize).ok_or(ShapeError::NoArea)?;
        let normal =
            faces().map(|face| face * face.dot(facing).signum()).sum::<DVec3>().normalize();

        let origin = points().sum::<DVec3>() / (3 * triangles.len()) as f64;
        let reach = points().map(|point| point.distance(origin)).fold(0.0, f64::max);
        if points().any(|point| (point - origin).dot(normal).abs() > FLATNESS_TOLERANCE * reach) {
            return Err(ShapeError::NotFlat);
        }
        let area: f64 = faces().map(DVec3::length).sum();
        if faces().sum::<DVec3>().length() < area * (1.0 - FLATNESS_TOLERANCE) {
            return Err(ShapeError::NoFront);
        }

        let up = up_in_plane(normal, world_from_mesh.as_daffine3().matrix3);
        let plane = DMat3::from_cols(up.cross(normal), up, normal);
        let flat =
            points().map(|point| (plane.transpose() * (point - origin)).truncate().as_vec2());
        let rounding = ROUNDING * points().map(DVec3::length).fold(reach, f64::max);
        let aperture =
            Aperture::around(without_kinks(convex_hull(flat.collect()), rounding as f32))?;
        aperture.check_filled_by(area)?;
        Ok(Self {
            aperture,
            translation: origin.as_vec3(),
            rotation: DQuat::from_mat3(&plane).as_quat().normalize(),
        })
    }
}

/// Drops the corners that only rounding has lifted off a subdivided edge.
fn without_kinks(mut corners: Vec<Vec2>, rounding: f32) -> Vec<Vec2> {
    let mut kept: Vec<Vec2> = Vec::new();
    // The farthest from the middle is a true corner.
    let first =
        (0..corners.len()).max_by(|&a, &b| corners[a].length().total_cmp(&corners[b].length()));
    corners.rotate_left(first.unwrap_or(0));
    for (&corner, &next) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        if kept.last().is_none_or(|&last| {
            (next - last).normalize_or_zero().perp_dot(corner - last).abs() > rounding
        }) {
            kept.push(corner);
        }
    }
    kept
}

/// The unit vector in the mesh's plane that becomes up in the world.
fn up_in_plane(normal: DVec3, world_from_mesh: DMat3) -> DVec3 {
    let axis =
        if normal.cross(DVec3::Y).length() < PARALLEL_SINE { DVec3::NEG_Z } else { DVec3::Y };
    let mesh_from_world = world_from_mesh.inverse();
    let world_normal = mesh_from_world.transpose() * normal;
    let laid = mesh_from_world * (world_from_mesh * axis).reject_from(world_normal);
    // A scale of zero along the normal is harmless, but has no inverse.
    laid.try_normalize().unwrap_or(axis).reject_from(normal).normalize()
}
