use std::any::TypeId;

use bevy::{camera::visibility::VisibleEntities, prelude::*};
use doorway_core::Mapping;

use super::stand_ins::StandIns;
use crate::travel::EyeState;

/// A camera within this many metres of an eye is that eye.
const SAME_PLACE: f32 = 0.01;

/// Hides this entity and its descendants from the given camera, except through portals and in
/// mirrors. A first-person player then sees themself as others do, and keeps their shadow.
#[derive(Component, Reflect, Clone, Copy, Debug)]
#[reflect(Component, Clone, Debug)]
pub struct FirstPersonBody(#[entities] pub Entity);

/// Half-way through a portal, the view through it is from inside the body's other half.
pub(super) fn hide_from_own_eye(
    bodies: Query<(Entity, &FirstPersonBody)>,
    children: Query<&Children>,
    eyes: Query<(&GlobalTransform, &EyeState)>,
    mut cameras: Query<(&GlobalTransform, &mut VisibleEntities), With<Camera3d>>,
    stand_ins: Res<StandIns>,
) {
    for (body, &FirstPersonBody(eye)) in &bodies {
        let Ok((pose, state)) = eyes.get(eye) else { continue };
        let on_body = state.arm.inverse().point(pose.translation());
        let mut parts: Vec<_> = children
            .iter_descendants(body)
            .chain([body])
            .map(|part| (part, Mapping::IDENTITY))
            .collect();
        let copies = stand_ins
            .drawn
            .iter()
            .filter(|(_, original, _)| parts.iter().any(|(part, _)| part == original));
        parts.extend(copies.map(|&(stand_in, _, mapping)| (stand_in, mapping)).collect::<Vec<_>>());

        for (camera, mut visible) in &mut cameras {
            let is_inside = |mapping: &Mapping| {
                mapping.point(on_body).distance(camera.translation()) < SAME_PLACE * mapping.scale()
            };
            let hidden: Vec<_> = parts
                .iter()
                .filter(|(_, mapping)| is_inside(mapping))
                .map(|(part, _)| part)
                .collect();
            if !hidden.is_empty() {
                visible.get_mut(TypeId::of::<Mesh3d>()).retain(|mesh| !hidden.contains(&mesh));
            }
        }
    }
}
