use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, Vec3, Vec4Swizzles};

use super::{
    Region, ScreenPlane,
    lens::{DepthRange, Lens, Viewpoint},
};
use crate::{Mapping, Opening, Passage};

/// Both ends of a passage are drawn a little in front of their planes, so that a wall flush with
/// either stays out of the picture. The lift has to beat the rounding of `f32` vertices, which grows
/// with their distance from the origin and from the eye. This is 0.03 mm for every 100 m.
const LIFT_PER_METRE: f64 = 3e-7;

/// An eye on the plane is taken to be this many metres in front, where the plane has a depth.
const MIN_EYE_DISTANCE: f64 = 1e-7;

/// The seal's bias against a flush wall, in pixels of its slope. Rasterisers snap vertices to
/// 1/256 of a pixel, which tilts the depth of both by about as much.
const SEAL_SLOPE_BIAS: f64 = 1.0 / 64.0;

/// The seal's bias as a share of its depth: a few `f32` rounding steps.
const SEAL_RELATIVE_BIAS: f64 = 1e-6;

/// A part of a sighting that is smaller than this many pixels is not worth a view of its own.
const MIN_SPLIT_PIXELS: f64 = 1.0;

/// A portal as it appears on screen, directly or through others.
#[derive(Clone, Debug)]
pub struct Sighting<K> {
    /// The index of the view that it is seen in, or `None` for the root.
    pub parent: Option<usize>,
    /// The portal.
    pub entry: K,
    /// Its aperture on screen, clipped by those of all its ancestors.
    pub region: Region,
    /// The depth to write over the region in the parent, so that only nearer things overdraw it.
    pub seal: ScreenPlane,
    /// Takes a point `(x, y, 1)` of the aperture to homogeneous screen coordinates.
    pub screen_from_aperture: DMat3,
    /// The camera's position in the portal's local space.
    pub vantage: Vec3,
    pub(super) exit: K,
    /// The depth of the portal's plane.
    pub(super) depth: ScreenPlane,
    /// Whether the camera's near plane lies beyond the portal in this region.
    pub(super) inside_near_plane: bool,
    /// The passage's mapping, between its lifted ends.
    pub(super) mapping: Mapping,
}

/// The view in which portals are looked for.
pub(super) struct Lookout<'a, K> {
    pub index: Option<usize>,
    pub lens: &'a Lens,
    pub range: DepthRange,
    pub frustum: [DVec4; 5],
    /// The portal that this view looks through.
    pub through: Option<&'a Sighting<K>>,
    pub viewpoint: &'a Viewpoint,
}

impl<K: Copy + Ord> Lookout<'_, K> {
    /// How a passage's entry appears: not at all, whole, or in two parts where it cuts the near
    /// plane.
    ///
    /// An oblique projection loses its precision as the eye nears the portal. But wherever the
    /// near plane lies beyond the portal, it cuts away all that must go, and that part can keep
    /// the camera's own projection.
    pub fn sight(&self, passage: &Passage<K>) -> impl Iterator<Item = Sighting<K>> + use<K> {
        let parts = self.whole(passage).map(|whole| {
            let nearer = whole.depth.minus(ScreenPlane::NEAR);
            let part = |side| {
                let part = whole.region.clone().clipped(side);
                part.filter(|part| part.pixels(self.viewpoint.size) >= MIN_SPLIT_PIXELS)
            };
            let near = |region| Sighting {
                region,
                seal: ScreenPlane::NEAR,
                inside_near_plane: true,
                ..whole.clone()
            };
            match part(nearer).map(|inside| (inside, part(ScreenPlane(-nearer.0)))) {
                None => [Some(whole), None],
                Some((_, None)) => [Some(near(whole.region.clone())), None],
                Some((inside, Some(region))) => {
                    [Some(near(inside)), Some(Sighting { region, ..whole })]
                }
            }
        });
        parts.into_iter().flatten().flatten()
    }

    fn whole(&self, passage: &Passage<K>) -> Option<Sighting<K>> {
        let (entry, exit) = (passage.entry_opening(), passage.exit_opening());
        if self.through.is_some_and(|through| through.exit == passage.entry) {
            return None;
        }

        let max_lift = self.eye_distance(entry)? - MIN_EYE_DISTANCE;
        let range = entry.centre.distance(self.lens.position());
        let entry_lift = self.lift(entry, range).min(max_lift);
        let exit_lift = self.lift(exit, range * passage.mapping().scale.abs());
        // Only the depth is lifted. The outline stays exactly where the doorway's would be.
        let (_, depth) = self.project(entry, entry_lift)?;
        let (screen_from_aperture, _) = self.project(entry, max_lift.min(0.0))?;
        let screen_from_line = screen_from_aperture.inverse().transpose();

        let mut region = self.visible_part(depth)?;
        for (a, b) in entry.aperture().edges() {
            region.clip(ScreenPlane(screen_from_line * a.extend(1.0).cross(b.extend(1.0))))?;
        }
        Some(Sighting {
            parent: self.index,
            entry: passage.entry,
            exit: passage.exit,
            region,
            seal: self
                .biased(self.range.stored(depth))
                .minus(self.oblique_error(entry, screen_from_line)),
            screen_from_aperture,
            vantage: entry.local(self.lens.position()).as_vec3(),
            depth,
            inside_near_plane: false,
            mapping: Mapping::shift(-entry_lift * entry.exact_normal())
                .then(&passage.mapping())
                .then(&Mapping::shift(exit_lift * exit.exact_normal())),
        })
    }

    /// The homography from a lifted opening to the screen, and its depth. In homogeneous
    /// coordinates, corners behind the eye need no special case.
    fn project(&self, opening: &Opening, lift: f64) -> Option<(DMat3, ScreenPlane)> {
        let world_from_lifted =
            DMat4::from(opening.world_from_local) * DMat4::from_translation(DVec3::Z * lift);
        let DMat4 { x_axis, y_axis, w_axis, .. } = self.lens.clip_from_world * world_from_lifted;
        let screen_from_aperture = DMat3::from_cols(x_axis.xyw(), y_axis.xyw(), w_axis.xyw());
        let depth =
            screen_from_aperture.inverse().transpose() * DVec3::new(x_axis.z, y_axis.z, w_axis.z);
        depth.is_finite().then_some((screen_from_aperture, ScreenPlane(depth)))
    }

    /// How far the eye is in front of the plane, unless it is behind.
    fn eye_distance(&self, entry: &Opening) -> Option<f64> {
        let eye = self.lens.eye.xyz();
        if self.lens.is_orthographic() {
            (entry.exact_normal().dot(eye) > 0.0).then_some(f64::INFINITY)
        } else {
            Some(entry.exact_distance(eye)).filter(|&distance| distance >= -entry.precision())
        }
    }

    /// Where in this view a plane of the given depth can be seen.
    fn visible_part(&self, depth: ScreenPlane) -> Option<Region> {
        let region = match self.through {
            Some(through) => through.region.clone().clipped(through.depth.minus(depth))?,
            None if self.lens.is_orthographic() => {
                Region::screen().clipped(ScreenPlane::NEAR.minus(depth))?
            }
            None => Region::screen(),
        };
        region.clipped(depth)
    }

    fn lift(&self, opening: &Opening, range: f64) -> f64 {
        let reach = opening.radius().max(self.viewpoint.mesh_reach.into());
        LIFT_PER_METRE * (opening.centre.length() + range + reach)
    }

    /// The most that a flush wall's stored depth may be nearer than the true one, negated. An oblique
    /// projection works depth out from the whole position, and so rounds it like one.
    fn oblique_error(&self, opening: &Opening, screen_from_line: DMat3) -> ScreenPlane {
        let is_oblique = self.through.is_some_and(|through| !through.inside_near_plane);
        let per_metre = self.lens.clip_from_world.row(3).xyz().length() * f64::from(is_oblique);
        let reciprocal_w = screen_from_line.z_axis;
        ScreenPlane(-LIFT_PER_METRE * opening.centre.length() * per_metre * reciprocal_w)
    }

    fn biased(&self, ScreenPlane(depth): ScreenPlane) -> ScreenPlane {
        let per_pixel = depth.truncate() * DVec2::splat(2.0) / self.viewpoint.size.as_dvec2();
        let slope_bias = SEAL_SLOPE_BIAS * per_pixel.abs().element_sum();
        ScreenPlane(depth * (1.0 + SEAL_RELATIVE_BIAS) + DVec3::Z * slope_bias)
    }
}
