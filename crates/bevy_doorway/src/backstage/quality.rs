use bevy::prelude::*;
use doorway_core::Budget;

/// How much each camera may spend on portals. Change it at any time, as from a video menu.
///
/// The largest portals on screen get views first. The rest repeat what the nearest view through the
/// same portal showed a frame ago, so an endless corridor looks endless; failing that, they take
/// the average colour of their surroundings.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Resource, Default, Clone, Debug, PartialEq)]
pub struct PortalQuality {
    /// The most portals looked through in a row.
    pub max_depth: usize,
    /// The most views drawn. Bevy's `VisibilityRange` handles 32 cameras, and each view is one.
    pub max_views: usize,
    /// A portal that covers fewer pixels than this gets no view.
    pub min_pixels: f32,
    /// The most beams of light through portals, for all cameras together. Others fade out.
    pub max_beams: usize,
    /// The most portals that a beam passes.
    pub max_beam_hops: usize,
}

impl PortalQuality {
    /// For weak hardware.
    pub const LOW: Self =
        Self { max_depth: 4, max_views: 8, min_pixels: 64.0, max_beams: 2, max_beam_hops: 1 };
    /// The default.
    pub const MEDIUM: Self =
        Self { max_depth: 16, max_views: 24, min_pixels: 8.0, max_beams: 4, max_beam_hops: 2 };
    /// For strong hardware.
    pub const HIGH: Self =
        Self { max_depth: 30, max_views: 30, min_pixels: 1.0, max_beams: 12, max_beam_hops: 3 };

    pub(crate) fn budget(&self) -> Budget {
        Budget { depth: self.max_depth, views: self.max_views, min_pixels: self.min_pixels }
    }
}

impl Default for PortalQuality {
    fn default() -> Self {
        Self::MEDIUM
    }
}
