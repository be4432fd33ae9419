//! Keeps joints whole while their bodies are on different sides of portals.
//!
//! Each body crosses by itself. Around Avian's joint systems, the bodies of an assembly are
//! *unfolded*: taken back into one space, at the size that their joints were made for. So every
//! kind of joint works, a game's own too, and none is changed.

use std::collections::BTreeMap;

use avian3d::{
    dynamics::solver::{
        joint_graph::JointGraph,
        solver_body::{SolverBody, SolverBodyInertia},
    },
    prelude::*,
};
use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    prelude::*,
};
use doorway_core::{Mapping, Passage};

use super::{crossing::Carrier, frame::Frame, openings::Openings, presence::Presences};

/// Marks a joint that passes through portals, or whose bodies have changed size.
#[derive(Component, Reflect, Clone)]
#[reflect(Component)]
pub(super) struct Split {
    /// The portals from its first body to its second: an entry, its exit, the next entry, and so on.
    #[entities]
    portals: Vec<Entity>,
    /// The size of its first body, relative to when the joint was made.
    scale: f32,
    /// The passages between those portals, when they were last open.
    #[reflect(ignore)]
    passages: Vec<Passage<Entity>>,
}

impl Default for Split {
    fn default() -> Self {
        Self { portals: Vec::new(), scale: 1.0, passages: Vec::new() }
    }
}

#[derive(SystemParam)]
pub(super) struct Splits<'w> {
    graph: Res<'w, JointGraph>,
}

impl Splits<'_> {
    pub fn note_crossing(
        &mut self,
        body: Entity,
        passage: &Passage<Entity>,
        commands: &mut Commands,
    ) {
        for joint in self.graph.joints_of(body) {
            let (is_first, passage) = (joint.body1 == body, passage.clone());
            commands.entity(joint.entity).queue_silenced(move |mut joint: EntityWorldMut| {
                let mut split = joint.take::<Split>().unwrap_or_default();
                split.extend(is_first, passage);
                if !split.portals.is_empty() || (split.scale - 1.0).abs() > 1e-4 {
                    joint.insert(split);
                }
            });
        }
    }
}

impl Split {
    /// A crossing at either end adds a passage there, or undoes the one that is there.
    fn extend(&mut self, at_first: bool, passage: Passage<Entity>) {
        let (entry, exit) = (passage.entry, passage.exit);
        if at_first {
            self.scale *= passage.mapping().scale();
            match self.passages.first() {
                Some(first) if (first.entry, first.exit) == (entry, exit) => {
                    _ = self.passages.remove(0)
                }
                _ => self.passages.insert(0, passage.reversed()),
            }
        } else if self.passages.pop_if(|last| (last.entry, last.exit) == (exit, entry)).is_none() {
            self.passages.push(passage);
        }
        self.portals =
            self.passages.iter().flat_map(|passage| [passage.entry, passage.exit]).collect();
    }

    /// From the first body's side to the second's, for a point at `centre` on the first's.
    fn frame(&self, centre: Vec3, tick: f32) -> Frame {
        self.passages.iter().fold(Frame::default(), |frame, passage| {
            frame.through(passage, frame.mapping.point(centre), tick)
        })
    }
}

/// The bodies that are unfolded in this tick, and what they were before.
#[derive(Resource, Default)]
pub(super) struct Unfolded {
    bodies: BTreeMap<Entity, Folded>,
    elapsed: f32,
}

struct Folded {
    frame: Frame,
    pose: (Position, Rotation, ComputedCenterOfMass),
    inertia: SolverBodyInertia,
}

/// Follows moving portals. Where one has closed on a joint, pulls the smaller part of the assembly
/// back through it.
pub(super) fn rejoin(
    mut splits: Query<(Entity, &mut Split)>,
    graph: Res<JointGraph>,
    openings: Res<Openings>,
    mut bodies: ParamSet<(Carrier, (Presences, Query<super::presence::Body>))>,
) {
    let mut closed = Vec::new();
    for (joint, mut split) in &mut splits {
        let open = split
            .portals
            .chunks_exact(2)
            .map(|ends| openings.before_step.still_between(ends[0], ends[1]));
        match open.collect() {
            Some(passages) => split.passages = passages,
            None => closed.push(joint),
        }
    }
    for joint in closed {
        let (Some([first, second]), Ok((_, split))) = (graph.bodies_of(joint), splits.get(joint))
        else {
            continue;
        };
        let is_whole = |joint| {
            splits.get(joint).is_ok_and(|(_, split)| split.portals.is_empty())
                || !splits.contains(joint)
        };
        let [near, far] = [first, second].map(|body| same_side(&graph, body, is_whole));
        let mut carrier = bodies.p0();
        let mut weight = |side: &[Entity]| {
            let is_anchored = side.iter().any(|&body| {
                carrier.bodies.get_mut(body).is_ok_and(|(_, kind, ..)| !kind.is_dynamic())
            });
            (is_anchored, side.len())
        };
        let (moved, way) = match weight(&near) < weight(&far) {
            true => (near, split.passages.clone()),
            false => (far, split.passages.iter().rev().map(Passage::reversed).collect()),
        };

        for passage in &way {
            for &body in &moved {
                let (presences, read) = bodies.p1();
                let Ok(own) = read.get(body).map(|body| presences.own(&body, body.pose())) else {
                    continue;
                };
                let (mapping, exit) = (passage.mapping(), passage.exit_opening());
                let depth =
                    own.bounds_at(passage.entry_opening()).maxs.z.max(0.0) * mapping.scale();
                bodies.p0().carry(
                    body,
                    &Frame { mapping, ..default() },
                    mapping.point(own.centre) + exit.normal() * depth,
                );
                for joint in graph.joints_of(body) {
                    if let Ok((_, mut split)) = splits.get_mut(joint.entity) {
                        split.extend(joint.body1 == body, passage.clone());
                    }
                }
            }
        }
        // A loaded scene may name portals that were never open here.
        if let Ok((_, mut split)) = splits.get_mut(joint) {
            split.portals.clear();
        }
    }
}

/// The bodies that are joined to `start` by joints that pass no portal.
fn same_side(graph: &JointGraph, start: Entity, is_whole: impl Fn(Entity) -> bool) -> Vec<Entity> {
    let mut side = vec![start];
    let mut next = 0;
    while let Some(&body) = side.get(next) {
        for joint in graph.joints_of(body).filter(|joint| is_whole(joint.entity)) {
            let other = if joint.body1 == body { joint.body2 } else { joint.body1 };
            side.extend((!side.contains(&other)).then_some(other));
        }
        next += 1;
    }
    side
}

pub(super) fn unfold_poses(
    mut unfolded: ResMut<Unfolded>,
    splits: Query<(Entity, &Split)>,
    graph: Res<JointGraph>,
    mut poses: Query<(&mut Position, &mut Rotation, &mut ComputedCenterOfMass)>,
    time: Res<Time>,
) {
    *unfolded = default();
    let mut frames = EntityHashMap::default();
    for (joint, split) in &splits {
        let Some([root, _]) = graph.bodies_of(joint).filter(|[root, _]| !frames.contains_key(root))
        else {
            continue;
        };
        let mut open = vec![root];
        frames
            .insert(root, Frame { mapping: Mapping::from_scale(split.scale.recip()), ..default() });
        while let Some(body) = open.pop() {
            for joint in graph.joints_of(body) {
                let other = if joint.body1 == body { joint.body2 } else { joint.body1 };
                let Ok((first, ..)) = poses.get(joint.body1) else { continue };
                if !frames.contains_key(&other) {
                    let across = splits
                        .get(joint.entity)
                        .map_or(default(), |(_, split)| split.frame(first.0, time.delta_secs()));
                    let to_body = if joint.body1 == body { across.inverse() } else { across };
                    let frame = to_body.then(&frames[&body]);
                    frames.insert(other, frame);
                    open.push(other);
                }
            }
        }
    }

    for (body, frame) in frames.into_iter().filter(|(_, frame)| frame.mapping != Mapping::IDENTITY)
    {
        let Ok((mut position, mut rotation, mut centre)) = poses.get_mut(body) else { continue };
        unfolded.bodies.insert(
            body,
            Folded { frame, pose: (*position, *rotation, *centre), inertia: default() },
        );
        position.bypass_change_detection().0 = frame.mapping.point(position.0);
        rotation.bypass_change_detection().0 = frame.mapping.rotation(rotation.0);
        centre.bypass_change_detection().0 *= frame.mapping.scale();
    }
}

pub(super) fn restore_poses(
    unfolded: Res<Unfolded>,
    mut poses: Query<(&mut Position, &mut Rotation, &mut ComputedCenterOfMass)>,
) {
    for (&body, folded) in &unfolded.bodies {
        if let Ok((mut position, mut rotation, mut centre)) = poses.get_mut(body) {
            (
                *position.bypass_change_detection(),
                *rotation.bypass_change_detection(),
                *centre.bypass_change_detection(),
            ) = folded.pose;
        }
    }
}

pub(super) fn unfold_motion(
    mut unfolded: ResMut<Unfolded>,
    mut bodies: Query<(&mut SolverBody, &mut SolverBodyInertia)>,
    time: Res<Time>,
) {
    unfolded.elapsed += time.delta_secs();
    let elapsed = unfolded.elapsed;
    for (&entity, folded) in &mut unfolded.bodies {
        if let Ok((mut body, mut inertia)) = bodies.get_mut(entity) {
            *body = folded.frame.solver_body(&body, elapsed);
            folded.inertia = inertia.clone();
            *inertia = folded.frame.inertia(&inertia);
        }
    }
}

pub(super) fn restore_motion(
    unfolded: Res<Unfolded>,
    mut bodies: Query<(&mut SolverBody, &mut SolverBodyInertia)>,
) {
    for (&entity, folded) in &unfolded.bodies {
        if let Ok((mut body, mut inertia)) = bodies.get_mut(entity) {
            *body = folded.frame.inverse().solver_body(&body, unfolded.elapsed);
            *inertia = folded.inertia.clone();
        }
    }
}
