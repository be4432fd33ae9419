//! Sets up the lights, animations and camera of a glTF level.

use bevy::{
    camera::primitives::Aabb,
    gltf::{Gltf, GltfExtras},
    math::bounding::{Aabb3d, BoundingVolume},
    prelude::*,
};
use bevy_doorway::{gltf::Properties, prelude::*};

use super::{
    Start, Stroll,
    file::{LevelFile, NodeFault},
};

/// Shows surfaces in about their own colours at the default exposure.
const BRIGHT_AMBIENT: f32 = 900.0;

pub(super) fn light_up(
    In(level): In<Entity>,
    children: Query<&Children>,
    mut lights: Query<(&ChildOf, AnyOf<(&mut PointLight, &mut SpotLight, &mut DirectionalLight)>)>,
    extras: Query<&GltfExtras>,
    mut ambient: ResMut<GlobalAmbientLight>,
) -> Vec<NodeFault> {
    ambient.brightness = BRIGHT_AMBIENT;
    let mut faults = Vec::new();
    let mut lights = lights.iter_many_mut(children.iter_descendants(level));
    while let Some((&ChildOf(node), (point, spot, sun))) = lights.fetch_next() {
        ambient.brightness = GlobalAmbientLight::default().brightness;
        let shadows = Properties::of(extras.get(node).ok()).flag("shadows");
        let shadows = shadows.map_err(|error| faults.push(NodeFault(node, error.to_string())));
        let shadows = shadows != Ok(Some(false));
        point.into_iter().for_each(|mut light| light.shadow_maps_enabled = shadows);
        spot.into_iter().for_each(|mut light| light.shadow_maps_enabled = shadows);
        sun.into_iter().for_each(|mut light| light.shadow_maps_enabled = shadows);
    }
    faults
}

pub(super) fn play_animations(
    mut commands: Commands,
    mut players: Query<(Entity, &mut AnimationPlayer)>,
    file: Res<LevelFile>,
    gltfs: Res<Assets<Gltf>>,
    mut graphs: ResMut<Assets<AnimationGraph>>,
) {
    let clips = gltfs.get(&file.gltf).into_iter().flat_map(|gltf| gltf.animations.iter().cloned());
    let (graph, clips) = AnimationGraph::from_clips(clips);
    let graph = graphs.add(graph);
    for (entity, mut player) in &mut players {
        clips.iter().for_each(|&clip| _ = player.play(clip).repeat());
        commands.entity(entity).insert(AnimationGraphHandle(graph.clone()));
    }
}

/// The level's first camera becomes the player's eye, and none of its cameras draws.
pub(super) fn find_start(
    In(level): In<Entity>,
    children: Query<&Children>,
    mut commands: Commands,
    cameras: Query<(Entity, &Camera, &Projection, &GlobalTransform)>,
    meshes: Query<(&Aabb, &GlobalTransform)>,
) {
    let boxes = meshes.iter().map(|(bounds, pose)| {
        let radius = pose.radius_vec3a(bounds.half_extents);
        Aabb3d::new(pose.affine().transform_point3a(bounds.center), Vec3::splat(radius))
    });
    let bounds = boxes.reduce(|a, b| a.merge(&b)).unwrap_or(Aabb3d::new(Vec3::ZERO, Vec3::ONE));

    // Bevy's loader makes the first camera the active one.
    let cameras = || cameras.iter_many(children.iter_descendants(level));
    let first = cameras().max_by_key(|(_, camera, ..)| camera.is_active);
    let (eye, projection) = first.map_or_else(
        || (overlooking(bounds), default()),
        |(.., projection, pose)| {
            (pose.compute_transform().with_scale(Vec3::ONE), projection.clone())
        },
    );
    for (camera, ..) in cameras() {
        commands.entity(camera).remove::<(Camera, Camera3d, PortalViews)>();
    }
    let start = Start { eye, projection, flying: first.is_none(), lowest: bounds.min.y };
    commands.entity(level).insert((start, Stroll { from: eye, speed: 2.0, turn: 0.0 }));
}

fn overlooking(bounds: Aabb3d) -> Transform {
    let distance =
        bounds.half_size().max_element() / (PerspectiveProjection::default().fov / 2.0).sin();
    let centre = Vec3::from(bounds.center());
    Transform::from_translation(centre + Vec3::new(0.5, 0.5, 1.0).normalize() * distance)
        .looking_at(centre, Vec3::Y)
}
