//! All that `bevy_ahoy` needs in order to use portals. Doorway maps its pose and velocity.

use bevy::prelude::*;
use bevy_ahoy::{CharacterLook, prelude::*};
use bevy_doorway::prelude::*;

pub fn plugin(app: &mut App) {
    app.register_required_components::<CharacterController, Clearance>()
        .add_systems(FixedPostUpdate, clear_the_way.before(AhoySystems::MoveCharacters))
        .add_observer(turn_look);
}

fn clear_the_way(mut characters: Query<(Entity, &Clearance, &mut CharacterController)>) {
    for (character, clearance, mut controller) in &mut characters {
        controller.filter.excluded_entities =
            clearance.excluded().iter().copied().chain([character]).collect();
    }
}

fn turn_look(crossed: On<Crossed>, mut looks: Query<&mut CharacterLook>) {
    if let Ok(mut look) = looks.get_mut(crossed.entity) {
        *look = CharacterLook::from_quat(crossed.mapping.rotation(look.to_quat()));
    }
}
