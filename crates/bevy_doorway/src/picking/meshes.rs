use bevy::{
    camera::primitives::Aabb,
    ecs::system::SystemParam,
    math::bounding::Aabb3d,
    picking::mesh_picking::ray_cast::{RayMeshHit, ray_aabb_intersection_3d},
    prelude::*,
};

use crate::{
    backstage::pieces::Pieces,
    portal::{FLUSH, Portals},
    ray::{self, HopLimit, Leg, RayHit, RayPath},
};

/// Like [`MeshRayCast`], but portals are doorways, and half-way meshes are where they are seen.
#[derive(SystemParam)]
pub struct PortalMeshRayCast<'w, 's> {
    meshes: MeshRayCast<'w, 's>,
    bounds: Query<'w, 's, (&'static Aabb, &'static GlobalTransform)>,
    portals: Res<'w, Portals>,
    pub(super) pieces: Res<'w, Pieces>,
    limit: Res<'w, HopLimit>,
    /// Each hit, after the number of portals before it.
    found: Local<'s, Vec<(usize, Vec3, RayMeshHit, Entity)>>,
    output: Local<'s, Vec<(Entity, RayMeshHit)>>,
}

impl PortalMeshRayCast<'_, '_> {
    /// [`MeshRayCast::cast_ray`] through portals and mirrors: the hits, nearest first, and the way
    /// that the ray has gone. Distances are from the ray's origin, through all portals.
    pub fn cast_ray(
        &mut self,
        ray: Ray3d,
        settings: &MeshRayCastSettings,
    ) -> (&[(Entity, RayMeshHit)], RayPath) {
        let Self { meshes, bounds, portals, pieces, limit, found, output } = self;
        let mut scales = Vec::new();
        found.clear();
        let path = ray::follow(portals, ray, f32::MAX, **limit, |leg: &Leg| {
            scales.resize(leg.hops + 1, leg.mapping.scale());
            found.retain(|(hops, ..)| *hops < leg.hops);
            let mut first: Option<RayHit> = None;
            let mut note = |entity, hit: &RayMeshHit, real, copy| {
                let met = RayHit::on_copy(
                    entity,
                    real,
                    hit.distance,
                    hit.normal.normalize_or_zero(),
                    &copy,
                );
                found.push((leg.hops, leg.ray.get_point(met.distance), hit.clone(), entity));
                if (settings.early_exit_test)(entity)
                    && first.is_none_or(|first| met.distance < first.distance)
                {
                    first = Some(met);
                }
            };
            let is_whole = |mesh| {
                (settings.filter)(mesh) && !pieces.iter().any(|piece| piece.original == mesh)
            };
            for (entity, hit) in meshes.cast_ray(leg.ray, &settings.clone().with_filter(&is_whole))
            {
                note(*entity, hit, leg.ray, default());
            }
            for piece in pieces.iter().filter(|piece| (settings.filter)(piece.original)) {
                let real = ray::mapped(leg.ray, &piece.mapping.inverse());
                let is_near = bounds.get(piece.original).is_ok_and(|(aabb, pose)| {
                    ray_aabb_intersection_3d(
                        real,
                        &Aabb3d::new(aabb.center, aabb.half_extents),
                        &pose.affine(),
                    )
                    .is_some()
                });
                let is_original = |mesh| mesh == piece.original;
                if is_near
                    && let Some((entity, hit)) =
                        meshes.cast_ray(real, &settings.clone().with_filter(&is_original)).first()
                    && piece
                        .portals
                        .iter()
                        .all(|(_, opening)| opening.distance(piece.mapping.point(hit.point)) >= 0.0)
                {
                    note(*entity, hit, real, piece.mapping);
                }
            }
            first
        });

        output.clear();
        let mut before = 0.0;
        for (hops, (segment, scale)) in path.segments().iter().zip(scales).enumerate() {
            let length = segment.start.distance(segment.end);
            // The wall that a portal is on is not hit.
            let end =
                if hops < path.hops() || path.was_cut_short { length - FLUSH } else { length };
            let start = if hops > 0 { FLUSH } else { 0.0 };
            for (_, shown, hit, entity) in
                found.iter().filter(|(found_after, ..)| *found_after == hops)
            {
                let along = segment.start.distance(*shown);
                let is_last =
                    path.hit.is_some_and(|last| last.entity == *entity && hops == path.hops());
                if (start..end).contains(&along) || is_last && along < length + FLUSH {
                    output.push((
                        *entity,
                        RayMeshHit { distance: before + along / scale, ..hit.clone() },
                    ));
                }
            }
            before += length / scale;
        }
        output.sort_by(|(_, a), (_, b)| a.distance.total_cmp(&b.distance));
        (output, path)
    }
}
