//! Key hints and live figures over the picture.

use bevy::{
    diagnostic::{DiagnosticsStore, FrameTimeDiagnosticsPlugin},
    input::common_conditions::input_just_pressed,
    prelude::*,
};
use bevy_doorway::{debug::*, prelude::*};

const HINTS: &str = "Click: capture the mouse    Esc: release it    WASD: move    Shift: run    \
                     Space: jump\nLeft, right click: blue, orange portal    E: pick up, put down    F: throw    T: torch\n\
                     R: restart    V: third person    G: debug drawing    1 2 3: portal quality";

const QUALITIES: [(KeyCode, &str, PortalQuality); 3] = [
    (KeyCode::Digit1, "low", PortalQuality::LOW),
    (KeyCode::Digit2, "medium", PortalQuality::MEDIUM),
    (KeyCode::Digit3, "high", PortalQuality::HIGH),
];

pub struct HudPlugin;

impl Plugin for HudPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((FrameTimeDiagnosticsPlugin::default(), PortalDebugPlugin))
            .add_systems(Startup, (spawn_hud, toggle_debug_drawing))
            .add_systems(
                Update,
                (
                    choose_quality,
                    show_figures,
                    toggle_debug_drawing.run_if(input_just_pressed(KeyCode::KeyG)),
                ),
            );
    }
}

#[derive(Component)]
struct Figures;

fn spawn_hud(mut commands: Commands) {
    let label = |text, top, bottom| {
        let padding = UiRect::axes(px(8), px(4));
        let node = Node {
            position_type: PositionType::Absolute,
            left: px(8),
            top,
            bottom,
            padding,
            ..default()
        };
        (
            Text::new(text),
            TextFont::from_font_size(14.0),
            BackgroundColor(Color::BLACK.with_alpha(0.6)),
            node,
        )
    };
    commands.spawn(label(HINTS, auto(), px(8)));
    commands.spawn((label("", px(8), auto()), Figures));
}

fn choose_quality(keys: Res<ButtonInput<KeyCode>>, mut quality: ResMut<PortalQuality>) {
    if let Some((.., chosen)) = QUALITIES.into_iter().find(|&(key, ..)| keys.just_pressed(key)) {
        *quality = chosen;
    }
}

fn toggle_debug_drawing(mut store: ResMut<GizmoConfigStore>) {
    store.config_mut::<PortalGizmos>().0.enabled ^= true;
}

fn show_figures(
    mut text: Single<&mut Text, With<Figures>>,
    views: Query<&PortalViews>,
    quality: Res<PortalQuality>,
    diagnostics: Res<DiagnosticsStore>,
) {
    let fps = diagnostics.get(&FrameTimeDiagnosticsPlugin::FPS).and_then(|fps| fps.smoothed());
    let preset = QUALITIES
        .iter()
        .find(|(.., preset)| *preset == *quality)
        .map_or("custom", |preset| preset.1);
    text.0 = format!(
        "{:.0} fps    {} portal views    {preset} quality",
        fps.unwrap_or(0.0),
        views.iter().map(PortalViews::count).sum::<usize>()
    );
}
