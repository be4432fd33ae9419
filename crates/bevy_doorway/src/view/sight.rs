use bevy::{camera::primitives::Frustum, ecs::system::SystemParam, prelude::*};

use super::PortalViews;
use crate::{
    backstage::{lookouts::Lookout, proxy::PortalProxy},
    portal::Portals,
};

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
        self.cameras.iter().filter(|(camera, ..)| camera.is_active).any(
            |(camera, pose, frustum, views)| {
                let is_orthographic = camera.clip_from_view().w_axis.w == 1.0;
                let faces = |pose: GlobalTransform| match is_orthographic {
                    true => pose.forward().dot(opening.normal()) < 0.0,
                    false => opening.distance(pose.translation()) >= 0.0,
                };
                let views = &views.tree().views;
                let mut lookouts =
                    views.iter().map(Lookout::of_view).chain([Lookout::of_camera(pose, frustum)]);
                lookouts.any(|lookout| faces(lookout.pose) && lookout.may_see(|| opening.corners()))
                    || views.iter().any(|view| view.sighting.entry == portal)
            },
        )
    }
}
