use bevy::prelude::*;
use serde_json::json;

use crate::support::{CUBE, Folder, PLANE, TWO_ROOMS};

/// Exported by `export.py`, which is beside them.
const BLENDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/blender");

/// Its status, and its output and errors.
fn check(folder: &Folder, level: impl AsRef<std::ffi::OsStr>) -> (Option<i32>, String, String) {
    let output = folder.command("check", "").arg(level).output().unwrap();
    let [out, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code(), out, errors)
}

fn report(level: &str) -> String {
    let (status, report, errors) = check(&Folder::new(), format!("{BLENDER}/{level}"));
    assert_eq!((status, &*errors), (Some(0), ""), "{level}");
    report
}

#[test]
fn a_designers_habits_give_the_same_portals_as_a_clean_file() {
    let clean = report("clean.glb");
    assert!(clean.starts_with(r#""Door" leads to "Far door": 2.000 × 2.600 m with 4 corners, centre [1.000, 1.300, 2.000], front [0.500, 0.000, 0.866], up [0.000, 1.000, 0.000]"#), "{clean}");
    for habit in [
        "applied",
        "unapplied-scale",
        "far-origin",
        "scaled-parent",
        "mirrored-parent",
        "subdivided",
        "several-materials",
    ] {
        assert_eq!(report(&format!("{habit}.glb")), clean, "{habit}");
    }
    assert_eq!(report("my levels/fan filled.gltf"), clean);

    let names = [
        ("Tür.001", "Far door"),
        ("Tür", "Door"),
        ("Fenêtre.001", "Far window"),
        ("Fenêtre", "Window"),
    ];
    let renamed =
        names.iter().fold(report("names.glb"), |report, (own, usual)| report.replace(own, usual));
    assert!(clean.lines().all(|line| renamed.contains(line)), "{renamed}");
}

#[test]
fn each_instance_of_a_collection_keeps_to_itself() {
    let (clean, both) = (report("clean.glb"), report("instances.glb"));
    for line in clean.lines().take(4) {
        assert!(
            both.contains(line) && both.contains(&line.replace(", 1.300,", ", 101.300,")),
            "{both}"
        );
    }
}

#[test]
fn sound_levels_get_no_warning() {
    let folder = Folder::new();
    for level in [TWO_ROOMS, "gallery"] {
        let (status, report, errors) = check(&folder, level);
        assert!(status == Some(0) && report.ends_with("Warnings: 0.\n"), "{report}{errors}");
    }
}

#[test]
fn what_breaks_the_illusion_is_warned_of() {
    let folder = Folder::new();
    let level = folder.level(
        "odd.gltf",
        json!([
            {"name": "Floor", "mesh": CUBE, "translation": [0, -1, 0], "scale": [50, 1, 50]},
            {"name": "A", "mesh": PLANE, "translation": [0, 1, 0], "extras": {"portal_to": "B"}},
            {"name": "B", "mesh": PLANE, "translation": [10, 1.25, 0], "scale": [1.5, 1, 1]},
            {"name": "Wardrobe", "mesh": CUBE, "translation": [0, 1, 1.45]},
        ]),
    );
    let (status, report, _) = check(&folder, level);
    assert_eq!(status, Some(0));
    for warning in [
        r#"warning: "A" and "B" differ in shape, by up to 0.50 m"#,
        r#"warning: "A" and "B" have floors at different heights: a step down of 0.25 m"#,
        r#"warning: "A" is blocked by "Wardrobe", 0.45 m in front of it"#,
        "Portals: 2. Warnings: 3.",
    ] {
        assert!(report.contains(warning), "{report}");
    }
}

#[test]
fn every_error_is_listed_once_beside_the_sound_portals() {
    let folder = Folder::new();
    let turned = Quat::from_rotation_z(0.5);
    let level = folder.level("bad.gltf", json!([
        {"name": "Typo", "mesh": PLANE, "extras": {"portal_to": "Exti"}},
        {"name": "Unsure", "mesh": PLANE, "extras": {"portal_to": "Twin"}},
        {"name": "Thick", "mesh": CUBE, "extras": {"portal_to": "Exit", "one_way": true}},
        {"name": "Good", "mesh": PLANE, "rotation": turned, "extras": {"portal_to": "Exit"}},
        {"name": "Exit", "mesh": PLANE}, {"name": "Twin", "mesh": PLANE}, {"name": "Twin", "mesh": PLANE},
    ]));
    let (status, report, errors) = check(&folder, level.file_name().unwrap());
    assert!(status == Some(1) && report.contains(r#""Good" leads to "Exit""#), "{report}");
    assert_eq!(
        errors.lines().collect::<Vec<_>>(),
        [
            r#"doorway: bad.gltf: node "Typo": its exit "Exti" is not a node of the scene; did you mean "Exit"?"#,
            r#"doorway: bad.gltf: node "Unsure": its exit "Twin" is ambiguous: several nodes have that name"#,
            r#"doorway: bad.gltf: node "Thick": its mesh is not flat"#,
        ]
    );
}

#[test]
fn a_level_past_the_limit_of_portals_is_refused() {
    let folder = Folder::new();
    let nodes = (0..=bevy_doorway::gltf::MAX_PORTALS).map(|_| json!({"extras": {"mirror": true}}));
    let message = folder.refusal(folder.level("many.gltf", nodes.collect()));
    assert!(
        message.ends_with("many.gltf: its scene has more than 20000 portals, which is the limit"),
        "{message}"
    );
}
