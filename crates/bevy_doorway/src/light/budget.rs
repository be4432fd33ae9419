//! Finds the beams that cameras can see, and lets the ones that matter most shine.

use std::sync::Arc;

use bevy::{platform::collections::HashMap, prelude::*};
use smallvec::SmallVec;

use super::{
    NoPortalLight,
    beam::{Beam, SUN_REACH, Source},
    catalogue::Catalogue,
};
use crate::{
    backstage::{lookouts::Lookouts, proxy::PortalProxy, quality::PortalQuality},
    portal::Portals,
};

/// How long a beam takes to fade as it leaves or enters the budget.
const FADE_SECONDS: f32 = 0.4;
/// A beam that shines keeps its place unless another matters this many times more.
const LOYALTY: f32 = 1.5;

/// The beams of light through portals in this frame.
#[derive(Resource, Default)]
pub struct Beams {
    /// Each that can be seen, and its share of its full brightness.
    seen: Vec<(Arc<Beam>, f32)>,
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
            .map(|(beam, strength)| (&**beam, *strength))
    }
}

pub(super) type Key = (Entity, SmallVec<[Entity; 4]>);

impl Beam {
    pub(super) fn key(&self) -> Key {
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
    lookouts: Res<Lookouts>,
    mut catalogue: Local<Catalogue>,
    mut earlier: Local<HashMap<Key, f32>>,
    mut found: Local<Vec<(f32, Option<f32>, Arc<Beam>)>>,
    opted_out: Query<(), With<NoPortalLight>>,
    (portals, quality, time): (Res<Portals>, Res<PortalQuality>, Res<Time<Real>>),
) {
    earlier.clear();
    earlier.extend(beams.seen.drain(..).map(|(beam, strength)| (beam.key(), strength)));
    catalogue.turn_frame(portals.is_changed() || quality.is_changed());
    if portals.passages().is_empty() || quality.max_beams == 0 || quality.max_beam_hops == 0 {
        return;
    }

    let mut add = |source: Source, first| {
        for beam in catalogue.beams(source, first, &portals, quality.max_beam_hops) {
            let seers =
                lookouts.iter().filter(|lookout| lookout.may_see(|| beam.hull.iter().copied()));
            let importance =
                seers.map(|lookout| beam.importance(lookout.pose.translation())).reduce(f32::max);
            let is_open = || {
                beam.passages
                    .iter()
                    .all(|way| !opted_out.contains(way.entry) && !opted_out.contains(way.exit))
            };
            let Some(importance) =
                importance.filter(|importance| importance.is_finite() && is_open())
            else {
                continue;
            };
            let strength = earlier.get(&beam.key()).copied();
            let loyalty =
                if strength.is_some_and(|strength| strength > 0.0) { LOYALTY } else { 1.0 };
            found.push((importance * loyalty, strength, beam.clone()));
        }
    };
    for (entity, pose, _, (point, spot, sun)) in
        lights.iter().filter(|(_, _, visible, _)| visible.get())
    {
        let lamp = point
            .map(|light| Source::point(entity, pose, light))
            .or(spot.map(|light| Source::spot(entity, pose, light)));
        let is_near = |lamp: &Source| {
            portals.near(lamp.position - lamp.reach, lamp.position + lamp.reach).next().is_some()
        };
        lamp.filter(is_near).into_iter().for_each(|lamp| add(lamp, None));

        // A sun without shadows shines in every room already.
        let Some(sun) = sun.filter(|sun| sun.shadow_maps_enabled) else { continue };
        let eyes = || lookouts.iter().map(|lookout| lookout.pose.translation());
        for (index, eye) in eyes().enumerate() {
            // Views through a row of portals stand close together.
            if eyes().take(index).all(|other| other.distance(eye) > 0.1 * SUN_REACH) {
                for first in portals.arriving_near(eye - 2.0 * SUN_REACH, eye + 2.0 * SUN_REACH) {
                    add(Source::sun(entity, pose, sun, first.entry_opening()), Some(first));
                }
            }
        }
    }

    found.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let fade = time.delta_secs() / FADE_SECONDS;
    for (rank, (_, strength, beam)) in found.drain(..).enumerate() {
        // One that has just come into view, or into being, has nothing to fade from.
        let goal = f32::from(rank < quality.max_beams);
        let strength =
            strength.map_or(goal, |strength| strength + (goal - strength).clamp(-fade, fade));
        beams.seen.push((beam, strength));
    }
}
