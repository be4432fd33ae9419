//! Works out what each view sees. Pool cameras are inactive until here, so Bevy passes them over.

use bevy::{
    camera::{
        primitives::Frustum,
        visibility::{RenderLayers, VisibleEntities},
    },
    prelude::*,
};

use super::PortalViews;
use crate::backstage::{
    cull::{Culler, Viewer},
    proxy::PortalProxy,
};

/// How far along its forward a pool camera sees any mesh.
#[derive(Component, Default)]
pub(super) struct Farthest(pub f32);

pub(super) fn cull_views(
    roots: Query<&PortalViews, Without<PortalProxy>>,
    mut cameras: Query<(
        Entity,
        &mut Camera,
        &Frustum,
        &GlobalTransform,
        Option<&RenderLayers>,
        &mut VisibleEntities,
        &mut Farthest,
    )>,
    unculled: Query<(), (With<Mesh3d>, With<bevy::camera::visibility::NoCpuCulling>)>,
    mut culler: Culler,
) {
    let mut cameras = cameras.iter_many_mut(roots.iter().flat_map(|views| &views.cameras));
    while let Some((entity, mut camera, &frustum, pose, layers, mut visible, mut farthest)) =
        cameras.fetch_next()
    {
        camera.is_active = true;
        visible.clear_all();
        farthest.0 = if unculled.is_empty() { 0.0 } else { f32::INFINITY };
        let (eye, forward) = (pose.translation_vec3a(), -pose.affine().z_axis);
        let viewer =
            Viewer { frustum, layers, ranged_from: Some(entity), sees_only_shadow_casters: false };
        culler.cull(&viewer, |extent, classes| {
            classes.iter().for_each(|&class| visible.push(extent.entity, class));
            if classes.contains(&std::any::TypeId::of::<Mesh3d>()) {
                let depth =
                    extent.aabb.filter(|_| !extent.is_unculled).map_or(f32::INFINITY, |aabb| {
                        let affine = extent.pose.affine();
                        forward.dot(affine.transform_point3a(aabb.center) - eye)
                            + aabb.relative_radius(&forward, &affine.matrix3)
                    });
                farthest.0 = farthest.0.max(depth);
            }
        });
        visible.entities.values_mut().for_each(|entities| entities.sort_unstable());
    }
}
