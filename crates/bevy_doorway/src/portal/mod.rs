//! Portals and the links between them.
//!
//! Spawn a [`Portal`] and give it a [`LeadsTo`], usually with [`LinkPortal::link_portal`]. Move,
//! scale, parent, reshape, relink or despawn it at any time: [`Portals`] follows in the same frame.
//! A portal that leads nowhere, or that has a [`PortalFault`], is closed: neither seen nor felt.

mod by_name;
mod changes;
mod fault;
mod link;
#[cfg(any(feature = "gltf", feature = "view"))]
mod mesh;
mod names;
mod pace;
mod shape;
mod survey;
mod transform;

use bevy::prelude::*;
pub use by_name::LeadsToNamed;
pub(crate) use changes::{Moved, Stirred};
use doorway_core::{Network, Opening};
pub use fault::PortalFault;
pub use link::{LeadsTo, LedToBy, LinkPortal, Mirror};
#[cfg(any(feature = "gltf", feature = "view"))]
pub(crate) use mesh::triangles;
pub use names::{NameError, NodeNames};
pub use shape::Portal;
pub(crate) use survey::{PortalParts, Survey};
pub use transform::MapTransform;

use crate::DoorwaySystems;

/// A surface this many metres in front of a portal's plane, or fewer, is the wall that the portal
/// is on.
#[cfg(any(feature = "physics", feature = "view"))]
pub(crate) const FLUSH: f32 = 0.005;

/// Keeps [`Portals`] up to date.
#[derive(Default)]
pub struct PortalPlugin;

impl Plugin for PortalPlugin {
    fn build(&self, app: &mut App) {
        use DoorwaySystems::*;
        changes::plugin(app);
        app.register_type::<(Portal, LeadsTo, LeadsToNamed, LedToBy, Mirror)>()
            .init_resource::<Portals>()
            .configure_sets(
                PostUpdate,
                (
                    Travel.before(TransformSystems::Propagate),
                    (Survey, Eyes, Slices, Views).chain().after(TransformSystems::Propagate),
                ),
            )
            .add_systems(
                PostUpdate,
                by_name::link_by_name.run_if(any_with_component::<LeadsToNamed>).before(Travel),
            )
            .add_systems(PostUpdate, (survey_portals, fault::report_faults).chain().in_set(Survey));
    }
}

/// The open portals, where they are drawn. It dereferences to a [`Network`], which gives each
/// portal's [`Mapping`](doorway_core::Mapping) and walks segments through them.
#[derive(Resource, Default)]
pub struct Portals(Survey);

impl Portals {
    /// Where a portal is, whether it is open or closed.
    pub fn opening(&self, portal: Entity) -> Option<&Opening> {
        self.0.opening(portal)
    }
}

impl std::ops::Deref for Portals {
    type Target = Network<Entity>;

    fn deref(&self) -> &Self::Target {
        self.0.network()
    }
}

fn survey_portals(
    mut portals: ResMut<Portals>,
    sites: Query<PortalParts>,
    changes: Stirred<(With<Portal>, Changed<GlobalTransform>)>,
    poses: Query<&GlobalTransform>,
) {
    let pose = |portal| poses.get(portal).map(GlobalTransform::affine).unwrap_or_default();
    let survey = &mut portals.bypass_change_detection().0;
    survey.take_in(&changes);
    if survey.update(&sites, pose, None) {
        portals.set_changed();
    }
}

#[cfg(feature = "view")]
pub(crate) fn any_portal_is_open(portals: Res<Portals>) -> bool {
    !portals.passages().is_empty()
}
