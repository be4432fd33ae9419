use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};
use bevy_transform_interpolation::{RotationEasingState, ScaleEasingState, TranslationEasingState};
use doorway_core::Mapping;

use super::Eyes;
use crate::portal::MapTransform;

/// Reads and maps poses ahead of transform propagation.
///
/// Between fixed ticks an eased [`Transform`] only shows the way from one tick's pose to the next.
/// The entity has settled at the end of that way, and that is the pose which crosses portals.
#[derive(SystemParam)]
pub(crate) struct Poses<'w, 's> {
    poses: Query<'w, 's, Pose>,
    parents: Query<'w, 's, &'static ChildOf>,
    eyes: Query<'w, 's, &'static Eyes>,
}

#[derive(QueryData)]
#[query_data(mutable)]
struct Pose {
    transform: &'static mut Transform,
    translation: Option<&'static mut TranslationEasingState>,
    rotation: Option<&'static mut RotationEasingState>,
    scale: Option<&'static mut ScaleEasingState>,
}

impl Poses<'_, '_> {
    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        self.parents.iter_ancestors(entity)
    }

    /// Where an entity has settled, in the world.
    pub fn settled(&self, entity: Entity) -> GlobalTransform {
        self.settled_with(entity, &|_| None)
    }

    /// The same, where `newer` knows better than the transforms of the entity or its ancestors.
    pub fn settled_with(
        &self,
        entity: Entity,
        newer: &impl Fn(Entity) -> Option<Isometry3d>,
    ) -> GlobalTransform {
        let Ok(pose) = self.poses.get(entity) else { return GlobalTransform::IDENTITY };
        let shown = pose.transform;
        let local = Transform {
            translation: pose
                .translation
                .and_then(|easing| easing.end)
                .unwrap_or(shown.translation),
            rotation: pose.rotation.and_then(|easing| easing.end).unwrap_or(shown.rotation),
            scale: pose.scale.and_then(|easing| easing.end).unwrap_or(shown.scale),
        };
        let parent =
            self.parents.get(entity).map(|parent| self.settled_with(parent.parent(), newer));
        let global = parent.map_or(local.into(), |parent| parent * local);
        newer(entity)
            .map_or(global, |pose| Transform::from_isometry(pose).with_scale(global.scale()).into())
    }

    /// Takes a traveler through a portal, with the eyes that follow it.
    pub fn carry(&mut self, traveler: Entity, mapping: &Mapping) {
        let eyes = self.eyes.relationship_sources::<Eyes>(traveler);
        let rides =
            |eye| eye == traveler || self.ancestors(eye).any(|ancestor| ancestor == traveler);
        for entity in eyes
            .filter(|&eye| !rides(eye))
            .chain([traveler])
            .collect::<smallvec::SmallVec<[_; 2]>>()
        {
            self.map(entity, mapping);
        }
    }

    /// Maps an entity's transform and both ends of its easing.
    fn map(&mut self, entity: Entity, mapping: &Mapping) {
        let parent = self
            .parents
            .get(entity)
            .map(|parent| self.settled(parent.parent()))
            .unwrap_or_default();
        let map = |transform| mapping.child_transform(transform, &parent);
        let Ok(mut pose) = self.poses.get_mut(entity) else { return };
        *pose.transform = map(*pose.transform);
        if let Some(TranslationEasingState { start, end }) = pose.translation.as_deref_mut() {
            map_ends([start, end], |end| map(Transform::from_translation(end)).translation);
        }
        if let Some(RotationEasingState { start, end }) = pose.rotation.as_deref_mut() {
            map_ends([start, end], |end| map(Transform::from_rotation(end)).rotation);
        }
        if let Some(ScaleEasingState { start, end }) = pose.scale.as_deref_mut() {
            map_ends([start, end], |end| end * mapping.scale());
        }
    }

    /// Makes an entity's [`Transform`] its settled pose.
    pub fn stop_easing(&mut self, entity: Entity) {
        let Ok(pose) = self.poses.get_mut(entity) else { return };
        pose.translation.into_iter().for_each(|mut easing| *easing = default());
        pose.rotation.into_iter().for_each(|mut easing| *easing = default());
        pose.scale.into_iter().for_each(|mut easing| *easing = default());
    }
}

fn map_ends<T: Copy>(ends: [&mut Option<T>; 2], map: impl Fn(T) -> T) {
    ends.into_iter().flatten().for_each(|end| *end = map(*end));
}
