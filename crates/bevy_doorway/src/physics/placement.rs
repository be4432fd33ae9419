//! Finds where a portal fits on the surface that a ray has hit.

use avian3d::{parry::bounding_volume::Aabb, prelude::*};
use bevy::{ecs::system::SystemParam, prelude::*};
use doorway_core::{Aperture, Opening, ShapeError, WallPatch, cut_hull};
use thiserror::Error;

use super::{NoPortalTravel, shapes::Solid};
use crate::{
    portal::{FLUSH, Portal, Portals},
    ray::RayHit,
};

/// Surfaces within this many metres of each other's plane are one.
const FLAT: f32 = FLUSH / 2.0;
/// Scenery within this many metres in front of a portal is in its way.
const HEADROOM: f32 = 0.1;
/// The gap between two portals, in metres.
const SPACING: f32 = 0.02;
/// The cosine of the steepest slope that is a floor or a ceiling.
const LEVEL: f32 = 0.85;

/// No portal may be placed on this collider, or on any collider of this body.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default, Clone, Debug)]
pub struct NoPortals;

/// Why a portal cannot be placed.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub enum Refusal {
    /// The surface has [`NoPortals`], or is a sensor or no collider at all.
    #[error("the surface takes no portals")]
    Forbidden,
    /// The surface is curved, broken or too small.
    #[error("the surface is not flat and large enough")]
    Unsupported,
    /// The surface would do, but scenery stands on it.
    #[error("something is in the way")]
    Obstructed,
    /// The surface would do, but other portals take up the room.
    #[error("another portal is in the way")]
    Occupied,
    /// The portal's own shape is at fault.
    #[error("the portal is faulty: {0}")]
    Shape(#[from] ShapeError),
}

/// A place for a portal. Queue it on the portal to put it there: `commands.entity(portal).queue(placement)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The portal's pose in the world.
    pub pose: Transform,
    /// The collider that was hit.
    pub surface: Entity,
    /// The moving body that the portal will ride on, as its descendant.
    pub carrier: Option<Entity>,
    /// The pose relative to that body, apart from the body's scale.
    local: Transform,
}

/// Stands between a body and a portal, and undoes the body's scale.
#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
pub(super) struct Mount;

impl EntityCommand for Placement {
    type Out = ();

    fn apply(self, mut portal: EntityWorldMut) {
        let parent = portal.take::<ChildOf>().map(|parent| parent.parent());
        let mount = portal.world_scope(|world| {
            if let Some(old) = parent.filter(|&parent| world.get::<Mount>(parent).is_some()) {
                world.despawn(old);
            }
            let (carrier, scale) =
                (self.carrier?, world.get::<GlobalTransform>(self.carrier?)?.scale());
            let mount = (Mount, Transform::from_scale(scale.recip()), ChildOf(carrier));
            #[cfg(feature = "view")]
            let mount = (mount, Visibility::default());
            Some(world.spawn(mount).id())
        });
        match mount {
            Some(mount) => portal.insert((self.local, ChildOf(mount))),
            None => portal.insert(self.pose),
        };
    }
}

/// Places portals, as a portal gun does.
#[derive(SystemParam)]
pub struct PortalPlacer<'w, 's> {
    space: SpatialQuery<'w, 's>,
    colliders: Query<
        'w,
        's,
        (&'static Collider, &'static Position, &'static Rotation, Option<&'static ColliderOf>),
        Without<Sensor>,
    >,
    bodies: Query<
        'w,
        's,
        (&'static RigidBody, &'static Position, &'static Rotation, Has<NoPortalTravel>),
    >,
    forbidden: Query<'w, 's, (), With<NoPortals>>,
    portals: Query<'w, 's, Entity, With<Portal>>,
    survey: Res<'w, Portals>,
    gravity: Res<'w, Gravity>,
}

impl PortalPlacer<'_, '_> {
    /// The place nearest to a hit where a portal of this shape fits. `moved` is the portal that
    /// will go there, if it exists already, so that it is not in its own way.
    ///
    /// The portal lies wholly on flat surface, which may be that of several static colliders. It is
    /// nudged by up to its own size off edges, corners, scenery and other portals. Bodies that can
    /// pass through it are not in its way. It stands upright on a wall, and along the aim on a floor
    /// or a ceiling.
    pub fn place(
        &self,
        hit: &RayHit,
        shape: &Portal,
        moved: Option<Entity>,
    ) -> Result<Placement, Refusal> {
        let aperture = shape.aperture()?;
        let (.., owner) = self.colliders.get(hit.entity).map_err(|_| Refusal::Forbidden)?;
        if self.is_forbidden(hit.entity, owner) {
            return Err(Refusal::Forbidden);
        }
        let plane = self.plane_of(hit).ok_or(Refusal::Unsupported)?;
        let carrier = self.carrier(owner);
        let radius = aperture.corners().iter().map(|corner| corner.length()).fold(0.0, f32::max);
        let max_nudge = 1.5 * radius;

        let scenery = self.survey_scenery(plane, radius + max_nudge, carrier);
        let mut patch = scenery.clone();
        let is_near = |other: &&Opening| {
            other.centre().distance(hit.point) < 2.0 * (radius + max_nudge) + other.size().length()
        };
        for other in self
            .portals
            .iter()
            .filter(|&other| Some(other) != moved)
            .filter_map(|other| self.survey.opening(other))
            .filter(is_near)
        {
            let corners: Vec<_> = other
                .corners()
                .map(|corner| plane.inverse_transform_point(corner).into())
                .collect();
            let footprint = slab(&corners, -2.0 * FLUSH, HEADROOM);
            let spaced = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]
                .map(|way| footprint.iter().map(move |point| point + way * SPACING));
            patch.block(spaced.into_iter().flatten().collect());
        }
        let offset =
            patch.fit(&aperture, max_nudge).ok_or_else(|| blame(&scenery, &aperture, max_nudge))?;

        let pose = Isometry3d::new(plane.transform_point(offset.extend(0.0)), plane.rotation);
        let body = carrier.and_then(|body| self.bodies.get(body).ok());
        let local = body.map_or(pose, |(_, position, rotation, _)| {
            Isometry3d::new(position.0, rotation.0).inverse_mul(pose)
        });
        Ok(Placement {
            pose: Transform::from_isometry(pose),
            surface: hit.entity,
            carrier,
            local: Transform::from_isometry(local),
        })
    }

    fn is_forbidden(&self, collider: Entity, owner: Option<&ColliderOf>) -> bool {
        self.forbidden.contains(collider)
            || owner.is_some_and(|of| self.forbidden.contains(of.body))
    }

    /// The body, if it is one that moves.
    fn carrier(&self, owner: Option<&ColliderOf>) -> Option<Entity> {
        owner
            .map(|of| of.body)
            .filter(|&body| self.bodies.get(body).is_ok_and(|(kind, ..)| !kind.is_static()))
    }

    /// At the hit, with +Z out of the surface and +Y the portal's up.
    fn plane_of(&self, hit: &RayHit) -> Option<Isometry3d> {
        let out = hit.normal.try_normalize()? * -hit.normal.dot(*hit.direction).signum();
        let up = (-self.gravity.0).normalize_or(Vec3::Y);
        let wanted = match out.dot(up) {
            slope if slope.abs() > LEVEL => hit.direction * slope.signum(),
            _ => up,
        };
        Some(Isometry3d::new(hit.point, Transform::default().looking_to(-out, wanted).rotation))
    }

    fn survey_scenery(
        &self,
        plane: Isometry3d,
        half_side: f32,
        carrier: Option<Entity>,
    ) -> WallPatch {
        let reach = Vec3::splat(half_side * std::f32::consts::SQRT_2 + HEADROOM);
        let region =
            Aabb::new(Vec3::from(plane.translation) - reach, Vec3::from(plane.translation) + reach);
        let mut patch = WallPatch::new(half_side + FLUSH);
        for entity in self
            .space
            .aabb_intersections_with_aabb(ColliderAabb::from_min_max(region.mins, region.maxs))
        {
            let Ok((shape, position, rotation, owner)) = self.colliders.get(entity) else {
                continue;
            };
            let body = self.carrier(owner);
            let passes = body
                .and_then(|body| self.bodies.get(body).ok())
                .is_some_and(|(.., opted_out)| !opted_out);
            if body != carrier && passes {
                continue;
            }
            let supports = body == carrier && !self.is_forbidden(entity, owner);
            Solid::new(shape, position, rotation).for_each_outline(&region, |points| {
                let points: Vec<Vec3> = points
                    .into_iter()
                    .map(|point| plane.inverse_transform_point(point).into())
                    .collect();
                let face = || {
                    points
                        .iter()
                        .filter(|point| point.z.abs() <= FLAT)
                        .map(|point| point.truncate())
                        .collect()
                };
                match points.iter().any(|point| point.z > FLAT) {
                    true => patch.block(slab(&points, FLAT, HEADROOM)),
                    false if supports => patch.support(face()),
                    false => patch.block(
                        Some(face()).filter(|face: &Vec<_>| face.len() > 2).unwrap_or_default(),
                    ),
                }
            });
        }
        patch
    }
}

/// Why there is no room, given that there is none among the other portals.
fn blame(scenery: &WallPatch, aperture: &Aperture, max_nudge: f32) -> Refusal {
    match (scenery.fit(aperture, max_nudge), scenery.cleared().fit(aperture, max_nudge)) {
        (Some(_), _) => Refusal::Occupied,
        (None, Some(_)) => Refusal::Obstructed,
        (None, None) => Refusal::Unsupported,
    }
}

/// The part of a convex hull that lies between two heights, seen from above.
fn slab(points: &[Vec3], low: f32, high: f32) -> Vec<Vec2> {
    let above = |height: f32| {
        cut_hull(points, |point| point.z - height, |&a, &b, share| a.lerp(b, share)).on_plane
    };
    let between = points.iter().copied().filter(|point| (low..=high).contains(&point.z));
    between.chain(above(low)).chain(above(high)).map(Vec3::truncate).collect()
}
