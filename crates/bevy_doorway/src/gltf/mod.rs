//! Portals from the custom properties of glTF nodes, as Blender exports them.
//!
//! | Property | On | Meaning |
//! |---|---|---|
//! | `portal_to` | a flat, convex mesh | The name of the exit's node. An exit without its own `portal_to` leads back. |
//! | `one_way` | a portal | The exit does not lead back. |
//! | `mirror` | a flat, convex mesh | It is a mirror. |
//! | `portal_streamed` | a portal | Its exit is in another scene, which may load later. It gets a [`LeadsToNamed`]. |
//! | `portal_exit` | a flat, convex mesh | It is a portal, for other scenes to lead to. |
//!
//! Names are looked up within each spawned instance of a scene. Each portal's mesh is despawned and
//! a child with a [`Portal`] takes its place, under the node's [`Name`]. This happens when the
//! instance becomes ready, after which [`PortalsResolved`] is triggered. A node that is described
//! wrongly gets a [`PortalFault`] and keeps its mesh.

mod mesh;
mod properties;
mod role;

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    gltf::GltfExtras,
    prelude::*,
    world_serialization::{WorldInstanceReady, WorldInstanceSpawner},
};
pub use mesh::NodeMeshes;
pub use properties::{Properties, PropertyError};
use role::Role;

use crate::portal::{LeadsTo, LeadsToNamed, Mirror, NameError, NodeNames, Portal, PortalFault};

/// The most nodes with portal properties that one scene may have.
pub const MAX_PORTALS: usize = 20_000;

/// Turns glTF nodes with a `portal_to` property into portals.
#[derive(Default)]
pub struct GltfPortalPlugin;

impl Plugin for GltfPortalPlugin {
    fn build(&self, app: &mut App) {
        app.add_observer(resolve_portals);
    }
}

/// A scene instance is ready, and its portals are in place of their meshes. Observe this rather
/// than [`WorldInstanceReady`] to work on the meshes that remain.
#[derive(EntityEvent, Clone, Copy, Debug)]
pub struct PortalsResolved {
    /// The entity that the instance was spawned under.
    pub entity: Entity,
}

fn resolve_portals(
    ready: On<WorldInstanceReady>,
    mut commands: Commands,
    spawner: Res<WorldInstanceSpawner>,
    nodes: Query<(Entity, &Name, Option<&GltfExtras>), Without<Mesh3d>>,
    parents: Query<&ChildOf>,
    meshes: NodeMeshes,
) {
    let mut instance: Vec<_> =
        nodes.iter_many(spawner.iter_instance_entities(ready.instance_id)).collect();
    instance.sort_by_key(|(node, ..)| node.index());
    if instance.iter().all(|(.., extras)| extras.is_none()) {
        return commands.trigger(PortalsResolved { entity: ready.entity });
    }
    let [with_mesh, without_mesh] = [true, false].map(|has_mesh| {
        let nodes = instance.iter().filter(|&&(node, ..)| meshes.has_mesh(node) == has_mesh);
        NodeNames::new(nodes.map(|&(node, name, _)| (node, name)), &parents)
    });
    let find_exit = |name: &str, from| match with_mesh.find(name, from, &parents) {
        Err(NameError::Unknown(..)) if without_mesh.find(name, from, &parents).is_ok() => {
            Err(format!("its exit {name:?} has no mesh"))
        }
        Err(NameError::Itself(_)) => Ok(from),
        found => found.map_err(|error| format!("its exit {error}")),
    };

    let roles = instance.iter().filter_map(|&(node, _, extras)| {
        Some((node, Role::of(&Properties::of(extras), |name| find_exit(name, node)).transpose()?))
    });
    let mut roles: Vec<_> = roles.take(MAX_PORTALS + 1).collect();
    if roles.len() > MAX_PORTALS {
        roles.clear();
        commands.entity(ready.entity).insert(PortalFault::Level(format!(
            "its scene has more than {MAX_PORTALS} portals, which is the limit"
        )));
    }

    let with_own_way = roles.iter().filter(|(_, role)| !matches!(role, Ok(Role::Exit)));
    let mut with_own_way: EntityHashSet = with_own_way.map(|&(node, _)| node).collect();
    let mut portals = EntityHashMap::<Option<Entity>>::default();
    let mut portal_of = |node, commands: &mut Commands| {
        let name = nodes.get(node).map(|(_, name, _)| name.clone()).unwrap_or_default();
        *portals.entry(node).or_insert_with(|| spawn_portal(node, name, &meshes, commands))
    };
    for (node, role) in roles {
        let role =
            role.map_err(|cause| _ = commands.entity(node).insert(PortalFault::Level(cause)));
        let Some((role, portal)) =
            role.ok().and_then(|role| Some((role, portal_of(node, &mut commands)?)))
        else {
            continue;
        };
        match role {
            Role::Exit => {}
            Role::Mirror => _ = commands.entity(portal).insert(Mirror),
            Role::StreamedEntry(name) => _ = commands.entity(portal).insert(LeadsToNamed(name)),
            Role::Entry { exit: exit_node, one_way } => {
                let Some(exit) = portal_of(exit_node, &mut commands) else { continue };
                commands.entity(portal).insert(LeadsTo(exit));
                // Where several lead to one exit, it leads back to the first.
                if !one_way && with_own_way.insert(exit_node) {
                    commands.entity(exit).insert(LeadsTo(portal));
                }
            }
        }
    }
    commands.trigger(PortalsResolved { entity: ready.entity });
}

fn spawn_portal(
    node: Entity,
    name: Name,
    meshes: &NodeMeshes,
    commands: &mut Commands,
) -> Option<Entity> {
    match meshes.outline(node) {
        Ok(outline) => {
            meshes.primitives(node).for_each(|primitive| commands.entity(primitive).despawn());
            let portal = Portal::polygon(outline.aperture.corners().iter().copied());
            let pose =
                Transform::from_translation(outline.translation).with_rotation(outline.rotation);
            Some(commands.spawn((portal, pose, name, ChildOf(node))).id())
        }
        Err(fault) => {
            commands.entity(node).insert(fault);
            None
        }
    }
}
