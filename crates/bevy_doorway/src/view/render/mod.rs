//! The render world's half. It leans on Bevy's renderer internals.
//!
//! Pool cameras run just before their root, children first. They have no target of their own, and
//! [`passes`] draws them into the root's. Most run a lean schedule that only prepares their meshes and
//! draws their shadows. Those with many lights run Bevy's own, which clusters the lights and skips its
//! other passes. Only if the root has a prepass or another effect inside its main pass do they get the
//! root's target, and run Bevy's passes.

mod echo;
mod few_lights;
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
use smallvec::SmallVec;

use super::PortalViews;
use crate::backstage::{
    lean::{Groundwork, Lean3d},
    lingering,
};

pub(super) fn build(render_app: &mut SubApp) {
    let has_plans = |plans: Res<Plans>| !plans.is_empty();
    mesh_history::build(render_app);
    render_app
        .init_resource::<Plans>()
        .init_resource::<few_lights::FewLights>()
        .init_gpu_resource::<true_depth::TrueDepths>()
        .init_gpu_resource::<writeback::Writebacks>()
        .init_gpu_resource::<masks::Masks>()
        .init_gpu_resource::<echo::Histories>()
        .init_gpu_resource::<pipelines::MaskPipelines>()
        .add_systems(ExtractSchedule, (extract_plans, few_lights::extract))
        .add_systems(
            Render,
            (
                (order::order_views, writeback::take_over, few_lights::use_one_cluster)
                    .chain()
                    .in_set(RenderSystems::CreateViews)
                    .after(sort_cameras)
                    .before(prepare_lights),
                few_lights::fill_cluster.in_set(RenderSystems::CreateViews).after(prepare_lights),
                (echo::prepare_histories, masks::prepare_masks)
                    .chain()
                    .after(pipelines::prepare_pipelines)
                    .in_set(RenderSystems::PrepareResources),
                order::share_unculled_meshes
                    .after(RenderSystems::PrepareMeshes)
                    .before(RenderSystems::CreateViews),
                order::share_jitter
                    .after(RenderSystems::PrepareViews)
                    .before(RenderSystems::Prepare),
                (true_depth::prepare, (order::share_targets, few_lights::go_lean).chain())
                    .after(RenderSystems::Prepare)
                    .before(RenderSystems::Render),
            )
                .run_if(has_plans.pipe(lingering(1))),
        )
        .add_systems(Render, pipelines::prepare_pipelines.in_set(RenderSystems::PrepareResources))
        .add_systems(
            Lean3d,
            (writeback::write_back, passes::draw_view, true_depth::mend_main_depth)
                .chain()
                .after(Groundwork),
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
            )
                .run_if(has_plans),
        );
}

/// The plan of each root camera that has a portal on screen. All entities are the render world's.
#[derive(Resource, Default, Deref)]
struct Plans(EntityHashMap<Plan>);

struct Plan {
    tree: Arc<ViewTree<Entity>>,
    /// The camera of each view.
    cameras: SmallVec<[Entity; 32]>,
}

fn extract_plans(
    mut plans: ResMut<Plans>,
    roots: Extract<Query<(RenderEntity, &PortalViews)>>,
    render_entities: Extract<Query<RenderEntity>>,
) {
    plans.0.clear();
    for (root, views) in roots.iter().filter(|(_, views)| !views.is_empty()) {
        let cameras: SmallVec<_> = render_entities.iter_many(&views.cameras).collect();
        // A game may have despawned a pool camera since the plan was made.
        if cameras.len() == views.count() {
            plans.0.insert(root, Plan { tree: views.tree.clone(), cameras });
        }
    }
}
