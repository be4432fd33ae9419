//! A portal stops the light that meets it, by casting a shadow with a mesh that no camera draws.
//!
//! The light that goes in has left. And what comes from behind an exit is replaced by what comes out.

use bevy::{
    camera::{
        primitives::Aabb,
        visibility::{NoAutoAabb, RenderLayers},
    },
    ecs::{entity::EntityHashMap, entity_disabling::Disabled},
    mesh::MeshVertexBufferLayoutRef,
    pbr::{MaterialPipeline, MaterialPipelineKey},
    prelude::*,
    render::render_resource::*,
};
use doorway_core::{Aperture, Opening};

use super::NoPortalLight;
use crate::{
    DoorwaySystems, backstage::meshes::disc_mesh, backstage::proxy,
    backstage::quality::PortalQuality, portal::Portals,
};

/// Only this many passages stop light, the nearest to a camera first.
const MAX_PASSAGES: usize = 64;
/// They are chosen anew when the cameras have moved this many metres.
const STRIDE: f32 = 2.0;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(MaterialPlugin::<ShadowOnly>::default())
        .init_resource::<Blockers>()
        .add_systems(
            PostUpdate,
            (choose_blockers, place_blockers)
                .chain()
                .in_set(DoorwaySystems::Slices)
                .before(bevy::asset::AssetEventSystems),
        );
}

#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct ShadowOnly {}

impl Material for ShadowOnly {
    fn enable_prepass() -> bool {
        false
    }

    fn specialize(
        _: &MaterialPipeline,
        pipeline: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        pipeline.primitive.cull_mode = None;
        let has_colour = pipeline
            .fragment
            .as_ref()
            .is_some_and(|fragment| fragment.targets.iter().any(Option::is_some));
        if let Some(depth) = pipeline.depth_stencil.as_mut().filter(|_| has_colour) {
            depth.depth_compare = Some(CompareFunction::Never);
        }
        Ok(())
    }
}

#[derive(Resource, Default)]
struct Blockers {
    /// The entries of the nearest passages, and the sum of the cameras' positions when those were chosen.
    nearest: Vec<Entity>,
    cameras: Option<Vec3>,
    /// The portals that stop light in this frame.
    wanted: Vec<Entity>,
    /// Each portal's blocker, and the outline of its mesh.
    spawned: EntityHashMap<(Entity, Aperture)>,
    material: Option<Handle<ShadowOnly>>,
}

fn choose_blockers(
    mut blockers: ResMut<Blockers>,
    lights: Query<AnyOf<(&PointLight, &SpotLight, &DirectionalLight)>, Without<NoPortalLight>>,
    opted_out: Query<(), With<NoPortalLight>>,
    cameras: Query<&GlobalTransform, With<Camera3d>>,
    (portals, quality): (Res<Portals>, Res<PortalQuality>),
) {
    let Blockers { nearest, wanted, cameras: chosen_from, .. } = &mut *blockers;
    wanted.clear();
    let casts_shadows = |(point, spot, sun): (
        Option<&PointLight>,
        Option<&SpotLight>,
        Option<&DirectionalLight>,
    )| {
        point.is_some_and(|light| light.shadow_maps_enabled)
            || spot.is_some_and(|light| light.shadow_maps_enabled)
            || sun.is_some_and(|light| light.shadow_maps_enabled)
    };
    if portals.passages().is_empty() || quality.max_beams == 0 || !lights.iter().any(casts_shadows)
    {
        *chosen_from = None;
        return;
    }

    let eyes = || cameras.iter().map(GlobalTransform::translation);
    if portals.is_changed()
        || chosen_from.is_none_or(|earlier| earlier.distance(eyes().sum()) > STRIDE)
    {
        *chosen_from = Some(eyes().sum());
        // The search widens until it has enough.
        for reach in (4..18).map(|doublings| 2_f32.powi(doublings)) {
            let near = eyes().flat_map(|eye| {
                portals
                    .near(eye - reach, eye + reach)
                    .chain(portals.arriving_near(eye - reach, eye + reach))
            });
            nearest.clear();
            nearest.extend(near.filter(|way| !way.is_mirror()).map(|way| way.entry));
            nearest.sort_unstable();
            nearest.dedup();
            if nearest.len() >= MAX_PASSAGES.min(portals.passages().len()) {
                break;
            }
        }
        let distance = |end: &Opening| eyes().map(|eye| eye.distance(end.centre()) as u32).min();
        nearest.sort_unstable_by_key(|&entry| {
            portals
                .get(entry)
                .map(|way| distance(way.entry_opening()).min(distance(way.exit_opening())))
        });
        nearest.truncate(MAX_PASSAGES);
    }
    let ends = nearest.iter().filter_map(|&entry| Some([entry, portals.get(entry)?.exit]));
    wanted.extend(ends.filter(|ends| !ends.iter().any(|&end| opted_out.contains(end))).flatten());
    wanted.sort_unstable();
    wanted.dedup();
}

fn place_blockers(world: &mut World) {
    world.resource_scope(|world, blockers: Mut<Blockers>| {
        let Blockers { wanted, spawned, material, .. } = blockers.into_inner();
        spawned.retain(|portal, (blocker, outline)| {
            let is_same = world
                .resource::<Portals>()
                .opening(*portal)
                .is_some_and(|opening| opening.aperture() == outline);
            let stays = is_same
                && wanted.binary_search(portal).is_ok()
                && world.get_entity(*blocker).is_ok();
            (!stays).then(|| proxy::despawn(world, *blocker));
            stays
        });
        for &portal in wanted.iter() {
            let Some(outline) = world
                .resource::<Portals>()
                .opening(portal)
                .map(|opening| opening.aperture().clone())
            else {
                continue;
            };
            let (blocker, _) = *spawned.entry(portal).or_insert_with(|| {
                let material = MeshMaterial3d(
                    material.get_or_insert_with(|| world.add_asset(ShadowOnly {})).clone(),
                );
                let bounds =
                    Aabb::enclosing(outline.corners().iter().map(|corner| corner.extend(0.0)))
                        .unwrap_or_default();
                let mesh = Mesh3d(world.add_asset(disc_mesh(&outline, 0.0)));
                (
                    world
                        .spawn((
                            proxy::PROXY,
                            mesh,
                            material,
                            bounds,
                            NoAutoAabb,
                            InheritedVisibility::VISIBLE,
                        ))
                        .id(),
                    outline,
                )
            });
            let pose: GlobalTransform = world.get(portal).copied().unwrap_or_default();
            let layers: RenderLayers = world.get(portal).cloned().unwrap_or_default();
            let mut blocker = world.entity_mut(blocker);
            blocker
                .remove::<Disabled>()
                .get_mut()
                .map(|mut own: Mut<GlobalTransform>| own.set_if_neq(pose));
            if blocker.get() != Some(&layers) {
                blocker.insert(layers);
            }
        }
    });
}
