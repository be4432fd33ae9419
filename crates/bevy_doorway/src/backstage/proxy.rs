//! Entities that Doorway spawns for Bevy's renderer, and that a game should never meet.

use bevy::{
    app::MainScheduleOrder,
    ecs::{
        entity_disabling::Disabled,
        schedule::{ScheduleLabel, SingleThreadedExecutor},
    },
    prelude::*,
};

/// Marks the cameras that draw portal views and the meshes that draw half-way objects.
///
/// They are [`Disabled`], and so hidden from queries, except late in [`PostUpdate`]: from
/// [`DoorwaySystems::Slices`](crate::DoorwaySystems::Slices) on. Systems there can filter on this.
///
/// One that was saved in a scene is despawned when that is loaded.
#[derive(Component, Reflect, Debug, Default)]
#[reflect(Component, Default, Debug)]
pub struct PortalProxy;

/// Tells a proxy that Doorway has spawned from a copy, since reflection leaves this out.
#[derive(Component)]
pub(crate) struct Genuine;

type Copied = (With<PortalProxy>, Without<Genuine>, Allow<Disabled>);

pub(crate) const PROXY: (PortalProxy, Genuine) = (PortalProxy, Genuine);

/// A proxy that has had no use for this many frames is despawned.
pub(crate) const MAX_IDLE_FRAMES: u32 = 120;

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
enum Around {
    BeforeLast,
    AfterLast,
}

/// The proxies that this frame's rendering needs.
#[derive(Resource, Default)]
struct InUse(Vec<Entity>);

pub(super) fn plugin(app: &mut App) {
    let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
    order.insert_before(Last, Around::BeforeLast);
    order.insert_after(Last, Around::AfterLast);
    for label in [Around::BeforeLast, Around::AfterLast] {
        app.edit_schedule(label, |schedule| {
            _ = schedule.set_executor(SingleThreadedExecutor::new())
        });
    }
    app.register_type::<PortalProxy>()
        .add_systems(
            PostUpdate,
            dismiss_copies.run_if(any_match_filter::<Copied>).before(TransformSystems::Propagate),
        )
        .init_resource::<InUse>()
        .add_systems(First, hide.run_if(any_with_component::<PortalProxy>))
        .add_systems(Around::BeforeLast, hide)
        .add_systems(Around::AfterLast, reveal);
}

fn dismiss_copies(world: &mut World, copies: &mut QueryState<Entity, Copied>) {
    for copy in Vec::from_iter(copies.iter(world)) {
        despawn(world, copy);
    }
}

fn hide(world: &mut World, proxies: &mut QueryState<Entity, With<PortalProxy>>) {
    let mut in_use = std::mem::take(&mut world.resource_mut::<InUse>().0);
    in_use.clear();
    in_use.extend(proxies.iter(world));
    in_use.iter().for_each(|&proxy| _ = world.entity_mut(proxy).insert(Disabled));
    world.resource_mut::<InUse>().0 = in_use;
}

fn reveal(world: &mut World) {
    while let Some(proxy) = world.resource_mut::<InUse>().0.pop() {
        _ = world.get_entity_mut(proxy).map(|mut proxy| _ = proxy.remove::<Disabled>());
    }
}

/// The render world only notices that an entity is gone if it goes while enabled.
pub(crate) fn despawn(world: &mut World, proxy: Entity) {
    if let Ok(mut proxy) = world.get_entity_mut(proxy) {
        proxy.remove::<Disabled>();
        proxy.despawn();
    }
}

/// Makes `to` have the same `C` as `from`, or none if that has none.
pub(crate) fn copy<C: Component + Clone>(world: &mut World, from: Entity, to: Entity) {
    let component = world.get::<C>(from).cloned();
    set(world, to, component);
}

/// The same for a marker that cannot be cloned.
pub(crate) fn copy_marker<C: Component + Default>(world: &mut World, from: Entity, to: Entity) {
    let marker = world.get::<C>(from).map(|_| C::default());
    set(world, to, marker);
}

fn set<C: Component>(world: &mut World, entity: Entity, component: Option<C>) {
    let mut entity = world.entity_mut(entity);
    match component {
        Some(component) => _ = entity.insert(component),
        None if entity.contains::<C>() => _ = entity.remove::<C>(),
        None => {}
    }
}
