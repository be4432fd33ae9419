//! Fits pool cameras into Bevy's sequence of cameras.

use bevy::{
    camera::MsaaWriteback,
    ecs::entity::EntityHashMap,
    platform::collections::HashMap,
    prelude::*,
    render::{
        camera::{ExtractedCamera, SortedCameras},
        view::{ExtractedView, ViewDepthTexture, ViewTarget},
    },
};

use super::Plans;

/// Puts each tree just before its root, children first, and gives views their oblique projections.
pub(super) fn order_views(
    plans: Res<Plans>,
    mut sorted: ResMut<SortedCameras>,
    mut cameras: Query<(&mut ExtractedCamera, &mut ExtractedView)>,
) {
    if plans.is_empty() {
        return;
    }
    let mut places = EntityHashMap::default();
    for (&root, plan) in plans.iter() {
        for (index, (view, &camera)) in plan.tree.views.iter().zip(&plan.cameras).enumerate() {
            places.insert(camera, (root, index + 1));
            if let Ok((_, mut extracted)) = cameras.get_mut(camera) {
                extracted.clip_from_view = view.oblique_clip_from_view;
            }
        }
    }

    // Bevy blends a camera over the earlier ones on its target. Views must not count as such.
    let mut ranks = EntityHashMap::default();
    let mut counts = HashMap::<_, usize>::new();
    for (rank, own) in sorted.0.iter().enumerate() {
        let Ok((mut camera, _)) = cameras.get_mut(own.entity) else { continue };
        let is_view = places.contains_key(&own.entity);
        if is_view || plans.contains_key(&own.entity) {
            camera.msaa_writeback = MsaaWriteback::Off;
        }
        if !is_view {
            ranks.insert(own.entity, rank);
            let count = counts.entry((own.target.clone(), own.hdr)).or_default();
            camera.sorted_camera_index_for_target = std::mem::replace(count, *count + 1);
        }
    }

    sorted.0.sort_by_cached_key(|camera| {
        let (root, place) = places.get(&camera.entity).copied().unwrap_or((camera.entity, 0));
        (ranks.get(&root).copied(), std::cmp::Reverse(place))
    });
}

pub(super) fn take_targets(mut commands: Commands, plans: Res<Plans>) {
    for &camera in plans.values().flat_map(|plan| &plan.cameras) {
        commands.entity(camera).try_remove::<(ViewTarget, ViewDepthTexture)>();
    }
}
