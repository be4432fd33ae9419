//! The render world's half. It leans on Bevy's renderer internals.
//!
//! Pool cameras run Bevy's own 3D schedule just before their root, children first. It clusters their
//! lights, prepares their meshes and draws their shadows. They have no target of their own, so its
//! other passes skip them, and [`passes`] draws them into the root's. Only if the root has a prepass
//! or another effect inside its main pass do they get the root's target, and run Bevy's passes.

mod echo;
mod masks;
mod mesh_history;
mod order;
mod passes;
mod pipelines;
mod screen;
mod true_depth;
mod writeback;

use std::sync::Arc;

use bevy::{
    core_pipeline::{Core3d, Core3dSystems, deferred::node::late_deferred_prepass},
    ecs::entity::EntityHashMap,
    pbr::prepare_lights,
    prelude::*,
    render::{
        Extract, GpuResourceAppExt, Render, RenderSystems, camera::sort_cameras,
        sync_world::RenderEntity,
    },
};
use doorway_core::ViewTree;

use super::PortalViews;

pub(super) fn build(render_app: &mut SubApp) {
    mesh_history::build(render_app);
    render_app
        .init_resource::<Plans>()
        .init_gpu_resource::<true_depth::TrueDepths>()
        .init_gpu_resource::<writeback::Writebacks>()
        .init_gpu_resource::<masks::Masks>()
        .init_gpu_resource::<echo::Histories>()
        .init_gpu_resource::<pipelines::MaskPipelines>()
        .add_systems(ExtractSchedule, extract_plans)
        .add_systems(
            Render,
            (
                (order::order_views, writeback::take_over)
                    .chain()
                    .in_set(RenderSystems::CreateViews)
                    .after(sort_cameras)
                    .before(prepare_lights),
                (pipelines::prepare_pipelines, echo::prepare_histories, masks::prepare_masks)
                    .chain()
                    .in_set(RenderSystems::PrepareResources),
                order::share_unculled_meshes
                    .after(RenderSystems::PrepareMeshes)
                    .before(RenderSystems::CreateViews),
                order::share_jitter
                    .after(RenderSystems::PrepareViews)
                    .before(RenderSystems::Prepare),
                (true_depth::prepare, order::share_targets)
                    .after(RenderSystems::Prepare)
                    .before(RenderSystems::Render),
            ),
        )
        .add_systems(
            Core3d,
            (
                (writeback::write_back, passes::mask_for_bevys_passes)
                    .chain()
                    .before(Core3dSystems::Prepass),
                true_depth::mend_prepass_depth
                    .in_set(Core3dSystems::Prepass)
                    .after(late_deferred_prepass),
                true_depth::mend_main_depth.in_set(Core3dSystems::EarlyPostProcess),
                passes::draw_view.in_set(Core3dSystems::MainPass),
                echo::keep_history
                    .after(Core3dSystems::MainPass)
                    .before(Core3dSystems::EarlyPostProcess),
            ),
        );
}

/// The plan of each root camera that has a portal on screen. All entities are the render world's.
#[derive(Resource, Default, Deref)]
struct Plans(EntityHashMap<Plan>);

struct Plan {
    tree: Arc<ViewTree<Entity>>,
    /// The camera of each view.
    cameras: Vec<Entity>,
}

fn extract_plans(
    mut plans: ResMut<Plans>,
    roots: Extract<Query<(RenderEntity, &PortalViews)>>,
    render_entities: Extract<Query<RenderEntity>>,
) {
    plans.0.clear();
    for (root, views) in roots.iter().filter(|(_, views)| !views.is_empty()) {
        let cameras: Vec<_> = render_entities.iter_many(&views.cameras).collect();
        // A game may have despawned a pool camera since the plan was made.
        if cameras.len() == views.count() {
            plans.0.insert(root, Plan { tree: views.tree.clone(), cameras });
        }
    }
}
