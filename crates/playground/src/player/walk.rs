//! A capsule that walks, jumps and falls with Avian's move-and-slide.

use avian3d::{character_controller::move_and_slide::MoveHitData, prelude::*};
use bevy::prelude::*;
use bevy_doorway::prelude::*;

use super::{head::Head, input::Intent};

/// Lengths are in metres at scale 1.
const RADIUS: f32 = 0.3;
const HEIGHT: f32 = 1.7;
/// The gap that the capsule keeps from everything.
const SKIN: f32 = 0.01;
/// From the capsule's centre to an eye that is 1.6 m above the ground.
pub(super) const EYE: Vec3 = Vec3::new(0.0, 1.6 - HEIGHT / 2.0 - SKIN, 0.0);
/// Ground this far below the feet still holds them.
const SNAP: f32 = 0.06;
/// The cosine of the steepest slope that can be stood on.
const MAX_SLOPE: f32 = 0.65;
const JUMP_SPEED: f32 = 4.5;
/// Metres a second, each second.
const AIR_CONTROL: f32 = 12.0;
/// Radians a second. It undoes half a turn in 0.4 s.
pub(super) const RIGHTING_SPEED: f32 = 8.0;

#[derive(Component, Default)]
#[require(RigidBody::Kinematic, CustomPositionIntegration, Collider::capsule(RADIUS, HEIGHT - 2.0 * RADIUS), Clearance)]
pub(super) struct Walker {
    grounded: bool,
}

pub(super) fn walk(
    player: Single<(
        Entity,
        &mut Transform,
        &mut Walker,
        &mut LinearVelocity,
        &Collider,
        &Clearance,
    )>,
    head: Single<&Head>,
    mut intent: ResMut<Intent>,
    mover: MoveAndSlide,
    gravity: Res<Gravity>,
    time: Res<Time>,
) {
    let (player, mut pose, mut walker, mut velocity, capsule, clearance) = player.into_inner();
    let (scale, seconds) = (pose.scale.y, time.delta_secs());
    let config = MoveAndSlideConfig { skin_width: SKIN * scale, ..default() };
    let filter = clearance.filter(SpatialQueryFilter::from_excluded_entities([player]));

    let upright = Quat::from_rotation_arc(*pose.up(), Vec3::Y) * pose.rotation;
    pose.rotation = pose.rotation.rotate_towards(upright, RIGHTING_SPEED * seconds).normalize();

    let below = Vec3::NEG_Y * SNAP * scale;
    let ground = mover.cast_move(
        capsule,
        pose.translation,
        pose.rotation,
        below,
        config.skin_width,
        &filter,
    );
    let is_leaving =
        |ground: &MoveHitData| !walker.grounded && velocity.dot(ground.normal1) > 0.1 * scale;
    let ground = ground.filter(|ground| ground.normal1.y >= MAX_SLOPE && !is_leaving(ground));
    let jump = std::mem::take(&mut intent.jump);
    let wish = head.heading() * intent.velocity * scale;

    walker.grounded = ground.is_some() && !jump;
    velocity.0 = match ground {
        Some(_) if jump => wish + Vec3::Y * JUMP_SPEED * scale.sqrt(),
        Some(ground) => {
            pose.translation.y -= ground.distance.min(SNAP * scale);
            wish.with_y(-wish.dot(ground.normal1) / ground.normal1.y)
        }
        None => steer_in_air(velocity.0, wish, AIR_CONTROL * scale * seconds),
    };

    // Half of the fall comes before the move and half after, which gains and loses no energy.
    let half_fall = gravity.0 * seconds / 2.0 * f32::from(!walker.grounded);
    let (moving, accept) =
        (velocity.0 + half_fall, |_: MoveAndSlideHitData| MoveAndSlideHitResponse::Accept);
    let moved = mover.move_and_slide(
        capsule,
        pose.translation,
        pose.rotation,
        moving,
        time.delta(),
        &config,
        &filter,
        accept,
    );
    pose.translation = moved.position;
    velocity.0 = moved.projected_velocity + half_fall;
}

/// Steering adds speed only up to that of walking, and takes none away from a fling.
fn steer_in_air(velocity: Vec3, wish: Vec3, max_change: f32) -> Vec3 {
    let (direction, speed) = wish.normalize_and_length();
    velocity
        + direction
            * (speed - velocity.dot(direction)).clamp(0.0, max_change)
            * f32::from(speed > 0.0)
}

/// Doorway maps the velocity, but cannot know how the walker applies gravity. Its way past the exit
/// was made under the entry's, which would add height to each bounce between two floor portals.
pub(super) fn keep_energy(
    crossed: On<Crossed>,
    mut walkers: Query<(&Walker, &Position, &mut LinearVelocity)>,
    portals: Res<Portals>,
    gravity: Res<Gravity>,
) {
    if let (Ok((Walker { grounded: false }, position, mut velocity)), Some(passage)) =
        (walkers.get_mut(crossed.entity), portals.get(crossed.entry))
    {
        let (exit, missed) =
            (passage.exit_opening(), gravity.0 - crossed.mapping.velocity(gravity.0));
        let speed = velocity.dot(exit.normal());
        let squared = speed * speed + 2.0 * missed.dot(exit.normal()) * exit.distance(position.0);
        velocity.0 += exit.normal() * (squared.max(0.0).sqrt() - speed);
    }
}
