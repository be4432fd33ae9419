//! Reads colliders and bodies, and makes manifolds between them as Avian does.

use avian3d::{collision::collider::contact_query::contact_manifolds, prelude::*};
use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};
use doorway_core::Opening;

use super::trim::Touch;
use crate::physics::{
    presence::{HalfWayBodies, Presence},
    shapes::Solid,
};

#[derive(QueryData)]
pub(super) struct Part {
    pub(super) entity: Entity,
    pub(super) shape: &'static Collider,
    pub(super) position: &'static Position,
    pub(super) rotation: &'static Rotation,
    pub(super) layers: &'static CollisionLayers,
    pub(super) of: Option<&'static ColliderOf>,
    pub(super) is_sensor: Has<Sensor>,
}

#[derive(QueryData)]
pub(super) struct Motion {
    pub(super) kind: &'static RigidBody,
    pub(super) position: &'static Position,
    pub(super) rotation: &'static Rotation,
    pub(super) centre: &'static ComputedCenterOfMass,
    pub(super) velocity: &'static LinearVelocity,
    pub(super) spin: &'static AngularVelocity,
    pub(super) has_ccd: Has<SweptCcd>,
}

/// The colliders and bodies of the world.
#[derive(SystemParam)]
pub(in crate::physics) struct Scene<'w, 's> {
    pub(super) parts: Query<'w, 's, Part, Without<ColliderDisabled>>,
    pub(super) bodies: Query<'w, 's, Motion, Without<RigidBodyDisabled>>,
    pub(super) surfaces: Query<
        'w,
        's,
        (Option<&'static Friction>, Option<&'static Restitution>, Option<&'static CollisionMargin>),
    >,
    pub(super) defaults: (Res<'w, DefaultFriction>, Res<'w, DefaultRestitution>),
    pub(super) half_way: Res<'w, HalfWayBodies>,
    pub(super) config: Res<'w, NarrowPhaseConfig>,
    pub(super) unit: Res<'w, PhysicsLengthUnit>,
    pub(super) time: Res<'w, Time>,
}

/// The other party to a contact.
pub(super) struct Other {
    pub(super) body: Option<Entity>,
    pub(super) solid: Solid,
    pub(super) is_dynamic: bool,
    pub(super) centre: Vec3,
    pub(super) velocity: Vec3,
    pub(super) spin: Vec3,
}

impl Scene<'_, '_> {
    pub(super) fn other(&self, part: &PartItem) -> Other {
        let body = part.of.and_then(|of| Some((of.body, self.bodies.get(of.body).ok()?)));
        let solid = Solid::new(part.shape, part.position, part.rotation);
        let (centre, velocity, spin) =
            body.as_ref().map_or((part.position.0, Vec3::ZERO, Vec3::ZERO), |(_, body)| {
                (body.position.0 + body.rotation.0 * body.centre.0, body.velocity.0, body.spin.0)
            });
        let is_dynamic = body.as_ref().is_some_and(|(_, body)| body.kind.is_dynamic());
        Other { body: body.map(|(body, _)| body), solid, is_dynamic, centre, velocity, spin }
    }

    /// The passages that a body's own presence reaches into.
    pub(super) fn departures(&self, body: Option<Entity>) -> &[doorway_core::Passage<Entity>] {
        body.and_then(|body| self.half_way.get(&body))
            .map_or(&[], |presences| &presences[0].departures)
    }

    /// A collider's own surface properties, or else its body's.
    pub(super) fn surface(&self, collider: Entity) -> (Friction, Restitution, f32) {
        let body = self.parts.get(collider).ok().and_then(|part| part.of).map(|of| of.body);
        let owners = || self.surfaces.iter_many(std::iter::once(collider).chain(body));
        (
            owners().find_map(|surface| surface.0.copied()).unwrap_or(self.defaults.0.0),
            owners().take(1).find_map(|surface| surface.1.copied()).unwrap_or(self.defaults.1.0),
            owners().find_map(|surface| surface.2).map_or(0.0, |margin| margin.0),
        )
    }

    /// The manifolds from a presence's collider to another, as Avian's narrow phase makes them.
    pub(super) fn manifolds(
        &self,
        presence: &Presence,
        solid: &Solid,
        other: &Other,
        surfaces: [Entity; 2],
    ) -> Vec<ContactManifold> {
        let [own, its] = surfaces.map(|collider| self.surface(collider));
        let (tick, relative, margin) =
            (self.time.delta_secs(), other.velocity - presence.velocity, own.2 + its.2);
        let reach = (relative.length() * tick).max(self.config.contact_tolerance * self.unit.0);
        let mut manifolds = Vec::new();
        let [a, b] = [solid, &other.solid];
        contact_manifolds(
            &a.shape,
            a.pose.translation,
            a.pose.rotation,
            &b.shape,
            b.pose.translation,
            b.pose.rotation,
            reach + margin,
            &mut manifolds,
        );
        for manifold in &mut manifolds {
            manifold.friction = own.0.combine(its.0).dynamic_coefficient;
            manifold.restitution = own.1.combine(its.1).coefficient;
            for point in &mut manifold.points {
                point.anchor1 += a.pose.translation - presence.centre;
                point.anchor2 += b.pose.translation - other.centre;
                point.penetration += margin;
                let at_point =
                    relative + other.spin.cross(point.anchor2) - presence.spin.cross(point.anchor1);
                point.normal_speed = at_point.dot(manifold.normal);
            }
        }
        manifolds
    }

    /// The manifolds where a fast presence will hit scenery beyond its exit. It may now be far behind
    /// the exit, where its nearest point on a floor says nothing of where it will land.
    pub(super) fn impacts(
        &self,
        presence: &Presence,
        solid: &Solid,
        other: &Other,
        surfaces: [Entity; 2],
    ) -> Vec<ContactManifold> {
        let (tick, openings) = (self.time.delta_secs(), Vec::from_iter(presence.openings()));
        let motion = (presence.velocity - other.velocity) * tick;
        if other.is_dynamic
            || presence.arrival.is_none()
            || motion.length() < solid.raw().ccd_thickness()
        {
            return Vec::new();
        }
        let mut impacts = Vec::new();
        for piece in other.solid.pieces(&presence.region(tick, 0.0), &openings) {
            let Some(share) = solid.time_of_impact(motion, &piece).filter(|&share| share > 0.0)
            else {
                continue;
            };
            let (ahead, mut arrived) = (motion * share, solid.clone());
            arrived.pose.translation += ahead;
            for mut manifold in
                self.manifolds(presence, &arrived, &Other { solid: piece, ..*other }, surfaces)
            {
                let gap = ahead.dot(manifold.normal);
                for point in &mut manifold.points {
                    point.anchor1 -= ahead;
                    point.penetration -= gap;
                    // Keeps the contact's point on the scenery where it is.
                    point.point -= manifold.normal * gap / 2.0;
                }
                impacts.push(manifold);
            }
        }
        impacts
    }

    /// Cuts manifolds between a presence and another collider, and tells whether any is left.
    /// `sign` is 1 if their normals point toward the presence, and -1 if not.
    pub(super) fn trim(
        &self,
        manifolds: &mut [ContactManifold],
        sign: f32,
        presence: &Presence,
        other: &Other,
        openings: &[&Opening],
    ) -> bool {
        for manifold in manifolds.iter_mut() {
            let touch = Touch {
                normal: sign * manifold.normal,
                scenery: (!other.is_dynamic).then_some(&other.solid),
                centre: presence.centre,
            };
            openings.iter().for_each(|opening| touch.trim(&mut manifold.points, opening));
        }
        manifolds.iter().any(|manifold| !manifold.points.is_empty())
    }
}
