//! Works out what each view sees. Pool cameras are inactive until here, so Bevy passes them over.

use bevy::{
    camera::{
        primitives::{Aabb, Frustum},
        visibility::{NoFrustumCulling, RenderLayers, VisibleEntities},
    },
    prelude::*,
};

use smallvec::SmallVec;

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

/// Takes the meshes that stand wholly behind a portal out of what the camera before it draws.
pub(super) fn drop_concealed(
    roots: Query<(Entity, &PortalViews), Without<PortalProxy>>,
    mut cameras: Query<&mut VisibleEntities>,
    meshes: Query<(&Aabb, &GlobalTransform), Without<NoFrustumCulling>>,
) {
    // A smaller portal hides too little to pay for the look.
    const MIN_SHARE: f64 = 0.01;
    for (root, PortalViews { tree, cameras: lent, .. }) in &roots {
        for (index, &camera) in (0..).map(Some).zip(lent).chain([(None, &root)]) {
            let children = tree.views.iter().filter(|view| {
                view.sighting.parent == index && view.sighting.region.pixels(Vec2::ONE) > MIN_SHARE
            });
            let children: SmallVec<[_; 32]> = children.map(|view| &view.conceals).collect();
            let Some(mut visible) = cameras.get_mut(camera).ok().filter(|_| !children.is_empty())
            else {
                continue;
            };
            let is_concealed = |(aabb, pose): (&Aabb, &GlobalTransform)| {
                let (centre, axes) = (
                    pose.affine().transform_point3a(aabb.center).extend(1.0),
                    pose.affine().matrix3,
                );
                let is_inside = |plane: &Vec4| {
                    let height = plane.dot(centre);
                    height > 0.0 && height > aabb.relative_radius(&Vec3A::from_vec4(*plane), &axes)
                };
                children.iter().any(|planes| planes.iter().all(is_inside))
            };
            visible
                .get_mut(std::any::TypeId::of::<Mesh3d>())
                .retain(|&mesh| !meshes.get(mesh).is_ok_and(is_concealed));
        }
    }
}
