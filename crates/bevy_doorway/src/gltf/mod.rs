//! Portals from the custom properties of glTF nodes, as Blender exports them.
//!
//! | Property | On | Meaning |
//! |---|---|---|
//! | `portal_to` | a flat, convex mesh | The name of the exit's node. An exit without its own `portal_to` leads back. |
//! | `one_way` | a portal | The exit does not lead back. |
//! | `mirror` | a flat, convex mesh | It is a mirror. |
//!
//! Names are looked up within each spawned instance of a scene. Each portal's mesh is despawned and
//! a child with a [`Portal`] takes its place, under the node's [`Name`]. This happens when the
//! instance becomes ready, after which [`PortalsResolved`] is triggered. A node that is described
//! wrongly gets a [`PortalFault`] and keeps its mesh.

mod mesh;
mod names;
mod properties;

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    gltf::GltfExtras,
    prelude::*,
    world_serialization::{WorldInstanceReady, WorldInstanceSpawner},
};
pub use mesh::NodeMeshes;
pub use names::{NameError, NodeNames};
pub use properties::{Properties, PropertyError};

use crate::portal::{LeadsTo, Mirror, Portal, PortalFault};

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

/// What a node says about its portal.
struct Link {
    exit: Entity,
    one_way: bool,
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
        found => found.map_err(|error| format!("its exit {error}")),
    };

    let (mut links, mut mirrors) = (Vec::new(), Vec::new());
    let mut declared = EntityHashSet::default();
    for &(node, _, extras) in &instance {
        let properties = Properties::of(extras);
        let link = properties.flag("mirror").map_err(|error| error.to_string()).and_then(
            |mirror| match (read_link(&properties, |name| find_exit(name, node))?, mirror) {
                (Some(_), Some(true)) => Err("it has both `mirror` and `portal_to`".into()),
                (link, mirror) => Ok((link, mirror == Some(true))),
            },
        );
        match link {
            Ok((None, false)) => continue,
            Ok((None, true)) => mirrors.push(node),
            Ok((Some(link), _)) => links.push((node, link)),
            Err(cause) => _ = commands.entity(node).insert(PortalFault::Level(cause)),
        }
        declared.insert(node);
    }

    let mut portals = EntityHashMap::<Option<Entity>>::default();
    let mut portal_of = |node, commands: &mut Commands| {
        let name = nodes.get(node).map(|(_, name, _)| name.clone()).unwrap_or_default();
        *portals.entry(node).or_insert_with(|| spawn_portal(node, name, &meshes, commands))
    };
    for node in mirrors {
        if let Some(portal) = portal_of(node, &mut commands) {
            commands.entity(portal).insert(Mirror);
        }
    }
    for &(node, Link { exit: exit_node, one_way }) in &links {
        let [entry, exit] = [node, exit_node].map(|node| portal_of(node, &mut commands));
        let (Some(entry), Some(exit)) = (entry, exit) else { continue };
        commands.entity(entry).insert(LeadsTo(exit));
        // Where several lead to one exit, it leads back to the first.
        if !one_way && declared.insert(exit_node) {
            commands.entity(exit).insert(LeadsTo(entry));
        }
    }
    commands.trigger(PortalsResolved { entity: ready.entity });
}

fn read_link(
    properties: &Properties,
    find_exit: impl Fn(&str) -> Result<Entity, String>,
) -> Result<Option<Link>, String> {
    let Some(name) = properties.text("portal_to").map_err(|error| error.to_string())? else {
        return Ok(None);
    };
    let one_way = properties.flag("one_way").map_err(|error| error.to_string())?.unwrap_or(false);
    Ok(Some(Link { exit: find_exit(&name)?, one_way }))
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
