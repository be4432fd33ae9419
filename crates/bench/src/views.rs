//! Two rooms of 300 cubes and 4 point lights each under a sun, and a row of portals from the first
//! to the second.

use std::{f32::consts::PI, path::PathBuf};

use bevy::{camera::RenderTarget, log::LogPlugin, prelude::*, render::renderer::RenderAdapterInfo};
use bevy_doorway::prelude::*;
use doorway_offscreen::Offscreen;

use crate::timing::race;

const CUBES: usize = 300;
const FAR_ROOM: Vec3 = Vec3::new(200.0, 0.0, 0.0);

#[derive(clap::Args)]
pub struct Options {
    /// Frames to time for each figure
    #[arg(long, default_value_t = 15)]
    frames: usize,
    /// Run only the cases whose name contains this
    #[arg(long, default_value = "")]
    only: String,
    /// Save what each contender draws in this folder
    #[arg(long)]
    pictures: Option<PathBuf>,
}

struct Case {
    name: &'static str,
    portals: u8,
    portal_size: Vec2,
    size: UVec2,
    msaa: Msaa,
    shadows: bool,
}

const TWO: Case = Case {
    name: "2 portals",
    portals: 2,
    portal_size: Vec2::new(2.4, 3.0),
    size: UVec2::new(960, 540),
    msaa: Msaa::Sample4,
    shadows: false,
};
const EIGHT: Case = Case { name: "8 portals", portals: 8, portal_size: Vec2::new(1.1, 2.6), ..TWO };
const CASES: [Case; 4] = [
    TWO,
    EIGHT,
    Case { name: "8 portals, sun shadows", shadows: true, ..EIGHT },
    Case {
        name: "16 portals, 64×36, no MSAA",
        portals: 16,
        portal_size: Vec2::new(0.55, 2.6),
        size: UVec2::new(64, 36),
        msaa: Msaa::Off,
        shadows: false,
    },
];

/// A way to draw portals.
struct Contender {
    name: &'static str,
    add_plugins: fn(&mut App),
    /// Spawns a portal of some size at the first pose, showing what lies behind the second.
    spawn_portal: fn(&mut World, Vec2, Transform, Transform),
}

const CONTENDERS: &[Contender] = &[
    Contender { name: "no portals", add_plugins: |_| {}, spawn_portal: |_, _, _, _| {} },
    Contender {
        name: "Doorway",
        add_plugins: |app| _ = app.add_plugins(DoorwayPlugins),
        spawn_portal: |world, size, entry, beyond| {
            let exit = world
                .spawn((
                    Portal::Rectangle { size },
                    beyond.with_rotation(Quat::from_rotation_y(PI)),
                ))
                .id();
            world.spawn((Portal::Rectangle { size }, entry, LeadsTo(exit)));
        },
    },
    #[cfg(feature = "peer")]
    Contender {
        name: "bevy_basic_portals",
        add_plugins: |app| _ = app.add_plugins(bevy_basic_portals::PortalsPlugin::MINIMAL),
        spawn_portal: |world, size, entry, beyond| {
            use bevy_basic_portals::*;
            let mesh = Mesh3d(world.add_asset(Rectangle::from_size(size)));
            let main_camera = world
                .query_filtered::<Entity, With<Camera3d>>()
                .iter(world)
                .min_by_key(|camera| camera.index());
            let destination = PortalDestinationSource::Create(beyond.into());
            world.spawn((mesh, entry, CreatePortal { destination, main_camera, ..default() }));
        },
    },
];

pub fn run(options: &Options) {
    let names: Vec<_> = CONTENDERS.iter().map(|contender| contender.name).collect();
    println!(
        "| ms a frame | screen covered | {} | Doorway ÷ no portals | peer ÷ Doorway |",
        names.join(" | ")
    );
    println!("|{}", "---|".repeat(names.len() + 4));
    let mut adapter = String::new();
    for case in CASES.iter().filter(|case| case.name.contains(&options.only)) {
        let mut apps: Vec<_> = CONTENDERS.iter().map(|contender| stage(case, contender)).collect();
        let times = race(&mut apps, options.frames, |(app, _)| app.frame());

        let doorway = apps[1].0.world_mut();
        let views: Vec<_> = doorway
            .query::<&PortalViews>()
            .iter(doorway)
            .flat_map(|views| &views.tree().views)
            .collect();
        assert_eq!(views.len(), usize::from(case.portals), "every portal must be drawn");
        let covered: f64 =
            views.iter().map(|view| view.sighting.region.pixels(Vec2::splat(10.0))).sum();
        let info = doorway.resource::<RenderAdapterInfo>();
        adapter = format!("{} ({})", info.name, info.driver_info);

        let figures: Vec<_> = times.iter().map(|time| format!("{time:.1}")).collect();
        let lead = times.get(2).map_or("not run".into(), |peer| format!("{:.1}×", peer / times[1]));
        println!(
            "| {} | {covered:.0} % | {} | {:.2}× | {lead} |",
            case.name,
            figures.join(" | "),
            times[1] / times[0]
        );

        for (folder, ((app, target), name)) in
            options.pictures.iter().cycle().zip(apps.iter_mut().zip(&names))
        {
            let file = folder.join(format!("{} - {name}.png", case.name));
            app.picture(target)
                .save(&file)
                .unwrap_or_else(|error| eprintln!("{}: {error}", file.display()));
        }
    }
    println!("\nMedians of {} frames on {adapter}.", options.frames);
}

fn stage(case: &Case, contender: &Contender) -> (App, Handle<Image>) {
    let mut app = App::new();
    app.add_plugins(doorway_offscreen::plugins().disable::<LogPlugin>());
    (contender.add_plugins)(&mut app);
    app.start();
    let target = app.new_target(case.size);

    let world = app.world_mut();
    world.spawn((
        Camera3d::default(),
        case.msaa,
        RenderTarget::from(target.clone()),
        Transform::from_xyz(0.0, 1.6, 8.5),
    ));
    let sun =
        DirectionalLight { illuminance: 2000.0, shadow_maps_enabled: case.shadows, ..default() };
    world.spawn((sun, Transform::default().looking_to(Vec3::new(-0.4, -1.0, -0.6), Vec3::Y)));
    for (seed, origin) in [(1, Vec3::ZERO), (2, FAR_ROOM)] {
        furnish(world, origin, seed);
    }
    app.frame();

    let pitch = 1.25 * case.portal_size.x;
    for place in 0..case.portals {
        let centre = Vec3::new(
            pitch * (f32::from(place) - f32::from(case.portals - 1) / 2.0),
            case.portal_size.y / 2.0,
            0.0,
        );
        let [entry, beyond] = [centre, FAR_ROOM + centre].map(Transform::from_translation);
        (contender.spawn_portal)(app.world_mut(), case.portal_size, entry, beyond);
    }
    app.warm_up();
    (app, target)
}

fn furnish(world: &mut World, origin: Vec3, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let cube = Mesh3d(world.add_asset(Cuboid::default()));
    let paints: Vec<_> = (0..8u8)
        .map(|paint| Color::hsl(140.0 * seed as f32 + 12.0 * f32::from(paint), 0.5, 0.6))
        .map(|colour| MeshMaterial3d::<StandardMaterial>(world.add_asset(colour)))
        .collect();
    let shell = [
        (Vec3::new(0.0, -0.5, -5.0), Vec3::new(30.0, 1.0, 30.0)),
        (Vec3::new(0.0, 7.0, -20.0), Vec3::new(30.0, 14.0, 1.0)),
        (Vec3::new(-15.0, 7.0, -5.0), Vec3::new(1.0, 14.0, 30.0)),
        (Vec3::new(15.0, 7.0, -5.0), Vec3::new(1.0, 14.0, 30.0)),
    ];
    for ((centre, size), paint) in shell.into_iter().zip(&paints) {
        world.spawn((
            cube.clone(),
            paint.clone(),
            Transform::from_translation(origin + centre).with_scale(size),
        ));
    }
    for paint in paints.iter().cycle().take(CUBES) {
        let centre = Vec3::new(
            26.0 * random.f32() - 13.0,
            0.3 + 6.0 * random.f32(),
            -1.5 - 17.0 * random.f32(),
        );
        let turn = Quat::from_euler(EulerRot::YXZ, PI * random.f32(), PI * random.f32(), 0.0);
        let pose = Transform::from_translation(origin + centre)
            .with_rotation(turn)
            .with_scale(Vec3::splat(0.6));
        world.spawn((cube.clone(), paint.clone(), pose));
    }
    for (x, z) in [(-6.0, -12.0), (6.0, -12.0), (-6.0, 0.0), (6.0, 0.0)] {
        world.spawn((
            PointLight::default(),
            Transform::from_translation(origin + Vec3::new(x, 5.0, z)),
        ));
    }
}
