use bevy::prelude::*;
use serde_json::{Value, json};

use crate::support::{CUBE, Folder, PLANE, crossings, position, vector};

/// Two yards 500 m apart, each with a portal on an uncut wall at its north end.
fn yards(more: Value) -> Value {
    let mut nodes = vec![json!({"name": "Eye", "camera": 0, "translation": [4, 1.6, 4]})];
    for (side, x) in [("Near", 0), ("Far", 500)] {
        nodes.extend([
            json!({"name": "Floor", "mesh": CUBE, "translation": [x, -1, 0], "scale": [6, 1, 6]}),
            json!({"name": "Wall", "mesh": CUBE, "translation": [x, 2, -5.5], "scale": [6, 2, 0.5]}),
            json!({"name": side, "mesh": PLANE, "translation": [x, 1.1, -5], "scale": [0.7, 1.1, 1]}),
        ]);
    }
    nodes[3]["extras"] = json!({"portal_to": "Far"});
    nodes.extend(more.as_array().unwrap().clone());
    nodes.into()
}

#[test]
fn a_bot_walks_through_a_wall_portal_to_its_goal_without_slowing() {
    let folder = Folder::new();
    let level = folder.level(
        "bot.gltf",
        yards(json!([
            {"name": "Bot", "translation": [-2, 0.9, 1], "extras": {"goal": " Flag "}},
            {"name": "Flag", "translation": [498, 0, 1]},
        ])),
    );
    let trace = folder.trace(level, "--frames 300");
    assert_eq!(crossings(&trace, "Bot"), ["Near>Far"]);
    assert!(position(&trace[299], "Bot").xz().distance(Vec2::new(498.0, 1.0)) < 0.35);
    assert_eq!(trace[299]["bots"]["Bot"], "ReachedTarget");
    for line in &trace[3..255] {
        let speed = vector(&line["nodes"]["Bot"]["velocity"]).length();
        assert!((speed - 3.0).abs() < 0.05, "{line}");
    }
}

#[test]
fn a_bot_drops_through_a_floor_portal_to_its_goal() {
    let folder = Folder::new();
    let up = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    for exit in [
        json!([[500, 4, 2], up.inverse()]),
        json!([[500, 2.5, -5], Quat::IDENTITY]),
        json!([[500, 0, 2], up]),
    ] {
        let mut nodes = yards(json!([
            {"name": "Bot", "translation": [-4, 0, 1], "extras": {"goal": "Flag"}},
            {"name": "Flag", "translation": [504, 0, -1]},
        ]));
        nodes[3] =
            json!({"name": "Pit", "mesh": PLANE, "rotation": up, "extras": {"portal_to": "Far"}});
        nodes[6] =
            json!({"name": "Far", "mesh": PLANE, "translation": exit[0], "rotation": exit[1]});
        let trace = folder.trace(folder.level("drop.gltf", nodes), "--frames 600");
        assert_eq!(trace[599]["bots"]["Bot"], "ReachedTarget", "{exit}: {}", trace[599]);
    }
}

#[test]
fn an_unknown_goal_is_refused_with_the_nearest_name() {
    let folder = Folder::new();
    let nodes = yards(json!([{"name": "Bot", "extras": {"goal": "Flga"}}, {"name": "Flag"}]));
    let message = folder.refusal(folder.level("lost.gltf", nodes));
    assert!(message.ends_with(r#"lost.gltf: node "Bot": its goal "Flga" is not a node of the scene; did you mean "Flag"?"#), "{message}");
}

#[test]
fn guards_patrol_through_portals_and_shoot_the_player_through_one() {
    let folder = Folder::new();
    let script = json!([{"look_at": [-6.5, 1.6, 6.0]}, {"frames": 118, "keys": ["KeyW"]}, {"look_at": [-6.5, 1.6, -1.0]}, {"frames": 110, "keys": ["KeyW"]}]);
    std::fs::write(folder.path("script.json"), script.to_string()).unwrap();
    let trace = folder.trace("arena", "--frames 1500 --script script.json");
    assert!(!crossings(&trace, "Red guard").is_empty());
    let mut shots = trace.iter().flat_map(|line| line["shots"].as_object().unwrap().values());
    assert!(shots.any(|shot| shot["hit"] == "player" && shot["hops"] == 1));
}

#[test]
fn a_bot_walks_a_long_way_up_to_a_goal_that_is_solid() {
    let folder = Folder::new();
    let level = folder.level(
        "long.gltf",
        json!([
            {"mesh": CUBE, "translation": [0, -1, 0], "scale": [55, 1, 4]},
            {"name": "Bot", "mesh": CUBE, "translation": [-50, 1, 0], "extras": {"goal": "Box"}},
            {"name": "Box", "mesh": CUBE, "translation": [50, 1, 0]},
        ]),
    );
    let trace = folder.trace(level, "--frames 2200");
    assert_eq!(trace[2199]["bots"]["Bot"], "ReachedTarget");
    assert!(position(&trace[2199], "Bot").x > 48.0);
}
