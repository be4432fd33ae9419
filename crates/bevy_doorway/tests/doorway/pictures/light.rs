//! Light through portals. Every room is sealed, so a doorway is the only way in.

use bevy::{light::CascadeShadowConfigBuilder, prelude::*};
use bevy_doorway::{light::Beams, prelude::*};
use doorway_offscreen::Offscreen;
use image::RgbImage;

use crate::support::{
    house::{DOOR, House, Walls, eye},
    studio::{Studio, percent_different, save},
    twin::{Joined, Site},
};

const TOLERANCE: u8 = 16;
/// The share of the pixels that a light changes which may differ.
const BOUND: f32 = 0.05;

/// Three rooms with no lamps, and something to cast a shadow before, in and beyond the first doorway.
fn dark_house(site: &mut Site) {
    House { rooms: 3, walls: Walls::Uncut, ..default() }.build(site);
    let lamps: Vec<_> =
        site.world.query_filtered::<Entity, With<PointLight>>().iter(site.world).collect();
    lamps.into_iter().for_each(|lamp| _ = site.world.despawn(lamp));
    site.block(0, Vec3::new(0.3, 1.3, 0.8), Vec3::new(0.15, 1.5, 0.15), Color::WHITE);
    site.block(0, Vec3::new(-0.5, 0.7, 0.1), Vec3::new(0.2, 0.2, 1.0), Color::WHITE)
        .insert(Traveler);
    site.block(1, Vec3::new(-0.2, 0.3, -2.0), Vec3::splat(0.6), Color::WHITE);
}

/// Shoots from a pose in one of the rooms.
fn shoot(
    studio: &mut Studio,
    joined: Joined,
    build: &dyn Fn(&mut Site),
    room: usize,
    pose: Transform,
) -> RgbImage {
    let mut site = Site::new(studio.world_mut(), joined, 3);
    build(&mut site);
    let pose = site.place(room) * pose;
    studio.new_camera(pose);
    studio.warm_up();
    studio.shoot()
}

#[track_caller]
fn assert_twin_light(
    house: impl Fn(&mut Site),
    light: impl Fn(&mut Site),
    views: &[(usize, Transform)],
) {
    let mut studio = Studio::with_light();
    let lit = |site: &mut Site| {
        house(site);
        light(site);
    };
    for (number, &(room, pose)) in views.iter().enumerate() {
        let unlit = shoot(&mut studio, Joined::ByDoorways, &house, room, pose);
        let [real, portals] = [Joined::ByDoorways, Joined::ByPortals]
            .map(|joined| shoot(&mut studio, joined, &lit, room, pose));
        let [changed, wrong] =
            [&unlit, &portals].map(|other| percent_different(&real, other, TOLERANCE));
        let sheet = save(&format!("view{number}"), &[&real, &portals, &unlit]);
        println!(
            "view {number}: the light changes {changed:.1} %, and {:.2} % of that differs",
            100.0 * wrong / changed
        );
        assert!(changed > 3.0 && wrong <= BOUND * changed, "real, portal and unlit: {sheet}");
    }
}

fn looking(from: [f32; 3], at: [f32; 3]) -> Transform {
    Transform::from_translation(from.into()).looking_at(at.into(), Vec3::Y)
}

/// Through the doorway, in the second room with the back to it, and in the third.
fn views() -> [(usize, Transform); 3] {
    [
        (0, eye(-0.2, 1.0, 0.0)),
        (1, looking([0.9, 2.2, -0.3], [0.0, 0.0, -4.0])),
        (2, looking([0.8, 1.8, -6.3], [0.0, 0.6, -12.0])),
    ]
}

fn torch() -> SpotLight {
    SpotLight {
        intensity: 3e6,
        range: 25.0,
        outer_angle: 0.6,
        inner_angle: 0.3,
        shadow_maps_enabled: true,
        color: Color::srgb(1.0, 0.8, 0.5),
        ..default()
    }
}

#[test]
fn spot_light_shines_through_two_portals_with_shadows_from_every_room() {
    assert_twin_light(
        dark_house,
        |site| _ = site.spawn(0, looking([0.1, 1.8, 2.0], [0.0, 1.0, -3.0]), torch()),
        &views(),
    );
}

#[test]
fn point_light_shines_through_two_portals_with_shadows_from_every_room() {
    let lamp = PointLight { intensity: 3e6, range: 25.0, shadow_maps_enabled: true, ..default() };
    assert_twin_light(
        dark_house,
        |site| _ = site.spawn(0, Transform::from_xyz(0.1, 1.8, 2.0), lamp),
        &views(),
    );
}

#[test]
fn sun_shines_through_with_shadows_from_both_sides() {
    let roofless_first_room = |site: &mut Site| {
        dark_house(site);
        let mut meshes = site.world.query_filtered::<(Entity, &Transform), With<Mesh3d>>();
        let is_in_the_way = |pose: &Transform| {
            pose.translation.length() < 9.0
                && pose.translation.z > 2.9
                && pose.translation.y > 1.9
                && pose.translation.x == 0.0
        };
        let roof: Vec<_> = meshes
            .iter(site.world)
            .filter(|(_, pose)| is_in_the_way(pose))
            .map(|(mesh, _)| mesh)
            .collect();
        roof.into_iter().for_each(|mesh| _ = site.world.despawn(mesh));
    };
    let sun = |site: &mut Site| {
        let sun = DirectionalLight { illuminance: 6000.0, shadow_maps_enabled: true, ..default() };
        let cascades = CascadeShadowConfigBuilder {
            maximum_distance: 14.0,
            first_cascade_far_bound: 2.0,
            ..default()
        };
        site.spawn(0, looking([0.5, 2.0, 4.0], [0.0; 3]), (sun, cascades.build()));
    };
    assert_twin_light(roofless_first_room, sun, &views()[1..2]);
}

#[test]
fn torch_that_is_carried_through_does_not_pop() {
    for z in [0.3, 0.02, 0.001, -0.001] {
        let pose = looking([0.4, 1.5, z], [0.0, 0.5, -4.0]);
        assert_twin_light(
            dark_house,
            |site| _ = site.spawn(usize::from(z < 0.0), pose, torch()),
            &views()[1..2],
        );
    }
}

#[test]
fn scaled_portal_keeps_the_brightness_that_is_seen_through_it() {
    let scaled = |site: &mut Site| {
        site.placement = Box::new(|room| {
            Transform::from_xyz(80.0 * room as f32, 0.0, 0.0)
                .with_scale(Vec3::splat(1.0 + room as f32))
        });
        dark_house(site);
    };
    assert_twin_light(
        scaled,
        |site| _ = site.spawn(0, looking([0.1, 1.8, 2.0], [0.0, 1.0, -3.0]), torch()),
        &views()[..1],
    );
}

/// A free-standing pair on two floors, with a lamp before the entry.
fn open_ground(studio: &mut Studio, shape: &Portal, shadows: bool) -> (Entity, [Entity; 2]) {
    let mut site = Site::new(studio.world_mut(), Joined::ByPortals, 0);
    site.placement = Box::new(|room| Transform::from_xyz(60.0 * room as f32, 0.0, 0.0));
    for room in [0, 1] {
        site.block(room, Vec3::NEG_Y * 0.05, Vec3::new(30.0, 0.1, 30.0), Color::WHITE);
    }
    let lamp = PointLight { intensity: 8e6, shadow_maps_enabled: shadows, ..default() };
    let lamp = site.spawn(0, Transform::from_xyz(0.0, 4.0, 2.0), lamp).id();
    (lamp, site.doorway([0, 1], Transform::from_xyz(0.0, DOOR.y / 2.0, 0.0), shape).unwrap())
}

/// Whether each point of the floor is lit.
fn are_lit<const N: usize>(studio: &mut Studio, points: [[f32; 2]; N]) -> [bool; N] {
    points.map(|[x, z]| {
        studio.camera().insert(Transform::from_xyz(x, 0.3, z).looking_to(Vec3::NEG_Y, Vec3::Z));
        let picture = studio.shoot();
        picture.get_pixel(picture.width() / 2, picture.height() / 2)[1] > 130
    })
}

#[test]
fn beam_has_the_shape_of_the_aperture_and_leaks_nowhere() {
    let mut studio = Studio::with_light();
    let triangle =
        Portal::polygon([Vec2::new(-1.0, -1.3), Vec2::new(1.0, -1.3), Vec2::new(0.0, 1.3)]);
    // A top corner of the rectangle falls at (62.9, -3.7), and the middle of a side at (61.5, -1).
    for (shape, in_corner, at_side) in [
        (Portal::Rectangle { size: DOOR }, true, true),
        (Portal::Ellipse { size: DOOR }, false, true),
        (triangle, false, false),
    ] {
        for shadows in [true, false] {
            open_ground(&mut studio, &shape, shadows);
            studio.new_camera(eye(60.0, -3.0, 180.0));
            studio.warm_up();
            let [middle, corner, side, beside, behind_exit] = are_lit(
                &mut studio,
                [[60.0, -1.0], [62.4, -3.3], [61.3, -1.0], [61.8, -1.0], [60.0, 0.3]],
            );
            assert_eq!(
                [middle, corner, side, beside, behind_exit],
                [true, in_corner, at_side, false, false]
            );
            assert_eq!(are_lit(&mut studio, [[0.0, -1.0], [3.0, -1.0]]), [!shadows, true]);
        }
    }
}

#[test]
fn beam_follows_in_the_same_frame_and_heeds_opt_outs() {
    let mut studio = Studio::with_light();
    let (lamp, [entry, exit]) = open_ground(&mut studio, &Portal::Rectangle { size: DOOR }, true);
    studio.new_camera(eye(60.0, -3.0, 180.0));
    studio.warm_up();
    studio.world_mut().get_mut::<Transform>(exit).unwrap().translation.x += 5.0;
    assert_eq!(are_lit(&mut studio, [[65.0, -1.0], [60.0, -1.0]]), [true, false]);
    studio.world_mut().get_mut::<Transform>(lamp).unwrap().translation.x += 4.0;
    assert_eq!(are_lit(&mut studio, [[63.0, -1.0], [65.0, -1.0]]), [true, false]);
    for entity in [lamp, entry, exit] {
        studio.world_mut().entity_mut(entity).insert(NoPortalLight);
        assert_eq!(are_lit(&mut studio, [[63.0, -1.0]]), [false]);
        studio.world_mut().entity_mut(entity).remove::<NoPortalLight>();
        assert_eq!(are_lit(&mut studio, [[63.0, -1.0]]), [true]);
    }
}

#[test]
fn budget_fades_to_the_beam_that_matters_most_and_spends_nothing_unseen() {
    let mut studio = Studio::with_light();
    studio.insert_resource(PortalQuality { max_beams: 1, ..default() });
    let (lamp, _) = open_ground(&mut studio, &Portal::Rectangle { size: DOOR }, false);
    let rival =
        studio.world_mut().spawn((PointLight::default(), Transform::from_xyz(1.0, 4.0, 2.0))).id();
    studio.new_camera(eye(60.0, 3.0, 0.0));
    let strengths = |studio: &mut Studio| {
        studio.frame();
        let beams = studio.world().resource::<Beams>();
        [lamp, rival]
            .map(|light| beams.iter().find(|beam| beam.0 == light).map_or(0.0, |beam| beam.1))
    };
    assert_eq!(strengths(&mut studio), [1.0, 0.0]);
    studio.world_mut().get_mut::<PointLight>(rival).unwrap().intensity = 1e8;
    let fade: Vec<_> = (0..30).map(|_| strengths(&mut studio)).collect();
    assert!(
        fade[0][0] > 0.9
            && fade[12].iter().all(|strength| (0.3..0.7).contains(strength))
            && fade[29] == [0.0, 1.0]
    );
    studio.camera().insert(eye(60.0, 3.0, 180.0));
    assert_eq!(strengths(&mut studio), [0.0, 0.0]);
}

#[test]
fn free_standing_portals_on_open_ground_neither_add_nor_take_away_sunlight() {
    let ground = |site: &mut Site| {
        site.placement = Box::new(|room| Transform::from_xyz(60.0 * room as f32, 0.0, 0.0));
        site.doorway(
            [0, 1],
            Transform::from_xyz(0.0, DOOR.y / 2.0, 0.0),
            &Portal::Rectangle { size: DOOR },
        );
        site.block(0, Vec3::NEG_Y * 0.05, Vec3::new(200.0, 0.1, 200.0), Color::WHITE);
    };
    for z in [2.0, -2.0] {
        let sun = DirectionalLight { illuminance: 2000.0, shadow_maps_enabled: true, ..default() };
        let sun = |site: &mut Site| _ = site.spawn(0, looking([0.5, 2.0, z], [0.0; 3]), sun);
        assert_twin_light(ground, sun, &[(0, looking([1.0, 2.0, 4.0], [0.0; 3]))]);
    }
}

#[test]
fn lights_and_portals_with_wild_values_come_and_go_and_leave_nothing_behind() {
    let mut studio = Studio::with_light();
    studio.insert_resource(bevy::light::DirectionalLightShadowMap { size: 64 });
    studio.insert_resource(bevy::light::PointLightShadowMap { size: 16 });
    let (_, [entry, exit]) = open_ground(&mut studio, &Portal::Rectangle { size: DOOR }, true);
    studio.new_camera(eye(60.0, 3.0, 0.0));
    let settled = |studio: &mut Studio| {
        studio.warm_up();
        let world = studio.world_mut();
        let lights = world
            .query_filtered::<(), (With<SpotLight>, Allow<bevy::ecs::entity_disabling::Disabled>)>()
            .iter(world)
            .count();
        (lights, studio.shoot())
    };
    let before = settled(&mut studio);
    let (mut random, mut lights) = (fastrand::Rng::with_seed(1), Vec::new());
    for step in 0..40 {
        let [range, intensity, angle] =
            [20.0, 1e6, 0.7].map(|usual| [usual, usual, usual, 0.0, 1e30][random.usize(..5)]);
        let pose = looking([random.f32(), 2.0, [2.0, 1e-7, 0.0][step % 3]], [0.0, 0.0, -2.0]);
        let (world, shadow_maps_enabled) = (studio.world_mut(), random.bool());
        lights.push(match step % 4 {
            0 => world.spawn((pose, DirectionalLight { shadow_maps_enabled, ..default() })).id(),
            1 => world
                .spawn((pose, PointLight { range, intensity, shadow_maps_enabled, ..default() }))
                .id(),
            _ => world
                .spawn((
                    pose,
                    SpotLight {
                        range,
                        intensity,
                        outer_angle: angle,
                        shadow_maps_enabled,
                        ..default()
                    },
                ))
                .id(),
        });
        if lights.len() > 3 {
            world.despawn(lights.swap_remove(random.usize(..4)));
        }
        world.get_mut::<Transform>(exit).unwrap().scale =
            Vec3::splat([1.0, 0.01, 50.0, f32::NAN][random.usize(..4)]);
        studio.frame();
    }
    lights.into_iter().for_each(|light| _ = studio.world_mut().despawn(light));
    studio.world_mut().get_mut::<Transform>(exit).unwrap().scale = Vec3::ONE;
    (0..30).for_each(|_| studio.frame());
    assert!(settled(&mut studio) == before && before.0 == 3);
    studio.world_mut().despawn(entry);
    assert_eq!(settled(&mut studio).0, 0);
}
