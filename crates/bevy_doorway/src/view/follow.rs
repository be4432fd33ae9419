//! Makes a pool camera draw like its root, so that both use the same pipelines.

use bevy::{
    camera::{
        CameraMainTextureUsages, CameraOutputMode, CompositingSpace, Exposure, Hdr, MsaaWriteback,
        RenderTarget, visibility::RenderLayers,
    },
    core_pipeline::{
        oit::OrderIndependentTransparencySettings,
        prepass::{
            DeferredPrepass, DepthPrepass, MotionVectorPrepass, NormalPrepass, PreviousViewData,
        },
        tonemapping::{DebandDither, Tonemapping},
    },
    light::{ShadowFilteringMethod, Skybox, cluster::ClusterConfig},
    pbr::{AtmosphereSettings, ScreenSpaceAmbientOcclusion, ScreenSpaceTransmission},
    prelude::*,
    render::{
        camera::{MipBias, TemporalJitter},
        view::ColorGrading,
    },
};
use doorway_core::{Mapping, View};

use super::motion;
use crate::backstage::{
    cull::frustum,
    proxy::{copy, copy_marker},
};

/// The components that a pool camera takes from its root unchanged.
const COPIED: &[fn(&mut World, Entity, Entity)] = &[
    copy::<AmbientLight>,
    copy::<AtmosphereSettings>,
    copy::<Camera3d>,
    copy::<CameraMainTextureUsages>,
    copy::<ClusterConfig>,
    copy::<ColorGrading>,
    copy::<CompositingSpace>,
    copy::<DebandDither>,
    copy_marker::<DeferredPrepass>,
    copy::<DepthPrepass>,
    copy::<DistanceFog>,
    copy::<EnvironmentMapLight>,
    copy::<Exposure>,
    copy::<Hdr>,
    copy::<MipBias>,
    copy::<MotionVectorPrepass>,
    copy::<Msaa>,
    copy::<NormalPrepass>,
    copy::<OrderIndependentTransparencySettings>,
    copy::<Projection>,
    copy::<RenderLayers>,
    copy::<RenderTarget>,
    copy::<ScreenSpaceAmbientOcclusion>,
    copy::<ScreenSpaceTransmission>,
    copy::<ShadowFilteringMethod>,
    copy::<Skybox>,
    copy::<TemporalJitter>,
    copy::<Tonemapping>,
];

/// Bevy has updated cameras and frusta by now, so what it would compute is written directly.
pub(super) fn follow_root(
    world: &mut World,
    camera: Entity,
    root: Entity,
    view: &View<Entity>,
    earlier_mapping: Option<Mapping>,
    order: isize,
) {
    COPIED.iter().for_each(|copy| copy(world, root, camera));

    let mut settings = world.get::<Camera>(root).cloned().unwrap_or_default();
    (settings.order, settings.is_active) = (order, false);
    settings.invert_culling ^= view.mapping.is_reflected();
    settings.msaa_writeback = MsaaWriteback::Off;
    settings.output_mode = CameraOutputMode::Skip;
    settings.computed.clip_from_view = view.clip_from_view;

    let previous = world
        .get::<PreviousViewData>(root)
        .map(|root| motion::mapped(root, &earlier_mapping.unwrap_or(view.mapping)));
    let mut camera = world.entity_mut(camera);
    previous.map(|previous| camera.insert(previous));
    camera.insert((settings, frustum(view.frustum), GlobalTransform::from(view.world_from_view)));

    let scale = view.mapping.scale();
    if let Some(mut fog) = camera.get_mut::<DistanceFog>() {
        stretch_fog(&mut fog.falloff, scale);
    }
    if let Some(Projection::Orthographic(projection)) = camera.get_mut().as_deref_mut() {
        projection.area =
            Rect::from_corners(projection.area.min * scale, projection.area.max * scale);
    }
}

/// Fog is as thick as the distance looks, whatever the scale beyond the portal.
fn stretch_fog(falloff: &mut FogFalloff, scale: f32) {
    match falloff {
        FogFalloff::Linear { start, end } => (*start, *end) = (*start * scale, *end * scale),
        FogFalloff::Exponential { density } | FogFalloff::ExponentialSquared { density } => {
            *density /= scale
        }
        FogFalloff::Atmospheric { extinction, inscattering } => {
            (*extinction, *inscattering) = (*extinction / scale, *inscattering / scale);
        }
    }
}
