//! Rays across a field of boxes, with portals standing among them.

use std::hint::black_box;

use avian3d::prelude::*;
use bevy::{ecs::system::SystemState, prelude::*};
use bevy_doorway::prelude::*;

use crate::{bodies::app, timing::race};

const BOXES: usize = 10_000;
const FIELD: f32 = 1000.0;
const RAYS: usize = 2000;
const ROUNDS: usize = 31;
const RANGE: f32 = 100.0;

pub fn run() {
    println!(
        "| Portals | µs, Avian's ray | µs, meeting no portal | ratio | µs, with one hop | in Avian's rays | µs, shape cast | in Avian's casts | µs, placement |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    for portals in [2, 100, 10_000] {
        let mut random = fastrand::Rng::with_seed(1);
        let mut app = field(portals, &mut random);
        let mut state =
            SystemState::<(SpatialQuery, PortalSpatialQuery, PortalPlacer)>::new(app.world_mut());
        let (plain, space, placer) = state.get(app.world()).expect("Avian and Doorway are there");
        let filter = SpatialQueryFilter::DEFAULT;
        let cast = |ray: &Ray3d| space.cast_ray(ray.origin, ray.direction, RANGE, true, &filter);

        let anywhere = std::iter::repeat_with(|| somewhere(&mut random))
            .map(|pose| Ray3d::new(pose.translation, pose.forward()));
        let direct: Vec<_> = anywhere.filter(|ray| cast(ray).hops() == 0).take(RAYS).collect();
        let entries =
            space.portals().passages().iter().map(|passage| passage.entry_opening()).cycle();
        let at_portals = entries.map(|entry| {
            let from = entry.centre()
                + entry.rotation() * Vec3::new(20.0 * random.f32() - 10.0, 0.0, 20.0);
            Ray3d::new(from, Dir3::new(entry.centre() - from).expect("it stands back"))
        });
        let hopping: Vec<_> = at_portals.filter(|ray| cast(ray).hops() == 1).take(RAYS).collect();
        let hits: Vec<_> = direct.iter().filter_map(|ray| cast(ray).hit).collect();

        let (ball, config) = (Collider::sphere(0.3), ShapeCastConfig::from_max_distance(RANGE));
        let mut contenders: [(&[Ray3d], &dyn Fn(&Ray3d)); 5] = [
            (&direct, &|ray| {
                _ = black_box(plain.cast_ray(ray.origin, ray.direction, RANGE, true, &filter))
            }),
            (&direct, &|ray| _ = black_box(&cast(ray))),
            (&hopping, &|ray| _ = black_box(&cast(ray))),
            (&direct, &|ray| {
                _ = black_box(plain.cast_shape(
                    &ball,
                    ray.origin,
                    default(),
                    ray.direction,
                    &config,
                    &filter,
                ))
            }),
            (&direct, &|ray| {
                _ = black_box(space.cast_shape(
                    &ball,
                    ray.origin,
                    default(),
                    ray.direction,
                    &config,
                    &filter,
                ))
            }),
        ];
        let times = race(&mut contenders, ROUNDS, |(rays, cast)| rays.iter().for_each(*cast));
        let [avian, direct, hop, avian_shape, shape] =
            std::array::from_fn(|index| times[index] * 1e3 / RAYS as f64);
        let place = |(): &mut ()| {
            hits.iter()
                .for_each(|hit| _ = black_box(placer.place(hit, &Portal::ellipse(1.2, 2.2), None)))
        };
        let placing = race(&mut [()], 3, place)[0] * 1e3 / hits.len() as f64;
        println!(
            "| {portals} | {avian:.2} | {direct:.2} | {:.2}× | {hop:.2} | {:.2}× | {shape:.2} | {:.2}× | {placing:.0} |",
            direct / avian,
            hop / avian,
            shape / avian_shape
        );
    }
}

/// At head height, facing any way.
fn somewhere(random: &mut fastrand::Rng) -> Transform {
    Transform::from_xyz(FIELD * random.f32(), 1.5, FIELD * random.f32())
        .with_rotation(Quat::from_rotation_y(std::f32::consts::TAU * random.f32()))
}

fn field(portals: usize, random: &mut fastrand::Rng) -> App {
    let mut app = app(true);
    let world = app.world_mut();
    for _ in 0..BOXES {
        world.spawn((RigidBody::Static, Collider::cuboid(3.0, 3.0, 3.0), somewhere(random)));
    }
    for _ in 0..portals / 2 {
        let exit = world.spawn((Portal::default(), somewhere(random))).id();
        world.spawn((Portal::default(), somewhere(random))).link_portal(exit);
    }
    (0..10).for_each(|_| app.update());
    app
}
