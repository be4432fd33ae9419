use bevy::prelude::*;
use serde_json::json;

use crate::support::{CUBE, Folder, PLANE, TWO_ROOMS, crossings, position, vector};

#[test]
fn player_walks_the_endless_corridor_at_an_even_pace() {
    let trace = Folder::new().trace("endless-corridor", "--walk 4 --frames 400");
    assert_eq!(crossings(&trace, "player"), ["Ahead>Behind"; 3]);
    for line in &trace[2..] {
        assert!(
            (vector(&line["nodes"]["player"]["velocity"]).length() - 4.0).abs() < 0.01,
            "{line}"
        );
        assert!((position(line, "player").y - 0.86).abs() < 0.01, "{line}");
    }
}

#[test]
fn player_walks_from_the_gallery_through_the_long_tunnel_to_a_wall() {
    let trace = Folder::new().trace("gallery", "--walk 8 --frames 520");
    assert_eq!(
        crossings(&trace, "player"),
        ["long-tunnel>To the gallery", "South mouth>South end", "North end>North mouth"]
    );
    assert!(position(&trace[519], "player").distance(position(&trace[500], "player")) < 1e-3);
}

#[test]
fn player_stays_in_the_room_with_three_corners() {
    let trace = Folder::new().trace("three-corners", "--walk 4 --frames 300");
    assert_eq!(crossings(&trace, "player"), ["North>East"]);
    assert!(trace.iter().map(|line| position(line, "player")).all(|at| at.x <= 0.0 || at.z >= 0.0));
}

#[test]
fn player_walks_through_a_door_on_an_uncut_wall_and_the_crate_is_flung() {
    let trace = Folder::new().trace(TWO_ROOMS, "--walk 3 --frames 100");
    assert_eq!(crossings(&trace, "player"), ["Green door>Blue door"]);
    assert!(trace.iter().all(|line| (position(line, "player").y - 0.86).abs() < 0.005));

    assert_eq!(crossings(&trace, "Crate"), ["Hatch>Porthole"]);
    let flung = trace.iter().find(|line| position(line, "Crate").x > 30.0).unwrap();
    assert!(
        vector(&flung["nodes"]["Crate"]["velocity"]).distance(Vec3::new(-0.940, 0.0, -0.342) * 7.0)
            < 0.2
    );
}

#[test]
fn fall_into_the_pit_flings_the_player_the_crates_and_the_whole_ragdoll() {
    let trace = Folder::new().trace("fling-chamber", "--walk 2 --frames 330");
    for node in ["player", "Crate 2", "Head", "Left shin"] {
        assert_eq!(crossings(&trace, node)[0], "Pit>Launch", "{node}");
        assert!(position(&trace[329], node).z < 2.0, "{node}");
    }
    assert!(position(&trace[329], "Head").distance(position(&trace[329], "Left shin")) < 1.8);

    let flung = trace
        .iter()
        .position(|line| !crossings(std::slice::from_ref(line), "player").is_empty())
        .unwrap();
    let up = |frame: usize| {
        serde_json::from_value::<Quat>(trace[frame]["nodes"]["player"]["rotation"].clone()).unwrap()
            * Vec3::Y
    };
    assert!(vector(&trace[flung]["nodes"]["player"]["velocity"]).z < -10.0);
    assert!(up(flung).y.abs() < 0.01 && up(flung + 32).y > 0.9999);
    assert!((flung..flung + 32).all(|frame| up(frame).angle_between(up(frame + 1)) < 0.13));
}

#[test]
fn shrunk_player_has_a_shorter_stride_and_a_lower_eye() {
    let trace = Folder::new().trace("shrinking-tunnel", "--walk 4 --frames 260");
    assert_eq!(crossings(&trace, "player"), ["Large end>Small end"]);
    let player = &trace[259]["nodes"]["player"];
    assert!((player["scale"].as_f64().unwrap() - 0.4).abs() < 1e-4);
    assert!((vector(&player["velocity"]).length() - 1.6).abs() < 0.01);
    assert!((vector(&player["position"]).y - 0.4 * 0.86).abs() < 0.005);
}

#[test]
fn player_keeps_its_height_between_two_floor_portals_and_rights_itself_from_upside_down() {
    let folder = Folder::new();
    let facing_up = [-(0.5_f32.sqrt()), 0.0, 0.0, 0.5_f32.sqrt()];
    let level = folder.level("floors.gltf", json!([
        {"camera": 0, "translation": [0, 5, 0]},
        {"mesh": CUBE, "translation": [0, -0.5, 0], "scale": [20, 0.5, 20]},
        {"name": "A", "mesh": PLANE, "rotation": facing_up, "scale": [1.5, 1.5, 1], "extras": {"portal_to": "B"}},
        {"name": "B", "mesh": PLANE, "rotation": facing_up, "scale": [1.5, 1.5, 1], "translation": [10, 0, 0]},
    ]));
    let trace = folder.trace(level, "--frames 1300");
    assert!(crossings(&trace, "player").len() >= 10);
    let highest = trace[1150..]
        .iter()
        .max_by(|a, b| position(a, "player").y.total_cmp(&position(b, "player").y))
        .unwrap();
    assert!((position(highest, "player").y - 4.26).abs() < 0.02, "{highest}");
    let rotation: Quat =
        serde_json::from_value(highest["nodes"]["player"]["rotation"].clone()).unwrap();
    assert!((rotation * Vec3::Y).y > 0.9999);
}

#[test]
fn same_input_gives_the_same_trace_twice() {
    let [first, second] = [(); 2].map(|()| {
        let mut trace = Folder::new().trace("fling-chamber", "--walk 2 --frames 400");
        trace.iter_mut().for_each(|line| line["frame_ms"] = json!(0));
        trace
    });
    assert!(first == second);
}

fn play(level: &str, frames: u32, script: serde_json::Value) -> Vec<serde_json::Value> {
    let folder = Folder::new();
    std::fs::write(folder.path("script.json"), script.to_string()).unwrap();
    folder.trace(level, &format!("--script script.json --frames {frames}"))
}

#[test]
fn the_stairs_lead_over_both_walls_and_the_ceiling_and_back() {
    let trace = Folder::new().trace("gravity-stair", "--walk 6 --frames 620");
    assert_eq!(
        crossings(&trace, "player")[..4],
        ["Top 1>Foot 2", "Top 2>Foot 3", "Top 3>Foot 4", "Top 4>Foot 1"]
    );
    assert!(trace.iter().any(|line| position(line, "player").y > 15.0));
    assert!(position(&trace[619], "Crate 3").y > 15.0);
}

#[test]
fn a_gamepad_walks_round_the_seven_rooms_of_the_house() {
    use serde_json::json;
    // Into the middle of the hall, then a quarter turn and one room at a time.
    let mut script =
        vec![json!({"look_at": [0.0, 1.6, 3.9]}), json!({"frames": 136, "left_stick": [0, 1]})];
    for room in 1..=7 {
        script.push(json!({"frames": 2, "look_at": [40 + 12 * room, -8.4, -2.7]}));
        script.push(json!({"frames": 86, "left_stick": [0, 1]}));
    }
    script.extend([json!({"frames": 8, "right_stick": [0, -1]}), json!({"gamepad": ["South"]})]);
    let trace = play("house", 785, script.into());
    let crossed = crossings(&trace, "player");
    assert_eq!((crossed.len(), &*crossed[7]), (8, "Room 7 on>Room 1 back"), "{crossed:?}");
    assert!(position(&trace[784], "player").y > -8.9, "it jumps");
}
