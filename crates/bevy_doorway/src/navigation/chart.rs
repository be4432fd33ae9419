//! Keeps a floor for each archipelago, with the portals in it.

use std::sync::Arc;

use bevy::{ecs::entity::EntityHashMap, prelude::*, transform::helper::TransformHelper};
use bevy_landmass::{
    NavMeshHandle3d,
    debug::{DebugDrawer, LineType, PointType, TriangleType, draw_archipelago_debug},
    prelude::*,
};
use doorway_core::{Floor, Leap, Passage, Stature, Step, StepKind, Way};

use super::Navigator;
use crate::portal::Portals;

/// A portal is charted again once a corner has moved this many metres.
const DRIFT: f32 = 0.03;

#[derive(Resource, Default, Deref)]
pub(super) struct Charts(EntityHashMap<Chart>);

#[derive(Default)]
pub(super) struct Chart {
    /// Landmass's own meshes.
    pub bare: Floor<Entity>,
    pub floor: Floor<Entity>,
    /// Counts the floors that there have been.
    pub edition: u32,
    /// The edition in which each entry last changed, and the latest in which all did.
    changes: EntityHashMap<u32>,
    upheaval: u32,
    ground: Ground,
    /// `None` until portals are fitted into the present meshes.
    fitted: Option<Fitted>,
}

/// What a bare floor was made from.
#[derive(Default, PartialEq)]
pub(super) struct Ground {
    /// The address of each mesh, and its pose.
    islands: Vec<(usize, GlobalTransform)>,
    forbidden_types: Vec<usize>,
}

struct Fitted {
    passages: Vec<Passage<Entity>>,
    leaps: Vec<Leap>,
    largest: Stature,
}

pub(super) fn follow_meshes(
    mut charts: ResMut<Charts>,
    archipelagos: Query<(Entity, &Archipelago3d)>,
    islands: Query<(Entity, &NavMeshHandle3d, &ArchipelagoRef3d)>,
    navigators: Query<&ArchipelagoRef3d, With<Navigator>>,
    (meshes, transforms): (Res<Assets<NavMesh3d>>, TransformHelper),
    mut ground: Local<Ground>,
) {
    let is_used = |archipelago| navigators.iter().any(|own| own.entity == archipelago);
    charts.0.retain(|&archipelago, _| archipelagos.contains(archipelago) && is_used(archipelago));
    for (entity, archipelago) in archipelagos.iter().filter(|&(entity, _)| is_used(entity)) {
        let own = islands.iter().filter(|(.., own)| own.entity == entity);
        ground.islands.clear();
        ground.islands.extend(own.filter_map(|(island, mesh, _)| {
            let address = Arc::as_ptr(&meshes.get(&mesh.0)?.nav_mesh).addr();
            Some((address, transforms.compute_global_transform(island).ok()?))
        }));
        let forbidden = archipelago.get_type_index_costs().filter(|(_, cost)| cost.is_infinite());
        ground.forbidden_types.clear();
        ground.forbidden_types.extend(forbidden.map(|(index, _)| index));

        let chart = charts.0.entry(entity).or_default();
        let mut polygons = Polygons::default();
        if chart.ground != *ground && draw_archipelago_debug(archipelago, &mut polygons).is_ok() {
            let reach = &archipelago.get_agent_options().point_sample_distance;
            let is_forbidden = |middle| {
                let sample = || archipelago.sample_point(middle, reach);
                ground
                    .forbidden_types
                    .iter()
                    .any(|&index| sample().is_ok_and(|point| point.type_index() == index))
            };
            let allowed = polygons.0.into_iter().filter(|&(middle, _)| !is_forbidden(middle));
            (chart.bare, chart.fitted) = (Floor::new(allowed.map(|(_, corners)| corners)), None);
            std::mem::swap(&mut chart.ground, &mut ground);
        }
    }
}

/// Landmass shows its meshes only to a debug drawer, as a fan round the middle of each polygon.
#[derive(Default)]
struct Polygons(Vec<(Vec3, Vec<Vec3>)>);

impl DebugDrawer<ThreeD> for Polygons {
    fn add_point(&mut self, _: PointType, _: Vec3) {}

    fn add_line(&mut self, _: LineType, _: [Vec3; 2]) {}

    fn add_triangle(&mut self, _: TriangleType, [corner, _, middle]: [Vec3; 3]) {
        match self.0.last_mut().filter(|last| last.0 == middle) {
            Some((_, corners)) => corners.push(corner),
            None => self.0.push((middle, vec![corner])),
        }
    }
}

pub(super) fn follow_portals(
    mut charts: ResMut<Charts>,
    portals: Res<Portals>,
    navigators: Query<(&Navigator, &AgentSettings, &ArchipelagoRef3d)>,
    links: Query<(&AnimationLink3d, &ArchipelagoRef3d)>,
) {
    for (&archipelago, chart) in &mut charts.0 {
        let own = navigators.iter().filter(|(.., own)| own.entity == archipelago);
        let statures = own.map(|(navigator, settings, _)| {
            navigator.stature(settings).scaled(navigator.size.recip())
        });
        let Some(largest) =
            statures.filter(|own| (own.radius * own.height).is_normal()).reduce(|a, b| Stature {
                radius: a.radius.max(b.radius),
                height: a.height.max(b.height),
            })
        else {
            continue;
        };
        let leaps = || {
            links
                .iter()
                .filter(|(_, own)| own.entity == archipelago)
                .flat_map(|(link, _)| leaps(link))
        };

        let fitted = chart
            .fitted
            .as_ref()
            .filter(|fitted| fitted.suits(largest) && fitted.leaps.iter().copied().eq(leaps()));
        if fitted.is_some_and(|fitted| {
            !portals.is_changed() || fitted.moved_by(portals.passages()) < DRIFT
        }) {
            continue;
        }
        chart.edition += 1;
        match fitted {
            Some(fitted) => {
                let changed =
                    fitted.passages.iter().filter(|&old| portals.get(old.entry) != Some(old));
                chart.changes.extend(changed.map(|old| (old.entry, chart.edition)));
                chart.changes.retain(|&entry, _| portals.get(entry).is_some());
            }
            None => chart.upheaval = chart.edition,
        }
        let fitted =
            Fitted { passages: portals.passages().to_vec(), leaps: leaps().collect(), largest };
        chart.floor = chart.bare.with_portals(&portals, largest, &fitted.leaps);
        chart.fitted = Some(fitted);
    }
}

impl Chart {
    /// Whether a way that was planned in some edition can still be walked.
    pub fn keeps(&self, way: &Way<Entity>, edition: u32, portals: &Portals) -> bool {
        let has_changed = |step: &Step<Entity>| match step.kind {
            StepKind::Gate { entry, .. } | StepKind::Drop(entry) => {
                portals.get(entry).is_none()
                    || self.changes.get(&entry).is_some_and(|&changed| changed > edition)
            }
            _ => false,
        };
        edition == self.edition || edition >= self.upheaval && !way.steps().any(has_changed)
    }
}

fn leaps(link: &AnimationLink3d) -> impl Iterator<Item = Leap> + use<> {
    let [start, end] = [link.start_edge, link.end_edge].map(|(a, b)| a.midpoint(b));
    let leap = |(from, to)| Leap { from, to, cost: link.cost, kind: link.kind };
    [(start, end), (end, start)].map(leap).into_iter().take(1 + usize::from(link.bidirectional))
}

impl Fitted {
    fn suits(&self, largest: Stature) -> bool {
        (self.largest.radius - largest.radius).abs() + (self.largest.height - largest.height).abs()
            < 1e-3
    }

    /// How far the corner that has moved farthest has moved.
    fn moved_by(&self, passages: &[Passage<Entity>]) -> f32 {
        let ends = |passage: &Passage<Entity>| {
            (passage.entry, passage.exit, passage.entry_opening().aperture().corners().len())
        };
        if !self.passages.iter().map(ends).eq(passages.iter().map(ends)) {
            return f32::INFINITY;
        }
        corners(&self.passages)
            .zip(corners(passages))
            .map(|(then, now)| then.distance(now))
            .fold(0.0, f32::max)
    }
}

fn corners(passages: &[Passage<Entity>]) -> impl Iterator<Item = Vec3> {
    passages.iter().flat_map(|passage| {
        passage.entry_opening().corners().chain(passage.exit_opening().corners())
    })
}
