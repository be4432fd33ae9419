mod cases;
mod twins;

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_doorway::prelude::*;
use bevy_landmass::prelude::*;
use bevy_rerecast::prelude::*;

use crate::support::yard::{fixed, physics};

const RADIUS: f32 = 0.3;
const HEIGHT: f32 = 1.7;
const SPEED: f32 = 3.0;
const TICK: f32 = 1.0 / 64.0;
const DOOR: Portal = Portal::rectangle(1.6, 2.4);

/// Agents with their origins at their feet, which go just where they want to.
#[derive(Deref, DerefMut)]
struct Town {
    #[deref]
    app: App,
    archipelago: Entity,
}

impl Town {
    fn new() -> Self {
        let mut app = physics(|app| {
            app.add_plugins((
                Landmass3dPlugin::default(),
                NavmeshPlugins::default(),
                avian_rerecast::AvianBackendPlugin::default(),
                landmass_rerecast::LandmassRerecastPlugin::default(),
            ))
            .add_systems(FixedUpdate, walk);
        });
        let archipelago = app
            .world_mut()
            .spawn(Archipelago3d::new(ArchipelagoOptions::from_agent_radius(RADIUS)))
            .id();
        Self { app, archipelago }
    }

    fn block(&mut self, site: Transform, centre: [f32; 3], size: [f32; 3]) {
        let (pose, body, shape) = fixed(centre, size);
        self.world_mut().spawn((site * pose, body, shape));
    }

    /// A floor round an origin, with uncut walls.
    fn room(&mut self, site: Transform, half: f32) {
        self.block(site, [0.0, -0.1, 0.0], [2.0 * half, 0.2, 2.0 * half]);
        for side in [-half - 0.1, half + 0.1] {
            self.block(site, [side, 1.5, 0.0], [0.2, 3.0, 2.0 * half]);
            self.block(site, [0.0, 1.5, side], [2.0 * half, 3.0, 0.2]);
        }
    }

    /// A door that stands on the floor. Unturned, it faces +Z.
    fn door(&mut self, foot: Vec3, quarter_turns: f32) -> Entity {
        let pose = Transform::from_translation(foot + Vec3::Y * 1.2)
            .with_rotation(Quat::from_rotation_y(quarter_turns * std::f32::consts::FRAC_PI_2));
        self.world_mut().spawn((DOOR, pose)).id()
    }

    fn link(&mut self, a: Entity, b: Entity) {
        self.world_mut().entity_mut(a).link_portal(b);
    }

    fn bake(&mut self, cells_in_radius: f32) {
        self.ticks(2);
        let settings = NavmeshSettings {
            cell_size_fraction: cells_in_radius,
            ..NavmeshSettings::from_agent_3d(RADIUS, HEIGHT)
        };
        let bake = move |mut generator: NavmeshGenerator| generator.generate(settings.clone());
        let nav_mesh =
            landmass_rerecast::NavMeshHandle3d(self.world_mut().run_system_once(bake).unwrap());
        let archipelago_ref = ArchipelagoRef3d::new(self.archipelago);
        self.world_mut().spawn(landmass_rerecast::Island3dBundle {
            island: Island,
            archipelago_ref,
            nav_mesh,
        });
        while self.world().resource::<Assets<NavMesh3d>>().is_empty() {
            self.update();
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        // Nothing here needs physics but the baking, and each tick of it takes long.
        self.world_mut()
            .resource_mut::<Schedules>()
            .insert(Schedule::new(avian3d::schedule::PhysicsSchedule));
        for (_, schedule) in self.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(bevy::ecs::schedule::SingleThreadedExecutor::new());
        }
    }

    fn agent(&mut self, from: Vec3, to: Vec3) -> Entity {
        let settings = AgentSettings { radius: RADIUS, desired_speed: SPEED, max_speed: SPEED };
        let agent = Agent3dBundle {
            agent: default(),
            settings,
            archipelago_ref: ArchipelagoRef3d::new(self.archipelago),
        };
        self.world_mut()
            .spawn((
                agent,
                Navigator::new(HEIGHT),
                AgentTarget3d::Point(to),
                Transform::from_translation(from),
            ))
            .id()
    }

    fn ticks(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| self.update());
    }

    fn state(&self, agent: Entity) -> AgentState {
        *self.world().get(agent).unwrap()
    }

    fn position(&self, agent: Entity) -> Vec3 {
        self.world().get::<Transform>(agent).unwrap().translation
    }

    fn velocity(&self, agent: Entity) -> Vec3 {
        self.world().get::<Velocity3d>(agent).unwrap().velocity
    }

    /// The portals on an agent's way.
    fn portals_ahead(&self, agent: Entity) -> Vec<Entity> {
        use bevy_doorway::geometry::StepKind::*;
        let steps = self
            .world()
            .get::<Navigator>(agent)
            .unwrap()
            .way()
            .into_iter()
            .flat_map(|way| way.steps());
        steps
            .filter_map(|step| {
                if let Gate { entry, .. } | Drop(entry) = step.kind { Some(entry) } else { None }
            })
            .collect()
    }

    /// Runs until an agent has arrived, and returns its velocity in each tick on the way.
    #[track_caller]
    fn arrive(&mut self, agent: Entity) -> Vec<Vec3> {
        let mut velocities = Vec::new();
        for _ in 0..2000 {
            self.update();
            if self.state(agent) == AgentState::ReachedTarget {
                return velocities;
            }
            velocities.extend(
                Some(self.velocity(agent))
                    .filter(|&velocity| velocity != Vec3::ZERO || !velocities.is_empty()),
            );
        }
        panic!(
            "it is {:?} at {}: {:?}",
            self.state(agent),
            self.position(agent),
            self.world().get::<Navigator>(agent)
        );
    }

    #[track_caller]
    fn distance_walked(&mut self, from: Vec3, to: Vec3) -> f32 {
        let agent = self.agent(from, to);
        let walked: f32 = self.arrive(agent).iter().map(|velocity| velocity.length() * TICK).sum();
        let left = self.position(agent).xz().distance(to.xz());
        self.world_mut().despawn(agent);
        walked + left
    }
}

fn walk(mut agents: Query<(&Navigator, &mut Transform, &mut Velocity3d)>) {
    for (navigator, mut pose, mut velocity) in &mut agents {
        velocity.velocity = navigator.velocity();
        pose.translation += navigator.velocity() * TICK;
    }
}
