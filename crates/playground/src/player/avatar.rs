//! The player's jointed body, and the camera's place on it or behind it.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_doorway::prelude::*;

use super::{Player, head::Head};
use crate::walker::EYE;

/// From the eye to the third-person camera, in the space of the head.
const ARM: Vec3 = Vec3::new(0.4, 0.3, 2.6);
/// The camera stays this many metres clear of a wall behind it.
const CAMERA_MARGIN: f32 = 0.2;
/// Radians of the walk cycle for each metre.
const CADENCE: f32 = 2.6;

/// The root of the visible body.
#[derive(Component, Default)]
pub(super) struct Avatar {
    phase: f32,
    /// How far the limbs swing, from 0 to 1.
    vigour: f32,
}

/// A joint that swings about its X axis as the player walks.
#[derive(Component)]
pub(super) struct Joint {
    swing: f32,
    bend: f32,
    lag: f32,
}

pub(super) fn dress(
    added: On<Add, Head>,
    mut commands: Commands,
    parents: Query<&ChildOf>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let Ok(&ChildOf(player)) = parents.get(added.entity) else { return };
    let [suit, trim] = [Color::srgb(0.95, 0.55, 0.15), Color::srgb(0.15, 0.17, 0.2)]
        .map(|colour| materials.add(colour));
    let avatar = commands
        .spawn((
            Avatar::default(),
            FirstPersonBody(added.entity),
            Visibility::default(),
            Transform::default(),
            ChildOf(player),
        ))
        .id();
    // A limb hangs from its joint.
    let mut limb = |on: Entity,
                    at: Vec3,
                    radius: f32,
                    length: f32,
                    paint: &Handle<StandardMaterial>,
                    joint: Joint| {
        let mesh =
            Mesh::from(Capsule3d::new(radius, length)).translated_by(Vec3::NEG_Y * length / 2.0);
        commands
            .spawn((
                Mesh3d(meshes.add(mesh)),
                MeshMaterial3d(paint.clone()),
                Transform::from_translation(at),
                joint,
                ChildOf(on),
            ))
            .id()
    };
    let joint = |swing, bend, lag| Joint { swing, bend, lag };
    limb(avatar, Vec3::Y * 0.4, 0.17, 0.3, &suit, joint(0.0, 0.0, 0.0));
    let head = limb(avatar, EYE, 0.12, 0.04, &suit, joint(0.0, 0.0, 0.0));
    limb(head, Vec3::NEG_Z * 0.06, 0.085, 0.01, &trim, joint(0.0, 0.0, 0.0));
    for side in [-1.0, 1.0] {
        let arm = limb(
            avatar,
            Vec3::new(0.23 * side, 0.46, 0.0),
            0.055,
            0.26,
            &suit,
            joint(-0.6 * side, 0.0, 0.0),
        );
        limb(arm, Vec3::NEG_Y * 0.28, 0.05, 0.24, &trim, joint(-0.3 * side, 0.5, 0.0));
        let thigh = limb(
            avatar,
            Vec3::new(0.09 * side, -0.03, 0.0),
            0.08,
            0.36,
            &trim,
            joint(0.6 * side, 0.1, 0.0),
        );
        limb(thigh, Vec3::NEG_Y * 0.4, 0.065, 0.36, &suit, joint(0.45 * side, -0.5, 1.6));
    }
}

pub(super) fn animate(
    avatar: Single<(&mut Avatar, &mut Transform), Without<Player>>,
    mut joints: Query<(&Joint, &mut Transform), (Without<Avatar>, Without<Player>)>,
    player: Single<(&Transform, &LinearVelocity), With<Player>>,
    head: Single<&Head>,
    time: Res<Time>,
) {
    let ((mut avatar, mut pose), (body, velocity)) = (avatar.into_inner(), *player);
    let speed = velocity.reject_from_normalized(*body.up()).length() / body.scale.y;
    avatar.phase += CADENCE * speed.min(6.0) * time.delta_secs();
    avatar.vigour.smooth_nudge(&(speed / 3.0).min(1.0), 10.0, time.delta_secs());
    pose.look_to((body.rotation.inverse() * head.heading() * Vec3::NEG_Z).with_y(0.0), Vec3::Y);
    for (joint, mut pose) in &mut joints {
        pose.rotation = Quat::from_rotation_x(
            avatar.vigour * (joint.bend + joint.swing * (avatar.phase - joint.lag).sin()),
        );
    }
}

/// In the third person the camera is still the body's child, so Doorway takes it through portals on
/// its arm. The arm only has to stop at walls.
pub(super) fn place_camera(
    mut camera: Single<&mut Transform, (With<Head>, Without<Player>)>,
    player: Single<(Entity, &Transform), With<Player>>,
    mut avatar: Single<&mut FirstPersonBody>,
    eyes: Single<Entity, With<Head>>,
    (keys, space): (Res<ButtonInput<KeyCode>>, PortalSpatialQuery),
    mut is_behind: Local<bool>,
) {
    *is_behind ^= keys.just_pressed(KeyCode::KeyV);
    avatar.0 = if *is_behind { Entity::PLACEHOLDER } else { *eyes };
    camera.translation = EYE;
    if *is_behind {
        let (player, body) = *player;
        let wanted = EYE + camera.rotation * ARM;
        let (start, arm) = (body.translation, *body * wanted - body.translation);
        let filter = SpatialQueryFilter::from_excluded_entities([player]);
        let (direction, length) = Dir3::new_and_length(arm).unwrap_or((Dir3::Z, 1.0));
        let (ball, config) = (
            Collider::sphere(CAMERA_MARGIN * body.scale.y),
            ShapeCastConfig::from_max_distance(length),
        );
        let hit = space.cast_shape(&ball, start, Quat::IDENTITY, direction, &config, &filter).hit;
        let free = hit.map_or(1.0, |hit| hit.distance / length);
        camera.translation = wanted * free;
    }
}
