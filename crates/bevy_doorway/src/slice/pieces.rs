//! Finds the meshes that pass through portals, and where their pieces are.

use bevy::{
    camera::primitives::{Aabb, MeshAabb},
    ecs::entity::EntityHashMap,
    math::Affine3A,
    prelude::*,
};
use doorway_core::{Mapping, Opening, Passage, plane_section};

use super::{Piece, Pieces};
use crate::{
    portal::Portals,
    travel::{Crossed, Trail},
};

/// A piece is cut by at most this many planes, and a mesh drawn in at most twice as many pieces.
pub(super) const MAX_PLANES: usize = 4;

/// A mesh that comes within this many metres of a portal has its pipelines prepared.
const APPROACH: f32 = 4.0;

pub(super) fn note_arrival(crossed: On<Crossed>, mut pieces: ResMut<Pieces>) {
    pieces.arrivals.insert(crossed.entity, (crossed.exit, crossed.entry));
}

pub(super) fn find_pieces(
    mut pieces: ResMut<Pieces>,
    portals: Res<Portals>,
    travelers: Query<(Entity, &Trail)>,
    children: Query<&Children>,
    meshes: Query<(&Mesh3d, Option<&Aabb>, &GlobalTransform, &InheritedVisibility)>,
    assets: Res<Assets<Mesh>>,
    mut open: Local<Vec<Entity>>,
    mut earlier: Local<EntityHashMap<(Entity, Entity)>>,
) {
    let Pieces { all, approaching, rehearsals, arrivals } = &mut *pieces;
    all.clear();
    approaching.clear();
    rehearsals.clear();
    earlier.clear();
    std::mem::swap(&mut *earlier, arrivals);
    if portals.passages().is_empty() {
        return;
    }

    let has_own_way =
        |entity| travelers.get(entity).is_ok_and(|(_, trail)| trail.position.is_some());
    for (traveler, pivot) in
        travelers.iter().filter_map(|(traveler, trail)| Some((traveler, trail.position?)))
    {
        let way_back =
            earlier.get(&traveler).and_then(|&(exit, entry)| portals.between(exit, entry));
        open.push(traveler);
        while let Some(entity) = open.pop() {
            open.extend(
                children
                    .relationship_sources::<Children>(entity)
                    .filter(|&child| !has_own_way(child)),
            );
            let Ok((mesh, bounds, pose, &InheritedVisibility::VISIBLE)) = meshes.get(entity) else {
                continue;
            };
            let Some(bounds) = bounds.copied().or_else(|| assets.get(mesh)?.compute_aabb()) else {
                continue;
            };
            let shape = Shape {
                pivot,
                world_from_box: pose.affine()
                    * Affine3A::from_scale_rotation_translation(
                        bounds.half_extents.into(),
                        Quat::IDENTITY,
                        bounds.center.into(),
                    ),
            };
            let (min, max) = shape.bounds();
            if portals.near(min - APPROACH, max + APPROACH).next().is_none() && way_back.is_none() {
                continue;
            }
            approaching.push(entity);

            let first = all.len();
            split(entity, shape, &portals, way_back.as_ref(), all);
            if let Some(back) = way_back
                .as_ref()
                .filter(|back| all[first].portals.iter().any(|(portal, _)| *portal == back.entry))
            {
                arrivals.insert(traveler, (back.entry, back.exit));
            }
            if all.len() == first + 1 {
                all.pop();
            }
        }
    }
}

/// Adds a mesh's pieces, the one at home first.
fn split(
    original: Entity,
    shape: Shape,
    portals: &Portals,
    way_back: Option<&Passage<Entity>>,
    all: &mut Vec<Piece>,
) {
    let first = all.len();
    all.push(Piece { original, mapping: Mapping::IDENTITY, portals: default(), cut: None });
    let mut next = first;
    while let Some(piece) = all.get(next) {
        let (so_far, shape) = (piece.mapping, shape.mapped(&piece.mapping));
        let exit = piece.portals.first().map(|(_, exit)| exit.clone());
        let way_back = way_back.filter(|_| next == first);
        let (min, max) = shape.bounds();
        let entries = portals
            .near(min, max)
            .filter(|passage| way_back.is_none_or(|back| back.entry != passage.entry));
        for passage in entries.chain(way_back) {
            let entry = passage.entry_opening();
            let has_room =
                all[next].portals.len() < MAX_PLANES && all.len() - first < 2 * MAX_PLANES;
            if has_room
                && exit.as_ref().is_none_or(|exit| entry.stands_before(exit))
                && shape.passes_through(entry)
            {
                all[next].portals.push((passage.entry, entry.clone()));
                let portals =
                    [(passage.exit, passage.exit_opening().clone())].into_iter().collect();
                all.push(Piece {
                    original,
                    mapping: so_far.then(&passage.mapping()),
                    portals,
                    cut: None,
                });
            }
        }
        next += 1;
    }
}

/// A mesh's bounding box, and the pivot that says which side its traveler is on.
#[derive(Clone, Copy)]
struct Shape {
    pivot: Vec3,
    world_from_box: Affine3A,
}

impl Shape {
    fn mapped(&self, mapping: &Mapping) -> Self {
        Self {
            pivot: mapping.point(self.pivot),
            world_from_box: mapping.affine(self.world_from_box),
        }
    }

    fn bounds(&self) -> (Vec3, Vec3) {
        let (centre, half) = (
            Vec3::from(self.world_from_box.translation),
            self.world_from_box.matrix3.abs() * Vec3::ONE,
        );
        ((centre - half).min(self.pivot), (centre + half).max(self.pivot))
    }

    /// Whether it reaches behind an opening by way of the aperture, and not beside it.
    fn passes_through(&self, opening: &Opening) -> bool {
        let signs = |corner: usize| {
            Vec3::select(
                BVec3::from([1, 2, 4].map(|bit| corner & bit == 0)),
                Vec3::ONE,
                Vec3::NEG_ONE,
            )
        };
        let corners: [Vec3; 8] =
            std::array::from_fn(|corner| self.world_from_box.transform_point3(signs(corner)));
        if opening.distance(self.pivot) < 0.0
            || corners.iter().all(|&corner| opening.distance(corner) >= 0.0)
        {
            return false;
        }
        let section = |points: &[Vec3]| {
            let on_plane = plane_section(
                points,
                |&point| opening.distance(point),
                |&a, &b, share| a.lerp(b, share),
            );
            let (sum, count) =
                on_plane.fold((Vec3::ZERO, 0.0), |(sum, count), point| (sum + point, count + 1.0));
            (count > 0.0).then(|| sum / count)
        };
        let middle = section(&corners)
            .or_else(|| section(&[self.pivot, self.world_from_box.translation.into()]));
        middle.is_some_and(|middle| opening.spans(middle))
    }
}
