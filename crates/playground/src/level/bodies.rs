//! Gives the meshes of a glTF level their rigid bodies and colliders.

use avian3d::prelude::*;
use bevy::{
    gltf::GltfExtras,
    math::bounding::{Aabb3d, BoundingVolume},
    prelude::*,
};
use bevy_doorway::gltf::{NodeMeshes, Properties, PropertyError};

use super::file::NodeFault;
use crate::trace::Traced;

#[derive(Clone, Copy)]
enum Shape {
    Mesh,
    Convex,
    Box,
    Sphere,
}

/// What a node's properties say about its body.
struct Body {
    /// `None` if the node does not say, and `Some(None)` if it has no body.
    kind: Option<Option<RigidBody>>,
    shape: Option<Shape>,
    speed: f32,
    friction: Option<f32>,
    restitution: Option<f32>,
    gravity_scale: Option<f32>,
}

impl Body {
    fn read(extras: Option<&GltfExtras>) -> Result<Self, PropertyError> {
        let properties = Properties::of(extras);
        let kinds = [
            ("static", Some(RigidBody::Static)),
            ("dynamic", Some(RigidBody::Dynamic)),
            ("none", None),
        ];
        let shapes = [
            ("mesh", Shape::Mesh),
            ("convex", Shape::Convex),
            ("box", Shape::Box),
            ("sphere", Shape::Sphere),
        ];
        Ok(Self {
            kind: properties.choice("body", &kinds)?,
            shape: properties.choice("collider", &shapes)?,
            speed: properties.number("speed")?.unwrap_or(0.0),
            friction: properties.number("friction")?,
            restitution: properties.number("restitution")?,
            gravity_scale: properties.number("gravity_scale")?,
        })
    }

    fn is_dynamic(&self) -> bool {
        self.kind == Some(Some(RigidBody::Dynamic))
    }
}

pub(super) fn add_bodies(
    In(level): In<Entity>,
    mut commands: Commands,
    nodes: Query<(Entity, Option<&GltfExtras>, &GlobalTransform), With<Children>>,
    (parents, children): (Query<&ChildOf>, Query<&Children>),
    meshes: NodeMeshes,
) -> Vec<NodeFault> {
    let is_dynamic = |node| {
        nodes
            .get(node)
            .is_ok_and(|(_, extras, _)| Body::read(extras).is_ok_and(|body| body.is_dynamic()))
    };
    let mut add_body = |node, extras, pose: &GlobalTransform| -> Result<(), String> {
        let body = Body::read(extras).map_err(|error| error.to_string())?;
        if body.kind == Some(None) {
            return Ok(());
        }
        // A mesh on a dynamic body is a part of it, unless it says otherwise.
        let is_part = body.kind.is_none() && parents.iter_ancestors(node).any(is_dynamic);
        let moves = is_part || body.is_dynamic();
        let shape = body.shape.unwrap_or(if moves { Shape::Convex } else { Shape::Mesh });

        let mut entity = commands.entity(node);
        match collider(shape, &meshes.triangles(node).unwrap_or_default(), pose.scale()) {
            Some(collider) => entity.insert(collider),
            None if moves => return Err("its mesh has no volume to make a dynamic body of".into()),
            None => return Ok(()),
        };
        if body.is_dynamic() {
            entity.insert((
                RigidBody::Dynamic,
                LinearVelocity(pose.forward() * body.speed),
                Traced,
            ));
        } else if !is_part {
            entity.insert(RigidBody::Static);
        }
        body.friction.map(|friction| entity.insert(Friction::new(friction)));
        body.restitution.map(|restitution| entity.insert(Restitution::new(restitution)));
        body.gravity_scale.map(|scale| entity.insert(GravityScale(scale)));
        Ok(())
    };
    let with_mesh = nodes
        .iter_many(children.iter_descendants(level))
        .filter(|&(node, ..)| meshes.has_mesh(node));
    with_mesh
        .filter_map(|(node, extras, pose)| {
            Some(NodeFault(node, add_body(node, extras, pose).err()?))
        })
        .collect()
}

fn collider(shape: Shape, triangles: &[[Vec3; 3]], scale: Vec3) -> Option<Collider> {
    // Avian ignores the sign of a scale, so a mirrored node's mesh is mirrored here.
    let points: Vec<_> = triangles.iter().flatten().map(|&point| point * scale.signum()).collect();
    if points.is_empty() || !points.iter().all(|point| point.is_finite()) {
        return None;
    }
    let bounds = Aabb3d::from_point_cloud(Isometry3d::IDENTITY, points.iter().copied());
    let (centre, size) = (Vec3::from(bounds.center()), Vec3::from(bounds.half_size()) * 2.0);
    let centred = |collider| match centre.abs_diff_eq(Vec3::ZERO, 1e-6) {
        true => collider,
        false => Collider::compound(vec![(centre, Quat::IDENTITY, collider)]),
    };
    match shape {
        Shape::Mesh => {
            let faces =
                (0..triangles.len() as u32).map(|face| [0, 1, 2].map(|corner| 3 * face + corner));
            Collider::try_trimesh_with_config(
                points,
                faces.collect(),
                TrimeshFlags::MERGE_DUPLICATE_VERTICES,
            )
            .ok()
        }
        Shape::Convex => Collider::convex_hull(points),
        Shape::Box => Some(centred(Collider::cuboid(size.x, size.y, size.z))),
        Shape::Sphere => Some(centred(Collider::sphere(size.max_element() / 2.0))),
    }
}
