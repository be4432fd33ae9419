//! Finds the opaque faces that hide portals, among the game's own meshes.

use bevy::{
    camera::{
        primitives::Sphere,
        visibility::{RenderLayers, VisibilityRange},
    },
    ecs::system::SystemParam,
    mesh::{morph::MeshMorphWeights, skinning::SkinnedMesh},
    platform::collections::HashMap,
    prelude::*,
    render::render_resource::Face,
};
use doorway_core::Occluder;

use crate::{
    backstage::{hiding::FirstPersonBody, scenery::Scenery},
    portal::{Portals, triangles},
};

/// A mesh that reaches less far than this many metres hides too little to be worth a look.
const MIN_RADIUS: f32 = 0.7;
/// Reading a larger one would make a frame stutter.
const MAX_VERTICES: usize = 60_000;

/// The faces of each mesh that has stood in front of a portal.
#[derive(Resource, Default)]
pub(super) struct Faces(HashMap<AssetId<Mesh>, Occluder>);

pub(super) fn forget_changed(
    mut faces: ResMut<Faces>,
    mut events: MessageReader<AssetEvent<Mesh>>,
    portals: Res<Portals>,
) {
    // This does not run for long without portals, and would miss changes.
    if portals.passages().is_empty() {
        faces.0.clear();
    }
    for event in events.read() {
        if let AssetEvent::Modified { id }
        | AssetEvent::Removed { id }
        | AssetEvent::Unused { id } = event
        {
            faces.0.remove(id);
        }
    }
}

#[derive(SystemParam)]
pub(super) struct Occluders<'w, 's> {
    scenery: Res<'w, Scenery>,
    faces: ResMut<'w, Faces>,
    /// What shaders bend or fade is not where its mesh says. What a portal cuts is hidden by now.
    walls: Query<
        'w,
        's,
        (
            &'static Mesh3d,
            &'static MeshMaterial3d<StandardMaterial>,
            &'static GlobalTransform,
            &'static InheritedVisibility,
            Option<&'static RenderLayers>,
        ),
        (Without<SkinnedMesh>, Without<MeshMorphWeights>, Without<VisibilityRange>),
    >,
    bodies: Query<'w, 's, (), With<FirstPersonBody>>,
    parents: Query<'w, 's, &'static ChildOf>,
    meshes: Res<'w, Assets<Mesh>>,
    materials: Res<'w, Assets<StandardMaterial>>,
    /// What hid one portal often hides the next.
    latest: Local<'s, Option<Entity>>,
}

impl Occluders<'_, '_> {
    /// An opaque triangle that a camera with some layers draws between two points.
    pub fn between(&mut self, [from, to]: [Vec3; 2], layers: &RenderLayers) -> Option<[Vec3; 3]> {
        let (start, step) = (Vec3A::from(from), Vec3A::from(to - from));
        let is_on_the_way = |bounds: &Sphere| {
            let share = ((bounds.center - start).dot(step) / step.length_squared()).clamp(0.0, 1.0);
            bounds.radius >= MIN_RADIUS
                && bounds.center.distance_squared(start + step * share) <= bounds.radius.powi(2)
        };
        let (entity, face) = (*self.latest)
            .into_iter()
            .chain(self.scenery.search(is_on_the_way))
            .find_map(|entity| {
            let (mesh, material, pose, visible, own_layers) = self.walls.get(entity).ok()?;
            let material = self.materials.get(material).filter(|material| is_opaque(material))?;
            (visible.get() && own_layers.unwrap_or_default().intersects(layers)).then_some(())?;

            let occluder = self.faces.0.entry(mesh.id()).or_insert_with(|| {
                let mesh = self.meshes.get(mesh).filter(|mesh| {
                    mesh.try_attribute(Mesh::ATTRIBUTE_POSITION)
                        .is_ok_and(|all| all.len() <= MAX_VERTICES)
                });
                Occluder::new(mesh.and_then(|mesh| triangles(mesh).ok()).unwrap_or_default())
            });
            let is_drawn = |faces_start: bool| {
                material.cull_mode != Some(if faces_start { Face::Front } else { Face::Back })
            };
            let face = occluder.face_between([from, to], pose.affine(), is_drawn)?;

            let lineage = std::iter::once(entity).chain(self.parents.iter_ancestors(entity));
            self.bodies.iter_many(lineage).next().is_none().then_some((entity, face))
        })?;
        *self.latest = Some(entity);
        Some(face)
    }
}

fn is_opaque(material: &StandardMaterial) -> bool {
    material.alpha_mode == AlphaMode::Opaque
        && material.specular_transmission == 0.0
        && material.depth_bias == 0.0
}
