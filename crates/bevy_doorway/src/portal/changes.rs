//! Which portals a survey has to look at.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

use super::{LeadsTo, Mirror, Portal};

/// Counts the times that portals have come, gone or been linked.
#[derive(Resource, Default)]
pub(crate) struct Relinks(pub u32);

pub(super) fn plugin(app: &mut App) {
    fn count<E: EntityEvent, B: Bundle>(
        event: On<E, B>,
        portals: Query<(), (With<Portal>, Allow<Disabled>)>,
        mut relinks: ResMut<Relinks>,
    ) {
        if portals.contains(event.event_target()) {
            relinks.0 = relinks.0.wrapping_add(1);
        }
    }
    type Linking = (Portal, LeadsTo, Mirror, Disabled);
    app.init_resource::<Relinks>()
        .add_observer(count::<Insert, Linking>)
        .add_observer(count::<Remove, Linking>);
}

/// The portals that may have moved since the system last ran, if `F` marks what moves.
#[derive(SystemParam)]
pub(crate) struct Stirred<'w, 's, F: bevy::ecs::query::QueryFilter + 'static> {
    pub relinks: Res<'w, Relinks>,
    portals: Query<'w, 's, (), With<Portal>>,
    own: Query<'w, 's, Entity, (With<Portal>, Or<(Changed<Portal>, F)>)>,
    parents: Query<'w, 's, Entity, (With<Children>, F)>,
    children: Query<'w, 's, &'static Children>,
}

/// What changes when an entity moves, ahead of transform propagation.
pub(crate) type Moved = Or<(Changed<Transform>, Changed<GlobalTransform>)>;

impl<F: bevy::ecs::query::QueryFilter> Stirred<'_, '_, F> {
    pub fn collect_into(&self, stirred: &mut Vec<Entity>) {
        stirred.extend(&self.own);
        for parent in self.parents.iter().take_while(|_| !self.portals.is_empty()) {
            self.collect_below(parent, stirred);
        }
    }

    fn collect_below(&self, parent: Entity, stirred: &mut Vec<Entity>) {
        for child in self.children.relationship_sources::<Children>(parent) {
            stirred.extend(self.portals.contains(child).then_some(child));
            // One that has moved itself gets its own turn.
            if self.children.contains(child) && !self.parents.contains(child) {
                self.collect_below(child, stirred);
            }
        }
    }
}
