//! Rays through portals and mirrors, whatever they are cast against.
//!
//! A ray is a row of straight [`Segment`]s. Distances are as they look from its origin, so beyond a
//! portal that doubles sizes, two metres count as one.

use bevy::prelude::*;
use doorway_core::{Mapping, Network, Opening, Passage};
use smallvec::SmallVec;

use crate::portal::FLUSH;

/// A ray that hits nothing looks for portals this many metres ahead.
const HORIZON: f32 = 100_000.0;
/// A portal lies at most this many metres along a ray behind the wall that it is on.
const WALL_ALLOWANCE: f32 = 0.25;
/// A ray goes on from this many metres in front of an exit, for each metre that it is from the
/// origin: enough to be clear of a wall in the same plane.
const CLEAR: f32 = 4.0 * f32::EPSILON;

const USUAL_HOPS: usize = 16;

/// How many portals and mirrors a query passes at most. The default is 16.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Resource, Default, Clone, Debug, PartialEq)]
pub struct HopLimit(pub usize);

impl Default for HopLimit {
    fn default() -> Self {
        Self(USUAL_HOPS)
    }
}

/// The way that a ray has gone.
#[derive(Clone, Debug, Default)]
pub struct RayPath {
    /// What ended it, unless that was its length or the hop limit.
    pub hit: Option<RayHit>,
    /// Its whole length.
    pub distance: f32,
    /// From the side where it began to the side where it ended.
    pub mapping: Mapping,
    /// Whether it ended at a portal because of the [`HopLimit`].
    pub was_cut_short: bool,
    segments: SmallVec<[Segment; USUAL_HOPS + 1]>,
}

impl RayPath {
    /// Its straight parts, in order.
    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    /// How many portals and mirrors it has passed.
    pub fn hops(&self) -> usize {
        self.segments.len().saturating_sub(1)
    }
}

/// A straight part of a ray.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    /// The ray's origin, or a point on an exit.
    pub start: Vec3,
    /// The ray's end, or a point on an entry.
    pub end: Vec3,
}

/// Where a ray has met something.
///
/// The point and the vectors are those of the real entity. If the ray has met the half of it that
/// protrudes from another portal, they are mapped back, so an impulse applied with them is right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    /// The collider or mesh.
    pub entity: Entity,
    /// From the ray's origin, through all portals.
    pub distance: f32,
    /// The point on the entity.
    pub point: Vec3,
    /// The surface's normal there.
    pub normal: Vec3,
    /// The way that the ray was going.
    pub direction: Dir3,
}

/// Aims from somewhere that may be on the other side of a portal.
pub trait Reach {
    /// Where a muzzle really is and points, if the arm from `shooter` to it passes through portals.
    fn reach(&self, shooter: Vec3, muzzle: Ray3d) -> Ray3d;
}

impl Reach for Network<Entity> {
    fn reach(&self, shooter: Vec3, muzzle: Ray3d) -> Ray3d {
        let arm = self.walk(shooter, muzzle.origin).instant().finish();
        mapped(muzzle, &arm.mapping().moving(muzzle.origin, arm.end()))
    }
}

pub(crate) fn mapped(ray: Ray3d, mapping: &Mapping) -> Ray3d {
    let direction = Dir3::new_unchecked(mapping.direction(*ray.direction).normalize());
    Ray3d::new(mapping.point(ray.origin), direction)
}

/// What is left of a ray on one side of some portals.
#[derive(Clone, Copy)]
pub(crate) struct Leg {
    pub ray: Ray3d,
    /// In metres on this side.
    pub length: f32,
    pub mapping: Mapping,
    pub hops: usize,
}

impl RayHit {
    /// A hit on the copy of an entity that `mapping` makes. `real` is the ray, mapped back.
    pub(crate) fn on_copy(
        entity: Entity,
        real: Ray3d,
        along: f32,
        normal: Vec3,
        mapping: &Mapping,
    ) -> Self {
        let (distance, point) = (along * mapping.scale(), real.get_point(along));
        Self { entity, distance, point, normal, direction: real.direction }
    }

    /// Whether this is the wall that an opening is on, or its inside.
    pub(crate) fn is_wall_of(&self, opening: &Opening) -> bool {
        const PARALLEL: f32 = 0.9;
        opening.distance(self.point).abs() <= FLUSH
            && (self.distance == 0.0 || self.normal.dot(opening.normal()).abs() > PARALLEL)
    }
}

/// Follows a ray. `cast` finds the first hit along a leg, with its distance along that leg.
///
/// Each leg is cast before portals are looked for, so only those nearer than the hit are.
pub(crate) fn follow(
    network: &Network<Entity>,
    ray: Ray3d,
    max_distance: f32,
    limit: HopLimit,
    mut cast: impl FnMut(&Leg) -> Option<RayHit>,
) -> RayPath {
    let mut path = RayPath::default();
    let mut leg = Leg { ray, length: max_distance, mapping: Mapping::IDENTITY, hops: 0 };
    let mut arrival: Option<&Passage<Entity>> = None;
    loop {
        let hit = match arrival {
            Some(arrival) => cast_from_exit(&leg, arrival.exit_opening(), &mut cast),
            None => cast(&leg),
        };
        let (start, scale) = (leg.ray.origin, leg.mapping.scale());
        let free = hit.map_or(leg.length.min(HORIZON), |hit| hit.distance);
        let searched = if hit.is_some() { free + WALL_ALLOWANCE } else { free };
        let walk = network.walk(start, leg.ray.get_point(searched));
        let hop = walk.instant().reflecting().after(arrival).next();
        let hop = hop.map(|hop| (hop, hop.fraction * searched)).filter(|(hop, along)| {
            hit.is_none_or(|hit| {
                *along < hit.distance || hit.is_wall_of(hop.passage.entry_opening())
            })
        });

        let Some((hop, along)) = hop else {
            path.segments.push(Segment { start, end: leg.ray.get_point(free) });
            path.distance += free / scale;
            path.hit = hit.map(|hit| RayHit { distance: path.distance, ..hit });
            return path;
        };
        path.segments.push(Segment { start, end: hop.point });
        path.distance += along / scale;
        if leg.hops == limit.0 {
            path.was_cut_short = true;
            return path;
        }
        let step = hop.passage.mapping();
        path.mapping = path.mapping.then(&step);
        leg = Leg {
            ray: mapped(Ray3d { origin: hop.point, ..leg.ray }, &step),
            length: ((leg.length - along) * step.scale()).clamp(0.0, f32::MAX),
            mapping: path.mapping,
            hops: leg.hops + 1,
        };
        arrival = Some(hop.passage);
    }
}

/// Skips the exit's own wall, which takes a second cast only if it stands proud of the portal.
fn cast_from_exit(
    leg: &Leg,
    exit: &Opening,
    cast: &mut impl FnMut(&Leg) -> Option<RayHit>,
) -> Option<RayHit> {
    let mut from_height = |height: f32| {
        let skipped = (height / leg.ray.direction.dot(exit.normal()))
            .clamp(0.0, WALL_ALLOWANCE)
            .min(leg.length);
        let ray = Ray3d { origin: leg.ray.get_point(skipped), ..leg.ray };
        let hit = cast(&Leg { ray, length: leg.length - skipped, ..*leg })?;
        Some((RayHit { distance: hit.distance + skipped, ..hit }, hit.is_wall_of(exit)))
    };
    let clear = CLEAR * (leg.ray.origin.abs().max_element() + 10.0);
    match from_height(clear)? {
        (hit, false) => Some(hit),
        (_, true) => from_height(FLUSH + clear).map(|(hit, _)| hit),
    }
}
