//! Mends what the picking backends have found, for the rays that portals matter to.

use bevy::{
    camera::visibility::RenderLayers,
    picking::backend::{HitData, PointerHits, ray::RayMap},
    prelude::*,
};

use super::PortalMeshRayCast;
use crate::{
    backstage::hiding::NoPortalViews,
    portal::{FLUSH, Portals},
    ray::Reach,
};

/// Pointers reach portals this many metres away.
const RANGE: f32 = 10_000.0;

pub(super) fn pick_through_portals(
    mut messages: ResMut<Messages<PointerHits>>,
    mut cursor: Local<bevy::ecs::message::MessageCursor<PointerHits>>,
    rays: Res<RayMap>,
    cameras: Query<
        (&Camera, &GlobalTransform, Has<MeshPickingCamera>),
        (With<Camera3d>, Without<NoPortalViews>),
    >,
    (pickables, layers): (Query<&Pickable>, Query<&RenderLayers>),
    (portals, settings): (Res<Portals>, Option<Res<MeshPickingSettings>>),
    mut meshes: PortalMeshRayCast,
    #[cfg(feature = "physics")] colliders: colliders::Backend,
) {
    let mut reported: Vec<_> = cursor.read_mut(&mut messages).collect();
    let mut mended = Vec::new();
    for (id, &ray) in rays.iter() {
        let Ok((camera, pose, is_marked)) = cameras.get(id.camera) else { continue };
        // The ray starts on the near plane, which may be through a portal already.
        let eye = ray.origin
            - ray.direction * pose.forward().dot(ray.origin - pose.translation())
                / pose.forward().dot(*ray.direction);
        let first = portals.walk(eye, ray.get_point(RANGE)).reflecting().next();
        if first.is_none() && meshes.pieces.is_empty() {
            continue;
        }
        let limit = first
            .map_or(f32::MAX, |hop| (hop.point - ray.origin).dot(*ray.direction) - 2.0 * FLUSH);
        let ray = portals.reach(eye, ray);
        let pick = |entity, depth, point, normal| {
            (entity, HitData::new(id.camera, depth, Some(point), Some(normal)))
        };

        let mut picks = Vec::new();
        if let Some(settings) =
            settings.as_ref().filter(|settings| is_marked || !settings.require_markers)
        {
            let layers_of = |entity| layers.get(entity).unwrap_or_default();
            let filter = |mesh| {
                pickables
                    .get(mesh)
                    .map_or(!settings.require_markers, |pickable| pickable.is_hoverable)
                    && layers_of(id.camera).intersects(layers_of(mesh))
            };
            let early_exit_test =
                |mesh| pickables.get(mesh).ok().is_none_or(|pickable| pickable.should_block_lower);
            let settings = MeshRayCastSettings {
                visibility: settings.ray_cast_visibility,
                filter: &filter,
                early_exit_test: &early_exit_test,
            };
            let (hits, _) = meshes.cast_ray(ray, &settings);
            picks.extend(
                hits.iter().map(|(mesh, hit)| pick(*mesh, hit.distance, hit.point, hit.normal)),
            );
        }
        #[cfg(feature = "physics")]
        picks.extend(
            colliders
                .cast(id.camera, ray, &pickables)
                .map(|hit| pick(hit.entity, hit.distance, hit.point, hit.normal)),
        );

        let order = camera.order as f32;
        for hits in
            reported.iter_mut().filter(|hits| (hits.pointer, hits.order) == (id.pointer, order))
        {
            hits.picks.retain(|(entity, hit)| {
                let is_replaced = picks.iter().any(|(picked, _)| picked == entity)
                    || meshes.pieces.iter().any(|piece| piece.original == *entity);
                hit.camera != id.camera || hit.depth < limit && !is_replaced
            });
        }
        mended.push(PointerHits::new(id.pointer, picks, order));
    }
    messages.write_batch(mended);
    cursor.clear(&messages);
}

#[cfg(feature = "physics")]
mod colliders {
    use avian3d::prelude::*;
    use bevy::{ecs::system::SystemParam, prelude::*};

    use crate::{physics::PortalSpatialQuery, ray::RayHit};

    /// What Avian's picking backend does.
    #[derive(SystemParam)]
    pub(in crate::picking) struct Backend<'w, 's> {
        space: Option<PortalSpatialQuery<'w, 's>>,
        settings: Option<Res<'w, PhysicsPickingSettings>>,
        filters: Query<'w, 's, &'static PhysicsPickingFilter>,
        marked: Query<'w, 's, (), With<PhysicsPickable>>,
    }

    impl Backend<'_, '_> {
        pub fn cast(
            &self,
            camera: Entity,
            ray: Ray3d,
            pickables: &Query<&Pickable>,
        ) -> Option<RayHit> {
            let settings = self.settings.as_ref()?;
            let takes_part = |entity| !settings.require_markers || self.marked.contains(entity);
            let is_pickable =
                |collider| takes_part(collider) && pickables.get(collider) != Ok(&Pickable::IGNORE);
            let anything = SpatialQueryFilter::DEFAULT;
            let filter = self.filters.get(camera).map_or(&anything, |filter| &filter.0);
            let space = self.space.as_ref().filter(|_| takes_part(camera))?;
            space
                .cast_ray_predicate(ray.origin, ray.direction, f32::MAX, true, filter, &is_pickable)
                .hit
        }
    }
}
