//! A maze whose golden room has no door, only a portal. A monitor at the start shows that room.

use bevy::{camera::RenderTarget, prelude::*, render::render_resource::TextureFormat};
use bevy_doorway::prelude::*;

use super::kit::{Kit, at, eye};
use crate::level::paint::{Paint::*, *};

/// From north to south. The entrance is in the middle of the south side.
const PLAN: [&str; 7] = [
    "..#....", //
    "..#.##.", //
    "###.#..", //
    "..#.#.#", //
    ".####..", //
    "...#.#.", //
    "#......", //
];
const CELL: f32 = 2.6;
const HEIGHT: f32 = 3.4;
const OVAL: Vec2 = Vec2::new(1.7, 2.7);

/// The middle of a cell, on the floor.
fn cell(column: usize, row: usize) -> Vec2 {
    (Vec2::new(column as f32, row as f32) - 3.0) * CELL
}

/// A pose on a cell's wall that faces into the cell. Unturned, that is its north wall.
fn on_wall(column: usize, row: usize, quarter_turns: f32, height: f32) -> Transform {
    let middle = cell(column, row);
    at(middle.x, middle.y, quarter_turns) * Transform::from_xyz(0.0, height, -CELL / 2.0)
}

pub fn build(kit: &mut Kit) -> Transform {
    kit.hall(Vec2::splat(3.5 * CELL), [0.0, HEIGHT], PLASTER);
    for (row, column, kind) in PLAN.iter().enumerate().flat_map(|(row, cells)| {
        cells.char_indices().map(move |(column, kind)| (row, column, kind))
    }) {
        let (middle, half) = (cell(column, row), CELL / 2.0);
        if kind == '#' {
            kit.block(
                [middle.x - half, 0.0, middle.y - half],
                [middle.x + half, HEIGHT, middle.y + half],
                Tiled(PLASTER),
            );
        } else if (row + column) % 2 == 0 {
            kit.lamp(Vec3::new(middle.x, HEIGHT - 0.4, middle.y), 70_000.0, 5.0);
        }
    }

    // Each oval dips into the floor, so that there is no sill to step over.
    for (number, blue, orange) in [(1, (4, 5, 0.0), (1, 3, -1.0)), (2, (3, 3, 2.0), (1, 1, 2.0))] {
        let [blue, orange] = [("Blue", blue, BLUE), ("Orange", orange, ORANGE)].map(
            |(name, (column, row, turns), colour)| {
                kit.oval(
                    &format!("{name} {number}"),
                    on_wall(column, row, turns, 1.1),
                    OVAL,
                    colour,
                )
            },
        );
        kit.link(blue, orange);
    }

    let frame =
        PortalLook { rim: kit.look(SLATE.darker(0.02)).closed, rim_width: 0.1, ..default() };
    kit.spawn(
        on_wall(2, 5, 0.0, 1.4),
        (Mirror, Portal::rectangle(2.0, 2.3), frame, Name::new("Mirror")),
    );

    let prize = cell(0, 0).midpoint(cell(1, 1));
    kit.block(
        [prize.x - 0.4, 0.0, prize.y - 0.4],
        [prize.x + 0.4, 0.9, prize.y + 0.4],
        Plain(SLATE),
    );
    kit.ornament(Transform::from_xyz(prize.x, 1.35, prize.y), Sphere::new(0.45), Polished(GOLD));

    let corner = cell(0, 0) - 0.8;
    monitor(
        kit,
        Transform::from_xyz(corner.x, 2.6, corner.y)
            .looking_at(Vec3::new(prize.x + 0.6, 0.9, prize.y + 1.2), Vec3::Y),
        on_wall(3, 6, 0.0, 1.8),
    );

    kit.stroll(eye(cell(2, 6) + Vec2::Y * 0.9, cell(3, 0)), 0.1, -0.3)
}

fn monitor(kit: &mut Kit, camera: Transform, screen: Transform) {
    let feed = kit.world.add_asset(Image::new_target_texture(
        256,
        160,
        TextureFormat::Rgba8UnormSrgb,
        None,
    ));
    kit.spawn(
        camera,
        (
            Camera3d::default(),
            Camera { order: -1, ..default() },
            Msaa::Off,
            RenderTarget::from(feed.clone()),
        ),
    );
    kit.ornament(screen, Cuboid::new(1.4, 0.92, 0.1), Plain(SLATE));
    let picture = StandardMaterial { base_color_texture: Some(feed), unlit: true, ..default() };
    let picture = (
        Mesh3d(kit.world.add_asset(Rectangle::new(1.28, 0.8))),
        MeshMaterial3d::<StandardMaterial>(kit.world.add_asset(picture)),
    );
    kit.spawn(screen * Transform::from_xyz(0.0, 0.0, 0.052), picture);
}
