//! Fills the portals that the budget leaves without a view, from the camera's last frame.

use std::sync::Arc;

use bevy::{
    ecs::entity::EntityHashMap,
    image::ToExtents,
    math::DMat3,
    prelude::*,
    render::{
        render_resource::*,
        renderer::{RenderContext, RenderDevice, ViewQuery},
        view::ViewTarget,
    },
};
use doorway_core::{Sighting, ViewTree};

use super::{Plans, pipelines::MaskPipelines, screen::Screen};

/// One history for each root that has leftovers, or that may have some soon.
#[derive(Resource, Default, Deref, DerefMut)]
pub(super) struct Histories(EntityHashMap<History>);

/// A camera's picture before post-processing, and the views that it shows.
pub(super) struct History {
    texture: Texture,
    pub bind_group: BindGroup,
    shown: Option<(Arc<ViewTree<Entity>>, Screen)>,
    /// The pixels that are worth keeping.
    kept: URect,
}

/// Where a leftover finds its colours in the history.
pub(super) struct Echo {
    /// Takes the screen to homogeneous pixels. If it is zero, the bounds are averaged instead.
    pub pixel_from_screen: DMat3,
    /// The lowest and highest pixel to read. If they are empty, the leftover is grey.
    pub bounds: Vec4,
}

impl Echo {
    pub const NONE: Self = Self { pixel_from_screen: DMat3::ZERO, bounds: Vec4::ZERO };

    fn new(pixel_from_screen: DMat3, bounds: URect) -> Self {
        Self { pixel_from_screen, bounds: UVec4::from((bounds.min, bounds.max)).as_vec4() }
    }
}

impl History {
    /// Copies the view through the same portal from the most similar place, aperture onto aperture.
    /// Down a corridor that view holds the leftover itself, so each frame adds one more room.
    pub fn echo(&self, leftover: &Sighting<Entity>, surroundings: URect) -> Echo {
        let Some((tree, screen)) = &self.shown else { return Echo::NONE };
        let gap = |source: &&Sighting<Entity>| source.vantage.distance_squared(leftover.vantage);
        let sources = tree.views.iter().map(|view| &view.sighting);
        let source = sources
            .filter(|source| source.entry == leftover.entry)
            .min_by(|a, b| gap(a).total_cmp(&gap(b)));
        source.map_or(Echo::new(DMat3::ZERO, surroundings.intersect(self.kept)), |source| {
            let source_from_leftover =
                source.screen_from_aperture * leftover.screen_from_aperture.inverse();
            let pixel_from_screen = DMat3::from(screen.pixel_from_screen()) * source_from_leftover;
            Echo::new(pixel_from_screen, screen.pixels_round(&source.region))
        })
    }

    /// Notes what [`keep_history`] will copy at the end of this frame.
    pub fn remember(&mut self, tree: Arc<ViewTree<Entity>>, screen: Screen) {
        let bounds = tree.views.iter().map(|view| screen.pixels_round(&view.sighting.region));
        self.kept = bounds.reduce(|a, b| a.union(b)).unwrap_or_default();
        self.shown = Some((tree, screen));
    }
}

pub(super) fn prepare_histories(
    mut histories: ResMut<Histories>,
    plans: Res<Plans>,
    pipelines: Res<MaskPipelines>,
    device: Res<RenderDevice>,
    targets: Query<&ViewTarget>,
) {
    let picture_of = |root| {
        let tree = &plans.get(&root)?.tree;
        let is_needed = !tree.leftovers.is_empty() || tree.views.iter().any(|view| view.depth > 1);
        targets.get(root).ok().filter(|_| is_needed).map(ViewTarget::main_texture)
    };
    histories.retain(|&root, History { texture, .. }| {
        picture_of(root).is_some_and(|picture| {
            (picture.size(), picture.format()) == (texture.size(), texture.format())
        })
    });
    for (root, picture) in plans.keys().filter_map(|&root| Some((root, picture_of(root)?))) {
        histories.entry(root).or_insert_with(|| {
            let texture = device.create_texture(&TextureDescriptor {
                label: Some("portal_history"),
                size: picture.size(),
                mip_level_count: 1,
                sample_count: 1,
                dimension: TextureDimension::D2,
                format: picture.format(),
                usage: TextureUsages::COPY_DST | TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            });
            let bind_group = pipelines.bind_history(&device, &texture);
            History { texture, bind_group, shown: None, kept: URect::default() }
        });
    }
}

pub(super) fn keep_history(
    view: ViewQuery<&ViewTarget>,
    histories: Res<Histories>,
    mut ctx: RenderContext,
) {
    if let Some(history) = histories.get(&view.entity()) {
        copy_pixels(&mut ctx, view.into_inner().main_texture(), &history.texture, history.kept);
    }
}

/// Copies a part of the picture to the same place in another texture.
pub(super) fn copy_pixels(
    ctx: &mut RenderContext,
    picture: &Texture,
    copy: &Texture,
    pixels: URect,
) {
    if picture.usage().contains(TextureUsages::COPY_SRC) && !pixels.is_empty() {
        let origin = Origin3d { x: pixels.min.x, y: pixels.min.y, z: 0 };
        let [from, to] = [picture, copy]
            .map(|texture| TexelCopyTextureInfo { origin, ..texture.as_image_copy() });
        ctx.command_encoder().copy_texture_to_texture(from, to, pixels.size().to_extents());
    }
}
