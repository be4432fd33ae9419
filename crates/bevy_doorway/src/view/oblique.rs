use crate::backstage::shader_patch::ShaderPatch;

/// Mends the places where Bevy's shaders assume that the near plane faces the camera. None changes
/// what an ordinary camera draws.
pub(super) const PATCHES: &[ShaderPatch] = &[ShaderPatch {
    file: "bevy_pbr/render/pbr_functions.wgsl",
    find: "vec3<f32>(view_bindings::view.clip_from_world[0].z, view_bindings::view.clip_from_world[1].z, view_bindings::view.clip_from_world[2].z)",
    replace: "view_bindings::view.world_from_view[2].xyz",
},
    // Ambient occlusion keeps depth in 16 bits, which is enough only where it falls off with
    // distance. So it keeps what an ordinary camera with a near plane at 0.1 would have drawn.
    ShaderPatch {
        file: "bevy_pbr/ssao/preprocess_depth.wgsl",
        find: "let depths = textureGather(input_depth, point_clamp_sampler, depths_uv, vec2<i32>(1i, 1i));",
        replace: "var depths = textureGather(input_depth, point_clamp_sampler, depths_uv, vec2<i32>(1i, 1i));
            let row = transpose(view.view_from_clip)[3];
            if length(row.xyw) > 1e-5 * abs(row.z) && view.clip_from_view[3].w == 0.0 {
                let x = 2.0 * (depths_uv.x + vec4(0.5, 1.5, 1.5, 0.5) / view.viewport.z) - 1.0;
                let y = 1.0 - 2.0 * (depths_uv.y + vec4(1.5, 1.5, 0.5, 0.5) / view.viewport.w);
                depths = 0.1 * max(row.x * x + row.y * y + row.z * depths + row.w, vec4(0.0));
            }",
    },
    ShaderPatch {
        file: "bevy_pbr/ssao/ssao.wgsl",
        find: "let t = view.view_from_clip * vec4<f32>(clip_xy, depth, 1.0);",
        replace: "var t = view.view_from_clip * vec4<f32>(clip_xy, depth, 1.0);
            let row = transpose(view.view_from_clip)[3];
            if length(row.xyw) > 1e-5 * abs(row.z) && view.clip_from_view[3].w == 0.0 {
                t.w = depth / 0.1;
            }",
    },
];
