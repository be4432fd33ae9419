//! A laser sweeps to and fro through a portal.

mod rooms;

use avian3d::prelude::*;
use bevy::{color::palettes::css::RED, prelude::*};
use bevy_doorway::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), DoorwayPlugins, rooms::plugin))
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn(rooms::camera()))
        .add_systems(Update, sweep)
        .run();
}

fn sweep(space: PortalSpatialQuery, time: Res<Time>, mut gizmos: Gizmos) {
    let direction = Quat::from_rotation_y(0.3 * time.elapsed_secs().sin()) * Dir3::NEG_Z;
    let path = space.cast_ray(Vec3::Y * 0.8, direction, 100.0, true, &default());
    for segment in path.segments() {
        gizmos.line(segment.start, segment.end, RED);
    }
    if let Some(hit) = path.hit {
        gizmos.sphere(hit.point, 0.1, RED);
    }
}
