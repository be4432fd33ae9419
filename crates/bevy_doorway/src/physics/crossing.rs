//! Carries a body across when its centre of mass passes a portal.

use std::ops::RangeInclusive;

use avian3d::{dynamics::solver::islands::WakeBody, prelude::*};
use bevy::{ecs::query::QueryData, prelude::*, utils::Parallel};
use doorway_core::{Mapping, Network, Passage};

use super::{
    NoPortalTravel,
    aids::{CrossingAids, TurnedGravity},
    frame::Frame,
    joints::Splits,
    openings::Openings,
    presence::HalfWayBodies,
    shapes::{FLUSH, resized},
};
use crate::travel::{Crossed, Poses, SweptElsewhere, Teleported, Trail};

/// Portals make a body no smaller or larger than this, relative to its first size. Past these
/// limits it crosses without changing size.
pub const SIZE_LIMITS: RangeInclusive<f32> = 0.01..=100.0;

/// What a rigid body remembers from tick to tick.
#[derive(Component, Default)]
#[require(Trail, SweptElsewhere)]
pub(super) struct Passenger {
    /// The passages that it reaches into. The way back through a one-way exit can be one.
    pub within: Vec<Passage<Entity>>,
}

/// The product of the scales of the portals that a body has crossed.
#[derive(Component, Reflect, Clone, Copy)]
#[reflect(Component)]
pub(super) struct Resized(f32);

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Mover {
    position: &'static mut Position,
    rotation: &'static mut Rotation,
    velocity: &'static mut LinearVelocity,
    spin: &'static mut AngularVelocity,
    centre: &'static mut ComputedCenterOfMass,
    passenger: &'static mut Passenger,
    trail: &'static mut Trail,
    size: Option<&'static Resized>,
    fixed_mass: (
        Option<&'static mut Mass>,
        Option<&'static mut AngularInertia>,
        Option<&'static mut CenterOfMass>,
    ),
    gravity: (Option<&'static GravityScale>, Option<&'static TurnedGravity>),
    colliders: Option<&'static RigidBodyColliders>,
}

/// Moves bodies by a mapping, with all that belongs to them.
#[derive(bevy::ecs::system::SystemParam)]
pub(super) struct Carrier<'w, 's> {
    commands: Commands<'w, 's>,
    pub bodies:
        Query<'w, 's, (Entity, &'static RigidBody, Mover, Has<Teleported>, Has<NoPortalTravel>)>,
    parts: Query<'w, 's, (&'static mut Position, &'static mut Rotation), Without<RigidBody>>,
    shapes: Query<'w, 's, &'static mut Collider>,
    children: Query<'w, 's, &'static Children>,
    riders: Query<'w, 's, (), With<Trail>>,
    poses: Poses<'w, 's>,
    contacts: ResMut<'w, ContactGraph>,
}

impl MoverItem<'_, '_> {
    pub fn centre(&self) -> Vec3 {
        self.position.0 + self.rotation.0 * self.centre.0
    }

    /// A hard blow can force a body through the rim, which is thin. It must not be lost in the wall.
    fn keep_in_front(&mut self, network: &Network<Entity>) {
        for way in &self.passenger.within {
            let Some(way) = network.between(way.entry, way.exit) else { continue };
            let (entry, centre) =
                (way.entry_opening(), self.position.0 + self.rotation.0 * self.centre.0);
            if entry.distance(centre) < -FLUSH {
                let shift = entry.normal() * (FLUSH - entry.distance(centre));
                let inwards = self.velocity.dot(entry.normal()).min(0.0);
                self.position.0 += shift;
                self.velocity.0 -= entry.normal() * inwards;
                self.trail.position = Some(centre + shift);
            }
        }
    }
}

impl Carrier<'_, '_> {
    /// Takes a body into another frame, and its centre of mass to `centre`.
    pub fn carry(&mut self, entity: Entity, frame: &Frame, centre: Vec3) {
        let Ok((_, _, mut body, ..)) = self.bodies.get_mut(entity) else { return };
        let size = body.size.map_or(1.0, |size| size.0);
        let scale =
            (size * frame.mapping.scale()).clamp(*SIZE_LIMITS.start(), *SIZE_LIMITS.end()) / size;
        let limit = Mapping::from_scale(scale / frame.mapping.scale());
        let mapping = frame.mapping.then(&limit).moving(body.centre(), centre);

        body.position.0 = mapping.point(body.position.0);
        body.rotation.0 = mapping.rotation(body.rotation.0);
        body.velocity.0 = mapping.velocity(body.velocity.0) + frame.linear_drift;
        body.spin.0 = frame.angular(body.spin.0);
        body.trail.position = Some(centre);
        if scale != 1.0 {
            // Avian works out the mass properties that come from colliders by itself.
            let (mass, inertia, fixed_centre) = body.fixed_mass;
            mass.into_iter().for_each(|mut mass| mass.0 *= scale.powi(3));
            inertia.into_iter().for_each(|mut inertia| inertia.principal *= scale.powi(5));
            fixed_centre.into_iter().for_each(|mut centre| centre.0 *= scale);
            body.centre.0 *= scale;
            self.commands.entity(entity).try_insert(Resized(size * scale));
        }

        for collider in body.colliders.into_iter().flatten() {
            if let Ok((mut position, mut rotation)) = self.parts.get_mut(collider) {
                (position.0, rotation.0) =
                    (mapping.point(position.0), mapping.rotation(rotation.0));
            }
            if let Some(mut shape) = self.shapes.get_mut(collider).ok().filter(|_| scale != 1.0) {
                *shape = resized(&shape, scale);
            }
            forget_impulses(&mut self.contacts, collider);
        }
        for rider in
            self.children.iter_descendants(entity).filter(|&rider| self.riders.contains(rider))
        {
            self.commands.entity(rider).try_insert(Teleported);
        }
        self.poses.carry(entity, &mapping);
        self.commands.queue_silenced(WakeBody(entity));
    }
}

/// The impulses that held a collider on one side must not warm-start its contacts on the other.
fn forget_impulses(contacts: &mut ContactGraph, collider: Entity) {
    for id in contacts.contact_pairs_with(collider).map(|pair| pair.contact_id).collect::<Vec<_>>()
    {
        let manifolds =
            contacts.get_mut_by_id(id).into_iter().flat_map(|(_, pair)| &mut pair.manifolds);
        for point in manifolds.flat_map(|manifold| &mut manifold.points) {
            (point.warm_start_normal_impulse, point.warm_start_tangent_impulse) = default();
        }
    }
}

/// A body's crossings in one tick.
pub(super) struct Journey {
    entity: Entity,
    /// Each passage, and the share of the tick that was left after it.
    passages: Vec<(Passage<Entity>, f32)>,
    end: Vec3,
}

pub(super) fn sweep_bodies(
    mut carrier: Carrier,
    mut splits: Splits,
    openings: Res<Openings>,
    mut half_way: ResMut<HalfWayBodies>,
    aids: Query<&CrossingAids>,
    (gravity, substeps, time): (Res<Gravity>, Res<SubstepCount>, Res<Time>),
    teleported: Query<Entity, (With<Teleported>, With<RigidBody>)>,
    mut journeys: Local<Parallel<Vec<Journey>>>,
) {
    let (network, tick) = (openings.after_step.network(), time.delta_secs());
    carrier.bodies.par_iter_mut().for_each(|(entity, kind, mut body, teleported, opted_out)| {
        if kind.is_static() || opted_out {
            body.trail.position = None;
            return;
        }
        let end = body.centre();
        let first_start = || half_way.get(&entity).map_or(end, |presences| presences[0].centre);
        let start = body.trail.position.filter(|_| !teleported).unwrap_or_else(first_start);
        let one_way = body
            .passenger
            .within
            .iter()
            .filter(|way| network.get(way.entry).is_none_or(|own| own.exit != way.exit));
        let ways_back: Vec<_> =
            one_way.filter_map(|way| network.between(way.entry, way.exit)).take(1).collect();

        let mut walk = network.walk(start, end).retracing(&ways_back);
        let passages: Vec<_> =
            walk.by_ref().map(|hop| (hop.passage.clone(), 1.0 - hop.fraction)).collect();
        body.trail.position = Some(walk.end());
        if !passages.is_empty() {
            journeys.borrow_local_mut().push(Journey { entity, passages, end: walk.end() });
        } else if kind.is_dynamic() {
            body.keep_in_front(network);
        }
    });
    for entity in &teleported {
        carrier.commands.entity(entity).try_remove::<Teleported>();
    }

    let mut journeys: Vec<_> = journeys.drain().collect();
    journeys.sort_by_key(|journey| journey.entity);
    for Journey { entity, passages, end } in journeys {
        let Ok((_, kind, mut body, ..)) = carrier.bodies.get_mut(entity) else { continue };
        let (scale, turned) = body.gravity;
        let mut down = turned.map_or(Quat::IDENTITY, |turned| turned.0);
        let pull = |down: Quat| down * gravity.0 * scale.map_or(1.0, |scale| scale.0);
        let speed_gained =
            half_way.get(&entity).map(|presences| body.velocity.0 - presences[0].velocity);
        let was_falling = kind.is_dynamic()
            && speed_gained.is_none_or(|gain| {
                gain.distance(pull(down) * tick) < pull(down).length() * tick / 2.0
            });

        let (mut frame, mut shift) = (Frame::default(), Vec3::ZERO);
        for (passage, rest) in &passages {
            let (entry, exit, mapping) = (passage.entry, passage.exit, passage.mapping());
            let (centre, velocity) =
                (frame.mapping.point(body.centre()), frame.linear(body.velocity.0));
            let aids = CrossingAids::combined(aids.iter_many([entity, entry, exit]));
            let fall = Fall {
                velocity,
                pull: pull(down),
                rest: rest * tick,
                substep: tick / substeps.0 as f32,
            };
            if aids.turn_gravity {
                down = mapping.rotation(down);
                carrier.commands.entity(entity).try_insert(TurnedGravity(down));
            }

            frame = frame.through(passage, centre, tick);
            let (extra_velocity, extra_shift) =
                if was_falling { fall.correction(passage, centre, pull(down)) } else { default() };
            frame.linear_drift += extra_velocity;
            shift = mapping.velocity(shift) + extra_shift;
            let (opening, centre, velocity) =
                (passage.exit_opening(), mapping.point(centre), frame.linear(body.velocity.0));
            frame.linear_drift += aids.exit_velocity(opening, velocity, tick) - velocity;
            shift += aids.exit_shift(opening, centre + shift);

            body.trail.note(passage);
            splits.note_crossing(entity, passage, &mut carrier.commands);
            carrier.commands.trigger(Crossed { entity, entry, exit, mapping });
        }
        body.passenger.within =
            Vec::from_iter(passages.last().map(|(passage, _)| passage.reversed()));
        // The correction is small, and must not undo the crossing.
        let exit = body.passenger.within[0].entry_opening();
        let shift = shift + exit.normal() * (-exit.distance(end + shift)).max(0.0);
        carrier.carry(entity, &frame, end + shift);
        half_way.note_crossing(entity, &frame.mapping);
    }
}

/// A body in free fall at the end of a tick, in the frame of an entry that it has passed.
struct Fall {
    velocity: Vec3,
    pull: Vec3,
    /// Roughly how many seconds ago it passed.
    rest: f32,
    substep: f32,
}

impl Fall {
    /// The velocity and position to add because, since the crossing, it has been pulled by the
    /// entry's gravity and not the exit's. Without this, bounces between floors gain energy.
    ///
    /// With `Δg` the difference and `τ` the time since, that is `Δg·τ` and `Δg·τ²/2`. Avian's
    /// integrator keeps velocity half a substep ahead of position, which takes `Δg·h/2` off the first.
    fn correction(&self, passage: &Passage<Entity>, centre: Vec3, exit_pull: Vec3) -> (Vec3, Vec3) {
        let entry = passage.entry_opening();
        let (depth, pull) = (-entry.distance(centre), -self.pull.dot(entry.normal()));
        let speed = -self.velocity.dot(entry.normal()) + pull * self.substep / 2.0;
        // Solves depth = speed·τ − pull·τ²/2, which holds unless the portal is moving.
        let exact = 2.0 * depth / (speed + (speed * speed - 2.0 * pull * depth).sqrt());
        let since = if (exact - self.rest).abs() < self.substep { exact } else { self.rest };
        let difference = exit_pull - passage.mapping().velocity(self.pull);
        (difference * (since - self.substep / 2.0), difference * since * since / 2.0)
    }
}
