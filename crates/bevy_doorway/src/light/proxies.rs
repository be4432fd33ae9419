//! Lends Bevy lights to each beam: one that shines, and one for each shadow map.

use bevy::{
    camera::{
        primitives::{Frustum, Sphere},
        visibility::{NoFrustumCulling, RenderLayers},
    },
    ecs::entity_disabling::Disabled,
    math::primitives::ViewFrustum,
    prelude::*,
};

use super::{
    Beams,
    beam::{Beam, Rows, Test},
};
use crate::{
    portal::FLUSH,
    proxy::{self, PortalProxy, copy},
};

#[derive(Resource, Default)]
pub(super) struct Proxies {
    pub lamps: Vec<Lamp>,
    pub casters: Vec<Caster>,
}

pub(super) struct Lamp {
    pub light: Entity,
    /// Each shadow test takes the next of the casters.
    pub tests: Vec<Test>,
}

/// A light that only draws a shadow map.
pub(super) struct Caster {
    pub light: Entity,
    pub clip_from_world: Mat4,
    /// Nothing farther along the projection's axis than this is drawn.
    depth: f32,
}

pub(super) fn place_lights(world: &mut World) {
    let Proxies { lamps, casters } = std::mem::take(&mut *world.resource_mut());
    // The same light serves the same beam for as long as their order holds.
    let (mut spare_lamps, mut spare_casters) =
        (lamps.into_iter().map(|lamp| lamp.light), casters.into_iter().map(|caster| caster.light));
    let mut proxies = Proxies::default();
    world.resource_scope(|world, beams: Mut<Beams>| {
        let mut shining: Vec<_> = beams.shining().collect();
        shining.sort_by_cached_key(|(beam, _)| beam.key());
        for (beam, strength) in shining {
            let tests = beam.tests();
            for test in &tests {
                let &Test::Shadow(rows, hops) = test else { continue };
                let back = beam.onward_from(hops).inverse();
                let range = beam.source.reach * beam.mapping.then(&back).scale();
                let light =
                    SpotLight { intensity: 0.0, range, shadow_maps_enabled: true, ..default() };
                let pose = GlobalTransform::from_translation(back.point(beam.origin));
                let light =
                    lend(world, spare_casters.next(), beam, (light, pose, NoFrustumCulling));
                // The first map looks straight at the entry, and needs neither that nor its wall.
                let entry = beam.passages[0].entry_opening();
                let depth =
                    if hops == 0 { entry.distance(beam.source.position) - FLUSH } else { range };
                proxies.casters.push(Caster {
                    light,
                    clip_from_world: projection(beam, rows, hops),
                    depth,
                });
            }
            let (mut light, axis) = beam.light();
            light.intensity *= strength;
            let pose = GlobalTransform::from(
                Transform::from_translation(beam.origin)
                    .looking_to(axis, axis.any_orthonormal_vector()),
            );
            let hull = beam.hull();
            let center = hull.iter().sum::<Vec3>() / hull.len() as f32;
            let radius = hull.iter().map(|point| point.distance(center)).fold(0.0, f32::max);
            let light = lend(
                world,
                spare_lamps.next(),
                beam,
                (light, pose, Sphere { center: center.into(), radius }),
            );
            proxies.lamps.push(Lamp { light, tests });
        }
    });
    spare_lamps.chain(spare_casters).for_each(|light| proxy::despawn(world, light));
    *world.resource_mut() = proxies;
}

fn lend(world: &mut World, spare: Option<Entity>, beam: &Beam, parts: impl Bundle) -> Entity {
    let spare = spare.filter(|&spare| world.get_entity(spare).is_ok());
    let light = spare.unwrap_or_else(|| world.spawn(PortalProxy).id());
    world.entity_mut(light).remove::<Disabled>().insert((parts, InheritedVisibility::VISIBLE));
    copy::<RenderLayers>(world, beam.source.entity, light);
    light
}

/// For the room after `hops` portals. Its depth is `1 / w`.
fn projection(beam: &Beam, rows: Rows, hops: usize) -> Mat4 {
    let onward = beam.onward_from(hops);
    let (back, scale) = (onward.inverse(), onward.scale());
    let origin = back.point(beam.origin);
    let [x, y, w] =
        rows.map(|row| back.direction(row) * scale).map(|row| row.extend(-row.dot(origin)));
    Mat4::from_cols(x, y, Vec4::W, w).transpose()
}

pub(super) fn aim_frusta(
    proxies: Res<Proxies>,
    mut frusta: Query<(&mut Frustum, &GlobalTransform)>,
) {
    for caster in &proxies.casters {
        if let Ok((mut frustum, pose)) = frusta.get_mut(caster.light) {
            let back = -caster.clip_from_world.row(3).truncate().normalize();
            frustum.0 = ViewFrustum::from_clip_from_world_custom_far(
                &caster.clip_from_world,
                &pose.translation(),
                &back,
                caster.depth,
            );
        }
    }
}
