//! A room with no lamp. Its round window leads to the floor of a sunlit courtyard, where a fan turns
//! and hums. Its door leads there too, on the shady side.

use std::time::Duration;

use bevy::{
    audio::{SpatialScale, Volume},
    prelude::*,
    render::render_resource::{TextureDimension, TextureFormat},
};

use super::kit::{Kit, SLAB, SUNBEAM, at, eye};
use crate::level::paint::{Paint::*, *};

const HALF: Vec2 = Vec2::new(5.0, 5.0);
const WINDOW: Vec2 = Vec2::splat(2.6);
/// From the centre of the courtyard to a wall.
const REACH: f32 = 7.0;
/// Of 255: how much of the ambient light the room gets.
const GLOOM: u8 = 12;
/// Radians a second.
const FAN_SPEED: f32 = 0.8;

#[derive(Component)]
pub struct Fan;

pub fn build(kit: &mut Kit) -> Transform {
    let gloom = Image::new_fill(
        default(),
        TextureDimension::D2,
        &[GLOOM],
        TextureFormat::R8Unorm,
        default(),
    );
    kit.shade = Some(kit.world.add_asset(gloom));
    kit.hall(HALF, [0.0, 4.5], PLASTER);
    kit.prop("Ball", Transform::from_xyz(0.9, 0.3, -1.2), Sphere::new(0.3), Polished(CORAL));
    let door = kit.portal("Dark door", at(-HALF.x, -2.5, 1.0), super::kit::DOOR);
    kit.shade = None;
    let window = kit.oval("Window", Transform::from_xyz(0.0, 2.6, -HALF.y), WINDOW, SLATE);

    kit.moved(Transform::from_xyz(130.0, -10.0, 0.0), |kit| {
        let gate = courtyard(kit);
        kit.link(door, gate);
        // With its top toward the sun, it sends the light down onto the room's floor.
        let well = Transform::default().looking_to(Vec3::NEG_Y, -SUNBEAM.with_y(0.0));
        let well = kit.oval("Well", well, WINDOW, GOLD);
        kit.link(window, well);
        fan(kit);
    });
    kit.stroll(
        eye(Vec2::new(2.4, 3.4), Vec2::new(-1.0, -3.0))
            * Transform::from_rotation(Quat::from_rotation_x(-0.08)),
        0.3,
        0.0,
    )
}

/// Returns its gate.
fn courtyard(kit: &mut Kit) -> Entity {
    kit.sun();
    kit.block([-REACH, -SLAB, -REACH], [REACH, 0.0, REACH], Tiled(STONE));
    for turns in 0..4u8 {
        kit.moved(at(0.0, 0.0, turns.into()) * at(0.0, -REACH, 0.0), |kit| {
            kit.wall([-REACH, REACH], 3.4, Plain(GOLD))
        });
    }
    kit.portal("Gate", at(REACH - 0.04, 0.0, -1.0), super::kit::DOOR)
}

fn fan(kit: &mut Kit) {
    let hub = Transform::from_translation(-SUNBEAM * 0.4);
    let mut blades = Mesh::from(Cylinder::new(0.2, 0.1));
    for blade in 0..5u8 {
        let turn = Quat::from_rotation_y(std::f32::consts::TAU * f32::from(blade) / 5.0);
        _ = blades.merge(
            &Mesh::from(Cuboid::new(1.2, 0.03, 0.3)).translated_by(Vec3::X * 0.7).rotated_by(turn),
        );
    }
    kit.ornament(hub, blades, Polished(TEAL)).insert(Fan);
    if kit.world.contains_resource::<Assets<Pitch>>() {
        // Whole numbers of cycles in a second loop without a click.
        for hertz in [220.0, 275.0, 330.0] {
            let tone = AudioPlayer::<Pitch>(
                kit.world.add_asset(Pitch::new(hertz, Duration::from_secs(1))),
            );
            let settings =
                PlaybackSettings::LOOP.with_volume(Volume::Linear(0.15)).with_spatial(true);
            kit.spawn(hub, (tone, settings.with_spatial_scale(SpatialScale::new(0.3))));
        }
    }
}

pub fn turn_fans(mut fans: Query<&mut Transform, With<Fan>>, time: Res<Time>) {
    fans.iter_mut().for_each(|mut fan| fan.rotate_y(FAN_SPEED * time.delta_secs()));
}
