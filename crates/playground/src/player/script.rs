//! Plays keys, buttons, sticks and turns from a file.

use std::{collections::VecDeque, path::Path};

use bevy::prelude::*;
use serde::Deserialize;

use super::{head::Head, input::Intent};
use crate::error::Error;

#[derive(Resource, Deserialize)]
pub struct Script(VecDeque<Step>);

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Step {
    /// How long the keys and buttons are held. A step lasts at least one frame.
    frames: u32,
    keys: Vec<KeyCode>,
    buttons: Vec<MouseButton>,
    gamepad: Vec<GamepadButton>,
    left_stick: Vec2,
    right_stick: Vec2,
    /// The point to turn the head to.
    look_at: Option<Vec3>,
}

/// The gamepad that a script holds.
#[derive(Component)]
#[require(Gamepad)]
pub struct Scripted;

impl Script {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = std::fs::read_to_string(path).map_err(Error::in_file(path))?;
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(Error::in_file(path))
    }
}

pub(super) fn press(
    script: If<Res<Script>>,
    mut gamepad: Single<&mut Gamepad, With<Scripted>>,
    mut keys: ResMut<ButtonInput<KeyCode>>,
    mut buttons: ResMut<ButtonInput<MouseButton>>,
) {
    let idle = Step::default();
    let step = script.0.0.front().unwrap_or(&idle);
    hold_only(&mut keys, &step.keys);
    hold_only(&mut buttons, &step.buttons);
    hold_only(gamepad.digital_mut(), &step.gamepad);
    let axes = [
        GamepadAxis::LeftStickX,
        GamepadAxis::LeftStickY,
        GamepadAxis::RightStickX,
        GamepadAxis::RightStickY,
    ];
    for (axis, tilt) in axes
        .into_iter()
        .zip([step.left_stick, step.right_stick].into_iter().flat_map(|stick| stick.to_array()))
    {
        gamepad.analog_mut().set(axis, tilt);
    }
}

fn hold_only<T: Copy + Eq + std::hash::Hash + Send + Sync>(
    input: &mut ButtonInput<T>,
    wanted: &[T],
) {
    let others: Vec<_> =
        input.get_pressed().copied().filter(|held| !wanted.contains(held)).collect();
    others.into_iter().for_each(|held| input.release(held));
    wanted.iter().for_each(|&wanted| input.press(wanted));
}

pub(super) fn turn_and_advance(
    mut script: If<ResMut<Script>>,
    mut intent: ResMut<Intent>,
    head: Option<Single<(&Head, &GlobalTransform)>>,
) {
    let steps = &mut script.0.0;
    let Some(step) = steps.front_mut() else { return };
    if let (Some(point), Some((head, eye))) = (step.look_at, head.as_deref()) {
        intent.turn = head.turn_toward(point - eye.translation());
    }
    step.frames = step.frames.saturating_sub(1);
    if step.frames == 0 {
        steps.pop_front();
    }
}
