use bevy::{camera::primitives::Frustum, ecs::system::SystemParam, prelude::*};

use super::PortalViews;
use crate::{portal::Portals, proxy::PortalProxy};

/// Tells whether a portal was in sight in the latest frame, so that a game can change it unseen.
#[derive(SystemParam)]
pub struct PortalSight<'w, 's> {
    portals: Res<'w, Portals>,
    cameras: Query<
        'w,
        's,
        (&'static Camera, &'static GlobalTransform, &'static Frustum, &'static PortalViews),
        Without<PortalProxy>,
    >,
}

impl PortalSight<'_, '_> {
    /// Whether any camera faces the portal, directly or through other portals and mirrors. It may
    /// be open or closed. Walls in between are not considered, so `false` is certain and `true` is not.
    pub fn is_in_sight(&self, portal: Entity) -> bool {
        let Some(opening) = self.portals.opening(portal) else { return false };
        let is_within = |planes: &[Vec4]| {
            planes
                .iter()
                .all(|plane| opening.corners().any(|corner| plane.dot(corner.extend(1.0)) >= 0.0))
        };
        self.cameras.iter().filter(|(camera, ..)| camera.is_active).any(
            |(camera, pose, frustum, views)| {
                let is_orthographic = camera.clip_from_view().w_axis.w == 1.0;
                let faces = |pose: GlobalTransform| match is_orthographic {
                    true => pose.forward().dot(opening.normal()) < 0.0,
                    false => opening.distance(pose.translation()) >= 0.0,
                };
                let mut sides = frustum.half_spaces.map(|side| side.normal_d());
                // A portal shows even when it is nearer than the near plane.
                sides[4] = pose.forward().extend(-pose.forward().dot(pose.translation()));
                let through = |view: &doorway_core::View<Entity>| {
                    faces(view.world_from_view.into()) && is_within(&view.frustum)
                };
                faces(*pose) && is_within(&sides[..5])
                    || views.tree().views.iter().any(through)
                    || views.tree().views.iter().any(|view| view.sighting.entry == portal)
            },
        )
    }
}
