use bevy::{
    diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic},
    prelude::*,
};

use super::PortalViews;
use crate::travel::Crossed;

/// The paths under which Doorway's figures appear in Bevy's diagnostics, each for one frame.
pub struct PortalDiagnostics;

impl PortalDiagnostics {
    /// The views drawn, for all cameras.
    pub const VIEWS: DiagnosticPath = DiagnosticPath::const_new("doorway/views");
    /// The pixels that those views cover. A pixel that is seen through two portals counts twice.
    pub const PIXELS: DiagnosticPath = DiagnosticPath::const_new("doorway/pixels");
    /// The crossings.
    pub const CROSSINGS: DiagnosticPath = DiagnosticPath::const_new("doorway/crossings");
}

#[derive(Resource, Default)]
struct Crossings(u32);

pub(super) fn plugin(app: &mut App) {
    for path in [PortalDiagnostics::VIEWS, PortalDiagnostics::PIXELS, PortalDiagnostics::CROSSINGS]
    {
        app.register_diagnostic(Diagnostic::new(path));
    }
    app.init_resource::<Crossings>()
        .add_observer(|_: On<Crossed>, mut crossings: ResMut<Crossings>| crossings.0 += 1)
        .add_systems(Last, measure);
}

fn measure(
    mut diagnostics: Diagnostics,
    cameras: Query<(&Camera, &PortalViews)>,
    mut crossings: ResMut<Crossings>,
) {
    let pixels = || {
        cameras.iter().flat_map(|(camera, views)| {
            let size = camera.physical_viewport_size().unwrap_or_default().as_vec2();
            views.tree().views.iter().map(move |view| view.sighting.region.pixels(size))
        })
    };
    let crossings = std::mem::take(&mut crossings.0);
    diagnostics.add_measurement(&PortalDiagnostics::VIEWS, || pixels().count() as f64);
    diagnostics.add_measurement(&PortalDiagnostics::PIXELS, || pixels().sum());
    diagnostics.add_measurement(&PortalDiagnostics::CROSSINGS, || crossings.into());
}
