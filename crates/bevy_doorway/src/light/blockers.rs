//! A portal stops the light that meets it, by casting a shadow with a mesh that no camera draws.
//!
//! The light that goes in has left. And what comes from behind an exit is replaced by what comes out.

use bevy::{
    camera::{
        primitives::Aabb,
        visibility::{NoAutoAabb, RenderLayers},
    },
    mesh::{MeshVertexBufferLayoutRef, PrimitiveTopology},
    pbr::{MaterialPipeline, MaterialPipelineKey},
    platform::collections::HashMap,
    prelude::*,
    render::render_resource::*,
};
use doorway_core::Opening;

use super::NoPortalLight;
use crate::{
    DoorwaySystems,
    portal::Portals,
    proxy::{self, PortalProxy},
    view::PortalQuality,
};

/// Only this many passages stop light, the nearest to a camera first.
const MAX_PASSAGES: usize = 64;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(MaterialPlugin::<ShadowOnly>::default())
        .init_resource::<Blockers>()
        .add_systems(First, despawn_blockers)
        .add_systems(
            PostUpdate,
            spawn_blockers.in_set(DoorwaySystems::Slices).before(bevy::asset::AssetEventSystems),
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

/// Like stand-ins, they last one frame.
#[derive(Resource, Default)]
struct Blockers {
    spawned: Vec<Entity>,
    material: Option<Handle<ShadowOnly>>,
    /// Each portal's outline when its mesh was made, and that mesh.
    meshes: HashMap<Entity, (doorway_core::Aperture, Handle<Mesh>)>,
}

fn despawn_blockers(world: &mut World) {
    for blocker in std::mem::take(&mut world.resource_mut::<Blockers>().spawned) {
        proxy::despawn(world, blocker);
    }
}

fn spawn_blockers(
    mut commands: Commands,
    mut blockers: ResMut<Blockers>,
    lights: Query<AnyOf<(&PointLight, &SpotLight, &DirectionalLight)>, Without<NoPortalLight>>,
    sites: Query<(&GlobalTransform, Option<&RenderLayers>), Without<NoPortalLight>>,
    cameras: Query<&GlobalTransform, With<Camera3d>>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<ShadowOnly>>),
    (portals, quality): (Res<Portals>, Res<PortalQuality>),
) {
    let casts_shadows = |(point, spot, sun): (
        Option<&PointLight>,
        Option<&SpotLight>,
        Option<&DirectionalLight>,
    )| {
        point.is_some_and(|light| light.shadow_maps_enabled)
            || spot.is_some_and(|light| light.shadow_maps_enabled)
            || sun.is_some_and(|light| light.shadow_maps_enabled)
    };
    let mut known = std::mem::take(&mut blockers.meshes);
    if portals.passages().is_empty() || quality.max_beams == 0 || !lights.iter().any(casts_shadows)
    {
        return;
    }
    let open = portals
        .passages()
        .iter()
        .filter(|way| !way.is_mirror() && sites.contains(way.entry) && sites.contains(way.exit));
    let mut open: Vec<_> = open.collect();
    if open.len() > MAX_PASSAGES {
        let distance = |end: &Opening| {
            cameras.iter().map(|eye| eye.translation().distance(end.centre()) as u32).min()
        };
        open.sort_by_cached_key(|way| {
            distance(way.entry_opening()).min(distance(way.exit_opening()))
        });
        open.truncate(MAX_PASSAGES);
    }

    let material = blockers.material.get_or_insert_with(|| materials.add(ShadowOnly {})).clone();
    for (portal, opening) in open
        .iter()
        .flat_map(|way| [(way.entry, way.entry_opening()), (way.exit, way.exit_opening())])
    {
        let (Ok((&pose, layers)), false) =
            (sites.get(portal), blockers.meshes.contains_key(&portal))
        else {
            continue;
        };
        let (aperture, corners) = (
            opening.aperture(),
            opening.aperture().corners().iter().map(|corner| corner.extend(0.0)),
        );
        let mesh = known
            .remove(&portal)
            .filter(|(outline, _)| outline == aperture)
            .map_or_else(|| meshes.add(fan(corners.clone().collect())), |(_, mesh)| mesh);
        let looks = (
            Mesh3d(mesh.clone()),
            MeshMaterial3d(material.clone()),
            Aabb::enclosing(corners).unwrap_or_default(),
            NoAutoAabb,
        );
        let blocker = commands
            .spawn((
                PortalProxy,
                looks,
                pose,
                InheritedVisibility::VISIBLE,
                layers.cloned().unwrap_or_default(),
            ))
            .id();
        blockers.spawned.push(blocker);
        blockers.meshes.insert(portal, (aperture.clone(), mesh));
    }
}

fn fan(corners: Vec<Vec3>) -> Mesh {
    let triangles: Vec<_> =
        corners.windows(2).skip(1).flat_map(|pair| [corners[0], pair[0], pair[1]]).collect();
    Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, triangles)
}
