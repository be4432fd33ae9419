//! What a camera does not see.

use bevy::prelude::*;

/// Stops a camera from seeing through portals. To it they are all closed.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default, Clone, Debug)]
pub struct NoPortalViews;

/// Hides this entity and its descendants from the given camera, except through portals and in
/// mirrors. A first-person player then sees themself as others do, and keeps their shadow.
#[derive(Component, Reflect, Clone, Copy, Debug)]
#[reflect(Component, Clone, Debug)]
pub struct FirstPersonBody(#[entities] pub Entity);
