//! Draws each piece with an entity that lasts for one frame, so that no query or saved scene of the
//! game's has it.

use bevy::{
    camera::{
        primitives::Aabb,
        visibility::{
            NoAutoAabb, NoFrustumCulling, RenderLayers, SetViewVisibility, VisibilityRange,
        },
    },
    ecs::{component::ComponentId, entity::EntityCloner},
    light::{NotShadowCaster, NotShadowReceiver, TransmittedShadowReceiver},
    mesh::{MeshTag, morph::MeshMorphWeights, skinning::SkinnedMesh},
    pbr::PreviousGlobalTransform,
    prelude::*,
};
use doorway_core::Mapping;

use super::{Piece, Pieces};
use crate::{
    backstage::proxy::{self, copy},
    portal::MapTransform,
};

/// What a stand-in takes from its original unchanged.
const COPIED: &[fn(&mut World, Entity, Entity)] = &[
    copy::<Aabb>,
    copy::<Mesh3d>,
    copy::<MeshMorphWeights>,
    copy::<MeshTag>,
    copy::<NoFrustumCulling>,
    copy::<NotShadowCaster>,
    copy::<NotShadowReceiver>,
    copy::<RenderLayers>,
    copy::<TransmittedShadowReceiver>,
    copy::<VisibilityRange>,
];

#[derive(Resource, Default)]
pub(super) struct StandIns {
    /// Each stand-in, its original, and the mapping between them.
    pub drawn: Vec<(Entity, Entity, Mapping)>,
    /// Stand-ins and their joints.
    spawned: Vec<Entity>,
    /// The originals that stand-ins replace.
    replaced: Vec<Entity>,
    /// `MeshMaterial3d` of every material.
    material_components: Vec<ComponentId>,
}

pub(super) fn despawn_all(world: &mut World) {
    while let Some(entity) = world.resource_mut::<StandIns>().spawned.pop() {
        proxy::despawn(world, entity);
    }
}

pub(super) fn spawn_all(world: &mut World) {
    world.resource_scope(|world, pieces: Mut<Pieces>| {
        world.resource_scope(|world, mut stand_ins: Mut<StandIns>| {
            stand_ins.drawn.clear();
            for piece in pieces.iter().filter(|piece| piece.cut.is_some() || !piece.is_at_home()) {
                let stand_in = stand_ins.spawn(world, piece);
                stand_ins.drawn.push((stand_in, piece.original, piece.mapping));
                if piece.is_at_home() {
                    set_inherited(world, piece.original, InheritedVisibility::HIDDEN);
                    stand_ins.replaced.push(piece.original);
                }
            }
            for piece in &pieces.rehearsals {
                let stand_in = stand_ins.spawn(world, piece);
                world.entity_mut(stand_in).insert(NoFrustumCulling);
            }
        });
    });
}

/// Originals are hidden only while Bevy works out what is visible.
pub(super) fn restore_originals(
    mut stand_ins: ResMut<StandIns>,
    mut originals: Query<(&mut InheritedVisibility, &mut ViewVisibility)>,
) {
    for original in stand_ins.replaced.drain(..) {
        if let Ok((mut inherited, mut seen)) = originals.get_mut(original) {
            *inherited.bypass_change_detection() = InheritedVisibility::VISIBLE;
            seen.set_visible();
        }
    }
}

fn set_inherited(world: &mut World, entity: Entity, visibility: InheritedVisibility) {
    if let Some(mut inherited) = world.get_mut(entity) {
        *Mut::<InheritedVisibility>::bypass_change_detection(&mut inherited) = visibility;
    }
}

impl StandIns {
    fn spawn(&mut self, world: &mut World, piece: &Piece) -> Entity {
        let stand_in = self.spawn_mapped(world, piece.original, &piece.mapping);
        world.entity_mut(stand_in).insert((
            Visibility::Visible,
            InheritedVisibility::VISIBLE,
            NoAutoAabb,
        ));
        COPIED.iter().for_each(|copy| copy(world, piece.original, stand_in));

        let now = world.get::<GlobalTransform>(piece.original).map(GlobalTransform::affine);
        let before = world.get::<PreviousGlobalTransform>(piece.original).map(|before| before.0);
        let before = piece.mapping.affine(before.or(now).unwrap_or_default());
        world.entity_mut(stand_in).insert(PreviousGlobalTransform(before));

        if let Some(mut skin) = world.get::<SkinnedMesh>(piece.original).cloned() {
            if !piece.is_at_home() {
                skin.joints
                    .iter_mut()
                    .for_each(|joint| *joint = self.spawn_mapped(world, *joint, &piece.mapping));
            }
            // The original's bounds are those of its last frame's pose.
            world.entity_mut(stand_in).insert((skin, NoFrustumCulling));
        }
        match &piece.cut {
            Some((cut, give)) => give(&mut world.entity_mut(stand_in), cut.clone()),
            None => self.copy_material(world, piece.original, stand_in),
        }
        stand_in
    }

    fn spawn_mapped(&mut self, world: &mut World, original: Entity, mapping: &Mapping) -> Entity {
        let pose = mapping.global_transform(world.get(original).copied().unwrap_or_default());
        let entity = world.spawn((proxy::PROXY, pose)).id();
        self.spawned.push(entity);
        entity
    }

    /// Copies a material whose type Doorway has not been told.
    fn copy_material(&mut self, world: &mut World, original: Entity, stand_in: Entity) {
        if self.material_components.is_empty() {
            let registry = world.resource::<AppTypeRegistry>().read();
            let materials = registry.iter().filter(|kind| {
                kind.type_info().type_path_table().ident() == Some("MeshMaterial3d")
            });
            self.material_components =
                materials.filter_map(|kind| world.components().get_id(kind.type_id())).collect();
        }
        EntityCloner::build_opt_in(world)
            .allow_by_ids(&self.material_components[..])
            .clone_entity(original, stand_in);
    }
}
