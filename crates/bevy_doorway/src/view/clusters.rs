use std::any::TypeId;

use bevy::{
    camera::{
        primitives::{Aabb, Sphere},
        visibility::VisibleEntities,
    },
    light::cluster::{ClusterConfig, ClusterVisibilityClass, Clusters},
    prelude::*,
};

use crate::portal::Portals;

/// Bevy sizes a camera's light clusters by the lights that it saw some frames ago. A camera that
/// has crossed a portal, or that draws another view now, would lose its distant lights until then.
pub(super) fn reach_farthest_light(
    portals: Res<Portals>,
    mut cameras: Query<(&GlobalTransform, &VisibleEntities, &mut Clusters, Option<&ClusterConfig>)>,
    lights: Query<(&GlobalTransform, AnyOf<(&Sphere, &Aabb)>)>,
) {
    for (camera, visible, mut clusters, config) in &mut cameras {
        if portals.passages().is_empty() && camera.scale().abs_diff_eq(Vec3::ONE, 1e-3) {
            continue;
        }
        let (position, forward) = (camera.translation(), camera.forward());
        let visible = lights.iter_many(visible.get(TypeId::of::<ClusterVisibilityClass>()));
        let depths = visible.map(|(light, (sphere, aabb))| {
            let of_box = aabb.map_or(0.0, |aabb| light.radius_vec3a(aabb.half_extents));
            forward.dot(light.translation() - position)
                + sphere.map_or(of_box, |sphere| sphere.radius)
        });
        // Clusters that end with their first slice lose every light.
        let first_slice = match config.copied().unwrap_or_default() {
            ClusterConfig::XYZ { z_config, .. } | ClusterConfig::FixedZ { z_config, .. } => {
                z_config.first_slice_depth
            }
            _ => 0.0,
        };
        clusters.last_frame_farthest_z =
            Some(depths.fold(2.0 * first_slice, f32::max) / camera.scale().z.abs());
    }
}
