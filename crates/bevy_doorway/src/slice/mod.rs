//! Objects that are half-way through a portal are drawn on both sides, cut at the plane.
//!
//! This covers every mesh on or below a [`Traveler`](crate::travel::Traveler) or a rigid body, and
//! changes none of their components. [`StandardMaterial`] needs no set-up. Any other material is
//! right from the front with none, and is cut once it has a [`CutMaterialPlugin`].

mod first_person;
mod material;
mod pieces;
mod stand_ins;

pub use crate::backstage::{
    hiding::FirstPersonBody,
    pieces::{Piece, Pieces},
};
use bevy::{
    asset::AssetEventSystems, camera::visibility::VisibilitySystems, light::SimulationLightSystems,
    prelude::*, render::RenderApp, shader::load_shader_library,
};
pub use material::CutMaterialPlugin;

use crate::{DoorwaySystems, backstage::WithPortals, backstage::shader_patch::patch_shaders};

/// Draws half-way objects. Without a renderer it does nothing.
#[derive(Default)]
pub struct SlicePlugin;

/// The steps of [`DoorwaySystems::Slices`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Step {
    FindPieces,
    CutMaterials,
    SpawnStandIns,
}

impl Plugin for SlicePlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<FirstPersonBody>().init_resource::<Pieces>();
        if app.get_sub_app(RenderApp).is_none() {
            return;
        }
        load_shader_library!(app, "cut.wgsl");
        crate::backstage::plugin(app);
        material::set_up(app);

        let steps = (Step::FindPieces, Step::CutMaterials, Step::SpawnStandIns);
        app.add_plugins(CutMaterialPlugin::<StandardMaterial>::default())
            .init_resource::<stand_ins::StandIns>()
            .add_observer(pieces::note_arrival)
            // New materials must be announced in the frame that first uses them.
            .configure_sets(PostUpdate, steps.chain().in_set(DoorwaySystems::Slices))
            .configure_sets(
                PostUpdate,
                DoorwaySystems::Slices
                    .after(VisibilitySystems::VisibilityPropagate)
                    .before(AssetEventSystems),
            )
            .add_systems(First, stand_ins::despawn_all.in_set(WithPortals))
            .add_systems(
                PostUpdate,
                (
                    pieces::find_pieces.in_set(Step::FindPieces),
                    stand_ins::spawn_all.in_set(Step::SpawnStandIns),
                    (
                        stand_ins::restore_originals.in_set(WithPortals),
                        first_person::hide_from_own_eye
                            .run_if(any_with_component::<FirstPersonBody>),
                    )
                        .after(SimulationLightSystems::CheckLightVisibility)
                        .before(VisibilitySystems::MarkNewlyHiddenEntitiesInvisible),
                ),
            )
            .add_systems(Last, patch_shaders(material::PATCHES));
    }
}
