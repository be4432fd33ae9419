// Cuts shadows and depth for materials that have no prepass shader of their own.

#import bevy_doorway::cut::cut_at_portals
#import bevy_pbr::prepass_io::VertexOutput

@fragment
fn fragment(in: VertexOutput) {
    cut_at_portals(in.world_position.xyz);
}
