//! A multisampled camera that draws over an earlier one begins by copying that one's finished
//! picture into its samples. That has to happen before its views draw, not after.

use bevy::{
    camera::MsaaWriteback,
    core_pipeline::blit::{BlitPipeline, BlitPipelineKey},
    ecs::entity::EntityHashMap,
    prelude::*,
    render::{
        camera::ExtractedCamera,
        render_resource::*,
        renderer::{CurrentView, RenderContext},
        view::{ExtractedView, ViewTarget},
    },
};

use super::Plans;

/// For the first camera of a tree to draw: the root, and the pipeline to copy with.
#[derive(Resource, Default)]
pub(super) struct Writebacks(EntityHashMap<(Entity, CachedRenderPipelineId)>);

pub(super) fn take_over(
    mut writebacks: ResMut<Writebacks>,
    plans: Res<Plans>,
    mut roots: Query<(&mut ExtractedCamera, &ExtractedView, &Msaa)>,
    (cache, blit, mut pipelines): (
        Res<PipelineCache>,
        Res<BlitPipeline>,
        ResMut<SpecializedRenderPipelines<BlitPipeline>>,
    ),
) {
    writebacks.0.clear();
    for (&root, plan) in plans.iter() {
        let Ok((mut camera, view, msaa)) = roots.get_mut(root) else { continue };
        let is_wanted = match std::mem::replace(&mut camera.msaa_writeback, MsaaWriteback::Off) {
            MsaaWriteback::Off => false,
            MsaaWriteback::Auto => {
                camera.sorted_camera_index_for_target > 0
                    || matches!(camera.clear_color, ClearColorConfig::None)
            }
            MsaaWriteback::Always => true,
        };
        if is_wanted && msaa.samples() > 1 {
            let key = BlitPipelineKey {
                target_format: view.target_format,
                samples: msaa.samples(),
                blend_state: None,
                source_space: None,
            };
            let first = plan.cameras.last().copied().unwrap_or(root);
            writebacks.0.insert(first, (root, pipelines.specialize(&cache, &blit, key)));
        }
    }
}

pub(super) fn write_back(
    camera: Res<CurrentView>,
    writebacks: Res<Writebacks>,
    targets: Query<&ViewTarget>,
    (cache, blit): (Res<PipelineCache>, Res<BlitPipeline>),
    mut ctx: RenderContext,
) {
    let Some(&(root, pipeline)) = writebacks.0.get(&camera.0) else { return };
    let (Ok(target), Some(pipeline)) = (targets.get(root), cache.get_render_pipeline(pipeline))
    else {
        return;
    };
    // This also tells the target that it has no need to be cleared.
    let picture =
        blit.create_bind_group(ctx.render_device(), target.post_process_write().source, &cache);
    let colour = Some(target.get_color_attachment());
    let descriptor = RenderPassDescriptor {
        label: Some("portal_writeback"),
        color_attachments: &[colour],
        ..default()
    };
    let mut pass = ctx.begin_tracked_render_pass(descriptor);
    pass.set_render_pipeline(pipeline);
    pass.set_bind_group(0, &picture, &[]);
    pass.draw(0..3, 0..1);
}
