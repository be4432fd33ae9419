//! Portals, cameras and targets come and go.

use bevy::{
    camera::{RenderTarget, visibility::RenderLayers},
    ecs::{entity_disabling::Disabled, schedule::ScheduleLabel},
    prelude::*,
    render::{RenderApp, view::ViewTarget},
};
use bevy_doorway::prelude::*;
use doorway_offscreen::Offscreen;

use crate::support::{
    house::{House, Walls, eye},
    pair,
    studio::{Studio, percent_different},
    twin::{Joined, STILL, Site, TOLERANCE, assert_twin_films},
};

fn house(site: &mut Site) {
    House { walls: Walls::Uncut, ..default() }.build(site);
}

fn studio_with_house() -> (Studio, Entity) {
    let mut studio = Studio::new();
    house(&mut Site::new(studio.world_mut(), Joined::ByPortals, 0));
    studio.new_camera(eye(0.0, 4.0, 0.0));
    studio.warm_up();
    let entry = studio.camera().get::<PortalViews>().unwrap().tree().views[0].sighting.entry;
    (studio, entry)
}

#[test]
fn portal_opens_and_closes_in_the_very_frame() {
    let (mut studio, entry) = studio_with_house();
    let open = studio.shoot();
    let LeadsTo(exit) = studio.world_mut().entity_mut(entry).take().unwrap();
    let closed = studio.shoot();
    assert!(percent_different(&open, &closed, TOLERANCE) > 5.0);
    // Long enough for the pool to give up its camera.
    (0..130).for_each(|_| studio.frame());
    assert!(studio.shoot() == closed);
    studio.world_mut().entity_mut(entry).link_portal(exit);
    assert!(studio.shoot() == open);
}

#[test]
fn opting_out_hiding_and_layers_close_a_portal_to_the_eye() {
    let (mut studio, entry) = studio_with_house();
    let open = studio.shoot();
    studio.camera().insert(NoPortalViews);
    let closed = studio.shoot();
    assert!(studio.views() == 0 && closed != open);
    studio.camera().remove::<NoPortalViews>();
    studio.world_mut().entity_mut(entry).insert(Visibility::Hidden);
    assert!(studio.shoot() == closed);
    studio.world_mut().entity_mut(entry).insert((Visibility::Inherited, RenderLayers::layer(3)));
    assert!(studio.shoot() == closed);
    studio.camera().insert(RenderLayers::from_layers(&[0, 3]));
    assert!(studio.shoot() == open);
}

#[test]
fn portal_entering_and_leaving_the_screen_changes_no_pixel_outside_it() {
    let mut studio = Studio::new();
    studio.insert_resource(bevy::light::DirectionalLightShadowMap { size: 512 });
    studio.target = studio.new_target(UVec2::new(160, 90));
    let mut site = Site::new(studio.world_mut(), Joined::ByPortals, 0);
    for room in [0, 1] {
        site.block(room, Vec3::NEG_Y, Vec3::new(20.0, 0.1, 20.0), Color::WHITE);
        site.block(room, Vec3::new(1.0, 0.0, -4.0), Vec3::ONE, Color::WHITE);
    }
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    site.spawn(0, Transform::default().looking_to(Vec3::new(0.3, -1.0, 0.4), Vec3::Y), sun);
    let (inside, outside) =
        (Transform::from_xyz(-2.0, 0.0, -4.0), Transform::from_xyz(-20.0, 0.0, -4.0));
    let [entry, _] = site.doorway([0, 1], inside, &Portal::rectangle(2.0, 2.0)).unwrap();
    studio.new_camera(default());
    studio.warm_up();

    let right_half =
        |picture: image::RgbImage| image::imageops::crop_imm(&picture, 80, 0, 80, 90).to_image();
    let first = right_half(studio.shoot());
    for frame in 0..200 {
        studio.world_mut().entity_mut(entry).insert([outside, inside][frame % 2]);
        assert!(right_half(studio.shoot()) == first, "frame {frame}");
        assert_eq!(studio.views(), frame % 2);
    }
}

#[test]
fn view_follows_its_target_through_resizing() {
    assert_twin_films(&mut Studio::new(), 1, STILL, house, |studio| {
        studio.camera().insert(eye(0.4, 3.0, 5.0));
        studio.warm_up();
        let shoot = |(width, height, scale_factor)| {
            studio.target = studio.new_target(UVec2::new(width, height));
            let target =
                bevy::camera::ImageRenderTarget { handle: studio.target.clone(), scale_factor };
            // Bevy measures a camera's target again when its projection changes.
            studio.camera().insert((RenderTarget::Image(target), Projection::default()));
            studio.frame();
            studio.shoot()
        };
        [(1280, 720, 1.0), (1, 1, 1.0), (1920, 1080, 2.0), (480, 270, 1.0)].map(shoot).into()
    });
}

#[test]
fn view_comes_back_after_its_window_is_minimised() {
    let (mut studio, _) = studio_with_house();
    let before = studio.shoot();
    studio.camera().insert((RenderTarget::None { size: UVec2::ZERO }, Projection::default()));
    (0..3).for_each(|_| studio.frame());
    assert_eq!(studio.views(), 0);
    let target = RenderTarget::from(studio.target.clone());
    studio.camera().insert((target, Projection::default()));
    assert!(studio.shoot() == before);
}

#[test]
fn views_share_the_textures_of_their_root() {
    #[derive(Resource, Default)]
    struct Textures(Vec<bevy::render::render_resource::TextureId>);
    let mut studio = Studio::with(|app| {
        let note = |targets: Query<&ViewTarget>, mut textures: ResMut<Textures>| {
            textures.0 = targets.iter().map(|target| target.main_texture().id()).collect();
        };
        let note = note.in_set(bevy::render::RenderSystems::PrepareBindGroups);
        app.sub_app_mut(RenderApp)
            .init_resource::<Textures>()
            .add_systems(bevy::render::Render, note);
    });
    House { rooms: 5, ..default() }.build(&mut Site::new(studio.world_mut(), Joined::ByPortals, 0));
    studio.new_camera(eye(0.0, 3.0, 0.0));
    studio.warm_up();
    let views = studio.views();
    let textures = &studio.sub_app(RenderApp).world().resource::<Textures>().0;
    assert!(views >= 4 && textures.len() == views + 1);
    assert!(textures.iter().all(|&texture| texture == textures[0]));
}

#[test]
fn respawning_portals_and_cameras_from_any_schedule_leaks_nothing() {
    #[derive(Resource, Default)]
    struct Churn {
        turn: Option<usize>,
        spawned: Vec<Entity>,
    }
    let mut studio = Studio::new();
    let target = RenderTarget::from(studio.new_target(UVec2::splat(16)));
    studio.init_resource::<Churn>();
    let schedules = [
        First.intern(),
        PreUpdate.intern(),
        FixedUpdate.intern(),
        Update.intern(),
        PostUpdate.intern(),
        Last.intern(),
    ];
    for (turn, schedule) in schedules.into_iter().enumerate() {
        let target = target.clone();
        studio.add_systems(schedule, move |world: &mut World| {
            if world.resource::<Churn>().turn == Some(turn) {
                let mut spawned = pair(
                    world,
                    Transform::from_xyz(0.0, 0.0, -3.0),
                    Transform::from_xyz(50.0, 0.0, 0.0),
                )
                .to_vec();
                spawned.push(world.spawn((Camera3d::default(), target.clone(), Traveler)).id());
                let old = std::mem::replace(&mut world.resource_mut::<Churn>().spawned, spawned);
                old.into_iter().for_each(|entity| _ = world.despawn(entity));
            }
        });
    }

    let mut churn_then_count = |rounds: usize| {
        for round in 0..rounds {
            studio.world_mut().resource_mut::<Churn>().turn = Some(round % schedules.len());
            studio.frame();
        }
        let old = std::mem::take(&mut *studio.world_mut().resource_mut::<Churn>()).spawned;
        old.into_iter().for_each(|entity| _ = studio.world_mut().despawn(entity));
        (0..130).for_each(|_| studio.frame());
        assert_eq!(studio.should_exit(), None);
        let count =
            |world: &mut World| world.query_filtered::<(), Allow<Disabled>>().iter(world).count();
        let images = studio.world().resource::<Assets<Image>>().len();
        (count(studio.world_mut()), count(studio.sub_app_mut(RenderApp).world_mut()), images)
    };
    assert_eq!(churn_then_count(12), churn_then_count(1000));
}

#[test]
fn proxies_that_were_saved_with_a_world_do_not_come_back_with_it() {
    use bevy::ecs::entity_disabling::Disabled;
    use bevy_doorway::PortalProxy;

    let proxies = |world: &mut World| {
        Vec::from_iter(
            world.query_filtered::<Entity, (With<PortalProxy>, Allow<Disabled>)>().iter(world),
        )
    };
    let (mut studio, _) = studio_with_house();
    studio.frame();
    let (world, mut copies) = (studio.world_mut(), default());
    let own = proxies(world);
    let registry = world.resource::<AppTypeRegistry>().clone();
    let saved = DynamicWorldBuilder::from_world(world, &registry.read())
        .extract_entities(own.iter().copied())
        .build();
    saved.write_to_world(world, &mut copies).unwrap();
    assert!(!own.is_empty() && proxies(world).len() == 2 * own.len());
    studio.frame();
    assert_eq!(proxies(studio.world_mut()), own);
}
