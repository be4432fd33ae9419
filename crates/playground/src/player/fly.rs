use avian3d::prelude::*;
use bevy::prelude::*;

use super::{Player, input::Intent, walk::Walker};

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
