//! The contacts of half-way bodies. Avian's own are trimmed to the near side; those on the far side
//! and with the rim are found here and solved alongside Avian's.

pub(super) mod events;
pub(super) mod rim;
mod scene;
pub(super) mod solver;
mod trim;

use std::collections::BTreeMap;

use avian3d::{
    dynamics::solver::joint_graph::JointGraph, parry::query::intersection_test, prelude::*,
};
use bevy::prelude::*;
use doorway_core::Opening;
use rim::Rim;
use scene::{Other, PartItem, Scene};

use super::{
    frame::Frame,
    presence::Presence,
    shapes::{FLUSH, Solid, WallStandIns},
};

/// This tick's findings.
#[derive(Resource, Default)]
pub(super) struct Contacts {
    /// Whether each pair of colliders that involves a half-way body really touches, on any side.
    touching: BTreeMap<[Entity; 2], bool>,
    to_solve: Vec<Contact>,
    /// The collider that each half-way body's rim stands for.
    walls: BTreeMap<Entity, Entity>,
}

/// A manifold between a presence and something else, in that presence's space.
struct Contact {
    key: ContactKey,
    sides: [Side; 2],
    /// Its anchors are relative to the centres of mass.
    manifold: ContactManifold,
}

/// Stays the same from tick to tick: the body's collider, the other collider or the portal, and the
/// portal that the presence comes out of or the side of the rim.
type ContactKey = (Entity, Entity, u64);

struct Side {
    /// A rim has none.
    body: Option<Entity>,
    frame: Frame,
}

/// Sensors have no contact points worth trusting, so their overlap is tested anew.
fn overlaps(presence: &Presence, solid: &Solid, other: &Solid, openings: &[&Opening]) -> bool {
    let pieces = other.pieces(&presence.region(0.0, 0.0), openings);
    pieces.iter().any(|piece| {
        intersection_test(&solid.pose, solid.raw(), &piece.pose, piece.raw()) == Ok(true)
    })
}

fn sorted(mut pair: [Entity; 2]) -> [Entity; 2] {
    pair.sort();
    pair
}

/// Drops the points of Avian's contacts that lie behind a portal. Their manifolds have to stay.
pub(super) fn trim_contacts(
    mut contacts: ResMut<Contacts>,
    mut graph: ResMut<ContactGraph>,
    scene: Scene,
) {
    let Contacts { touching, walls, .. } = &mut *contacts;
    touching.clear();
    walls.clear();
    for (&body, presences) in scene.half_way.iter() {
        let own = &presences[0];
        for (collider, solid) in &own.colliders {
            let pairs = graph.contact_pairs_with(*collider).filter(|pair| pair.is_touching());
            for id in pairs.map(|pair| pair.contact_id).collect::<Vec<_>>() {
                let Some((_, pair)) = graph.get_mut_by_id(id) else { continue };
                let (other, sign) = if pair.collider1 == *collider {
                    (pair.collider2, -1.0)
                } else {
                    (pair.collider1, 1.0)
                };
                let Ok([own_part, part]) = scene.parts.get_many([*collider, other]) else {
                    continue;
                };
                let other = scene.other(&part);
                // Two bodies that reach into one portal touch behind it just as they would beyond it.
                let shared = scene.departures(other.body);
                let own_only = own
                    .departures
                    .iter()
                    .filter(|passage| shared.iter().all(|shared| shared.entry != passage.entry));
                let openings: Vec<_> = own_only.map(|passage| passage.entry_opening()).collect();

                let touches = match own_part.is_sensor || part.is_sensor {
                    true => overlaps(own, solid, &other.solid, &openings),
                    false => {
                        let is_flush = |manifold: &ContactManifold| {
                            let on_other = |point: &ContactPoint| {
                                point.point + sign * manifold.normal * point.penetration / 2.0
                            };
                            manifold.points.iter().any(|point| {
                                openings
                                    .iter()
                                    .any(|entry| entry.distance(on_other(point)).abs() <= FLUSH)
                            }) && openings
                                .iter()
                                .any(|entry| (sign * manifold.normal).dot(entry.normal()) > 0.9)
                        };
                        if !other.is_dynamic && pair.manifolds.iter().any(is_flush) {
                            walls.insert(body, part.entity);
                        }
                        scene.trim(&mut pair.manifolds, sign, own, &other, &openings)
                    }
                };
                *touching.entry(sorted([*collider, part.entity])).or_insert(true) &= touches;
            }
        }
    }
}

pub(super) fn find_contacts(
    mut contacts: ResMut<Contacts>,
    scene: Scene,
    space: SpatialQuery,
    joints: Res<JointGraph>,
    mut shown: ResMut<WallStandIns>,
) {
    contacts.to_solve.clear();
    shown.rims.clear();
    for (&body, presences) in scene.half_way.iter() {
        let Ok(motion) = scene.bodies.get(body) else { continue };
        for presence in presences {
            // Swept collision detection is off for a half-way body, so these contacts replace it.
            if presence.arrival.is_some() || motion.has_ccd {
                let region = presence.region(scene.time.delta_secs(), 0.0);
                let mut near = space.aabb_intersections_with_aabb(ColliderAabb::from_min_max(
                    region.mins,
                    region.maxs,
                ));
                near.sort();
                let may_collide = |part: &PartItem| {
                    part.of.is_none_or(|of| {
                        of.body != body
                            && !joints
                                .joints_between(body, of.body)
                                .any(|joint| joint.collision_disabled)
                    })
                };
                for part in scene.parts.iter_many(near).filter(may_collide) {
                    contacts.add_with_collider(&scene, body, presence, &part);
                }
            }
            if motion.kind.is_dynamic() {
                contacts.add_with_rims(&scene, body, presence, &mut shown.rims);
            }
        }
    }
}

impl Contacts {
    fn add_with_collider(
        &mut self,
        scene: &Scene,
        body: Entity,
        presence: &Presence,
        part: &PartItem,
    ) {
        let other = scene.other(part);
        let its_entries =
            scene.departures(other.body).iter().map(|passage| passage.entry_opening());
        let openings: Vec<_> = presence.openings().chain(its_entries).collect();
        for (collider, solid) in &presence.colliders {
            let Some(own) = scene
                .parts
                .get(*collider)
                .ok()
                .filter(|own| own.layers.interacts_with(*part.layers))
            else {
                continue;
            };
            let touches = if own.is_sensor || part.is_sensor || other.body.is_none() {
                overlaps(presence, solid, &other.solid, &openings)
            } else {
                let mut manifolds =
                    scene.manifolds(presence, solid, &other, [*collider, part.entity]);
                manifolds.extend(scene.impacts(presence, solid, &other, [*collider, part.entity]));
                let touches = scene.trim(&mut manifolds, -1.0, presence, &other, &openings);
                let exit = presence.arrival.as_ref().map_or(0, |arrival| arrival.exit.to_bits());
                self.add(manifolds, (*collider, part.entity, exit), body, presence, || Side {
                    body: other.body,
                    frame: default(),
                });
                touches
            };
            *self.touching.entry(sorted([*collider, part.entity])).or_default() |= touches;
        }
    }

    fn add_with_rims(
        &mut self,
        scene: &Scene,
        body: Entity,
        presence: &Presence,
        plates: &mut Vec<Solid>,
    ) {
        let (tick, wall) = (scene.time.delta_secs(), self.walls.get(&body).copied());
        for passage in &presence.departures {
            let entry = passage.entry_opening();
            let (velocity, spin) =
                (entry.displacement(presence.centre) / tick, entry.turn() / tick);
            let frame = Frame { linear_drift: velocity, angular_drift: spin, ..default() };
            for rim in Rim::near(entry, presence, tick, 0.0) {
                plates.push(rim.solid.clone());
                let other = Other {
                    body: None,
                    solid: rim.solid.clone(),
                    is_dynamic: false,
                    centre: presence.centre,
                    velocity,
                    spin,
                };
                for (collider, solid) in &presence.colliders {
                    if scene.parts.get(*collider).is_ok_and(|part| part.is_sensor) {
                        continue;
                    }
                    let mut manifolds = scene.manifolds(
                        presence,
                        solid,
                        &other,
                        [*collider, wall.unwrap_or(passage.entry)],
                    );
                    manifolds.retain(|manifold| {
                        rim.is_touched(
                            entry,
                            manifold,
                            solid,
                            (presence.velocity - velocity) * tick,
                        )
                    });
                    if let Some(wall) = wall.filter(|_| !manifolds.is_empty()) {
                        self.touching.insert(sorted([*collider, wall]), true);
                    }
                    self.add(
                        manifolds,
                        (*collider, passage.entry, rim.side as u64),
                        body,
                        presence,
                        || Side { body: None, frame },
                    );
                }
            }
        }
    }

    fn add(
        &mut self,
        manifolds: Vec<ContactManifold>,
        key: ContactKey,
        body: Entity,
        presence: &Presence,
        other: impl Fn() -> Side,
    ) {
        for mut manifold in manifolds.into_iter().filter(|manifold| !manifold.points.is_empty()) {
            if manifold.points.len() > 4 {
                manifold.prune_points();
            }
            self.to_solve.push(Contact {
                key,
                sides: [Side { body: Some(body), frame: presence.frame }, other()],
                manifold,
            });
        }
    }
}
