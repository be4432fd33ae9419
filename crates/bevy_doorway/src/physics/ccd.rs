use std::collections::BTreeMap;

use avian3d::prelude::*;
use bevy::prelude::*;

use super::presence::HalfWayBodies;

/// Swept collision detection would stop a body at the wall behind a portal. Run before it, this
/// turns it off for half-way bodies; run again, this turns it back on.
pub(super) fn swap_swept_ccd(
    half_way: Res<HalfWayBodies>,
    mut bodies: Query<&mut SweptCcd>,
    mut muted: ResMut<MutedCcd>,
) {
    for &body in half_way.keys() {
        if let Ok(mut ccd) = bodies.get_mut(body) {
            let ccd = ccd.bypass_change_detection();
            *ccd = muted.0.remove(&body).unwrap_or_else(|| {
                muted.0.insert(body, *ccd);
                ccd.with_velocity_threshold(f32::INFINITY, f32::INFINITY)
            });
        }
    }
}

#[derive(Resource, Default)]
pub(super) struct MutedCcd(BTreeMap<Entity, SweptCcd>);
