//! Spatial sound passes through portals.
//!
//! Every emitter with [`PlaybackSettings::spatial`] is heard by way of portals as well as directly.
//! Its [`SoundPaths`] say how, also where there is no sound device, so other audio engines can use
//! them: add that component to an emitter of your own.

use bevy::{audio::DefaultSpatialScale, prelude::*};
use doorway_core::{Route, Routes};

use crate::{DoorwaySystems, portal::Portals, travel::Eye};

/// Makes Bevy's spatial audio pass through portals.
#[derive(Default)]
pub struct PortalAudioPlugin;

impl Plugin for PortalAudioPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<Earshot>()
            .init_resource::<Earshot>()
            .register_required_components::<SpatialListener, Eye>()
            .add_observer(adopt_emitter)
            .add_systems(PostUpdate, find_paths.after(DoorwaySystems::Eyes))
            // Bevy has moved each sink to its emitter by now.
            .add_systems(Last, move_sinks.run_if(resource_exists::<DefaultSpatialScale>));
    }
}

/// How far sound goes through portals.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Resource, Default, Clone, Debug, PartialEq)]
pub struct Earshot {
    /// Sound passes no portal that is farther from the listener than this many metres. The default
    /// is 100.
    pub range: f32,
    /// It passes at most this many portals. The default is 3.
    pub hops: usize,
}

impl Default for Earshot {
    fn default() -> Self {
        Self { range: 100.0, hops: 3 }
    }
}

/// The ways from the [`SpatialListener`] to this emitter.
#[derive(Component, Clone, Debug, Default)]
#[require(Transform)]
pub struct SoundPaths {
    /// The direct way first, then the shortest through each chain of portals.
    pub routes: Vec<Route>,
    /// Where one emitter sounds like all those ways together.
    pub heard_from: Vec3,
}

fn adopt_emitter(
    inserted: On<Insert, PlaybackSettings>,
    settings: Query<&PlaybackSettings>,
    mut commands: Commands,
) {
    if settings.get(inserted.entity).is_ok_and(|settings| settings.spatial) {
        commands.entity(inserted.entity).try_insert_if_new(SoundPaths::default());
    }
}

fn find_paths(
    mut emitters: Query<(&GlobalTransform, &mut SoundPaths)>,
    listeners: Query<&GlobalTransform, With<SpatialListener>>,
    (portals, earshot): (Res<Portals>, Res<Earshot>),
    mut known: Local<Option<(Vec3, Routes)>>,
) {
    known.take_if(|_| portals.is_changed() || earshot.is_changed());
    if emitters.is_empty() {
        return;
    }
    // Bevy listens with the first, or from the origin.
    let ear = listeners.iter().next().map_or(Vec3::ZERO, GlobalTransform::translation);
    known.take_if(|(from, _)| *from != ear);
    let (_, routes) =
        &*known.get_or_insert_with(|| (ear, portals.routes(ear, earshot.range, earshot.hops)));
    emitters.par_iter_mut().for_each(|(pose, mut paths)| {
        paths.routes.clear();
        paths.routes.extend(routes.to(pose.translation()));
        paths.heard_from = blend(ear, &paths.routes);
    });
}

/// Bevy's amplitude falls with the square of distance, and the ways add up by their power.
fn blend(ear: Vec3, routes: &[Route]) -> Vec3 {
    let shortest = routes.iter().map(|route| route.length).fold(f32::MAX, f32::min);
    let power = |route: &Route| {
        if route.length > shortest { (shortest / route.length).powi(4) } else { 1.0 }
    };
    let direction: Vec3 =
        routes.iter().map(|route| (route.position - ear).normalize_or_zero() * power(route)).sum();
    ear + direction.normalize_or(Vec3::Y) * shortest
        / routes.iter().map(power).sum::<f32>().powf(0.25)
}

fn move_sinks(
    sinks: Query<(&SpatialAudioSink, &SoundPaths, &PlaybackSettings)>,
    usual: Res<DefaultSpatialScale>,
) {
    for (sink, paths, settings) in sinks.iter().filter(|(_, paths, _)| !paths.routes.is_empty()) {
        sink.set_emitter_position(paths.heard_from * settings.spatial_scale.unwrap_or(usual.0).0);
    }
}
