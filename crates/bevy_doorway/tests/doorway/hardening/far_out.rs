//! Portals 5 km from the origin, where an `f32` steps by half a millimetre.

use bevy::prelude::*;
use bevy_doorway::prelude::*;
use doorway_offscreen::Offscreen;

use crate::support::{
    assert_near, crossings,
    house::{eye, three_rooms},
    pair, server,
    studio::Studio,
    turned_round,
    twin::{Site, assert_twin_films},
    yard::{cube, fixed, physics, position, run, throw, velocity},
};

const FAR: Vec3 = Vec3::new(3000.0, 0.0, -4000.0);
/// In metres.
const TOLERANCE: f32 = 0.005;
/// The percentage of pixels that may differ. Edges shift by the steps of the numbers.
const PIXELS: f32 = 1.0;

fn ends() -> [Transform; 2] {
    [(FAR, 0.7), (-FAR, 2.0)].map(|(room, turn)| {
        Transform::from_translation(room + Vec3::Y).with_rotation(Quat::from_rotation_y(turn))
    })
}

#[test]
fn a_traveler_crosses_once_however_it_creeps_or_races() {
    for step in [0.002, 0.05, 5.0] {
        let mut app = server(|_| {});
        let [entry, exit] = ends();
        pair(app.world_mut(), entry, exit);
        let traveler = app
            .world_mut()
            .spawn((Traveler, entry * Transform::from_xyz(0.3, 0.0, 5.0 * step)))
            .id();
        for _ in 0..11 {
            app.update();
            let mut pose = app.world_mut().get_mut::<Transform>(traveler).unwrap();
            pose.translation = *pose * (Vec3::NEG_Z * step);
        }
        app.update();
        assert_eq!(crossings(&app).len(), 1);
        assert_near(
            app.world().get::<Transform>(traveler).unwrap().translation,
            exit * Vec3::new(-0.3, 0.0, 6.0 * step),
            TOLERANCE,
        );
    }
}

#[test]
fn a_body_slides_through_uncut_walls_as_it_does_at_the_origin() {
    let slide = |ends: [Transform; 2]| {
        let mut app = physics(|_| {});
        for (end, (pose, body, shape)) in ends.into_iter().flat_map(|end| {
            [fixed([0.0, -1.5, 4.0], [8.0, 1.0, 8.0]), fixed([0.0, 1.0, -0.1], [8.0, 4.0, 0.2])]
                .map(|part| (end, part))
        }) {
            app.world_mut().spawn((end * pose, body, shape));
        }
        pair(app.world_mut(), ends[0], ends[1]);
        let body = throw(
            &mut app,
            cube(0.5),
            ends[0] * Vec3::new(0.2, -0.75, 1.0),
            ends[0].forward() * 5.0,
        );
        app.world_mut().get_mut::<Transform>(body).unwrap().rotation = ends[0].rotation;
        run(&mut app, 128);
        assert!(crossings(&app).len() == 1 && velocity(&app, body).length() < 0.02);
        turned_round(ends[1]).compute_affine().inverse().transform_point3(position(&app, body))
    };
    assert_near(
        slide(ends()),
        slide(ends().map(|end| end.with_translation(end.translation / 200.0))),
        4.0 * TOLERANCE,
    );
}

#[test]
fn every_frame_of_a_crossing_matches_the_doorway() {
    let build = |site: &mut Site| {
        site.placement =
            Box::new(|room| ends()[room % 2] * Transform::from_xyz(0.0, 50.0 * room as f32, 0.0));
        three_rooms(site);
        site.spawn(0, eye(0.2, 0.25, 10.0), (Traveler, Visibility::default()));
    };
    assert_twin_films(&mut Studio::new(), 1, PIXELS, build, |studio| {
        let world = studio.world_mut();
        let body = world.query_filtered::<Entity, With<Traveler>>().single(world).unwrap();
        studio.camera().insert(ChildOf(body));
        studio.warm_up();
        let frame = |_| {
            let mut pose = studio.world_mut().get_mut::<Transform>(body).unwrap();
            pose.translation = *pose * (Vec3::NEG_Z * 0.05);
            studio.shoot()
        };
        (0..10).map(frame).collect()
    });
}
