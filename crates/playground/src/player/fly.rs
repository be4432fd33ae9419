use avian3d::prelude::*;
use bevy::prelude::*;

use bevy_doorway::prelude::*;

use super::{Player, input::Intent};
use crate::walker::Walker;

pub(super) fn fly(
    player: Single<(&mut Transform, &mut LinearVelocity), (With<Player>, Without<Walker>)>,
    intent: Res<Intent>,
    time: Res<Time>,
) {
    let (mut pose, mut velocity) = player.into_inner();
    if intent.turn != Vec2::ZERO {
        let up = Vec3::Y * pose.up().y.signum();
        let (yaw, pitch) =
            (Quat::from_axis_angle(up, intent.turn.x), Quat::from_rotation_x(intent.turn.y));
        pose.rotation = (yaw * pose.rotation * pitch).normalize();
    }
    velocity.0 = pose.rotation * (intent.velocity * pose.scale);
    pose.translation += velocity.0 * time.delta_secs();
}

/// A flying player has no rigid body, whose velocity Doorway would map.
pub(super) fn turn_velocity(
    crossed: On<Crossed>,
    mut flyers: Query<&mut LinearVelocity, (With<Player>, Without<Walker>)>,
) {
    if let Ok(mut velocity) = flyers.get_mut(crossed.entity) {
        velocity.0 = crossed.mapping.velocity(velocity.0);
    }
}
