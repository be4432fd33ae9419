//! Draws views into their root's colour and depth buffers.
//!
//! The first view to draw takes over the root's clearing of colour. From then on each sample is
//! written only by the views that it is seen through, so none has to paint a background.

use bevy::{
    core_pipeline::{
        core_3d::{AlphaMask3d, Opaque3d, Transparent3d},
        skybox::{SkyboxBindGroup, SkyboxPipelineId},
    },
    ecs::system::SystemParam,
    pbr::{Transmissive3d, ViewTransmissionTexture},
    prelude::*,
    render::{
        camera::ExtractedCamera,
        render_phase::{
            DrawError, TrackedRenderPass, ViewBinnedRenderPhases, ViewSortedRenderPhases,
        },
        render_resource::*,
        renderer::{RenderContext, ViewQuery},
        view::{ExtractedView, ViewDepthTexture, ViewTarget, ViewUniformOffset},
    },
};

use super::{
    echo::{Histories, copy_pixels},
    masks::{Mask, Masks},
    pipelines::{MaskPipelines, TargetPipelines},
};

#[derive(SystemParam)]
pub(super) struct Canvases<'w, 's> {
    masks: Res<'w, Masks>,
    pipelines: Res<'w, MaskPipelines>,
    histories: Res<'w, Histories>,
    roots: Query<
        'w,
        's,
        (
            &'static ExtractedCamera,
            &'static ExtractedView,
            &'static Msaa,
            &'static ViewTarget,
            &'static ViewDepthTexture,
        ),
    >,
}

/// One camera's part of its root's buffers.
pub(super) struct Canvas<'a> {
    pub mask: &'a Mask,
    pub vertices: &'a Buffer,
    pub pipelines: &'a TargetPipelines,
    history: Option<&'a BindGroup>,
    root: &'a ExtractedCamera,
    target: &'a ViewTarget,
    depth: &'a ViewDepthTexture,
}

impl Canvases<'_, '_> {
    pub fn get(&self, camera: Entity) -> Option<Canvas<'_>> {
        let mask = self.masks.of_camera.get(&camera)?;
        let (root, view, &msaa, target, depth) = self.roots.get(mask.root).ok()?;
        Some(Canvas {
            mask,
            vertices: self.masks.vertices.buffer()?,
            pipelines: self.pipelines.get(view, msaa)?,
            history: self.histories.get(&mask.root).map(|history| &history.bind_group),
            root,
            target,
            depth,
        })
    }
}

/// Whether a pass ends by resolving the samples of the whole target, which is costly.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Resolve {
    Now,
    Later,
}

impl<'a> Canvas<'a> {
    pub fn begin<'p>(
        &self,
        ctx: &'p mut RenderContext,
        depth: &TextureView,
        load: LoadOp<f32>,
        resolve: Resolve,
    ) -> TrackedRenderPass<'p> {
        let mut colour = self.target.get_color_attachment();
        colour.resolve_target = colour.resolve_target.filter(|_| resolve == Resolve::Now);
        let mut pass = ctx.begin_tracked_render_pass(RenderPassDescriptor {
            label: Some("portal_view"),
            color_attachments: &[Some(colour)],
            depth_stencil_attachment: Some(RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops: Some(Operations { load, store: StoreOp::Store }),
                stencil_ops: None,
            }),
            ..default()
        });
        if let Some(viewport) = &self.root.viewport {
            pass.set_camera_viewport(viewport);
        }
        let scissor = self.mask.scissor;
        pass.set_scissor_rect(scissor.min.x, scissor.min.y, scissor.width(), scissor.height());
        pass
    }

    pub fn draw_depths<'p>(&self, pass: &mut TrackedRenderPass<'p>)
    where
        'a: 'p,
    {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_render_pipeline(&self.pipelines.opening);
        pass.draw(self.mask.opening.clone(), 0..1);
        pass.set_render_pipeline(&self.pipelines.seal);
        pass.draw(self.mask.seals.start..self.mask.echoes.end, 0..1);
    }

    fn draw_mask<'p>(&self, pass: &mut TrackedRenderPass<'p>)
    where
        'a: 'p,
    {
        self.draw_depths(pass);
        if let Some(history) = self.history.filter(|_| !self.mask.echoes.is_empty()) {
            pass.set_render_pipeline(&self.pipelines.echo);
            pass.set_bind_group(0, history, &[]);
            pass.draw(self.mask.echoes.clone(), 0..1);
        }
    }
}

/// Takes over the clearing of depth, for a root or a view that Bevy's own passes will draw. They
/// know no scissor, so for a view all else is blocked.
pub(super) fn mask_for_bevys_passes(
    camera: ViewQuery<&ViewDepthTexture>,
    canvases: Canvases,
    mut ctx: RenderContext,
) {
    let Some(canvas) = canvases.get(camera.entity()) else { return };
    let clear = LoadOp::Clear(if canvas.mask.root == camera.entity() { 0.0 } else { 1.0 });
    camera.into_inner().get_attachment(StoreOp::Store);
    canvas.draw_mask(&mut canvas.begin(&mut ctx, canvas.depth.view(), clear, Resolve::Later));
}

#[derive(SystemParam)]
pub(super) struct Phases<'w> {
    opaque: Res<'w, ViewBinnedRenderPhases<Opaque3d>>,
    alpha_mask: Res<'w, ViewBinnedRenderPhases<AlphaMask3d>>,
    transmissive: Res<'w, ViewSortedRenderPhases<Transmissive3d>>,
    transparent: Res<'w, ViewSortedRenderPhases<Transparent3d>>,
}

pub(super) fn draw_view(
    world: &World,
    view: ViewQuery<
        (
            &ExtractedView,
            &ViewUniformOffset,
            Option<(&SkyboxPipelineId, &SkyboxBindGroup)>,
            Option<&ViewTransmissionTexture>,
        ),
        Without<ViewTarget>,
    >,
    canvases: Canvases,
    phases: Phases,
    pipeline_cache: Res<PipelineCache>,
    mut ctx: RenderContext,
) {
    let camera = view.entity();
    let (view, view_uniform, skybox, transmission) = view.into_inner();
    let Some(canvas) = canvases.get(camera) else { return };
    let key = &view.retained_view_entity;
    let transmissive = phases.transmissive.get(key).filter(|phase| !phase.items.is_empty());
    let backdrop = transmissive.and(transmission);

    let resolve = if backdrop.is_some() { Resolve::Now } else { Resolve::Later };
    let mut pass = canvas.begin(&mut ctx, canvas.depth.view(), LoadOp::Load, resolve);
    canvas.draw_mask(&mut pass);
    report(phases.opaque.get(key).map(|phase| phase.render(&mut pass, world, camera)));
    report(phases.alpha_mask.get(key).map(|phase| phase.render(&mut pass, world, camera)));
    if let Some((pipeline, SkyboxBindGroup((bind_group, offset)))) = skybox
        && let Some(pipeline) = pipeline_cache.get_render_pipeline(pipeline.0)
    {
        pass.set_render_pipeline(pipeline);
        pass.set_bind_group(0, bind_group, &[view_uniform.offset, *offset]);
        pass.draw(0..3, 0..1);
    }
    if let Some(backdrop) = backdrop {
        drop(pass);
        copy_pixels(&mut ctx, canvas.target.main_texture(), &backdrop.texture, canvas.mask.scissor);
        pass = canvas.begin(&mut ctx, canvas.depth.view(), LoadOp::Load, Resolve::Later);
    }
    report(transmissive.map(|phase| phase.render(&mut pass, world, camera)));
    report(phases.transparent.get(key).map(|phase| phase.render(&mut pass, world, camera)));
}

fn report(drawn: Option<Result<(), DrawError>>) {
    if let Some(Err(error)) = drawn {
        error!("could not draw a portal view: {error}");
    }
}
