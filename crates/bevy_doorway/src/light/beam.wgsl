#define_import_path bevy_doorway::beam

#import bevy_pbr::{
    mesh_view_bindings::{clustered_lights, directional_shadow_textures, lights},
    shadow_sampling::sample_shadow_map_hardware,
}

// As in `render.rs`.
const LINK_BITS = 14u;
const RECTANGLE = 0u;
const ELLIPSE = 1u;
const SIDES = 2u;
const SHADOW = 3u;

// In metres.
const FLUSH = 0.005;
const DEPTH_BIAS = 0.02;
// In texels, as Bevy's own default.
const NORMAL_BIAS = 2.5;
// The width of a beam's edge, as a share of half its aperture.
const EDGE = 0.01;

// How much of a spot light reaches a point: all of it, unless it is a beam through portals.
fn beam_share(light_id: u32, position: vec3<f32>, surface_normal: vec3<f32>) -> f32 {
    var next = u32(max(-clustered_lights.data[light_id].shadow_map_near_z, 0.0));
    var point = position - clustered_lights.data[light_id].position_radius.xyz;
    var normal = surface_normal;
    var share = 1.0;
    while next != 0u && share > 0.0 {
        let test = &clustered_lights.data[next - 1u];
        let w = vec3((*test).shadow_depth_bias, (*test).shadow_normal_bias, (*test).shadow_map_near_z);
        let rows = mat3x3((*test).color_inverse_square_range.xyz, (*test).position_radius.xyz, w);
        let link = bitcast<u32>((*test).position_radius.w);
        let kind = extractBits(link, LINK_BITS, LINK_BITS);
        next = extractBits(link, 0u, LINK_BITS);

        let at = point * rows;
        if kind >= SHADOW {
            let texels = f32(textureDimensions(directional_shadow_textures).x);
            let texel = 2.0 * at.z * length(w) / (texels * min(length(cross(rows[0], w)), length(cross(rows[1], w))));
            let biased = (point + normal * NORMAL_BIAS * texel - normalize(point) * DEPTH_BIAS) * rows;
            let uv = biased.xy / biased.z * vec2(0.5, -0.5) + 0.5;
            let layer = i32(kind - SHADOW) + lights.spot_light_shadowmap_offset;
            // The map is fitted to the beam, so it is fine enough for one sample.
            share *= select(1.0, sample_shadow_map_hardware(uv, 1.0 / biased.z, layer), biased.z > 1.0);
        } else if kind == SIDES {
            share *= saturate(min(at.x, min(at.y, at.z)) / EDGE + 0.5);
        } else {
            let across = abs(at.xy / at.z);
            let outward = select(max(across.x, across.y), length(across), kind == ELLIPSE);
            let is_beyond = at.z > max(1.0 - FLUSH * length(w), 0.0);
            share *= select(0.0, saturate((1.0 - outward) / EDGE + 0.5), is_beyond);
            // Just short of the plane, so that the entry's wall casts no shadow.
            point *= max(1.0 - 2.0 * FLUSH * length(w), 0.5) / at.z;
            normal = vec3(0.0);
        }
    }
    return share;
}
