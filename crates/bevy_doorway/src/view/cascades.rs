use bevy::{light::Cascades, prelude::*};

use crate::travel::Eye;

/// Bevy sizes the sun's shadow cascades as if no camera had a scale. One that has grown in a portal
/// would lose the shadows at the edges of its picture.
pub(super) fn fit_to_scaled_eyes(
    mut suns: Query<&mut Cascades>,
    eyes: Query<(Entity, &GlobalTransform), With<Eye>>,
) {
    for (eye, scale) in eyes.iter().map(|(eye, pose)| (eye, pose.scale().max_element())) {
        if (scale - 1.0).abs() < 1e-3 {
            continue;
        }
        let widen = Mat4::from_scale(Vec3::new(scale, scale, 1.0).recip());
        for mut sun in &mut suns {
            for cascade in sun.cascades.get_mut(&eye).into_iter().flatten() {
                cascade.clip_from_cascade = widen * cascade.clip_from_cascade;
                cascade.clip_from_world = widen * cascade.clip_from_world;
                cascade.texel_size *= scale;
            }
        }
    }
}
