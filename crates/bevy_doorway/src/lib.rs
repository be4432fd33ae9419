//! Seamless, recursive portals for Bevy. A portal looks and works exactly like a doorway.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_doorway::prelude::*;
//!
//! fn link(mut commands: Commands) {
//!     let blue = commands.spawn((Portal::rectangle(1.2, 2.2), Transform::from_xyz(0., 1.1, -4.))).id();
//!     let orange = commands.spawn((Portal::rectangle(1.2, 2.2), Transform::from_xyz(50., 1.1, 0.))).id();
//!     commands.entity(blue).link_portal(orange);
//! }
//!
//! App::new().add_plugins((DefaultPlugins, DoorwayPlugins)).add_systems(Startup, link).run();
//! ```
//!
//! Each module is one capability with its own plugin. All build on [`portal`] and [`travel`].
//! [`DoorwaySystems`] says when they run.

#[cfg(feature = "audio")]
pub mod audio;
#[cfg(feature = "view")]
mod backstage;
#[cfg(feature = "debug")]
pub mod debug;
#[cfg(feature = "gltf")]
pub mod gltf;
#[cfg(feature = "view")]
pub mod light;
#[cfg(feature = "view")]
pub mod looks;
#[cfg(feature = "navigation")]
pub mod navigation;
#[cfg(feature = "physics")]
pub mod physics;
#[cfg(feature = "picking")]
pub mod picking;
pub mod portal;
#[cfg(any(feature = "physics", feature = "picking"))]
pub mod ray;
#[cfg(feature = "view")]
pub mod slice;
pub mod travel;
#[cfg(feature = "view")]
pub mod view;

#[cfg(feature = "view")]
pub use backstage::proxy::PortalProxy;
use bevy::{app::plugin_group, prelude::*};
pub use doorway_core as geometry;

/// What most games use.
pub mod prelude {
    pub use doorway_core::Mapping;

    #[cfg(feature = "navigation")]
    pub use crate::navigation::Navigator;
    #[cfg(feature = "physics")]
    pub use crate::physics::{
        Clearance, CrossingAids, Dropped, HeldBy, NoPortalTravel, NoPortals, PortalPlacer,
        PortalSpatialQuery,
    };
    #[cfg(feature = "picking")]
    pub use crate::picking::PortalMeshRayCast;
    #[cfg(any(feature = "physics", feature = "picking"))]
    pub use crate::ray::{HopLimit, RayHit, RayPath, Reach};
    pub use crate::{
        DoorwayPlugins, DoorwaySystems,
        portal::{
            LeadsTo, LeadsToNamed, LinkPortal, MapTransform, Mirror, Portal, PortalFault, Portals,
        },
        travel::{Crossed, EyeOf, Teleported, Traveler},
    };
    #[cfg(feature = "view")]
    pub use crate::{
        light::NoPortalLight,
        looks::{Closing, PortalLook},
        slice::{CutMaterialPlugin, FirstPersonBody},
        view::{NoPortalViews, PortalQuality, PortalSight, PortalViews},
    };
}

plugin_group! {
    /// Every capability that the cargo features include. Add it after Bevy's own plugins.
    pub struct DoorwayPlugins {
        portal:::PortalPlugin,
        travel:::TravelPlugin,
        #[cfg(feature = "physics")]
        physics:::PortalPhysicsPlugin,
        #[cfg(feature = "view")]
        view:::PortalViewPlugin,
        #[cfg(feature = "view")]
        slice:::SlicePlugin,
        #[cfg(feature = "view")]
        looks:::PortalLookPlugin,
        #[cfg(feature = "view")]
        light:::PortalLightPlugin,
        #[cfg(feature = "picking")]
        picking:::PortalPickingPlugin,
        #[cfg(feature = "audio")]
        audio:::PortalAudioPlugin,
        #[cfg(feature = "navigation")]
        navigation:::PortalNavigationPlugin,
        #[cfg(feature = "gltf")]
        gltf:::GltfPortalPlugin,
    }
}

/// Doorway's systems, in the order in which they run in [`PostUpdate`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DoorwaySystems {
    /// Sweeps each [`Traveler`](travel::Traveler), maps its [`Transform`] and triggers
    /// [`Crossed`](travel::Crossed). Runs before [`TransformSystems::Propagate`], and also in
    /// [`FixedPostUpdate`]. Move travelers before it, and cameras that follow them after it.
    Travel,
    /// Updates [`Portals`](portal::Portals) and reports faults. Runs after
    /// [`TransformSystems::Propagate`].
    Survey,
    /// Maps the [`GlobalTransform`] of each [`Eye`](travel::Eye) that is on the other side of a
    /// portal from its body.
    Eyes,
    /// Spawns the stand-ins that draw half-way objects in this frame.
    Slices,
    /// Plans what each camera sees through portals, before Bevy checks what is visible.
    Views,
}

/// Compiles the code in the README and the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/portals.md")]
#[doc = include_str!("../../../docs/views.md")]
#[doc = include_str!("../../../docs/physics.md")]
#[doc = include_str!("../../../docs/queries.md")]
#[doc = include_str!("../../../docs/light-and-sound.md")]
#[doc = include_str!("../../../docs/levels.md")]
#[doc = include_str!("../../../docs/navigation.md")]
struct Manual;
