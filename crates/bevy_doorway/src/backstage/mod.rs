//! What the capabilities that draw have in common.

pub mod cull;
pub mod hiding;
pub mod lean;
pub mod lookouts;
pub mod meshes;
pub mod pieces;
pub mod proxy;
pub mod quality;
pub mod scenery;
pub mod shader_patch;
pub mod shadow_windows;

use bevy::{prelude::*, render::RenderApp};

use crate::{
    DoorwaySystems,
    portal::{Portal, any_portal_is_open},
};

/// The systems that have nothing to do in a game without portals.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct WithPortals;

/// A run condition that stays true for some more frames, for systems to tidy up in.
pub(crate) fn lingering(frames: u32) -> impl FnMut(In<bool>, Local<u32>) -> bool {
    move |In(holds), mut left| {
        *left = if holds { frames + 1 } else { left.saturating_sub(1) };
        *left > 0
    }
}

/// Each of them adds this, if there is a renderer.
pub(crate) fn plugin(app: &mut App) {
    if app.world().contains_resource::<scenery::Scenery>() {
        return;
    }
    let awake = || any_with_component::<Portal>.pipe(lingering(proxy::MAX_IDLE_FRAMES + 2));
    app.configure_sets(First, WithPortals.run_if(awake()))
        .configure_sets(PostUpdate, WithPortals.run_if(awake()))
        .configure_sets(PostUpdate, DoorwaySystems::Slices.in_set(WithPortals));
    proxy::plugin(app);
    shadow_windows::plugin(app);
    lean::build(app.sub_app_mut(RenderApp));
    app.init_resource::<scenery::Scenery>()
        .init_resource::<lookouts::Lookouts>()
        .init_resource::<quality::PortalQuality>()
        .add_observer(scenery::note_enabled)
        .add_systems(
            PostUpdate,
            scenery::follow.in_set(DoorwaySystems::Views).run_if(any_portal_is_open),
        );
}
