//! Draws only the part of a shadow map that will be read.

use bevy::{
    core_pipeline::core_3d::CORE_3D_DEPTH_FORMAT,
    pbr::{Shadow, ShadowView, ViewLightEntities},
    platform::collections::HashMap,
    prelude::*,
    render::{
        Extract, RenderApp, RenderStartup,
        render_phase::ViewBinnedRenderPhases,
        render_resource::*,
        renderer::{RenderContext, RenderDevice, ViewQuery},
        view::{ExtractedView, RetainedViewEntity},
    },
};

/// The texels of each shadow map of a proxy. It is filled anew in each frame.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct ShadowWindows(HashMap<RetainedViewEntity, URect>);

/// Clears within a scissor, which a pass's own clearing ignores.
#[derive(Resource)]
pub(super) struct Wipe(RenderPipeline);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<ShadowWindows>().add_systems(
        First,
        (|mut windows: ResMut<ShadowWindows>| windows.clear()).in_set(super::WithPortals),
    );
    app.sub_app_mut(RenderApp)
        .init_resource::<ShadowWindows>()
        .add_systems(RenderStartup, make_wipe)
        .add_systems(ExtractSchedule, extract);
}

fn extract(mut windows: ResMut<ShadowWindows>, main: Extract<Res<ShadowWindows>>) {
    windows.clear();
    windows.extend(main.iter().map(|(&map, &window)| (map, window)));
}

fn make_wipe(mut commands: Commands, device: Res<RenderDevice>) {
    let source = ShaderSource::Wgsl(include_str!("wipe.wgsl").into());
    let module = &device.create_and_validate_shader_module(ShaderModuleDescriptor {
        label: Some("portal_wipe"),
        source,
    });
    commands.insert_resource(Wipe(device.create_render_pipeline(&RawRenderPipelineDescriptor {
        label: Some("portal_wipe"),
        layout: None,
        vertex: RawVertexState {
            module,
            entry_point: None,
            buffers: &[],
            compilation_options: default(),
        },
        fragment: None,
        primitive: default(),
        depth_stencil: Some(DepthStencilState {
            format: CORE_3D_DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(CompareFunction::Always),
            stencil: default(),
            bias: default(),
        }),
        multisample: default(),
        multiview_mask: None,
        cache: None,
    })));
}

/// The current view is a shadow map, or a camera with cascades.
pub(super) fn draw(
    world: &World,
    current: ViewQuery<(Entity, Option<&ViewLightEntities>)>,
    maps: Query<(Entity, &ShadowView, &ExtractedView)>,
    (windows, phases, wipe): (Res<ShadowWindows>, Res<ViewBinnedRenderPhases<Shadow>>, Res<Wipe>),
    mut ctx: RenderContext,
) {
    let (current, cascades) = current.into_inner();
    for (entity, map, view) in
        maps.iter_many(cascades.iter().flat_map(|cascades| &cascades.lights).chain([&current]))
    {
        let whole = URect::from_corners(UVec2::ZERO, view.viewport.zw());
        let window =
            windows.get(&view.retained_view_entity).map_or(whole, |window| window.intersect(whole));
        let Some(phase) = phases.get(&view.retained_view_entity).filter(|_| !window.is_empty())
        else {
            continue;
        };
        let load = if window == whole { LoadOp::Clear(0.0) } else { LoadOp::Load };
        let mut pass = ctx.begin_tracked_render_pass(RenderPassDescriptor {
            label: Some("portal_shadows"),
            depth_stencil_attachment: Some(RenderPassDepthStencilAttachment {
                view: &map.depth_attachment.view,
                depth_ops: Some(Operations { load, store: StoreOp::Store }),
                stencil_ops: None,
            }),
            ..default()
        });
        if window != whole {
            pass.set_scissor_rect(window.min.x, window.min.y, window.width(), window.height());
            pass.set_render_pipeline(&wipe.0);
            pass.draw(0..3, 0..1);
        }
        if let Err(error) = phase.render(&mut pass, world, entity) {
            error!("could not draw the shadows of a portal: {error}");
        }
    }
}
