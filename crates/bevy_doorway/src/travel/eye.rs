use bevy::{ecs::entity::EntityHashMap, prelude::*};
use doorway_core::Mapping;
use smallvec::SmallVec;

use super::sweep::Trail;
use crate::portal::{MapTransform, Portals};

/// Something that looks or listens from a [`Traveler`](super::Traveler). Every `Camera3d` is one.
///
/// An eye crosses portals earlier or later than its body does. While a portal lies between the
/// two, the eye's [`GlobalTransform`] and those of its descendants are mapped to the side where it
/// really is. Its [`Transform`] stays in the body's space.
///
/// The body is the traveler that the eye is or descends from, or else the one named by [`EyeOf`].
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default, Clone, Debug)]
#[require(Transform, EyeState)]
pub struct Eye;

/// What portals have done to an eye.
#[derive(Component, Default)]
pub(crate) struct EyeState {
    /// From its body's side to its own.
    pub arm: Mapping,
    /// Its body's crossings in this frame.
    pub carried: Mapping,
    /// From the side that it was on in the last frame to the side that it is on now.
    pub jump: Mapping,
}

/// Names the body of an [`Eye`] that follows it from outside its hierarchy.
///
/// The eye's [`Transform`] is mapped whenever the body crosses, so a smoothed camera does not swing.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[relationship(relationship_target = Eyes)]
#[require(Eye)]
pub struct EyeOf(#[entities] pub Entity);

/// The eyes that follow this body. Bevy keeps it in step with [`EyeOf`].
#[derive(Component, Reflect, Debug, Default)]
#[reflect(Component, Default, Debug)]
#[relationship_target(relationship = EyeOf)]
pub struct Eyes(Vec<Entity>);

pub(super) fn place_eyes(
    portals: Res<Portals>,
    mut eyes: Query<(Entity, Option<&EyeOf>, &mut Transform, &mut EyeState), With<Eye>>,
    mut trails: Query<(Entity, &mut Trail)>,
    mut globals: Query<&mut GlobalTransform>,
    other_eyes: Query<(), With<Eye>>,
    (parents, children): (Query<&ChildOf>, Query<&Children>),
    mut still_behind: Local<EntityHashMap<usize>>,
) {
    for (eye, eye_of, mut transform, mut state) in &mut eyes {
        let earlier_arm = std::mem::take(&mut *state).arm;
        if parents.iter_ancestors(eye).any(|ancestor| other_eyes.contains(ancestor)) {
            continue;
        }
        let named = eye_of.map_or(eye, |eye_of| eye_of.0);
        let lineage = std::iter::once(named).chain(parents.iter_ancestors(named));
        let mut bodies = trails.iter_many(lineage);
        let Some((body, trail, pivot)) =
            bodies.find_map(|(body, trail)| Some((body, trail, trail.position?)))
        else {
            continue;
        };
        let Ok(position) = globals.get(eye).map(GlobalTransform::translation) else { continue };

        let arrivals = trail.entries.iter().filter_map(|&entry| portals.get(entry));
        let ways_back: SmallVec<[_; 1]> = arrivals.map(|passage| passage.reversed()).collect();
        let mut arm = portals.walk(pivot, position).retracing(&ways_back);
        let retraced = arm.by_ref().zip(ways_back.iter().rev());
        let retraced = retraced.take_while(|(hop, back)| hop.passage.entry == back.entry).count();
        let kept = still_behind.entry(body).or_default();
        *kept = retraced.max(*kept);

        let arm = arm.finish();
        (state.arm, state.carried) = (arm.mapping(), trail.carried);
        if (earlier_arm, trail.carried) != (state.arm, Mapping::IDENTITY) {
            state.jump = earlier_arm.inverse().then(&trail.carried).then(&state.arm);
        }
        if arm.end() == position && arm.mapping() == default() {
            continue;
        }
        let mapping = arm.mapping().moving(position, arm.end());
        for entity in std::iter::once(eye).chain(children.iter_descendants(eye)) {
            if let Ok(mut global) = globals.get_mut(entity) {
                *global = mapping.global_transform(*global);
            }
        }
        // Bevy then propagates the unmapped pose again next frame, even if nothing has moved.
        transform.set_changed();
    }

    for (body, mut trail) in &mut trails {
        if !trail.entries.is_empty() {
            let passed = trail.entries.len() - still_behind.get(&body).copied().unwrap_or(0);
            trail.entries.drain(..passed);
            trail.carried = default();
        }
    }
    still_behind.clear();
}
