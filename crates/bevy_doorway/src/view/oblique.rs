use crate::shader_patch::ShaderPatch;

/// Mends the places where Bevy's shaders assume that the near plane faces the camera. None changes
/// what an ordinary camera draws.
pub(super) const PATCHES: &[ShaderPatch] = &[ShaderPatch {
    file: "bevy_pbr/render/pbr_functions.wgsl",
    find: "vec3<f32>(view_bindings::view.clip_from_world[0].z, view_bindings::view.clip_from_world[1].z, view_bindings::view.clip_from_world[2].z)",
    replace: "view_bindings::view.world_from_view[2].xyz",
}];
