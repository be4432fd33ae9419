use bevy::prelude::*;
use bevy_doorway::prelude::*;
use doorway_offscreen::Offscreen;

use crate::support::{
    house::{House, eye, three_rooms},
    studio::Studio,
    twin::{Joined, STILL, Site, assert_twin_films},
};

#[derive(Component)]
struct Screen;

/// Two panels that meet in front of the first doorway, and hide it only together.
fn screened(site: &mut Site, material: StandardMaterial) {
    three_rooms(site);
    for x in [-0.75, 0.75] {
        site.block(0, Vec3::new(x, 1.6, 1.0), Vec3::new(1.5, 3.2, 0.1), material.clone())
            .insert(Screen);
    }
}

fn change_screens(studio: &mut Studio, change: impl Fn(&mut EntityWorldMut)) {
    let world = studio.world_mut();
    for screen in Vec::from_iter(world.query_filtered::<Entity, With<Screen>>().iter(world)) {
        change(&mut world.entity_mut(screen));
    }
}

#[test]
fn a_portal_is_right_in_its_first_frame_round_a_corner_and_behind_a_door() {
    let build = |site: &mut Site| screened(site, Color::srgb(0.7, 0.4, 0.3).into());
    assert_twin_films(&mut Studio::new(), 3, STILL, build, |studio| {
        studio.camera().insert(eye(0.0, 4.0, 0.0));
        studio.warm_up();
        assert_eq!(studio.views(), 0);

        let mut film = Vec::new();
        for x in [1.5, 2.4, 2.6, 3.0, 3.8, 0.0] {
            studio.camera().insert(eye(x, 4.0, 10.0 * x));
            film.push(studio.shoot());
        }
        for gap in [0.002, 0.02, 0.5, 0.0] {
            change_screens(studio, |screen| {
                let mut pose = screen.get_mut::<Transform>().unwrap();
                pose.translation.x = pose.translation.x.signum() * (0.75 + gap);
            });
            film.push(studio.shoot());
        }
        change_screens(studio, |screen| _ = screen.insert(Visibility::Hidden));
        film.push(studio.shoot());
        film
    });
}

#[test]
fn what_is_not_drawn_opaque_hides_no_portal() {
    let mut studio = Studio::new();
    let glass = Color::WHITE.with_alpha(0.5).into();
    let masked = StandardMaterial { alpha_mode: AlphaMode::Mask(0.5), ..default() };
    let clear = StandardMaterial { specular_transmission: 1.0, ..default() };
    let mut views = |material, change: fn(&mut EntityWorldMut)| {
        screened(&mut Site::new(studio.world_mut(), Joined::ByPortals, 1), material);
        change_screens(&mut studio, change);
        studio.new_camera(eye(0.0, 4.0, 0.0));
        (0..2).for_each(|_| studio.frame());
        studio.views()
    };
    assert_eq!(views(default(), |_| {}), 0);
    assert_eq!([glass, masked, clear].map(|material| views(material, |_| {})), [2; 3]);
    assert_eq!(
        views(default(), |screen| _ =
            screen.insert(bevy::camera::visibility::RenderLayers::layer(1))),
        2
    );
    let face_away = |screen: &mut EntityWorldMut| {
        let plane = Plane3d::new(Vec3::NEG_Z, Vec2::splat(1.6));
        let mesh = screen.resource_mut::<Assets<Mesh>>().add(plane);
        screen.insert(Mesh3d(mesh));
    };
    assert_eq!(views(default(), face_away), 2);
}

#[test]
fn hidden_portals_leave_the_budget_to_one_that_is_seen_and_hide_no_more_after_a_crossing() {
    let build = |site: &mut Site| {
        House { rooms: 3, ..default() }.build(site);
        // Behind the first room's walls, and each larger on screen than the doorway.
        for place in 0..30u8 {
            let pose = Transform::from_xyz(5.0 + 0.01 * f32::from(place), 2.0, 1.0)
                .looking_to(Vec3::X, Vec3::Y);
            site.doorway([0, 7], pose, &Portal::rectangle(3.0, 3.5));
        }
        site.block(1, Vec3::new(0.0, 1.6, -1.0), Vec3::new(3.0, 3.2, 0.1), Color::WHITE);
    };
    let mut studio = Studio::new();
    studio.insert_resource(PortalQuality { max_views: 1, ..default() });
    assert_twin_films(&mut studio, 5, STILL, build, |studio| {
        studio.camera().insert((eye(-1.0, 5.0, -25.0), Traveler));
        studio.warm_up();
        let mut film = vec![studio.shoot()];
        studio.camera().insert(eye(0.5, 0.3, 0.0));
        studio.frame();
        studio.camera().insert(eye(0.5, -1.3, 0.0));
        film.push(studio.shoot());
        film
    });
}
