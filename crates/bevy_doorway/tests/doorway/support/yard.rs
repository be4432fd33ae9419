//! Physics twins. A doorway 2 m square stands on one unbroken floor at the origin. With portals,
//! all beyond it (at negative Z) is somewhere else, and both portals are on uncut walls.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_doorway::prelude::*;

use super::{crossings, pair, server, turned_round, twin::Joined};

pub const DOORWAY: Transform = Transform::from_xyz(0.0, 1.0, 0.0);

#[derive(Deref, DerefMut)]
pub struct Yard {
    #[deref]
    pub app: App,
    /// Where the far side has been moved to.
    pub far: Transform,
    pub portals: [Entity; 2],
}

/// An app with Avian and no renderer.
pub fn physics(plugins: impl FnOnce(&mut App)) -> App {
    let mut app = server(|app| {
        app.add_plugins((
            AssetPlugin::default(),
            bevy::world_serialization::WorldSerializationPlugin,
            PhysicsPlugins::default(),
        ));
        app.init_asset::<Mesh>();
        plugins(app);
    });
    // The first frame takes no time.
    app.update();
    app
}

pub fn run(app: &mut App, ticks: usize) {
    (0..ticks).for_each(|_| app.update());
}

pub fn fixed(centre: [f32; 3], size: [f32; 3]) -> (Transform, RigidBody, Collider) {
    (
        Transform::from_translation(centre.into()),
        RigidBody::Static,
        Collider::cuboid(size[0], size[1], size[2]),
    )
}

pub fn cube(side: f32) -> Collider {
    Collider::cuboid(side, side, side)
}

pub fn facing_up(centre: Vec3) -> Transform {
    Transform::from_translation(centre).looking_to(Vec3::NEG_Y, Vec3::NEG_Z)
}

pub fn position(app: &App, body: Entity) -> Vec3 {
    app.world().get::<Position>(body).unwrap().0
}

pub fn velocity(app: &App, body: Entity) -> Vec3 {
    app.world().get::<LinearVelocity>(body).unwrap().0
}

pub fn throw(app: &mut App, shape: Collider, from: Vec3, velocity: Vec3) -> Entity {
    app.world_mut()
        .spawn((
            RigidBody::Dynamic,
            shape,
            Transform::from_translation(from),
            LinearVelocity(velocity),
        ))
        .id()
}

impl Yard {
    pub fn new(joined: Joined, seed: u64) -> Self {
        let mut yard = Self::without_walls(joined, seed, |_| {});
        if joined != Joined::ByDoorways {
            yard.add_walls();
        }
        yard
    }

    pub fn without_walls(joined: Joined, seed: u64, plugins: impl FnOnce(&mut App)) -> Self {
        let mut app = physics(plugins);
        let world = app.world_mut();
        if joined == Joined::ByDoorways {
            world.spawn(fixed([0.0, -0.5, 0.0], [40.0, 1.0, 40.0]));
            return Self { app, far: default(), portals: [Entity::PLACEHOLDER; 2] };
        }
        let turn = Quat::from_rotation_y(fastrand::Rng::with_seed(seed).f32() * 6.0);
        let far = Transform::from_xyz(70.0, 5.0, -10.0).with_rotation(turn);
        // One floor ends at its portal, and the other runs on behind it.
        let overhang = [[0.0, 1.0], [1.0, 0.0]][seed as usize % 2];
        for (side, overhang) in [Transform::IDENTITY, turned_round(far)].into_iter().zip(overhang) {
            let (pose, body, shape) = fixed([0.0, -0.5, 10.0 - overhang], [40.0, 1.0, 20.0]);
            world.spawn((side * pose, body, shape));
        }
        let portals = pair(world, DOORWAY, far * turned_round(DOORWAY));
        if joined == Joined::NotAtAll {
            world.entity_mut(portals[0]).unlink_portal();
        }
        Self { app, far, portals }
    }

    pub fn add_walls(&mut self) -> [Entity; 2] {
        [Transform::IDENTITY, turned_round(self.far)].map(|side| {
            let (pose, body, shape) = fixed([0.0, 2.0, -0.1], [12.0, 4.0, 0.2]);
            self.world_mut().spawn((side * pose, body, shape)).id()
        })
    }

    /// Spawns something where it would stand by a real doorway.
    pub fn put(
        &mut self,
        (pose, body, shape): (Transform, RigidBody, Collider),
        velocity: Vec3,
    ) -> Entity {
        let side = if pose.translation.z < 0.0 { self.far } else { Transform::IDENTITY };
        self.world_mut()
            .spawn((side * pose, body, shape, LinearVelocity(side.rotation * velocity)))
            .id()
    }

    pub fn throw(&mut self, shape: Collider, from: [f32; 3], velocity: [f32; 3]) -> Entity {
        self.put(
            (Transform::from_translation(from.into()), RigidBody::Dynamic, shape),
            velocity.into(),
        )
    }

    /// Where a body would be by a real doorway.
    pub fn pose(&self, body: Entity) -> Transform {
        let pose = Transform::from_translation(position(self, body))
            .with_rotation(self.world().get::<Rotation>(body).unwrap().0);
        match pose.translation.x > 35.0 {
            true => GlobalTransform::from(pose).reparented_to(&self.far.into()),
            false => pose,
        }
    }

    pub fn place(&self, body: Entity) -> Vec3 {
        self.pose(body).translation
    }

    pub fn crossings(&self) -> usize {
        crossings(self).len()
    }
}

/// Compares the paths of the bodies that `build` returns, over two seconds.
#[track_caller]
pub fn assert_twin_paths(tolerance: f32, build: impl Fn(&mut Yard) -> Vec<Entity>) {
    let paths = |joined, seed| {
        let mut yard = Yard::new(joined, seed);
        let bodies = build(&mut yard);
        let mut path = Vec::new();
        for _ in 0..128 {
            yard.update();
            // A point off the centre shows a wrong rotation too.
            path.extend(
                bodies
                    .iter()
                    .flat_map(|&body| [yard.place(body), yard.pose(body) * Vec3::splat(0.1)]),
            );
        }
        path
    };
    let real = paths(Joined::ByDoorways, 0);
    let gap = |path: Vec<Vec3>| {
        real.iter().zip(path).map(|(real, other)| real.distance(other)).fold(0.0, f32::max)
    };
    for seed in 0..4 {
        let gap = gap(paths(Joined::ByPortals, seed));
        println!("seed {seed}: the paths are {:.1} mm apart at most", gap * 1e3);
        assert!(gap <= tolerance, "the paths are {gap} m apart with seed {seed}");
    }
    assert!(
        gap(paths(Joined::NotAtAll, 0)) > 2.0 * tolerance,
        "the paths are the same without the link"
    );
}
