//! Picking up, putting down and throwing.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_doorway::prelude::*;

use super::{
    Gaze,
    input::{Handling, Intent},
};

/// Metres, at the player's first size.
const REACH: f32 = 2.5;
const HOLD_POINT: Vec3 = Vec3::new(0.0, -0.2, -1.5);
const THROW_SPEED: f32 = 9.0;
/// What is put down keeps no more of its speed than this.
const MAX_RELEASE_SPEED: f32 = 4.0;

pub(super) fn handle(
    mut commands: Commands,
    mut intent: ResMut<Intent>,
    (gaze, space): (Gaze, PortalSpatialQuery),
    mut held: Query<(Entity, &Position, &mut LinearVelocity), With<HeldBy>>,
    (colliders, bodies): (Query<&ColliderOf>, Query<&RigidBody>),
) {
    let Some(handling) = intent.handling.take() else { return };
    let (ray, filter) = gaze.ray();
    let (camera, pose) = *gaze.camera;
    let size = pose.scale().y;
    if let Ok((body, position, mut velocity)) = held.single_mut() {
        let seen = space.portals().apparent_positions(ray.origin, position.0, REACH * size, 2);
        let beyond = seen.first().map_or(default(), |seen| seen.mapping);
        velocity.0 = match handling {
            Handling::Throw => beyond.velocity(ray.direction * THROW_SPEED * size),
            Handling::TakeOrLeave => velocity.clamp_length_max(MAX_RELEASE_SPEED * size),
        };
        commands.entity(body).remove::<HeldBy>();
    } else if handling == Handling::TakeOrLeave
        && let Some(hit) =
            space.cast_ray(ray.origin, ray.direction, REACH * size, true, &filter).hit
        && let Ok(&ColliderOf { body }) = colliders.get(hit.entity)
        && bodies.get(body).is_ok_and(RigidBody::is_dynamic)
    {
        commands.entity(body).insert(HeldBy::new(camera, HOLD_POINT));
    }
}
