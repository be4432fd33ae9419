//! Bots that patrol, chase the player and shoot, all through portals.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_doorway::prelude::*;
use bevy_landmass::prelude::*;

use super::Bot;
use crate::player::Player;

/// Metres.
const SIGHT: f32 = 22.0;
const FIRING_RANGE: f32 = 9.0;
/// Seconds.
const MEMORY: f32 = 5.0;
const RELOAD: f32 = 1.2;
/// The cosines of the angles off its nose within which a guard notices and fires.
const NOTICES: f32 = 0.3;
const AIMED: f32 = 0.995;
/// From a guard's middle to its eye.
const EYE: Vec3 = Vec3::new(0.0, 0.55, 0.0);

#[derive(Component)]
pub struct Guard {
    /// The points of its round, the next first.
    round: Vec<Vec3>,
    chases_until: f32,
    loaded_at: f32,
}

impl Guard {
    pub fn new(round: Vec<Vec3>) -> Self {
        Self { round, chases_until: 0.0, loaded_at: 0.0 }
    }
}

#[derive(Message)]
pub struct Shot {
    pub by: Entity,
    pub path: RayPath,
}

pub(super) fn watch(
    mut guards: Query<(Entity, &mut Guard, &mut Bot, &mut AgentTarget3d, &AgentState, &Transform)>,
    player: Single<Entity, With<Player>>,
    space: PortalSpatialQuery,
    mut shots: MessageWriter<Shot>,
    time: Res<Time>,
) {
    let (player, now) = (*player, time.elapsed_secs());
    for (entity, mut guard, mut bot, mut target, &state, pose) in &mut guards {
        let (eye, others) = (*pose * EYE, SpatialQueryFilter::from_excluded_entities([entity]));
        let is_chasing = now < guard.chases_until;
        let seen = space
            .line_of_sight(eye, player, SIGHT, &others)
            .and_then(|seen| Some((Dir3::new(seen.position - eye).ok()?, seen.distance)));
        let off_nose =
            |direction: Dir3| pose.forward().dot(direction.with_y(0.0).normalize_or_zero());
        let seen = seen.filter(|&(direction, _)| is_chasing || off_nose(direction) > NOTICES);
        let in_range = seen.filter(|&(_, distance)| distance < FIRING_RANGE);

        bot.gaze = in_range.map(|(direction, _)| *direction);
        if seen.is_some() {
            guard.chases_until = now + MEMORY;
        }
        if let Some((direction, _)) =
            in_range.filter(|&(direction, _)| off_nose(direction) > AIMED && now >= guard.loaded_at)
        {
            guard.loaded_at = now + RELOAD;
            shots.write(Shot {
                by: entity,
                path: space.cast_ray(eye, direction, SIGHT, true, &others),
            });
        }

        if matches!(
            (&*target, state),
            (AgentTarget3d::Point(_), AgentState::ReachedTarget | AgentState::NoPath)
        ) {
            guard.round.rotate_left(1);
        }
        *target = match (in_range, is_chasing) {
            (Some(_), _) => AgentTarget3d::None,
            (None, true) => AgentTarget3d::Entity(player),
            (None, false) => AgentTarget3d::Point(guard.round[0]),
        };
    }
}
