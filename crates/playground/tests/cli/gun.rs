use serde_json::{Value, json};

use crate::support::{CUBE, Folder, TWO_ROOMS, crossings, position};

const SOLUTION: &str = include_str!("../../../../levels/puzzle-chamber-solution.json");

fn play(
    level: impl AsRef<std::path::Path>,
    folder: &Folder,
    script: &Value,
    frames: u32,
) -> Vec<Value> {
    std::fs::write(folder.path("script.json"), script.to_string()).unwrap();
    folder.trace(level, &format!("--script script.json --frames {frames}"))
}

#[test]
fn scripted_run_solves_the_puzzle_chamber_and_needs_each_of_its_shots_and_the_cube() {
    let solution: Value = serde_json::from_str(SOLUTION).unwrap();
    let trace = play("puzzle-chamber", &Folder::new(), &solution, 640);
    assert_eq!(crossings(&trace, "player"), ["Blue portal>Orange portal"]);
    assert_eq!(trace[639]["switches"], json!({"Button": true, "Receiver": true, "Exit": true}));
    assert_eq!(trace[639]["lasers"]["Laser"]["hops"], 1);

    let steps = solution.as_array().unwrap().iter().enumerate();
    let actions =
        steps.filter(|(_, step)| step.get("buttons").is_some() || step["keys"] == json!(["KeyE"]));
    for (index, _) in actions {
        let mut lacking = solution.clone();
        lacking[index] = json!({});
        let trace = play("puzzle-chamber", &Folder::new(), &lacking, 640);
        assert_eq!(trace[639]["switches"]["Exit"], false, "step {index} is not needed");
    }
}

#[test]
fn failed_shot_says_why() {
    let trace =
        play("puzzle-chamber", &Folder::new(), &json!([{"frames": 4}, {"buttons": ["Left"]}]), 8);
    assert_eq!(trace[4]["misfires"], json!(["the surface takes no portals"]));
}

#[test]
fn cube_is_picked_up_and_thrown() {
    let folder = Folder::new();
    let level = folder.level("throw.gltf", json!([
        {"camera": 0, "translation": [0, 1.6, 2]},
        {"mesh": CUBE, "translation": [0, -1, 0], "scale": [40, 1, 40]},
        {"name": "Cube", "mesh": CUBE, "translation": [0, 0.2, 0.5], "scale": [0.2, 0.2, 0.2], "extras": {"body": "dynamic"}},
    ]));
    let script = json!([{"frames": 4, "look_at": [0, 0.2, 0.5]}, {"keys": ["KeyE"]}, {"frames": 30, "look_at": [0, 1.6, -9]}, {"keys": ["KeyF"]}]);
    let trace = play(level, &folder, &script, 64);
    assert!(position(&trace[34], "Cube").abs_diff_eq([0.0, 1.4, 0.5].into(), 0.02));
    assert!(position(&trace[63], "Cube").z < -3.0);
}

#[test]
fn laser_of_the_sample_level_goes_through_its_portal() {
    let laser = Folder::new().trace(TWO_ROOMS, "--frames 13")[12]["lasers"]["Laser"].clone();
    assert_eq!((&laser["hit"], &laser["hops"]), (&json!("Back"), &json!(1)));
    assert!((laser["distance"].as_f64().unwrap() - 10.0).abs() < 1e-3);
}

#[test]
fn laser_passes_its_own_housing_hits_its_parent_and_keeps_a_shared_name() {
    let folder = Folder::new();
    let level = folder.level(
        "lasers.gltf",
        json!([
            {"name": "Room", "mesh": CUBE, "scale": [5, 5, 5], "children": [1]},
            {"name": "Laser", "extras": {"laser": true}, "children": [2]},
            {"name": "Housing", "mesh": CUBE, "scale": [0.1, 0.1, 0.1]},
            {"name": "Laser", "extras": {"laser": "1"}, "translation": [0, 20, 0]},
        ]),
    );
    let lasers = folder.trace(level, "--frames 1")[0]["lasers"].clone();
    let hits = ["Laser", "Laser (2)"].map(|name| lasers[name].get("hit").unwrap().as_str());
    assert!(hits.contains(&Some("Room")) && hits.contains(&None), "{lasers}");
}
