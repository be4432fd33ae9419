// Draws the flat polygons of `masks.rs`, and fills leftovers as `echo.rs` plans.

@group(0) @binding(0) var history: texture_2d<f32>;
@group(0) @binding(1) var history_sampler: sampler;

const GREY = vec4(0.18, 0.18, 0.18, 1.0);
const HAZE_TAPS = 4;

struct Fragment {
    @builtin(position) @invariant position: vec4<f32>,
    @location(0) data: vec3<f32>,
    @location(1) @interpolate(flat, either) echo_bounds: vec4<f32>,
}

@vertex
fn vertex(
    @location(0) position: vec3<f32>,
    @location(1) data: vec3<f32>,
    @location(2) echo_bounds: vec4<f32>,
) -> Fragment {
    return Fragment(vec4(position, 1.0), data, echo_bounds);
}

@fragment
fn depth_only() {}

fn read(pixel: vec2<f32>) -> vec4<f32> {
    return textureSampleLevel(history, history_sampler, pixel / vec2<f32>(textureDimensions(history)), 0.0);
}

@fragment
fn echo(in: Fragment) -> @location(0) vec4<f32> {
    let low = in.echo_bounds.xy + 0.5;
    let high = in.echo_bounds.zw - 0.5;
    if any(low > high) {
        return GREY;
    }
    if in.data.z > 0.0 {
        return read(clamp(in.data.xy / in.data.z, low, high));
    }
    var sum = vec4(0.0);
    for (var tap = 0; tap < HAZE_TAPS * HAZE_TAPS; tap++) {
        let cell = vec2<f32>(vec2(tap % HAZE_TAPS, tap / HAZE_TAPS));
        sum += read(mix(low, high, (cell + 0.5) / f32(HAZE_TAPS)));
    }
    return sum / f32(HAZE_TAPS * HAZE_TAPS);
}

// The passes of `true_depth.rs`. There, a true depth is `data.x + data.y * stored`.

@group(0) @binding(2) var depth: DepthTexture;
@group(0) @binding(3) var bare_mask: DepthTexture;

@fragment
fn merge_depth(in: Fragment, @builtin(sample_index) sample: u32) -> @builtin(frag_depth) f32 {
    let pixel = vec2<u32>(in.position.xy);
    let stored = textureLoad(depth, pixel, i32(sample));
    if stored == textureLoad(bare_mask, pixel, i32(sample)) {
        discard;
    }
    return saturate(in.data.x + in.data.y * stored);
}

@fragment
fn restore_depth(in: Fragment, @builtin(sample_index) sample: u32) -> @builtin(frag_depth) f32 {
    let merged = textureLoad(depth, vec2<u32>(in.position.xy), i32(sample));
    return select(saturate((merged - in.data.x) / in.data.y), 0.0, merged == 0.0);
}
