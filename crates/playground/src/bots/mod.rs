//! Bots: walkers that landmass and Doorway steer.

mod bake;
pub mod guard;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_doorway::prelude::*;
use bevy_landmass::{PointSampleDistance3d, prelude::*};

pub use bake::{Baking, bake, scaled};

use crate::{
    level::paint::{Paint, SLATE},
    player::Player,
    trace::Traced,
    walker::{self, Walker},
};

/// Metres a second.
const SPEED: f32 = 3.0;
/// Radians a second.
const TURN_SPEED: f32 = 9.0;

pub struct BotPlugin;

impl Plugin for BotPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((
            Landmass3dPlugin::default(),
            bevy_rerecast::NavmeshPlugins::default(),
            avian_rerecast::AvianBackendPlugin::default(),
            landmass_rerecast::LandmassRerecastPlugin::default(),
        ))
        .add_message::<guard::Shot>()
        .add_observer(bake::note_baked)
        .add_observer(enlist)
        .add_observer(make_way_for_player)
        .add_systems(FixedUpdate, (guard::watch, drive, report_lost).chain().before(walker::walk));

        let mut options = ArchipelagoOptions::from_agent_radius(walker::RADIUS);
        // A walker's origin is its middle.
        options.point_sample_distance = PointSampleDistance3d {
            distance_below: walker::HEIGHT,
            ..options.point_sample_distance
        };
        app.world_mut().spawn(Archipelago3d::new(options));
    }
}

/// Spawn it with its middle at [`walker::MIDDLE`] above the floor.
#[derive(Component)]
#[require(Walker, Traced, Visibility, Navigator::new(walker::HEIGHT))]
pub struct Bot {
    pub colour: Color,
    /// The way to face, if not the way that it walks.
    pub gaze: Option<Vec3>,
}

fn enlist(
    added: On<Add, Bot>,
    mut commands: Commands,
    bots: Query<&Bot>,
    archipelago: Single<Entity, With<Archipelago3d>>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    options: Res<crate::options::Options>,
) -> Result {
    let colour = bots.get(added.entity)?.colour;
    let mut part = |mesh: Mesh, paint: Paint, at: Vec3| {
        (
            Mesh3d(meshes.add(mesh)),
            MeshMaterial3d(materials.add(paint.material(&default()))),
            Transform::from_translation(at),
        )
    };
    let trunk = Capsule3d::new(walker::RADIUS, walker::HEIGHT - 2.0 * walker::RADIUS);
    commands
        .entity(added.entity)
        .insert((
            Agent3dBundle {
                agent: default(),
                settings: AgentSettings {
                    radius: walker::RADIUS,
                    desired_speed: SPEED,
                    max_speed: SPEED,
                },
                archipelago_ref: ArchipelagoRef3d::new(*archipelago),
            },
            children![
                part(trunk.into(), Paint::Polished(colour), Vec3::ZERO),
                part(
                    Cuboid::new(0.4, 0.1, 0.2).into(),
                    Paint::Glowing(Color::WHITE),
                    Vec3::new(0.0, 0.55, -0.21)
                ),
                part(
                    Cuboid::new(0.09, 0.09, 0.5).into(),
                    Paint::Plain(SLATE),
                    Vec3::new(0.22, 0.2, -0.3)
                ),
            ],
        ))
        .insert_if(TransformInterpolation, || !options.headless);
    Ok(())
}

fn make_way_for_player(
    added: On<Add, Player>,
    mut commands: Commands,
    archipelago: Single<Entity, With<Archipelago3d>>,
) {
    commands.entity(added.entity).insert(Character3dBundle {
        character: default(),
        settings: CharacterSettings { radius: walker::RADIUS },
        archipelago_ref: ArchipelagoRef3d::new(*archipelago),
    });
}

fn report_lost(
    bots: Query<(Entity, &Name, &AgentState), Without<guard::Guard>>,
    mut reported: Local<bevy::ecs::entity::EntityHashSet>,
) {
    for (bot, name, &state) in &bots {
        if matches!(state, AgentState::NoPath | AgentState::TargetNotOnNavMesh)
            && reported.insert(bot)
        {
            warn!("bot {:?} has no way to its goal", name.as_str());
        }
    }
}

fn drive(
    mut bots: Query<(&Bot, &Navigator, &mut Walker, &mut Transform)>,
    mut movers: Query<(&LinearVelocity, &mut Velocity3d)>,
    time: Res<Time>,
) {
    for (bot, navigator, mut walker, mut pose) in &mut bots {
        walker.wish = navigator.velocity();
        walker.brakes_in_air = true;
        if let Ok(facing) = Dir3::new(bot.gaze.unwrap_or(walker.wish).with_y(0.0)) {
            let facing = Transform::default().looking_to(facing, Vec3::Y).rotation;
            pose.rotation = pose.rotation.rotate_towards(facing, TURN_SPEED * time.delta_secs());
        }
    }
    for (velocity, mut known) in &mut movers {
        known.velocity = velocity.0;
    }
}
