//! Tells whether opaque faces hide all of a portal. In doubt, they do not.

use glam::{Affine3A, DVec2, DVec3, Vec3, Vec4Swizzles};

use super::{Region, ScreenPlane, Sighting, lens::Lens};
use crate::{
    Opening,
    bvh::{Bounds, Bvh, Probe},
    cut_polygon,
};

/// A portal that takes more faces than this to hide counts as seen.
const MAX_FACES: usize = 48;
/// A face hides only from this many metres off a portal's plane, so that its own wall does not.
const CLEARANCE: f32 = 0.01;
/// A gap between faces that covers less than this share of the screen is a seam.
const SEAM: f64 = 1e-9;

/// The triangles of a mesh, ready to be asked what they hide.
#[derive(Clone, Debug, Default)]
pub struct Occluder {
    triangles: Vec<[Vec3; 3]>,
    index: Bvh,
}

impl Occluder {
    /// Takes triangles that are anticlockwise from the front.
    pub fn new(triangles: Vec<[Vec3; 3]>) -> Self {
        let bounds = |corners: &[Vec3; 3]| {
            Bounds::around(*corners).grown(1e-5 * corners[0].abs().max_element())
        };
        Self { index: Bvh::new(triangles.iter().map(bounds)), triangles }
    }

    /// A triangle that a segment meets, in the world. `is_drawn` is told whether its front is to the
    /// segment's start.
    pub fn face_between(
        &self,
        [from, to]: [Vec3; 2],
        pose: Affine3A,
        is_drawn: impl Fn(bool) -> bool,
    ) -> Option<[Vec3; 3]> {
        let local = pose.inverse();
        let probe = Probe::new(local.transform_point3(from), local.transform_point3(to));
        let near = self.index.search(move |boxes| boxes.meets(&probe));
        near.map(|index| self.triangles[index].map(|corner| pose.transform_point3(corner))).find(
            |face| {
                let ([a, b, c], step) =
                    (face.map(|corner| (corner - from).as_dvec3()), (to - from).as_dvec3());
                let sides = [a.cross(b), b.cross(c), c.cross(a)].map(|side| side.dot(step));
                let (across, to_plane) = (sides.iter().sum::<f64>(), a.cross(b).dot(c));
                sides.iter().all(|side| side * across >= 0.0)
                    && (0.0..=1.0).contains(&(to_plane / across))
                    && is_drawn(across < 0.0)
            },
        )
    }
}

/// Looks at the middle of what is left of the portal, and takes away the face that is in the way.
pub(super) fn is_occluded<K>(
    sighting: &Sighting<K>,
    entry: &Opening,
    (lens, front): (&Lens, ScreenPlane),
    left: &mut Vec<Region>,
    mut face_between: impl FnMut([Vec3; 2]) -> Option<[Vec3; 3]>,
) -> bool {
    let world_from_clip = lens.clip_from_world.inverse();
    let front_plane = lens.frustum(&sighting.region, front)[4];
    let heights: [&dyn Fn(Vec3) -> f32; 2] =
        [&|point| front_plane.dot(point.as_dvec3().extend(1.0)) as f32 - CLEARANCE, &|point| {
            entry.distance(point) - CLEARANCE
        }];
    left.clear();
    left.push(sighting.region.clone());
    for _ in 0..MAX_FACES {
        let Some(mut part) = left.pop() else { return true };
        let middle = part.corners().iter().sum::<DVec2>() / part.corners().len() as f64;
        let [near, far] = [front, sighting.depth]
            .map(|depth| world_from_clip.project_point3(middle.extend(depth.at(middle))).as_vec3());
        let inset = |height: &dyn Fn(Vec3) -> f32, from: Vec3, to: Vec3| {
            from.lerp(to, height(from) / (height(from) - height(to)))
        };
        let is_deep = heights[0](far) > CLEARANCE && heights[1](near) > CLEARANCE;
        let Some(face) = is_deep
            .then(|| face_between([inset(heights[0], near, far), inset(heights[1], far, near)]))
            .flatten()
        else {
            return false;
        };

        let face = cut_polygon(&cut_polygon(&face, heights[0]), heights[1]);
        let on_screen =
            |corner: &Vec3| (lens.clip_from_world * corner.as_dvec3().extend(1.0)).xyw();
        let inside: DVec3 = face.iter().map(on_screen).sum();
        if face.len() < 3 {
            return false;
        }
        for (a, b) in face.iter().zip(face.iter().cycle().skip(1)).filter(|(a, b)| a != b) {
            let line = on_screen(a).cross(on_screen(b));
            let inwards = line * line.dot(inside).signum();
            left.extend(
                part.clone()
                    .clipped(ScreenPlane(-inwards))
                    .filter(|rest| rest.pixels(glam::Vec2::ONE) > SEAM),
            );
            if part.clip(ScreenPlane(inwards)).is_none() {
                break;
            }
        }
    }
    false
}
