//! Solves far-side and rim contacts in Avian's substeps, with Avian's own constraint. This is the
//! only module besides `joints` that leans on its solver's internals.

use std::collections::BTreeMap;

use avian3d::{
    collision::contact_types::ContactId,
    dynamics::solver::{
        ContactSoftnessCoefficients, SolverConfig,
        contact::{
            ContactConstraint, ContactConstraintPoint, ContactNormalPart, ContactTangentPart,
        },
        islands::WakeBody,
        solver_body::{SolverBody, SolverBodyInertia},
    },
    prelude::*,
};
use bevy::prelude::*;

use super::{Contact, ContactKey, Contacts, Side};
use crate::physics::frame::Frame;

/// A contact point within this many metres of last tick's starts from that one's impulse.
const SAME_POINT: f32 = 0.05;

#[derive(Resource, Default)]
pub(in crate::physics) struct Constraints {
    all: Vec<Constraint>,
    /// Seconds into the tick.
    elapsed: f32,
}

struct Constraint {
    key: ContactKey,
    parties: [Party; 2],
    inner: ContactConstraint,
}

struct Party {
    /// `None` for what the contact cannot move.
    body: Option<Entity>,
    frame: Frame,
    back: Frame,
    inertia: SolverBodyInertia,
}

type Bodies<'w, 's> = Query<'w, 's, &'static mut SolverBody>;

pub(in crate::physics) fn prepare(
    mut commands: Commands,
    mut constraints: ResMut<Constraints>,
    contacts: Res<Contacts>,
    awake: Query<(&SolverBody, &SolverBodyInertia, Option<&SleepThreshold>)>,
    sleepers: Query<(), With<Sleeping>>,
    softness: Res<ContactSoftnessCoefficients>,
) {
    let mut earlier = BTreeMap::<_, Vec<_>>::new();
    for Constraint { key, inner, .. } in std::mem::take(&mut *constraints).all {
        earlier.entry(key).or_default().push(inner);
    }
    for contact in &contacts.to_solve {
        let bodies = contact.sides.each_ref().map(|side| side.body);
        let is_moving = |(body, _, threshold): (&SolverBody, _, Option<&SleepThreshold>)| {
            let threshold = threshold.copied().unwrap_or_default();
            body.linear_velocity.length() > threshold.linear
                || body.angular_velocity.length() > threshold.angular
        };
        if awake.iter_many(bodies.iter().flatten()).any(is_moving) {
            let asleep = bodies.into_iter().flatten().filter(|&body| sleepers.contains(body));
            asleep.for_each(|body| commands.queue_silenced(WakeBody(body)));
        }

        let mut parties = contact.sides.each_ref().map(|&Side { body, frame }| {
            let inertia = body
                .and_then(|body| awake.get(body).ok())
                .map(|(_, inertia, _)| frame.inertia(inertia));
            Party {
                body: body.filter(|_| inertia.is_some()),
                frame,
                back: frame.inverse(),
                inertia: inertia.unwrap_or_default(),
            }
        });
        let dominance = parties[0].inertia.dominance() - parties[1].inertia.dominance();
        if dominance != 0 {
            parties[usize::from(dominance < 0)].inertia = SolverBodyInertia::DUMMY;
        }
        if parties.iter().any(|party| party.inertia.effective_inv_mass() != Vec3::ZERO) {
            let earlier = earlier.get_mut(&contact.key).map_or(&mut [][..], Vec::as_mut_slice);
            let inner = constraint(contact, &parties, dominance, &softness, earlier);
            constraints.all.push(Constraint { key: contact.key, parties, inner });
        }
    }
}

fn constraint(
    Contact { manifold, .. }: &Contact,
    [first, second]: &[Party; 2],
    relative_dominance: i16,
    softness: &ContactSoftnessCoefficients,
    earlier: &mut [ContactConstraint],
) -> ContactConstraint {
    let normal = manifold.normal;
    let tangent1 = normal.any_orthonormal_vector();
    let tangents = [tangent1, tangent1.cross(normal)];
    let mass = first.inertia.effective_inv_mass() + second.inertia.effective_inv_mass();
    let [i1, i2] = [first, second].map(|party| party.inertia.effective_inv_angular_inertia());
    let softness = if relative_dominance == 0 { softness.dynamic } else { softness.non_dynamic };

    let points = manifold.points.iter().map(
        |&ContactPoint { anchor1, anchor2, penetration, normal_speed, .. }| {
            let (push, friction) = take_impulses(earlier, normal, anchor1).unwrap_or_default();
            let friction = Vec2::from(tangents.map(|tangent| friction.dot(tangent)));
            ContactConstraintPoint {
                normal_part: ContactNormalPart::generate(
                    mass,
                    &i1,
                    &i2,
                    anchor1,
                    anchor2,
                    normal,
                    Some(push),
                    softness,
                ),
                tangent_part: (manifold.friction > 0.0).then(|| {
                    ContactTangentPart::generate(
                        mass,
                        &i1,
                        &i2,
                        anchor1,
                        anchor2,
                        tangents,
                        Some(friction),
                    )
                }),
                anchor1,
                anchor2,
                normal_speed,
                initial_separation: -penetration - (anchor2 - anchor1).dot(normal),
            }
        },
    );
    ContactConstraint {
        body1: Entity::PLACEHOLDER,
        body2: Entity::PLACEHOLDER,
        relative_dominance,
        friction: manifold.friction,
        restitution: manifold.restitution,
        tangent_velocity: Vec3::ZERO,
        normal,
        tangent1,
        points: points.collect(),
        contact_id: ContactId::PLACEHOLDER,
        manifold_index: 0,
    }
}

/// Takes last tick's normal and friction impulses at a point, so that no other point gets them too.
fn take_impulses(
    earlier: &mut [ContactConstraint],
    normal: Vec3,
    anchor: Vec3,
) -> Option<(f32, Vec3)> {
    earlier.iter_mut().filter(|earlier| earlier.normal.dot(normal) > 0.95).find_map(|earlier| {
        let index =
            earlier.points.iter().position(|point| point.anchor1.distance(anchor) < SAME_POINT)?;
        let (point, [u, v]) = (earlier.points.swap_remove(index), earlier.tangent_directions());
        let friction = point.tangent_part.map_or(Vec2::ZERO, |part| part.impulse);
        Some((point.normal_part.impulse, u * friction.x + v * friction.y))
    })
}

impl Constraints {
    /// Takes each constraint's bodies into its space, acts, and takes the change in velocity back.
    fn apply(
        &mut self,
        bodies: &mut Bodies,
        act: impl Fn(&mut ContactConstraint, [&mut SolverBody; 2], [&SolverBodyInertia; 2]),
    ) {
        for Constraint { parties, inner, .. } in &mut self.all {
            let before = parties.each_ref().map(|party| {
                let real = party.body.and_then(|body| bodies.get(body).ok());
                party.frame.solver_body(real.unwrap_or(&SolverBody::DUMMY), self.elapsed)
            });
            let mut after = before.clone();
            act(inner, after.each_mut(), parties.each_ref().map(|party| &party.inertia));
            for ((party, before), after) in parties.iter().zip(before).zip(after) {
                if let Some(mut real) = party.body.and_then(|body| bodies.get_mut(body).ok()) {
                    let locks = real.flags.locked_axes();
                    let free =
                        |locked: [bool; 3], change| Vec3::select(locked.into(), Vec3::ZERO, change);
                    let locked = [
                        locks.is_translation_x_locked(),
                        locks.is_translation_y_locked(),
                        locks.is_translation_z_locked(),
                    ];
                    real.linear_velocity += free(
                        locked,
                        party.back.mapping.velocity(after.linear_velocity - before.linear_velocity),
                    );
                    real.angular_velocity += party
                        .back
                        .mapping
                        .direction(after.angular_velocity - before.angular_velocity);
                }
            }
        }
    }

    fn solve(&mut self, bodies: &mut Bodies, substep: f32, use_bias: bool, max_push: f32) {
        self.apply(bodies, |constraint, [a, b], [ia, ib]| {
            constraint.solve(a, b, ia, ib, substep, use_bias, max_push)
        });
    }
}

pub(in crate::physics) fn warm_start(
    mut constraints: ResMut<Constraints>,
    mut bodies: Bodies,
    config: Res<SolverConfig>,
) {
    constraints.apply(&mut bodies, |constraint, [a, b], [ia, ib]| {
        constraint.warm_start(a, b, ia, ib, config.warm_start_coefficient)
    });
}

pub(in crate::physics) fn solve(
    mut constraints: ResMut<Constraints>,
    mut bodies: Bodies,
    (config, unit, time): (Res<SolverConfig>, Res<PhysicsLengthUnit>, Res<Time>),
) {
    constraints.solve(
        &mut bodies,
        time.delta_secs(),
        true,
        config.max_overlap_solve_speed * unit.0,
    );
}

/// Runs after positions have been integrated.
pub(in crate::physics) fn relax(
    mut constraints: ResMut<Constraints>,
    mut bodies: Bodies,
    time: Res<Time>,
) {
    constraints.elapsed += time.delta_secs();
    constraints.solve(&mut bodies, time.delta_secs(), false, 0.0);
}

pub(in crate::physics) fn bounce(
    mut constraints: ResMut<Constraints>,
    mut bodies: Bodies,
    (config, unit): (Res<SolverConfig>, Res<PhysicsLengthUnit>),
) {
    constraints.apply(&mut bodies, |constraint, [a, b], [ia, ib]| {
        if constraint.restitution > 0.0 {
            constraint.apply_restitution(a, b, ia, ib, config.restitution_threshold * unit.0);
        }
    });
}
