//! Rays that things in a level cast along their forward.

use avian3d::prelude::*;
use bevy::{gltf::GltfExtras, prelude::*};
use bevy_doorway::{gltf::Properties, prelude::*};

use super::file::NodeFault;

const RANGE: f32 = 1000.0;

#[derive(Component, Default)]
pub struct Laser(pub RayPath);

pub(super) fn add_lasers(
    mut commands: Commands,
    nodes: Query<(Entity, &GltfExtras)>,
) -> Vec<NodeFault> {
    let mut faults = Vec::new();
    for (node, extras) in &nodes {
        match Properties::of(Some(extras)).flag("laser") {
            Ok(Some(true)) => _ = commands.entity(node).insert(Laser::default()),
            Ok(_) => {}
            Err(error) => faults.push(NodeFault(node, error.to_string())),
        }
    }
    faults
}

pub(super) fn fire(
    mut lasers: Query<(Entity, &GlobalTransform, &mut Laser)>,
    (parents, children): (Query<&ChildOf>, Query<&Children>),
    bodies: Query<(Entity, &RigidBody, &GlobalTransform)>,
    space: PortalSpatialQuery,
) {
    for (entity, pose, mut laser) in &mut lasers {
        let Ok(forward) = Dir3::new(-Vec3::from(pose.affine().z_axis)) else { continue };
        let lineage = std::iter::once(entity).chain(parents.iter_ancestors(entity));
        let carrier = bodies.iter_many(lineage).find(|(_, kind, _)| !kind.is_static());
        let (owner, centre) = carrier.map_or((entity, pose), |(body, _, pose)| (body, pose));
        let ray =
            space.portals().reach(centre.translation(), Ray3d::new(pose.translation(), forward));
        let housing = SpatialQueryFilter::from_excluded_entities(
            children.iter_descendants(owner).chain([owner]),
        );
        laser.0 = space.cast_ray(ray.origin, ray.direction, RANGE, true, &housing);
    }
}
