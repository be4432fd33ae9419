//! Hands each beam's tests to Bevy's shaders.
//!
//! Materials have no binding to spare, so each test is written into the fields of a point light that
//! reaches nothing. `beam.wgsl` reads them back.

use bevy::{
    camera::{primitives::Frustum, visibility::RenderLayers},
    core_pipeline::schedule::RootNonCameraView,
    ecs::schedule::ScheduleLabel,
    pbr::{ExtractedPointLight, LightEntity, Shadow, prepare_lights},
    prelude::*,
    render::{
        Extract, Render, RenderSystems,
        batching::gpu_preprocessing::{GpuPreprocessingMode, GpuPreprocessingSupport},
        render_phase::ViewBinnedRenderPhases,
        sync_world::{MainEntity, RenderEntity},
        view::{ExtractedView, NoIndirectDrawing, RetainedViewEntity},
    },
};

use super::{
    beam::{Rows, Test},
    proxies::Proxies,
};
use crate::backstage::{lean::Lean3d, shader_patch::ShaderPatch};

pub(super) const PATCHES: &[ShaderPatch] = &[
    ShaderPatch {
        file: "bevy_pbr/render/pbr_functions.wgsl",
        find: "#import bevy_pbr::{",
        replace: "#import bevy_doorway::beam::beam_share\n#import bevy_pbr::{",
    },
    ShaderPatch {
        file: "bevy_pbr/render/pbr_functions.wgsl",
        find: "let light_contrib = lighting::spot_light(light_id, &lighting_input, enable_diffuse);",
        replace:
            "let through_portals = beam_share(light_id, in.world_position.xyz, in.world_normal);
            var light_contrib = vec3(0.0);
            if through_portals > 0.0 {
                light_contrib = through_portals * lighting::spot_light(light_id, &lighting_input, enable_diffuse);
            }",
    },
    ShaderPatch {
        file: "bevy_pbr/render/pbr_functions.wgsl",
        find: "lighting::spot_light(light_id, &transmissive_lighting_input",
        replace: "through_portals * lighting::spot_light(light_id, &transmissive_lighting_input",
    },
];

/// Metres. A light with this range is in at most one cluster, and lights nothing.
const NO_RANGE: f32 = 1e-4;
/// A test's link has two numbers of this many bits.
const LINK_BITS: u32 = 14;

pub(super) fn build(render_app: &mut SubApp) {
    render_app.init_resource::<Extracted>().add_systems(ExtractSchedule, extract).add_systems(
        Render,
        (
            (write_tests, draw_directly).before(prepare_lights),
            project_shadow_maps.after(prepare_lights),
        )
            .in_set(RenderSystems::CreateViews)
            .run_if(|extracted: Res<Extracted>| {
                !extracted.beams.is_empty() || !extracted.carriers.is_empty()
            }),
    );
}

/// All entities are the render world's.
#[derive(Resource, Default)]
struct Extracted {
    beams: Vec<(Entity, smallvec::SmallVec<[(Rows, Kind); 6]>)>,
    casters: Vec<(Entity, Mat4)>,
    /// The point lights that hold tests, in Bevy's order.
    carriers: Vec<Entity>,
}

#[derive(Clone, Copy)]
enum Kind {
    Rectangle,
    Ellipse,
    Sides,
    Shadow(Entity),
}

fn extract(
    mut extracted: ResMut<Extracted>,
    proxies: Extract<Res<Proxies>>,
    synced: Extract<Query<RenderEntity>>,
) {
    let synced = |light| synced.get(light).unwrap_or(Entity::PLACEHOLDER);
    extracted.casters.clear();
    extracted.casters.extend(
        proxies.casters.iter().map(|caster| (synced(caster.light), caster.clip_from_world)),
    );
    let mut casters = proxies.casters.iter().map(|caster| synced(caster.light));
    let mut kind = |test: &Test| match *test {
        Test::Rectangle(rows) => (rows, Kind::Rectangle),
        Test::Ellipse(rows) => (rows, Kind::Ellipse),
        Test::Sides(rows) => (rows, Kind::Sides),
        Test::Shadow(rows, _) => {
            (rows, Kind::Shadow(casters.next().unwrap_or(Entity::PLACEHOLDER)))
        }
    };
    extracted.beams.clear();
    extracted.beams.extend(
        proxies
            .lamps
            .iter()
            .map(|lamp| (synced(lamp.light), lamp.tests.iter().map(&mut kind).collect())),
    );
}

fn write_tests(
    world: &mut World,
    lights: &mut QueryState<(Entity, &ExtractedPointLight)>,
    mut order: Local<Vec<(bool, bool, bool, Entity)>>,
) {
    world.resource_scope(|world, mut extracted: Mut<Extracted>| {
        let Extracted { beams, casters, carriers } = &mut *extracted;
        let count = beams.iter().map(|(_, tests)| tests.len()).sum();
        carriers.drain(carriers.len().min(count)..).for_each(|spare| _ = world.despawn(spare));
        if count == 0 {
            return;
        }
        let parts = || {
            (
                carrier(default(), 0),
                MainEntity::from(Entity::PLACEHOLDER),
                RenderLayers::none(),
                Frustum::default(),
            )
        };
        carriers.resize_with(count, || world.spawn(parts()).id());

        // This is the order in which Bevy is about to number them.
        order.clear();
        order.extend(lights.iter(world).map(|(entity, light)| {
            let has_shadows = light.shadow_maps_enabled;
            (light.spot_light_angles.is_some(), !has_shadows, !light.volumetric, entity)
        }));
        order.sort_unstable();
        let number = |light| {
            order
                .iter()
                .position(|&(.., other)| other == light)
                .filter(|&number| number + 3 < 1 << LINK_BITS)
                .map(|number| number as u32)
        };

        let mut carriers = carriers.iter();
        for (lamp, tests) in beams.iter() {
            let mut next = Some(0);
            for (&(rows, kind), &entity) in tests.iter().rev().zip(carriers.by_ref()) {
                let code = match kind {
                    Kind::Rectangle => Some(0),
                    Kind::Ellipse => Some(1),
                    Kind::Sides => Some(2),
                    Kind::Shadow(caster) => number(caster).map(|number| number + 3),
                };
                let link = next.zip(code).map(|(next, code)| code << LINK_BITS | next);
                world.entity_mut(entity).insert(carrier(rows, link.unwrap_or(0)));
                next = link.and(number(entity)).map(|number| number + 1);
            }
            if let Some(mut lamp) = world.get_mut::<ExtractedPointLight>(*lamp) {
                match next {
                    Some(first) => lamp.shadow_map_near_z = -(first as f32),
                    None => lamp.intensity = 0.0,
                }
            }
        }
        for &(caster, _) in casters.iter() {
            world
                .get_mut::<ExtractedPointLight>(caster)
                .into_iter()
                .for_each(|mut light| light.range = NO_RANGE);
        }
    });
}

fn carrier([x, y, w]: Rows, link: u32) -> ExtractedPointLight {
    ExtractedPointLight {
        color: LinearRgba::from_vec3(x),
        intensity: 1.0,
        transform: GlobalTransform::from_translation(y),
        shadow_depth_bias: w.x,
        shadow_normal_bias: w.y,
        shadow_map_near_z: w.z,
        // With the exponent of 2 set, it is an ordinary number that nothing flushes to zero.
        radius: f32::from_bits(2_f32.to_bits() | link),
        range: NO_RANGE,
        shadow_maps_enabled: false,
        contact_shadows_enabled: false,
        spot_light_angles: None,
        volumetric: false,
        soft_shadows_enabled: false,
        affects_lightmapped_mesh_diffuse: false,
    }
}

/// Building indirect draws costs more than it saves in a beam. A phase keeps the mode that it is made with.
fn draw_directly(
    extracted: Res<Extracted>,
    lights: Query<&MainEntity>,
    mut phases: ResMut<ViewBinnedRenderPhases<Shadow>>,
    support: Res<GpuPreprocessingSupport>,
) {
    for &light in lights.iter_many(extracted.casters.iter().map(|caster| caster.0)) {
        let map = RetainedViewEntity::new(light, None, 0);
        if !phases.contains_key(&map) {
            phases.prepare_for_new_frame(map, support.min(GpuPreprocessingMode::PreprocessingOnly));
        }
    }
}

fn project_shadow_maps(
    mut commands: Commands,
    extracted: Res<Extracted>,
    mut views: Query<(
        Entity,
        &LightEntity,
        &mut ExtractedView,
        &mut RootNonCameraView,
        Has<NoIndirectDrawing>,
    )>,
) {
    for (entity, light, mut view, mut schedule, is_direct) in
        views.iter_mut().take_while(|_| !extracted.casters.is_empty())
    {
        if let LightEntity::Spot { light_entity } = light
            && let Some((_, projection)) =
                extracted.casters.iter().find(|(caster, _)| caster == light_entity)
        {
            (view.clip_from_world, schedule.0) = (Some(*projection), Lean3d.intern());
            commands.entity(entity).try_insert_if(NoIndirectDrawing, || !is_direct);
        }
    }
}
