//! A panel with the quality presets and live counts.

use bevy::{
    diagnostic::{DiagnosticsStore, FrameTimeDiagnosticsPlugin},
    input::common_conditions::input_just_pressed,
    prelude::*,
    window::CursorOptions,
};
use bevy_doorway::{light::Beams, prelude::*, slice::Pieces, view::PortalDiagnostics};

use super::{label, plate};
use crate::{
    level::paint::{BLUE, SLATE},
    player::{InMenu, capture},
};

const PRESETS: [(KeyCode, &str, PortalQuality); 3] = [
    (KeyCode::Digit1, "1 Low", PortalQuality::LOW),
    (KeyCode::Digit2, "2 Medium", PortalQuality::MEDIUM),
    (KeyCode::Digit3, "3 High", PortalQuality::HIGH),
];

pub struct SettingsPlugin;

impl Plugin for SettingsPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(FrameTimeDiagnosticsPlugin::default())
            .add_systems(Startup, spawn_panel)
            .add_systems(
                Update,
                (toggle.run_if(input_just_pressed(KeyCode::Tab)), choose_quality, show_counts)
                    .chain(),
            );
    }
}

#[derive(Component)]
struct Presets;

#[derive(Component)]
struct Preset(KeyCode, PortalQuality);

#[derive(Component)]
struct Counts;

fn spawn_panel(mut commands: Commands) {
    let (node, background) = plate(px(8), auto());
    let panel =
        commands.spawn((Node { flex_direction: FlexDirection::Column, ..node }, background)).id();
    let row = Node {
        display: Display::None,
        column_gap: px(6),
        margin: UiRect::vertical(px(4)),
        ..default()
    };
    let row = commands.spawn((Presets, row, ChildOf(panel))).id();
    for (key, name, quality) in PRESETS {
        let node = Node {
            padding: UiRect::axes(px(10), px(6)),
            border_radius: BorderRadius::all(px(4)),
            ..default()
        };
        commands.spawn((Preset(key, quality), Button, node, ChildOf(row), children![label(name)]));
    }
    commands.spawn((Counts, label(""), ChildOf(panel)));
}

fn toggle(
    mut in_menu: ResMut<InMenu>,
    mut presets: Single<&mut Node, With<Presets>>,
    mut cursor: Single<&mut CursorOptions>,
) {
    in_menu.0 ^= true;
    presets.display = if in_menu.0 { Display::Flex } else { Display::None };
    capture(&mut cursor, !in_menu.0);
}

fn choose_quality(
    mut presets: Query<(&Preset, &Interaction, &mut BackgroundColor)>,
    keys: Res<ButtonInput<KeyCode>>,
    mut quality: ResMut<PortalQuality>,
) {
    for (&Preset(key, preset), &interaction, mut background) in &mut presets {
        if keys.just_pressed(key) || interaction == Interaction::Pressed {
            quality.set_if_neq(preset);
        }
        background.set_if_neq(BackgroundColor(if *quality == preset { BLUE } else { SLATE }));
    }
}

fn show_counts(
    mut text: Single<&mut Text, With<Counts>>,
    (in_menu, quality, diagnostics): (Res<InMenu>, Res<PortalQuality>, Res<DiagnosticsStore>),
    (portals, beams, pieces): (Res<Portals>, Res<Beams>, Res<Pieces>),
    mut crossed: Local<f64>,
) {
    let latest = |path: &bevy::diagnostic::DiagnosticPath| {
        diagnostics.get(path).and_then(|figure| figure.value()).unwrap_or(0.0)
    };
    let fps = diagnostics
        .get(&FrameTimeDiagnosticsPlugin::FPS)
        .and_then(|fps| fps.smoothed())
        .unwrap_or(0.0);
    let views = latest(&PortalDiagnostics::VIEWS);
    *crossed += latest(&PortalDiagnostics::CROSSINGS);
    text.0 = match in_menu.0 {
        false => format!("{fps:.0} fps    {views} portal views"),
        true => format!(
            "Frames a second   {fps:.0}\nOpen portals      {}\nViews             {views} of {}\nTheir pixels      {:.0}\n\
             Beams of light    {} of {}\nHalf-way pieces   {}\nCrossings         {}\nG: debug drawing",
            portals.passages().len(),
            quality.max_views,
            latest(&PortalDiagnostics::PIXELS),
            beams.iter().count(),
            quality.max_beams,
            pieces.len(),
            *crossed,
        ),
    };
}
