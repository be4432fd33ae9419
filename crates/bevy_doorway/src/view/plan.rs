use std::sync::Arc;

use bevy::{
    camera::{primitives::Aabb, visibility::RenderLayers},
    core_pipeline::Core3d,
    ecs::schedule::ScheduleLabel,
    prelude::*,
    render::camera::CameraRenderGraph,
};
use doorway_core::{ViewTree, Viewpoint};

use super::{NoPortalViews, PortalQuality};
use crate::{portal::Portals, proxy::PortalProxy};

/// A mesh that reaches farther than this many metres is a sky, and has no portals on it.
const MAX_MESH_REACH: f32 = 10_000.0;

/// What a camera sees through portals this frame. Every [`Camera3d`] has one.
#[derive(Component, Default)]
pub struct PortalViews {
    pub(super) tree: Arc<ViewTree<Entity>>,
    /// The pool camera that draws each view.
    pub(super) cameras: Vec<Entity>,
}

impl PortalViews {
    /// The number of views drawn. A portal that cuts the camera's near plane takes two.
    pub fn count(&self) -> usize {
        self.tree.views.len()
    }

    /// The views, and the portals on screen for which the budget had none.
    pub fn tree(&self) -> &ViewTree<Entity> {
        &self.tree
    }

    pub(super) fn is_empty(&self) -> bool {
        self.tree.views.is_empty() && self.tree.leftovers.is_empty()
    }
}

pub(super) fn plan_views(
    portals: Res<Portals>,
    quality: Res<PortalQuality>,
    looks: Query<(&InheritedVisibility, Option<&RenderLayers>)>,
    new_meshes: Query<(&Aabb, &GlobalTransform), Changed<Aabb>>,
    mut mesh_reach: Local<f32>,
    mut cameras: Query<
        (
            &Camera,
            &CameraRenderGraph,
            &GlobalTransform,
            Option<&RenderLayers>,
            Has<NoPortalViews>,
            &mut PortalViews,
        ),
        Without<PortalProxy>,
    >,
) {
    for (bounds, pose) in &new_meshes {
        let reach = pose.radius_vec3a(bounds.center.abs() + bounds.half_extents);
        *mesh_reach = mesh_reach.max(reach).min(MAX_MESH_REACH);
    }
    for (camera, graph, transform, layers, opted_out, mut views) in &mut cameras {
        let size = camera.physical_viewport_size().unwrap_or_default().as_vec2();
        let draws = camera.is_active && graph.0 == Core3d.intern() && size.min_element() > 0.0;
        if !draws || opted_out || portals.passages().is_empty() {
            if !views.is_empty() {
                *views = default();
            }
            continue;
        }
        let viewpoint = Viewpoint {
            world_from_view: transform.affine(),
            clip_from_view: camera.clip_from_view(),
            size,
            mesh_reach: *mesh_reach,
        };
        let is_visible = |portal| {
            looks.get(portal).is_ok_and(|(visibility, own_layers)| {
                visibility.get()
                    && own_layers.unwrap_or_default().intersects(layers.unwrap_or_default())
            })
        };
        views.tree = Arc::new(ViewTree::grow(&portals, &viewpoint, &quality.budget(), is_visible));
    }
}
