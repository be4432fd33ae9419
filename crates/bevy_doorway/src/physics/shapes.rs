//! Questions about colliders that Avian does not answer.

use avian3d::{
    parry::{
        bounding_volume::Aabb,
        math::Pose,
        query::{Ray, contact},
        shape::{Shape, SharedShape},
    },
    prelude::*,
};
use bevy::prelude::*;
use doorway_core::{Mapping, Opening, cut_hull};

pub(super) use crate::portal::FLUSH;

/// A collider where it stands, or where it appears through portals.
#[derive(Clone)]
pub(super) struct Solid {
    pub shape: Collider,
    pub pose: Pose,
}

/// What half-way bodies and characters collided with in place of walls, in the latest tick.
#[derive(Resource, Default)]
pub struct WallStandIns {
    pub(super) rims: Vec<Solid>,
    pub(super) for_characters: Vec<Solid>,
}

impl WallStandIns {
    /// Each convex piece, and its pose in the world.
    pub fn iter(&self) -> impl Iterator<Item = (&Collider, Isometry3d)> {
        let all = self.rims.iter().chain(&self.for_characters);
        all.map(|solid| {
            (&solid.shape, Isometry3d::new(solid.pose.translation, solid.pose.rotation))
        })
    }
}

impl Solid {
    pub fn new(shape: &Collider, position: &Position, rotation: &Rotation) -> Self {
        Self { shape: shape.clone(), pose: Pose::from_parts(position.0, rotation.0) }
    }

    pub fn mapped(&self, mapping: &Mapping) -> Self {
        let shape = resized(&self.shape, mapping.scale());
        Self {
            shape,
            pose: Pose::from_parts(
                mapping.point(self.pose.translation),
                mapping.rotation(self.pose.rotation),
            ),
        }
    }

    pub fn raw(&self) -> &dyn Shape {
        &**self.shape.shape_scaled()
    }

    pub fn bounds(&self) -> Aabb {
        self.raw().compute_aabb(&self.pose)
    }

    /// The bounds along an opening's axes, about its centre.
    pub fn bounds_at(&self, opening: &Opening) -> Aabb {
        let pose = Pose::from_parts(opening.centre(), opening.rotation()).inv_mul(&self.pose);
        match self.raw().as_compound() {
            Some(compound) => merged(
                compound.shapes().iter().map(|(part, shape)| shape.compute_aabb(&(pose * *part))),
            ),
            None => self.raw().compute_aabb(&pose),
        }
    }

    /// The share of `motion` after which this hits another, if it does.
    ///
    /// It advances by the gap until none is left. Parry's own cast mistakes a pass within some
    /// millimetres for a hit.
    pub fn time_of_impact(&self, motion: Vec3, other: &Self) -> Option<f32> {
        const TOUCHING: f32 = 0.001;
        const MAX_STEPS: usize = 16;
        let mut share = 0.0;
        for _ in 0..MAX_STEPS {
            let pose = Pose::from_parts(self.pose.translation + motion * share, self.pose.rotation);
            let gap =
                contact(&pose, self.raw(), &other.pose, other.raw(), motion.length() + TOUCHING)
                    .ok()??;
            if gap.dist < TOUCHING {
                break;
            }
            share += gap.dist / motion.dot(gap.normal1).max(0.0);
            if share > 1.0 {
                return None;
            }
        }
        Some(share)
    }

    pub fn contains(&self, point: Vec3) -> bool {
        self.raw().as_trimesh().is_none() && self.raw().contains_point(&self.pose, point)
    }

    /// Whether a surface that faces along `normal` passes within `tolerance` of a point.
    pub fn has_surface(&self, point: Vec3, normal: Vec3, tolerance: f32) -> bool {
        const SAME_DIRECTION: f32 = 0.999;
        let ray = Ray::new(point + normal * tolerance, -normal);
        let hit = self.raw().cast_ray_and_get_normal(&self.pose, &ray, 2.0 * tolerance, true);
        hit.is_some_and(|hit| {
            hit.time_of_impact > 0.0 && hit.normal.dot(normal).abs() > SAME_DIRECTION
        })
    }

    /// The convex pieces that lie within `region` and in front of all `openings`. What does not
    /// stand out from an opening's plane is its wall, and is left out.
    pub fn pieces(&self, region: &Aabb, openings: &[&Opening]) -> Vec<Self> {
        let mut pieces = Vec::new();
        self.for_each_part(region, &mut |pose, part| {
            let mut points = outline(part, &pose);
            let corners = points.len();
            let mut is_whole = true;
            for opening in openings {
                let cut = cut_hull(
                    &points,
                    |&point| opening.distance(point),
                    |&a, &b, share| a.lerp(b, share),
                );
                if cut.kept.iter().all(|&point| opening.distance(point) <= FLUSH) {
                    return;
                }
                is_whole &= cut.on_plane.is_empty();
                points = [cut.kept, cut.on_plane].concat();
            }
            let piece = |shape, pose| Self { shape: Collider::from(shape), pose };
            match points[..] {
                _ if is_whole => pieces.push(piece(SharedShape(part.clone_dyn().into()), pose)),
                // Whatever the order of a flat polygon's corners, all their triangles cover it.
                [first, ref rest @ ..] if corners == 3 => {
                    let pairs = rest
                        .iter()
                        .enumerate()
                        .flat_map(|(i, &a)| rest[i + 1..].iter().map(move |&b| (a, b)));
                    let faces = pairs
                        .filter(|&(a, b)| (a - first).cross(b - first).length() > FLUSH * FLUSH);
                    let at_first = Pose::from_translation(first);
                    pieces.extend(faces.map(|(a, b)| {
                        piece(SharedShape::triangle(Vec3::ZERO, a - first, b - first), at_first)
                    }));
                }
                _ => {
                    let local: Vec<_> =
                        points.iter().map(|&point| point - pose.translation).collect();
                    let hull = SharedShape::convex_hull(&local);
                    pieces.extend(
                        hull.map(|hull| piece(hull, Pose::from_translation(pose.translation))),
                    );
                }
            }
        });
        pieces
    }

    /// Visits the corners of each convex part that touches `region`.
    pub fn for_each_outline(&self, region: &Aabb, mut visit: impl FnMut(Vec<Vec3>)) {
        self.for_each_part(region, &mut |pose, part| visit(outline(part, &pose)));
    }

    /// Visits the convex parts that touch `region`.
    fn for_each_part(&self, region: &Aabb, visit: &mut dyn FnMut(Pose, &dyn Shape)) {
        let (shape, local) = (self.raw(), region.transform_by(&self.pose.inverse()));
        if let Some(composite) = shape.as_composite_shape() {
            for index in composite.bvh().intersect_aabb(&local) {
                composite.map_part_at(index, &mut |pose, part, _| {
                    visit(self.pose * pose.copied().unwrap_or_default(), part)
                });
            }
        } else if let Some(field) = shape.as_heightfield() {
            field.map_elements_in_local_aabb(&local, &mut |_, triangle| visit(self.pose, triangle));
        } else if let Some(voxels) = shape.as_voxels() {
            let cube = avian3d::parry::shape::Cuboid::new(voxels.voxel_size() / 2.0);
            for voxel in voxels
                .voxels_intersecting_local_aabb(&local)
                .filter(|voxel| !voxel.state.is_empty())
            {
                visit(self.pose * Pose::from_translation(voxel.center), &cube);
            }
        } else if let Some(half_space) = shape.as_halfspace() {
            let (normal, reach) = (half_space.normal, local.extents().length());
            let below = local.center().reject_from(normal) - normal * reach;
            let block = Pose::from_parts(below, Quat::from_rotation_arc(Vec3::Y, normal));
            visit(self.pose * block, &avian3d::parry::shape::Cuboid::new(Vec3::splat(reach)));
        } else {
            visit(self.pose, shape);
        }
    }
}

pub(super) fn resized(shape: &Collider, scale: f32) -> Collider {
    let mut shape = shape.clone();
    // Avian's own number of facets for round shapes that are scaled unevenly.
    shape.set_scale(shape.scale() * scale, 10);
    shape
}

pub(super) fn merged(all: impl Iterator<Item = Aabb>) -> Aabb {
    all.fold(Aabb::new_invalid(), |all, one| {
        Aabb::new(all.mins.min(one.mins), all.maxs.max(one.maxs))
    })
}

/// Whether bounds along an opening's axes overlap its aperture, seen from the front.
pub(super) fn overlaps_aperture(bounds: &Aabb, opening: &Opening) -> bool {
    let (middle, half) = (bounds.center().truncate(), bounds.half_extents().truncate());
    (middle.abs() - half).cmplt(opening.size() / 2.0).all()
        && opening
            .sides()
            .all(|(outward, distance)| outward.dot(middle) - outward.abs().dot(half) < distance)
}

/// Bounds grown to take in a motion and a margin.
pub(super) fn swept(bounds: Aabb, motion: Vec3, margin: f32) -> Aabb {
    Aabb::new(
        bounds.mins + motion.min(Vec3::ZERO) - margin,
        bounds.maxs + motion.max(Vec3::ZERO) + margin,
    )
}

/// The corners of a convex shape in the world, or points all over a round one.
fn outline(shape: &dyn Shape, pose: &Pose) -> Vec<Vec3> {
    let local = if let Some(triangle) = shape.as_triangle() {
        triangle.vertices().to_vec()
    } else if let Some(hull) = shape.as_convex_polyhedron() {
        hull.points().to_vec()
    } else if let Some(cuboid) = shape.as_cuboid() {
        cuboid.local_aabb().vertices().to_vec()
    } else {
        let directions = (0..125)
            .map(|i| IVec3::new(i % 5, i / 5 % 5, i / 25) - 2)
            .filter(|d| d.abs().max_element() == 2);
        let support = shape.as_support_map();
        directions
            .filter_map(|direction| Some(support?.local_support_point(direction.as_vec3())))
            .collect()
    };
    local.into_iter().map(|point| pose.transform_point(point)).collect()
}
