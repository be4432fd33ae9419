//! Does anything to everything, with the renderer on.

use std::sync::Arc;

use avian3d::prelude::*;
use bevy::{
    camera::{Hdr, RenderTarget},
    core_pipeline::prepass::DepthPrepass,
    ecs::{entity_disabling::Disabled, resource::IsResource, system::RunSystemOnce},
    image::ToExtents,
    prelude::*,
    render::{RenderApp, RenderPlugin, settings::RenderCreation},
};
use bevy_doorway::{audio::SoundPaths, debug::PortalDebugPlugin, prelude::*};
use bevy_landmass::{NavMeshHandle, prelude::*};
use doorway_offscreen::Offscreen;

use super::Dice;
use crate::support::{crossings, studio::Studio, yard::fixed};

/// Of each kind.
const MOST: usize = 10;
const PORTALS: usize = 0;
const CAMERAS: usize = 1;
const LIGHTS: usize = 2;
const TRAVELERS: usize = 3;
const BODIES: usize = 4;

struct Monkey {
    studio: Studio,
    dice: Dice,
    kinds: [Vec<Entity>; 5],
    looks: (Mesh3d, MeshMaterial3d<StandardMaterial>),
    archipelago: Entity,
    views: usize,
}

impl Monkey {
    fn new(render_creation: RenderCreation, seed: u64) -> Self {
        let bevy = doorway_offscreen::plugins().set(RenderPlugin { render_creation, ..default() });
        let mut studio = Studio::on(bevy, |app| {
            _ = app.add_plugins((
                PhysicsPlugins::default(),
                Landmass3dPlugin::default(),
                PortalDebugPlugin,
            ))
        });
        let world = studio.world_mut();
        world.insert_resource(bevy::light::DirectionalLightShadowMap { size: 256 });
        world.insert_resource(bevy::light::PointLightShadowMap { size: 64 });
        let looks = (
            Mesh3d(world.add_asset(Cuboid::default())),
            MeshMaterial3d(world.add_asset(Color::WHITE)),
        );
        world.spawn(fixed([0.0, -0.5, 0.0], [30.0, 1.0, 30.0]));
        let vertices = [[-9.0, -9.0], [9.0, -9.0], [9.0, 9.0], [-9.0, 9.0]]
            .map(|[x, z]| Vec3::new(x, 0.0, z))
            .into();
        let floor = NavigationMesh3d {
            vertices,
            polygons: vec![vec![0, 1, 2, 3]],
            polygon_type_indices: vec![0],
            height_mesh: None,
        };
        let nav_mesh = NavMeshHandle(
            world.add_asset(NavMesh3d { nav_mesh: Arc::new(floor.validate().unwrap()) }),
        );
        let archipelago =
            world.spawn(Archipelago3d::new(ArchipelagoOptions::from_agent_radius(0.3))).id();
        world.spawn(Island3dBundle {
            island: Island,
            archipelago_ref: ArchipelagoRef3d::new(archipelago),
            nav_mesh,
        });
        studio.add_systems(FixedUpdate, |mut agents: Query<(&Navigator, &mut Transform)>| {
            agents
                .iter_mut()
                .for_each(|(navigator, mut pose)| pose.translation += navigator.velocity() / 64.0)
        });
        Self {
            studio,
            dice: Dice(fastrand::Rng::with_seed(seed)),
            kinds: default(),
            looks,
            archipelago,
            views: 0,
        }
    }

    fn any(&mut self, kind: usize) -> Option<Entity> {
        self.kinds[kind].retain(|&entity| self.studio.world().get_entity(entity).is_ok());
        self.dice.0.choice(&self.kinds[kind]).copied()
    }

    /// Often it faces a portal. Avian cannot take a body that is not finite, with or without portals.
    fn pose(&mut self, kind: usize) -> Transform {
        let passages = self.studio.world().resource::<Portals>().passages();
        let entry = self.dice.0.choice(passages).map(|passage| passage.entry_opening());
        let before = entry.filter(|entry| {
            kind != PORTALS && entry.centre().length() < 20.0 && self.dice.0.u8(..3) > 0
        });
        match (before, kind) {
            (Some(entry), _) => {
                Transform::from_translation(entry.centre() + entry.normal() * self.dice.tame(1.5))
                    .with_rotation(entry.rotation())
            }
            (_, BODIES) => self.dice.pose(Dice::tame).with_scale(Vec3::ONE),
            _ => self.dice.pose(Dice::wild),
        }
    }

    fn spawn(&mut self, kind: usize) {
        let (pose, exit, target) =
            (self.pose(kind), self.any(PORTALS), RenderTarget::from(self.studio.target.clone()));
        let (dice, looks) = (&mut self.dice, self.looks.clone());
        let mut entity = self.studio.world_mut().spawn(pose);
        let (shadow_maps_enabled, intensity, range) =
            (dice.0.bool(), dice.wild(1e6).abs(), dice.wild(20.0).abs());
        _ = match (kind, dice.0.u8(..6)) {
            (PORTALS, 0) => entity.insert((dice.shape(), Mirror)),
            (PORTALS, choice) => {
                let look = PortalLook {
                    rim: Some(looks.1.0.clone()),
                    closed: Some(looks.1.0),
                    ..default()
                };
                entity.insert((dice.shape(), if choice == 1 { look } else { default() }));
                exit.into_iter().fold(&mut entity, |entity, exit| entity.link_portal(exit))
            }
            (CAMERAS, choice) => {
                entity.insert((
                    Camera3d::default(),
                    Camera { order: dice.0.isize(0..), ..default() },
                    target,
                    Traveler,
                ));
                match choice {
                    0 => entity.insert(DepthPrepass),
                    1 => entity.insert(Hdr),
                    2 => entity.insert((Msaa::Off, SpatialListener::default())),
                    _ => &mut entity,
                }
            }
            (LIGHTS, 0) => entity.insert(DirectionalLight { shadow_maps_enabled, ..default() }),
            (LIGHTS, 1 | 2) => {
                entity.insert(SpotLight { shadow_maps_enabled, intensity, range, ..default() })
            }
            (LIGHTS, _) => {
                entity.insert(PointLight { shadow_maps_enabled, intensity, range, ..default() })
            }
            (TRAVELERS, 0..3) => {
                let settings = AgentSettings { radius: 0.3, desired_speed: 6.0, max_speed: 8.0 };
                let agent = Agent3dBundle {
                    agent: default(),
                    settings,
                    archipelago_ref: ArchipelagoRef3d::new(self.archipelago),
                };
                let target = AgentTarget3d::Point(dice.vector(Dice::wild, 8.0).with_y(0.0));
                entity.insert((
                    agent,
                    Navigator::default(),
                    target,
                    pose.with_translation(pose.translation.with_y(0.0)),
                ))
            }
            (TRAVELERS, _) => entity.insert((looks, Traveler, SoundPaths::default())),
            (_, 0) => entity.insert((looks, RigidBody::Static, dice.collider())),
            (_, 1) => entity.insert((
                looks,
                RigidBody::Kinematic,
                dice.collider(),
                Clearance::default(),
                LinearVelocity(dice.vector(Dice::tame, 2.0)),
            )),
            _ => entity.insert((
                looks,
                RigidBody::Dynamic,
                dice.collider(),
                LinearVelocity(pose.forward() * 8.0 + dice.vector(Dice::tame, 3.0)),
            )),
        };
        self.kinds[kind].push(entity.id());
    }

    fn step(&mut self) {
        let kind = self.dice.0.usize(..5);
        let (chosen, portal, other, pose) =
            (self.any(kind), self.any(PORTALS), self.any(PORTALS), self.pose(kind));
        let (is_full, roll) = (
            self.kinds[kind].len() >= if kind == CAMERAS { 2 } else { MOST },
            self.dice.0.u8(..20),
        );
        let (dice, target) = (&mut self.dice, self.studio.target.clone());
        let world = self.studio.world_mut();
        match (roll, chosen, portal.zip(other)) {
            (0..6, ..) if !is_full => self.spawn(kind),
            (0..8, Some(chosen), _) => _ = world.despawn(chosen),
            (8..11, Some(chosen), _) => _ = world.entity_mut(chosen).insert(pose),
            (11, _, Some((portal, other))) => _ = world.entity_mut(portal).link_portal(other),
            (12, Some(chosen), Some((portal, _))) => {
                _ = world.entity_mut(portal).insert(LeadsTo(chosen))
            }
            (13, _, Some((portal, _))) => _ = world.entity_mut(portal).insert(dice.shape()),
            (14, Some(chosen), Some((portal, _))) if kind != PORTALS => {
                _ = world.entity_mut(portal).insert(ChildOf(chosen))
            }
            (15, _, Some((portal, _))) => _ = world.entity_mut(portal).insert(Closing),
            (16, ..) => world
                .resource_mut::<Assets<Image>>()
                .get_mut(&target)
                .unwrap()
                .resize(UVec2::new(dice.0.u32(1..96), dice.0.u32(1..64)).to_extents()),
            (17, ..) => world
                .insert_resource([PortalQuality::LOW, PortalQuality::MEDIUM][dice.0.usize(..2)]),
            _ => world
                .run_system_once_with(ask, (dice.vector(Dice::tame, 5.0), dice.shape()))
                .unwrap(),
        }
        self.studio.frame();
        assert!(self.studio.should_exit().is_none(), "the renderer failed; see the log");
        let world = self.studio.world_mut();
        self.views +=
            world.query::<&PortalViews>().iter(world).map(PortalViews::count).sum::<usize>();
    }

    /// Despawns all, waits for pools to drain, and counts entities in both worlds and assets.
    fn tidy_up(&mut self) -> [usize; 4] {
        self.kinds
            .concat()
            .into_iter()
            .for_each(|entity| _ = self.studio.world_mut().try_despawn(entity));
        (0..140).for_each(|_| self.studio.frame());
        let entities = |world: &mut World| {
            world.query_filtered::<(), (Allow<Disabled>, Without<IsResource>, Without<bevy::ecs::system::SystemIdMarker>)>().iter(world).count()
        };
        let render = entities(self.studio.sub_app_mut(RenderApp).world_mut());
        let world = self.studio.world_mut();
        [
            entities(world),
            render,
            world.resource::<Assets<Mesh>>().len(),
            world.resource::<Assets<StandardMaterial>>().len(),
        ]
    }
}

fn ask(In((from, shape)): In<(Vec3, Portal)>, space: PortalSpatialQuery, placer: PortalPlacer) {
    let (direction, filter) = (Dir3::new(Vec3::Y - from).unwrap(), default());
    space
        .cast_ray(from, direction, 50.0, true, &filter)
        .hit
        .map(|hit| placer.place(&hit, &shape, None));
    space.cast_shape(
        &Collider::sphere(0.2),
        from,
        default(),
        direction,
        &ShapeCastConfig::from_max_distance(20.0),
        &filter,
    );
    space.within_radius(from, 4.0, &filter);
}

fn play(device: RenderCreation, seed: u64, steps: usize) {
    let mut monkey = Monkey::new(device, seed);
    let start = monkey.tidy_up();
    (0..steps).for_each(|_| monkey.step());
    let crossings = crossings(&monkey.studio).len();
    println!("{} views and {crossings} crossings", monkey.views);
    assert!(monkey.views > steps / 10 && crossings > 0);
    assert_eq!(monkey.tidy_up(), start);
}

#[test]
fn a_short_while_on_the_graphics_adapter() {
    play(default(), 1, 300);
}

#[test]
fn a_while_with_validation_alone() {
    play(doorway_offscreen::device_that_draws_nothing(), 2, 2500);
}

#[test]
#[ignore = "takes minutes"]
fn twenty_thousand_steps() {
    play(doorway_offscreen::device_that_draws_nothing(), 3, 20_000);
}
