//! Bevy's rendering features look the same through a portal.

use bevy::{
    asset::{RenderAssetUsages, uuid_handle},
    camera::{Exposure, Hdr, ScalingMode},
    light::Skybox,
    post_process::bloom::Bloom,
    prelude::*,
    render::render_resource::*,
    shader::ShaderRef,
};
use bevy_doorway::prelude::*;
use doorway_offscreen::Offscreen;

use crate::support::{
    arbitrary_pose,
    house::{House, eye, middle, three_rooms as house},
    studio::{Studio, percent_different},
    twin::{Joined, STILL, Site, assert_twin_films, assert_twin_stills},
};

fn poses() -> [Transform; 3] {
    [eye(0.5, 3.5, 8.0), eye(-0.3, 0.8, -15.0), eye(0.0, 0.02, 50.0)]
}

#[test]
fn without_msaa() {
    assert_twin_stills(&mut Studio::new(), 1, house, Msaa::Off, &poses());
}

#[test]
fn hdr_with_bloom() {
    let build = |site: &mut Site| {
        house(site);
        let glow = StandardMaterial { emissive: LinearRgba::rgb(30.0, 20.0, 5.0), ..default() };
        site.mesh(1, Transform::from_xyz(-0.8, 1.5, -3.0), Sphere::new(0.3), glow);
    };
    assert_twin_stills(&mut Studio::new(), 2, build, Bloom::NATURAL, &poses());
}

#[test]
fn fog_counts_the_whole_distance() {
    let build = |site: &mut Site| {
        site.doorway([0, 1], Transform::from_xyz(0.0, 1.6, 0.0), &Portal::rectangle(6.0, 6.0));
        let target = StandardMaterial { unlit: true, ..Color::BLACK.into() };
        site.block(1, Vec3::new(0.0, 1.6, -10.0), Vec3::new(6.0, 6.0, 0.1), target);
    };
    let fog = DistanceFog { falloff: FogFalloff::Linear { start: 0.0, end: 30.0 }, ..default() };
    assert_twin_stills(&mut Studio::new(), 3, build, fog, &[eye(0.0, 10.0, 0.0)]);
}

#[test]
fn transparency_on_both_sides() {
    let build = |site: &mut Site| {
        house(site);
        for (room, x, hue) in [(0, 0.6, 200.0), (1, 0.0, 30.0), (2, -0.3, 120.0)] {
            let pane = Color::hsla(hue, 0.9, 0.5, 0.4);
            site.block(
                room,
                middle(room) + Vec3::new(x, 1.4, -1.5),
                Vec3::new(1.2, 1.2, 0.05),
                pane,
            );
        }
        let masked = StandardMaterial { alpha_mode: AlphaMode::Mask(0.5), ..default() };
        site.block(1, Vec3::new(0.5, 0.3, -2.0), Vec3::splat(0.6), masked);
    };
    assert_twin_stills(&mut Studio::new(), 4, build, (), &poses());
}

#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct Stripes {}

const STRIPES: Handle<Shader> = uuid_handle!("6f0d5e7c-3c1b-4a55-9d0e-52b1c8a4e7d1");

impl Material for Stripes {
    fn fragment_shader() -> ShaderRef {
        STRIPES.into()
    }
}

#[test]
fn custom_material() {
    let mut studio = Studio::with(|app| _ = app.add_plugins(MaterialPlugin::<Stripes>::default()));
    let source = "#import bevy_pbr::forward_io::VertexOutput
        @fragment fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
            return vec4(0.0, 0.5 + 0.5 * sin(in.uv.x * 20.0), in.uv.y, 1.0);
        }";
    let mut shaders = studio.world_mut().resource_mut::<Assets<Shader>>();
    shaders.insert(&STRIPES, Shader::from_wgsl(source, "stripes.wgsl")).unwrap();
    let build = |site: &mut Site| {
        site.doorway([0, 1], Transform::from_xyz(0.0, 1.6, 0.0), &Portal::rectangle(4.0, 4.0));
        let parts = (
            Mesh3d(site.world.add_asset(Cuboid::default())),
            MeshMaterial3d::<Stripes>(site.world.add_asset(Stripes {})),
        );
        site.spawn(1, Transform::from_xyz(0.0, 1.2, -2.0), parts);
    };
    assert_twin_stills(&mut studio, 5, build, (), &poses());
}

/// Sky and sun do not turn with a room, so here it is room 0 that is moved, roof and all.
fn courtyard(site: &mut Site) -> Transform {
    let indoors = arbitrary_pose(6, Vec3::NEG_Y * 60.0);
    site.placement = Box::new(move |room| if room == 0 { indoors } else { Transform::IDENTITY });
    House { roofed: false, ..default() }.build(site);
    site.place(0)
}

fn assert_courtyard_matches(
    studio: &mut Studio,
    camera: impl Bundle + Clone,
    extra: impl Fn(&mut Site),
) {
    let indoors = std::cell::Cell::default();
    let build = |site: &mut Site| {
        indoors.set(courtyard(site));
        extra(site);
    };
    assert_twin_films(studio, 6, STILL, build, |studio| {
        studio.camera().insert(camera.clone());
        let upwards = Transform::from_rotation(Quat::from_rotation_x(0.3));
        let mut shoot = |pose| {
            studio.camera().insert(indoors.get() * pose);
            studio.warm_up();
            studio.shoot()
        };
        vec![
            shoot(eye(0.5, 2.0, 8.0)),
            shoot(eye(0.0, 0.6, -20.0) * upwards),
            shoot(eye(0.0, 0.01, 30.0) * upwards),
        ]
    });
}

#[test]
fn skybox() {
    let mut studio = Studio::new();
    let faces =
        (0..6 * 16u8).flat_map(|texel| [texel * 2, 250 - texel % 16 * 15, texel % 4 * 80, 255]);
    let size = Extent3d { width: 4, height: 4, depth_or_array_layers: 6 };
    let mut sky = Image::new(
        size,
        TextureDimension::D2,
        faces.collect(),
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::all(),
    );
    sky.texture_view_descriptor =
        Some(TextureViewDescriptor { dimension: Some(TextureViewDimension::Cube), ..default() });
    let skybox =
        Skybox { image: Some(studio.world_mut().add_asset(sky)), brightness: 1000.0, ..default() };
    assert_courtyard_matches(&mut studio, skybox, |_| {});
}

#[test]
fn sun_and_lamp_shadows() {
    let lights = |site: &mut Site| {
        site.leave_unlit(0);
        let sun = DirectionalLight { shadow_maps_enabled: true, illuminance: 3000.0, ..default() };
        site.spawn(1, Transform::default().looking_to(Vec3::new(0.4, -1.0, -0.3), Vec3::Y), sun);
        let lamp =
            SpotLight { shadow_maps_enabled: true, outer_angle: 0.7, intensity: 3e6, ..default() };
        site.spawn(
            1,
            Transform::from_xyz(0.0, 2.0, -0.5).looking_to(Vec3::new(-1.0, -0.2, -2.0), Vec3::Y),
            lamp,
        );
    };
    assert_courtyard_matches(&mut Studio::new(), (), lights);
}

#[test]
fn orthographic_camera() {
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: 3.0 };
    let projection = Projection::from(OrthographicProjection {
        scaling_mode,
        ..OrthographicProjection::default_3d()
    });
    assert_twin_stills(
        &mut Studio::new(),
        8,
        house,
        projection,
        &[eye(0.0, 3.0, 0.0), eye(1.0, 3.0, 20.0)],
    );
}

#[test]
fn camera_changes_show_through_in_the_same_frame() {
    let changes: [fn(&mut EntityWorldMut); 6] = [
        |camera| _ = camera.insert(Exposure { ev100: 8.0 }),
        |camera| {
            _ = camera.insert(Projection::from(PerspectiveProjection { fov: 1.2, ..default() }))
        },
        |camera| _ = camera.insert(Hdr),
        |camera| _ = camera.insert(Msaa::Off),
        |camera| _ = camera.remove::<Hdr>(),
        |camera| _ = camera.insert(Msaa::Sample4),
    ];
    assert_twin_films(&mut Studio::new(), 9, STILL, house, |studio| {
        studio.camera().insert(poses()[0]);
        studio.warm_up();
        let shoot = |change: fn(&mut EntityWorldMut)| {
            change(&mut studio.camera());
            studio.shoot()
        };
        changes.map(shoot).into()
    });
}

#[test]
fn grey_card_is_tonemapped_once_at_any_depth() {
    let mut studio = Studio::new();
    for hdr in [false, true] {
        let cards = [0, 1, 2, 3].map(|depth| {
            let mut site = Site::new(studio.world_mut(), Joined::ByPortals, 0);
            for room in 0..depth {
                let pose = Transform::from_xyz(0.0, 0.0, -1.0 - room as f32);
                site.doorway([room, room + 1], pose, &Portal::rectangle(9.0, 9.0));
            }
            let card = StandardMaterial { unlit: true, ..Color::srgb(0.7, 0.7, 0.7).into() };
            site.block(depth, Vec3::NEG_Z * 5.0, Vec3::new(10.0, 10.0, 0.1), card);
            studio.new_camera(default());
            if hdr {
                studio.camera().insert(Hdr);
            }
            studio.warm_up();
            assert!(studio.views() >= depth);
            studio.shoot()
        });
        assert!(cards[0].pixels().all(|pixel| pixel[0] > 100));
        assert!(cards.iter().all(|card| percent_different(&cards[0], card, 2) == 0.0));
    }
}

#[test]
fn camera_that_has_changed_size_keeps_its_lights_and_shadows() {
    let mut studio = Studio::new();
    let pictures = [1.0, 0.2, 5.0].map(|scale| {
        let mut site = Site::new(studio.world_mut(), Joined::ByPortals, 0);
        site.placement = Box::new(move |_| Transform::from_scale(Vec3::splat(scale)));

        site.block(0, Vec3::ZERO, Vec3::new(40.0, 0.1, 40.0), Color::WHITE);
        for x in [-4.0, 0.0, 4.0] {
            site.block(0, Vec3::new(x, 1.0, -7.0), Vec3::ONE, Color::WHITE);
            let lamp =
                PointLight { intensity: 3e5 * scale * scale, range: 3.0 * scale, ..default() };
            site.spawn(0, Transform::from_xyz(x, 1.0, -12.0), lamp);
        }
        let sun = DirectionalLight {
            shadow_maps_enabled: true,
            illuminance: 2000.0,
            shadow_depth_bias: 0.02 * scale,
            ..default()
        };
        site.spawn(0, Transform::default().looking_to(Vec3::new(0.2, -1.0, 0.5), Vec3::Y), sun);
        let pose = site.place(0) * eye(0.0, 0.0, 0.0);
        studio.new_camera(pose);
        studio.warm_up();
        studio.shoot()
    });
    let sheet = crate::support::studio::save("sizes", &pictures.each_ref());
    assert!(
        pictures.iter().all(|picture| percent_different(&pictures[0], picture, 32) < STILL),
        "{sheet}"
    );
}
