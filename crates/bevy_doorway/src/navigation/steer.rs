//! Steers along a way, round those who are on either side of a portal.

use std::borrow::Cow;

use bevy::{prelude::*, transform::helper::TransformHelper};
use bevy_landmass::prelude::*;
use doorway_core::{Mapping, Passage, Stature, StepKind, Way};

use super::{
    Navigator,
    chart::{Chart, Charts},
};
use crate::{portal::Portals, travel::Pivot};

/// Landmass slows down for the wall that a portal is on. So it steers no nearer to a step than this
/// many of an agent's radii, and twice as far again as it looks ahead for walls.
const THRESHOLD: f32 = 4.0;
/// Those who meet head on would stop. Each keeps right, by up to this many radians.
const KEEP_RIGHT: f32 = 0.9;

/// An agent or a character, as others avoid it.
#[derive(Clone, Copy)]
pub(super) struct Mover {
    entity: Entity,
    archipelago: Entity,
    position: Vec3,
    velocity: Vec3,
    radius: f32,
    gives_way: bool,
}

pub(super) fn steer(
    mut navigators: Query<(
        &mut Navigator,
        &mut AgentState,
        &mut Pivot,
        &AgentSettings,
        &AgentDesiredVelocity3d,
    )>,
    everyone: Query<(
        Entity,
        &ArchipelagoRef3d,
        &Velocity3d,
        AnyOf<(&AgentSettings, &CharacterSettings)>,
    )>,
    archipelagos: Query<&Archipelago3d>,
    (charts, portals, time): (Res<Charts>, Res<Portals>, Res<Time>),
    transforms: TransformHelper,
    mut movers: Local<Vec<Mover>>,
    mut neighbours: Local<Vec<Cow<'static, dodgy_2d::Agent>>>,
) {
    if navigators.is_empty() {
        return;
    }
    movers.clear();
    movers.extend(everyone.iter().filter_map(
        |(entity, archipelago, velocity, (agent, character))| {
            let mover = Mover {
                entity,
                archipelago: archipelago.entity,
                position: transforms.compute_global_transform(entity).ok()?.translation(),
                velocity: velocity.velocity,
                radius: agent
                    .map(|agent| agent.radius)
                    .or(character.map(|character| character.radius))?,
                gives_way: agent.is_some(),
            };
            (mover.position + mover.velocity + mover.radius).is_finite().then_some(mover)
        },
    ));
    movers.sort_unstable_by(|a, b| a.position.x.total_cmp(&b.position.x));

    for own in movers.iter() {
        let Ok((mut navigator, mut state, mut pivot, settings, landmass)) =
            navigators.get_mut(own.entity)
        else {
            continue;
        };
        let navigator = &mut *navigator;
        let (stature, landmass_state) = (navigator.stature(settings), *state);
        navigator.velocity = landmass.velocity();
        let (Some(plan), Some(chart), Ok(archipelago), false) = (
            &mut navigator.plan,
            charts.get(&own.archipelago),
            archipelagos.get(own.archipelago),
            landmass_state == AgentState::ReachedAnimationLink,
        ) else {
            continue;
        };
        *state = plan.state;

        let options = archipelago.get_agent_options();
        let threshold = THRESHOLD * own.radius
            + 2.0 * settings.max_speed * options.obstacle_avoidance_time_horizon;
        let range = options.neighbourhood + own.radius;
        let near = portals.near(own.position - range, own.position + range);
        let way = plan.way.as_ref().filter(|_| plan.state == AgentState::Moving);
        let tick = time.delta_secs().max(f32::EPSILON);

        // Its middle crosses, wherever its origin is.
        if pivot.0 == Vec3::ZERO
            && let Some(floor) = chart.floor.under(own.position, stature)
            && let Ok(pose) = transforms.compute_global_transform(own.entity)
        {
            let rise = floor.y + stature.height / 2.0 - own.position.y;
            pivot.0 = pose.affine().inverse().transform_vector3(Vec3::Y * rise);
        }
        let middle = transforms
            .compute_global_transform(own.entity)
            .map_or(own.position, |pose| pose.transform_point(pivot.0));

        let wanted = way.map_or(Vec3::ZERO, |way| {
            let is_landmasses = landmass_state == AgentState::Moving
                && (matches!(way.next_step().kind, StepKind::Leap(_))
                    || way.aim(own.position).distance(own.position) > threshold);
            if is_landmasses {
                landmass.velocity()
            } else {
                way.heading(own.position) * settings.desired_speed
            }
        });
        neighbours.clear();
        for passage in near
            .filter(|passage| passage.entry_opening().distance(own.position) > -own.radius)
            .map(Some)
            .chain([None])
        {
            let seen = seen_by(own, &movers, passage, range, stature.height);
            neighbours.extend(seen.map(|other| Cow::Owned(other.avoided())));
        }
        let avoiding = own.avoiding(
            &neighbours,
            wanted,
            settings.max_speed,
            tick,
            options.avoidance_time_horizon,
        );
        navigator.velocity =
            confined(avoiding * tick, [own.position, middle], way, stature, chart, &portals)
                .clamp_length_max(settings.max_speed * tick)
                / tick;
        plan.is_blocked = navigator.velocity.distance(avoiding) > 0.25 * settings.desired_speed;
    }
}

/// The movers round one, directly or as they appear through a passage.
fn seen_by<'a>(
    own: &'a Mover,
    all: &'a [Mover],
    passage: Option<&'a Passage<Entity>>,
    range: f32,
    height: f32,
) -> impl Iterator<Item = Mover> {
    let mapping = passage.map_or(Mapping::IDENTITY, Passage::mapping);
    let (centre, range, back) =
        (mapping.point(own.position), range * mapping.scale(), mapping.inverse());
    let first = all.partition_point(|other| other.position.x < centre.x - range);
    let column = all[first..].iter().take_while(move |other| other.position.x <= centre.x + range);
    column
        .filter(move |other| other.position.distance(centre) < range && other.entity != own.entity)
        .filter(move |other| other.archipelago == own.archipelago)
        .filter(move |other| {
            passage.is_none_or(|passage| passage.exit_opening().distance(other.position) >= 0.0)
        })
        .map(move |other| Mover {
            position: back.point(other.position),
            velocity: back.velocity(other.velocity),
            radius: other.radius * back.scale(),
            ..*other
        })
        .filter(move |other| (other.position.y - own.position.y).abs() < height)
}

impl Mover {
    fn avoided(&self) -> dodgy_2d::Agent {
        dodgy_2d::Agent {
            position: self.position.xz().to_array().into(),
            velocity: self.velocity.xz().to_array().into(),
            radius: self.radius,
            avoidance_responsibility: f32::from(self.gives_way),
        }
    }

    /// Landmass's own way of avoiding others.
    fn avoiding(
        &self,
        others: &[Cow<dodgy_2d::Agent>],
        wanted: Vec3,
        max_speed: f32,
        tick: f32,
        horizon: f32,
    ) -> Vec3 {
        let options = dodgy_2d::AvoidanceOptions {
            obstacle_margin: 0.0,
            time_horizon: horizon,
            obstacle_time_horizon: horizon,
        };
        let solve = |wanted: Vec3| {
            let flat = self.avoided().compute_avoiding_velocity(
                others,
                &[],
                wanted.xz().to_array().into(),
                max_speed,
                tick,
                &options,
            );
            Vec3::new(flat.x, 0.0, flat.y)
        };
        let straight = if others.is_empty() { wanted } else { solve(wanted) };
        let hindrance = straight.distance(wanted) / max_speed.max(f32::EPSILON);
        if hindrance < 1e-3 {
            wanted
        } else {
            solve(Quat::from_rotation_y(-KEEP_RIGHT * hindrance.clamp(0.1, 1.0)) * wanted)
        }
    }
}

/// Keeps a step on the floor, and out of the portals that are not on the way.
fn confined(
    step: Vec3,
    [position, middle]: [Vec3; 2],
    way: Option<&Way<Entity>>,
    stature: Stature,
    chart: &Chart,
    portals: &Portals,
) -> Vec3 {
    let next = way.map(|way| way.next_step().kind);
    if step == Vec3::ZERO || matches!(next, Some(StepKind::Drop(_) | StepKind::Landing)) {
        return step;
    }
    let ahead = way.into_iter().flat_map(Way::steps).find(|step| step.kind != StepKind::Bend);
    match portals.walk(middle, middle + 2.0 * step).instant().next() {
        Some(hop) if ahead.is_some_and(|step| matches!(step.kind, StepKind::Gate { entry, .. } if entry == hop.passage.entry)) => step,
        Some(hop) => step.reject_from_normalized(hop.passage.entry_opening().normal()).with_y(0.0),
        None => chart.floor.under(position + step, stature).map_or(step, |floor| (floor - position).with_y(0.0)),
    }
}
