//! Point, spot and directional lights shine through portals.
//!
//! A light that faces a portal casts a *beam*: a spot light at its mapped pose, which reaches only
//! what the straight line through each aperture reaches. If the light casts shadows, each room that
//! the beam passes has a shadow map, and portals stop the light that meets them.
//! [`PortalQuality`](crate::view::PortalQuality) sets the budget.

mod beam;
mod blockers;
mod budget;
mod catalogue;
mod proxies;
mod render;

use bevy::{
    camera::visibility::VisibilitySystems, light::SimulationLightSystems, prelude::*,
    render::RenderApp,
};
pub use budget::Beams;

use crate::{DoorwaySystems, backstage::shader_patch::patch_shaders};

/// Shines lights through portals. Without a renderer it does nothing.
#[derive(Default)]
pub struct PortalLightPlugin;

/// On a light, keeps it from shining through portals. On a portal, keeps all light from passing in
/// or out, and from being stopped by it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default, Clone, Debug)]
pub struct NoPortalLight;

impl Plugin for PortalLightPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<NoPortalLight>().init_resource::<Beams>();
        if app.get_sub_app(RenderApp).is_none() {
            return;
        }
        crate::backstage::plugin(app);
        render::build(app.sub_app_mut(RenderApp));
        bevy::shader::load_shader_library!(app, "beam.wgsl");
        app.add_plugins(blockers::plugin)
            .init_resource::<proxies::Proxies>()
            .add_systems(Last, patch_shaders(render::PATCHES))
            .add_systems(
                PostUpdate,
                (
                    (budget::choose_beams, proxies::place_lights)
                        .chain()
                        .after(DoorwaySystems::Views)
                        .after(SimulationLightSystems::UpdateBounds)
                        .before(VisibilitySystems::CheckVisibility),
                    proxies::find_shadow_casters
                        .in_set(SimulationLightSystems::CheckLightVisibility)
                        .after(bevy::light::check_point_light_mesh_visibility)
                        .before(VisibilitySystems::MarkNewlyHiddenEntitiesInvisible),
                )
                    .in_set(crate::backstage::WithPortals),
            );
    }
}
