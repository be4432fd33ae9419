//! Portals of every shape and from every angle look like doorways.

use bevy::prelude::*;
use bevy_doorway::prelude::*;
use doorway_offscreen::Offscreen;

use crate::support::{
    house::{House, Walls, eye},
    studio::Studio,
    turned_round,
    twin::{Joined, Site, assert_twin_stills},
};

fn assert_house_matches(house: House, poses: &[Transform]) {
    let mut studio = Studio::new();
    for seed in 0..3 {
        assert_twin_stills(&mut studio, seed, |site| house.build(site), (), poses);
    }
}

fn uncut() -> House {
    House { walls: Walls::Uncut, ..default() }
}

fn looking(from: Vec3, at: Vec3) -> Transform {
    Transform::from_translation(from).looking_at(at, Vec3::Y)
}

#[test]
fn head_on() {
    assert_house_matches(
        default(),
        &[eye(0.0, 4.0, 0.0), eye(0.3, 1.0, 0.0), eye(-0.5, 5.5, -10.0)],
    );
}

#[test]
fn grazing() {
    let door = Vec3::Y * 1.3;
    let poses =
        [(3.5, 1.0), (-3.0, 0.4), (3.0, 0.12)].map(|(x, z)| looking(Vec3::new(x, 1.6, z), door));
    assert_house_matches(uncut(), &poses);
}

#[test]
fn close_to_the_plane() {
    let poses =
        [0.1, 0.05, 0.001, 0.0].map(|distance| [0.0, 35.0].map(|turn| eye(0.2, distance, turn)));
    assert_house_matches(default(), poses.as_flattened());
}

#[test]
fn looking_along_the_plane() {
    let poses = [0.05, 0.01, 0.001].map(|distance| {
        let down = looking(Vec3::new(0.2, 1.6, distance), Vec3::new(0.6, 0.0, distance));
        [eye(0.2, distance, 90.0), eye(0.2, distance, -100.0), down]
    });
    assert_house_matches(default(), poses.as_flattened());
    assert_house_matches(uncut(), poses.as_flattened());
}

#[test]
fn flush_on_an_uncut_wall() {
    let sill = looking(Vec3::new(0.4, 1.6, 0.8), Vec3::ZERO);
    assert_house_matches(
        uncut(),
        &[eye(0.0, 4.0, 0.0), eye(2.0, 3.0, 30.0), sill, eye(0.0, 0.001, 0.0)],
    );
}

#[test]
fn flush_on_a_vast_double_sided_wall() {
    let mut studio = Studio::new();
    for (seed, size) in (0..12).zip([20.0, 200.0, 4000.0].into_iter().flat_map(|size| [size; 4])) {
        let mut site = Site::new(studio.world_mut(), Joined::ByPortals, seed);
        let near = site.place(1);
        let far =
            near * Transform::from_xyz(0.0, 0.0, -60.0).with_rotation(Quat::from_rotation_z(1.0));
        site.placement = Box::new(move |room| [near, far][room]);
        site.doorway([0, 1], Transform::IDENTITY, &Portal::rectangle(2.0, 2.0));
        for room in [0, 1] {
            let red = StandardMaterial {
                unlit: true,
                cull_mode: None,
                ..Color::srgb(1.0, 0.0, 0.0).into()
            };
            site.mesh(
                room,
                Transform::from_xyz(size / 5.0, 0.0, 0.0),
                Rectangle::from_length(size),
                red,
            );
        }
        for from in [Vec3::new(0.0, 0.0, 1.0), Vec3::new(0.5, 0.3, 0.4)] {
            let narrow = Projection::from(PerspectiveProjection { fov: 0.2, ..default() });
            studio.new_camera(near * looking(from, Vec3::ZERO)).insert(narrow);
            studio.warm_up();
            assert!(studio.shoot().pixels().all(|pixel| pixel[0] < 100), "seed {seed}");
            studio.camera().insert(NoPortalViews);
            assert!(studio.shoot().pixels().all(|pixel| pixel[0] > 100));
        }
    }
}

#[test]
fn seven_rooms_deep() {
    let house = House { rooms: 8, ..uncut() };
    assert_house_matches(house, &[eye(0.0, 2.0, 0.0), eye(0.1, 0.3, 1.0)]);

    let mut studio = Studio::new();
    house.build(&mut Site::new(studio.world_mut(), Joined::ByPortals, 0));
    studio.new_camera(eye(0.0, 2.0, 0.0));
    studio.frame();
    let camera = studio.camera();
    assert_eq!(
        camera.get::<PortalViews>().unwrap().tree().views.iter().map(|view| view.depth).max(),
        Some(7)
    );
}

/// A free-standing booth, which is a room of its own with one open face.
fn booth(site: &mut Site, room: usize, mouth: Transform, shape: &Portal) {
    site.doorway([0, room], mouth, shape);
    let outline = shape.aperture().unwrap();
    let corners = outline.corners();
    let colour = |turn: f32| StandardMaterial {
        unlit: true,
        ..Color::hsl(80.0 * room as f32 + turn, 0.6, 0.5).into()
    };
    // A cone from the outline to a point behind it: the room has its inside, room 0 its outside.
    for (room, turn, winding) in [(room, 0.0, [0, 1]), (0, 40.0, [1, 0])] {
        let sides = (0..corners.len()).flat_map(|i| {
            let [a, b] = winding.map(|step| corners[(i + step) % corners.len()].extend(0.0));
            [a, b, Vec3::NEG_Z * 1.5]
        });
        let cone = Mesh::new(bevy::mesh::PrimitiveTopology::TriangleList, default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, sides.collect::<Vec<_>>())
            .with_computed_flat_normals();
        site.mesh(room, mouth, cone, colour(turn));
    }
    site.mesh(room, mouth * Transform::from_xyz(0.0, 0.0, -0.4), Sphere::new(0.2), colour(150.0));
}

#[test]
fn shapes_overlapping_on_screen() {
    let triangle =
        Portal::polygon([Vec2::new(-0.8, -0.5), Vec2::new(0.8, -0.5), Vec2::new(0.0, 1.0)]);
    let build = |site: &mut Site| {
        // The nearest is the smallest on screen, so it is not simply drawn last.
        booth(site, 1, Transform::from_xyz(0.0, 0.0, -4.0), &Portal::rectangle(4.0, 3.0));
        booth(
            site,
            2,
            Transform::from_xyz(1.2, 0.5, -2.0).looking_to(Vec3::new(0.3, 0.1, -1.0), Vec3::Y),
            &Portal::ellipse(1.6, 2.0),
        );
        booth(site, 3, Transform::from_xyz(0.0, -0.3, 0.0).with_scale(Vec3::splat(0.6)), &triangle);
        booth(site, 4, Transform::from_xyz(-3.0, 0.0, -7.0), &Portal::rectangle(1.5, 1.5));
        booth(site, 5, Transform::from_xyz(-1.4, 0.3, -1.0), &Portal::rectangle(2.4, 2.4));
    };
    let poses = [Vec3::new(0.0, 0.0, 4.0), Vec3::new(-1.5, 0.5, 3.5)]
        .map(|from| looking(from, Vec3::NEG_Z * 2.0));
    let mut studio = Studio::new();
    for seed in 0..3 {
        assert_twin_stills(&mut studio, seed, build, (), &poses);
    }
}

#[test]
fn room_of_another_size_looks_the_same_through_a_scaling_portal() {
    let mut studio = Studio::new();
    for (seed, scale) in [(0, 0.1), (1, 3.0)] {
        let build = |site: &mut Site| {
            let place = crate::support::arbitrary_pose(seed, Vec3::X * 30.0 * scale)
                .with_scale(Vec3::splat(scale));
            site.placement =
                Box::new(move |room| if room == 0 { Transform::IDENTITY } else { place });
            booth(site, 1, Transform::from_xyz(0.0, 1.6, 0.0), &Portal::ellipse(2.0, 2.0));
        };
        let fog = DistanceFog { falloff: FogFalloff::Exponential { density: 0.2 }, ..default() };
        assert_twin_stills(
            &mut studio,
            seed,
            build,
            fog,
            &[eye(0.3, 3.0, 0.0), eye(0.3, 0.02, 60.0)],
        );
    }
}

#[test]
fn red_box_right_behind_the_exit_is_never_seen() {
    let mut studio = Studio::new();
    studio.new_camera(default()).insert(bevy::core_pipeline::tonemapping::Tonemapping::None);
    let mut site = Site::new(studio.world_mut(), Joined::ByPortals, 0);
    // The exit is not turned, so that the view meets it at exactly the angle below.
    site.placement = Box::new(|room| Transform::from_xyz(0.0, -100.0 * room as f32, 0.0));
    site.doorway([0, 1], Transform::IDENTITY, &Portal::rectangle(2.0, 2.0));
    site.decoy(1, Vec3::Z * 0.5, Vec3::new(3.0, 3.0, 1.0));
    let green =
        StandardMaterial { unlit: true, cull_mode: None, ..Color::srgb(0.0, 1.0, 0.0).into() };
    site.mesh(1, turned_round(default()), Sphere::new(20.0), green);
    studio.warm_up();

    for degrees in [0.0_f32, 45.0, 89.0] {
        let turn = Quat::from_rotation_y(degrees.to_radians());
        studio
            .camera()
            .insert(Transform::from_translation(turn * Vec3::Z * 3.0).with_rotation(turn));
        studio.warm_up();
        let picture = studio.shoot();
        assert!(picture.pixels().any(|pixel| pixel[1] > 250), "no view at {degrees}°");
        assert!(picture.pixels().all(|pixel| pixel[0] < 60), "red at {degrees}°");
    }
}
