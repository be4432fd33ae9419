//! One line of JSON a frame, for scripts.

use std::{
    collections::BTreeMap,
    fs::File,
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use bevy_doorway::{physics::SIZE_LIMITS, prelude::*};
use serde::Serialize;

use crate::{
    bots::guard::Shot,
    error::Error,
    level::{lasers::Laser, switches::Switch},
    player::{Player, gun::Misfire},
};

/// Puts an entity in the trace's `nodes`, under its name.
#[derive(Component, Default)]
pub struct Traced;

#[derive(Resource)]
pub struct Trace {
    path: PathBuf,
    file: File,
    crossings: Vec<Crossing>,
    /// The product of the scales of all the portals that a node has crossed.
    scales: EntityHashMap<f32>,
}

#[derive(Serialize)]
struct Line {
    frame: u32,
    frame_ms: f64,
    views: usize,
    nodes: BTreeMap<String, Node>,
    crossings: Vec<Crossing>,
    lasers: BTreeMap<String, Beam>,
    switches: BTreeMap<String, bool>,
    misfires: Vec<String>,
    shots: BTreeMap<String, Beam>,
    bots: BTreeMap<String, String>,
}

#[derive(Serialize)]
struct Beam {
    hit: Option<String>,
    distance: f32,
    hops: usize,
    cut_short: bool,
}

#[derive(Serialize)]
struct Node {
    position: Vec3,
    rotation: Quat,
    velocity: Vec3,
    scale: f32,
}

#[derive(Serialize)]
struct Crossing {
    node: String,
    from: String,
    to: String,
}

impl Trace {
    pub fn add_to(app: &mut App, path: &Path) -> Result<(), Error> {
        let file = File::create(path).map_err(Error::in_file(path))?;
        app.insert_resource(Self {
            path: path.to_owned(),
            file,
            crossings: default(),
            scales: default(),
        })
        .add_observer(note_crossing);
        Ok(())
    }

    /// Writes the frame that has just run, if there is a trace.
    pub fn write(world: &mut World, frame: u32, time: Duration) -> Result<(), Error> {
        world
            .run_system_cached_with(write_line, (frame, time))
            .map_or(Ok(()), |written: Written| written.0)
    }
}

/// Keeps Bevy from handling the error as the system's own.
struct Written(Result<(), Error>);

fn note_crossing(
    crossed: On<Crossed>,
    mut trace: ResMut<Trace>,
    names: Query<NameOrEntity>,
    bodies: Query<(), With<RigidBody>>,
) {
    let [node, from, to] = [crossed.entity, crossed.entry, crossed.exit]
        .map(|entity| names.get(entity).map(|name| name.to_string()).unwrap_or_default());
    trace.crossings.push(Crossing { node, from, to });
    let scale = trace.scales.entry(crossed.entity).or_insert(1.0);
    *scale *= crossed.mapping.scale();
    if bodies.contains(crossed.entity) {
        *scale = scale.clamp(*SIZE_LIMITS.start(), *SIZE_LIMITS.end());
    }
}

fn write_line(
    In((frame, time)): In<(u32, Duration)>,
    mut trace: If<ResMut<Trace>>,
    views: Query<&PortalViews>,
    (lasers, switches, names): (
        Query<(NameOrEntity, &Laser)>,
        Query<(&Name, &Switch)>,
        Query<NameOrEntity>,
    ),
    (mut misfires, mut shots): (MessageReader<Misfire>, MessageReader<Shot>),
    bots: Query<(NameOrEntity, &bevy_landmass::AgentState)>,
    nodes: Query<
        (Entity, &Name, &GlobalTransform, Option<(&Position, &Rotation)>, &LinearVelocity),
        With<Traced>,
    >,
) -> Written {
    // The player keeps its name, and the order of the others does not change.
    let nodes = nodes
        .iter()
        .sort_by_key::<(Entity, Has<Player>), _>(|&(entity, is_player)| {
            (!is_player, entity.index())
        })
        .map(|(entity, name, shown, physical, velocity)| {
            let (position, rotation) =
                physical.map_or((shown.translation(), shown.rotation()), |(p, r)| (p.0, r.0));
            let scale = trace.scales.get(&entity).copied().unwrap_or(1.0);
            (name.to_string(), Node { position, rotation, velocity: velocity.0, scale })
        });
    let beam = |path: &RayPath| Beam {
        hit: path.hit.and_then(|hit| names.get(hit.entity).ok()).map(|name| name.to_string()),
        distance: path.distance,
        hops: path.hops(),
        cut_short: path.was_cut_short,
    };
    let beams = lasers
        .iter()
        .sort_by_key::<Entity, _>(|laser| laser.index())
        .map(|(name, Laser(path))| (name.to_string(), beam(path)));
    let line = Line {
        frame,
        frame_ms: time.as_secs_f64() * 1e3,
        views: views.iter().map(PortalViews::count).sum(),
        nodes: by_name(nodes),
        crossings: std::mem::take(&mut trace.crossings),
        lasers: by_name(beams),
        switches: switches.iter().map(|(name, switch)| (name.to_string(), switch.is_on)).collect(),
        misfires: misfires.read().map(|misfire| misfire.0.clone()).collect(),
        shots: by_name(
            shots
                .read()
                .filter_map(|shot| Some((names.get(shot.by).ok()?.to_string(), beam(&shot.path)))),
        ),
        bots: by_name(
            bots.iter()
                .sort_by_key::<Entity, _>(|bot| bot.index())
                .map(|(name, state)| (name.to_string(), format!("{state:?}"))),
        ),
    };
    let Trace { path, file, .. } = &mut **trace;
    let json = serde_json::to_string(&line).map_err(std::io::Error::from);
    Written(
        json.and_then(|json| file.write_all((json + "\n").as_bytes()))
            .map_err(Error::in_file(path)),
    )
}

/// A name that is taken gets a number, as in `Crate (2)`.
fn by_name<T>(entries: impl Iterator<Item = (String, T)>) -> BTreeMap<String, T> {
    let mut counts = BTreeMap::new();
    let number = |(name, entry): (String, T)| match *counts
        .entry(name.clone())
        .and_modify(|count| *count += 1)
        .or_insert(1)
    {
        1 => (name, entry),
        count => (format!("{name} ({count})"), entry),
    };
    entries.map(number).collect()
}
