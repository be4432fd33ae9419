//! A row of portals from one room to another.

use std::process::Command;

use bevy::prelude::*;
use doorway_offscreen::Offscreen;

use crate::{
    rooms,
    stage::{Options, SIZE, Stage},
};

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
    size: SIZE,
    msaa: Msaa::Sample4,
    shadows: false,
};
const EIGHT: Case = Case { name: "8 portals", portals: 8, portal_size: rooms::NARROW, ..TWO };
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
    spawn_portal: fn(&mut World, Vec2, [Transform; 2]),
}

const CONTENDERS: &[Contender] = &[
    Contender { name: "no portals", add_plugins: |_| {}, spawn_portal: |_, _, _| {} },
    Contender {
        name: "Doorway",
        add_plugins: crate::stage::doorway,
        spawn_portal: |world, size, poses| _ = rooms::one_way(world, size, poses),
    },
    #[cfg(feature = "peer")]
    Contender {
        name: "bevy_basic_portals",
        add_plugins: |app| _ = app.add_plugins(bevy_basic_portals::PortalsPlugin::MINIMAL),
        spawn_portal: |world, size, [entry, beyond]| {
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
        "| ms a frame | screen covered | {} | Doorway ÷ no portals | peer ÷ Doorway | the same for what portals add |",
        names.join(" | ")
    );
    println!("|{}", "---|".repeat(names.len() + 5));
    for case in CASES.iter().filter(|case| options.wants(case.name)) {
        let mut stages: Vec<_> =
            CONTENDERS.iter().map(|contender| stage(options, case, contender)).collect();
        let times = options.race(case.name, &mut stages);
        let views = stages[1].views();
        assert_eq!(views.len(), usize::from(case.portals), "every portal must be drawn");

        let figures: Vec<_> = times.iter().map(|time| format!("{time:.1}")).collect();
        let lead = |base: f64| {
            times.get(2).map_or("not run".into(), |peer| {
                format!("{:.1}×", (peer - base) / (times[1] - base))
            })
        };
        println!(
            "| {} | {:.0} % | {} | {:.2}× | {} | {} |",
            case.name,
            100.0 * views.iter().sum::<f64>(),
            figures.join(" | "),
            times[1] / times[0],
            lead(0.0),
            lead(times[0])
        );
    }
}

pub fn against_cameras(options: &Options) {
    for case in CASES[1..3].iter().filter(|case| options.wants(case.name)) {
        let mut stages = [0, 1, 0].map(|contender| stage(options, case, &CONTENDERS[contender]));
        for (order, [_, beyond]) in (1..).zip(rooms::row(case.portals, case.portal_size)) {
            let target = bevy::camera::RenderTarget::from(stages[2].new_target(case.size));
            let pose = rooms::EYE.with_translation(beyond.translation + rooms::EYE.translation);
            stages[2].camera(pose).insert((Camera { order, ..default() }, target));
        }
        let [none, views, cameras] = options.race(case.name, &mut stages)[..] else { continue };
        let [view, camera] = [views, cameras].map(|time| (time - none) / f64::from(case.portals));
        println!(
            "{}: a view adds {view:.3} ms, and a camera {camera:.3} ms: {:.2}×.",
            case.name,
            view / camera
        );
    }
}

/// Each contender gets a process of its own.
pub fn memory(options: &Options, only: Option<usize>) {
    if let Some(contender) = only.and_then(|contender| CONTENDERS.get(contender)) {
        options.race("memory", &mut [stage(options, &EIGHT, contender)]);
        let status = std::fs::read_to_string("/proc/self/status").expect("this needs Linux");
        let peak =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
        return print!("{}", peak.expect("Linux gives the peak"));
    }
    let peaks = (0..CONTENDERS.len()).map(|contender| {
        let mut process = Command::new(std::env::current_exe().expect("it is running"));
        let output = process.args(std::env::args().skip(1)).arg(contender.to_string()).output();
        let kilobytes =
            String::from_utf8_lossy(&output.expect("it has started before").stdout).parse::<f64>();
        kilobytes.expect("it prints a number") / 1024.0
    });
    let peaks: Vec<_> = peaks.collect();
    for (contender, peak) in CONTENDERS.iter().zip(&peaks) {
        println!("{}: {peak:.0} MiB, {:.2}×", contender.name, peak / peaks[0]);
    }
}

fn stage(options: &Options, case: &Case, contender: &Contender) -> Stage {
    let mut stage = Stage::new(options, case.size, contender.add_plugins);
    let camera = rooms::build(&mut stage, case.shadows);
    stage.world_mut().entity_mut(camera).insert(case.msaa);
    stage.frame();
    for poses in rooms::row(case.portals, case.portal_size) {
        (contender.spawn_portal)(stage.world_mut(), case.portal_size, poses);
    }
    stage
}
