use bevy::{
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};
use doorway_core::Aperture;

/// A flat band of the given width round the outside of an aperture, facing +Z.
///
/// Its U runs once round, and its V from 0 on the inside to 1 on the outside.
pub fn ring_mesh(aperture: &Aperture, width: f32) -> Mesh {
    let corners = aperture.corners();
    let count = corners.len();
    let spokes = (0..=count).map(|index| {
        let [before, corner, after] = [count - 1, 0, 1].map(|step| corners[(index + step) % count]);
        let [a, b] = [before - corner, corner - after].map(|side| side.perp().normalize());
        let mitre = (a + b) / (1.0 + a.dot(b)).max(0.1);
        let u = index as f32 / count as f32;
        [(corner, Vec2::new(u, 0.0)), (corner + mitre * width, Vec2::new(u, 1.0))]
    });
    strip(spokes)
}

/// An aperture's own surface, facing +Z, with a hole of the same shape that takes up the share
/// `hole` of its size. Its texture coordinates span the bounding rectangle.
pub fn disc_mesh(aperture: &Aperture, hole: f32) -> Mesh {
    let corners = aperture.corners();
    let bounds = corners.iter().fold(Rect::EMPTY, |bounds, &corner| bounds.union_point(corner));
    let centre = corners.iter().sum::<Vec2>() / corners.len() as f32;
    let vertex = |point: Vec2| {
        (point, Vec2::new(point.x - bounds.min.x, bounds.max.y - point.y) / bounds.size())
    };
    strip(
        corners
            .iter()
            .chain(&corners[..1])
            .map(|&corner| [centre.lerp(corner, hole), corner].map(vertex)),
    )
}

/// Joins pairs of an inner and an outer vertex, each a position and a texture coordinate.
fn strip(spokes: impl Iterator<Item = [(Vec2, Vec2); 2]>) -> Mesh {
    let (positions, coordinates): (Vec<_>, Vec<_>) =
        spokes.flatten().map(|(point, uv)| (point.extend(0.0), uv)).unzip();
    let quads = (0..positions.len() as u32 - 2)
        .step_by(2)
        .flat_map(|first| [0, 1, 3, 0, 3, 2].map(|corner| first + corner));
    Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_indices(Indices::U32(quads.collect()))
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Z; positions.len()])
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, coordinates)
}
