//! A torch that points where the player looks.

use bevy::prelude::*;
use bevy_doorway::travel::Eye;

use super::{Player, head::Head};
use crate::walker::EYE;

/// From the eye, and clear of the player's own body.
const GRIP: Vec3 = Vec3::new(0.15, -0.1, -0.2);

#[derive(Component)]
pub(super) struct Torch;

pub(super) fn hand_out(added: On<Add, Player>, mut commands: Commands) {
    let light = SpotLight {
        intensity: 1.5e6,
        range: 25.0,
        inner_angle: 0.2,
        outer_angle: 0.45,
        shadow_maps_enabled: true,
        ..default()
    };
    // As an eye, it crosses a portal when it gets there, and not with the body.
    commands.spawn((Torch, light, Eye, Visibility::Hidden, ChildOf(added.entity)));
}

pub(super) fn hold(
    torch: Single<(&mut Transform, &mut Visibility), With<Torch>>,
    head: Option<Single<&Transform, (With<Head>, Without<Torch>)>>,
    keys: Res<ButtonInput<KeyCode>>,
) {
    let (mut pose, mut visibility) = torch.into_inner();
    if keys.just_pressed(KeyCode::KeyT) {
        visibility.toggle_inherited_hidden();
    }
    if let Some(head) = head {
        *pose = head.with_translation(EYE + head.rotation * GRIP);
    }
}
