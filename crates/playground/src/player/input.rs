use bevy::{
    input::mouse::AccumulatedMouseMotion,
    prelude::*,
    window::{CursorGrabMode, CursorOptions},
};

use crate::options::Options;

/// Metres a second.
const WALK_SPEED: f32 = 4.0;
const RUN_SPEED: f32 = 8.0;
/// Radians for each count of the mouse.
const SENSITIVITY: f32 = 0.002;
/// Radians a second, at full tilt.
const STICK_TURN_SPEED: f32 = 3.0;

/// What the player wants. It is read once a frame, ahead of that frame's ticks.
#[derive(Resource, Default)]
pub(super) struct Intent {
    /// Metres a second, in the space of the eye.
    pub velocity: Vec3,
    /// This frame's turn in radians, to the left and up.
    pub turn: Vec2,
    /// Stays set until a tick takes it, since a frame may have no tick.
    pub jump: bool,
    /// Which of the gun's two portals to place.
    pub shoot: Option<usize>,
    pub handling: Option<Handling>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Handling {
    TakeOrLeave,
    Throw,
}

/// While this is set, the mouse is for the settings.
#[derive(Resource, Default)]
pub struct InMenu(pub bool);

pub fn capture(cursor: &mut CursorOptions, is_captured: bool) {
    cursor.grab_mode = if is_captured { CursorGrabMode::Locked } else { CursorGrabMode::None };
    cursor.visible = !is_captured;
}

pub(super) fn capture_mouse(
    mut cursor: Single<&mut CursorOptions>,
    buttons: Res<ButtonInput<MouseButton>>,
    keys: Res<ButtonInput<KeyCode>>,
    in_menu: Res<InMenu>,
) {
    if buttons.just_pressed(MouseButton::Left) && !in_menu.0 {
        capture(&mut cursor, true);
    } else if keys.just_pressed(KeyCode::Escape) {
        capture(&mut cursor, false);
    }
}

pub(super) fn read_intent(
    mut intent: ResMut<Intent>,
    keys: Res<ButtonInput<KeyCode>>,
    buttons: Res<ButtonInput<MouseButton>>,
    mouse: Res<AccumulatedMouseMotion>,
    cursor: Option<Single<&CursorOptions>>,
    gamepads: Query<&Gamepad>,
    (options, time): (Res<Options>, Res<Time>),
) {
    use KeyCode::*;
    // A tap that begins and ends within one slow frame still counts.
    let held =
        |codes: [KeyCode; 2]| f32::from(keys.any_pressed(codes) || keys.any_just_pressed(codes));
    let right = held([KeyD, ArrowRight]) - held([KeyA, ArrowLeft]);
    let back = held([KeyS, ArrowDown]) - held([KeyW, ArrowUp]);
    let speed = WALK_SPEED.lerp(RUN_SPEED, held([ShiftLeft, ShiftRight]));
    let [moving, looking] = [Gamepad::left_stick, Gamepad::right_stick]
        .map(|stick| gamepads.iter().map(stick).sum::<Vec2>());
    let steered = Vec3::new(right + moving.x, 0.0, back - moving.y).clamp_length_max(1.0) * speed;
    intent.velocity = options.walk.map_or(steered, |speed| steered.with_z(-speed));

    let is_captured = options.script.is_some() || cursor.is_some_and(|cursor| !cursor.visible);
    intent.turn = -mouse.delta * SENSITIVITY * f32::from(is_captured)
        + looking * Vec2::new(-1.0, 1.0) * STICK_TURN_SPEED * time.delta_secs();
    intent.jump |= keys.just_pressed(Space);
    intent.shoot = [MouseButton::Left, MouseButton::Right]
        .into_iter()
        .zip(super::gamepad::TRIGGERS)
        .position(|(button, trigger)| {
            is_captured && buttons.just_pressed(button)
                || gamepads.iter().any(|gamepad| gamepad.just_pressed(trigger))
        });
    let handlings = [(KeyE, Handling::TakeOrLeave), (KeyF, Handling::Throw)];
    intent.handling = handlings
        .into_iter()
        .find(|(key, _)| keys.just_pressed(*key))
        .map(|(_, handling)| handling);
}
