//! Cameras see through portals.
//!
//! Every [`Camera3d`] does, with no set-up, unless it has [`NoPortalViews`]. A portal is seen if it
//! is visible and shares one of the camera's `RenderLayers`. [`PortalQuality`] sets the budget.
//!
//! No portal has a texture. Each view is drawn straight into the camera's own colour and depth
//! buffers, inside its aperture and deepest first, and post-processing then runs once.

mod cascades;
mod clusters;
mod cull;
mod diagnostics;
mod follow;
mod motion;
mod oblique;
mod occluders;
mod plan;
mod pool;
mod render;
mod sight;

pub use crate::backstage::{hiding::NoPortalViews, quality::PortalQuality};
use bevy::{
    camera::{CameraUpdateSystems, visibility::VisibilitySystems},
    light::SimulationLightSystems,
    prelude::*,
    render::RenderApp,
};
pub use diagnostics::PortalDiagnostics;
pub use plan::PortalViews;
pub use sight::PortalSight;

use crate::{
    DoorwaySystems,
    backstage::shader_patch::patch_shaders,
    backstage::{self, WithPortals, scenery},
    portal::Portal,
    travel::Eye,
};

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
        if app.get_sub_app(RenderApp).is_none() {
            return;
        }
        backstage::plugin(app);
        render::build(app.sub_app_mut(RenderApp));
        app.init_resource::<pool::Pool>()
            .init_resource::<motion::JustCrossed>()
            .init_resource::<occluders::Faces>()
            .init_resource::<cascades::SetAside>()
            .add_observer(motion::carry_meshes)
            .add_systems(First, motion::forget_crossings.in_set(WithPortals))
            .add_systems(Last, patch_shaders(oblique::PATCHES))
            .add_systems(
                PostUpdate,
                (
                    (
                        motion::carry_eyes,
                        occluders::forget_changed,
                        plan::plan_views,
                        pool::assign_cameras,
                    )
                        .chain()
                        .after(scenery::follow)
                        .in_set(DoorwaySystems::Views),
                    (cull::cull_views, cull::drop_concealed)
                        .chain()
                        .after(VisibilitySystems::CheckVisibility)
                        .before(SimulationLightSystems::UpdateDirectionalLightCascades),
                    cascades::set_aside
                        .after(SimulationLightSystems::UpdateLightFrusta)
                        .before(SimulationLightSystems::CheckLightVisibility),
                    cascades::narrow
                        .in_set(SimulationLightSystems::CheckLightVisibility)
                        .after(bevy::light::check_dir_light_mesh_visibility)
                        .before(VisibilitySystems::MarkNewlyHiddenEntitiesInvisible),
                )
                    .in_set(WithPortals),
            )
            .add_systems(
                PostUpdate,
                (
                    cascades::fit_to_scaled_eyes
                        .after(SimulationLightSystems::UpdateDirectionalLightCascades)
                        .before(SimulationLightSystems::UpdateLightFrusta),
                    clusters::reach_farthest_light
                        .after(cull::cull_views)
                        .before(SimulationLightSystems::AssignLightsToClusters),
                ),
            );
    }
}
