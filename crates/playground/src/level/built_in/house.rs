//! A cottage with room for four rooms. Going round inside it passes seven.

use bevy::prelude::*;

use super::kit::{Kit, SLAB, at, eye};
use crate::level::paint::{Paint::*, *};

/// From the centre of a room to a wall, and from the centre of the garden.
const ROOM: f32 = 2.2;
const GARDEN: f32 = 12.0;
const HEIGHT: f32 = 3.3;
const COLOURS: [Color; 7] = [PLASTER, CORAL, GOLD, MOSS, TEAL, BLUE, VIOLET];

pub fn build(kit: &mut Kit) -> Transform {
    let front_door = garden(kit);
    let mut doors = Vec::new();
    for (number, colour) in (1..).zip(COLOURS) {
        // Far enough apart for no lamp to shine into the next.
        let (back, on, hall_door) = kit
            .moved(Transform::from_xyz(40.0 + 12.0 * f32::from(number), -10.0, 0.0), |kit| {
                room(kit, number, colour)
            });
        hall_door.into_iter().for_each(|hall_door| kit.link(front_door, hall_door));
        doors.push((back, on));
    }
    for (room, &(_, on)) in doors.iter().enumerate() {
        kit.link(on, doors[(room + 1) % doors.len()].0);
    }
    kit.stroll(eye(Vec2::new(1.6, GARDEN - 2.5), Vec2::new(0.0, 2.0 * ROOM - 0.6)), 2.4, 0.0)
}

/// Returns the front door.
fn garden(kit: &mut Kit) -> Entity {
    kit.sun();
    let half = 2.0 * ROOM;
    kit.block([-GARDEN, -SLAB, -GARDEN], [GARDEN, 0.0, GARDEN], Plain(MOSS));
    kit.block([-1.0, 0.0, half], [1.0, 0.002, GARDEN], Tiled(STONE));
    let roof = Extrusion::new(
        Triangle2d::new(Vec2::Y * 2.4, Vec2::NEG_X * (half + 0.6), Vec2::X * (half + 0.6)),
        2.0 * half + 0.8,
    );
    kit.ornament(Transform::from_xyz(0.0, HEIGHT + 0.2, 0.0), roof, Plain(CORAL));
    kit.block([2.0, HEIGHT, -1.0], [2.7, HEIGHT + 2.6, -0.3], Tiled(STONE));

    let mut front_door = Entity::PLACEHOLDER;
    for turns in 0..4u8 {
        kit.moved(at(0.0, 0.0, turns.into()), |kit| {
            kit.moved(at(0.0, -GARDEN, 0.0), |kit| match turns {
                2 => kit.entrance_wall([-GARDEN - SLAB, GARDEN], HEIGHT, Tiled(STONE)),
                _ => kit.wall([-GARDEN - SLAB, GARDEN], HEIGHT, Tiled(STONE)),
            });
            kit.moved(at(0.0, half, 0.0), |kit| {
                match turns {
                    0 => {
                        front_door = kit.wall_with_door(
                            [SLAB - half, half],
                            HEIGHT + 0.2,
                            Plain(PLASTER),
                            "Front door",
                        )
                    }
                    _ => kit.wall([SLAB - half, half], HEIGHT + 0.2, Plain(PLASTER)),
                }
                for x in [-2.8, 2.8] {
                    kit.ornament(
                        Transform::from_xyz(x, 1.8, 0.0),
                        Cuboid::new(1.3, 1.3, 0.08),
                        Plain(SLATE),
                    );
                    kit.ornament(
                        Transform::from_xyz(x, 1.8, 0.0),
                        Cuboid::new(1.1, 1.1, 0.1),
                        Polished(SKY),
                    );
                }
            });
            kit.tree(Vec2::splat(8.0));
        });
    }
    front_door
}

/// Returns its door to the room before, to the next, and to the garden if it has one.
fn room(kit: &mut Kit, number: u8, colour: Color) -> (Entity, Entity, Option<Entity>) {
    let (outer, span, walls) = (ROOM + 1.2, [-ROOM - SLAB, ROOM], Plain(colour));
    kit.block([-outer, -SLAB, -outer], [outer, 0.0, outer], Tiled(STONE));
    kit.block([-outer, HEIGHT, -outer], [outer, HEIGHT + SLAB, outer], Plain(PLASTER));
    kit.lamp(Vec3::new(0.0, HEIGHT - 0.5, 0.0), 70_000.0, 6.0);
    let mut side = |turns: f32, door: Option<String>| {
        kit.moved(at(0.0, 0.0, turns) * at(0.0, -ROOM, 0.0), |kit| match door {
            Some(name) => Some(kit.wall_with_door(span, HEIGHT, walls, &name)),
            None => {
                kit.wall(span, HEIGHT, walls);
                kit.sign(Transform::from_xyz(0.0, 2.0, 0.02), 2.0, &format!("Room {number}"), "");
                None
            }
        })
    };
    let [on, back] = [(0.0, "on"), (1.0, "back")].map(|(turns, way)| {
        side(turns, Some(format!("Room {number} {way}"))).unwrap_or(Entity::PLACEHOLDER)
    });
    let hall_door = side(2.0, (number == 1).then(|| "Hall door".into()));
    side(3.0, None);

    kit.block([1.3, 0.0, -2.0], [2.0, 0.8, -1.3], Plain(SLATE));
    for ball in 0..number {
        let place = Vec3::new(1.65, 0.92 + 0.24 * f32::from(ball), -1.65);
        kit.ornament(Transform::from_translation(place), Sphere::new(0.12), Polished(GOLD));
    }
    (back, on, hall_door)
}
