//! Agents of `bevy_landmass` find their way through portals.
//!
//! Give an agent a [`Navigator`], and move it by [`Navigator::velocity`] in place of
//! `AgentDesiredVelocity3d`. Its target, settings and state stay landmass's own. You need not make
//! links, cut walls or bake again when portals change.
//!
//! Doorway plans the way and steers along it, since landmass's paths neither run straight through a
//! link nor are the shortest. Landmass still takes its own links, and ground that differs in cost.

mod chart;
mod plan;
mod steer;

use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};
use bevy_landmass::{TargetReachedCondition, prelude::*};
use doorway_core::{Stature, Way};

use crate::travel::{Crossed, Pivot, Traveler};

/// Takes [`Navigator`]s through portals. Without `Landmass3dPlugin` it does nothing.
pub struct PortalNavigationPlugin {
    schedule: InternedScheduleLabel,
}

impl Default for PortalNavigationPlugin {
    fn default() -> Self {
        Self::in_schedule(FixedPreUpdate)
    }
}

impl PortalNavigationPlugin {
    /// For a game that runs landmass in another schedule than [`FixedPreUpdate`].
    pub fn in_schedule(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern() }
    }
}

impl Plugin for PortalNavigationPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<Navigator>();
    }

    fn finish(&self, app: &mut App) {
        if !app.is_plugin_added::<Landmass3dPlugin>() {
            return;
        }
        app.init_resource::<chart::Charts>().add_observer(carry).add_systems(
            self.schedule,
            (
                (chart::follow_portals, plan::plan_ways)
                    .chain()
                    .after(LandmassSystems::SyncExistence)
                    .before(LandmassSystems::SyncValues),
                plan::return_targets
                    .after(LandmassSystems::SyncValues)
                    .before(LandmassSystems::Update),
                chart::follow_meshes.after(LandmassSystems::Update),
                steer::steer.in_set(NavigatorSystems).after(LandmassSystems::Output),
            ),
        );
    }
}

/// Writes each [`Navigator`]'s velocity and `AgentState`, after `LandmassSystems::Output`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NavigatorSystems;

/// Lets a landmass agent take portals.
///
/// A crossing maps its `Velocity3d`, and scales its height and `AgentSettings`.
#[derive(Component, Reflect, Clone, Debug)]
#[reflect(Component, Default, Clone, Debug)]
#[require(Traveler, Pivot, plan::Loan, TargetReachedCondition::Distance(None))]
pub struct Navigator {
    /// From its feet to its top, in metres. With its radius, this decides where it fits.
    pub height: f32,
    /// Whether it may fall into a floor portal, or out of a high one. The falling is up to you.
    pub takes_drops: bool,
    /// How many times its first size it is.
    size: f32,
    #[reflect(ignore)]
    velocity: Vec3,
    #[reflect(ignore)]
    plan: Option<plan::Plan>,
}

impl Default for Navigator {
    fn default() -> Self {
        Self::new(1.8)
    }
}

impl Navigator {
    /// A navigator of some height that takes drops.
    pub fn new(height: f32) -> Self {
        Self { height, takes_drops: true, size: 1.0, velocity: Vec3::ZERO, plan: None }
    }

    /// The level velocity that it wants.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// What is left of its way, if it has one.
    pub fn way(&self) -> Option<&Way<Entity>> {
        self.plan.as_ref()?.way.as_ref()
    }

    fn stature(&self, settings: &AgentSettings) -> Stature {
        Stature { radius: settings.radius, height: self.height }
    }
}

fn carry(
    crossed: On<Crossed>,
    mut navigators: Query<(&mut Navigator, &mut AgentSettings, &mut Velocity3d)>,
) {
    let Ok((mut navigator, mut settings, mut velocity)) = navigators.get_mut(crossed.entity) else {
        return;
    };
    let (mapping, navigator) = (crossed.mapping, &mut *navigator);
    let AgentSettings { radius, desired_speed, max_speed } = &mut *settings;
    for length in [radius, desired_speed, max_speed, &mut navigator.height, &mut navigator.size] {
        *length *= mapping.scale();
    }
    velocity.velocity = mapping.velocity(velocity.velocity);
    navigator.velocity = mapping.velocity(navigator.velocity);
    navigator.plan.take_if(|plan| !plan.cross(crossed.entry) || mapping.scale() != 1.0);
}
