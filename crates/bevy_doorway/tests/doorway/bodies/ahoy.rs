//! The adapter in `ahoy_example`.

#[path = "../../../../ahoy_example/src/adapter.rs"]
mod adapter;

use avian3d::prelude::*;
use bevy::{input::InputPlugin, prelude::*};
use bevy_ahoy::{CharacterLook, input::AccumulatedInput, prelude::*};
use bevy_enhanced_input::EnhancedInputPlugin;

use crate::support::{twin::Joined, yard::Yard};

#[test]
fn ahoy_character_runs_through_an_uncut_wall_as_over_open_floor() {
    let path = |joined| {
        let mut yard = Yard::without_walls(joined, 1, |app| {
            let hold_forward =
                |mut input: Single<&mut AccumulatedInput>| input.last_movement = Some(Vec2::Y);
            app.add_plugins((
                InputPlugin,
                EnhancedInputPlugin,
                AhoyPlugins::default(),
                adapter::plugin,
            ))
            .add_systems(FixedUpdate, hold_forward);
        });
        if joined != Joined::ByDoorways {
            yard.add_walls();
        }
        let body = (
            CharacterController::default(),
            CharacterLook::default(),
            Collider::cylinder(0.4, 1.8),
        );
        let character = yard.world_mut().spawn((body, Transform::from_xyz(0.1, 0.92, 3.0))).id();
        let step = |_| {
            yard.update();
            yard.place(character)
        };
        (0..64).map(step).collect::<Vec<_>>()
    };
    let (real, through) = (path(Joined::ByDoorways), path(Joined::ByPortals));
    assert!(real[63].z < -3.0 && path(Joined::NotAtAll)[63].z > 0.0);
    for (real, through) in real.into_iter().zip(through) {
        assert!(real.distance(through) < 0.02, "{through} is not {real}");
    }
}
