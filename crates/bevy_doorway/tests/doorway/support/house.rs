//! A row of furnished rooms along -Z. The first doorway is at the origin, and room 0 is before it.

use bevy::prelude::*;
use bevy_doorway::prelude::*;

use super::{turned_round, twin::Site};

pub const LENGTH: f32 = 6.0;
pub const WIDTH: f32 = 8.0;
pub const HEIGHT: f32 = 4.0;
pub const DOOR: Vec2 = Vec2::new(2.0, 2.6);

#[derive(Clone, Copy, PartialEq)]
pub enum Walls {
    /// Each room has its half of a thick wall with a hole in it.
    Cut,
    /// The portals lie flush on solid, double-sided walls.
    Uncut,
}

#[derive(Clone, Copy)]
pub struct House {
    pub rooms: usize,
    pub walls: Walls,
    /// Whether rooms beyond the first have a roof and a lamp.
    pub roofed: bool,
}

impl Default for House {
    fn default() -> Self {
        Self { rooms: 2, walls: Walls::Cut, roofed: true }
    }
}

pub fn three_rooms(site: &mut Site) {
    House { rooms: 3, walls: Walls::Uncut, ..default() }.build(site);
}

pub fn middle(room: usize) -> Vec3 {
    Vec3::Z * LENGTH * (0.5 - room as f32)
}

/// At head height, `distance` before the first doorway, turned left by `degrees`.
pub fn eye(x: f32, distance: f32, degrees: f32) -> Transform {
    Transform::from_xyz(x, 1.6, distance).with_rotation(Quat::from_rotation_y(degrees.to_radians()))
}

fn paint(room: usize, shade: f32) -> StandardMaterial {
    let base_color = Color::hsl((70.0 + 97.0 * room as f32) % 220.0 + 60.0, 0.5, shade);
    StandardMaterial { base_color, perceptual_roughness: 0.7, ..default() }
}

impl House {
    pub fn build(&self, site: &mut Site) {
        for room in 0..self.rooms {
            self.room(site, room);
        }
        for room in 1..self.rooms {
            let sill = middle(room) + Vec3::Z * LENGTH / 2.0;
            let doorway = Transform::from_translation(sill + Vec3::Y * DOOR.y / 2.0);
            site.doorway([room - 1, room], doorway, &Portal::Rectangle { size: DOOR });
            self.end_wall(site, room - 1, Transform::from_translation(sill));
            self.end_wall(site, room, turned_round(Transform::from_translation(sill)));
        }
        for (room, side) in [(0, 1.0), (self.rooms - 1, -1.0)] {
            let centre = middle(room) + Vec3::new(0.0, HEIGHT / 2.0, side * (LENGTH / 2.0 + 0.1));
            site.block(room, centre, Vec3::new(WIDTH, HEIGHT, 0.2), paint(room, 0.7));
        }
    }

    fn room(&self, site: &mut Site, room: usize) {
        let at = |x, y, z| middle(room) + Vec3::new(x, y, z);
        site.block(room, at(0.0, -0.1, 0.0), Vec3::new(WIDTH, 0.2, LENGTH), paint(0, 0.3));
        for side in [-1.0, 1.0] {
            let centre = at(side * (WIDTH / 2.0 + 0.1), HEIGHT / 2.0, 0.0);
            site.block(room, centre, Vec3::new(0.2, HEIGHT, LENGTH), paint(room, 0.6 + 0.1 * side));
        }
        let mut random = fastrand::Rng::with_seed(room as u64);
        for i in 0..10 {
            let side = if i % 2 == 0 { 1.0 } else { -1.0 };
            let centre = at(
                side * (1.2 + 2.0 * random.f32()),
                0.2 + 2.0 * random.f32(),
                4.0 * random.f32() - 2.0,
            );
            let turn = super::arbitrary_pose(random.u64(..), Vec3::ZERO).rotation;
            let pose = Transform::from_translation(centre).with_rotation(turn);
            site.mesh(room, pose, Cuboid::from_length(0.6), paint(room + i, 0.5));
        }
        if self.roofed || room == 0 {
            site.block(
                room,
                at(0.0, HEIGHT + 0.1, 0.0),
                Vec3::new(WIDTH, 0.2, LENGTH),
                paint(room, 0.8),
            );
            // The lamp casts no shadows, so the rooms next door get a copy of it.
            let lit = if site.is_real() {
                room..room + 1
            } else {
                room.saturating_sub(1)..self.rooms.min(room + 2)
            };
            for lit in lit {
                let lamp = PointLight { intensity: 150_000.0, range: 8.0, ..default() };
                site.spawn(lit, Transform::from_translation(at(0.7, 3.0, 0.3)), lamp);
            }
        }
    }

    /// The wall round a doorway, on the +Z side of `sill`.
    fn end_wall(&self, site: &mut Site, room: usize, sill: Transform) {
        let at = |x, y, z| sill * Vec3::new(x, y, z);
        if self.walls == Walls::Uncut && !site.is_real() {
            let two_sided =
                StandardMaterial { cull_mode: None, double_sided: true, ..paint(room, 0.5) };
            let mut wall = site.block(
                room,
                at(0.0, HEIGHT / 2.0, -0.15),
                Vec3::new(WIDTH, HEIGHT, 0.3),
                two_sided,
            );
            wall.insert(bevy::camera::visibility::NoFrustumCulling);
            return;
        }
        site.decoy(room, at(0.0, 1.3, -0.501), Vec3::new(1.9, 2.5, 1.0));
        let beside = (WIDTH - DOOR.x) / 2.0;
        let pieces = [
            (Vec2::new(-(DOOR.x + beside) / 2.0, HEIGHT / 2.0), Vec2::new(beside, HEIGHT)),
            (Vec2::new((DOOR.x + beside) / 2.0, HEIGHT / 2.0), Vec2::new(beside, HEIGHT)),
            (Vec2::new(0.0, (HEIGHT + DOOR.y) / 2.0), Vec2::new(DOOR.x, HEIGHT - DOOR.y)),
        ];
        for (centre, size) in pieces {
            match self.walls {
                Walls::Cut => site.block(
                    room,
                    at(centre.x, centre.y, 0.075),
                    size.extend(0.15),
                    paint(room, 0.5),
                ),
                Walls::Uncut => {
                    let pose = sill.with_translation(at(centre.x, centre.y, 0.0));
                    site.mesh(room, pose, Rectangle::from_size(size), paint(room, 0.5))
                }
            };
        }
    }
}
