use bevy::prelude::*;
use doorway_core::{Aperture, ShapeError};

/// A flat, convex opening in the entity's local XY plane.
///
/// Its front is +Z, like Bevy's [`Rectangle`]. From behind it is neither seen nor felt; for a
/// two-sided portal, put two back to back. It may lie flush on a wall.
///
/// Linked portals meet centre to centre and up to up, a centre being that of the bounding
/// rectangle. What passes through is scaled by the exit's height over the entry's, in the world.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[require(Transform)]
pub enum Portal {
    /// A rectangle centred on the origin.
    Rectangle {
        /// Its full width and height.
        size: Vec2,
    },
    /// An ellipse centred on the origin.
    Ellipse {
        /// Its full width and height.
        size: Vec2,
    },
    /// A convex polygon.
    Polygon {
        /// Its corners in order, either way round: at most [`Aperture::MAX_CORNERS`].
        corners: Vec<Vec2>,
    },
}

impl Default for Portal {
    fn default() -> Self {
        Self::rectangle(1.2, 2.2)
    }
}

impl Portal {
    /// A rectangle of the given full width and height.
    pub const fn rectangle(width: f32, height: f32) -> Self {
        Self::Rectangle { size: Vec2::new(width, height) }
    }

    /// An ellipse of the given full width and height.
    pub const fn ellipse(width: f32, height: f32) -> Self {
        Self::Ellipse { size: Vec2::new(width, height) }
    }

    /// A convex polygon, its corners in order either way round.
    pub fn polygon(corners: impl IntoIterator<Item = Vec2>) -> Self {
        Self::Polygon { corners: corners.into_iter().collect() }
    }

    /// The outline, or why it cannot be a portal's.
    pub fn aperture(&self) -> Result<Aperture, ShapeError> {
        match self {
            Self::Rectangle { size } => Aperture::rectangle(*size),
            Self::Ellipse { size } => Aperture::ellipse(*size),
            Self::Polygon { corners } => Aperture::polygon(corners),
        }
    }
}
