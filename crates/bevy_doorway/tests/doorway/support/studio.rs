//! An app that draws pictures, and the comparison of them.

use std::path::Path;

use bevy::{camera::RenderTarget, log::LogPlugin, prelude::*};
use bevy_doorway::prelude::*;
use doorway_offscreen::Offscreen;
use image::RgbImage;

pub const SIZE: UVec2 = UVec2::new(480, 270);

#[derive(Deref, DerefMut)]
pub struct Studio {
    #[deref]
    pub app: App,
    pub target: Handle<Image>,
    pub camera: Entity,
}

impl Studio {
    pub fn new() -> Self {
        Self::with(|_| {})
    }

    pub fn with(plugins: impl FnOnce(&mut App)) -> Self {
        Self::on(doorway_offscreen::plugins(), plugins).without_light()
    }

    /// With light passing through portals, as it does by default.
    pub fn with_light() -> Self {
        Self::on(doorway_offscreen::plugins(), |_| {})
    }

    /// For scenes that light each room by itself, so that they can be held to the bound for pictures
    /// and not to the wider one for light.
    fn without_light(mut self) -> Self {
        self.app.add_observer(|added: On<Add, Portal>, mut commands: Commands| {
            _ = commands.entity(added.entity).try_insert(NoPortalLight)
        });
        self
    }

    /// As a game does.
    pub fn compiling_in_background() -> Self {
        Self::on(doorway_offscreen::plugins().set(bevy::render::RenderPlugin::default()), |_| {})
            .without_light()
    }

    pub fn on(bevy: bevy::app::PluginGroupBuilder, plugins: impl FnOnce(&mut App)) -> Self {
        static LOG: std::sync::Once = std::sync::Once::new();
        LOG.call_once(|| {
            _ = App::new().add_plugins(LogPlugin { level: bevy::log::Level::WARN, ..default() })
        });

        let mut app = App::new();
        let start =
            std::panic::AssertUnwindSafe(|| _ = app.add_plugins(bevy.disable::<LogPlugin>()));
        std::panic::catch_unwind(start).expect(
            "picture tests need a graphics adapter; on Debian, `scripts/test` installs lavapipe",
        );
        super::add_doorway(&mut app);
        plugins(&mut app);
        app.start();
        let target = app.new_target(SIZE);
        Self { app, target, camera: Entity::PLACEHOLDER }
    }

    /// Replaces the camera with a fresh one.
    pub fn new_camera(&mut self, pose: Transform) -> EntityWorldMut<'_> {
        let world = self.app.world_mut();
        _ = world.try_despawn(self.camera);
        let camera =
            world.spawn((Camera3d::default(), RenderTarget::from(self.target.clone()), pose));
        self.camera = camera.id();
        camera
    }

    pub fn camera(&mut self) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(self.camera)
    }

    pub fn views(&mut self) -> usize {
        self.camera().get::<PortalViews>().unwrap().count()
    }

    /// The very next frame.
    pub fn shoot(&mut self) -> RgbImage {
        self.app.picture(&self.target)
    }
}

/// The percentage of pixels in which some channel differs by more than `tolerance`.
pub fn percent_different(a: &RgbImage, b: &RgbImage, tolerance: u8) -> f32 {
    assert_eq!(a.dimensions(), b.dimensions());
    let pairs = a.pixels().zip(b.pixels());
    let different =
        pairs.filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > tolerance));
    100.0 * different.count() as f32 / (a.width() * a.height()) as f32
}

/// Saves pictures side by side under cargo's temporary folder, named after the running test.
pub fn save(label: &str, pictures: &[&RgbImage]) -> String {
    let (width, height) = pictures[0].dimensions();
    let mut sheet = RgbImage::new(width * pictures.len() as u32, height);
    for (place, picture) in (0..).zip(pictures) {
        image::imageops::replace(&mut sheet, *picture, place * i64::from(width), 0);
    }
    let test = std::thread::current().name().unwrap_or("test").replace("::", "-");
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{test}-{label}.png"));
    sheet.save(&path).unwrap();
    path.display().to_string()
}
