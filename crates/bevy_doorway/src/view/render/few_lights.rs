//! Gives a view with few lights one cluster that holds them all, and the lean schedule. Clustering on
//! the GPU takes five passes and several new buffers for each camera in each frame.

use std::{any::TypeId, ops::Range};

use bevy::{
    camera::visibility::VisibleEntities,
    ecs::schedule::ScheduleLabel,
    light::{
        ClusteredDecal,
        cluster::{ClusterVisibilityClass, Clusters, GlobalClusterSettings},
    },
    pbr::{ExtractedClusterConfig, GlobalClusterableObjectMeta, ViewClusterBindings},
    prelude::*,
    render::{
        Extract,
        camera::ExtractedCamera,
        render_resource::{BindingResource, BufferBindingType},
        renderer::{RenderDevice, RenderQueue},
        sync_world::RenderEntity,
        view::ViewTarget,
    },
};

use super::PortalViews;
use crate::backstage::lean::Lean3d;

/// Lights are few while their number times the view's share of the screen is at most this.
const FEW: f64 = 2.0;
const MAX_LIGHTS: usize = 64;

/// All entities are the render world's.
#[derive(Resource, Default)]
pub(super) struct FewLights {
    /// Each camera, its lights, and how many of them are point lights. Those come first.
    views: Vec<(Entity, Range<usize>, usize)>,
    lights: Vec<Entity>,
}

/// Marks a view whose bindings have room for [`MAX_LIGHTS`] in one cluster, and holds what is in them.
#[derive(Component, Default)]
pub(super) struct Written(Vec<u32>);

pub(super) fn extract(
    mut few: ResMut<FewLights>,
    roots: Extract<Query<&PortalViews>>,
    cameras: Extract<Query<(RenderEntity, &VisibleEntities)>>,
    lights: Extract<Query<(RenderEntity, AnyOf<(&PointLight, &SpotLight)>)>>,
    others: Extract<Query<(), Or<(With<LightProbe>, With<ClusteredDecal>)>>>,
    settings: Extract<Res<GlobalClusterSettings>>,
) {
    let FewLights { views, lights: listed } = &mut *few;
    views.clear();
    listed.clear();
    for plan in roots.iter().filter(|_| settings.gpu_clustering.is_some()) {
        for ((camera, visible), view) in cameras.iter_many(&plan.cameras).zip(&plan.tree.views) {
            let seen = visible.get(TypeId::of::<ClusterVisibilityClass>());
            let points =
                || lights.iter_many(seen).filter_map(|(light, (point, _))| point.and(Some(light)));
            let spots = || {
                lights.iter_many(seen).filter_map(|(light, (_, spot))| {
                    spot.filter(|spot| spot.intensity > 0.0).and(Some(light))
                })
            };
            let count = points().count() + spots().count();
            let is_few =
                count <= MAX_LIGHTS && count as f64 * view.sighting.region.pixels(Vec2::ONE) <= FEW;
            // Light probes and decals are left to Bevy.
            if is_few && others.iter_many(seen).next().is_none() {
                views.push((camera, listed.len()..listed.len() + count, points().count()));
                listed.extend(points().chain(spots()));
            }
        }
    }
}

pub(super) fn use_one_cluster(
    few: Res<FewLights>,
    mut configs: Query<&mut ExtractedClusterConfig>,
) {
    let one = Clusters { dimensions: UVec3::ONE, near: 1.0, far: 2.0, ..default() };
    for (camera, ..) in &few.views {
        configs.get_mut(*camera).into_iter().for_each(|mut config| *config = (&one).into());
    }
}

/// Without its config, Bevy leaves a view's clusters alone.
pub(super) fn fill_cluster(
    mut commands: Commands,
    few: Res<FewLights>,
    numbers: Res<GlobalClusterableObjectMeta>,
    mut known: Query<(Entity, &ViewClusterBindings, &mut Written)>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
    mut words: Local<Vec<u32>>,
) {
    for (camera, ..) in
        known.iter().filter(|(camera, ..)| few.views.iter().all(|view| view.0 != *camera))
    {
        commands.entity(camera).try_remove::<Written>();
    }
    for (camera, lights, points) in &few.views {
        let number = |light| numbers.entity_to_index.get(light).map(|&number| number as u32);
        let (points, spots) = few.lights[lights.clone()].split_at(*points);
        let count = |lights: &[Entity]| {
            lights.iter().filter(|light| numbers.entity_to_index.contains_key(*light)).count()
                as u32
        };
        // As in Bevy's shaders: an offset, then how many there are of each kind.
        words.clear();
        words.extend([0, count(points), count(spots), 0, 0, 0, 0, 0]);
        words.extend(points.iter().chain(spots).filter_map(number));

        let mut camera = commands.entity(*camera);
        camera.try_remove::<ExtractedClusterConfig>();
        match known.get_mut(camera.id()) {
            Ok((.., written)) if written.0 == *words => {}
            Ok((_, bindings, mut written)) => {
                write(bindings, &words, &queue);
                written.0.clone_from(&words);
            }
            Err(_) => {
                let mut bindings =
                    ViewClusterBindings::new(BufferBindingType::Storage { read_only: true });
                bindings.reserve_clusters(1);
                bindings.reserve_indices(MAX_LIGHTS);
                bindings.write_buffers(&device, &queue);
                write(&bindings, &words, &queue);
                camera.try_insert((bindings, Written(words.clone())));
            }
        }
    }
}

fn write(bindings: &ViewClusterBindings, words: &[u32], queue: &RenderQueue) {
    let (counts, numbers) = words.split_at(8);
    for (binding, words) in [
        (bindings.offsets_and_counts_binding(), counts),
        (bindings.clusterable_object_index_lists_binding(), numbers),
    ] {
        if let Some(BindingResource::Buffer(binding)) = binding {
            queue.write_buffer(binding.buffer, 0, bytemuck::cast_slice(words));
        }
    }
}

/// A view that has its root's target needs Bevy's passes.
pub(super) fn go_lean(
    mut views: Query<&mut ExtractedCamera, (With<Written>, Without<ViewTarget>)>,
) {
    views.iter_mut().for_each(|mut camera| camera.schedule = Lean3d.intern());
}
