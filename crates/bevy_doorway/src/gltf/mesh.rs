use bevy::{ecs::system::SystemParam, prelude::*, transform::helper::TransformHelper};
use doorway_core::Outline;

use crate::portal::PortalFault;

/// Reads the mesh of a glTF node, which Bevy spawns as one child for each material.
#[derive(SystemParam)]
pub struct NodeMeshes<'w, 's> {
    children: Query<'w, 's, &'static Children>,
    primitives: Query<'w, 's, (&'static Mesh3d, &'static Transform)>,
    meshes: Option<Res<'w, Assets<Mesh>>>,
    transforms: TransformHelper<'w, 's>,
}

impl NodeMeshes<'_, '_> {
    pub(super) fn primitives(&self, node: Entity) -> impl Iterator<Item = Entity> {
        let children = self.children.relationship_sources::<Children>(node);
        children.filter(|&child| self.primitives.contains(child))
    }

    /// Whether the node has a mesh.
    pub fn has_mesh(&self, node: Entity) -> bool {
        self.primitives(node).next().is_some()
    }

    /// The triangles of the node's mesh in the node's own space, or why they cannot be read.
    pub fn triangles(&self, node: Entity) -> Result<Vec<[Vec3; 3]>, &'static str> {
        let mut triangles = Vec::new();
        for (mesh, transform) in self.primitives.iter_many(self.primitives(node)) {
            let mesh = self.meshes.as_ref().and_then(|meshes| meshes.get(mesh));
            let faces =
                crate::portal::triangles(mesh.ok_or("its mesh is not kept in the main world")?)?;
            triangles.extend(
                faces.into_iter().map(|face| face.map(|corner| transform.transform_point(corner))),
            );
        }
        Ok(triangles)
    }

    pub(super) fn outline(&self, node: Entity) -> Result<Outline, PortalFault> {
        let fault = |cause: &str| PortalFault::Level(cause.to_owned());
        if !self.has_mesh(node) {
            return Err(fault("it has no mesh to give it an outline"));
        }
        let pose = self.transforms.compute_global_transform(node).unwrap_or_default();
        Ok(Outline::of_mesh(&self.triangles(node).map_err(fault)?, pose.affine())?)
    }
}
