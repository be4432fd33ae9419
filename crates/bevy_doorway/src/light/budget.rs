//! Finds the beams that cameras can see, and lets the ones that matter most shine.

use bevy::{camera::primitives::Frustum, prelude::*};
use doorway_core::Vantage;

use super::{
    NoPortalLight,
    beam::{Beam, SUN_REACH, Source},
};
use crate::{
    portal::Portals,
    proxy::PortalProxy,
    view::{PortalQuality, PortalViews},
};

/// How long a beam takes to fade as it leaves or enters the budget.
const FADE_SECONDS: f32 = 0.4;
/// A beam that shines keeps its place unless another matters this many times more.
const LOYALTY: f32 = 1.5;

/// The beams of light through portals in this frame.
#[derive(Resource, Default)]
pub struct Beams {
    /// Each that can be seen, and its share of its full brightness.
    seen: Vec<(Beam, f32)>,
}

impl Beams {
    /// Each beam that shines: its light, and its share of its full brightness.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, f32)> {
        self.shining().map(|(beam, strength)| (beam.source.entity, strength))
    }

    pub(super) fn shining(&self) -> impl Iterator<Item = (&Beam, f32)> {
        self.seen
            .iter()
            .filter(|(_, strength)| *strength > 0.0)
            .map(|(beam, strength)| (beam, *strength))
    }
}

impl Beam {
    pub(super) fn key(&self) -> (Entity, smallvec::SmallVec<[Entity; 2]>) {
        (self.source.entity, self.passages.iter().map(|passage| passage.entry).collect())
    }
}

pub(super) fn choose_beams(
    mut beams: ResMut<Beams>,
    lights: Query<
        (
            Entity,
            &GlobalTransform,
            &InheritedVisibility,
            AnyOf<(&PointLight, &SpotLight, &DirectionalLight)>,
        ),
        (Without<NoPortalLight>, Without<PortalProxy>),
    >,
    cameras: Query<(&Camera, &GlobalTransform, &Frustum, &PortalViews), Without<PortalProxy>>,
    opted_out: Query<(), With<NoPortalLight>>,
    (portals, quality, time): (Res<Portals>, Res<PortalQuality>, Res<Time<Real>>),
) {
    let earlier: bevy::platform::collections::HashMap<_, _> =
        beams.seen.drain(..).map(|(beam, strength)| (beam.key(), strength)).collect();
    if portals.passages().is_empty() || quality.max_beams == 0 || quality.max_beam_hops == 0 {
        return;
    }
    let mut eyes = Vec::new();
    for (_, pose, frustum, views) in cameras.iter().filter(|(camera, ..)| camera.is_active) {
        eyes.push((
            pose.translation(),
            std::array::from_fn::<_, 5, _>(|side| frustum.half_spaces[side].normal_d()),
        ));
        eyes.extend(
            views
                .tree()
                .views
                .iter()
                .map(|view| (view.world_from_view.translation.into(), view.frustum)),
        );
    }

    let mut found = Vec::new();
    let mut add = |source: &Source, vantages: Vec<Vantage<Entity>>| {
        let is_open = |vantage: &&Vantage<Entity>| {
            let mut chain = vantage.passages.iter();
            chain.all(|way| {
                !way.is_mirror() && !opted_out.contains(way.entry) && !opted_out.contains(way.exit)
            })
        };
        for beam in vantages.iter().filter(is_open).filter_map(|vantage| Beam::new(source, vantage))
        {
            let hull = beam.hull();
            let is_in = |planes: &[Vec4; 5]| {
                planes
                    .iter()
                    .all(|plane| hull.iter().any(|point| plane.dot(point.extend(1.0)) >= 0.0))
            };
            let seers = eyes.iter().filter(|(_, planes)| is_in(planes));
            let importance = seers.map(|&(eye, _)| beam.importance(eye)).reduce(f32::max);
            let strength = earlier.get(&beam.key()).copied();
            let loyalty =
                if strength.is_some_and(|strength| strength > 0.0) { LOYALTY } else { 1.0 };
            found.extend(
                importance
                    .filter(|importance| importance.is_finite())
                    .map(|importance| (importance * loyalty, strength, beam)),
            );
        }
    };
    for (entity, pose, _, (point, spot, sun)) in
        lights.iter().filter(|(_, _, visible, _)| visible.get())
    {
        let lamps = point
            .map(|light| Source::point(entity, pose, light))
            .or(spot.map(|light| Source::spot(entity, pose, light)));
        if let Some(lamp) = lamps.filter(|lamp| {
            portals.near(lamp.position - lamp.reach, lamp.position + lamp.reach).next().is_some()
        }) {
            add(&lamp, portals.vantages(lamp.position, lamp.reach, quality.max_beam_hops));
        }
        // A sun without shadows shines in every room already.
        let Some(sun) = sun.filter(|sun| sun.shadow_maps_enabled) else { continue };
        let is_near =
            |place: Vec3| eyes.iter().any(|(eye, _)| eye.distance(place) < 2.0 * SUN_REACH);
        for first in
            portals.passages().iter().filter(|first| is_near(first.exit_opening().centre()))
        {
            let source = Source::sun(entity, pose, sun, first.entry_opening());
            add(
                &source,
                portals.vantages_through(
                    first,
                    source.position,
                    source.reach,
                    quality.max_beam_hops,
                ),
            );
        }
    }

    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    let fade = time.delta_secs() / FADE_SECONDS;
    for (rank, (_, strength, beam)) in found.into_iter().enumerate() {
        // One that has just come into view, or into being, has nothing to fade from.
        let goal = f32::from(rank < quality.max_beams);
        let strength =
            strength.map_or(goal, |strength| strength + (goal - strength).clamp(-fade, fade));
        beams.seen.push((beam, strength));
    }
}
