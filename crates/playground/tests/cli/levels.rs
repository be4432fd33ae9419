use serde_json::json;

use crate::support::{CUBE, Folder, PLANE, TWO_ROOMS, crossings, position};

#[test]
fn level_that_cannot_be_played_names_the_file_the_node_and_the_cause() {
    let folder = Folder::new();
    for (node, cause) in [
        (json!({"mesh": PLANE, "extras": {"portal_to": "Nowhere"}}), "Nowhere"),
        (json!({"mesh": CUBE, "extras": {"portal_to": "Exit"}}), "not flat"),
        (json!({"mesh": PLANE, "scale": [0, 1, 1], "extras": {"portal_to": "Exit"}}), "no area"),
        (json!({"extras": {"portal_to": "Exit"}}), "no mesh"),
        (json!({"mesh": CUBE, "extras": {"body": "wobbly"}}), "static, dynamic, none"),
        (json!({"mesh": CUBE, "extras": {"body": "dynamic", "speed": "3,5"}}), "3,5"),
    ] {
        let mut node = node;
        node["name"] = json!("Tür");
        let message = folder.refusal(
            folder.level("my level #1.gltf", json!([node, {"name": "Exit", "mesh": PLANE}])),
        );
        assert!(
            ["my level #1.gltf", "Tür", cause].iter().all(|part| message.contains(part)),
            "{message}"
        );
    }
}

#[test]
fn missing_or_truncated_file_is_named() {
    let folder = Folder::new();
    assert!(folder.refusal("absent.glb").contains("absent.glb"));
    std::fs::write(folder.path("cut.glb"), &std::fs::read(TWO_ROOMS).unwrap()[..9000]).unwrap();
    assert!(folder.refusal("cut.glb").contains("cut.glb"));
}

#[test]
fn truncated_buffer_is_named_as_the_cause() {
    let folder = Folder::new();
    let level = folder.level("cut.gltf", json!([{"mesh": CUBE}]));
    std::fs::write(folder.path("meshes.bin"), [0; 40]).unwrap();
    let message = folder.refusal(level);
    assert!(message.contains("cut.gltf") && message.contains("cut short"), "{message}");
}

#[test]
fn byte_order_mark_is_named_as_the_cause() {
    let folder = Folder::new();
    let level = folder.level("marked.gltf", json!([{"mesh": CUBE}]));
    std::fs::write(&level, format!("\u{feff}{}", std::fs::read_to_string(&level).unwrap()))
        .unwrap();
    assert!(folder.refusal(level).contains("byte-order mark"));
}

#[test]
fn level_without_camera_or_lights_is_in_view_and_lit() {
    let folder = Folder::new();
    let level = folder.level("bare.gltf", json!([{"mesh": CUBE, "translation": [300, -40, 7]}]));
    folder.play(level, "--headless --frames 40 --size 64x36 --screenshot bare.png");
    let picture = folder.picture("bare.png");
    assert!(picture.get_pixel(32, 18)[0] > 130 && picture.get_pixel(0, 0)[0] < 60);
}

#[test]
fn flying_eye_takes_the_roll_and_scale_of_a_portal() {
    let folder = Folder::new();
    let quarter_roll = [0.0, 0.0, 0.5_f32.sqrt(), 0.5_f32.sqrt()];
    let level = folder.level("roll.gltf", json!([
        {"camera": 0, "translation": [0, 0, 1]},
        {"name": "In", "mesh": PLANE, "extras": {"portal_to": "Out"}},
        {"name": "Out", "mesh": PLANE, "translation": [50, 0, 0], "rotation": quarter_roll, "scale": [2, 2, 2]},
    ]));
    let trace = folder.trace(level, "--fly --walk 2 --frames 64");
    assert_eq!(crossings(&trace, "player"), ["In>Out"]);
    let player = &trace[63]["nodes"]["player"];
    let rotation: bevy::math::Quat = serde_json::from_value(player["rotation"].clone()).unwrap();
    assert!((rotation * bevy::math::Vec3::Y).x < -0.999);
    assert!((player["scale"].as_f64().unwrap() - 2.0).abs() < 1e-5);
    assert!(position(&trace[63], "player").abs_diff_eq([50.0, 0.0, 2.0].into(), 1e-3));
}

#[test]
fn body_properties_are_taken_as_people_type_them() {
    let folder = Folder::new();
    let prop = |name, x: f32, y: f32, extras| json!({"name": name, "mesh": CUBE, "translation": [x, y, 0], "scale": [0.25, 0.25, 0.25], "extras": extras});
    let level = folder.level("props.gltf", json!([
        {"mesh": CUBE, "translation": [0, -0.5, 0], "scale": [20, 0.5, 20]},
        prop("Floater", 0.0, 2.0, json!({"body": "Dynamic", "speed": "3.5", "gravity_scale": 0})),
        prop("Bouncer", 2.0, 2.0, json!({"body": " dynamic", "collider": "SPHERE", "restitution": 1})),
        prop("Slider", 4.0, 0.25, json!({"body": "dynamic", "collider": "box", "speed": 3, "friction": 0})),
        prop("Ghost", 6.0, 0.25, json!({"body": "none"})),
        prop("Faller", 6.0, 1.0, json!({"body": "dynamic"})),
    ]));
    let trace = folder.trace(level, "--frames 64");
    assert!(position(&trace[63], "Floater").abs_diff_eq([0.0, 2.0, -3.5].into(), 1e-3));
    assert!(position(&trace[63], "Bouncer").y > 0.5);
    assert!((position(&trace[63], "Slider").z + 1.77).abs() < 0.05);
    assert!(
        (position(&trace[63], "Faller").y - 0.25).abs() < 0.01
            && trace[63]["nodes"].get("Ghost").is_none()
    );
}
