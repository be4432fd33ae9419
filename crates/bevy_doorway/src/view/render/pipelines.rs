//! The pipelines that draw masks. They are made on the spot, not by Bevy's background compiler, so
//! that no frame has to go without them.

use bevy::{
    core_pipeline::core_3d::CORE_3D_DEPTH_FORMAT,
    platform::collections::HashMap,
    prelude::*,
    render::{
        render_resource::{binding_types::*, *},
        renderer::RenderDevice,
        view::ExtractedView,
    },
};

use super::masks::Vertex;

#[derive(Resource)]
pub(super) struct MaskPipelines {
    history_layout: BindGroupLayout,
    sampler: Sampler,
    for_target: HashMap<(TextureFormat, Msaa), TargetPipelines>,
}

pub(super) struct TargetPipelines {
    pub opening: RenderPipeline,
    pub seal: RenderPipeline,
    pub echo: RenderPipeline,
    pub merge_depth: RenderPipeline,
    pub restore_depth: RenderPipeline,
    pub depth_layout: BindGroupLayout,
}

impl FromWorld for MaskPipelines {
    fn from_world(world: &mut World) -> Self {
        let device = world.resource::<RenderDevice>();
        let history = (
            texture_2d(TextureSampleType::Float { filterable: true }),
            sampler(SamplerBindingType::Filtering),
        );
        Self {
            history_layout: device.create_bind_group_layout(
                "portal_history",
                &BindGroupLayoutEntries::sequential(ShaderStages::FRAGMENT, history),
            ),
            sampler: device.create_sampler(&SamplerDescriptor {
                mag_filter: FilterMode::Linear,
                min_filter: FilterMode::Linear,
                ..default()
            }),
            for_target: default(),
        }
    }
}

impl MaskPipelines {
    pub fn get(&self, view: &ExtractedView, msaa: Msaa) -> Option<&TargetPipelines> {
        self.for_target.get(&(view.target_format, msaa))
    }

    pub fn bind_history(&self, device: &RenderDevice, texture: &Texture) -> BindGroup {
        let view = texture.create_view(&default());
        let entries = BindGroupEntries::sequential((&view, &self.sampler));
        device.create_bind_group("portal_history", &self.history_layout, &entries)
    }

    fn create(&self, device: &RenderDevice, format: TextureFormat, msaa: Msaa) -> TargetPipelines {
        let formats = [VertexFormat::Float32x3, VertexFormat::Float32x3, VertexFormat::Float32x4];
        let vertex =
            bevy::mesh::VertexBufferLayout::from_vertex_formats(VertexStepMode::Vertex, formats);
        let (depth_type, depth) = match msaa {
            Msaa::Off => ("texture_depth_2d", texture_depth_2d()),
            _ => ("texture_depth_multisampled_2d", texture_depth_2d_multisampled()),
        };
        let depths =
            BindGroupLayoutEntries::with_indices(ShaderStages::FRAGMENT, ((2, depth), (3, depth)));
        let depth_layout = device.create_bind_group_layout("portal_true_depth", &depths);
        let shader = &device.create_and_validate_shader_module(ShaderModuleDescriptor {
            label: Some("portal_mask"),
            source: ShaderSource::Wgsl(
                format!("alias DepthTexture = {depth_type};\n{}", include_str!("mask.wgsl")).into(),
            ),
        });
        let pipeline = |fragment, depth_compare, bindings: Option<&BindGroupLayout>| {
            let write_mask =
                if fragment == "echo" { ColorWrites::ALL } else { ColorWrites::empty() };
            let layout = device.create_pipeline_layout(&PipelineLayoutDescriptor {
                bind_group_layouts: &Vec::from_iter(bindings.map(|layout| Some(&**layout))),
                ..default()
            });
            device.create_render_pipeline(&RawRenderPipelineDescriptor {
                label: Some("portal_mask"),
                layout: Some(&layout),
                vertex: RawVertexState {
                    module: shader,
                    entry_point: Some("vertex"),
                    buffers: &[RawVertexBufferLayout {
                        array_stride: size_of::<Vertex>() as u64,
                        step_mode: vertex.step_mode,
                        attributes: &vertex.attributes,
                    }],
                    compilation_options: default(),
                },
                fragment: Some(RawFragmentState {
                    module: shader,
                    entry_point: Some(fragment),
                    targets: &[Some(ColorTargetState { format, blend: None, write_mask })],
                    compilation_options: default(),
                }),
                primitive: default(),
                depth_stencil: Some(DepthStencilState {
                    format: CORE_3D_DEPTH_FORMAT,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(depth_compare),
                    stencil: default(),
                    bias: default(),
                }),
                multisample: MultisampleState { count: msaa.samples(), ..default() },
                multiview_mask: None,
                cache: None,
            })
        };
        TargetPipelines {
            opening: pipeline("depth_only", CompareFunction::Always, None),
            seal: pipeline("depth_only", CompareFunction::Greater, None),
            echo: pipeline("echo", CompareFunction::GreaterEqual, Some(&self.history_layout)),
            merge_depth: pipeline("merge_depth", CompareFunction::Always, Some(&depth_layout)),
            restore_depth: pipeline("restore_depth", CompareFunction::Always, Some(&depth_layout)),
            depth_layout,
        }
    }
}

/// Covers every 3D camera, so that the first sight of a portal compiles nothing.
pub(super) fn prepare_pipelines(
    mut pipelines: ResMut<MaskPipelines>,
    device: Res<RenderDevice>,
    cameras: Query<(&ExtractedView, &Msaa), With<Camera3d>>,
) {
    for (view, &msaa) in &cameras {
        if pipelines.get(view, msaa).is_none() {
            let created = pipelines.create(&device, view.target_format, msaa);
            pipelines.for_target.insert((view.target_format, msaa), created);
        }
    }
}
