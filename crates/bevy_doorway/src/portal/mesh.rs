use bevy::prelude::*;

/// The triangles of a mesh, or why they cannot be read.
pub(crate) fn triangles(mesh: &Mesh) -> Result<Vec<[Vec3; 3]>, &'static str> {
    let positions = mesh
        .try_attribute(Mesh::ATTRIBUTE_POSITION)
        .map_err(|_| "its mesh is not kept in the main world")?;
    let mut bare = Mesh::new(mesh.primitive_topology(), default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions.clone());
    // Bevy only iterates over the triangles of indexed meshes.
    let in_order = || bevy::mesh::Indices::U32((0..positions.len() as u32).collect());
    bare.insert_indices(mesh.indices().cloned().unwrap_or_else(in_order));
    let triangles = bare.triangles().map_err(|_| "its mesh is not made of triangles")?;
    Ok(triangles.map(|triangle| triangle.vertices).collect())
}
