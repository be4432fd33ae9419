//! Lends a Bevy camera to each view, so that Bevy culls, lights and batches for it.

use std::{
    hash::{BuildHasher, Hash, Hasher},
    sync::Arc,
};

use bevy::{
    ecs::entity_disabling::Disabled, platform::hash::FixedHasher, prelude::*,
    render::view::NoIndirectDrawing,
};

use doorway_core::{Mapping, ViewTree};

use super::{PortalViews, cull::Farthest, follow::follow_root};
use crate::backstage::proxy::{self, MAX_IDLE_FRAMES, PortalProxy};

#[derive(Resource, Default)]
pub(super) struct Pool(Vec<Slot>);

struct Slot {
    camera: Entity,
    /// A view keeps its camera from frame to frame, and with it Bevy's sorted and batched meshes.
    path: PathKey,
    idle_frames: u32,
    /// The mapping of the view that it drew last.
    mapping: Mapping,
}

/// Stands for a root camera and a chain of portals.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct PathKey(u64);

pub(super) fn assign_cameras(
    world: &mut World,
    roots: &mut QueryState<(Entity, &mut PortalViews), Without<PortalProxy>>,
    mut wanted: Local<Vec<(Entity, Arc<ViewTree<Entity>>, usize, PathKey, Option<Entity>)>>,
) {
    world.resource_scope(|world, mut pool: Mut<Pool>| {
        pool.0.retain(|slot| world.get_entity(slot.camera).is_ok());
        pool.0.iter_mut().for_each(|slot| slot.idle_frames += 1);

        for (root, mut views) in roots.iter_mut(world) {
            views.cameras.clear();
            for (index, view) in views.tree.views.iter().enumerate() {
                let mut hasher = FixedHasher.build_hasher();
                root.hash(&mut hasher);
                views.tree.path(&view.sighting).for_each(|step| step.entry.hash(&mut hasher));
                let path = PathKey(hasher.finish());
                let kept = pool.claim(path, |slot| slot.path == path && slot.idle_frames == 1);
                wanted.push((root, views.tree.clone(), index, path, kept));
            }
        }

        for (order, (root, tree, index, path, kept)) in (isize::MIN..).zip(wanted.drain(..)) {
            let camera = kept
                .or_else(|| pool.claim(path, |_| true))
                .unwrap_or_else(|| pool.grow(path, world));
            world.entity_mut(camera).remove::<Disabled>();
            let view = &tree.views[index];
            let slot = pool.0.iter_mut().find(|slot| slot.camera == camera);
            let earlier = slot.map(|slot| std::mem::replace(&mut slot.mapping, view.mapping));
            follow_root(world, camera, root, view, earlier.filter(|_| kept.is_some()), order);
            if let Some(mut views) = world.get_mut::<PortalViews>(root) {
                views.cameras.push(camera);
            }
        }
        pool.retire_idle(world);
    });
}

impl Pool {
    fn claim(&mut self, path: PathKey, suits: impl Fn(&Slot) -> bool) -> Option<Entity> {
        let slot = self.0.iter_mut().find(|slot| slot.idle_frames > 0 && suits(slot))?;
        (slot.path, slot.idle_frames) = (path, 0);
        Some(slot.camera)
    }

    fn grow(&mut self, path: PathKey, world: &mut World) -> Entity {
        // Building indirect draws costs more than it saves in a view's narrow frustum.
        let parts = (
            proxy::PROXY,
            Name::new("Portal view"),
            Camera3d::default(),
            NoIndirectDrawing,
            Farthest::default(),
        );
        let camera = world.spawn(parts).id();
        self.0.push(Slot { camera, path, idle_frames: 0, mapping: default() });
        camera
    }

    /// The render world only notices that a camera is inactive or gone while it is enabled.
    fn retire_idle(&mut self, world: &mut World) {
        for slot in &self.0 {
            let mut camera = world.entity_mut(slot.camera);
            if slot.idle_frames == 1 {
                if let Some(mut camera) = camera.remove::<Disabled>().get_mut::<Camera>() {
                    camera.is_active = false;
                }
            } else if slot.idle_frames > MAX_IDLE_FRAMES {
                proxy::despawn(world, slot.camera);
            }
        }
        self.0.retain(|slot| slot.idle_frames <= MAX_IDLE_FRAMES);
    }
}
