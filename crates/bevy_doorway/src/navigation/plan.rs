//! Keeps each navigator's way fresh, and lends landmass the stretches that it knows better.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

use bevy::{ecs::query::QueryData, prelude::*, transform::helper::TransformHelper};
use bevy_landmass::{
    AgentTypeIndexCostOverrides, PauseAgent, PermittedAnimationLinks, TargetReachedCondition,
    UsingAnimationLink, prelude::*,
};
use doorway_core::{Stature, StepKind, Way};

use super::{
    Navigator,
    chart::{Chart, Charts},
};
use crate::{portal::Portals, travel::Teleported};

/// A way is planned again when its target has moved by this share of its length,
const TARGET_SLACK: f32 = 0.1;
/// when the agent has been pushed this many of its radii back from its next step,
const ASTRAY: f32 = 4.0;
/// or, at most this often, when a wall stops it or other portals change.
const PATIENCE: Duration = Duration::from_millis(250);

/// So many agents in a tick look for a short cut when portals that are not on their ways change.
const SECOND_THOUGHTS: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Plan {
    /// `None` if there is no way.
    pub way: Option<Way<Entity>>,
    /// What the agent's state is, unless landmass knows better.
    pub state: AgentState,
    /// Whether a wall has stopped the agent, as when a crowd has pushed it aside.
    pub is_blocked: bool,
    edition: u32,
    made: Duration,
    target: Vec3,
    /// Where the target and the agent were a tick ago. A crossing forgets the latter.
    last_target: Vec3,
    last_position: Option<Vec3>,
    /// The least that was ever left of the way.
    least_left: f32,
}

/// An agent's own target, while landmass reads another.
#[derive(Component, Default)]
pub(super) struct Loan(Option<(AgentTarget3d, TargetReachedCondition)>);

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Planner {
    entity: Entity,
    navigator: &'static mut Navigator,
    target: &'static mut AgentTarget3d,
    reached: &'static mut TargetReachedCondition,
    loan: &'static mut Loan,
    settings: &'static AgentSettings,
    archipelago: &'static ArchipelagoRef3d,
    links: Option<&'static PermittedAnimationLinks>,
    has_own_costs: Has<AgentTypeIndexCostOverrides>,
    is_interrupted: (Has<PauseAgent>, Has<UsingAnimationLink>),
    was_teleported: Has<Teleported>,
}

pub(super) fn plan_ways(
    mut agents: Query<Planner>,
    archipelagos: Query<&Archipelago3d>,
    (charts, portals, time): (Res<Charts>, Res<Portals>, Res<Time>),
    transforms: TransformHelper,
) {
    let place = |entity| Some(transforms.compute_global_transform(entity).ok()?.translation());
    let second_thoughts = AtomicUsize::new(0);
    agents.par_iter_mut().for_each(|mut agent| {
        let target = match *agent.target {
            AgentTarget3d::Point(point) => Some(point),
            AgentTarget3d::Entity(entity) => place(entity),
            AgentTarget3d::None => None,
        };
        let (Some(position), Some(target), (false, false)) =
            (place(agent.entity), target, agent.is_interrupted)
        else {
            agent.navigator.plan = None;
            return;
        };
        let Some(chart) = charts.get(&agent.archipelago.entity).filter(|chart| chart.edition > 0)
        else {
            return agent.lend(None, 0.0);
        };
        let has_costs = agent.has_own_costs
            || archipelagos.get(agent.archipelago.entity).is_ok_and(|archipelago| {
                archipelago.get_type_index_costs().any(|(_, cost)| cost != 1.0 && cost.is_finite())
            });
        let (stature, now) = (agent.navigator.stature(agent.settings), time.elapsed());

        let mut kept = agent.navigator.plan.take().filter(|_| !agent.was_teleported);
        let stride = 1.5 * agent.settings.max_speed * time.delta_secs();
        kept.iter_mut().for_each(|plan| plan.follow(position, target, stride));
        // In the air there is no floor to plan from.
        let is_airborne = || chart.floor.under(position, stature).is_none();
        let has_second_thoughts = |plan: &Plan| {
            plan.edition != chart.edition
                && now >= plan.made + PATIENCE
                && second_thoughts.fetch_add(1, Ordering::Relaxed) < SECOND_THOUGHTS
        };
        let mut plan = kept
            .filter(|plan| {
                plan.holds(chart, &portals, position, stature, now) && !has_second_thoughts(plan)
                    || plan.way.is_some() && is_airborne()
            })
            .unwrap_or_else(|| {
                let mut plan = agent.new_plan(chart, position, target, now);
                // Where ground differs in cost, landmass knows better than the shortest way.
                if let Some(way) = plan.way.as_mut().filter(|_| has_costs) {
                    let reach = 3.0 * stature.radius;
                    way.retain_bends(|bend| {
                        portals.near(bend - reach, bend + reach).next().is_some()
                    });
                }
                plan
            });

        let arrival = agent.arrival_distance();
        if let Some(way) = &plan.way {
            let has_arrived = way.length_from(position) <= arrival;
            plan.state = if has_arrived { AgentState::ReachedTarget } else { AgentState::Moving };
        }
        match plan.way.as_ref().filter(|_| plan.state == AgentState::Moving) {
            // Landmass takes a link within the distance at which it reaches a target.
            Some(way) if matches!(way.next_step().kind, StepKind::Leap(_)) => {
                agent.lend(way.steps().nth(1).map(|landing| landing.point), arrival)
            }
            Some(way) if has_costs => agent.lend(chart.bare.under(way.aim(position), stature), 0.0),
            _ => agent.lend(None, 0.0),
        }
        agent.navigator.plan = Some(plan);
    });
}

pub(super) fn return_targets(
    mut agents: Query<(&mut Loan, &mut AgentTarget3d, &mut TargetReachedCondition)>,
) {
    for (mut loan, mut target, mut reached) in &mut agents {
        if let Some(own) = loan.0.take() {
            (*target.bypass_change_detection(), *reached.bypass_change_detection()) = own;
        }
    }
}

impl PlannerItem<'_, '_> {
    fn new_plan(&self, chart: &Chart, position: Vec3, target: Vec3, now: Duration) -> Plan {
        let stature = self.navigator.stature(self.settings);
        let way = chart.floor.way([position, target], stature, |step| match (step, self.links) {
            (StepKind::Drop(_), _) => self.navigator.takes_drops,
            (StepKind::Leap(kind), Some(PermittedAnimationLinks::Kinds(kinds))) => {
                kinds.contains(kind)
            }
            _ => true,
        });
        let state = match [position, target].map(|end| chart.floor.under(end, stature)) {
            [None, _] => AgentState::AgentNotOnNavMesh,
            [_, None] => AgentState::TargetNotOnNavMesh,
            _ => AgentState::NoPath,
        };
        Plan {
            least_left: way.as_ref().map_or(0.0, |way| way.length_from(position)),
            way,
            state,
            is_blocked: false,
            edition: chart.edition,
            made: now,
            target,
            last_target: target,
            last_position: Some(position),
        }
    }

    fn lend(&mut self, target: Option<Vec3>, reached_within: f32) {
        let target = target.map_or(AgentTarget3d::None, AgentTarget3d::Point);
        let reached = TargetReachedCondition::Distance(Some(reached_within));
        self.loan.0 = Some((
            std::mem::replace(self.target.bypass_change_detection(), target),
            std::mem::replace(self.reached.bypass_change_detection(), reached),
        ));
    }

    fn arrival_distance(&self) -> f32 {
        use TargetReachedCondition::*;
        let (Distance(distance) | VisibleAtDistance(distance) | StraightPathDistance(distance)) =
            *self.reached;
        distance.unwrap_or(self.settings.radius)
    }
}

impl Plan {
    /// Tells whether the plan foresaw the crossing.
    pub fn cross(&mut self, entry: Entity) -> bool {
        (self.last_position, self.least_left) = (None, f32::INFINITY);
        self.way.as_mut().is_some_and(|way| way.cross(entry))
    }

    fn follow(&mut self, position: Vec3, target: Vec3, stride: f32) {
        let last_target = std::mem::replace(&mut self.last_target, target);
        if let Some(way) = &mut self.way {
            way.advance(self.last_position.replace(position).unwrap_or(position), position, stride);
            way.move_goal((target - last_target).with_y(0.0));
            self.least_left = self.least_left.min(way.length_from(position));
        }
    }

    fn holds(
        &self,
        chart: &Chart,
        portals: &Portals,
        position: Vec3,
        stature: Stature,
        now: Duration,
    ) -> bool {
        let (moved, is_recent) =
            (self.target.distance(self.last_target), now < self.made + PATIENCE);
        let Some(way) = &self.way else {
            let start = self.last_position.unwrap_or(Vec3::INFINITY);
            let is_same = moved + start.distance(position) < stature.radius;
            return self.edition == chart.edition
                && (is_same || is_recent && self.state == AgentState::NoPath);
        };
        let left = way.length_from(position);
        let is_current = chart.keeps(way, self.edition, portals);
        let slack = (TARGET_SLACK * left).min(ASTRAY * stature.radius);
        is_current
            && (is_recent || !self.is_blocked)
            && moved <= slack
            && left <= self.least_left + ASTRAY * stature.radius
    }
}
