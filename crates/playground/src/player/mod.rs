//! The first-person player: a walking body with a head, or a flying eye.

mod avatar;
mod fly;
mod gamepad;
pub mod gun;
mod hands;
mod head;
mod input;
mod script;
mod torch;

use avian3d::prelude::*;
use bevy::{camera::RenderTarget, ecs::system::SystemParam, prelude::*};
use bevy_doorway::{physics::TurnedGravity, prelude::*};

use crate::{
    level::{Progress, Start},
    options::Options,
    trace::Traced,
    walker::{self, Walker},
};
use head::Head;
pub use input::{InMenu, capture};
pub use script::{Script, Scripted};

/// A player that falls this many metres below the level starts again.
const FALL_LIMIT: f32 = 100.0;

pub struct PlayerPlugin;

impl Plugin for PlayerPlugin {
    fn build(&self, app: &mut App) {
        let is_playing = |time: Res<Time>, progress: Res<Progress>| {
            !time.delta().is_zero() && matches!(*progress, Progress::Ready)
        };
        app.init_resource::<Screen>()
            .init_resource::<input::Intent>()
            .init_resource::<InMenu>()
            .init_resource::<gun::Gun>()
            .add_message::<gun::Misfire>()
            .add_observer(spawn_player)
            .add_observer(avatar::dress)
            .add_observer(torch::hand_out)
            .add_observer(head::keep_looking_the_same_way)
            .add_observer(fly::turn_velocity)
            .add_systems(
                RunFixedMainLoop,
                (
                    script::press.run_if(is_playing),
                    gamepad::press_keys,
                    // The click that captures the mouse is no shot.
                    input::read_intent,
                    input::capture_mouse,
                    script::turn_and_advance.run_if(is_playing),
                    (gun::shoot, hands::handle, head::look_around, fly::fly, restart).chain(),
                )
                    .chain()
                    .in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
            )
            .add_systems(FixedUpdate, stride.before(walker::walk))
            .add_systems(
                PostUpdate,
                (head::aim, avatar::animate, avatar::place_camera, torch::hold)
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

/// What the player has under the crosshair.
#[derive(SystemParam)]
struct Gaze<'w, 's> {
    camera: Single<'w, 's, (Entity, &'static GlobalTransform), With<PlayerCamera>>,
    player: Query<'w, 's, Entity, With<Player>>,
}

#[derive(Component)]
struct PlayerCamera;

impl Gaze<'_, '_> {
    /// The line of sight, and a filter without the player's own body.
    fn ray(&self) -> (Ray3d, SpatialQueryFilter) {
        let (_, pose) = *self.camera;
        (
            Ray3d::new(pose.translation(), pose.forward()),
            SpatialQueryFilter::from_excluded_entities(self.player),
        )
    }
}

fn spawn_player(
    added: On<Add, Start>,
    (starts, players): (Query<&Start>, Query<(), With<Player>>),
    mut commands: Commands,
    options: Res<Options>,
    screen: Res<Screen>,
) {
    let (Ok(start), true) = (starts.get(added.entity), players.is_empty()) else { return };
    let camera = (
        PlayerCamera,
        SpatialListener::new(0.2),
        Camera3d::default(),
        start.projection.clone(),
        screen.0.clone(),
    );
    if options.fly || start.flying {
        commands.spawn((Player, camera));
    } else {
        let head = (Head::default(), camera, Transform::from_translation(walker::EYE));
        let mut body = commands.spawn((Player, Walker::default(), children![head]));
        // Headless frames fall on ticks, where easing would only add a tick of lag.
        body.insert_if(TransformInterpolation, || !options.headless);
    }
    commands.run_system_cached_with(put_player, start.eye);
}

fn stride(
    player: Single<(&mut Walker, &Transform), With<Player>>,
    head: Single<&Head>,
    mut intent: ResMut<input::Intent>,
) {
    let (mut walker, pose) = player.into_inner();
    walker.wish = head.heading() * intent.velocity * pose.scale.y;
    walker.jump = std::mem::take(&mut intent.jump);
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
        **head = Head::facing(eye.rotation, Quat::IDENTITY);
        *pose = Transform::from_translation(eye.translation - walker::EYE);
    }
    *velocity = default();
    commands.entity(player).insert(Teleported).remove::<TurnedGravity>();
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
