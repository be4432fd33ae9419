//! A loose grid over all that cameras can see, so that a view costs what is in it.

use bevy::{
    camera::{
        primitives::{Aabb, Sphere},
        visibility::{NoFrustumCulling, VisibilityClass},
    },
    ecs::{
        entity::{Entities, EntityHashMap},
        entity_disabling::Disabled,
        query::QueryData,
    },
    math::bounding::{Aabb3d, BoundingVolume},
    platform::collections::HashMap,
    prelude::*,
};

use super::proxy::PortalProxy;

/// In metres: a room or a few.
const CELL: f32 = 32.0;
/// The radius of what has no bounds.
const BOUNDLESS: f32 = 1e18;
/// A mesh that reaches farther than this many metres is a sky, and has no portals on it.
const MAX_MESH_REACH: f32 = 10_000.0;

/// Proxies are not in it. Despawned entities are, for a while.
#[derive(Resource, Default)]
pub(crate) struct Scenery {
    cells: HashMap<IVec3, Cell>,
    /// Each entity's cell, and its place among the members.
    homes: EntityHashMap<(IVec3, usize)>,
    /// The farthest that any vertex has been from the origin of its mesh.
    pub mesh_reach: f32,
    /// These may have changed while they were disabled.
    enabled: Vec<Entity>,
    sweeps: usize,
}

struct Cell {
    /// It only grows.
    bounds: Aabb3d,
    members: Vec<(Entity, Sphere)>,
}

#[derive(QueryData)]
pub(crate) struct Extent {
    pub entity: Entity,
    pub pose: &'static GlobalTransform,
    pub aabb: Option<&'static Aabb>,
    pub sphere: Option<&'static Sphere>,
    pub is_unculled: Has<NoFrustumCulling>,
}

impl ExtentItem<'_, '_> {
    /// In the world, unless nothing culls it.
    pub fn bounds(&self) -> Option<Sphere> {
        let of_box = self.aabb.map(|aabb| {
            // Bevy's own radius is too short where a transform shears.
            let Mat3A { x_axis, y_axis, z_axis } = self.pose.affine().matrix3;
            let reach =
                Mat3A::from_cols(x_axis.abs(), y_axis.abs(), z_axis.abs()) * aabb.half_extents;
            Sphere {
                center: self.pose.affine().transform_point3a(aabb.center),
                radius: reach.length(),
            }
        });
        of_box
            .or(self.sphere.copied())
            .filter(|bounds| !self.is_unculled && (bounds.center + bounds.radius).is_finite())
    }
}

type Seen = (With<VisibilityClass>, Without<PortalProxy>);

pub(super) fn note_enabled(
    enabled: On<Remove, Disabled>,
    mut scenery: ResMut<Scenery>,
    seen: Query<(), (Seen, Allow<Disabled>)>,
) {
    if seen.contains(enabled.entity) && !scenery.cells.is_empty() {
        scenery.enabled.push(enabled.entity);
    }
}

pub(crate) fn follow(
    mut scenery: ResMut<Scenery>,
    changed: Query<
        Extent,
        (
            Seen,
            Or<(Changed<GlobalTransform>, Changed<Aabb>, Changed<Sphere>, Added<NoFrustumCulling>)>,
        ),
    >,
    all: Query<Extent, Seen>,
    entities: &Entities,
) {
    changed.iter().for_each(|extent| scenery.place(&extent));
    while let Some(entity) = scenery.enabled.pop() {
        all.get(entity).into_iter().for_each(|extent| scenery.place(&extent));
    }
    // One cell a frame lets go of the despawned.
    scenery.sweeps += 1;
    let turn = scenery.sweeps % scenery.cells.len().max(1);
    let Some((&key, cell)) = scenery.cells.iter().nth(turn) else { return };
    for place in (0..cell.members.len()).rev() {
        if !entities.contains_spawned(scenery.cells[&key].members[place].0) {
            scenery.remove(key, place);
        }
    }
}

impl Scenery {
    /// The entities whose bounds pass a test, which must pass for any sphere round one that does.
    pub fn search(&self, test: impl Fn(&Sphere) -> bool + Copy) -> impl Iterator<Item = Entity> {
        let cells = self.cells.values().filter(move |cell| {
            test(&Sphere { center: cell.bounds.center(), radius: cell.bounds.half_size().length() })
        });
        cells
            .flat_map(|cell| &cell.members)
            .filter(move |(_, bounds)| test(bounds))
            .map(|&(entity, _)| entity)
    }

    fn place(&mut self, extent: &ExtentItem) {
        if let Some(aabb) = extent.aabb {
            let reach = extent.pose.radius_vec3a(aabb.center.abs() + aabb.half_extents);
            self.mesh_reach = self.mesh_reach.max(reach).min(MAX_MESH_REACH);
        }
        let (key, sphere) = match extent.bounds().filter(|bounds| bounds.radius < BOUNDLESS) {
            Some(bounds) => ((bounds.center / CELL).floor().as_ivec3(), bounds),
            None => (IVec3::MAX, Sphere { center: Vec3A::ZERO, radius: BOUNDLESS }),
        };
        let home = self.homes.get(&extent.entity).copied();
        if let Some((old, place)) = home.filter(|home| home.0 != key) {
            self.remove(old, place);
        }
        let bounds = Aabb3d::new(sphere.center, Vec3A::splat(sphere.radius.abs()));
        let cell = self.cells.entry(key).or_insert(Cell { bounds, members: Vec::new() });
        cell.bounds = cell.bounds.merge(&bounds);
        match home.filter(|home| home.0 == key) {
            Some((_, place)) => cell.members[place].1 = sphere,
            None => {
                self.homes.insert(extent.entity, (key, cell.members.len()));
                cell.members.push((extent.entity, sphere));
            }
        }
    }

    fn remove(&mut self, key: IVec3, place: usize) {
        let Some(Cell { members, .. }) = self.cells.get_mut(&key) else { return };
        self.homes.remove(&members.swap_remove(place).0);
        self.homes.extend(members.get(place).map(|&(moved, _)| (moved, (key, place))));
        if members.is_empty() {
            self.cells.remove(&key);
        }
    }
}
