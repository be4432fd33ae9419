//! Entities that pass through portals.
//!
//! Add [`Traveler`] and move the entity's [`Transform`] as usual, in [`Update`] or [`FixedUpdate`].
//! When its pivot passes through a portal, the transform is mapped and [`Crossed`] is triggered.
//! State of your own that lives in world space, such as a velocity, is yours to map:
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_doorway::prelude::*;
//! #[derive(Component)]
//! struct Velocity(Vec3);
//!
//! fn turn_velocity(crossed: On<Crossed>, mut velocities: Query<&mut Velocity>) {
//!     if let Ok(mut velocity) = velocities.get_mut(crossed.entity) {
//!         velocity.0 = crossed.mapping.velocity(velocity.0);
//!     }
//! }
//! # App::new().add_observer(turn_velocity);
//! ```
//!
//! You need not do anything for cameras on a traveler, which are [`Eye`]s, nor for the easing of
//! `bevy_transform_interpolation` and Avian.

mod eye;
mod poses;
mod sweep;

use bevy::prelude::*;
use doorway_core::Mapping;
#[cfg(feature = "view")]
pub(crate) use eye::EyeState;
pub use eye::{Eye, EyeOf, Eyes};
#[cfg(any(feature = "physics", feature = "view"))]
pub(crate) use sweep::Trail;
#[cfg(feature = "physics")]
pub(crate) use {poses::Poses, sweep::SweptElsewhere};

use crate::DoorwaySystems;

/// Carries [`Traveler`]s and their [`Eye`]s through portals.
#[derive(Default)]
pub struct TravelPlugin;

impl Plugin for TravelPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<(Traveler, Pivot, Teleported, Eye, EyeOf, Eyes)>()
            .init_resource::<sweep::SweptPortals>()
            // Notes where travelers start, ahead of their first move.
            .add_systems(PostStartup, sweep::sweep_travelers)
            .add_systems(FixedPostUpdate, sweep::sweep_travelers.in_set(DoorwaySystems::Travel))
            .add_systems(PostUpdate, sweep::sweep_travelers.in_set(DoorwaySystems::Travel))
            .add_systems(PostUpdate, eye::place_eyes.in_set(DoorwaySystems::Eyes));
    }
}

/// Lets an entity pass through portals.
///
/// The straight path of its pivot is swept, so no speed is too fast or too slow. A traveler that
/// is a descendant of another rides with that one.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default, Clone, Debug)]
#[require(Transform, sweep::Trail)]
pub struct Traveler;

/// The point of a [`Traveler`] that crosses portals, in its local space. Without this, that is its
/// origin. A character whose origin is at its feet needs one, since its feet graze the sill.
///
/// A rigid body crosses with its centre of mass instead.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default, Clone, Debug)]
pub struct Pivot(pub Vec3);

/// Says that a traveler was put where it is, and did not move there: insert it as you respawn one.
/// The next sweep skips the traveler and removes this.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default, Clone, Debug)]
#[component(storage = "SparseSet")]
pub struct Teleported;

/// A traveler has passed through a portal, and has been mapped already. One that passes several in
/// a tick gets one event for each, in order.
#[derive(EntityEvent, Clone, Copy, Debug)]
pub struct Crossed {
    /// The traveler.
    pub entity: Entity,
    /// The portal that it went into.
    pub entry: Entity,
    /// The portal that it came out of.
    pub exit: Entity,
    /// What this crossing did to it.
    pub mapping: Mapping,
}
