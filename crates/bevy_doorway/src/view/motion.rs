//! Keeps motion vectors true through portals, for temporal anti-aliasing and motion blur.

use bevy::{
    core_pipeline::prepass::PreviousViewData, ecs::system::SystemParam,
    pbr::PreviousGlobalTransform, prelude::*,
};
use doorway_core::Mapping;

use crate::travel::{Crossed, Eye, EyeState};

/// The same camera, seeing a world that has been mapped.
pub(super) fn mapped(previous: &PreviousViewData, mapping: &Mapping) -> PreviousViewData {
    let [there, back] =
        [*mapping, mapping.inverse()].map(|mapping| Mat4::from(mapping.affine(default())));
    PreviousViewData {
        view_from_world: previous.view_from_world * back,
        clip_from_world: previous.clip_from_world * back,
        world_from_clip: there * previous.world_from_clip,
        ..previous.clone()
    }
}

/// The meshes whose last poses have been mapped in this frame.
#[derive(Resource, Default)]
pub(super) struct JustCrossed(pub Vec<Entity>);

pub(super) fn forget_crossings(mut crossed: ResMut<JustCrossed>) {
    crossed.0.clear();
}

/// A crossing is no motion, so last frame's poses cross too.
pub(super) fn carry_meshes(crossed: On<Crossed>, mut meshes: LastPoses) {
    meshes.map(crossed.entity, &crossed.mapping);
}

pub(super) fn carry_eyes(
    mut cameras: Query<(Entity, &mut PreviousViewData)>,
    eyes: Query<(Entity, &EyeState), With<Eye>>,
    children: Query<&Children>,
    mut meshes: LastPoses,
) {
    for (eye, state) in eyes.iter().filter(|(_, state)| state.jump != Mapping::IDENTITY) {
        for camera in children.iter_descendants(eye).chain([eye]) {
            if let Ok((_, mut previous)) = cameras.get_mut(camera) {
                *previous = mapped(&previous, &state.jump);
            }
        }
        // What the eye carries has been mapped with the body already.
        meshes.map(eye, &state.carried.inverse().then(&state.jump));
    }
}

#[derive(SystemParam)]
pub(super) struct LastPoses<'w, 's> {
    children: Query<'w, 's, &'static Children>,
    poses: Query<'w, 's, &'static mut PreviousGlobalTransform>,
    mapped: ResMut<'w, JustCrossed>,
}

impl LastPoses<'_, '_> {
    fn map(&mut self, root: Entity, mapping: &Mapping) {
        for mesh in self.children.iter_descendants(root).chain([root]) {
            if let Ok(mut pose) = self.poses.get_mut(mesh) {
                pose.0 = mapping.affine(pose.0);
                self.mapped.0.push(mesh);
            }
        }
    }
}
