//! The scenery that the examples share: two rooms, far apart, with uncut walls.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_doorway::prelude::*;

/// The middle of the second room. The first is at the origin.
pub const FAR: Vec3 = Vec3::new(50.0, 0.0, 0.0);

/// Adds both rooms and a pair of portals on their north walls.
pub fn plugin(app: &mut App) {
    app.add_systems(PreStartup, |world: &mut World| {
        let [near, far] =
            [(Vec3::ZERO, 200.0), (FAR, 30.0)].map(|(middle, hue)| room(world, middle, hue));
        world.entity_mut(near).link_portal(far);
    });
}

/// Returns its portal.
fn room(world: &mut World, middle: Vec3, hue: f32) -> Entity {
    let paint = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::hsl(hue, 0.5, 0.6)));
    let blocks = [
        (Vec3::new(0.0, -0.5, 0.0), Vec3::new(10.0, 1.0, 10.0)),
        (Vec3::new(0.0, 2.0, -5.1), Vec3::new(10.0, 4.0, 0.2)),
        (Vec3::new(0.0, 2.0, 5.1), Vec3::new(10.0, 4.0, 0.2)),
        (Vec3::new(-5.1, 2.0, 0.0), Vec3::new(0.2, 4.0, 10.0)),
        (Vec3::new(5.1, 2.0, 0.0), Vec3::new(0.2, 4.0, 10.0)),
        (Vec3::new(-2.0, 0.5, 1.0), Vec3::ONE),
    ];
    for (centre, size) in blocks {
        let block = Cuboid::from_size(size);
        let mesh = Mesh3d(world.add_asset(block));
        world.spawn((
            mesh,
            paint.clone(),
            RigidBody::Static,
            block.collider(),
            Transform::from_translation(middle + centre),
        ));
    }
    world.spawn((
        PointLight { intensity: 3e5, ..default() },
        Transform::from_translation(middle + Vec3::Y * 3.5),
    ));
    world
        .spawn((
            Portal::rectangle(3.0, 3.0),
            Transform::from_translation(middle + Vec3::new(0.0, 1.5, -5.0)),
        ))
        .id()
}

/// A camera that looks at the first room's portal.
pub fn camera() -> impl Bundle {
    (
        Camera3d::default(),
        Transform::from_xyz(1.0, 1.7, 2.0).looking_at(Vec3::new(0.0, 1.2, -5.0), Vec3::Y),
    )
}
