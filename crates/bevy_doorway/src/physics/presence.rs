//! Finds the bodies that reach through portals in this tick, and where they are present.

use std::collections::BTreeMap;

use avian3d::{dynamics::solver::islands::WakeBody, parry::bounding_volume::Aabb, prelude::*};
use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
    utils::Parallel,
};
use doorway_core::{Mapping, Network, Opening, Passage};

use super::{
    NoPortalTravel,
    crossing::Passenger,
    frame::Frame,
    openings::Openings,
    shapes::{FLUSH, Solid, merged, overlaps_aperture, swept},
};
use smallvec::SmallVec;

use crate::travel::{Teleported, Trail};

/// A body that comes within this many metres of a portal reaches through it. It has to exceed
/// Avian's contact tolerance, or the wall would be felt first.
const MARGIN: f32 = 0.02;

/// A body that is less than this many metres behind a plane still counts as coming from the front,
/// as on a floor whose portal hovers a little above it.
const HOVER: f32 = 0.06;

/// A body collides in at most this many places in a tick. It crosses any number of portals.
const MAX_PRESENCES: usize = 16;

/// A body on one side of some portals.
#[derive(Clone)]
pub(super) struct Presence {
    pub frame: Frame,
    pub centre: Vec3,
    pub velocity: Vec3,
    pub spin: Vec3,
    pub colliders: SmallVec<[(Entity, Solid); 1]>,
    /// The passage that it comes out of. The body's own presence has none.
    pub arrival: Option<Passage<Entity>>,
    /// The passages that it reaches into.
    pub departures: Vec<Passage<Entity>>,
    /// Round all that it may touch in this tick.
    pub reach: Aabb,
}

/// The presences of each body that has several, its own first.
#[derive(Resource, Default, Deref)]
pub(super) struct HalfWayBodies(BTreeMap<Entity, Vec<Presence>>);

impl HalfWayBodies {
    /// Keeps a body's presences where they are as it crosses, for queries until the next tick.
    pub fn note_crossing(&mut self, body: Entity, crossing: &Mapping) {
        for presence in self.0.get_mut(&body).into_iter().flatten() {
            presence.frame.mapping = crossing.inverse().then(&presence.frame.mapping);
        }
    }
}

#[derive(QueryData)]
pub(super) struct Body {
    pub entity: Entity,
    pub kind: &'static RigidBody,
    position: &'static Position,
    rotation: &'static Rotation,
    centre: &'static ComputedCenterOfMass,
    velocity: &'static LinearVelocity,
    spin: &'static AngularVelocity,
    colliders: &'static RigidBodyColliders,
    passenger: &'static Passenger,
}

pub(super) type Travels = (Without<NoPortalTravel>, Without<RigidBodyDisabled>);

#[derive(SystemParam)]
pub(super) struct Presences<'w, 's> {
    colliders: Query<
        'w,
        's,
        (Entity, &'static Collider, &'static ColliderTransform, &'static ColliderAabb),
        Without<ColliderDisabled>,
    >,
    parents: Query<'w, 's, &'static ChildOf>,
}

impl Presences<'_, '_> {
    /// The body at a pose, ignoring portals.
    pub fn own(&self, body: &BodyItem, pose: Isometry3d) -> Presence {
        let solid = |(entity, shape, local, _): (Entity, &Collider, &ColliderTransform, _)| {
            let local = if entity == body.entity { &ColliderTransform::default() } else { local };
            let (position, rotation) =
                (pose.transform_point(local.translation), pose.rotation * local.rotation.0);
            (entity, Solid::new(shape, &Position(position.into()), &Rotation(rotation)))
        };
        Presence {
            frame: default(),
            centre: pose.transform_point(body.centre.0).into(),
            velocity: body.velocity.0,
            spin: body.spin.0,
            colliders: self.colliders.iter_many(body.colliders).map(solid).collect(),
            arrival: None,
            departures: Vec::new(),
            reach: Aabb::new_invalid(),
        }
    }

    /// Follows a presence through every portal that it reaches within `tick` seconds, or that is
    /// less than `lead` metres ahead of it. There may be none.
    pub fn spread(
        &self,
        body: &BodyItem,
        own: Presence,
        network: &Network<Entity>,
        tick: f32,
        lead: f32,
    ) -> Option<Vec<Presence>> {
        let within: Vec<_> = body
            .passenger
            .within
            .iter()
            .filter_map(|passage| network.between(passage.entry, passage.exit))
            .collect();
        let carries = |portal| {
            portal == body.entity
                || self.parents.iter_ancestors(portal).any(|ancestor| ancestor == body.entity)
        };
        let region = own.region(tick, lead);
        if within.is_empty()
            && !network
                .near(region.mins, region.maxs)
                .any(|passage| own.may_enter(passage.entry_opening(), tick, lead))
        {
            return None;
        }
        let mut presences = vec![own];
        let mut next = 0;
        while let Some(presence) = presences.get(next) {
            let within = if next == 0 { &within[..] } else { &[] };
            let region = presence.region(tick, lead);
            let fresh = network.near(region.mins, region.maxs).filter(|passage| {
                within.iter().all(|within| within.entry != passage.entry)
                    && presence.may_enter(passage.entry_opening(), tick, lead)
                    && !carries(passage.entry)
            });
            let still = within.iter().filter(|passage| {
                presence.is_within(passage.entry_opening())
                    || presence.may_enter(passage.entry_opening(), tick, lead)
            });
            let departures: Vec<_> =
                still.chain(fresh).take(MAX_PRESENCES - presences.len()).cloned().collect();
            let beyond: Vec<_> =
                departures.iter().map(|passage| presence.through(passage, tick)).collect();
            (presences[next].departures, presences[next].reach) = (departures, region);
            presences.extend(beyond);
            next += 1;
        }
        (presences.len() > 1).then_some(presences)
    }
}

impl BodyItem<'_, '_> {
    pub fn pose(&self) -> Isometry3d {
        Isometry3d::new(self.position.0, self.rotation.0)
    }
}

impl Presence {
    /// The openings that it exists in front of.
    pub fn openings(&self) -> impl Iterator<Item = &Opening> {
        self.arrival
            .iter()
            .map(Passage::exit_opening)
            .chain(self.departures.iter().map(Passage::entry_opening))
    }

    /// All that it may touch within a tick, and `lead` metres more.
    pub fn region(&self, tick: f32, lead: f32) -> Aabb {
        let bounds = merged(self.colliders.iter().map(|(_, solid)| solid.bounds()));
        swept(bounds, self.velocity * tick, self.margin(&bounds, tick) + lead)
    }

    pub fn bounds_at(&self, opening: &Opening) -> Aabb {
        merged(self.colliders.iter().map(|(_, solid)| solid.bounds_at(opening)))
    }

    /// Its motion in a tick, relative to an opening and along that opening's axes.
    pub fn motion_at(&self, opening: &Opening, tick: f32) -> Vec3 {
        opening.rotation().inverse() * (self.velocity * tick - opening.displacement(self.centre))
    }

    pub fn margin(&self, bounds: &Aabb, tick: f32) -> f32 {
        MARGIN + (self.spin.length() * tick).min(1.0) * bounds.half_extents().length()
    }

    fn through(&self, passage: &Passage<Entity>, tick: f32) -> Self {
        let (mapping, step) =
            (passage.mapping(), Frame::default().through(passage, self.centre, tick));
        Self {
            frame: self.frame.through(passage, self.centre, tick),
            centre: mapping.point(self.centre),
            velocity: step.linear(self.velocity),
            spin: step.angular(self.spin),
            colliders: self
                .colliders
                .iter()
                .map(|(entity, solid)| (*entity, solid.mapped(&mapping)))
                .collect(),
            arrival: Some(passage.clone()),
            departures: Vec::new(),
            reach: Aabb::new_invalid(),
        }
    }

    /// Whether it has a part on each side of an opening's plane.
    fn is_within(&self, opening: &Opening) -> bool {
        let bounds = self.bounds_at(opening);
        bounds.mins.z < -FLUSH && bounds.maxs.z > 0.0
    }

    fn may_enter(&self, entry: &Opening, tick: f32, lead: f32) -> bool {
        if self.arrival.as_ref().is_some_and(|arrival| !entry.stands_before(arrival.exit_opening()))
        {
            return false;
        }
        let (bounds, motion) = (self.bounds_at(entry), self.motion_at(entry, tick));
        let margin = self.margin(&bounds, tick);
        let gap = bounds.mins.z - margin - lead;
        let swept_over = entry.displacement(self.centre).dot(entry.normal()).max(0.0);
        if gap + motion.z.min(0.0) > 0.0 || entry.distance(self.centre) + swept_over < -FLUSH {
            return false;
        }
        if bounds.mins.z + swept_over < -HOVER {
            return entry.spans(self.centre);
        }
        let until_near = if gap > 0.0 { motion * gap / -motion.z } else { Vec3::ZERO };
        let passing = swept(bounds.translated(until_near), motion - until_near, 0.0);
        overlaps_aperture(&passing, entry)
    }
}

pub(super) fn find_presences(
    mut commands: Commands,
    mut half_way: ResMut<HalfWayBodies>,
    mut bodies: ParamSet<(Query<Body, Travels>, Query<(&mut Passenger, Has<Sleeping>)>)>,
    presences: Presences,
    openings: Res<Openings>,
    time: Res<Time>,
    mut found: Local<Parallel<Vec<(Entity, Vec<Presence>)>>>,
) {
    let (network, tick) = (openings.before_step.network(), time.delta_secs());
    if !network.passages().is_empty() {
        bodies.p0().par_iter().for_each(|body| {
            if body.kind.is_static() {
                return;
            }
            // Avian's bounds are cheap to ask for, but predate what the game has changed since.
            let known = presences
                .colliders
                .iter_many(body.colliders)
                .map(|(.., known)| Aabb::new(known.min, known.max));
            let known = merged(known.chain([Aabb::new(body.position.0, body.position.0)]));
            let region = swept(known, body.velocity.0 * tick, MARGIN);
            if !body.passenger.within.is_empty()
                || network.near(region.mins, region.maxs).next().is_some()
            {
                let all =
                    presences.spread(&body, presences.own(&body, body.pose()), network, tick, 0.0);
                found.borrow_local_mut().extend(all.map(|all| (body.entity, all)));
            }
        });
    }

    let earlier = std::mem::replace(&mut half_way.0, found.drain().collect());
    let mut passengers = bodies.p1();
    for &entity in earlier.keys().chain(half_way.keys()) {
        let Ok((mut passenger, is_asleep)) = passengers.get_mut(entity) else { continue };
        let departures = half_way.get(&entity).map_or(&[][..], |all| &all[0].departures);
        if is_asleep && passenger.within != departures {
            commands.queue_silenced(WakeBody(entity));
        }
        departures.clone_into(&mut passenger.within);
    }
}

/// Moves bodies out of portals that have closed, or gone elsewhere, around them.
pub(super) fn eject(
    mut commands: Commands,
    half_way: Res<HalfWayBodies>,
    openings: Res<Openings>,
    presences: Presences,
    mut bodies: ParamSet<(
        Query<(Body, Has<Teleported>)>,
        Query<(&mut Position, &mut Passenger, &mut Trail)>,
    )>,
) {
    let is_open = |passage: &Passage<Entity>| {
        openings.before_step.still_between(passage.entry, passage.exit).is_some()
    };
    for &entity in half_way.keys() {
        let read = bodies.p0();
        let Ok((body, teleported)) = read.get(entity) else { continue };
        if !teleported && body.passenger.within.iter().all(is_open) {
            continue;
        }
        let own = presences.own(&body, body.pose());
        let closed = body
            .passenger
            .within
            .iter()
            .filter(|passage| !teleported && !is_open(passage))
            .map(Passage::entry_opening);
        let shift: Vec3 =
            closed.map(|entry| entry.normal() * (-own.bounds_at(entry).mins.z).max(0.0)).sum();

        if let Ok((mut position, mut passenger, mut trail)) = bodies.p1().get_mut(entity) {
            position.0 += shift;
            trail.position = Some(own.centre + shift);
            passenger.within.retain(|passage| !teleported && is_open(passage));
            commands.queue_silenced(WakeBody(entity));
        }
    }
}
