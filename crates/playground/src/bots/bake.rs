//! Bakes the navigation meshes of a level.

use std::time::{Duration, Instant};

use avian3d::prelude::*;
use bevy::{
    math::bounding::{Aabb3d, BoundingVolume, IntersectsVolume},
    prelude::*,
};
use bevy_landmass::prelude::*;
use bevy_rerecast::prelude::*;

use crate::walker::{HEIGHT, RADIUS};

/// No more square metres are baked in one piece. On larger ground, bots keep near the places that matter.
const MAX_AREA: f32 = 50_000.0;
/// How near, in metres.
const ROAMING: f32 = 40.0;

/// Rerecast only logs a failure, so the level starts without its mesh after this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// The meshes that are not baked yet.
#[derive(Resource)]
pub struct Baking {
    meshes: Vec<Handle<Navmesh>>,
    since: Instant,
}

impl Baking {
    pub fn goes_on(&self) -> bool {
        !self.meshes.is_empty() && self.since.elapsed() < PATIENCE
    }
}

/// Bakes round some places. Rooms may lie far apart, so each cluster of colliders gets a mesh.
pub fn bake(
    In((level, places)): In<(Entity, Vec<Vec3>)>,
    mut commands: Commands,
    colliders: Query<(&Collider, &GlobalTransform, &RigidBody)>,
    archipelago: Single<Entity, With<Archipelago3d>>,
    mut generator: NavmeshGenerator,
) {
    let around = |place: Vec3| Aabb3d::new(place, Vec3::splat(ROAMING));
    let fixed =
        colliders.iter().filter(|(.., body)| body.is_static()).map(|(collider, pose, _)| {
            let collider = scaled(collider, pose);
            let ColliderAabb { min, max } = collider.aabb(pose.translation(), pose.rotation());
            Aabb3d::from_min_max(min - 1.0, max + Vec3::new(1.0, HEIGHT + 1.0, 1.0))
        });

    let mut meshes = Vec::new();
    for cluster in merged(fixed) {
        let inside = places
            .iter()
            .filter(|&&place| cluster.closest_point(place).distance(place.into()) < HEIGHT);
        let mut roamed = merged(inside.map(|&place| around(place)));
        let area = |bounds: &Aabb3d| {
            (bounds.max.min(cluster.max) - bounds.min.max(cluster.min)).xz().element_product()
        };
        let all = roamed.iter().copied().reduce(|a, b| a.merge(&b));
        if let Some(whole) =
            all.and_then(|all| [cluster, all].into_iter().find(|whole| area(whole) <= MAX_AREA))
        {
            roamed = vec![whole];
        }
        for roamed in roamed {
            let aabb =
                Aabb3d { min: cluster.min.max(roamed.min), max: cluster.max.min(roamed.max) };
            let mesh = generator.generate(NavmeshSettings {
                aabb: Some(aabb),
                cell_size_fraction: if area(&aabb) < MAX_AREA / 10.0 { 3.0 } else { 2.0 },
                // A walker slides over no higher a step.
                walkable_climb: 0.16,
                ..NavmeshSettings::from_agent_3d(RADIUS, HEIGHT)
            });
            let island = landmass_rerecast::Island3dBundle {
                island: Island,
                archipelago_ref: ArchipelagoRef3d::new(*archipelago),
                nav_mesh: landmass_rerecast::NavMeshHandle3d(mesh.clone()),
            };
            commands.spawn((island, ChildOf(level)));
            meshes.push(mesh);
        }
    }
    commands.insert_resource(Baking { meshes, since: Instant::now() });
}

/// Physics has not yet given a new collider its scale.
pub fn scaled(collider: &Collider, pose: &GlobalTransform) -> Collider {
    let mut collider = collider.clone();
    collider.set_scale(pose.scale().abs(), 8);
    collider
}

/// Boxes round those that touch.
fn merged(boxes: impl Iterator<Item = Aabb3d>) -> Vec<Aabb3d> {
    let mut all: Vec<Aabb3d> = Vec::new();
    for mut next in boxes {
        while let Some(touching) = all.iter().position(|other| other.intersects(&next)) {
            next = next.merge(&all.swap_remove(touching));
        }
        all.push(next);
    }
    all
}

pub(super) fn note_baked(ready: On<NavmeshReady>, mut baking: If<ResMut<Baking>>) {
    baking.meshes.retain(|mesh| mesh.id() != ready.0);
}
