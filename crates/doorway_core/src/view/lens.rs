use glam::{Affine3A, DAffine3, DMat4, DVec2, DVec3, DVec4, Mat4, Vec2, Vec4Swizzles};

use super::{Region, ScreenPlane};
use crate::Mapping;

/// The camera at the root of a [`ViewTree`](super::ViewTree).
#[derive(Clone, Copy, Debug)]
pub struct Viewpoint {
    /// The camera's pose. It looks along its -Z.
    pub world_from_view: Affine3A,
    /// A perspective or orthographic projection with reversed depth: 1 is near and 0 is far.
    pub clip_from_view: Mat4,
    /// The size of the picture in pixels.
    pub size: Vec2,
    /// The farthest that any vertex lies from the origin of its mesh, in metres. The larger a wall,
    /// the less precisely it is drawn, and the farther a portal must be lifted off it.
    pub mesh_reach: f32,
}

/// The root camera, carried through some portals.
///
/// Every lens of a tree gives a point the same depth, that of its apparent position. Depths from
/// different views can therefore be compared.
#[derive(Clone, Debug)]
pub(super) struct Lens {
    world_from_view: DAffine3,
    clip_from_view: DMat4,
    pub clip_from_world: DMat4,
    /// Where all rays start. For an orthographic camera, a direction: its `w` is 0.
    pub eye: DVec4,
}

impl Lens {
    pub fn new(viewpoint: &Viewpoint, mapping: &Mapping) -> Self {
        let world_from_view = mapping.exact_affine() * viewpoint.world_from_view.as_daffine3();
        let clip_from_view = viewpoint.clip_from_view.as_dmat4();
        let eye = DMat4::from(world_from_view) * clip_from_view.inverse().z_axis;
        Self {
            world_from_view,
            clip_from_view,
            clip_from_world: clip_from_view * DMat4::from(world_from_view.inverse()),
            eye: if eye.w == 0.0 { eye.normalize() } else { eye / eye.w },
        }
    }

    pub fn is_orthographic(&self) -> bool {
        self.eye.w == 0.0
    }

    pub fn position(&self) -> DVec3 {
        self.world_from_view.translation
    }

    /// The same camera as a pose and a projection, with any scale but a reflection moved into the projection.
    /// Renderers fit shadows and light clusters to cameras that have no scale.
    pub fn unscaled(&self) -> (DAffine3, DMat4) {
        let (scale, rotation, translation) = self.world_from_view.to_scale_rotation_translation();
        let projection = self.clip_from_view * DMat4::from_scale(scale.abs().recip());
        let unit_w = if self.is_orthographic() { 1.0 } else { projection.z_axis.w.abs().recip() };
        (
            DAffine3::from_scale_rotation_translation(
                scale.signum(),
                rotation.normalize(),
                translation,
            ),
            projection * unit_w,
        )
    }

    /// Four planes round `region` and one at depth `front`, their unit normals pointing inwards.
    pub fn frustum(&self, region: &Region, front: ScreenPlane) -> [DVec4; 5] {
        let (min, max) = region.bounds();
        [
            DVec4::new(1.0, 0.0, 0.0, -min.x),
            DVec4::new(-1.0, 0.0, 0.0, max.x),
            DVec4::new(0.0, 1.0, 0.0, -min.y),
            DVec4::new(0.0, -1.0, 0.0, max.y),
            beyond(front),
        ]
        .map(|plane| self.world_plane(plane))
    }

    /// Up to eight planes within `region`, and one at depth `front`.
    pub fn behind(&self, region: &Region, front: ScreenPlane) -> impl Iterator<Item = DVec4> {
        let corners = region.corners().iter().step_by(region.corners().len().div_ceil(8));
        let sides = corners
            .clone()
            .zip(corners.cycle().skip(1))
            .map(|(a, b)| a.extend(1.0).cross(b.extend(1.0)));
        sides
            .map(|line| DVec4::new(line.x, line.y, 0.0, line.z))
            .chain([beyond(front)])
            .map(|plane| self.world_plane(plane))
    }

    fn world_plane(&self, in_clip_space: DVec4) -> DVec4 {
        let plane = self.clip_from_world.transpose() * in_clip_space;
        plane / plane.xyz().length()
    }
}

/// The clip-space plane that is positive beyond the given depth.
fn beyond(ScreenPlane(depth): ScreenPlane) -> DVec4 {
    DVec4::new(depth.x, depth.y, -1.0, depth.z)
}

/// How a view stores depth, so that the hardware's near plane cuts away all before its `front`:
///
/// `stored = 1 - gain * (front - depth)`
///
/// That is 1 at the front. The gain is the largest that keeps it above 0 out to infinity, where
/// `depth` is 0. With the camera's own near plane as the front, it stores plain depth.
#[derive(Clone, Copy, Debug)]
pub(super) struct DepthRange {
    pub front: ScreenPlane,
    gain: f64,
}

impl DepthRange {
    pub const PLAIN: Self = Self { front: ScreenPlane::NEAR, gain: 1.0 };

    pub fn new(front: ScreenPlane, region: &Region) -> Self {
        let nearest = region.corners().iter().map(|&corner| front.at(corner));
        Self { front, gain: nearest.fold(f64::EPSILON, f64::max).recip() }
    }

    pub fn stored(&self, depth: ScreenPlane) -> ScreenPlane {
        ScreenPlane(ScreenPlane::NEAR.0 - self.gain * self.front.minus(depth).0)
    }

    pub fn true_depth(&self, point: DVec2, stored: f64) -> f64 {
        self.front.at(point) - (1.0 - stored) / self.gain
    }

    /// The oblique projection that stores depth this way.
    pub fn apply(&self, clip_from_view: DMat4) -> Mat4 {
        let mut rows = DMat4::IDENTITY;
        rows.z_axis = DVec4::W - self.gain * beyond(self.front);
        (rows.transpose() * clip_from_view).as_mat4()
    }
}
