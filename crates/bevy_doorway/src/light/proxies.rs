//! Lends Bevy lights to each beam: one that shines, and one for each shadow map.

use bevy::{
    camera::{
        primitives::{Frustum, Sphere},
        visibility::{NoFrustumCulling, RenderLayers, VisibleMeshEntities},
    },
    ecs::entity_disabling::Disabled,
    light::{DirectionalLightShadowMap, get_shadow_lod_origin},
    math::primitives::ViewFrustum,
    prelude::*,
    render::view::RetainedViewEntity,
};

use smallvec::SmallVec;

use super::{
    Beams,
    beam::{Beam, Rows, Test, Tests},
};
use crate::{
    backstage::{
        cull::{Culler, Hull},
        proxy::{self, copy},
        shadow_windows::ShadowWindows,
    },
    portal::FLUSH,
};

/// Texels that are cleared beyond the part of a shadow map in use, which its bias may reach.
const BORDER: u32 = 8;

#[derive(Resource, Default)]
pub(super) struct Proxies {
    pub lamps: Vec<Lamp>,
    pub casters: Vec<Caster>,
}

pub(super) struct Lamp {
    pub light: Entity,
    /// Each shadow test takes the next of the casters.
    pub tests: Tests,
}

/// A light that only draws a shadow map.
pub(super) struct Caster {
    pub light: Entity,
    pub clip_from_world: Mat4,
    frustum: Frustum,
}

pub(super) fn place_lights(world: &mut World) {
    let mut proxies: Proxies = std::mem::take(&mut *world.resource_mut());
    // The same light serves the same beam for as long as their order holds.
    let mut spare_lamps =
        SmallVec::<[_; 32]>::from_iter(proxies.lamps.drain(..).map(|lamp| lamp.light)).into_iter();
    let mut spare_casters =
        SmallVec::<[_; 64]>::from_iter(proxies.casters.drain(..).map(|caster| caster.light))
            .into_iter();
    let map_size = world.resource::<DirectionalLightShadowMap>().size as f32;
    world.resource_scope(|world, beams: Mut<Beams>| {
        let mut shining: SmallVec<[_; 32]> = beams.shining().collect();
        shining.sort_unstable_by_key(|(beam, _)| beam.key());
        for (beam, strength) in shining {
            let mut tests = beam.tests();
            for test in &mut tests {
                let Test::Shadow(rows, hops) = *test else { continue };
                let back = beam.onward_from(hops).inverse();
                let range = beam.source.reach * beam.mapping.then(&back).scale();
                let light = SpotLight { intensity: 0.0, range, ..default() };
                let pose = GlobalTransform::from_translation(back.point(beam.origin));
                let light =
                    lend(world, spare_casters.next(), beam, (light, pose, NoFrustumCulling));
                // The first map looks straight at the entry, and needs neither that nor its wall.
                let entry = beam.passages[0].entry_opening();
                let depth =
                    if hops == 0 { entry.distance(beam.source.position) - FLUSH } else { range };
                let whole = projection(beam, rows, hops);
                let back = -whole.row(3).truncate().normalize();
                let frustum = Frustum(ViewFrustum::from_clip_from_world_custom_far(
                    &whole,
                    &pose.translation(),
                    &back,
                    depth,
                ));

                // It takes only the corner of its map that it needs.
                let texels = beam.texels(rows, map_size);
                let ([x, y, w], share) = (rows, texels / map_size);
                let rows = [share * (x + w) - w, share * (y - w) + w, w];
                *test = Test::Shadow(rows, hops);
                let window = URect::from_corners(UVec2::ZERO, UVec2::splat(texels as u32 + BORDER));
                world
                    .resource_mut::<ShadowWindows>()
                    .insert(RetainedViewEntity::new(light.into(), None, 0), window);
                proxies.casters.push(Caster {
                    light,
                    clip_from_world: projection(beam, rows, hops),
                    frustum,
                });
            }
            let (mut light, axis) = beam.light();
            light.intensity *= strength;
            let pose = GlobalTransform::from(
                Transform::from_translation(beam.origin)
                    .looking_to(axis, axis.any_orthonormal_vector()),
            );
            let hull = &beam.hull;
            let center = hull.iter().sum::<Vec3>() / hull.len() as f32;
            let radius = hull.iter().map(|point| point.distance(center)).fold(0.0, f32::max);
            let light = lend(
                world,
                spare_lamps.next(),
                beam,
                (light, pose, Sphere { center: center.into(), radius }, Hull(hull.clone())),
            );
            proxies.lamps.push(Lamp { light, tests });
        }
    });
    spare_lamps.chain(spare_casters).for_each(|light| proxy::despawn(world, light));
    *world.resource_mut() = proxies;
}

fn lend(world: &mut World, spare: Option<Entity>, beam: &Beam, parts: impl Bundle) -> Entity {
    let spare = spare.filter(|&spare| world.get_entity(spare).is_ok());
    let light = spare.unwrap_or_else(|| world.spawn(proxy::PROXY).id());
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

/// Their shadows are off until here, so Bevy passes them over.
pub(super) fn find_shadow_casters(
    proxies: Res<Proxies>,
    mut lights: Query<(
        &mut SpotLight,
        &mut Frustum,
        &mut VisibleMeshEntities,
        Option<&RenderLayers>,
    )>,
    mut cameras: Query<(Entity, &bevy::camera::RenderTarget), With<Camera>>,
    mut origins: Query<Entity, With<bevy::camera::ShadowLodOrigin>>,
    mut lamps: Query<Entity, Or<(With<PointLight>, With<SpotLight>)>>,
    ranged: Query<(), With<bevy::camera::visibility::VisibilityRange>>,
    mut culler: Culler,
) {
    let is_ranged = !proxies.casters.is_empty() && !ranged.is_empty();
    let origin = is_ranged
        .then(|| {
            get_shadow_lod_origin(
                cameras.transmute_lens_filtered(),
                origins.transmute_lens_filtered(),
                lamps.transmute_lens_filtered(),
            )
        })
        .flatten();
    for caster in &proxies.casters {
        if let Ok((mut light, mut frustum, mut visible, layers)) = lights.get_mut(caster.light) {
            (light.shadow_maps_enabled, *frustum) = (true, caster.frustum);
            culler.shadow_casters(caster.frustum, layers, origin, &mut visible.entities);
        }
    }
}
