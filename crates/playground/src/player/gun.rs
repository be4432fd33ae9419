//! The portal gun: one button for each end of a pair.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_doorway::prelude::*;

use super::{Gaze, input::Intent};
use crate::level::paint::{BLUE, ORANGE, Paint, glowing_look};

const SHAPE: Portal = Portal::ellipse(1.2, 2.2);
/// A fall that would just miss a floor portal is steered into it.
const AIDS: CrossingAids = CrossingAids {
    funnel: 6.0,
    turn_gravity: false,
    exit_at_centre: false,
    min_exit_speed: 0.0,
    max_speed: None,
};
pub const ENDS: [(&str, Color); 2] = [("Blue portal", BLUE), ("Orange portal", ORANGE)];

#[derive(Resource, Default)]
pub struct Gun {
    /// The portal of each button, once it has been placed.
    pub portals: [Option<Entity>; 2],
}

/// A shot has placed no portal, and why.
#[derive(Message)]
pub struct Misfire(pub String);

pub(super) fn shoot(
    mut commands: Commands,
    (mut gun, mut intent): (ResMut<Gun>, ResMut<Intent>),
    (gaze, space, placer): (Gaze, PortalSpatialQuery, PortalPlacer),
    bodies: Query<&RigidBody>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut misfires: MessageWriter<Misfire>,
) {
    let Some(end) = intent.shoot.take() else { return };
    let (ray, filter) = gaze.ray();
    let is_scenery = |collider| !bodies.get(collider).is_ok_and(RigidBody::is_dynamic);
    let shot =
        space.cast_ray_predicate(ray.origin, ray.direction, f32::MAX, true, &filter, &is_scenery);
    let known = gun.portals[end].filter(|&portal| commands.get_entity(portal).is_ok());
    let placed = shot.hit.ok_or_else(|| "the shot hit nothing".to_owned());
    let placed = placed
        .and_then(|hit| placer.place(&hit, &SHAPE, known).map_err(|refusal| refusal.to_string()));
    let placement = match placed {
        Ok(placement) => placement,
        Err(reason) => {
            misfires.write(Misfire(reason));
            return;
        }
    };

    // A new entity opens afresh, and whatever was in the old portal is let out of it.
    known.into_iter().for_each(|old| commands.entity(old).despawn());
    let (name, colour) = ENDS[end];
    let look = glowing_look(colour, |paint: Paint| materials.add(paint.material(&default())));
    let mut portal = commands.spawn((SHAPE, look, AIDS, Name::new(name)));
    gun.portals[end] = Some(portal.queue(placement).id());
    gun.portals[1 - end].map(|other| portal.link_portal(other));
}
