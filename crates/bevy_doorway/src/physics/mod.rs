//! Avian's bodies pass through portals as through doorways.
//!
//! Every dynamic and kinematic body does, unless it has [`NoPortalTravel`]. You need not cut walls,
//! and no collider is changed. A character controller needs a [`Clearance`], and [`CrossingAids`]
//! bend the rules for a game's sake. [`PortalSpatialQuery`] asks questions through portals,
//! [`PortalPlacer`] finds room for one, and [`HeldBy`] carries a body.
//!
//! A body belongs to the side that its centre of mass is on. While it reaches through a portal, it
//! is also *present* on the other side. Each presence collides with what is in front of its
//! portals' planes, and with their rims. All contacts act on the one real body, in Avian's solver.

mod aids;
mod ccd;
mod character;
mod contacts;
mod crossing;
mod frame;
mod holding;
mod joints;
mod openings;
mod placement;
mod presence;
mod queries;
mod shapes;

pub use aids::{CrossingAids, TurnedGravity};
use avian3d::{
    collision::narrow_phase::{CollisionEventSystems, NarrowPhaseSystems},
    dynamics::{
        ccd::SweptCcdSystems,
        integrator::IntegrationSystems,
        solver::{
            schedule::{SolverSystems, SubstepSolverSystems},
            xpbd::XpbdSolverSystems,
        },
    },
    prelude::*,
};
use bevy::{ecs::schedule::ScheduleConfigs, ecs::system::ScheduleSystem, prelude::*};
pub use character::Clearance;
pub use crossing::SIZE_LIMITS;
pub use holding::{Dropped, HeldBy};
pub use placement::{NoPortals, Placement, PortalPlacer, Refusal};
pub use queries::{Nearby, PortalSpatialQuery, ShapePath};
pub use shapes::WallStandIns;

/// Takes Avian's bodies through portals. Without Avian's own plugins it does nothing.
#[derive(Default)]
pub struct PortalPhysicsPlugin;

/// Keeps a rigid body out of portals. To it they are all closed.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default, Clone, Debug)]
pub struct NoPortalTravel;

impl Plugin for PortalPhysicsPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<(NoPortalTravel, CrossingAids, TurnedGravity, Clearance)>()
            .register_type::<(crossing::Resized, joints::Split, HeldBy, NoPortals, placement::Mount)>().init_resource::<crate::ray::HopLimit>()
            .register_required_components::<RigidBody, crossing::Passenger>();
    }

    fn finish(&self, app: &mut App) {
        if !app.is_plugin_added::<PhysicsSchedulePlugin>() {
            return;
        }
        app.init_resource::<openings::Openings>()
            .init_resource::<presence::HalfWayBodies>()
            .init_resource::<contacts::Contacts>()
            .init_resource::<ccd::MutedCcd>()
            .init_resource::<contacts::events::Reports>()
            .init_resource::<contacts::solver::Constraints>()
            .init_resource::<joints::Unfolded>()
            .init_resource::<WallStandIns>()
            .add_systems(FixedPreUpdate, character::clear_the_way)
            .add_systems(FixedPostUpdate, holding::follow_holders.before(PhysicsSystems::First))
            .add_systems(PhysicsSchedule, step_systems())
            .add_systems(SubstepSchedule, substep_systems());
    }
}

/// Avian makes ambiguous order an error. These are ordered against all that matters to them, and
/// a game's own systems need not know of them.
fn step_systems() -> ScheduleConfigs<ScheduleSystem> {
    use contacts::{events, solver};
    (
        (
            openings::survey_before_step,
            character::remove_stand_ins,
            presence::eject,
            joints::rejoin,
            aids::funnel,
            presence::find_presences,
        )
            .chain()
            .after(PhysicsStepSystems::First)
            .before(PhysicsStepSystems::BroadPhase),
        events::hold_back.in_set(NarrowPhaseSystems::First),
        (contacts::trim_contacts, contacts::find_contacts, events::report)
            .chain()
            .in_set(NarrowPhaseSystems::Last),
        joints::unfold_poses
            .after(SolverSystems::PrepareSolverBodies)
            .before(SolverSystems::PrepareJoints),
        joints::restore_poses
            .after(SolverSystems::PrepareJoints)
            .before(SolverSystems::PrepareContactConstraints),
        (solver::prepare, aids::turn_gravity).in_set(SolverSystems::PrepareContactConstraints),
        ccd::swap_swept_ccd.after(SolverSystems::Substep).before(SweptCcdSystems),
        (ccd::swap_swept_ccd, solver::bounce)
            .after(SolverSystems::Restitution)
            .before(SolverSystems::Finalize),
        (openings::survey_after_step, crossing::sweep_bodies)
            .chain()
            .in_set(PhysicsStepSystems::Finalize)
            .before(CollisionEventSystems),
    )
        .ambiguous_with_all()
}

fn substep_systems() -> ScheduleConfigs<ScheduleSystem> {
    use SubstepSolverSystems::*;
    use contacts::solver;
    (
        solver::warm_start.after(WarmStart).before(SolveConstraints),
        solver::solve.after(SolveConstraints).before(IntegrationSystems::Position),
        (solver::relax, joints::unfold_motion)
            .chain()
            .after(Relax)
            .before(XpbdSolverSystems::SolveConstraints)
            .before(Damping),
        joints::restore_motion.after(Damping),
    )
        .ambiguous_with_all()
}
