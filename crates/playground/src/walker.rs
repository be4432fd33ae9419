//! A capsule that walks, jumps and falls with Avian's move-and-slide.

use avian3d::{character_controller::move_and_slide::MoveHitData, prelude::*};
use bevy::prelude::*;
use bevy_doorway::{physics::TurnedGravity, prelude::*};

/// Lengths are in metres at scale 1.
pub const RADIUS: f32 = 0.3;
pub const HEIGHT: f32 = 1.7;
/// The gap that the capsule keeps from everything.
const SKIN: f32 = 0.01;
/// From the ground to the capsule's centre.
pub const MIDDLE: Vec3 = Vec3::new(0.0, HEIGHT / 2.0 + SKIN, 0.0);
/// From the capsule's centre to an eye that is 1.6 m above the ground.
pub const EYE: Vec3 = Vec3::new(0.0, 1.6 - MIDDLE.y, 0.0);
/// Ground this far below the feet still holds them.
const SNAP: f32 = 0.06;
/// The cosine of the steepest slope that can be stood on.
const MAX_SLOPE: f32 = 0.65;
const JUMP_SPEED: f32 = 4.5;
/// Metres a second, each second.
const AIR_CONTROL: f32 = 12.0;
/// Radians a second. It undoes half a turn in 0.4 s.
pub const RIGHTING_SPEED: f32 = 8.0;

#[derive(Component, Default)]
#[require(RigidBody::Kinematic, CustomPositionIntegration, Collider::capsule(RADIUS, HEIGHT - 2.0 * RADIUS), Clearance)]
pub struct Walker {
    /// The level velocity that it wants.
    pub wish: Vec3,
    /// Stays set until a tick takes it, since a frame may have no tick.
    pub jump: bool,
    /// Whether it also slows down in the air, so as to come down where it means to.
    pub brakes_in_air: bool,
    grounded: bool,
}

pub struct WalkerPlugin;

impl Plugin for WalkerPlugin {
    fn build(&self, app: &mut App) {
        app.add_observer(keep_energy).add_systems(FixedUpdate, walk);
    }
}

pub fn walk(
    mut walkers: Query<(
        Entity,
        &mut Transform,
        &mut Walker,
        &mut LinearVelocity,
        &Collider,
        &Clearance,
        Option<&TurnedGravity>,
    )>,
    mover: MoveAndSlide,
    gravity: Res<Gravity>,
    time: Res<Time>,
) {
    for (entity, mut pose, mut walker, mut velocity, capsule, clearance, turned) in &mut walkers {
        let (scale, seconds) = (pose.scale.y, time.delta_secs());
        let turn = turned.map_or(Quat::IDENTITY, |turned| turned.0);
        let (up, gravity) = (turn * Vec3::Y, turn * gravity.0);
        let config = MoveAndSlideConfig { skin_width: SKIN * scale, ..default() };
        let filter = clearance.filter(SpatialQueryFilter::from_excluded_entities([entity]));

        let upright = Quat::from_rotation_arc(*pose.up(), up) * pose.rotation;
        pose.rotation = pose.rotation.rotate_towards(upright, RIGHTING_SPEED * seconds).normalize();

        let below = -up * SNAP * scale;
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
        let ground =
            ground.filter(|ground| ground.normal1.dot(up) >= MAX_SLOPE && !is_leaving(ground));
        let jump = std::mem::take(&mut walker.jump);
        let wish = walker.wish;

        walker.grounded = ground.is_some() && !jump;
        velocity.0 = match ground {
            Some(_) if jump => wish + up * JUMP_SPEED * scale.sqrt(),
            Some(ground) => {
                pose.translation -= up * ground.distance.min(SNAP * scale);
                wish - up * wish.dot(ground.normal1) / ground.normal1.dot(up)
            }
            None if walker.brakes_in_air => velocity
                .move_towards(wish + velocity.project_onto(up), AIR_CONTROL * scale * seconds),
            None => steer_in_air(velocity.0, wish, AIR_CONTROL * scale * seconds),
        };

        // Half of the fall comes before the move and half after, which gains and loses no energy.
        let half_fall = gravity * seconds / 2.0 * f32::from(!walker.grounded);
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
fn keep_energy(
    crossed: On<Crossed>,
    mut walkers: Query<(&Walker, &Position, &mut LinearVelocity), Without<TurnedGravity>>,
    portals: Res<Portals>,
    gravity: Res<Gravity>,
) {
    if let (Ok((Walker { grounded: false, .. }, position, mut velocity)), Some(passage)) =
        (walkers.get_mut(crossed.entity), portals.get(crossed.entry))
    {
        let (exit, missed) =
            (passage.exit_opening(), gravity.0 - crossed.mapping.velocity(gravity.0));
        let speed = velocity.dot(exit.normal());
        let squared = speed * speed + 2.0 * missed.dot(exit.normal()) * exit.distance(position.0);
        velocity.0 += exit.normal() * (squared.max(0.0).sqrt() - speed);
    }
}
