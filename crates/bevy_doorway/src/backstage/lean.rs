//! A render schedule for the views and shadow maps that need nearly none of Bevy's 3D one.

use bevy::{
    ecs::schedule::{ScheduleBuildSettings, ScheduleLabel, SingleThreadedExecutor},
    pbr::{PreprocessPipelines, early_gpu_preprocess},
    prelude::*,
};

use super::shadow_windows;

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Lean3d;

/// Prepares the current view's meshes, which must be drawn directly, and draws its shadows.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Groundwork;

pub(super) fn build(render_app: &mut SubApp) {
    let mut schedule = Schedule::new(Lean3d);
    let preprocess = early_gpu_preprocess.run_if(resource_exists::<PreprocessPipelines>);
    schedule
        .set_executor(SingleThreadedExecutor::new())
        .set_build_settings(ScheduleBuildSettings {
            auto_insert_apply_deferred: false,
            ..default()
        })
        .add_systems((preprocess, shadow_windows::draw).chain().in_set(Groundwork));
    render_app.add_schedule(schedule);
}
