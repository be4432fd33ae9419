use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    portal::{Moved, PortalParts, Stirred, Survey},
    travel::Poses,
};

/// The portals where physics has them. Each survey also holds their motion over one tick.
#[derive(Resource, Default)]
pub(super) struct Openings {
    /// What bodies collide with.
    pub before_step: Survey,
    /// What bodies cross.
    pub after_step: Survey,
}

#[derive(SystemParam)]
pub(super) struct Sites<'w, 's> {
    portals: Query<'w, 's, PortalParts>,
    bodies: Query<'w, 's, (&'static RigidBody, &'static Position, &'static Rotation)>,
    poses: ParamSet<
        'w,
        's,
        (
            Poses<'static, 'static>,
            Stirred<'static, 'static, Or<(Moved, Changed<Position>, Changed<Rotation>)>>,
        ),
    >,
    time: Res<'w, Time<Physics>>,
}

impl Sites<'_, '_> {
    /// A portal on a moving body is ahead of its transform until the step is written back.
    fn update(&mut self, survey: &mut Survey) {
        let stepped = |entity| {
            let (body, position, rotation) = self.bodies.get(entity).ok()?;
            (!body.is_static()).then(|| Isometry3d::new(position.0, rotation.0))
        };
        survey.take_in(&self.poses.p1());
        let poses = self.poses.p0();
        survey.update(
            &self.portals,
            |portal| poses.settled_with(portal, &stepped).affine(),
            Some(self.time.elapsed()),
        );
    }
}

pub(super) fn survey_before_step(mut openings: ResMut<Openings>, mut sites: Sites) {
    sites.update(&mut openings.before_step);
}

pub(super) fn survey_after_step(mut openings: ResMut<Openings>, mut sites: Sites) {
    sites.update(&mut openings.after_step);
}
