//! Every kind of camera sees through portals.

use bevy::{
    camera::{RenderTarget, Viewport, visibility::RenderLayers},
    prelude::*,
};
use bevy_doorway::{prelude::*, view::PortalDiagnostics};
use doorway_offscreen::Offscreen;

use crate::support::{
    house::{eye, three_rooms as house},
    studio::{SIZE, Studio, percent_different},
    twin::{Joined, MOVING, STILL, Site, TOLERANCE, assert_twin_films},
};

/// Shoots with more cameras on the studio's target, or elsewhere, for that one picture.
fn shoot_with(
    studio: &mut Studio,
    spawn: impl FnOnce(&mut World, RenderTarget) -> Vec<Entity>,
) -> Vec<image::RgbImage> {
    let target = RenderTarget::from(studio.target.clone());
    let extras = spawn(studio.world_mut(), target);
    studio.warm_up();
    let picture = studio.shoot();
    extras.into_iter().for_each(|extra| _ = studio.world_mut().despawn(extra));
    vec![picture]
}

fn half_screen(order: u32) -> Camera {
    let viewport = Viewport {
        physical_position: UVec2::X * SIZE.x / 2 * order,
        physical_size: SIZE / UVec2::new(2, 1),
        ..default()
    };
    Camera { viewport: Some(viewport), order: order as isize, ..default() }
}

#[test]
fn split_screen_with_ui_on_top() {
    let mut studio = Studio::new();
    for msaa in [Msaa::Sample4, Msaa::Off] {
        assert_twin_films(&mut studio, 1, STILL, house, |studio| {
            studio.camera().insert((eye(0.5, 3.5, 8.0), half_screen(0), msaa));
            shoot_with(studio, |world, target| {
                let second = world
                    .spawn((
                        Camera3d::default(),
                        half_screen(1),
                        msaa,
                        target.clone(),
                        eye(-0.3, 1.5, -15.0),
                    ))
                    .id();
                let on_top = Camera { order: 2, clear_color: ClearColorConfig::None, ..default() };
                let ui = world.spawn((Camera2d, on_top, msaa, target)).id();
                let bar = Node { width: percent(100), height: px(30), top: px(120), ..default() };
                vec![
                    second,
                    ui,
                    world
                        .spawn((
                            bar,
                            BackgroundColor(Color::WHITE.with_alpha(0.5)),
                            UiTargetCamera(ui),
                        ))
                        .id(),
                ]
            })
        });
    }
}

#[test]
fn weapon_overlay() {
    assert_twin_films(&mut Studio::new(), 2, STILL, house, |studio| {
        studio.camera().insert(eye(0.5, 2.5, 8.0));
        shoot_with(studio, |world, target| {
            let overlay = Camera { order: 1, clear_color: ClearColorConfig::None, ..default() };
            let weapon = (
                Mesh3d(world.add_asset(Cuboid::new(0.1, 0.1, 0.6))),
                MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::WHITE)),
            );
            let weapon = (weapon, Transform::from_xyz(0.1, -0.15, -0.6), RenderLayers::layer(1));
            vec![
                world
                    .spawn((
                        Camera3d::default(),
                        overlay,
                        target,
                        RenderLayers::layer(1),
                        eye(0.5, 2.5, 8.0),
                        children![weapon],
                    ))
                    .id(),
            ]
        })
    });
}

#[test]
fn monitor_shows_a_portal_and_is_seen_through_one() {
    let mut studio = Studio::new();
    let feed = studio.new_target(UVec2::splat(128));
    let build = |site: &mut Site| {
        house(site);
        let screen =
            StandardMaterial { base_color_texture: Some(feed.clone()), unlit: true, ..default() };
        site.mesh(1, Transform::from_xyz(0.0, 2.0, -1.0), Rectangle::from_length(0.9), screen)
            .insert(RenderLayers::layer(1));
        site.spawn(
            0,
            eye(0.5, 3.0, 8.0),
            (
                Camera3d::default(),
                Camera { order: -1, ..default() },
                RenderTarget::from(feed.clone()),
            ),
        );
    };
    assert_twin_films(&mut studio, 3, STILL, build, |studio| {
        studio.camera().insert((eye(0.0, 1.0, 0.0), RenderLayers::from_layers(&[0, 1])));
        shoot_with(studio, |_, _| Vec::new())
    });
}

#[test]
fn third_person_camera_follows_through_on_its_arm() {
    let build = |site: &mut Site| {
        house(site);
        site.mesh(0, Transform::from_xyz(0.0, 1.0, 0.7), Capsule3d::new(0.3, 1.0), Color::WHITE)
            .insert(Traveler);
    };
    assert_twin_films(&mut Studio::new(), 4, MOVING, build, |studio| {
        let world = studio.world_mut();
        let body = world.query_filtered::<Entity, With<Traveler>>().single(world).unwrap();
        studio.camera().insert((
            ChildOf(body),
            Transform::from_xyz(0.4, 1.0, 2.5).looking_at(Vec3::Y * 0.5, Vec3::Y),
        ));
        studio.warm_up();
        let frame = |_| {
            let mut pose = studio.world_mut().get_mut::<Transform>(body).unwrap();
            pose.translation = *pose * (Vec3::NEG_Z * 0.29);
            studio.shoot()
        };
        (0..13).map(frame).collect()
    });
}

#[test]
fn first_person_body_is_seen_only_through_portals() {
    let mut studio = Studio::new();
    let mut site = Site::new(studio.world_mut(), Joined::ByPortals, 0);
    site.placement = Box::new(|room| Transform::from_xyz(0.0, 0.0, 4.0 * room as f32));
    site.doorway([0, 1], Transform::IDENTITY, &Portal::rectangle(4.0, 4.0));
    let inside_and_out = StandardMaterial { unlit: true, cull_mode: None, ..Color::WHITE.into() };
    let body = site
        .mesh(0, Transform::from_xyz(0.0, 0.0, 2.0), Sphere::new(0.5), inside_and_out)
        .insert(Traveler)
        .id();
    let camera = studio.new_camera(default()).insert(ChildOf(body)).id();
    studio.world_mut().entity_mut(body).insert(FirstPersonBody(camera));

    // The second place is half-way through.
    let [clear, half_way] = [2.0, 0.1].map(|z| {
        studio.world_mut().get_mut::<Transform>(body).unwrap().translation.z = z;
        studio.warm_up();
        studio.shoot()
    });
    assert!(clear.get_pixel(240, 135)[0] > 150 && clear.get_pixel(120, 135)[0] < 60);
    assert!(percent_different(&clear, &half_way, TOLERANCE) < STILL);
}

#[test]
fn game_finds_its_one_camera_in_every_schedule() {
    #[derive(Resource, Default)]
    struct Found(usize);
    let mut studio = Studio::new();
    house(&mut Site::new(studio.world_mut(), Joined::ByPortals, 0));
    studio.new_camera(eye(0.0, 4.0, 0.0));
    studio.warm_up();
    let find = |_: Single<&Camera3d>, _: Single<&Camera>, mut found: ResMut<Found>| found.0 += 1;
    studio
        .init_resource::<Found>()
        .add_systems(PreUpdate, find)
        .add_systems(Update, find)
        .add_systems(Last, find);
    studio.add_systems(
        PostUpdate,
        find.after(TransformSystems::Propagate).before(DoorwaySystems::Views),
    );
    studio.frame();
    assert!(studio.views() > 0 && studio.world().resource::<Found>().0 == 4);
}

#[test]
fn sight_and_diagnostics_tell_what_is_seen() {
    let mut studio = Studio::new();
    let mut site = Site::new(studio.world_mut(), Joined::ByPortals, 0);
    let [near, its_exit] = site
        .doorway([0, 1], Transform::from_xyz(0.0, 0.0, -4.0), &Portal::rectangle(2.0, 2.0))
        .unwrap();
    let [beyond, aside] = [0.0, 6.0]
        .map(|x| site.spawn(1, Transform::from_xyz(x, 0.0, -8.0), Portal::default()).id());
    studio.new_camera(default()).insert(Traveler);
    let in_sight = |studio: &mut Studio| {
        studio.frame();
        let look = move |sight: PortalSight| {
            [near, its_exit, beyond, aside].map(|portal| sight.is_in_sight(portal))
        };
        bevy::ecs::system::RunSystemOnce::run_system_once::<_, [bool; 4], _>(
            studio.world_mut(),
            look,
        )
        .unwrap()
    };
    let figures = |studio: &Studio| {
        let store = studio.world().resource::<bevy::diagnostic::DiagnosticsStore>();
        [PortalDiagnostics::VIEWS, PortalDiagnostics::PIXELS, PortalDiagnostics::CROSSINGS]
            .map(|path| store.get(&path).unwrap().value().unwrap().round())
    };
    assert_eq!(in_sight(&mut studio), [true, false, true, false]);
    let side = 2.0 / 4.0 / std::f64::consts::FRAC_PI_8.tan() * f64::from(SIZE.y) / 2.0;
    assert_eq!(figures(&studio), [1.0, (side * side).round(), 0.0]);

    studio.camera().insert(Transform::from_xyz(0.0, 0.0, -5.0));
    assert_eq!(in_sight(&mut studio), [false, false, true, false]);
    assert_eq!(figures(&studio), [0.0, 0.0, 1.0]);
}
