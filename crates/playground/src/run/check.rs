//! Lists a level's portals, and warns of what would break the illusion.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_doorway::{
    geometry::{Opening, Passage},
    prelude::*,
};
use doorway_offscreen::Offscreen;

use crate::{
    error::Error,
    level::{Level, Progress},
    options::Options,
};

/// Ends may differ by this share of their size.
const SAME_SHAPE: f32 = 0.01;
/// Floors may differ by this many metres.
const SAME_HEIGHT: f32 = 0.02;
/// A floor is looked for this many metres in front of a portal, and as far below its sill.
const DOORSTEP: f32 = 0.3;
/// An exit needs this share of its smaller side free in front of it, up to the metres of a walker's width.
const ELBOW_ROOM: (f32, f32) = (0.5, 0.6);

pub(super) fn run(level: Level, options: Options) -> Result<(), Error> {
    let mut app = super::headless::start(level, options, false)?.0;
    let outcome = loop {
        match app.world().resource::<Progress>().is_ready() {
            Ok(false) => app.frame(),
            outcome => break outcome,
        }
    };
    // Physics finds its colliders in its first ticks.
    super::headless::let_time_run(&mut app);
    (0..2).for_each(|_| app.frame());
    _ = app.world_mut().run_system_cached(print_report);
    outcome.map(drop)
}

fn print_report(
    all: Query<(Entity, NameOrEntity, Option<&LeadsToNamed>), With<Portal>>,
    names: Query<NameOrEntity>,
    portals: Res<Portals>,
    (space, bodies, owners): (SpatialQuery, Query<&RigidBody>, Query<&ColliderOf>),
) {
    let name = |entity| {
        format!("{:?}", names.get(entity).map(|name| name.to_string()).unwrap_or_default())
    };
    let cast = |from: Vec3, direction: Vec3, reach: f32| {
        let is_fixed = |collider| {
            owners.get(collider).is_ok_and(|of| bodies.get(of.body).is_ok_and(RigidBody::is_static))
        };
        space.cast_ray_predicate(
            from,
            Dir3::new(direction).ok()?,
            reach,
            true,
            &default(),
            &is_fixed,
        )
    };
    let mut listed: Vec<_> = all
        .iter()
        .filter_map(|(portal, own, awaited)| {
            Some((own.to_string(), portal, portals.opening(portal)?, awaited))
        })
        .collect();
    listed.sort_by(|a, b| (&a.0, a.1.index()).cmp(&(&b.0, b.1.index())));

    let (mut warnings, mut exits) = (Vec::new(), bevy::ecs::entity::EntityHashSet::default());
    for &(_, portal, opening, awaited) in &listed {
        let passage = portals.get(portal);
        let link = match (passage, awaited) {
            (Some(passage), _) if passage.is_mirror() => "is a mirror".into(),
            (Some(passage), _) if passage.mapping().scale() != 1.0 => {
                format!("leads to {} at scale {:.3}", name(passage.exit), passage.mapping().scale())
            }
            (Some(passage), _) => format!("leads to {}", name(passage.exit)),
            (None, Some(exit)) => format!("waits for {:?}", exit.0),
            (None, None) => "leads nowhere".into(),
        };
        let (size, corners) = (opening.size(), opening.aperture().corners().len());
        let [centre, front, up] =
            [opening.centre(), opening.normal(), opening.rotation() * Vec3::Y].map(rounded);
        println!(
            "{} {link}: {:.3} × {:.3} m with {corners} corners, centre {centre}, front {front}, up {up}",
            name(portal),
            size.x,
            size.y
        );

        let Some(passage) = passage.filter(|passage| !passage.is_mirror()) else { continue };
        let is_new_pair = !exits.contains(&portal)
            || portals.get(passage.exit).is_none_or(|back| back.exit != portal);
        let pair = || format!("{} and {}", name(portal), name(passage.exit));
        if is_new_pair && misfit(passage) > SAME_SHAPE * size.length() {
            warnings.push(format!("{} differ in shape, by up to {:.2} m", pair(), misfit(passage)));
        }
        let step = step(passage, |from, reach| Some(cast(from, Vec3::NEG_Y, reach)?.distance));
        if let Some(step) = step.filter(|step| is_new_pair && step.abs() > SAME_HEIGHT) {
            warnings.push(format!(
                "{} have floors at different heights: a step {} of {:.2} m",
                pair(),
                if step > 0.0 { "up" } else { "down" },
                step.abs()
            ));
        }
        let exit = passage.exit_opening();
        let room = (ELBOW_ROOM.0 * exit.size().min_element()).min(ELBOW_ROOM.1);
        let starts =
            exit.corners().map(|corner| corner.lerp(exit.centre(), 0.6)).chain([exit.centre()]);
        let blocker = starts
            .filter_map(|start| cast(start + exit.normal() * 0.01, exit.normal(), room))
            .min_by(|a, b| a.distance.total_cmp(&b.distance));
        if let (true, Some(hit)) = (exits.insert(passage.exit), blocker) {
            warnings.push(format!(
                "{} is blocked by {}, {:.2} m in front of it",
                name(passage.exit),
                name(hit.entity),
                hit.distance + 0.01
            ));
        }
    }
    warnings.iter().for_each(|warning| println!("warning: {warning}"));
    println!("Portals: {}. Warnings: {}.", listed.len(), warnings.len());
}

/// To a millimetre, and without a negative zero.
fn rounded(vector: Vec3) -> String {
    format!("{:.3}", (vector * 1e3).round() / 1e3 + 0.0)
}

/// How far a corner of one end lies outside the other, in metres at the entry.
fn misfit(passage: &Passage<Entity>) -> f32 {
    let outside = |passage: &Passage<Entity>| {
        let exit = passage.exit_opening();
        let corners = passage.entry_opening().corners().map(|corner| {
            exit.rotation().inverse() * (passage.mapping().point(corner) - exit.centre())
        });
        corners
            .flat_map(|corner| {
                exit.sides().map(move |(outwards, reach)| outwards.dot(corner.xy()) - reach)
            })
            .fold(0.0, f32::max)
    };
    (outside(passage) / passage.mapping().scale()).max(outside(&passage.reversed()))
}

/// How much higher the floor is beyond a portal that can be walked into than before it.
fn step(passage: &Passage<Entity>, floor_below: impl Fn(Vec3, f32) -> Option<f32>) -> Option<f32> {
    let scale = passage.mapping().scale();
    let depth = |end: &Opening, scale: f32| {
        let is_upright = (end.rotation() * Vec3::Y).y > 0.99;
        is_upright
            .then(|| floor_below(end.centre() + end.normal() * DOORSTEP * scale, f32::MAX))
            .flatten()
            .map(|depth| depth / scale)
    };
    let (before, beyond) =
        (depth(passage.entry_opening(), 1.0)?, depth(passage.exit_opening(), scale)?);
    (before.min(beyond) < passage.entry_opening().size().y / 2.0 + DOORSTEP)
        .then_some(before - beyond)
}
