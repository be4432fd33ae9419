//! Makes Avian's collision events tell the truth about half-way bodies: none for the wall that a
//! portal is on, and one for what is touched beyond it.

use std::collections::BTreeMap;

use avian3d::{dynamics::solver::islands::WakeBody, prelude::*};
use bevy::prelude::*;

use super::{Contacts, sorted};

#[derive(Resource, Default)]
pub(in crate::physics) struct Reports {
    /// What the game has been told of the pairs about which Avian's word does not count.
    told: BTreeMap<[Entity; 2], bool>,
    /// While the narrow phase runs, the game's queues are kept here. Otherwise these are empty.
    starts: Messages<CollisionStart>,
    ends: Messages<CollisionEnd>,
}

pub(in crate::physics) fn hold_back(
    mut reports: ResMut<Reports>,
    mut starts: ResMut<Messages<CollisionStart>>,
    mut ends: ResMut<Messages<CollisionEnd>>,
) {
    std::mem::swap(&mut reports.starts, &mut starts);
    std::mem::swap(&mut reports.ends, &mut ends);
}

pub(in crate::physics) fn report(
    mut commands: Commands,
    mut reports: ResMut<Reports>,
    (mut starts, mut ends): (ResMut<Messages<CollisionStart>>, ResMut<Messages<CollisionEnd>>),
    contacts: Res<Contacts>,
    graph: Res<ContactGraph>,
    mut colliders: Query<(
        Option<&ColliderOf>,
        Has<CollisionEventsEnabled>,
        Option<&mut CollidingEntities>,
    )>,
    sleepers: Query<(), With<Sleeping>>,
) {
    let Reports { told, starts: fresh_starts, ends: fresh_ends } = &mut *reports;
    std::mem::swap(fresh_starts, &mut starts);
    std::mem::swap(fresh_ends, &mut ends);
    let avian_says =
        |[a, b]: [Entity; 2]| graph.get(a, b).is_some_and(|(_, pair)| pair.is_touching());

    // Of a pair that is taken over now, the game knows what Avian said before this tick.
    let mut is_passed_on = |pair, was_touching| {
        let pair = sorted(pair);
        if contacts.touching.contains_key(&pair) {
            told.entry(pair).or_insert(was_touching);
        }
        !told.contains_key(&pair)
    };
    starts.write_batch(
        fresh_starts
            .drain()
            .filter(|start| is_passed_on([start.collider1, start.collider2], false)),
    );
    ends.write_batch(
        fresh_ends.drain().filter(|end| is_passed_on([end.collider1, end.collider2], true)),
    );
    for &pair in contacts.touching.keys() {
        let announced = |(edge, pair): (&ContactEdge, &ContactPair)| {
            edge.events_enabled() && pair.is_touching()
        };
        told.entry(pair).or_insert_with(|| graph.get(pair[0], pair[1]).is_some_and(announced));
    }

    told.retain(|&pair, told| {
        let touches = contacts.touching.get(&pair).copied().unwrap_or_else(|| avian_says(pair));
        let [collider1, collider2] = pair;
        for (own, other) in [(collider1, collider2), (collider2, collider1)] {
            if let Ok((.., Some(mut colliding))) = colliders.get_mut(own)
                && colliding.contains(&other) != touches
            {
                _ = if touches { colliding.insert(other) } else { colliding.remove(&other) };
            }
        }
        if std::mem::replace(told, touches) != touches {
            let [(body1, wants1), (body2, wants2)] = pair.map(|collider| {
                colliders
                    .get(collider)
                    .map_or((None, false), |(of, wants, _)| (of.map(|of| of.body), wants))
            });
            match touches {
                _ if !wants1 && !wants2 => {}
                true => _ = starts.write(CollisionStart { collider1, collider2, body1, body2 }),
                false => _ = ends.write(CollisionEnd { collider1, collider2, body1, body2 }),
            }
            // Avian's islands do not reach through portals.
            for body in [body1, body2].into_iter().flatten().filter(|&body| sleepers.contains(body))
            {
                commands.queue_silenced(WakeBody(body));
            }
        }
        contacts.touching.contains_key(&pair)
    });
}
