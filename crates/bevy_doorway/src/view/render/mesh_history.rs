//! Gives Bevy the past of meshes that have none where they are: stand-ins, which last one frame,
//! and meshes that have just crossed. Motion vectors and morph targets depend on it.

use bevy::{
    math::{Affine3, Affine3A, Affine3Ext},
    mesh::skinning::SkinnedMesh,
    pbr::*,
    prelude::*,
    render::{
        Extract, Render, RenderSystems, batching::gpu_preprocessing::BatchedInstanceBuffers,
        renderer::RenderQueue, sync_world::MainEntity,
    },
};

use crate::{backstage::proxy::PortalProxy, view::motion::JustCrossed};

type MeshInputs = BatchedInstanceBuffers<MeshUniform, MeshInputUniform>;

pub(super) fn build(render_app: &mut SubApp) {
    let any = |pasts: Res<Pasts>| !pasts.0.is_empty();
    render_app.init_resource::<Pasts>().add_systems(ExtractSchedule, extract).add_systems(
        Render,
        (
            (
                make_room.before(collect_meshes_for_gpu_building),
                (describe_morphs, write_inputs).chain().after(collect_meshes_for_gpu_building),
            )
                .in_set(RenderSystems::PrepareMeshes)
                .run_if(resource_exists::<MeshInputs>),
            write_joints.in_set(RenderSystems::PrepareResources).after(prepare_skins),
        )
            .run_if(any),
    );
}

#[derive(Resource, Default)]
struct Pasts(Vec<Past>);

struct Past {
    mesh: MainEntity,
    now: Affine3A,
    before: Affine3A,
    joints: usize,
}

fn extract(
    mut pasts: ResMut<Pasts>,
    crossed: Extract<Res<JustCrossed>>,
    stand_ins: Extract<Query<Entity, (With<PortalProxy>, With<Mesh3d>)>>,
    meshes: Extract<
        Query<(Entity, &GlobalTransform, &PreviousGlobalTransform, Option<&SkinnedMesh>)>,
    >,
) {
    pasts.0.clear();
    for (mesh, now, before, skin) in meshes.iter_many(stand_ins.iter().chain(crossed.0.clone())) {
        let joints = skin.map_or(0, |skin| skin.joints.len().min(MAX_JOINTS));
        pasts.0.push(Past { mesh: mesh.into(), now: now.affine(), before: before.0, joints });
    }
}

fn make_room(pasts: Res<Pasts>, mut inputs: ResMut<MeshInputs>) {
    let needed = inputs.current_input_buffer.len() + pasts.0.len();
    inputs.previous_input_buffer.reserve(needed as u32);
}

/// Bevy describes only the morphs of meshes that it knew in the frame before.
fn describe_morphs(world: &mut World) -> Result {
    Ok(world.run_system_cached(prepare_morph_descriptors)?)
}

fn write_inputs(
    pasts: Res<Pasts>,
    inputs: ResMut<MeshInputs>,
    instances: Res<RenderMeshInstances>,
    morphs: Res<MorphIndices>,
) {
    for past in &pasts.0 {
        let Some(instance) = instances.render_mesh_queue_data(past.mesh) else { continue };
        let index = instance.current_uniform_index.0;
        let mut input = inputs.current_input_buffer.get_unchecked(index);
        let world_from_local = Affine3::from(past.before).to_transpose();
        input.previous_input_index =
            inputs.previous_input_buffer.push(MeshInputUniform { world_from_local, ..input });
        if let Some(descriptor) = morphs.morph_descriptor_index(past.mesh) {
            input.morph_descriptor_index = descriptor.0;
        }
        inputs.current_input_buffer.set(index, input);
    }
}

/// The joints are taken to have moved with the mesh, as one.
fn write_joints(pasts: Res<Pasts>, skins: Res<SkinUniforms>, queue: Res<RenderQueue>) {
    for past in &pasts.0 {
        let Some(offset) = skins.skin_byte_offset(past.mesh) else { continue };
        let rewind = Mat4::from(past.before * past.now.inverse());
        let now = skins.current_staging_buffer.iter().skip(offset.index() as usize);
        let before: Vec<_> = now.take(past.joints).map(|&joint| rewind * joint).collect();
        queue.write_buffer(
            &skins.prev_buffer,
            offset.byte_offset.into(),
            bytemuck::cast_slice(&before),
        );
    }
}
