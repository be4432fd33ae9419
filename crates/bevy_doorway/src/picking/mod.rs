//! Mesh ray casts and pointer events, through portals and in mirrors.
//!
//! Add Bevy's `MeshPickingPlugin` or Avian's `PhysicsPickingPlugin` as usual. Pointers then reach
//! what is seen through a portal, and not the wall behind it.

mod meshes;
mod pointers;

use bevy::{picking::PickingSystems, prelude::*};
pub use meshes::PortalMeshRayCast;

/// Takes pointers through portals. Without Bevy's picking it does nothing.
#[derive(Default)]
pub struct PortalPickingPlugin;

impl Plugin for PortalPickingPlugin {
    fn build(&self, app: &mut App) {
        let can_pick = resource_exists::<bevy::picking::backend::ray::RayMap>
            .and_then(resource_exists::<Assets<Mesh>>);
        app.init_resource::<crate::ray::HopLimit>().add_systems(
            PreUpdate,
            pointers::pick_through_portals
                .run_if(can_pick)
                .after(PickingSystems::Backend)
                .before(PickingSystems::Hover),
        );
    }
}
