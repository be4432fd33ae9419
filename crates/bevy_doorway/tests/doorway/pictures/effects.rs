//! Effects that work on the screen or over time.

use bevy::{
    anti_alias::{fxaa::Fxaa, smaa::Smaa, taa::TemporalAntiAliasing},
    camera::{
        Hdr,
        visibility::{NoCpuCulling, VisibilityRange},
    },
    core_pipeline::{oit::OrderIndependentTransparencySettings, prepass::*},
    diagnostic::FrameCount,
    light::{Atmosphere, FogVolume, VolumetricFog, VolumetricLight, atmosphere::ScatteringMedium},
    pbr::{AtmosphereSettings, DefaultOpaqueRendererMethod, ScreenSpaceAmbientOcclusion},
    post_process::{
        dof::{DepthOfField, DepthOfFieldMode},
        motion_blur::MotionBlur,
    },
    prelude::*,
};
use bevy_doorway::prelude::*;
use doorway_offscreen::Offscreen;

use crate::support::{
    house::{House, Walls, eye, middle, three_rooms as house},
    studio::Studio,
    twin::{MOVING, STILL, Site, assert_twin_films, assert_twin_stills},
};

/// For effects that follow the world's axes: the rooms are 100 m apart, and not turned.
fn level_house(site: &mut Site, roofed: bool) {
    site.placement = Box::new(|room| Transform::from_xyz(100.0 * room as f32, 0.0, 0.0));
    House { rooms: if roofed { 3 } else { 2 }, walls: Walls::Uncut, roofed }.build(site);
}

fn poses() -> [Transform; 3] {
    [eye(0.5, 3.5, 8.0), eye(-0.3, 0.8, -15.0), eye(0.0, 0.02, 50.0)]
}

fn assert_effect_matches(camera: impl Bundle + Clone) {
    assert_twin_stills(&mut Studio::new(), 1, house, camera, &poses());
}

#[test]
fn prepasses() {
    assert_effect_matches((DepthPrepass, NormalPrepass, MotionVectorPrepass));
}

#[test]
fn fxaa() {
    assert_effect_matches((Msaa::Off, Fxaa::default()));
}

#[test]
fn smaa() {
    assert_effect_matches((Msaa::Off, Smaa::default()));
}

#[test]
fn depth_of_field() {
    let lens = DepthOfField {
        mode: DepthOfFieldMode::Gaussian,
        focal_distance: 3.0,
        aperture_f_stops: 0.05,
        ..default()
    };
    assert_effect_matches((Hdr, lens));
}

#[test]
fn ambient_occlusion_in_a_corner_seen_at_sixty_degrees() {
    let build = |site: &mut Site| {
        house(site);
        site.world.insert_resource(GlobalAmbientLight { brightness: 800.0, ..default() });
    };
    let occlusion = (Msaa::Off, ScreenSpaceAmbientOcclusion::default());
    assert_twin_stills(
        &mut Studio::new(),
        2,
        build,
        occlusion,
        &[eye(0.6, 0.35, 60.0), eye(0.1, 0.5, 0.0)],
    );
}

#[test]
fn deferred_rendering() {
    let mut studio = Studio::new();
    studio.insert_resource(DefaultOpaqueRendererMethod::deferred());
    assert_twin_films(&mut studio, 3, STILL, house, |studio| {
        studio.camera().insert((Msaa::Off, DepthPrepass, DeferredPrepass));
        studio.warm_up();
        let shoot = |pose| {
            studio.camera().insert(pose);
            studio.shoot()
        };
        poses().map(shoot).into()
    });
}

#[test]
fn order_independent_transparency() {
    let build = |site: &mut Site| {
        house(site);
        for (room, turn, hue) in [(0, 0.6, 200.0), (1, 0.7, 30.0), (1, -0.7, 120.0)] {
            let pose = Transform::from_translation(middle(room) + Vec3::new(0.0, 1.4, -1.5))
                .with_rotation(Quat::from_rotation_y(turn));
            site.mesh(room, pose, Rectangle::from_length(1.2), Color::hsla(hue, 0.9, 0.5, 0.5));
        }
    };
    assert_twin_stills(
        &mut Studio::new(),
        4,
        build,
        (Msaa::Off, OrderIndependentTransparencySettings::default()),
        &poses(),
    );
}

#[test]
fn transmission() {
    let build = |site: &mut Site| {
        house(site);
        let glass = StandardMaterial {
            specular_transmission: 1.0,
            thickness: 0.2,
            perceptual_roughness: 0.0,
            ..default()
        };
        site.mesh(1, Transform::from_xyz(0.1, 1.5, -2.5), Sphere::new(0.5), glass);
    };
    assert_twin_stills(&mut Studio::new(), 5, build, (), &poses());
}

#[test]
fn environment_map() {
    let mut studio = Studio::new();
    let [top, side, bottom] = [200.0, 30.0, 120.0].map(|hue| Color::hsl(hue, 0.8, 0.5));
    let light = EnvironmentMapLight::hemispherical_gradient(
        &mut studio.world_mut().resource_mut(),
        top,
        side,
        bottom,
    );
    assert_twin_stills(
        &mut studio,
        6,
        |site| level_house(site, true),
        EnvironmentMapLight { intensity: 800.0, ..light },
        &poses(),
    );
}

#[test]
fn visibility_ranges_count_the_whole_distance_and_unculled_meshes_show() {
    let build = |site: &mut Site| {
        house(site);
        for (range, hue) in [(0.0..5.0, 0.0), (5.0..50.0, 60.0)] {
            let model = Color::hsl(hue, 1.0, 0.5);
            site.block(1, Vec3::new(0.0, 1.5, -3.0), Vec3::ONE, model)
                .insert(VisibilityRange::abrupt(range.start, range.end));
        }
        site.block(1, Vec3::new(0.0, 2.3, -3.0), Vec3::splat(0.4), Color::WHITE)
            .insert(NoCpuCulling);
    };
    let [far, near, _] = poses();
    assert_twin_stills(&mut Studio::new(), 7, build, (), &[eye(0.0, 3.0, 180.0), far, near]);
}

#[test]
fn gizmos() {
    #[derive(Component)]
    struct Marked;
    let draw = |mut gizmos: Gizmos, marks: Query<&Transform, With<Marked>>| {
        marks.iter().for_each(|&mark| gizmos.cube(mark, Color::WHITE))
    };
    let build = |site: &mut Site| {
        house(site);
        site.spawn(
            1,
            Transform::from_xyz(0.0, 1.4, -2.0).with_rotation(Quat::from_rotation_z(0.3)),
            Marked,
        );
    };
    assert_twin_stills(
        &mut Studio::with(|app| _ = app.add_systems(Update, draw)),
        8,
        build,
        (),
        &poses(),
    );
}

#[test]
#[ignore = "Bevy's atmosphere crashes the lavapipe of Mesa 22, with or without portals"]
fn atmosphere() {
    let mut studio = Studio::new();
    let medium = studio.world_mut().add_asset(ScatteringMedium::earth(64, 64));
    studio.world_mut().spawn(Atmosphere::earth(medium));
    let build = |site: &mut Site| {
        level_house(site, false);
        site.spawn(
            0,
            Transform::default().looking_to(Vec3::new(0.3, -0.4, 1.0), Vec3::Y),
            DirectionalLight::default(),
        );
    };
    let upwards = eye(0.0, 1.5, 0.0) * Transform::from_rotation(Quat::from_rotation_x(0.3));
    assert_twin_stills(&mut studio, 9, build, AtmosphereSettings::default(), &[upwards]);
}

#[test]
fn volumetric_fog_on_the_near_side() {
    let build = |site: &mut Site| {
        house(site);
        site.spawn(
            0,
            Transform::from_xyz(0.0, 2.0, 1.5).with_scale(Vec3::new(6.0, 3.0, 2.0)),
            FogVolume::default(),
        );
        let lamp =
            PointLight { shadow_maps_enabled: true, range: 1.9, intensity: 3000.0, ..default() };
        site.spawn(0, Transform::from_xyz(0.0, 2.2, 2.0), (lamp, VolumetricLight));
    };
    assert_twin_stills(&mut Studio::new(), 10, build, VolumetricFog::default(), &poses()[..1]);
}

/// Walks and turns through a portal whose ends are 100 m apart, with a box going through ahead.
fn assert_crossing_matches(camera: impl Bundle + Clone) {
    let build = |site: &mut Site| {
        site.placement = Box::new(|room| {
            Transform::from_xyz(100.0 * room as f32, 0.0, 0.0)
                .with_rotation(Quat::from_rotation_y(room as f32))
        });
        house(site);
        site.block(0, Vec3::new(-0.2, 1.3, 1.15), Vec3::splat(0.2), Color::WHITE).insert(Traveler);
    };
    assert_twin_films(&mut Studio::new(), 11, MOVING, build, |studio| {
        studio.camera().insert((camera.clone(), eye(0.2, 2.1, 0.0), Traveler));
        studio.warm_up();
        // Both worlds then jitter alike.
        let mut count = studio.world_mut().resource_mut::<FrameCount>();
        count.0 = count.0.next_multiple_of(1024);
        studio.camera().insert(camera.clone());
        let frame = |_| {
            let world = studio.world_mut();
            for mut pose in world.query_filtered::<&mut Transform, With<Traveler>>().iter_mut(world)
            {
                pose.translation = *pose * (Vec3::NEG_Z * 0.2);
                pose.rotate_y(0.004);
            }
            studio.shoot()
        };
        (0..15).map(frame).collect()
    });
}

#[test]
fn taa_across_a_crossing() {
    assert_crossing_matches((Msaa::Off, TemporalAntiAliasing::default()));
}

#[test]
fn motion_blur_across_a_crossing() {
    assert_crossing_matches(MotionBlur { shutter_angle: 1.0, samples: 2 });
}
