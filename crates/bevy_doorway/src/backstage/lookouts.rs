use bevy::{camera::primitives::Frustum, prelude::*};

/// Every camera that sees through portals in this frame, and every one of its views.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct Lookouts(Vec<Lookout>);

#[derive(Clone, Copy)]
pub(crate) struct Lookout {
    pub pose: GlobalTransform,
    /// Four sides, then the near plane. Their normals point inwards.
    pub planes: [Vec4; 5],
}

impl Lookout {
    /// A camera's own. A portal shows even when it is nearer than the near plane.
    pub fn of_camera(pose: &GlobalTransform, frustum: &Frustum) -> Self {
        let mut planes = std::array::from_fn(|side| frustum.half_spaces[side].normal_d());
        let forward = -Vec3::from(pose.affine().z_axis).normalize_or_zero();
        planes[4] = forward.extend(-forward.dot(pose.translation()));
        Self { pose: *pose, planes }
    }

    pub fn of_view(view: &doorway_core::View<Entity>) -> Self {
        Self { pose: view.world_from_view.into(), planes: view.frustum }
    }

    /// Whether it may see some of the hull of some points.
    pub fn may_see<I: Iterator<Item = Vec3>>(&self, points: impl Fn() -> I) -> bool {
        self.planes.iter().all(|plane| points().any(|point| plane.dot(point.extend(1.0)) >= 0.0))
    }
}
