use std::sync::Arc;

use bevy::{
    camera::{primitives::Frustum, visibility::RenderLayers},
    core_pipeline::Core3d,
    ecs::schedule::ScheduleLabel,
    prelude::*,
    render::camera::CameraRenderGraph,
};
use doorway_core::{Scene, ViewTree, Viewpoint};

use super::{NoPortalViews, PortalQuality, occluders::Occluders};
use crate::{
    backstage::{
        lookouts::{Lookout, Lookouts},
        proxy::PortalProxy,
        scenery::Scenery,
    },
    portal::Portals,
};

/// What a camera sees through portals this frame. Every [`Camera3d`] has one.
#[derive(Component, Default)]
pub struct PortalViews {
    pub(super) tree: Arc<ViewTree<Entity>>,
    /// Earlier trees, whose memory is free again once the render world has let go of them.
    spare: Vec<Arc<ViewTree<Entity>>>,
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

type Looks<'w, 's> = Query<'w, 's, (&'static InheritedVisibility, Option<&'static RenderLayers>)>;

pub(super) fn plan_views(
    portals: Res<Portals>,
    quality: Res<PortalQuality>,
    looks: Looks,
    (scenery, mut occluders, mut lookouts): (Res<Scenery>, Occluders, ResMut<Lookouts>),
    mut cameras: Query<
        (
            &Camera,
            &CameraRenderGraph,
            (&GlobalTransform, &Frustum),
            Option<&RenderLayers>,
            Has<NoPortalViews>,
            &mut PortalViews,
        ),
        Without<PortalProxy>,
    >,
) {
    lookouts.clear();
    for (camera, graph, (transform, frustum), layers, opted_out, mut views) in &mut cameras {
        let size = camera.physical_viewport_size().unwrap_or_default().as_vec2();
        let draws = camera.is_active && graph.0 == Core3d.intern() && size.min_element() > 0.0;
        lookouts.extend(draws.then(|| Lookout::of_camera(transform, frustum)));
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
            mesh_reach: scenery.mesh_reach,
        };
        let scene =
            Drawn { looks: &looks, layers: layers.unwrap_or_default(), occluders: &mut occluders };
        let free = views.spare.iter().position(|tree| Arc::strong_count(tree) == 1);
        let mut tree = free.map(|free| views.spare.swap_remove(free)).unwrap_or_default();
        Arc::make_mut(&mut tree).regrow(&portals, &viewpoint, &quality.budget(), scene);
        lookouts.extend(tree.views.iter().map(Lookout::of_view));
        let earlier = std::mem::replace(&mut views.tree, tree);
        views.spare.push(earlier);
    }
}

/// What one camera draws.
struct Drawn<'a, 'w, 's> {
    looks: &'a Looks<'a, 'a>,
    layers: &'a RenderLayers,
    occluders: &'a mut Occluders<'w, 's>,
}

impl Scene<Entity> for Drawn<'_, '_, '_> {
    fn shows(&self, portal: Entity) -> bool {
        self.looks.get(portal).is_ok_and(|(visibility, layers)| {
            visibility.get() && layers.unwrap_or_default().intersects(self.layers)
        })
    }

    fn face_between(&mut self, ends: [Vec3; 2]) -> Option<[Vec3; 3]> {
        self.occluders.between(ends, self.layers)
    }
}
