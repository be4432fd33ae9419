//! Fits pool cameras into Bevy's sequence of cameras.

use bevy::{
    core_pipeline::{
        oit::OrderIndependentTransparencySettings, prepass::ViewPrepassTextures,
        tonemapping::ViewTonemappingPipeline,
    },
    ecs::entity::EntityHashMap,
    pbr::ExtractedAtmosphere,
    platform::collections::HashMap,
    prelude::*,
    render::{
        camera::{ExtractedCamera, SortedCameras, TemporalJitter},
        view::{ExtractedView, RenderVisibleEntities, ViewDepthTexture, ViewTarget},
    },
};

use super::Plans;

/// Puts each tree just before its root, children first, and gives views their oblique projections.
pub(super) fn order_views(
    plans: Res<Plans>,
    mut sorted: ResMut<SortedCameras>,
    mut cameras: Query<(&mut ExtractedCamera, &mut ExtractedView)>,
    (mut places, mut ranks): (Local<EntityHashMap<(Entity, usize)>>, Local<EntityHashMap<usize>>),
    mut counts: Local<HashMap<(Option<bevy::camera::NormalizedRenderTarget>, bool), usize>>,
) {
    if plans.is_empty() {
        return;
    }
    places.clear();
    ranks.clear();
    counts.clear();
    for (&root, plan) in plans.iter() {
        for (index, (view, &camera)) in plan.tree.views.iter().zip(&plan.cameras).enumerate() {
            places.insert(camera, (root, index + 1));
            if let Ok((_, mut extracted)) = cameras.get_mut(camera) {
                extracted.clip_from_view = view.oblique_clip_from_view;
            }
        }
    }

    // Bevy blends a camera over the earlier ones on its target. Views must not count as such.
    for (rank, own) in sorted.0.iter().enumerate() {
        let Ok((mut camera, _)) = cameras.get_mut(own.entity) else { continue };
        if !places.contains_key(&own.entity) {
            ranks.insert(own.entity, rank);
            let count = counts.entry((own.target.clone(), own.hdr)).or_default();
            camera.sorted_camera_index_for_target = std::mem::replace(count, *count + 1);
        }
    }

    sorted.0.sort_unstable_by_key(|camera| {
        let (root, place) = places.get(&camera.entity).copied().unwrap_or((camera.entity, 0));
        (ranks.get(&root).copied(), std::cmp::Reverse(place))
    });
}

/// Gives views the root's targets if they need Bevy's own passes, and otherwise none.
pub(super) fn share_targets(
    mut commands: Commands,
    plans: Res<Plans>,
    roots: Query<(
        &ViewTarget,
        Has<OrderIndependentTransparencySettings>,
        Has<ExtractedAtmosphere>,
    )>,
    mut prepasses: Query<&mut ViewPrepassTextures>,
) {
    for (&root, plan) in plans.iter() {
        let shared =
            prepasses.get(root).ok().map(|root| (root.normal.clone(), root.motion_vectors.clone()));
        let target = roots
            .get(root)
            .ok()
            .filter(|&(_, oit, atmosphere)| oit || atmosphere || shared.is_some());
        for &camera in &plan.cameras {
            match target {
                Some((target, ..)) => commands
                    .entity(camera)
                    .try_insert(target.clone())
                    .try_remove::<ViewTonemappingPipeline>(),
                None => commands.entity(camera).try_remove::<(ViewTarget, ViewDepthTexture)>(),
            };
            // Clones share the knowledge that they have been cleared.
            if let (Some(shared), Ok(mut own)) = (&shared, prepasses.get_mut(camera)) {
                (own.normal, own.motion_vectors) = shared.clone();
            }
        }
    }
}

pub(super) fn share_jitter(plans: Res<Plans>, mut jitters: Query<&mut TemporalJitter>) {
    for (&root, plan) in plans.iter() {
        let Ok(jitter) = jitters.get(root).cloned() else { continue };
        let mut views = jitters.iter_many_mut(&plan.cameras);
        while let Some(mut own) = views.fetch_next() {
            *own = jitter.clone();
        }
    }
}

/// Bevy tells cameras of a mesh with `NoCpuCulling` only when it appears, which a view may miss.
pub(super) fn share_unculled_meshes(
    plans: Res<Plans>,
    mut cameras: Query<&mut RenderVisibleEntities>,
) {
    for (root, camera) in plans
        .iter()
        .flat_map(|(&root, plan)| plan.cameras.iter().map(move |&camera| (root, camera)))
    {
        let Ok([root, mut view]) = cameras.get_many_mut([root, camera]) else { continue };
        for (&class, known) in
            root.classes.iter().filter(|(_, known)| !known.entities_gpu_culling.is_empty())
        {
            let own = view.classes.entry(class).or_default();
            if own.entities_gpu_culling.len() < known.entities_gpu_culling.len() {
                for (&mesh, &entity) in &known.entities_gpu_culling {
                    if own.entities_gpu_culling.insert(mesh, entity).is_none() {
                        own.add_entity((entity, mesh));
                    }
                }
                own.sort_added_entities();
            }
        }
    }
}
