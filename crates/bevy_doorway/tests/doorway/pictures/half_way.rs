//! Half-way objects are drawn on both sides and cut at the plane.

use bevy::{
    asset::uuid_handle,
    camera::visibility::RenderLayers,
    core_pipeline::prepass::{DepthPrepass, NormalPrepass},
    ecs::entity_disabling::Disabled,
    mesh::{
        VertexAttributeValues,
        morph::{MeshMorphWeights, MorphAttributes},
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    prelude::*,
    render::render_resource::AsBindGroup,
    shader::ShaderRef,
};
use bevy_doorway::prelude::*;
use doorway_offscreen::Offscreen;
use image::RgbImage;

use crate::support::{
    house::{eye, three_rooms as house},
    studio::{Studio, percent_different, save},
    twin::{Joined, MOVING, STILL, Site, TOLERANCE, assert_twin_films, assert_twin_stills},
};

const ORANGE: Color = Color::srgb(0.9, 0.5, 0.1);

fn poses() -> [Transform; 3] {
    [eye(1.2, 2.5, 25.0), eye(-2.0, 1.0, -60.0), eye(0.6, 0.03, 80.0)]
}

fn askew(z: f32) -> Transform {
    Transform::from_xyz(0.0, 1.3, z).with_rotation(Quat::from_euler(EulerRot::YXZ, 0.4, 0.3, 0.2))
}

fn room_at(z: f32) -> usize {
    usize::from(z < 0.0)
}

#[test]
fn opaque_and_transparent_objects_from_either_side() {
    let mut studio = Studio::new();
    for (seed, z, colour) in [(0, 0.2, ORANGE), (1, -0.2, ORANGE), (2, 0.1, ORANGE.with_alpha(0.5))]
    {
        let build = |site: &mut Site| {
            house(site);
            site.mesh(room_at(z), askew(z), Cuboid::new(0.4, 0.4, 1.6), colour).insert(Traveler);
        };
        assert_twin_stills(&mut studio, seed, build, (), &poses());
    }
}

#[test]
fn hierarchy_with_a_part_that_is_wholly_through() {
    let build = |site: &mut Site| {
        house(site);
        let body = site
            .spawn(0, Transform::from_xyz(0.0, 1.3, 0.4), (Traveler, Visibility::default()))
            .id();
        for z in [0.3, -0.4, -1.2] {
            site.mesh(0, Transform::from_xyz(0.2 * z, 0.0, z), Sphere::new(0.25), ORANGE)
                .insert(ChildOf(body));
        }
    };
    assert_twin_stills(&mut Studio::new(), 3, build, (), &poses());
}

#[test]
fn pole_that_spans_two_portals() {
    let mut studio = Studio::new();
    for (room, z) in [(0, 0.5), (1, -3.0)] {
        let build = |site: &mut Site| {
            house(site);
            let pole = Mesh::from(Cuboid::new(0.2, 0.2, 9.0)).translated_by(Vec3::Z * (-3.5 - z));
            site.mesh(room, Transform::from_xyz(0.3, 1.0, z), pole, ORANGE).insert(Traveler);
        };
        assert_twin_stills(&mut studio, 4, build, (), &[eye(-0.3, 2.5, -3.0)]);
    }
}

#[test]
fn skinned_and_morphed_mesh() {
    let build = |site: &mut Site| {
        house(site);
        let mut mesh = Mesh::from(Cuboid::new(0.3, 0.3, 1.6));
        let points =
            mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap().to_vec();
        let joints = points.iter().map(|point| [u16::from(point[2] < 0.0), 0, 0, 0]).collect();
        mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, VertexAttributeValues::Uint16x4(joints));
        mesh.insert_attribute(
            Mesh::ATTRIBUTE_JOINT_WEIGHT,
            vec![[1.0, 0.0, 0.0, 0.0]; points.len()],
        );
        let taller = points
            .iter()
            .map(|point| MorphAttributes::new(Vec3::Y * point[1], Vec3::ZERO, Vec3::ZERO));
        mesh.set_morph_targets(taller.collect());

        let inverse_bindposes =
            site.world.add_asset(SkinnedMeshInverseBindposes::from(vec![Mat4::IDENTITY; 2]));
        let body = site.mesh(0, Transform::from_xyz(0.0, 1.3, 0.2), mesh, ORANGE).id();
        let joints = [0.0, 0.4]
            .map(|x| site.world.spawn((Transform::from_xyz(x, 0.0, 0.0), ChildOf(body))).id());
        let shape = (
            SkinnedMesh { inverse_bindposes, joints: joints.into() },
            MeshMorphWeights::Value { weights: vec![0.8] },
        );
        site.world.entity_mut(body).insert((Traveler, shape));
    };
    assert_twin_stills(&mut Studio::new(), 5, build, (), &poses());
}

/// Slides an object through the first doorway, and shoots every frame.
fn film_passing(studio: &mut Studio) -> Vec<RgbImage> {
    let world = studio.world_mut();
    let object = world.query_filtered::<Entity, With<Traveler>>().single(world).unwrap();
    studio.camera().insert(eye(1.2, 2.5, 25.0));
    studio.warm_up();
    let frame = |step: f32| {
        let mut pose = studio.world_mut().get_mut::<Transform>(object).unwrap();
        pose.translation = *pose * (Vec3::NEG_Z * step);
        studio.shoot()
    };
    [4.6, 0.15, 0.15, 0.15, 0.15, 0.15, 0.15].map(frame).into()
}

fn approaching(site: &mut Site) {
    house(site);
    site.mesh(0, Transform::from_xyz(0.0, 1.3, 5.1), Cuboid::from_length(0.6), ORANGE)
        .insert(Traveler);
}

#[test]
fn every_frame_of_passing_through_a_one_way_portal() {
    let build = |site: &mut Site| {
        approaching(site);
        let mut links = site.world.query::<(Entity, &Transform, &LeadsTo)>();
        let back = links
            .iter(site.world)
            .find(|(_, pose, _)| pose.translation.length() < 2.0)
            .map(|(.., link)| link.0);
        back.map(|exit| site.world.entity_mut(exit).remove::<LeadsTo>().id());
    };
    assert_twin_films(&mut Studio::new(), 6, MOVING, build, film_passing);
}

#[test]
fn first_touch_has_no_missing_frame_while_pipelines_compile_in_the_background() {
    assert_twin_films(&mut Studio::compiling_in_background(), 7, MOVING, approaching, film_passing);
}

fn is_red(pixel: &image::Rgb<u8>) -> bool {
    pixel[0] > 120 && pixel[1] < 90
}

/// A red pole through a free-standing portal, or beside it, under a sun that shines along the plane.
fn free_standing(studio: &mut Studio, x: f32) -> (Entity, [Transform; 2]) {
    let mut site = Site::new(studio.world_mut(), Joined::ByPortals, 0);
    site.placement = Box::new(|room| Transform::from_xyz(60.0 * room as f32, 0.0, 0.0));
    site.doorway([0, 1], Transform::from_xyz(0.0, 1.0, 0.0), &Portal::rectangle(2.0, 2.0));
    for room in [0, 1] {
        site.block(room, Vec3::NEG_Y * 0.05, Vec3::new(20.0, 0.1, 20.0), Color::WHITE);
    }
    let sun = DirectionalLight { shadow_maps_enabled: true, illuminance: 3000.0, ..default() };
    site.spawn(0, Transform::default().looking_to(Vec3::new(0.5, -1.0, 0.0), Vec3::Z), sun);
    let pole = site
        .block(0, Vec3::new(x, 1.0, 0.1), Vec3::new(0.3, 0.3, 2.0), Color::srgb(1.0, 0.0, 0.0))
        .insert(Traveler)
        .id();
    // From above, each sees what lies behind one of the portals.
    let behind = [(0.0, -0.9), (60.0, 0.9)]
        .map(|(x, z)| Transform::from_xyz(x + 0.5, 3.0, z).looking_to(Vec3::NEG_Y, Vec3::Z));
    (pole, behind)
}

/// How much of the picture changes when the object is hidden.
fn percent_shown(studio: &mut Studio, object: Entity, from: Transform, camera: impl Bundle) -> f32 {
    let narrow = Projection::from(PerspectiveProjection { fov: 0.55, ..default() });
    studio.new_camera(from).insert((camera, narrow));
    let [shown, hidden] = [Visibility::Inherited, Visibility::Hidden].map(|visibility| {
        studio.world_mut().entity_mut(object).insert(visibility);
        studio.warm_up();
        studio.shoot()
    });
    save("behind", &[&shown, &hidden]);
    percent_different(&shown, &hidden, TOLERANCE)
}

#[test]
fn nothing_pokes_out_behind_in_the_picture_the_prepass_or_the_shadows() {
    let mut studio = Studio::new();
    let (pole, behind) = free_standing(&mut studio, 0.0);
    for from in behind {
        assert_eq!(percent_shown(&mut studio, pole, from, ()), 0.0);
        assert_eq!(percent_shown(&mut studio, pole, from, (DepthPrepass, NormalPrepass)), 0.0);
    }
}

#[test]
fn object_beside_the_aperture_is_neither_cut_nor_copied() {
    let mut studio = Studio::new();
    let (pole, [behind_entry, behind_exit]) = free_standing(&mut studio, 1.2);
    assert!(percent_shown(&mut studio, pole, behind_entry, ()) > 5.0);
    let before_exit = behind_exit.with_translation(behind_exit.translation.with_z(-0.9));
    assert_eq!(percent_shown(&mut studio, pole, before_exit, ()), 0.0);
}

#[test]
fn copy_follows_its_original_in_material_visibility_and_layers() {
    let mut studio = Studio::new();
    let (pole, [_, behind_exit]) = free_standing(&mut studio, 0.0);
    studio.new_camera(behind_exit.with_translation(behind_exit.translation.with_z(-0.9)));
    studio.warm_up();
    let red = studio.shoot();
    assert!(red.pixels().any(is_red));

    let material = studio.world().get::<MeshMaterial3d<StandardMaterial>>(pole).unwrap().id();
    studio
        .world_mut()
        .resource_mut::<Assets<StandardMaterial>>()
        .get_mut(material)
        .unwrap()
        .base_color = Color::BLACK;
    let black = studio.shoot();
    assert!(!black.pixels().any(is_red));

    studio.world_mut().entity_mut(pole).insert(Visibility::Hidden);
    let bare = studio.shoot();
    studio.world_mut().entity_mut(pole).insert((Visibility::Inherited, RenderLayers::layer(5)));
    assert!(percent_different(&bare, &black, TOLERANCE) > 2.0 && studio.shoot() == bare);
    assert!(
        percent_different(
            &bare,
            &RgbImage::from_pixel(bare.width(), bare.height(), *bare.get_pixel(0, 0)),
            24
        ) < STILL
    );
}

#[test]
fn game_never_meets_a_copy() {
    #[derive(Resource, Default)]
    struct Counts(Vec<usize>);
    let mut studio = Studio::new();
    let (pole, [from, _]) = free_standing(&mut studio, 0.0);
    let material = studio.world().get::<MeshMaterial3d<StandardMaterial>>(pole).unwrap().clone();
    let count = |meshes: Query<(), With<Mesh3d>>, mut counts: ResMut<Counts>| {
        counts.0.push(meshes.iter().count())
    };
    // A saved scene takes in disabled entities too.
    let count_all = |meshes: Query<(), (With<Mesh3d>, Allow<Disabled>)>,
                     mut counts: ResMut<Counts>| {
        counts.0.push(meshes.iter().count())
    };
    studio
        .init_resource::<Counts>()
        .add_systems(Update, count_all)
        .add_systems(FixedUpdate, count)
        .add_systems(Last, count);
    studio.new_camera(from);
    (0..12).for_each(|_| studio.frame());
    assert_eq!(studio.world().resource::<bevy_doorway::slice::Pieces>().len(), 2);
    assert!(studio.world().resource::<Counts>().0.iter().all(|&count| count == 3));
    assert_eq!(studio.world().get(pole), Some(&material));
    assert!(studio.world().get::<InheritedVisibility>(pole).unwrap().get());
}

#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct Red {}

const RED: Handle<Shader> = uuid_handle!("a3c1f7d2-9b44-4e0a-b6d1-2f8e5c7a9d10");

impl Material for Red {
    fn fragment_shader() -> ShaderRef {
        RED.into()
    }
}

fn studio_with_red(is_set_up: bool) -> (Studio, MeshMaterial3d<Red>) {
    let mut studio = Studio::with(|app| {
        app.add_plugins(MaterialPlugin::<Red>::default());
        is_set_up.then(|| app.add_plugins(CutMaterialPlugin::<Red>::default()));
    });
    let [import, call] =
        ["#import bevy_doorway::cut::cut_at_portals", "cut_at_portals(in.world_position.xyz);"]
            .map(|line| if is_set_up { line } else { "" });
    let source = format!(
        "#import bevy_pbr::forward_io::VertexOutput\n{import}
        @fragment fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {{ {call} return vec4(1.0, in.uv * 0.2, 1.0); }}"
    );
    studio
        .world_mut()
        .resource_mut::<Assets<Shader>>()
        .insert(&RED, Shader::from_wgsl(source, "red.wgsl"))
        .unwrap();
    let material = MeshMaterial3d(studio.world_mut().add_asset(Red {}));
    (studio, material)
}

#[test]
fn custom_material_is_right_from_the_front_with_no_set_up() {
    let (mut studio, red) = studio_with_red(false);
    let build = |site: &mut Site| {
        house(site);
        let mesh = Mesh3d(site.world.add_asset(Cuboid::new(0.4, 0.4, 1.6)));
        site.spawn(0, askew(0.2), (mesh, red.clone(), Traveler));
    };
    assert_twin_stills(&mut studio, 8, build, (), &poses());
}

#[test]
fn custom_material_is_cut_once_it_is_set_up() {
    for is_set_up in [false, true] {
        let (mut studio, red) = studio_with_red(is_set_up);
        let (pole, [from, _]) = free_standing(&mut studio, 0.0);
        studio
            .world_mut()
            .entity_mut(pole)
            .remove::<MeshMaterial3d<StandardMaterial>>()
            .insert(red);
        assert_eq!(percent_shown(&mut studio, pole, from, ()) == 0.0, is_set_up);
        assert_eq!(
            percent_shown(&mut studio, pole, from, (DepthPrepass, NormalPrepass)) == 0.0,
            is_set_up
        );
    }
}
