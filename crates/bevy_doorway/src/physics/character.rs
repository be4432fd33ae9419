//! Lets character controllers, which move by shape casts, walk through uncut walls.

use avian3d::prelude::*;
use bevy::prelude::*;
use doorway_core::Opening;

use super::{
    contacts::rim::Rim,
    openings::Openings,
    presence::{Body, Presence, Presences, Travels},
    shapes::{Solid, WallStandIns},
};
use crate::travel::Poses;

/// How far a character may move in a tick beyond what its velocity says, as a share of its size.
/// This covers starting from rest, stepping up and probing for the ground.
const LEAD: f32 = 0.4;

/// Opens portals to a character controller that moves by spatial queries, such as Avian's
/// [`MoveAndSlide`].
///
/// Put it on a kinematic body with a collider, keep that body's [`LinearVelocity`] current, and pass
/// every query's filter through [`Clearance::filter`]. Run the controller in a fixed schedule,
/// between [`FixedPreUpdate`] and the physics step.
///
/// For that long, the character has a stand-in: one collider with the world as it finds it, cut at
/// the portals that it is near and continued by what lies beyond them. Its queries hit that in place
/// of the colliders that are cut.
#[derive(Component, Reflect, Clone, Debug, Default)]
#[reflect(Component, Default, Clone, Debug)]
pub struct Clearance {
    #[reflect(ignore)]
    excluded: Vec<Entity>,
}

impl Clearance {
    /// The filter without what is not in this character's way.
    pub fn filter(&self, mut filter: SpatialQueryFilter) -> SpatialQueryFilter {
        filter.excluded_entities.extend(&self.excluded);
        filter
    }

    /// What [`filter`](Self::filter) excludes in this tick.
    pub fn excluded(&self) -> &[Entity] {
        &self.excluded
    }
}

#[derive(Component)]
pub(super) struct StandIn;

pub(super) fn clear_the_way(
    mut commands: Commands,
    mut clearances: Query<(Entity, &mut Clearance)>,
    characters: Query<(Body, Option<&CollisionLayers>), Travels>,
    obstacles: Query<
        (&Collider, &Position, &Rotation, &CollisionLayers, &ColliderOf),
        (Without<Sensor>, Without<StandIn>),
    >,
    stale: Query<Entity, With<StandIn>>,
    (presences, poses, space): (Presences, Poses, SpatialQuery),
    openings: Res<Openings>,
    time: Res<Time>,
    mut shown: ResMut<WallStandIns>,
) {
    // Physics may be paused.
    stale.iter().for_each(|stand_in| commands.entity(stand_in).despawn());
    shown.for_characters.clear();
    let (tick, mut stand_ins) = (time.delta_secs(), Vec::new());
    for (character, mut clearance) in &mut clearances {
        clearance.excluded.clear();
        let Ok((body, layers)) = characters.get(character) else { continue };
        let own = presences.own(&body, poses.settled(character).to_isometry());
        let (origin, lead) = (own.centre, LEAD * own.region(0.0, 0.0).extents().max_element());
        let Some(all) = presences.spread(&body, own, openings.after_step.network(), tick, lead)
        else {
            continue;
        };

        let mut pieces = Vec::new();
        for presence in &all {
            let (region, back) = (presence.region(tick, lead), presence.frame.mapping.inverse());
            let bounding: Vec<&Opening> = presence.openings().collect();
            let mut near = space
                .aabb_intersections_with_aabb(ColliderAabb::from_min_max(region.mins, region.maxs));
            near.sort();
            let mut here = rims(presence, tick, lead);
            for (entity, (shape, position, rotation, its_layers, of)) in
                near.into_iter().filter_map(|entity| Some((entity, obstacles.get(entity).ok()?)))
            {
                let solid = Solid::new(shape, position, rotation);
                let is_cut = presence.arrival.is_some()
                    || bounding.iter().any(|opening| solid.bounds_at(opening).mins.z < 0.0);
                if is_cut
                    && of.body != character
                    && layers.is_none_or(|layers| layers.interacts_with(*its_layers))
                {
                    clearance.excluded.extend(presence.arrival.is_none().then_some(entity));
                    here.extend(solid.pieces(&region, &bounding));
                }
            }
            pieces.extend(here.iter().map(|piece| piece.mapped(&back)));
        }
        if !pieces.is_empty() {
            shown.for_characters.extend_from_slice(&pieces);
            let parts = pieces.into_iter().map(|piece| {
                (
                    piece.pose.translation - origin,
                    piece.pose.rotation,
                    piece.shape.shape_scaled().clone(),
                )
            });
            let shape = Collider::compound(
                parts
                    .map(|(position, rotation, shape)| (position, rotation, Collider::from(shape)))
                    .collect(),
            );
            let query_only = CollisionLayers::new(LayerMask::ALL, LayerMask::NONE);
            let pose = (
                Transform::from_translation(origin),
                GlobalTransform::from_translation(origin),
                Position(origin),
                Rotation::IDENTITY,
            );
            stand_ins.push((
                character,
                commands.spawn((StandIn, RigidBody::Static, shape, query_only, pose)).id(),
            ));
        }
    }
    for (character, mut clearance) in &mut clearances {
        clearance.excluded.extend(
            stand_ins.iter().filter(|(owner, _)| *owner != character).map(|(_, stand_in)| stand_in),
        );
    }
}

fn rims(presence: &Presence, tick: f32, lead: f32) -> Vec<Solid> {
    let entries = presence.departures.iter().map(|passage| passage.entry_opening());
    entries.flat_map(|entry| Rim::near(entry, presence, tick, lead)).map(|rim| rim.solid).collect()
}

pub(super) fn remove_stand_ins(mut commands: Commands, stand_ins: Query<Entity, With<StandIn>>) {
    stand_ins.iter().for_each(|stand_in| commands.entity(stand_in).despawn());
}
