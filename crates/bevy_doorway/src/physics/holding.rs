//! Bodies that are carried in front of something, such as a player's camera.

use avian3d::prelude::*;
use bevy::prelude::*;
use doorway_core::Apparent;

use super::{openings::Openings, presence::HalfWayBodies};
use crate::{
    portal::MapTransform,
    travel::{Poses, Trail},
};

/// The share of the way to its hold point that a body makes up in a tick.
const PULL: f32 = 0.5;
/// How many portals may lie between a holder and what it holds.
const MAX_HOPS: usize = 3;
/// A body is dropped once it has been kept from its hold point for this many seconds.
const PATIENCE: f32 = 0.25;

/// Makes a dynamic body follow a point in front of `holder`, through portals. Either may cross, or
/// both. The body keeps the orientation relative to the holder that it had at first.
///
/// Remove it to let go. It removes itself, and triggers [`Dropped`], when the body has been blocked
/// for a quarter of a second or the holder is gone.
#[derive(Component, Reflect, Clone, Copy, Debug)]
#[reflect(Component, Clone, Debug)]
pub struct HeldBy {
    /// What holds it. Any entity with a [`Transform`] will do.
    #[entities]
    pub holder: Entity,
    /// The hold point, in the holder's own space.
    pub offset: Vec3,
    /// The body counts as blocked when it is this far from the hold point, in the holder's units.
    pub slack: f32,
    /// It follows no faster than this, in the holder's units a second.
    pub max_speed: f32,
    grip: Option<Quat>,
    seconds_blocked: f32,
}

impl HeldBy {
    /// Holds with a slack of 1 m, at up to 30 m/s.
    pub fn new(holder: Entity, offset: Vec3) -> Self {
        Self { holder, offset, slack: 1.0, max_speed: 30.0, grip: None, seconds_blocked: 0.0 }
    }
}

/// A body could not follow its holder, and is no longer [`HeldBy`] it.
#[derive(EntityEvent, Clone, Copy, Debug)]
pub struct Dropped {
    /// The body.
    pub entity: Entity,
    /// What held it.
    pub holder: Entity,
}

pub(super) fn follow_holders(
    mut commands: Commands,
    mut bodies: Query<(
        Entity,
        &mut HeldBy,
        &Position,
        &Rotation,
        &mut LinearVelocity,
        &mut AngularVelocity,
    )>,
    (poses, travelers): (Poses, Query<(), With<Trail>>),
    (openings, half_way): (Res<Openings>, Res<HalfWayBodies>),
    time: Res<Time>,
) {
    let (network, tick) = (openings.after_step.network(), time.delta_secs());
    for (entity, mut held, position, rotation, mut velocity, mut spin) in &mut bodies {
        let holder = held.holder;
        let carrier = [holder]
            .into_iter()
            .chain(poses.ancestors(holder))
            .find(|&part| travelers.contains(part));
        let pose = poses.settled(holder);
        // A camera may be on the other side of a portal from the body that it is on.
        let arm = network
            .walk(poses.settled(carrier.unwrap_or(holder)).translation(), pose.translation());
        let pose = arm.instant().finish().mapping().global_transform(pose);
        let (hand, size) = (pose.transform_point(held.offset), pose.scale().max_element());

        // Where the body is does not matter, only where the holder sees it. So nothing has to be
        // remembered about who has crossed what.
        let range = 2.0 * (held.offset.length() + held.slack) * size;
        let vantages = network.vantages(pose.translation(), range, MAX_HOPS);
        let copies = half_way.get(&entity).into_iter().flatten().map(|half| half.frame.mapping);
        let seen = copies.chain([default()]).flat_map(|copy| {
            let direct = vantages.iter().filter(|vantage| !vantage.mapping.is_reflected());
            let seen = direct.filter_map(move |vantage| vantage.sees(copy.point(position.0)));
            seen.map(move |seen| Apparent { mapping: seen.mapping.then(&copy.inverse()), ..seen })
        });
        let seen =
            seen.min_by(|a, b| a.position.distance(hand).total_cmp(&b.position.distance(hand)));
        let seen =
            seen.filter(|seen| seen.distance <= range && commands.get_entity(holder).is_ok());

        let is_blocked = seen.is_none_or(|seen| seen.position.distance(hand) > held.slack * size);
        held.seconds_blocked = if is_blocked { held.seconds_blocked + tick } else { 0.0 };
        if held.seconds_blocked > PATIENCE {
            commands.entity(entity).try_remove::<HeldBy>();
            commands.trigger(Dropped { entity, holder });
        } else if let Some(Apparent { position, mapping, .. }) = seen {
            let pull = ((hand - position) * PULL / tick).clamp_length_max(held.max_speed * size);
            velocity.0 = mapping.velocity(pull);
            let facing = mapping.rotation(pose.rotation());
            let turn = facing
                * *held.grip.get_or_insert(facing.inverse() * rotation.0)
                * rotation.0.inverse();
            spin.0 = (turn * turn.w.signum()).normalize().to_scaled_axis() * PULL / 2.0 / tick;
        }
    }
}
