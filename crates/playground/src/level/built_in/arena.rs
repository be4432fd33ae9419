//! Two halls with no door between them, only portals, and three guards that walk their rounds.

use bevy::prelude::*;

use super::kit::{Kit, at, eye};
use crate::{
    bots::{Bot, guard::Guard},
    level::paint::{Paint::*, *},
    walker::MIDDLE,
};

const HALF: Vec2 = Vec2::new(8.0, 9.0);
const HEIGHT: f32 = 4.2;
/// The far hall.
const ASIDE: f32 = 30.0;
const OVAL: Vec2 = Vec2::new(1.9, 3.0);

pub fn build(kit: &mut Kit) -> Transform {
    let gallery_door = kit.gallery_door;
    for (x, colour) in [(0.0, TEAL), (ASIDE, CORAL)] {
        kit.moved(at(x, 0.0, 0.0), |kit| hall(kit, colour));
        kit.gallery_door = None;
    }
    kit.gallery_door = gallery_door;

    // Each oval dips into the floor, so that there is no sill to step over.
    let on_wall = |x, z, turns| at(x, z, turns) * Transform::from_xyz(0.0, 1.15, 0.0);
    let pairs = [
        ("North", on_wall(0.0, -HALF.y, 0.0), on_wall(ASIDE - HALF.x, 0.0, 1.0), VIOLET),
        ("West", on_wall(-HALF.x, -1.0, 1.0), on_wall(ASIDE + 4.0, -HALF.y, 0.0), GOLD),
    ];
    for (name, near, far, colour) in pairs {
        let near = kit.oval(name, near, OVAL, colour);
        let far = kit.oval(&format!("Far {}", name.to_lowercase()), far, OVAL, colour);
        kit.link(near, far);
    }

    let rounds: [(&str, Color, &[[f32; 2]]); 3] = [
        ("Red guard", CORAL, &[[0.0, -6.0], [ASIDE - 3.0, 0.0], [ASIDE + 5.5, -6.5], [-6.0, -1.0]]),
        ("Gold guard", GOLD, &[[ASIDE + 6.0, 7.0], [-6.0, -7.0]]),
        ("Moss guard", MOSS, &[[ASIDE - 6.0, 7.0], [ASIDE + 6.0, -7.0], [6.0, -7.0]]),
    ];
    for (name, colour, round) in rounds {
        let round: Vec<_> = round.iter().map(|&[x, z]| Vec3::new(x, 0.0, z)).collect();
        let guard = Guard::new(round.iter().map(|&point| kit.origin * point).collect());
        let start = at(round[0].x, round[0].z, 1.0) * Transform::from_translation(MIDDLE);
        kit.spawn(start, (Bot { colour, gaze: None }, guard, Name::new(name)));
    }
    kit.stroll(eye(Vec2::new(0.6, 7.5), Vec2::new(0.0, -HALF.y)), 1.5, 0.0)
}

fn hall(kit: &mut Kit, colour: Color) {
    kit.hall(HALF, [0.0, HEIGHT], PLASTER);
    for (x, z) in [(-3.5, -4.0), (3.5, -4.0), (-3.5, 3.5), (3.5, 3.5)] {
        kit.block([x - 0.7, 0.0, z - 0.7], [x + 0.7, HEIGHT, z + 0.7], Tiled(colour));
        kit.lamp(Vec3::new(1.6 * x, HEIGHT - 1.0, 1.3 * z), 380_000.0, 12.0);
    }
    kit.lamp(Vec3::new(0.0, HEIGHT - 1.0, 0.0), 380_000.0, 12.0);
    kit.block([-1.5, 0.0, 0.5], [1.5, 0.9, 1.1], Plain(SLATE));
}
