//! The colours and the one texture of the built-in levels and the gun.

use bevy::{
    asset::RenderAssetUsages,
    image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor},
    prelude::*,
};
use bevy_doorway::prelude::*;
use image::{Rgba, RgbaImage, imageops::FilterType};

pub const SKY: Color = Color::srgb(0.55, 0.73, 0.9);
pub const SKYLIGHT: Color = Color::srgb(0.88, 0.93, 1.0);
pub const PLASTER: Color = Color::srgb(0.93, 0.91, 0.87);
pub const STONE: Color = Color::srgb(0.72, 0.69, 0.64);
pub const SLATE: Color = Color::srgb(0.2, 0.23, 0.28);
pub const CORAL: Color = Color::srgb(0.88, 0.32, 0.22);
pub const TEAL: Color = Color::srgb(0.08, 0.55, 0.56);
pub const GOLD: Color = Color::srgb(0.95, 0.68, 0.15);
pub const MOSS: Color = Color::srgb(0.36, 0.52, 0.24);
pub const VIOLET: Color = Color::srgb(0.45, 0.33, 0.65);
pub const BLUE: Color = Color::srgb(0.1, 0.45, 0.95);
pub const ORANGE: Color = Color::srgb(1.0, 0.45, 0.05);
pub const LAMPLIGHT: Color = Color::srgb(1.0, 0.93, 0.82);

/// How a surface looks.
#[derive(Clone, Copy)]
pub enum Paint {
    Plain(Color),
    /// In squares of half a metre.
    Tiled(Color),
    Polished(Color),
    Glowing(Color),
}

impl Paint {
    pub fn material(self, tiles: &Handle<Image>) -> StandardMaterial {
        let rough = |base_color, perceptual_roughness| StandardMaterial {
            base_color,
            perceptual_roughness,
            ..default()
        };
        match self {
            Self::Plain(colour) => rough(colour, 0.9),
            Self::Tiled(colour) => {
                StandardMaterial { base_color_texture: Some(tiles.clone()), ..rough(colour, 0.6) }
            }
            Self::Polished(colour) => rough(colour, 0.25),
            Self::Glowing(colour) => {
                StandardMaterial { emissive: colour.to_linear() * 2.0, ..rough(Color::BLACK, 1.0) }
            }
        }
    }
}

/// A glowing rim, and a dimmer iris.
pub fn glowing_look(
    colour: Color,
    add: impl FnMut(Paint) -> Handle<StandardMaterial>,
) -> PortalLook {
    let [rim, closed] =
        [Paint::Glowing(colour), Paint::Polished(colour.darker(0.1))].map(add).map(Some);
    PortalLook { rim, closed, ..default() }
}

/// Four tiles with joints between them, covering a square metre.
pub fn tiles() -> Image {
    const SIDE: u32 = 256;
    const TILE: u32 = SIDE / 2;
    let tiles = RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        let is_joint = [x, y].into_iter().any(|along| (along + 1) % TILE < 2);
        let shade = if is_joint { 170 } else { 255 - 14 * ((x / TILE + y / TILE) % 2) as u8 };
        Rgba([shade, shade, shade, 255])
    });
    with_mipmaps(tiles)
}

pub fn with_mipmaps(picture: RgbaImage) -> Image {
    let mut image =
        Image::from_dynamic(picture.clone().into(), true, RenderAssetUsages::RENDER_WORLD);
    let halved = |mip: &RgbaImage| {
        let size = UVec2::from(mip.dimensions()) / 2;
        (size.min_element() > 0)
            .then(|| image::imageops::resize(mip, size.x, size.y, FilterType::Triangle))
    };
    let mips: Vec<_> = std::iter::successors(Some(picture), halved).collect();
    image.texture_descriptor.mip_level_count = mips.len() as u32;
    image.data = Some(mips.into_iter().flat_map(RgbaImage::into_raw).collect());
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    image.sampler = ImageSampler::Descriptor(sampler);
    image
}
