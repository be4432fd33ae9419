//! Materials that cut a piece at its portals.

use std::{
    hash::Hash,
    marker::PhantomData,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use bevy::{
    mesh::MeshVertexBufferLayoutRef,
    pbr::{ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline},
    platform::collections::HashMap,
    prelude::*,
    render::{Render, RenderApp, RenderSystems, render_resource::*},
};
use smallvec::SmallVec;

use super::{Piece, Pieces, Step, pieces::MAX_PLANES};
use crate::backstage::shader_patch::ShaderPatch;

/// Pipelines count as ready when none has been waiting for this many frames. The render world may
/// run a frame behind, and asks for a pipeline a frame before it compiles it.
const QUIET_FRAMES: u8 = 3;

/// A cut material that has not been used for this many frames is dropped.
const MAX_IDLE_FRAMES: u8 = 60;

/// Lets half-way objects with the material `M` be cut. Add it after that material's own plugin, and
/// begin the material's fragment shaders like this:
///
/// ```wgsl
/// #import bevy_doorway::cut::cut_at_portals
///
/// @fragment
/// fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
///     cut_at_portals(in.world_position.xyz);
/// ```
///
/// Shaders that are left to Bevy need nothing. The cut takes binding 199 of the material's group.
pub struct CutMaterialPlugin<M>(PhantomData<M>);

impl<M> Default for CutMaterialPlugin<M> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<M: Material<Data: Copy + Eq + Hash>> Plugin for CutMaterialPlugin<M> {
    fn build(&self, app: &mut App) {
        if app.get_sub_app(RenderApp).is_some() {
            app.add_plugins((
                MaterialPlugin::<Cut<M, true>>::default(),
                MaterialPlugin::<Cut<M, false>>::default(),
            ))
            .add_systems(
                PostUpdate,
                (cut_pieces::<M, true>, cut_pieces::<M, false>).in_set(Step::CutMaterials),
            );
        }
    }
}

type Cut<M, const OPAQUE: bool> = ExtendedMaterial<M, Planes<OPAQUE>>;

/// Bevy lets an opaque material discard in shadows only if it claims to be masked.
#[derive(Asset, AsBindGroup, TypePath, Clone, PartialEq)]
struct Planes<const OPAQUE: bool> {
    #[uniform(199)]
    planes: [Vec4; MAX_PLANES],
}

const DEPTH_SHADER: Handle<Shader> =
    bevy::asset::uuid_handle!("0b6e7d0a-5d0f-4c3e-8a51-7c9f2a1d4e63");

impl<const OPAQUE: bool> MaterialExtension for Planes<OPAQUE> {
    fn alpha_mode() -> Option<AlphaMode> {
        OPAQUE.then_some(AlphaMode::Mask(0.0))
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        pipeline: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        pipeline.vertex.shader_defs.push("PORTAL_CUT".into());
        let depth_only = || FragmentState {
            shader: DEPTH_SHADER,
            shader_defs: pipeline.vertex.shader_defs.clone(),
            ..default()
        };
        let mut fragment = pipeline.fragment.take().unwrap_or_else(depth_only);
        fragment.shader_defs.push("PORTAL_CUT".into());
        pipeline.fragment = Some(fragment);
        Ok(())
    }
}

const fn import(file: &'static str) -> ShaderPatch {
    ShaderPatch {
        file,
        find: "#import bevy_pbr::{",
        replace: "#import bevy_doorway::cut::cut_at_portals\n#import bevy_pbr::{",
    }
}

pub(super) const PATCHES: &[ShaderPatch] = &[
    import("bevy_pbr/render/pbr.wgsl"),
    ShaderPatch {
        file: "bevy_pbr/render/pbr.wgsl",
        find: "var in = vertex_output;",
        replace: "var in = vertex_output; cut_at_portals(in.world_position.xyz);",
    },
    import("bevy_pbr/render/pbr_prepass_functions.wgsl"),
    ShaderPatch {
        file: "bevy_pbr/render/pbr_prepass_functions.wgsl",
        find: "fn prepass_alpha_discard(in: VertexOutput) {",
        replace: "fn prepass_alpha_discard(in: VertexOutput) { cut_at_portals(in.world_position.xyz);",
    },
    import("bevy_pbr/prepass/prepass.wgsl"),
    ShaderPatch {
        file: "bevy_pbr/prepass/prepass.wgsl",
        find: "var out: FragmentOutput;",
        replace: "cut_at_portals(in.world_position.xyz); var out: FragmentOutput;",
    },
];

/// Whether the render world was waiting for any pipeline in its latest frame.
#[derive(Resource, Clone, Default)]
struct Compiling(Arc<AtomicBool>);

pub(super) fn set_up(app: &mut App) {
    bevy::asset::load_internal_asset!(app, DEPTH_SHADER, "cut_depth.wgsl", Shader::from_wgsl);
    let compiling = Compiling::default();
    app.insert_resource(compiling.clone());
    let watch = move |cache: Res<PipelineCache>| {
        compiling.0.store(cache.waiting_pipelines().next().is_some(), Ordering::Relaxed)
    };
    app.sub_app_mut(RenderApp).add_systems(Render, watch.in_set(RenderSystems::Cleanup));
}

/// A material, and the portals that cut it.
type CutKey<M> = (AssetId<M>, SmallVec<[Entity; 2]>);

fn cut_pieces<M: Material<Data: Copy + Eq + Hash>, const OPAQUE: bool>(
    mut pieces: ResMut<Pieces>,
    originals: Query<(&Mesh3d, &MeshMaterial3d<M>)>,
    (sources, mut cuts): (Res<Assets<M>>, ResMut<Assets<Cut<M, OPAQUE>>>),
    compiling: Res<Compiling>,
    mut made: Local<HashMap<CutKey<M>, (Handle<Cut<M, OPAQUE>>, u8)>>,
    mut quiet_frames: Local<HashMap<(AssetId<Mesh>, AssetId<M>), u8>>,
) {
    // A change is announced only after this system has run, so any access to the assets counts.
    let is_stale = sources.is_changed();
    made.retain(|_, (_, idle)| {
        *idle += 1;
        *idle <= MAX_IDLE_FRAMES && (*idle == 1 || !is_stale)
    });
    let is_compiling = compiling.0.load(Ordering::Relaxed);
    quiet_frames.retain(|&(_, material), _| sources.contains(material));
    for quiet in quiet_frames.values_mut().filter(|quiet| **quiet < QUIET_FRAMES) {
        *quiet = if is_compiling { 0 } else { *quiet + 1 };
    }

    let source = |original| {
        let (mesh, material) = originals.get(original).ok()?;
        let source = sources
            .get(material)
            .filter(|source| (source.alpha_mode() == AlphaMode::Opaque) == OPAQUE)?;
        Some(((mesh.id(), material.id()), source))
    };
    let mut cut = |piece: &mut Piece, material, source: &M| {
        let mut planes = [Vec4::W; MAX_PLANES];
        for (plane, (_, opening)) in planes.iter_mut().zip(&piece.portals) {
            *plane = opening.normal().extend(opening.distance(Vec3::ZERO));
        }
        let fresh = || Cut { base: source.clone(), extension: Planes { planes } };
        let key = (material, piece.portals.iter().map(|(portal, _)| *portal).collect());
        let (handle, idle) = made.entry(key).or_insert_with(|| (cuts.add(fresh()), 0));
        if std::mem::take(idle) > 0
            && (is_stale || cuts.get(&*handle).is_some_and(|cut| cut.extension.planes != planes))
        {
            _ = cuts.insert(&*handle, fresh());
        }
        let give = |stand_in: &mut EntityWorldMut, cut: UntypedHandle| {
            _ = stand_in.insert(MeshMaterial3d::<Cut<M, OPAQUE>>(cut.typed()))
        };
        piece.cut = Some((handle.clone().untyped(), give));
    };

    let Pieces { all, approaching, rehearsals, .. } = &mut *pieces;
    let mut rehearsed = Vec::new();
    for (original, (key, source)) in
        approaching.iter().filter_map(|&original| Some((original, source(original)?)))
    {
        if *quiet_frames.entry(key).or_default() < QUIET_FRAMES && !rehearsed.contains(&key) {
            rehearsed.push(key);
            let mut piece = Piece {
                original,
                mapping: doorway_core::Mapping::from_scale(0.0),
                portals: default(),
                cut: None,
            };
            cut(&mut piece, key.1, source);
            rehearsals.push(piece);
        }
    }
    // Until its pipelines are ready, a mesh is drawn uncut, which is right from the front.
    for piece in all {
        if let Some((key, source)) =
            source(piece.original).filter(|(key, _)| quiet_frames.get(key) == Some(&QUIET_FRAMES))
        {
            cut(piece, key.1, source);
        }
    }
}
