//! Cameras see through portals.
//!
//! Every [`Camera3d`] does, with no set-up, unless it has [`NoPortalViews`]. A portal is seen if it
//! is visible and shares one of the camera's `RenderLayers`. [`PortalQuality`] sets the budget.
//!
//! No portal has a texture. Each view is drawn straight into the camera's own colour and depth
//! buffers, inside its aperture and deepest first, and post-processing then runs once.

mod cascades;
mod clusters;
mod diagnostics;
mod follow;
mod motion;
mod oblique;
mod plan;
mod pool;
mod quality;
mod render;
mod sight;

use bevy::{
    camera::{CameraUpdateSystems, visibility::VisibilitySystems},
    light::SimulationLightSystems,
    prelude::*,
    render::RenderApp,
};
pub use diagnostics::PortalDiagnostics;
pub use plan::PortalViews;
pub use quality::PortalQuality;
pub use sight::PortalSight;

use crate::{DoorwaySystems, portal::Portal, shader_patch::patch_shaders, travel::Eye};

/// Draws what is seen through portals. Without a renderer it draws and plans nothing.
#[derive(Default)]
pub struct PortalViewPlugin;

impl Plugin for PortalViewPlugin {
    fn build(&self, app: &mut App) {
        diagnostics::plugin(app);
        app.register_type::<(PortalQuality, NoPortalViews)>()
            .init_resource::<PortalQuality>()
            .register_required_components::<Portal, Visibility>()
            .register_required_components::<Camera3d, Eye>()
            .register_required_components::<Camera3d, PortalViews>()
            .configure_sets(
                PostUpdate,
                (
                    DoorwaySystems::Eyes.before(VisibilitySystems::UpdateFrusta),
                    DoorwaySystems::Views
                        .after(CameraUpdateSystems)
                        .after(VisibilitySystems::CalculateBounds)
                        .after(VisibilitySystems::UpdateFrusta)
                        .after(VisibilitySystems::VisibilityPropagate)
                        .before(VisibilitySystems::CheckVisibility)
                        .before(SimulationLightSystems::UpdateDirectionalLightCascades),
                ),
            );
    }

    fn finish(&self, app: &mut App) {
        let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
        render::build(render_app);
        crate::proxy::plugin(app);
        app.init_resource::<pool::Pool>()
            .init_resource::<motion::JustCrossed>()
            .add_observer(motion::carry_meshes)
            .add_systems(First, motion::forget_crossings)
            .add_systems(Last, patch_shaders(oblique::PATCHES))
            .add_systems(
                PostUpdate,
                (
                    (motion::carry_eyes, plan::plan_views, pool::assign_cameras)
                        .chain()
                        .in_set(DoorwaySystems::Views),
                    cascades::fit_to_scaled_eyes
                        .after(SimulationLightSystems::UpdateDirectionalLightCascades)
                        .before(SimulationLightSystems::UpdateLightFrusta),
                    clusters::reach_farthest_light
                        .after(VisibilitySystems::CheckVisibility)
                        .before(SimulationLightSystems::AssignLightsToClusters),
                ),
            );
    }
}

/// Stops a camera from seeing through portals. To it they are all closed.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default, Clone, Debug)]
pub struct NoPortalViews;
