//! Most buttons of a gamepad stand for keys. Its sticks and triggers are read with the intent.

use bevy::prelude::*;

const KEYS: [(GamepadButton, KeyCode); 11] = [
    (GamepadButton::South, KeyCode::Space),
    (GamepadButton::West, KeyCode::KeyE),
    (GamepadButton::East, KeyCode::KeyF),
    (GamepadButton::North, KeyCode::KeyT),
    (GamepadButton::LeftThumb, KeyCode::ShiftLeft),
    (GamepadButton::RightThumb, KeyCode::KeyV),
    (GamepadButton::Select, KeyCode::KeyR),
    (GamepadButton::Start, KeyCode::Tab),
    (GamepadButton::DPadLeft, KeyCode::Digit1),
    (GamepadButton::DPadUp, KeyCode::Digit2),
    (GamepadButton::DPadRight, KeyCode::Digit3),
];

/// The blue portal's and the orange one's.
pub(super) const TRIGGERS: [GamepadButton; 2] =
    [GamepadButton::LeftTrigger2, GamepadButton::RightTrigger2];

pub(super) fn press_keys(gamepads: Query<&Gamepad>, mut keys: ResMut<ButtonInput<KeyCode>>) {
    for (gamepad, (button, key)) in
        gamepads.iter().flat_map(|gamepad| KEYS.map(|pair| (gamepad, pair)))
    {
        if gamepad.just_pressed(button) {
            keys.press(key);
        }
        if gamepad.just_released(button) {
            keys.release(key);
        }
    }
}
