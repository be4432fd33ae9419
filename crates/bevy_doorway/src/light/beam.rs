//! The geometry of one light through one chain of portals. All of it is in the space beyond the last
//! exit, and relative to the light.

use std::f32::consts::PI;

use bevy::prelude::*;
use doorway_core::{Mapping, Opening, Passage, Vantage, cut_polygon};
use smallvec::SmallVec;

use crate::portal::FLUSH;

/// The sun is taken to be a lamp this many metres away. Over 10 m its beam spreads by 1 %.
pub(super) const SUN_DISTANCE: f32 = 1000.0;
/// How far beyond an exit its beam is followed, in metres.
pub(super) const SUN_REACH: f32 = 60.0;
/// The metres that a texel of its shadows covers at most.
const SUN_TEXEL: f32 = 0.008;
const MIN_TEXELS: f32 = 128.0;
/// The tangent of the widest angle from an exit's normal that a beam covers: 85°.
const MAX_SPREAD: f32 = 11.4;
/// Bevy's cones lose their light below about this many radians.
const CONE_MARGIN: f32 = 0.02;

/// A light as a beam needs it. A point light and the sun are spot lights with no cone.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub entity: Entity,
    pub position: Vec3,
    pub axis: Option<Dir3>,
    pub light: SpotLight,
    /// How far it is followed.
    pub reach: f32,
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        let key = |Self { entity, position, axis, light, .. }: &Self| {
            let SpotLight {
                color,
                intensity,
                range,
                radius,
                inner_angle,
                outer_angle,
                shadow_maps_enabled,
                ..
            } = *light;
            (
                *entity,
                *position,
                *axis,
                color,
                [intensity, range, radius, inner_angle, outer_angle],
                shadow_maps_enabled,
            )
        };
        key(self) == key(other)
    }
}

impl Source {
    pub fn spot(entity: Entity, pose: &GlobalTransform, light: &SpotLight) -> Self {
        let axis = Dir3::new(-Vec3::from(pose.affine().z_axis)).ok();
        Self { entity, position: pose.translation(), axis, light: *light, reach: light.range }
    }

    pub fn point(entity: Entity, pose: &GlobalTransform, light: &PointLight) -> Self {
        let PointLight { color, intensity, range, radius, shadow_maps_enabled, .. } = *light;
        let light = SpotLight { color, intensity, range, radius, shadow_maps_enabled, ..default() };
        Self { axis: None, ..Self::spot(entity, pose, &light) }
    }

    /// The sun as it is for one entry.
    pub fn sun(
        entity: Entity,
        pose: &GlobalTransform,
        sun: &DirectionalLight,
        entry: &Opening,
    ) -> Self {
        let light = SpotLight {
            color: sun.color,
            intensity: sun.illuminance * 4.0 * PI * SUN_DISTANCE.powi(2),
            // Light fades toward the end of its range.
            range: 5.0 * SUN_DISTANCE,
            shadow_maps_enabled: true,
            ..default()
        };
        let position =
            entry.centre() + pose.affine().transform_vector3(Vec3::Z).normalize() * SUN_DISTANCE;
        Self { entity, position, axis: None, light, reach: SUN_DISTANCE + SUN_REACH }
    }
}

pub(super) struct Beam {
    pub source: Source,
    pub passages: SmallVec<[Passage<Entity>; 2]>,
    pub mapping: Mapping,
    /// Where the light seems to be, in the world.
    pub origin: Vec3,
    /// Round the part of the last exit that the light passes.
    window: SmallVec<[Vec3; 12]>,
    /// Points in the world whose hull holds all that it lights.
    pub hull: SmallVec<[Vec3; 12]>,
    /// Where it comes out, and how much light does.
    flux: (Vec3, f32),
}

/// Three linear functions of a point: `x / w` and `y / w` run from -1 to 1 across something, and `w`
/// is 1 on its plane.
pub(super) type Rows = [Vec3; 3];

/// One test that a point of a beam has to pass. They come in order from the point back to the light.
pub(super) enum Test {
    /// The point is beyond an aperture of this shape, and then moves onto its plane.
    Rectangle(Rows),
    Ellipse(Rows),
    /// It is inside three sides of a polygon.
    Sides(Rows),
    /// It is not in shadow in the room after this many portals.
    Shadow(Rows, usize),
}

pub(super) type Tests = SmallVec<[Test; 6]>;

impl Beam {
    pub fn new(source: &Source, vantage: &Vantage<Entity>) -> Option<Self> {
        let (origin, exit) = (vantage.point(), vantage.passages.last()?.exit_opening());
        let mut window: SmallVec<[Vec3; 12]> =
            vantage.window.iter().map(|corner| corner - origin).collect();
        let cone = source
            .axis
            .map(|axis| (vantage.mapping.direction(*axis), source.light.outer_angle.tan().abs()));
        for (axis, spread) in cone.into_iter().chain([(exit.normal(), MAX_SPREAD)]) {
            let (x, y) = axis.any_orthonormal_pair();
            for side in [x, y, -x, -y] {
                window = cut_polygon(&window, |corner| corner.dot(axis * spread - side));
            }
        }
        let is_sound =
            window.len() >= 3 && exit.distance(origin) < 0.0 && source.light.intensity > 0.0;
        is_sound.then(|| {
            let passages = vantage.passages.iter().copied().cloned().collect();
            let (hull, flux) = default();
            let beam = Self {
                source: *source,
                passages,
                mapping: vantage.mapping,
                origin,
                window,
                hull,
                flux,
            };
            Self { hull: beam.hull(), flux: beam.flux(), ..beam }
        })
    }

    fn hull(&self) -> SmallVec<[Vec3; 12]> {
        let (middle, reach) = (self.middle().normalize(), self.source.reach * self.mapping.scale());
        let widest =
            self.window.iter().map(|corner| corner.normalize().dot(middle)).fold(1.0, f32::min);
        let ends =
            self.window.iter().map(move |corner| corner.normalize() * reach / widest.max(0.1));
        self.window.iter().copied().chain(ends).map(|point| self.origin + point).collect()
    }

    fn middle(&self) -> Vec3 {
        self.window.iter().sum::<Vec3>() / self.window.len() as f32
    }

    /// Roughly how much it adds to the picture from an eye.
    pub fn importance(&self, eye: Vec3) -> f32 {
        self.flux.1 / self.flux.0.distance_squared(eye).max(4.0)
    }

    fn flux(&self) -> (Vec3, f32) {
        let (middle, light) = (self.middle(), self.light().0);
        let area: Vec3 = self
            .window
            .iter()
            .zip(self.window.iter().cycle().skip(1))
            .map(|(a, b)| (a - middle).cross(b - middle))
            .sum();
        let solid_angle = (area.dot(middle).abs() / middle.length().powi(3)).min(2.0 * PI);
        let falloff = (1.0 - (middle.length() / light.range).powi(4)).max(0.0).powi(2);
        (self.origin + middle, light.intensity * light.color.luminance() * solid_angle * falloff)
    }

    /// The spot light beyond the last exit, and its axis. It is as bright as it looks through the portals.
    pub fn light(&self) -> (SpotLight, Vec3) {
        let (source, scale) = (self.source.light, self.mapping.scale());
        let (intensity, range, radius) =
            (source.intensity * scale * scale, source.range * scale, source.radius * scale);
        let light = SpotLight { intensity, range, radius, shadow_maps_enabled: false, ..source };
        if let Some(axis) = self.source.axis {
            return (light, self.mapping.direction(*axis));
        }
        let cone = |axis: Vec3| {
            (self.window.iter().map(|corner| corner.angle_between(axis)).fold(0.0, f32::max), axis)
        };
        let normals = self.passages.last().map(|last| cone(last.exit_opening().normal()));
        let (angle, axis) = normals
            .into_iter()
            .fold(cone(self.middle().normalize()), |a, b| if b.0 < a.0 { b } else { a });
        let angle = angle.min(PI / 2.0 - 2.1 * CONE_MARGIN);
        (
            SpotLight {
                inner_angle: angle + CONE_MARGIN,
                outer_angle: angle + 2.0 * CONE_MARGIN,
                ..light
            },
            axis,
        )
    }

    /// From the room after `hops` portals to the last.
    pub fn onward_from(&self, hops: usize) -> Mapping {
        self.passages[hops..]
            .iter()
            .fold(Mapping::IDENTITY, |so_far, passage| so_far.then(&passage.mapping()))
    }

    pub fn tests(&self) -> Tests {
        let mut tests = Tests::new();
        for (index, passage) in self.passages.iter().enumerate().rev() {
            let (exit, onward) = (passage.exit_opening(), self.onward_from(index + 1));
            let (centre, turn) =
                (onward.point(exit.centre()) - self.origin, onward.rotation(exit.rotation()));
            let [right, up, normal] = Vec3::AXES.map(|axis| turn * axis);
            let (half, distance) =
                (exit.size() / 2.0 * onward.scale(), centre.dot(normal).max(1e-5));
            let w = normal / distance;
            let rows =
                [(right - w * centre.dot(right)) / half.x, (up - w * centre.dot(up)) / half.y, w];

            let casts_shadows = self.source.light.shadow_maps_enabled;
            // The near plane cuts away the wall and all behind the exit.
            tests.extend(
                casts_shadows.then(|| Test::Shadow(self.fitted(turn, distance + FLUSH), index + 1)),
            );
            let corners: SmallVec<[_; 96]> =
                exit.corners().map(|corner| onward.point(corner) - self.origin).collect();
            let flat =
                corners.iter().map(|corner| Vec2::new(rows[0].dot(*corner), rows[1].dot(*corner)));
            let is_round = corners.len() >= 16
                && flat.clone().all(|corner| (corner.length() - 1.0).abs() < 0.02);
            tests.push(if is_round { Test::Ellipse(rows) } else { Test::Rectangle(rows) });
            if !is_round && !flat.clone().all(|corner| corner.abs().abs_diff_eq(Vec2::ONE, 0.01))
                || corners.len() == 3
            {
                let sides = exit.sides().map(|(out, reach)| {
                    w * reach * onward.scale() - rows[0] * half.x * out.x - rows[1] * half.y * out.y
                });
                let sides: SmallVec<[_; 12]> =
                    sides.map(|side| side / half.min_element()).collect();
                tests.extend(sides.chunks(3).map(|three| {
                    Test::Sides(std::array::from_fn(|side| three[side % three.len()]))
                }));
            }
            if casts_shadows && index == 0 {
                tests.push(Test::Shadow(
                    self.fitted(turn, (0.1 * self.mapping.scale()).min(distance / 2.0)),
                    0,
                ));
            }
        }
        tests
    }

    /// How many texels a side a shadow map needs, to be as fine as the light's own.
    pub fn texels(&self, [x, y, w]: Rows, map_size: f32) -> f32 {
        let across = 2.0 * w.length_squared() / x.cross(w).length().min(y.cross(w).length());
        let texel = match self.source.axis {
            _ if self.source.reach < self.source.light.range => SUN_TEXEL / SUN_DISTANCE,
            Some(_) => self.source.light.outer_angle.tan().abs().min(1.0) / map_size,
            None => 1.0 / map_size,
        };
        (across / texel).max(MIN_TEXELS).log2().ceil().exp2().min(map_size)
    }

    /// A projection of the window, with its near plane `near` metres along the +Z of `turn`.
    fn fitted(&self, turn: Quat, near: f32) -> Rows {
        // A camera looks down its -Z.
        let [x, y, w] = [turn * Vec3::NEG_X, turn * Vec3::Y, turn * Vec3::Z / near];
        let flat = self
            .window
            .iter()
            .map(|corner| Vec2::new(x.dot(*corner), y.dot(*corner)) / w.dot(*corner));
        let bounds = flat.fold(Rect::EMPTY, |bounds, corner| bounds.union_point(corner));
        let (centre, half) = (bounds.center(), bounds.half_size().max(Vec2::splat(1e-9)) * 1.02);
        [(x - w * centre.x) / half.x, (y - w * centre.y) / half.y, w]
    }
}
