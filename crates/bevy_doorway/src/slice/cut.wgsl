#define_import_path bevy_doorway::cut

#ifdef PORTAL_CUT
#import bevy_pbr::mesh_view_bindings::view

// The piece lies in front of each of these planes.
@group(#{MATERIAL_BIND_GROUP}) @binding(199) var<uniform> planes: array<vec4<f32>, 4>;
#endif

// Discards the fragment if it belongs to the other side of a portal. It does nothing on a mesh that
// is not half-way through one.
fn cut_at_portals(world_position: vec3<f32>) {
#ifdef PORTAL_CUT
    let rows = transpose(mat4x4(planes[0], planes[1], planes[2], planes[3]));
    let height = rows * vec4(world_position, 1.0);
    // A fragment stands for a whole pixel. From the front the portal hides whatever goes too far,
    // and through it the near plane does, so there the cut keeps a pixel more and leaves no gap.
    let clip_rows = transpose(view.clip_from_world);
    let near_normal = normalize(clip_rows[3].xyz - clip_rows[2].xyz);
    let is_in_front = rows * vec4(view.world_position, 1.0) > vec4(0.0);
    let is_near_plane = rows * vec4(near_normal, 0.0) > vec4(0.9999);
    if any(height < select(vec4(0.0), -fwidth(height), is_in_front | is_near_plane)) {
        discard;
    }
#endif
}
