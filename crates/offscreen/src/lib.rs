//! Steps a Bevy app by hand without a window, for the playground, tests and benchmarks.

use std::sync::Arc;

use bevy::{
    app::PluginGroupBuilder,
    audio::AudioPlugin,
    gilrs::GilrsPlugin,
    prelude::*,
    render::{
        RenderApp, RenderPlugin,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::{PipelineCache, PollType, TextureFormat},
        renderer::{
            RenderAdapter, RenderAdapterInfo, RenderDevice, RenderInstance, RenderQueue,
            WgpuWrapper,
        },
        settings::{RenderCreation, WgpuSettings},
        view::screenshot::{CapturedScreenshots, Screenshot},
    },
    tasks::block_on,
    window::ExitCondition,
    winit::WinitPlugin,
};
use image::RgbImage;

/// Bevy's default plugins without windows or devices. Each update draws its own frame, in full.
pub fn plugins() -> PluginGroupBuilder {
    let no_window =
        WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    DefaultPlugins
        .set(no_window)
        .set(AssetPlugin { watch_for_changes_override: Some(false), ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<WinitPlugin>()
        .disable::<PipelinedRenderingPlugin>()
        .disable::<AudioPlugin>()
        .disable::<GilrsPlugin>()
}

/// The same without a renderer, so that no graphics adapter is needed.
pub fn plugins_without_renderer() -> PluginGroupBuilder {
    let no_backends = WgpuSettings { backends: None, ..default() };
    plugins()
        .set(RenderPlugin { render_creation: no_backends.into(), ..default() })
        // Bevy's hooks on cameras, lights and meshes need this even when there is nothing to sync to.
        .add(bevy::render::sync_world::SyncWorldPlugin)
}

/// For Bevy's `RenderPlugin`: wgpu's no-op device. It leaves all of the CPU's work of rendering,
/// validation included.
pub fn device_that_draws_nothing() -> RenderCreation {
    let noop = wgpu::NoopBackendOptions { enable: true };
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::NOOP,
        flags: wgpu::InstanceFlags::empty(),
        backend_options: wgpu::BackendOptions { noop, ..default() },
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let adapter = block_on(instance.request_adapter(&default())).expect("it is always there");
    let wanted = wgpu::DeviceDescriptor {
        required_features: adapter.features()
            - wgpu::Features::all_experimental_mask()
            - wgpu::Features::MAPPABLE_PRIMARY_BUFFERS
            - wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES,
        // The adapter's own have no end, and Bevy allocates by them. These are a desktop GPU's.
        required_limits: wgpu::Limits {
            max_texture_dimension_2d: 16384,
            max_texture_array_layers: 2048,
            max_bind_groups: 8,
            max_sampled_textures_per_shader_stage: 1 << 20,
            max_samplers_per_shader_stage: 1 << 20,
            max_storage_buffers_per_shader_stage: 1 << 20,
            max_storage_textures_per_shader_stage: 1 << 20,
            max_binding_array_elements_per_shader_stage: 1 << 20,
            max_binding_array_sampler_elements_per_shader_stage: 1 << 20,
            max_immediate_size: 256,
            ..default()
        },
        ..default()
    };
    let (device, queue) = block_on(adapter.request_device(&wanted)).expect("it can do anything");
    RenderCreation::manual(
        device.into(),
        RenderQueue(Arc::new(WgpuWrapper::new(queue))),
        RenderAdapterInfo(WgpuWrapper::new(adapter.get_info())),
        RenderAdapter(Arc::new(WgpuWrapper::new(adapter))),
        RenderInstance(Arc::new(WgpuWrapper::new(instance))),
    )
}

/// Steps an app that is built on [`plugins`].
pub trait Offscreen {
    /// Finishes the plugins, as running the app would.
    fn start(&mut self);

    /// Makes an image for cameras to draw to.
    fn new_target(&mut self, size: UVec2) -> Handle<Image>;

    /// Runs one frame, and waits until the graphics device has drawn it.
    fn frame(&mut self);

    /// Runs one frame, and returns what it drew to `target`.
    fn picture(&mut self, target: &Handle<Image>) -> RgbImage;

    /// Runs frames until no more pipelines are being compiled.
    fn warm_up(&mut self);
}

impl Offscreen for App {
    fn start(&mut self) {
        while self.plugins_state() == bevy::app::PluginsState::Adding {
            bevy::tasks::tick_global_task_pools_on_main_thread();
        }
        self.finish();
        self.cleanup();
    }

    fn new_target(&mut self, size: UVec2) -> Handle<Image> {
        let image = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
        self.world_mut().add_asset(image)
    }

    fn frame(&mut self) {
        self.update();
        wait_for_device(self);
    }

    fn picture(&mut self, target: &Handle<Image>) -> RgbImage {
        let request = self.world_mut().spawn(Screenshot::image(target.clone())).id();
        self.frame();
        self.world_mut().despawn(request);
        loop {
            assert!(self.should_exit().is_none(), "the renderer failed; see the log");
            let captured = self.world().resource::<CapturedScreenshots>();
            if let Ok((_, image)) = captured.lock().expect("no other thread holds it").try_recv() {
                return image.try_into_dynamic().expect("targets are 8-bit RGBA").into_rgb8();
            }
            wait_for_device(self);
            std::thread::yield_now();
        }
    }

    fn warm_up(&mut self) {
        // Meshes take a few frames to reach the render world and ask for their pipelines, and
        // half-way objects a few more to trust theirs.
        const QUIET_FRAMES: u32 = 5;
        // A shader that does not compile waits for ever.
        const MAX_FRAMES: u32 = 1000;
        let (mut quiet, mut known) = (0, 0);
        for _ in 0..MAX_FRAMES {
            self.frame();
            let cache = self
                .get_sub_app(RenderApp)
                .and_then(|app| app.world().get_resource::<PipelineCache>());
            let (all, waiting) = cache.map_or((0, 0), |cache| {
                (cache.pipelines().count(), cache.waiting_pipelines().count())
            });
            quiet = if waiting == 0 && all == known { quiet + 1 } else { 0 };
            known = all;
            if quiet == QUIET_FRAMES {
                return;
            }
        }
    }
}

fn wait_for_device(app: &App) {
    if let Some(device) = app.world().get_resource::<RenderDevice>() {
        device.poll(PollType::wait_indefinitely()).expect("the graphics device was lost");
    }
}
