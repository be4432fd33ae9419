//! The sun's shadow cascades, for eyes and for views.

use bevy::{
    camera::{
        primitives::{CascadesFrusta, Frustum},
        visibility::{CascadesVisibleEntities, RenderLayers, VisibleMeshEntities},
    },
    light::{CascadeShadowConfig, Cascades, DirectionalLightShadowMap, cascade::Cascade},
    prelude::*,
    render::view::RetainedViewEntity,
};
use doorway_core::cut_polygon;
use smallvec::SmallVec;

use super::cull::Farthest;
use crate::{
    backstage::{
        cull::{Culler, frustum},
        shadow_windows::ShadowWindows,
    },
    travel::Eye,
};

/// How far from a point Bevy's shadow filters read.
const FILTER_TEXELS: f32 = 16.0;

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

/// What Bevy has for each sun and view, while it looks for the shadow casters of other cameras.
#[derive(Resource, Default)]
pub(super) struct SetAside(Vec<(Entity, Entity, Vec<Frustum>, Vec<VisibleMeshEntities>)>);

pub(super) fn set_aside(
    mut aside: ResMut<SetAside>,
    mut suns: Query<(Entity, &mut CascadesFrusta, &mut CascadesVisibleEntities)>,
    views: Query<(), With<Farthest>>,
) {
    for (sun, mut frusta, mut casters) in &mut suns {
        for (view, frusta) in frusta.frusta.extract_if(|&view, _| views.contains(view)) {
            aside.0.push((sun, view, frusta, casters.entities.remove(&view).unwrap_or_default()));
        }
    }
}

/// A view keeps the cascades that a whole camera would have, so its shadows match a doorway's. But
/// it reads only the texels over its own narrow frustum, and only those are drawn.
pub(super) fn narrow(
    mut aside: ResMut<SetAside>,
    mut suns: Query<(
        &DirectionalLight,
        &CascadeShadowConfig,
        &Cascades,
        Option<&RenderLayers>,
        &mut CascadesFrusta,
        &mut CascadesVisibleEntities,
    )>,
    views: Query<(&GlobalTransform, &Frustum, &Farthest)>,
    (map, mut windows): (Res<DirectionalLightShadowMap>, ResMut<ShadowWindows>),
    mut culler: Culler,
) {
    for (sun, view, frusta, mut casters) in aside.0.drain(..) {
        let (
            Ok((light, config, cascades, layers, mut all_frusta, mut all_casters)),
            Ok((pose, frustum, farthest)),
        ) = (suns.get_mut(sun), views.get(view))
        else {
            continue;
        };
        casters.resize_with(frusta.len(), default);
        let cascades = cascades.cascades.get(&view).into_iter().flatten();
        let mut near = 0.0;
        for (index, ((cascade, casters), &far)) in
            (0..).zip(cascades.zip(&mut casters).zip(&config.bounds))
        {
            let seen = wedge(pose, frustum, [near, far.min(farthest.0)]);
            near = (1.0 - config.overlap_proportion) * far;
            let margin =
                (FILTER_TEXELS + 2.0 * light.shadow_normal_bias.abs()) * 2.0 / map.size as f32;
            let (window, sides) = shade(&seen, cascade, margin);
            let texel = |corner: Vec2| (corner * Vec2::new(0.5, -0.5) + 0.5) * map.size as f32;
            let texels = if window.is_empty() {
                URect::EMPTY
            } else {
                Rect::from_corners(texel(window.min), texel(window.max)).as_urect()
            };
            windows.insert(RetainedViewEntity::new(sun.into(), Some(view.into()), index), texels);
            match light.shadow_maps_enabled && !window.is_empty() {
                true => culler.shadow_casters(sides, layers, Some(view), &mut casters.entities),
                false => casters.entities.clear(),
            }
        }
        all_frusta.frusta.insert(view, frusta);
        all_casters.entities.insert(view, casters);
    }
}

/// Points whose hull is the part of a view's frustum between two depths.
fn wedge(pose: &GlobalTransform, frustum: &Frustum, [near, far]: [f32; 2]) -> SmallVec<[Vec3; 24]> {
    let (eye, forward) = (pose.translation(), -Vec3::from(pose.affine().z_axis));
    // About the eye, to keep precision far from the origin.
    let plane = |side: usize| {
        let side = frustum.half_spaces[side];
        (Vec3::from(side.normal()), side.normal_d().dot(eye.extend(1.0)))
    };
    let corner = |[a, b]: [usize; 2], depth: f32| {
        let ((a, at_a), (b, at_b)) = (plane(a), plane(b));
        eye + Mat3::from_cols(a, b, forward).transpose().inverse() * Vec3::new(-at_a, -at_b, depth)
    };
    let beyond_exit = |point: Vec3| frustum.half_spaces[4].normal_d().dot(point.extend(1.0));
    let round = [[0, 2], [2, 1], [1, 3], [3, 0], [0, 2]];
    let faces = round.windows(2).filter(|_| near < far).map(|edges| {
        [
            corner(edges[0], near),
            corner(edges[1], near),
            corner(edges[1], far),
            corner(edges[0], far),
        ]
    });
    faces.flat_map(|face| cut_polygon(&face, beyond_exit)).collect()
}

/// Where some points fall on a cascade, and a frustum round all that can shade them.
fn shade(points: &[Vec3], cascade: &Cascade, margin: f32) -> (Rect, Frustum) {
    let projected = || points.iter().map(|&point| cascade.clip_from_world.transform_point3(point));
    let window = projected().fold(Rect::EMPTY, |window, point| window.union_point(point.xy()));
    let window = window
        .inflate(if points.is_empty() { 0.0 } else { margin })
        .intersect(Rect::new(-1.0, -1.0, 1.0, 1.0));

    // A wedge that lies askew fills little of its window, so the sides follow its length.
    let first = projected().next().unwrap_or_default().xy();
    let offsets = projected().map(|point| point.xy() - first);
    let along = offsets
        .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
        .unwrap_or_default()
        .normalize_or(Vec2::X);
    let side = |inwards: Vec3| {
        let least = projected().map(|point| point.dot(inwards)).fold(f32::MAX, f32::min);
        cascade.clip_from_world.transpose() * inwards.extend(1.5 * margin - least)
    };
    let sides = [along, -along, along.perp(), -along.perp()].map(|inwards| inwards.extend(0.0));
    (window, frustum(sides.into_iter().chain([Vec3::Z]).map(side)))
}
