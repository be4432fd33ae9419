mod cases;
mod holding;
mod picking;
mod placement;
mod twins;

use bevy::{
    ecs::system::{SystemParam, SystemState},
    prelude::*,
};

/// Asks a question of the world through a system parameter.
fn ask<P: SystemParam + 'static, T>(
    app: &mut App,
    question: impl FnOnce(P::Item<'_, '_>) -> T,
) -> T {
    question(SystemState::<P>::new(app.world_mut()).get_mut(app.world_mut()).unwrap())
}
