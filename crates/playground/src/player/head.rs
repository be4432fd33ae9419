//! Mouse look. It runs every frame, apart from the body's ticks, so it neither lags nor stutters.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_doorway::{physics::TurnedGravity, prelude::*};

use super::{Player, input::Intent};
use crate::walker::RIGHTING_SPEED;

/// The way that the player looks, in radians.
#[derive(Component, Default)]
pub struct Head {
    /// What portals have done to up.
    upright: Quat,
    yaw: f32,
    pitch: f32,
    /// Left by a tilted portal, and soon gone.
    roll: f32,
}

impl Head {
    pub(super) fn facing(rotation: Quat, upright: Quat) -> Self {
        let (yaw, pitch, roll) = (upright.inverse() * rotation).to_euler(EulerRot::YXZ);
        Self { upright, yaw, pitch, roll }
    }

    fn rotation(&self) -> Quat {
        self.upright * Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, self.roll)
    }

    /// The turn, to the left and up, after which it looks along `direction`.
    pub(super) fn turn_toward(&self, direction: Vec3) -> Vec2 {
        let wanted = Self::facing(
            Transform::default().looking_to(direction, self.upright * Vec3::Y).rotation,
            self.upright,
        );
        Vec2::new(wanted.yaw - self.yaw, wanted.pitch - self.pitch)
    }

    /// Turns -Z to the way that "forward" walks.
    pub(super) fn heading(&self) -> Quat {
        self.upright * Quat::from_rotation_y(self.yaw)
    }
}

pub(super) fn look_around(mut head: Single<&mut Head>, intent: Res<Intent>, time: Res<Time>) {
    head.yaw += intent.turn.x;
    head.pitch = (head.pitch + intent.turn.y).clamp(-FRAC_PI_2, FRAC_PI_2);
    let righting = RIGHTING_SPEED * time.delta_secs();
    head.roll -= head.roll.clamp(-righting, righting);
}

pub(super) fn keep_looking_the_same_way(
    crossed: On<Crossed>,
    head: Single<(&mut Head, &ChildOf)>,
    turned: Query<&TurnedGravity>,
) {
    let (mut head, body) = head.into_inner();
    if crossed.entity == body.parent() {
        *head = Head::facing(
            crossed.mapping.rotation(head.rotation()),
            turned.get(crossed.entity).map_or(Quat::IDENTITY, |turned| turned.0),
        );
    }
}

pub(super) fn aim(
    head: Single<(&Head, &mut Transform), Without<Player>>,
    body: Single<&Transform, With<Player>>,
) {
    let (head, mut pose) = head.into_inner();
    pose.rotation = body.rotation.inverse() * head.rotation();
}
