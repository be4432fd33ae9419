//! Where the budget ends there is no hole.

use bevy::prelude::*;
use bevy_doorway::prelude::*;
use doorway_offscreen::Offscreen;

use crate::support::{
    pair,
    studio::{Studio, percent_different, save},
    turned_round,
    twin::{Joined, Site},
};

const HOLE: Color = Color::srgb(1.0, 0.0, 1.0);

/// `count` lengths of a square tunnel, 1 m each, along -Z from `z = 1`.
fn tunnel(site: &mut Site, count: u16) {
    for (side, hue) in [60.0, 110.0, 160.0, 210.0].into_iter().enumerate() {
        let turn = Transform::from_rotation(Quat::from_rotation_z(
            side as f32 * std::f32::consts::FRAC_PI_2,
        ));
        let length = f32::from(count);
        let paint = StandardMaterial { unlit: true, ..Color::hsl(hue, 0.5, 0.5).into() };
        site.mesh(
            0,
            turn * Transform::from_xyz(0.0, -1.0, 1.0 - length / 2.0),
            Plane3d::new(Vec3::Y, Vec2::new(1.0, length / 2.0)),
            paint,
        );
    }
}

fn is_hole(pixel: &image::Rgb<u8>) -> bool {
    pixel[0] > 200 && pixel[1] < 60 && pixel[2] > 200
}

#[test]
fn endless_corridor_looks_endless_at_every_quality() {
    let mut studio = Studio::new();
    studio.insert_resource(ClearColor(HOLE));
    let pose = Transform::from_xyz(0.2, 0.1, 0.7).looking_to(Vec3::new(0.1, 0.0, -1.0), Vec3::Y);
    studio.new_camera(pose);
    tunnel(&mut Site::new(studio.world_mut(), Joined::ByDoorways, 0), 900);
    studio.warm_up();
    let real = studio.shoot();

    tunnel(&mut Site::new(studio.world_mut(), Joined::ByDoorways, 0), 1);
    pair(studio.world_mut(), Transform::IDENTITY, turned_round(Transform::from_xyz(0.0, 0.0, 1.0)));
    for quality in [PortalQuality::LOW, PortalQuality::MEDIUM, PortalQuality::HIGH] {
        studio.insert_resource(quality);
        studio.new_camera(pose);
        assert!(!studio.shoot().pixels().any(is_hole), "a hole in the first frame at {quality:?}");
        assert_eq!(studio.views(), quality.max_depth);
        (0..60).for_each(|_| studio.frame());
        let picture = studio.shoot();
        let sheet = save(&quality.max_depth.to_string(), &[&real, &picture]);
        // Left empty, the end of the corridor would be 15 % of the picture at low quality.
        assert!(percent_different(&real, &picture, 24) < 1.0, "{sheet}");
    }
}

#[test]
fn portal_without_a_view_takes_the_colour_of_its_surroundings() {
    let mut studio = Studio::new();
    studio
        .insert_resource(ClearColor(HOLE))
        .insert_resource(PortalQuality { max_views: 1, ..default() });
    let mut site = Site::new(studio.world_mut(), Joined::ByPortals, 0);
    site.doorway([0, 1], Transform::from_xyz(0.0, 0.0, -1.0), &Portal::rectangle(9.0, 9.0));
    site.doorway([1, 2], Transform::from_xyz(0.0, 0.0, -4.0), &Portal::rectangle(1.0, 1.0));
    let green = StandardMaterial { unlit: true, ..Color::srgb(0.2, 0.7, 0.2).into() };
    site.mesh(1, Transform::from_xyz(0.0, 0.0, -4.0), Annulus::new(0.45, 9.0), green);
    studio.new_camera(default());
    studio.warm_up();
    let picture = studio.shoot();
    assert_eq!(studio.camera().get::<PortalViews>().unwrap().tree().leftovers.len(), 1);
    let surroundings =
        image::RgbImage::from_pixel(picture.width(), picture.height(), *picture.get_pixel(5, 5));
    assert!(picture.get_pixel(5, 5)[1] > 120);
    assert_eq!(percent_different(&picture, &surroundings, 8), 0.0);
}
