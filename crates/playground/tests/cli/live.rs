//! The playground while it runs: in a real window, and with its level being saved.

use std::{
    process::Child,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::support::{CUBE, Folder, crossings, position};

/// Ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Waits until the trace so far satisfies a condition.
#[track_caller]
fn wait_for(folder: &Folder, what: &str, holds: impl Fn(&[Value]) -> bool) -> Vec<Value> {
    let start = Instant::now();
    loop {
        let text = std::fs::read_to_string(folder.path("trace.jsonl")).unwrap_or_default();
        let trace: Vec<_> =
            text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        if !trace.is_empty() && holds(&trace) {
            return trace;
        }
        assert!(start.elapsed() < Duration::from_secs(90), "{what} never came: {:?}", trace.last());
        std::thread::sleep(Duration::from_millis(200));
    }
}

fn last(trace: &[Value]) -> &Value {
    &trace[trace.len() - 1]
}

#[test]
fn a_saved_level_is_reloaded_with_the_player_in_place_and_a_broken_one_is_not() {
    let folder = Folder::new();
    let save = |prop: &str| {
        folder.level("level.gltf", json!([
            {"camera": 0, "translation": [0, 1.6, 0]},
            {"mesh": CUBE, "translation": [0, -1, 0], "scale": [20, 1, 20]},
            {"name": prop, "mesh": CUBE, "translation": [5, 1, 0], "extras": {"body": "dynamic"}},
        ]))
    };
    std::fs::write(folder.path("walk.json"), r#"[{"frames": 32, "keys": ["KeyW"]}]"#).unwrap();
    let mut command =
        folder.command(save("Old"), "--headless --trace trace.jsonl --script walk.json");
    let errors = std::fs::File::create(folder.path("errors")).unwrap();
    let _game = Running(command.stderr(errors).spawn().unwrap());
    let before = position(last(&wait_for(&folder, "the walk", |trace| trace.len() > 64)), "player");
    assert!(before.z < -1.5);

    std::fs::write(folder.path("level.gltf"), "{\"asset\":").unwrap();
    let is_told = |_: &[Value]| {
        std::fs::read_to_string(folder.path("errors")).unwrap().contains("level.gltf: ")
    };
    assert!(last(&wait_for(&folder, "the message", is_told))["nodes"].get("Old").is_some());

    for prop in ["New", "Newer"] {
        save(prop);
        let has_it = |trace: &[Value]| {
            trace.len() > 64 && trace[trace.len() - 64]["nodes"].get(prop).is_some()
        };
        let trace = wait_for(&folder, prop, has_it);
        assert_eq!(last(&trace)["nodes"].as_object().unwrap().len(), 2);
        assert!(position(last(&trace), "player").distance(before) < 1e-3);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn real_keys_and_mouse_take_the_player_through_a_portal_in_a_window() {
    use std::{
        io::{BufRead, BufReader},
        process::{Command, Stdio},
    };

    let folder = Folder::new();
    let server = Command::new("Xvfb")
        .args(["-displayfd", "1", "-screen", "0", "640x480x24"])
        .stdout(Stdio::piped())
        .spawn();
    let mut server =
        Running(server.expect("this test needs Xvfb and xdotool, which `scripts/test` installs"));
    let display = format!(
        ":{}",
        BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap()
    );
    let input = |words: &str| {
        let done = Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &display).status();
        assert!(done.unwrap().success(), "{words}");
    };

    // The portal runs along the right of the way ahead.
    let level = folder.level("room.gltf", json!([
        {"camera": 0, "translation": [0, 1.6, 0]},
        {"mesh": CUBE, "translation": [0, -1, 0], "scale": [90, 1, 90]},
        {"name": "In", "mesh": crate::support::PLANE, "translation": [3, 2, 0], "scale": [80, 2, 2],
         "rotation": bevy::math::Quat::from_rotation_y(-std::f32::consts::FRAC_PI_2), "extras": {"portal_to": "Out"}},
        {"name": "Out", "mesh": crate::support::PLANE, "translation": [0, 2, 85], "scale": [80, 2, 2]},
    ]));
    let _game = Running(
        folder
            .command(level, "--size 160x120 --trace trace.jsonl")
            .env("DISPLAY", &display)
            .spawn()
            .unwrap(),
    );
    let frames_pass = || {
        let now = wait_for(&folder, "a frame", |_| true).len();
        wait_for(&folder, "more frames", |trace| trace.len() > now + 5)
    };
    frames_pass();
    input(
        "search --name Doorway windowfocus --sync windowsize 200 150 mousemove --window %1 80 60",
    );
    input("keydown w");
    let ahead = wait_for(&folder, "the walk", |trace| position(last(trace), "player").z < -1.0);
    assert!(position(last(&ahead), "player").x.abs() < 1e-3 && last(&ahead)["views"] == 1);
    for words in ["click 1", "mousemove_relative 150 0", "mousemove_relative 150 0"] {
        input(words);
        frames_pass();
    }
    wait_for(&folder, "the crossing", |trace| {
        crossings(trace, "player").first().is_some_and(|first| first == "In>Out")
    });
}
