//! Agents that walk from room to room, each on to a new goal as it arrives.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_doorway::prelude::*;
use bevy_landmass::{NavMeshHandle, prelude::*};
use doorway_offscreen::Offscreen;

use crate::timing::median;

const AGENTS: usize = 500;
/// They stand in a square, and 25 of their walls have a doorway.
const ROOMS: i32 = 4;
const TICKS: usize = 640;
/// A tile's side in metres.
const TILE: f32 = 2.0;
/// With portals, rooms stand this many metres apart.
const APART: f32 = 20.0;

#[derive(Resource)]
struct Goals {
    places: Vec<Vec3>,
    random: fastrand::Rng,
    reached: usize,
}

pub fn run() {
    println!(
        "| Polygons | ms a tick, landmass | ms, with portals | ratio | goals reached | ms to relink a portal |\n|---|---|---|---|---|---|"
    );
    for side in [10, 32] {
        let mut apps = [false, true].map(|has_portals| town(side, has_portals));
        // Means and not medians, since planning comes in bursts.
        let mut totals = [0.0; 2];
        for _ in 0..TICKS {
            apps.iter_mut()
                .zip(&mut totals)
                .for_each(|(app, total)| *total += tick(app) / TICKS as f64);
        }
        let [plain, portals] = apps.each_ref().map(|app| app.world().resource::<Goals>().reached);
        let [_, app] = &mut apps;
        let passage = app.world().resource::<Portals>().passages()[0].clone();
        let relink = (0..6).map(|round| {
            let mut entry = app.world_mut().entity_mut(passage.entry);
            _ = if round % 2 == 0 {
                entry.unlink_portal()
            } else {
                entry.link_portal(passage.exit)
            };
            tick(app).max(tick(app))
        });
        let relink = median(relink.collect());
        println!(
            "| {} | {:.2} | {:.2} | {:.2}× | {plain}, {portals} | {relink:.0} |",
            app.world().resource::<Goals>().places.len(),
            totals[0],
            totals[1],
            totals[1] / totals[0]
        );
    }
}

fn tick(app: &mut App) -> f64 {
    let start = Instant::now();
    app.update();
    start.elapsed().as_secs_f64() * 1e3
}

/// Rooms of `side` by `side` tiles with pillars in them, and one tile of wall between them.
fn town(side: i32, has_portals: bool) -> App {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        TransformPlugin,
        AssetPlugin::default(),
        Landmass3dPlugin::default(),
    ))
    .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 64))
    .add_systems(FixedUpdate, walk);
    if has_portals {
        app.add_plugins(DoorwayPlugins);
    }
    app.start();
    let world = app.world_mut();
    let mut random = fastrand::Rng::with_seed(1);
    let place = |room: IVec2, tile: Vec2| {
        let flat = ((room * (side + 1)).as_vec2() + tile) * TILE
            + room.as_vec2() * APART * f32::from(has_portals);
        Vec3::new(flat.x, 0.0, flat.y)
    };
    let square =
        |count: i32| (0..count * count).map(move |index| IVec2::new(index % count, index / count));

    let mut tiles = Vec::new();
    for (room, tile) in square(ROOMS).flat_map(|room| square(side).map(move |tile| (room, tile))) {
        let is_pillar = tile % 2 == IVec2::ONE && tile.max_element() < side - 1 && random.bool();
        tiles.extend((!is_pillar).then_some((room, tile)));
    }
    let walls = square(ROOMS).flat_map(|room| [(room, IVec2::X), (room, IVec2::Y)]);
    let walls: Vec<_> = walls.filter(|&(room, way)| (room + way).max_element() < ROOMS).collect();
    let mut thresholds = Vec::new();
    for (index, &(room, way)) in walls.iter().chain(&walls[..1]).enumerate() {
        let along = if index == walls.len() { 0 } else { random.i32(2..side) };
        let tile = way * side + way.yx() * along;
        thresholds.extend((!has_portals).then_some((room, tile)));
        if has_portals {
            let inwards = Vec3::new(way.x as f32, 0.0, way.y as f32);
            let door = |room, tile: IVec2, facing: Vec3| {
                let centre =
                    place(room, tile.as_vec2() + 0.5) + facing * 0.4 * TILE + Vec3::Y * 1.25;
                (
                    Portal::rectangle(TILE + 0.6, 2.5),
                    Transform::from_translation(centre).looking_to(-facing, Vec3::Y),
                )
            };
            let exit = world.spawn(door(room + way, tile - way * (side + 1), inwards)).id();
            world.spawn(door(room, tile, -inwards)).link_portal(exit);
        }
    }

    let mut mesh = NavigationMesh3d {
        vertices: vec![],
        polygons: vec![],
        polygon_type_indices: vec![],
        height_mesh: None,
    };
    let mut known = std::collections::HashMap::new();
    for &(room, tile) in tiles.iter().chain(&thresholds) {
        let corners = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y].map(|corner| {
            let vertex = place(room, (tile + corner).as_vec2());
            *known.entry(vertex.as_ivec3()).or_insert_with(|| {
                mesh.vertices.push(vertex);
                mesh.vertices.len() - 1
            })
        });
        mesh.polygons.push(corners.into());
        mesh.polygon_type_indices.push(0);
    }
    let mesh = world
        .add_asset(NavMesh3d { nav_mesh: Arc::new(mesh.validate().expect("tiles are convex")) });
    let archipelago =
        world.spawn(Archipelago3d::new(ArchipelagoOptions::from_agent_radius(0.3))).id();
    let member = || ArchipelagoRef3d::new(archipelago);
    world.spawn(Island3dBundle {
        island: Island,
        archipelago_ref: member(),
        nav_mesh: NavMeshHandle(mesh),
    });

    let places: Vec<_> =
        tiles.iter().map(|&(room, tile)| place(room, tile.as_vec2() + 0.5)).collect();
    for &start in places.iter().step_by(places.len() / AGENTS).take(AGENTS) {
        let settings = AgentSettings { radius: 0.3, desired_speed: 3.0, max_speed: 4.0 };
        let target = AgentTarget3d::Point(places[random.usize(..places.len())]);
        let agent = Agent3dBundle { agent: default(), settings, archipelago_ref: member() };
        let mut agent = world.spawn((agent, target, Transform::from_translation(start)));
        has_portals.then(|| agent.insert(Navigator::default()));
    }
    world.insert_resource(Goals { places, random, reached: 0 });
    app
}

fn walk(
    mut agents: Query<(
        Option<&Navigator>,
        &AgentDesiredVelocity3d,
        &AgentState,
        &mut AgentTarget3d,
        &mut Transform,
        &mut Velocity3d,
    )>,
    mut goals: ResMut<Goals>,
    time: Res<Time>,
) {
    let Goals { places, random, reached } = &mut *goals;
    for (navigator, plain, &state, mut target, mut pose, mut velocity) in &mut agents {
        velocity.velocity = navigator.map_or(plain.velocity(), Navigator::velocity);
        pose.translation += velocity.velocity * time.delta_secs();
        if state == AgentState::ReachedTarget {
            *target = AgentTarget3d::Point(places[random.usize(..places.len())]);
            *reached += 1;
        }
    }
}
