//! Where half-way meshes are drawn.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use doorway_core::{Mapping, Opening};
use smallvec::SmallVec;

/// The part of a mesh that is on one side of some portals.
pub struct Piece {
    /// The entity with the mesh.
    pub original: Entity,
    /// Takes the mesh to where this piece is.
    pub mapping: Mapping,
    /// The piece lies in front of these portals.
    pub portals: SmallVec<[(Entity, Opening); 2]>,
    /// The material that makes the cut, if there is one and it is ready, and how to give it to a stand-in.
    pub(crate) cut: Option<(UntypedHandle, fn(&mut EntityWorldMut, UntypedHandle))>,
}

impl Piece {
    /// Whether it is on the side where the original is.
    pub fn is_at_home(&self) -> bool {
        self.mapping == Mapping::IDENTITY
    }
}

/// The pieces of all half-way meshes in this frame.
#[derive(Resource, Default, Deref)]
pub struct Pieces {
    #[deref]
    pub(crate) all: Vec<Piece>,
    /// Meshes that are near a portal.
    pub(crate) approaching: Vec<Entity>,
    /// Invisible pieces that make Bevy compile the pipelines for approaching meshes.
    pub(crate) rehearsals: Vec<Piece>,
    /// Each traveler's latest exit and entry. It may trail through them even if they are one-way.
    pub(crate) arrivals: EntityHashMap<(Entity, Entity)>,
}
