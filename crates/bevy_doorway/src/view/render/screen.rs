use bevy::{
    math::{DAffine2, DVec2},
    prelude::*,
    render::{camera::TemporalJitter, view::ExtractedView},
};
use doorway_core::Region;

/// A root camera's part of its target.
#[derive(Clone, Copy)]
pub(super) struct Screen {
    pub viewport: URect,
    /// How far temporal anti-aliasing shifts the picture, in normalised device coordinates.
    pub jitter: DVec2,
}

impl Screen {
    pub fn new(view: &ExtractedView, jitter: Option<&TemporalJitter>) -> Self {
        let (min, size) = (view.viewport.xy(), view.viewport.zw());
        let mut jittered = view.clip_from_view;
        jitter.inspect(|jitter| jitter.jitter_projection(&mut jittered, size.as_vec2()));
        let shift =
            jittered.project_point3(Vec3::NEG_Z) - view.clip_from_view.project_point3(Vec3::NEG_Z);
        Self { viewport: URect::from_corners(min, min + size), jitter: shift.truncate().as_dvec2() }
    }

    /// Takes normalised device coordinates to pixels of the target.
    pub fn pixel_from_screen(&self) -> DAffine2 {
        let viewport = self.viewport.as_rect();
        let half_size = viewport.half_size().as_dvec2() * DVec2::new(1.0, -1.0);
        DAffine2::from_scale_angle_translation(half_size, 0.0, viewport.center().as_dvec2())
    }

    /// The whole pixels that a region touches.
    pub fn pixels_round(&self, region: &Region) -> URect {
        let (min, max) = region.bounds();
        let [a, b] = [min, max]
            .map(|corner| self.pixel_from_screen().transform_point2(corner + self.jitter));
        URect::from_corners(a.min(b).floor().as_uvec2(), a.max(b).ceil().as_uvec2())
            .intersect(self.viewport)
    }
}
