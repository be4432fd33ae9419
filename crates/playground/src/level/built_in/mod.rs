//! The levels that need no file.

mod arena;
pub mod dark_room;
mod endless_corridor;
mod fling_chamber;
mod gallery;
mod gravity_stair;
mod house;
mod kit;
mod long_tunnel;
mod maze;
mod puzzle_chamber;
mod shrinking_tunnel;
mod sign;
mod three_corners;

use bevy::{light::DirectionalLightShadowMap, prelude::*};
use kit::Kit;

use super::{Start, paint};
use crate::bots::{Bot, bake};

pub struct BuiltIn {
    pub name: &'static str,
    about: &'static str,
    /// For the sign over its door.
    to_try: &'static str,
    /// Builds the level, and returns the pose of the player's eye.
    build: fn(&mut Kit) -> Transform,
}

static GALLERY: BuiltIn = BuiltIn {
    name: "gallery",
    about: "a hall with a door to each level",
    to_try: "",
    build: gallery::build,
};

/// The levels that the gallery leads to.
static EXHIBITS: [BuiltIn; 11] = [
    BuiltIn {
        name: "fling-chamber",
        about: "a pit that throws you, crates and a ragdoll across a hall",
        to_try: "Jump into the pit, and take a crate with you.",
        build: fling_chamber::build,
    },
    BuiltIn {
        name: "three-corners",
        about: "a square room with only three corners",
        to_try: "Walk round the pillar and count the corners.",
        build: three_corners::build,
    },
    BuiltIn {
        name: "long-tunnel",
        about: "a tunnel longer inside than outside",
        to_try: "Walk round the tunnel, then through it.",
        build: long_tunnel::build,
    },
    BuiltIn {
        name: "endless-corridor",
        about: "a corridor with no end",
        to_try: "Look for the end. Press V to see yourself.",
        build: endless_corridor::build,
    },
    BuiltIn {
        name: "shrinking-tunnel",
        about: "a tunnel that shrinks you one way and grows you the other",
        to_try: "Go through twice, and look up.",
        build: shrinking_tunnel::build,
    },
    BuiltIn {
        name: "maze",
        about: "a maze with framed portals, a mirror and a security monitor",
        to_try: "Find the golden room that the monitor shows.",
        build: maze::build,
    },
    BuiltIn {
        name: "puzzle-chamber",
        about: "a puzzle for the portal gun, with a fling, a cube and a laser",
        to_try: "Shoot two portals, and fling yourself over the pit.",
        build: puzzle_chamber::build,
    },
    BuiltIn {
        name: "dark-room",
        about: "a room lit only by the sun of a courtyard, with a sound to follow",
        to_try: "Follow the hum. Stand in the sunbeam.",
        build: dark_room::build,
    },
    BuiltIn {
        name: "arena",
        about: "guards that patrol, chase and shoot through portals, yours too",
        to_try: "Hide from the guards. They use your portals too.",
        build: arena::build,
    },
    BuiltIn {
        name: "house",
        about: "a cottage with more rooms than fit inside it",
        to_try: "Keep turning one way, and count the rooms.",
        build: house::build,
    },
    BuiltIn {
        name: "gravity-stair",
        about: "stairs that lead onto the walls and the ceiling",
        to_try: "Climb until you are on the ceiling.",
        build: gravity_stair::build,
    },
];

pub fn all() -> impl Iterator<Item = &'static BuiltIn> {
    std::iter::once(&GALLERY).chain(&EXHIBITS)
}

pub fn help() -> String {
    all().fold("Built-in levels:".into(), |help, level| {
        format!("{help}\n  {:18}{}", level.name, level.about)
    })
}

impl BuiltIn {
    pub(super) fn spawn(&self, world: &mut World) -> Result {
        world.insert_resource(ClearColor(paint::SKY));
        world.insert_resource(GlobalAmbientLight {
            brightness: 520.0,
            color: paint::SKYLIGHT,
            ..default()
        });
        world.insert_resource(DirectionalLightShadowMap { size: 1024 });
        let eye = (self.build)(&mut Kit::new(world));
        let projection = PerspectiveProjection { fov: 62_f32.to_radians(), ..default() }.into();
        world.spawn(Start { eye, projection, flying: false, lowest: gallery::LOWEST });

        let mut bots = world.query_filtered::<&Transform, With<Bot>>();
        let places = bots.iter(world).map(|pose| pose.translation).collect();
        let level = world.spawn(Transform::IDENTITY).id();
        world.run_system_cached(bevy::transform::systems::sync_simple_transforms)?;
        Ok(world.run_system_cached_with(bake, (level, places))?)
    }
}
