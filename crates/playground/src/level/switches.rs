//! Switches, and the gates that they open.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::lasers::Laser;
use crate::player::Player;

const ON: Color = Color::srgb(0.2, 0.9, 0.35);
const OFF: Color = Color::srgb(0.75, 0.1, 0.08);
/// Metres a second.
const GATE_SPEED: f32 = 3.0;

#[derive(Component)]
pub struct Switch {
    pub trigger: Trigger,
    pub is_on: bool,
}

#[derive(Clone, Copy)]
pub enum Trigger {
    /// A dynamic body lies on it, with its centre within this distance.
    Weight(f32),
    /// The player is within this distance.
    Player(f32),
    Laser,
}

/// Sinks into the floor while all its switches are on.
#[derive(Component)]
pub struct Gate {
    pub switches: Vec<Entity>,
    /// The heights of its centre.
    pub shut: f32,
    pub open: f32,
}

pub fn sense(
    mut switches: Query<(Entity, &mut Switch, &GlobalTransform, &MeshMaterial3d<StandardMaterial>)>,
    bodies: Query<(&RigidBody, &Position, Has<Player>), Without<bevy_doorway::prelude::HeldBy>>,
    lasers: Query<&Laser>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    for (entity, mut switch, pose, material) in &mut switches {
        let near = |radius| {
            bodies.iter().filter(move |(_, at, _)| at.distance(pose.translation()) < radius)
        };
        let is_on = match switch.trigger {
            Trigger::Weight(radius) => near(radius).any(|(kind, ..)| kind.is_dynamic()),
            Trigger::Player(radius) => near(radius).any(|(.., is_player)| is_player),
            Trigger::Laser => {
                lasers.iter().any(|laser| laser.0.hit.is_some_and(|hit| hit.entity == entity))
            }
        };
        if switch.is_added() || is_on != switch.is_on {
            switch.is_on = is_on;
            if let Some(mut material) = materials.get_mut(material) {
                material.emissive = if is_on { ON } else { OFF }.into();
            }
        }
    }
}

pub(super) fn move_gates(
    mut gates: Query<(&Gate, &mut Transform)>,
    switches: Query<&Switch>,
    time: Res<Time>,
) {
    for (gate, mut pose) in &mut gates {
        let is_open = switches.iter_many(&gate.switches).all(|switch| switch.is_on);
        let goal = pose.translation.with_y(if is_open { gate.open } else { gate.shut });
        let moved = pose.translation.move_towards(goal, GATE_SPEED * time.delta_secs());
        pose.reborrow().map_unchanged(|pose| &mut pose.translation).set_if_neq(moved);
    }
}
