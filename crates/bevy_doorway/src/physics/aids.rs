//! Departures from real physics that games ask for.

use avian3d::{dynamics::integrator::VelocityIntegrationData, prelude::*};
use bevy::prelude::*;
use doorway_core::Opening;

use super::{openings::Openings, presence::Travels};

/// A funnel catches bodies that would land within this many of the portal's diagonals of its centre.
const FUNNEL_REACH: f32 = 1.0;
/// It steers for this many seconds before they land.
const FUNNEL_TIME: f32 = 1.0;
/// The cosine of the steepest slope on which a portal is a floor portal.
const FLOOR: f32 = 0.7;

/// Help for rigid bodies that cross. Put it on a body, or on a portal for all that go in or out.
/// Where several apply, the strongest of each counts. The default gives none.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub struct CrossingAids {
    /// The body's gravity turns with it, and it gets a [`TurnedGravity`].
    pub turn_gravity: bool,
    /// The body comes out at the centre of the exit.
    pub exit_at_centre: bool,
    /// The body leaves at least this fast along the exit's normal, in m/s.
    pub min_exit_speed: f32,
    /// The body leaves no faster than this, in m/s.
    pub max_speed: Option<f32>,
    /// A body that falls toward a floor portal is steered into it with up to this acceleration, in
    /// m/s². It acts in the last second of the fall, within one diagonal of the portal's centre.
    pub funnel: f32,
}

/// Turns the [`Gravity`] that a dynamic body feels. A character controller may read it too.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub struct TurnedGravity(pub Quat);

impl CrossingAids {
    pub(super) fn combined<'a>(all: impl Iterator<Item = &'a Self>) -> Self {
        all.fold(Self::default(), |a, b| Self {
            turn_gravity: a.turn_gravity || b.turn_gravity,
            exit_at_centre: a.exit_at_centre || b.exit_at_centre,
            min_exit_speed: a.min_exit_speed.max(b.min_exit_speed),
            max_speed: a.max_speed.into_iter().chain(b.max_speed).reduce(f32::min),
            funnel: a.funnel.max(b.funnel),
        })
    }

    /// Speeds are relative to the exit.
    pub(super) fn exit_velocity(&self, exit: &Opening, velocity: Vec3, tick: f32) -> Vec3 {
        let of_exit = exit.displacement(exit.centre()) / tick;
        let mut relative = velocity - of_exit;
        if self.min_exit_speed > 0.0 {
            relative +=
                exit.normal() * (self.min_exit_speed - relative.dot(exit.normal())).max(0.0);
        }
        of_exit + self.max_speed.map_or(relative, |max| relative.clamp_length_max(max.max(0.0)))
    }

    pub(super) fn exit_shift(&self, exit: &Opening, position: Vec3) -> Vec3 {
        (exit.centre() - position).reject_from_normalized(exit.normal())
            * f32::from(self.exit_at_centre)
    }
}

pub(super) fn turn_gravity(
    mut bodies: Query<
        (&RigidBody, &TurnedGravity, Option<&GravityScale>, &mut VelocityIntegrationData),
        Without<Sleeping>,
    >,
    gravity: Res<Gravity>,
) {
    for (_, turned, scale, mut integration) in
        bodies.iter_mut().filter(|(kind, ..)| kind.is_dynamic())
    {
        integration.apply_linear_acceleration(
            (turned.0 * gravity.0 - gravity.0) * scale.map_or(1.0, |scale| scale.0),
        );
    }
}

pub(super) fn funnel(
    mut bodies: Query<(Entity, &Position, &mut LinearVelocity), (Travels, Without<Sleeping>)>,
    aids: Query<&CrossingAids>,
    openings: Res<Openings>,
    gravity: Res<Gravity>,
    time: Res<Time>,
) {
    let Some(up) = (-gravity.0).try_normalize() else { return };
    if aids.iter().all(|aids| aids.funnel <= 0.0) {
        return;
    }
    let network = openings.before_step.network();
    let largest = network
        .passages()
        .iter()
        .map(|passage| passage.entry_opening().size().length())
        .fold(0.0, f32::max);
    for (body, position, mut velocity) in
        bodies.iter_mut().filter(|(.., velocity)| velocity.dot(up) < 0.0)
    {
        let after = |seconds: f32| position.0 + (velocity.0 + gravity.0 * seconds / 2.0) * seconds;
        let (end, reach) = (after(FUNNEL_TIME), FUNNEL_REACH * largest);
        let below = network.near(position.min(end) - reach, position.max(end) + reach);
        let pulls = below.filter_map(|passage| {
            let entry = passage.entry_opening();
            let strength = CrossingAids::combined(aids.iter_many([body, passage.entry])).funnel;
            let (height, speed, pull) =
                ((position.0 - entry.centre()).dot(up), -velocity.dot(up), gravity.0.length());
            let seconds = ((speed * speed + 2.0 * pull * height).sqrt() - speed) / pull;
            let miss = (entry.centre() - after(seconds)).reject_from_normalized(up);
            let catches = strength > 0.0
                && entry.normal().dot(up) > FLOOR
                && (time.delta_secs()..FUNNEL_TIME).contains(&seconds)
                && miss.length() < FUNNEL_REACH * entry.size().length();
            catches.then(|| {
                (miss.length(), (miss / seconds).clamp_length_max(strength * time.delta_secs()))
            })
        });
        if let Some((_, change)) = pulls.min_by(|a, b| a.0.total_cmp(&b.0)) {
            velocity.0 += change;
        }
    }
}
