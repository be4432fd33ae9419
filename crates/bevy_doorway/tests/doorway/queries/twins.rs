//! Five rooms in a row, with real doorways or with portals on uncut walls.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_doorway::prelude::*;

use super::ask;
use crate::support::{
    arbitrary_pose,
    twin::{Joined, Site},
    yard::{cube, fixed, physics, run},
};

const ROOMS: usize = 5;
const LENGTH: f32 = 3.0;
const MILLIMETRE: f32 = 0.001;

/// The same in both worlds.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
enum Part {
    /// Between a room and the one before it.
    Wall(usize),
    Other(usize, usize),
}

fn house(joined: Joined) -> App {
    let mut app = physics(|_| {});
    let mut site = Site::new(app.world_mut(), joined, 1);
    for room in 0..ROOMS {
        let z = -LENGTH * (room as f32 + 0.5);
        let mut add = |part, (pose, body, shape): (Transform, RigidBody, Collider)| {
            _ = site.spawn(room, pose, (part, body, shape))
        };
        for (side, way) in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y].into_iter().enumerate() {
            add(
                Part::Other(room, side),
                fixed((way * 2.5).with_z(z).into(), (5.0 - 4.0 * way.abs()).with_z(LENGTH).into()),
            );
        }
        // Avian's own rays are off by more than 1 mm on capsules, wherever they stand.
        let mesh = Collider::trimesh_from_mesh(&Cuboid::new(0.2, 0.2, 0.7).into()).unwrap();
        for (thing, shape) in [cube(0.4), Collider::sphere(0.25), mesh].into_iter().enumerate() {
            let pose = arbitrary_pose((room * 10 + thing) as u64, Vec3::ZERO);
            let pose =
                pose.with_translation(pose.translation * Vec3::new(0.3, 0.3, 0.2) + Vec3::Z * z);
            add(Part::Other(room, 4 + thing), (pose, RigidBody::Static, shape));
        }
        for (wall, side) in [(room, 1.0), (room + 1, -1.0)] {
            let z = -LENGTH * wall as f32;
            if joined != Joined::ByDoorways || wall % ROOMS == 0 {
                add(Part::Wall(wall), fixed([0.0, 0.0, z + side * 0.15], [5.0, 5.0, 0.3]));
            } else if side > 0.0 {
                for way in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y] {
                    add(
                        Part::Wall(wall),
                        fixed(
                            (way * 2.0).with_z(z).into(),
                            (5.0 - 4.0 * way.abs()).with_z(0.0002).into(),
                        ),
                    );
                }
            }
        }
        if room > 0 {
            site.doorway(
                [room - 1, room],
                Transform::from_xyz(0.0, 0.0, -LENGTH * room as f32),
                &Portal::rectangle(3.0, 3.0),
            );
        }
    }
    run(&mut app, 2);
    app
}

/// What was hit, how far away, and through how many portals.
type Outcome = (Entity, f32, usize);

/// `cast` gets a number, an origin and a direction. `passes_by` tells whether what it hit by a real
/// doorway is only a near miss.
#[track_caller]
fn assert_twin_casts(
    count: u64,
    cast: impl Fn(&PortalSpatialQuery, u64, Vec3, Dir3) -> Outcome,
    passes_by: impl Fn(&SpatialQuery, u64, Ray3d) -> bool,
) {
    let aim = |seed| {
        let random = arbitrary_pose(seed, Vec3::ZERO);
        let spread = [0.1, 0.2, 0.9][seed as usize % 3];
        let origin = random.translation * Vec3::new(0.25, 0.25, 0.0) + Vec3::NEG_Z * 0.3;
        (origin, Dir3::new(Vec3::NEG_Z + random.forward() * spread).unwrap())
    };
    let [mut real, mut portals, mut control] =
        [Joined::ByDoorways, Joined::ByPortals, Joined::NotAtAll].map(house);
    let results = |app: &mut App, shift: Vec3| -> Vec<_> {
        let outcomes: Vec<_> = ask::<PortalSpatialQuery, _>(app, |space| {
            (0..count).map(|seed| cast(&space, seed, aim(seed).0 + shift, aim(seed).1)).collect()
        });
        outcomes
            .into_iter()
            .map(|(entity, distance, hops)| {
                (app.world().get::<Part>(entity).copied(), distance, hops)
            })
            .collect()
    };
    let truth = results(&mut real, Vec3::ZERO);
    let nudged = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y]
        .map(|way| results(&mut real, way * MILLIMETRE));
    let differs = |a: &(_, f32, _), b: &(_, f32, _), by| a.0 != b.0 || (a.1 - b.1).abs() > by;
    let near_misses: Vec<_> = ask::<SpatialQuery, _>(&mut real, |space| {
        let from_hit =
            |seed, distance| Ray3d::new(aim(seed).0 + aim(seed).1 * distance, aim(seed).1);
        (0..)
            .zip(&truth)
            .map(|(seed, hit)| passes_by(&space, seed, from_hit(seed, hit.1)))
            .collect()
    });
    let grazes = |seed: usize| {
        near_misses[seed]
            || nudged.iter().any(|nudged| differs(&truth[seed], &nudged[seed], 10.0 * MILLIMETRE))
    };
    let wrong = |found: &[_]| -> Vec<_> {
        let seeds = (0..truth.len())
            .filter(|&seed| differs(&truth[seed], &found[seed], MILLIMETRE) && !grazes(seed));
        seeds.map(|seed| (seed, truth[seed], found[seed])).collect()
    };

    let found = results(&mut portals, Vec3::ZERO);
    let (faults, grazing) = (wrong(&found), (0..truth.len()).filter(|&seed| grazes(seed)).count());
    assert!(
        faults.is_empty(),
        "{} differ, such as {:?}",
        faults.len(),
        &faults[..faults.len().min(6)]
    );
    assert!(grazing < truth.len() / 10, "{grazing} graze");
    assert!(
        (0..ROOMS)
            .all(|hops| found.iter().filter(|found| found.2 == hops).count() > truth.len() / 100)
    );
    assert!(wrong(&results(&mut control, Vec3::ZERO)).len() > truth.len() / 3);
}

#[test]
fn ten_thousand_rays_hit_what_they_hit_through_real_doorways() {
    let cast = |space: &PortalSpatialQuery, _, origin, direction| {
        let path = space.cast_ray(origin, direction, f32::MAX, true, &default());
        let hit = path.hit.unwrap();
        (hit.entity, hit.distance, path.hops())
    };
    assert_twin_casts(10_000, cast, |_, _, _| false);
}

#[test]
fn thousand_shapes_hit_what_they_hit_through_real_doorways() {
    let shapes = [cube(0.3), Collider::sphere(0.2), Collider::capsule(0.1, 0.3), cube(0.1)];
    let shape =
        |seed: u64| (&shapes[seed as usize % 4], arbitrary_pose(seed + 1, Vec3::ZERO).rotation);
    let cast = |space: &PortalSpatialQuery, seed, origin, direction| {
        let (shape, rotation) = shape(seed);
        let hit = space
            .cast_shape(shape, origin, rotation, direction, &default(), &default())
            .hit
            .unwrap();
        (
            hit.entity,
            hit.distance,
            space.portals().walk(origin, origin + direction * hit.distance).count(),
        )
    };
    // Avian's own cast can take a pass within about a millimetre for a hit.
    let passes_by = |space: &SpatialQuery, seed, onward: Ray3d| {
        let (shape, rotation) = shape(seed);
        (1..20u8)
            .map(|step| onward.get_point(0.005 * f32::from(step)))
            .all(|place| space.shape_intersections(shape, place, rotation, &default()).is_empty())
    };
    assert_twin_casts(1000, cast, passes_by);
}
