//! Gives effects that read depth the real distance of what is seen through portals.
//!
//! A camera's depth buffer has only the seals where its children are. So each camera also adds what
//! it has drawn to one shared texture, in the root's units, and effects get that. It is done only
//! for roots whose depth something reads.

use bevy::{
    core_pipeline::prepass::ViewPrepassTextures,
    ecs::entity::EntityHashMap,
    prelude::*,
    render::{
        render_resource::*,
        renderer::{CurrentView, RenderContext, RenderDevice},
        texture::{DepthAttachment, TextureCache},
        view::ViewDepthTexture,
    },
};

use super::{
    Plans,
    passes::{Canvas, Canvases, Resolve},
};

#[derive(Resource, Default)]
pub(super) struct TrueDepths(EntityHashMap<TrueDepth>);

struct TrueDepth {
    merged: DepthAttachment,
    /// Takes a camera's mask alone. Where its depth still equals this, it has drawn nothing.
    bare: TextureView,
    prepass: Option<TextureView>,
    main: Option<TextureView>,
}

pub(super) fn prepare(
    mut depths: ResMut<TrueDepths>,
    plans: Res<Plans>,
    roots: Query<(&ViewDepthTexture, Option<&ViewPrepassTextures>)>,
    mut cache: ResMut<TextureCache>,
    device: Res<RenderDevice>,
) {
    depths.0.clear();
    for (&root, (depth, prepass)) in
        plans.keys().filter_map(|root| Some((root, roots.get(*root).ok()?)))
    {
        let prepass = prepass.and_then(ViewPrepassTextures::depth_view).cloned();
        let main = depth
            .texture
            .usage()
            .contains(TextureUsages::TEXTURE_BINDING)
            .then(|| depth.view().clone());
        if prepass.is_none() && main.is_none() {
            continue;
        }
        let [merged, bare] = ["portal_true_depth", "portal_bare_mask"].map(|label| {
            let descriptor = TextureDescriptor {
                label: Some(label),
                size: depth.texture.size(),
                mip_level_count: 1,
                sample_count: depth.texture.sample_count(),
                dimension: TextureDimension::D2,
                format: depth.texture.format(),
                usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            };
            cache.get(&device, descriptor).default_view
        });
        depths.0.insert(
            root,
            TrueDepth { merged: DepthAttachment::new(merged, Some(0.0)), bare, prepass, main },
        );
    }
}

pub(super) fn mend_prepass_depth(
    camera: Res<CurrentView>,
    canvases: Canvases,
    depths: Res<TrueDepths>,
    mut ctx: RenderContext,
) {
    if let Some(canvas) = canvases.get(camera.0)
        && let Some(depth @ TrueDepth { prepass: Some(prepass), .. }) =
            depths.0.get(&canvas.mask.root)
    {
        depth.mend(&canvas, prepass, &mut ctx);
    }
}

/// Runs once nothing more is drawn with the seals.
pub(super) fn mend_main_depth(
    camera: Res<CurrentView>,
    canvases: Canvases,
    depths: Res<TrueDepths>,
    mut ctx: RenderContext,
) {
    if let Some(canvas) = canvases.get(camera.0)
        && let Some(depth @ TrueDepth { main: Some(main), .. }) = depths.0.get(&canvas.mask.root)
    {
        depth.mend(&canvas, main, &mut ctx);
    }
}

impl TrueDepth {
    /// Merges what a camera has drawn into `own`, then puts its children's depths there.
    fn mend(&self, canvas: &Canvas, own: &TextureView, ctx: &mut RenderContext) {
        let pipelines = canvas.pipelines;
        let [drawn, merged] = [own, &self.merged.view].map(|source| {
            let entries = BindGroupEntries::with_indices(((2, source), (3, &self.bare)));
            ctx.render_device().create_bind_group(
                "portal_true_depth",
                &pipelines.depth_layout,
                &entries,
            )
        });
        canvas.draw_depths(&mut canvas.begin(ctx, &self.bare, LoadOp::Clear(0.0), Resolve::Later));

        let first_use = self
            .merged
            .get_attachment(StoreOp::Store)
            .depth_ops
            .map_or(LoadOp::Load, |ops| ops.load);
        let mut steps = vec![(&self.merged.view, first_use, &pipelines.merge_depth, &drawn)];
        steps.extend(canvas.mask.has_children().then_some((
            own,
            LoadOp::Load,
            &pipelines.restore_depth,
            &merged,
        )));
        for (target, load, pipeline, sources) in steps {
            let mut pass = canvas.begin(ctx, target, load, Resolve::Later);
            pass.set_vertex_buffer(0, canvas.vertices.slice(..));
            pass.set_render_pipeline(pipeline);
            pass.set_bind_group(0, sources, &[]);
            pass.draw(canvas.mask.region.clone(), 0..1);
        }
    }
}
