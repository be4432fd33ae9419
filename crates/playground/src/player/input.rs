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

pub(super) fn capture_mouse(
    mut cursor: Single<&mut CursorOptions>,
    buttons: Res<ButtonInput<MouseButton>>,
    keys: Res<ButtonInput<KeyCode>>,
) {
    if buttons.just_pressed(MouseButton::Left) {
        (cursor.grab_mode, cursor.visible) = (CursorGrabMode::Locked, false);
    } else if keys.just_pressed(KeyCode::Escape) {
        (cursor.grab_mode, cursor.visible) = (CursorGrabMode::None, true);
    }
}

pub(super) fn read_intent(
    mut intent: ResMut<Intent>,
    keys: Res<ButtonInput<KeyCode>>,
    buttons: Res<ButtonInput<MouseButton>>,
    mouse: Res<AccumulatedMouseMotion>,
    cursor: Option<Single<&CursorOptions>>,
    options: Res<Options>,
) {
    use KeyCode::*;
    // A tap that begins and ends within one slow frame still counts.
    let held =
        |codes: [KeyCode; 2]| f32::from(keys.any_pressed(codes) || keys.any_just_pressed(codes));
    let right = held([KeyD, ArrowRight]) - held([KeyA, ArrowLeft]);
    let back = held([KeyS, ArrowDown]) - held([KeyW, ArrowUp]);
    let speed = WALK_SPEED.lerp(RUN_SPEED, held([ShiftLeft, ShiftRight]));
    let steered = Vec3::new(right, 0.0, back).normalize_or_zero() * speed;
    intent.velocity = options.walk.map_or(steered, |speed| steered.with_z(-speed));

    let is_captured = options.script.is_some() || cursor.is_some_and(|cursor| !cursor.visible);
    intent.turn = -mouse.delta * SENSITIVITY * f32::from(is_captured);
    intent.jump |= keys.just_pressed(Space);
    intent.shoot = [MouseButton::Left, MouseButton::Right]
        .into_iter()
        .position(|button| is_captured && buttons.just_pressed(button));
    let handlings = [(KeyE, Handling::TakeOrLeave), (KeyF, Handling::Throw)];
    intent.handling = handlings
        .into_iter()
        .find(|(key, _)| keys.just_pressed(*key))
        .map(|(_, handling)| handling);
}
