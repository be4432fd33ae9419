//! What a window shows over the picture.

mod crosshair;
mod settings;

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_doorway::debug::*;

const HINTS: &str = "Click: capture the mouse    WASD: move    Shift: run    Space: jump    Tab: settings\n\
                     Left, right click: portals    E: pick up    F: throw    T: torch    V: third person    R: restart";

pub struct HudPlugin;

impl Plugin for HudPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((PortalDebugPlugin, crosshair::CrosshairPlugin, settings::SettingsPlugin))
            .add_systems(Startup, (spawn_hints, toggle_debug_drawing))
            .add_systems(Update, toggle_debug_drawing.run_if(input_just_pressed(KeyCode::KeyG)));
    }
}

/// A line of text below the crosshair, for a while.
#[derive(Message)]
pub struct Notice(pub String);

fn label(text: &str) -> impl Bundle {
    (Text::new(text), TextFont::from_font_size(14.0))
}

/// A dark box at the left edge.
fn plate(top: Val, bottom: Val) -> (Node, BackgroundColor) {
    let node = Node {
        position_type: PositionType::Absolute,
        left: px(8),
        top,
        bottom,
        padding: UiRect::axes(px(8), px(4)),
        border_radius: BorderRadius::all(px(4)),
        ..default()
    };
    (node, BackgroundColor(Color::BLACK.with_alpha(0.7)))
}

fn spawn_hints(mut commands: Commands) {
    commands.spawn((label(HINTS), plate(auto(), px(8))));
}

fn toggle_debug_drawing(mut store: ResMut<GizmoConfigStore>) {
    store.config_mut::<PortalGizmos>().0.enabled ^= true;
}
