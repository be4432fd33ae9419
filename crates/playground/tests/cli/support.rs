use std::{
    path::{Path, PathBuf},
    process::{Command, Output},
};

use bevy::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const TWO_ROOMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../levels/two-rooms.glb");

/// A scratch folder to run the playground in.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, level: impl AsRef<Path>, options: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_doorway"));
        command.arg(level.as_ref()).args(options.split_whitespace()).current_dir(self.0.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    #[track_caller]
    pub fn play(&self, level: impl AsRef<Path>, options: &str) -> Output {
        let output = self.command(level, options).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output
    }

    #[track_caller]
    pub fn trace(&self, level: impl AsRef<Path>, options: &str) -> Vec<Value> {
        self.play(level, &format!("--headless --trace trace.jsonl {options}"));
        let lines = std::fs::read_to_string(self.path("trace.jsonl")).unwrap();
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The message of a run that must fail.
    #[track_caller]
    pub fn refusal(&self, level: impl AsRef<Path>) -> String {
        let output = self.command(level, "--headless --frames 1").output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8_lossy(&output.stderr)
            .lines()
            .rfind(|line| line.starts_with("doorway:"))
            .unwrap()
            .into()
    }

    pub fn picture(&self, name: &str) -> image::RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    /// Writes a level. A node's `mesh` is [`PLANE`] or [`CUBE`], and its `camera` is 0.
    pub fn level(&self, name: &str, nodes: Value) -> PathBuf {
        let (mut bytes, mut accessors, mut meshes) = (Vec::new(), Vec::new(), Vec::new());
        for mesh in [Mesh::from(Rectangle::from_length(2.0)), Cuboid::from_length(2.0).into()] {
            let points: Vec<_> =
                mesh.triangles().unwrap().flat_map(|triangle| triangle.vertices).collect();
            let max = points.iter().copied().reduce(Vec3::max).unwrap();
            meshes.push(json!({"primitives": [{"attributes": {"POSITION": accessors.len()}, "material": 0}]}));
            accessors.push(json!({
                "bufferView": 0, "byteOffset": bytes.len(), "componentType": 5126, "type": "VEC3",
                "count": points.len(), "min": -max, "max": max,
            }));
            bytes.extend(points.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes));
        }
        let children: Vec<_> = nodes
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|node| node["children"].as_array())
            .flatten()
            .collect();
        let roots: Vec<_> = (0..nodes.as_array().unwrap().len())
            .filter(|node| !children.contains(&&json!(node)))
            .collect();
        let gltf = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": roots}], "nodes": nodes, "meshes": meshes,
            "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}],
            "cameras": [{"type": "perspective", "perspective": {"yfov": 0.9, "znear": 0.1}}],
            "accessors": accessors, "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
            "buffers": [{"uri": "meshes.bin", "byteLength": bytes.len()}],
        });
        std::fs::write(self.path("meshes.bin"), bytes).unwrap();
        std::fs::write(self.path(name), gltf.to_string()).unwrap();
        self.path(name)
    }
}

/// 2 m square, facing +Z.
pub const PLANE: u32 = 0;
/// 2 m a side.
pub const CUBE: u32 = 1;

pub fn vector(value: &Value) -> Vec3 {
    serde_json::from_value(value.clone()).unwrap()
}

pub fn position(line: &Value, node: &str) -> Vec3 {
    vector(&line["nodes"][node]["position"])
}

/// Each crossing of a node as `from>to`.
pub fn crossings(trace: &[Value], node: &str) -> Vec<String> {
    let all = trace.iter().flat_map(|line| line["crossings"].as_array().unwrap());
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    all.filter(|crossing| crossing["node"] == node)
        .map(|crossing| text(&crossing["from"]) + ">" + &text(&crossing["to"]))
        .collect()
}
