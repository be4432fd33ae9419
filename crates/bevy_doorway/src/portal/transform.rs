use bevy::prelude::*;
use doorway_core::Mapping;

/// Applies a [`Mapping`] to Bevy's transforms.
pub trait MapTransform {
    /// Maps a transform that is given in world space.
    fn transform(&self, transform: Transform) -> Transform;

    /// Maps a transform that is relative to `parent`, which stays where it is.
    fn child_transform(&self, transform: Transform, parent: &GlobalTransform) -> Transform;

    /// Maps a global transform.
    fn global_transform(&self, transform: GlobalTransform) -> GlobalTransform;
}

impl MapTransform for Mapping {
    fn transform(&self, transform: Transform) -> Transform {
        Transform {
            translation: self.point(transform.translation),
            rotation: self.rotation(transform.rotation),
            scale: transform.scale * signed_scale(self),
        }
    }

    fn child_transform(&self, transform: Transform, parent: &GlobalTransform) -> Transform {
        let position = self.point(parent.transform_point(transform.translation));
        let turn = parent.rotation();
        Transform {
            translation: parent.affine().inverse().transform_point3(position),
            rotation: (turn.inverse() * self.rotation(turn * transform.rotation)).normalize(),
            scale: transform.scale * signed_scale(self),
        }
    }

    fn global_transform(&self, transform: GlobalTransform) -> GlobalTransform {
        self.affine(transform.affine()).into()
    }
}

fn signed_scale(mapping: &Mapping) -> f32 {
    if mapping.is_reflected() { -mapping.scale() } else { mapping.scale() }
}
