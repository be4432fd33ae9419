use std::any::TypeId;

use bevy::{camera::visibility::VisibleEntities, prelude::*};
use doorway_core::Mapping;

use super::{FirstPersonBody, stand_ins::StandIns};
use crate::travel::EyeState;

/// A camera within this many metres of an eye is that eye.
const SAME_PLACE: f32 = 0.01;

/// Half-way through a portal, the view through it is from inside the body's other half.
pub(super) fn hide_from_own_eye(
    bodies: Query<(Entity, &FirstPersonBody)>,
    children: Query<&Children>,
    eyes: Query<(&GlobalTransform, &EyeState)>,
    mut cameras: Query<(&GlobalTransform, &mut VisibleEntities), With<Camera3d>>,
    stand_ins: Res<StandIns>,
    mut parts: Local<Vec<(Entity, Mapping)>>,
) {
    for (body, &FirstPersonBody(eye)) in &bodies {
        let Ok((pose, state)) = eyes.get(eye) else { continue };
        let on_body = state.arm.inverse().point(pose.translation());
        parts.clear();
        parts.push((body, Mapping::IDENTITY));
        let mut own = 0;
        while let Some(&(part, home)) = parts.get(own) {
            parts
                .extend(children.relationship_sources::<Children>(part).map(|child| (child, home)));
            own += 1;
        }
        for &(stand_in, original, mapping) in &stand_ins.drawn {
            if parts[..own].iter().any(|&(part, _)| part == original) {
                parts.push((stand_in, mapping));
            }
        }

        for (camera, mut visible) in &mut cameras {
            let is_inside = |mapping: &Mapping| {
                mapping.point(on_body).distance(camera.translation()) < SAME_PLACE * mapping.scale()
            };
            let meshes = visible.get_mut(TypeId::of::<Mesh3d>());
            for (part, _) in parts.iter().filter(|(_, mapping)| is_inside(mapping)) {
                _ = meshes.binary_search(part).map(|place| meshes.remove(place));
            }
        }
    }
}
