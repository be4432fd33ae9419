//! The first-person player: a walking body with a head, or a flying eye.

mod avatar;
mod fly;
mod head;
mod input;
mod walk;

use avian3d::prelude::*;
use bevy::{camera::RenderTarget, prelude::*};
use bevy_doorway::prelude::*;

use crate::{level::Start, options::Options, trace::Traced};
use head::Head;
use walk::Walker;

/// A player that falls this many metres below the level starts again.
const FALL_LIMIT: f32 = 100.0;

pub struct PlayerPlugin;

impl Plugin for PlayerPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Screen>()
            .init_resource::<input::Intent>()
            .add_observer(spawn_player)
            .add_observer(avatar::dress)
            .add_observer(head::keep_looking_the_same_way)
            .add_observer(walk::keep_energy)
            .add_observer(fly::turn_velocity)
            .add_systems(
                RunFixedMainLoop,
                (input::capture_mouse, input::read_intent, head::look_around, fly::fly, restart)
                    .chain()
                    .in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
            )
            .add_systems(FixedUpdate, walk::walk)
            .add_systems(
                PostUpdate,
                (head::aim, avatar::animate, avatar::place_camera)
                    .chain()
                    .after(DoorwaySystems::Travel)
                    .before(TransformSystems::Propagate),
            );
    }
}

/// What the player's camera draws to.
#[derive(Resource, Default)]
pub struct Screen(pub RenderTarget);

#[derive(Component)]
#[require(Name::new("player"), Traveler, Traced, LinearVelocity, Visibility)]
pub struct Player;

fn spawn_player(
    added: On<Add, Start>,
    starts: Query<&Start>,
    mut commands: Commands,
    options: Res<Options>,
    screen: Res<Screen>,
) {
    let Ok(start) = starts.get(added.entity) else { return };
    let camera = (Camera3d::default(), start.projection.clone(), screen.0.clone());
    if options.fly || start.flying {
        commands.spawn((Player, camera));
    } else {
        let head = (Head::default(), camera, Transform::from_translation(walk::EYE));
        let mut body = commands.spawn((Player, Walker::default(), children![head]));
        // Headless frames fall on ticks, where easing would only add a tick of lag.
        body.insert_if(TransformInterpolation, || !options.headless);
    }
    commands.run_system_cached_with(put_player, start.eye);
}

/// Puts the player's eye at a pose, at rest and at its first size.
pub fn put_player(
    In(eye): In<Transform>,
    mut commands: Commands,
    player: Single<(Entity, &mut Transform, &mut LinearVelocity), With<Player>>,
    head: Option<Single<&mut Head>>,
) {
    let (player, mut pose, mut velocity) = player.into_inner();
    *pose = eye;
    if let Some(mut head) = head {
        **head = Head::facing(eye.rotation);
        *pose = Transform::from_translation(eye.translation - walk::EYE);
    }
    *velocity = default();
    commands.entity(player).insert(Teleported);
}

fn restart(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    start: Single<&Start>,
    player: Single<(&Transform, Has<Walker>), With<Player>>,
) {
    let (pose, walks) = *player;
    if keys.just_pressed(KeyCode::KeyR) || walks && pose.translation.y < start.lowest - FALL_LIMIT {
        commands.run_system_cached_with(put_player, start.eye);
    }
}
