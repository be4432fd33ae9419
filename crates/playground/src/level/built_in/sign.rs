//! Lettering on a wall.

use ab_glyph::{Font, FontRef, ScaleFont};
use bevy::{light::NotShadowCaster, prelude::*};
use image::{Pixel, Rgba, RgbaImage};

use super::kit::Kit;
use crate::level::paint::{PLASTER, SLATE, with_mipmaps};

const PIXELS: UVec2 = UVec2::new(1024, 256);
const TITLE_HEIGHT: f32 = 96.0;
const LINE_HEIGHT: f32 = 52.0;
/// Letters in a line.
const LINE_LENGTH: usize = 36;

impl Kit<'_> {
    /// A board that faces +Z, with a title and up to two lines below it.
    pub fn sign(&mut self, pose: Transform, width: f32, title: &str, text: &str) {
        let [paper, ink] = [SLATE, PLASTER].map(|colour| Rgba(colour.to_srgba().to_u8_array()));
        let mut board = RgbaImage::from_pixel(PIXELS.x, PIXELS.y, paper);
        write(&mut board, title, TITLE_HEIGHT, 100.0, ink);
        for (line, baseline) in textwrap::wrap(text, LINE_LENGTH).iter().zip([168.0, 224.0]) {
            write(&mut board, line, LINE_HEIGHT, baseline, ink);
        }
        let base_color_texture = Some(self.world.add_asset(with_mipmaps(board)));
        let material =
            self.world.add_asset(StandardMaterial { base_color_texture, unlit: true, ..default() });
        let mesh =
            self.world.add_asset(Rectangle::from_size(PIXELS.as_vec2() * width / PIXELS.x as f32));
        self.spawn(
            pose,
            (Mesh3d(mesh), MeshMaterial3d::<StandardMaterial>(material), NotShadowCaster),
        );
    }
}

/// Writes a line across the middle.
fn write(board: &mut RgbaImage, line: &str, height: f32, baseline: f32, ink: Rgba<u8>) {
    let font =
        FontRef::try_from_slice(bevy::text::DEFAULT_FONT_DATA).expect("Bevy's font is sound");
    let font = font.as_scaled(height);
    let pitch = font.h_advance(font.glyph_id('m'));
    let left = (PIXELS.x as f32 - pitch * line.chars().count() as f32) / 2.0;
    for (place, letter) in line.chars().enumerate() {
        let glyph = font
            .glyph_id(letter)
            .with_scale_and_position(height, (left + pitch * place as f32, baseline));
        let Some(outline) = font.outline_glyph(glyph) else { continue };
        let corner = outline.px_bounds().min;
        outline.draw(|x, y, cover| {
            if let Some(pixel) =
                board.get_pixel_mut_checked(corner.x as u32 + x, corner.y as u32 + y)
            {
                pixel.blend(&Rgba([ink[0], ink[1], ink[2], (cover * 255.0) as u8]));
            }
        });
    }
}
