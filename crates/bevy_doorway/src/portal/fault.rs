use bevy::prelude::*;
use doorway_core::{DegenerateTransform, ShapeError};
use thiserror::Error;

use super::{Portal, Portals};

/// Why a portal is closed although it should be open.
///
/// Doorway inserts it and logs it once, and removes it when the cause is mended.
#[derive(Component, Clone, Debug, Error, PartialEq)]
#[component(on_insert = log_fault)]
pub enum PortalFault {
    /// The outline is no convex polygon.
    #[error(transparent)]
    Shape(#[from] ShapeError),
    /// The transform cannot place a portal.
    #[error(transparent)]
    Transform(#[from] DegenerateTransform),
    /// [`LeadsTo`](super::LeadsTo) names an entity that has no [`Portal`]. This holds its name.
    #[error("it leads to {0}, which is not a portal")]
    ExitIsNoPortal(String),
    /// The level that the portal comes from describes it wrongly, as this explains.
    #[error("{0}")]
    Level(String),
}

fn log_fault(world: bevy::ecs::world::DeferredWorld, hook: bevy::ecs::lifecycle::HookContext) {
    if let Some(fault) = world.get::<PortalFault>(hook.entity) {
        error!("portal {} stays closed: {fault}", label(hook.entity, world.get(hook.entity)));
    }
}

pub(super) fn label(entity: Entity, name: Option<&Name>) -> String {
    name.map_or_else(|| entity.to_string(), |name| format!("{:?} ({entity})", name.as_str()))
}

pub(super) fn report_faults(
    mut commands: Commands,
    portals: Res<Portals>,
    reported: Query<(Entity, Option<&PortalFault>), With<Portal>>,
    names: Query<&Name>,
    mut shapes: Local<u32>,
) {
    if std::mem::replace(&mut *shapes, portals.0.shapes) == portals.0.shapes {
        return;
    }
    for (portal, reported) in &reported {
        let fault = portals.0.fault(portal, |exit| label(exit, names.get(exit).ok()));
        if fault.as_ref() != reported {
            match fault {
                Some(fault) => commands.entity(portal).try_insert(fault),
                None => commands.entity(portal).try_remove::<PortalFault>(),
            };
        }
    }
}
