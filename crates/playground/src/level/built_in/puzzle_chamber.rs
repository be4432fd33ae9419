//! A chamber for the portal gun. Only its pale panels take portals.
//!
//! The pit is too wide to jump, so the player has to be flung across it. Behind the screen on the
//! far side, a cube on the button and the laser on its receiver open the gate.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_doorway::prelude::*;

use super::kit::{Kit, eye};
use crate::level::{
    lasers::Laser,
    paint::{Paint::*, *},
    switches::{Gate, Switch, Trigger},
};

const HALF: Vec2 = Vec2::new(6.0, 13.0);
const PIT: f32 = -10.0;
const CEILING: f32 = 8.5;
/// Where the pit begins and ends.
const LEDGE: f32 = 10.0;
const LANDING: f32 = 1.0;
const SCREEN: f32 = -6.0;
const BEAM: f32 = 1.2;
const GREY: Color = Color::srgb(0.42, 0.45, 0.5);

pub fn build(kit: &mut Kit) -> Transform {
    kit.forbidding_portals(|kit| {
        kit.hall(HALF, [PIT, CEILING], GREY);
        kit.block([-HALF.x, PIT, LEDGE], [HALF.x, 0.0, HALF.y], Tiled(GREY));
        kit.block([-HALF.x, PIT, -HALF.y], [HALF.x, 0.0, LANDING], Tiled(GREY));
        kit.block([-HALF.x, 0.0, SCREEN - 0.4], [3.0, CEILING, SCREEN], Tiled(GREY));
        machinery(kit);
    });
    let panels = [
        ([-2.0, PIT, 3.0], [2.0, PIT + 0.05, LEDGE]),
        ([-1.0, 5.2, HALF.y - 0.05], [1.0, 7.8, HALF.y]),
        ([-HALF.x, 0.0, -9.7], [-HALF.x + 0.05, 2.4, -8.3]),
        ([-2.7, 0.0, SCREEN - 0.45], [-1.3, 2.4, SCREEN - 0.4]),
    ];
    for (from, to) in panels {
        kit.block(from, to, Plain(PLASTER));
    }
    for (y, z, lumens) in [(6.0, 9.0, 9e5), (-6.0, 5.5, 5e5), (5.0, -2.0, 8e5), (4.5, -9.5, 7e5)] {
        kit.lamp(Vec3::new(2.0, y, z), lumens, 16.0);
    }
    kit.prop("Cube", Transform::from_xyz(-3.0, 0.25, -4.5), Cuboid::from_length(0.5), Plain(CORAL));
    kit.stroll(eye(Vec2::new(0.0, LEDGE + 1.5), Vec2::ZERO), 0.2, 0.1)
}

fn machinery(kit: &mut Kit) {
    let mut switch = |name: &'static str, from, to, trigger| {
        kit.block(from, to, Plain(SLATE))
            .insert((Name::new(name), Switch { trigger, is_on: false }))
            .id()
    };
    let button = switch("Button", [0.4, 0.0, -12.1], [1.6, 0.04, -10.9], Trigger::Weight(0.7));
    let receiver = switch(
        "Receiver",
        [-2.4, BEAM - 0.4, -HALF.y],
        [-1.6, BEAM + 0.4, -HALF.y + 0.1],
        Trigger::Laser,
    );
    switch("Exit", [4.4, 0.0, -12.6], [5.6, 0.002, -11.4], Trigger::Player(1.3));

    kit.block([5.7, BEAM - 0.15, -9.15], [HALF.x, BEAM + 0.15, -8.85], Polished(SLATE));
    let muzzle = Transform::from_xyz(5.69, BEAM, -9.0).looking_to(Vec3::NEG_X, Vec3::Y);
    kit.spawn(muzzle, (Name::new("Laser"), Laser::default()));

    kit.block([3.8, 0.0, -HALF.y], [4.0, 3.0, -10.8], Plain(GOLD));
    kit.block([3.8, 3.0, -HALF.y], [HALF.x, 3.2, -10.8], Plain(GOLD));
    let mut gate = kit.block([4.0, 0.0, -11.0], [HALF.x, 3.0, -10.85], Polished(TEAL));
    let shut = gate.get::<Transform>().map_or(0.0, |pose| pose.translation.y);
    gate.insert((
        RigidBody::Kinematic,
        NoPortalTravel,
        Gate { switches: vec![button, receiver], shut, open: shut - 3.05 },
    ));
}
