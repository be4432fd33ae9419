//! Bots that stand on nodes of a glTF level, and walk to others.

use avian3d::prelude::*;
use bevy::{gltf::GltfExtras, prelude::*};
use bevy_doorway::{
    gltf::{NodeMeshes, Properties},
    portal::NodeNames,
    prelude::*,
};
use bevy_landmass::{AgentTarget3d, TargetReachedCondition};

use super::{file::NodeFault, paint::TEAL};
use crate::{
    bots::{Bot, bake, scaled},
    walker::{HEIGHT, MIDDLE, RADIUS},
};

/// A goal that reaches farther than this many metres from its origin is a place, such as a floor.
const MAX_GOAL_REACH: f32 = 2.5;

pub(super) fn add_bots(
    In(level): In<Entity>,
    mut commands: Commands,
    nodes: Query<
        (Entity, &Name, Option<&GltfExtras>, &GlobalTransform),
        (Without<Mesh3d>, Without<Portal>),
    >,
    portals: Query<&GlobalTransform, With<Portal>>,
    floors: Query<(Entity, &Collider, &GlobalTransform)>,
    (children, parents, meshes): (Query<&Children>, Query<&ChildOf>, NodeMeshes),
) -> Vec<NodeFault> {
    let nodes = || nodes.iter_many(children.iter_descendants(level));
    let names = NodeNames::new(nodes().map(|(node, name, ..)| (node, name)), &parents);
    let (mut faults, mut places, mut bots) = (Vec::new(), Vec::new(), Vec::new());
    for (node, name, extras, pose) in nodes() {
        let goal = Properties::of(extras).text("goal").map_err(|error| error.to_string());
        let find = |goal: String| {
            names.find(&goal, node, &parents).map_err(|cause| format!("its goal {cause}"))
        };
        match goal.and_then(|goal| goal.map(find).transpose()) {
            Ok(Some(goal)) => bots.push((node, name, pose, goal)),
            Ok(None) => {}
            Err(cause) => faults.push(NodeFault(node, cause)),
        }
    }

    let stand_ins: Vec<_> =
        bots.iter().map(|&(node, ..)| (node, commands.spawn_empty().id())).collect();
    let bot_of = |node| stand_ins.iter().find(|pair| pair.0 == node).map(|pair| pair.1);
    for (&(node, name, pose, goal), &(_, bot)) in bots.iter().zip(&stand_ins) {
        // The node may be at the bot's feet, or at its middle.
        let top = pose.translation() + Vec3::Y * 0.2;
        let drops = floors.iter().filter(|&(floor, ..)| bot_of(floor).is_none()).filter_map(
            |(_, collider, pose)| {
                let collider = scaled(collider, pose);
                Some(
                    collider
                        .cast_ray(
                            pose.translation(),
                            pose.rotation(),
                            top,
                            Vec3::NEG_Y,
                            HEIGHT,
                            true,
                        )?
                        .0,
                )
            },
        );
        let feet = top - Vec3::Y * drops.reduce(f32::min).unwrap_or(0.2);
        let start = Transform::from_translation(feet + MIDDLE)
            .looking_to(pose.forward().with_y(0.0), Vec3::Y);
        let target = AgentTarget3d::Entity(bot_of(goal).unwrap_or(goal));
        commands.entity(bot).insert((
            Bot { colour: TEAL, gaze: None },
            name.clone(),
            start,
            target,
            ChildOf(level),
        ));
        // A goal that is a thing is reached by touching it.
        let reach =
            floors.get(goal).ok().filter(|_| bot_of(goal).is_none()).map(|(_, collider, pose)| {
                let ColliderAabb { min, max } =
                    scaled(collider, pose).aabb(Vec3::ZERO, pose.rotation());
                (-min).max(max).xz().length()
            });
        if let Some(reach) = reach.filter(|&reach| reach < MAX_GOAL_REACH) {
            commands.entity(goal).insert(avian_rerecast::ExcludeColliderFromNavmesh);
            commands
                .entity(bot)
                .insert(TargetReachedCondition::Distance(Some(reach + 1.1 * RADIUS)));
        }
        if meshes.has_mesh(node) {
            commands.entity(node).remove::<(RigidBody, Collider)>().insert(Visibility::Hidden);
        }
        places.extend(
            nodes()
                .filter(|other| [node, goal].contains(&other.0))
                .map(|(.., pose)| pose.translation()),
        );
    }
    if !places.is_empty() {
        places.extend(portals.iter().map(GlobalTransform::translation));
        commands.run_system_cached_with(bake, (level, places));
    }
    faults
}
