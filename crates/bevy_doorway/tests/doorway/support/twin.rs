//! Builds one scene twice: with real doorways, and with its rooms scattered and joined by portals.

use bevy::{camera::visibility::NoFrustumCulling, prelude::*};
use bevy_doorway::prelude::*;
use doorway_offscreen::Offscreen;
use image::RgbImage;

use super::{
    arbitrary_pose,
    studio::{Studio, percent_different, save},
    turned_round,
};

/// Channels may differ by this much before a pixel counts.
pub const TOLERANCE: u8 = 8;
/// The percentage of pixels that may differ in a still picture.
pub const STILL: f32 = 0.05;
/// The percentage of pixels that may differ in any frame of a crossing.
pub const MOVING: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Joined {
    ByDoorways,
    ByPortals,
    /// The control: the portals are there but lead nowhere.
    NotAtAll,
}

/// A scene under construction. It is described as if its doorways were real.
pub struct Site<'a> {
    pub world: &'a mut World,
    pub joined: Joined,
    /// Where a room is moved to. Set it before building.
    pub placement: Box<dyn Fn(usize) -> Transform>,
}

/// Marks all that a site spawns with its room.
#[derive(Component)]
struct Built(usize);

impl<'a> Site<'a> {
    /// Clears the world. Room 0 stays where it is; the others are scattered by `seed`.
    pub fn new(world: &'a mut World, joined: Joined, seed: u64) -> Self {
        let built: Vec<_> = world.query_filtered::<Entity, With<Built>>().iter(world).collect();
        built.into_iter().for_each(|entity| _ = world.try_despawn(entity));
        let placement = move |room: usize| {
            let plot =
                60.0 * UVec3::new(room as u32 % 2, room as u32 / 4, room as u32 / 2 % 2).as_vec3();
            let home = Transform::from_xyz(0.0, 0.0, super::house::LENGTH * room as f32);
            if room == 0 {
                Transform::IDENTITY
            } else {
                arbitrary_pose(seed * 100 + room as u64, plot) * home
            }
        };
        Self { world, joined, placement: Box::new(placement) }
    }

    pub fn is_real(&self) -> bool {
        self.joined == Joined::ByDoorways
    }

    pub fn place(&self, room: usize) -> Transform {
        if self.is_real() { Transform::IDENTITY } else { (self.placement)(room) }
    }

    pub fn spawn(
        &mut self,
        room: usize,
        pose: Transform,
        parts: impl Bundle,
    ) -> EntityWorldMut<'_> {
        let pose = self.place(room) * pose;
        self.world.spawn((parts, pose, Built(room)))
    }

    pub fn mesh(
        &mut self,
        room: usize,
        pose: Transform,
        mesh: impl Into<Mesh>,
        material: impl Into<StandardMaterial>,
    ) -> EntityWorldMut<'_> {
        let mesh = Mesh3d(self.world.add_asset(mesh));
        let material = MeshMaterial3d::<StandardMaterial>(self.world.add_asset(material));
        self.spawn(room, pose, (mesh, material))
    }

    pub fn block(
        &mut self,
        room: usize,
        centre: Vec3,
        size: Vec3,
        material: impl Into<StandardMaterial>,
    ) -> EntityWorldMut<'_> {
        self.mesh(room, Transform::from_translation(centre), Cuboid::from_size(size), material)
    }

    /// Something pure red that only the scattered rooms have, and that must never be seen. It is
    /// never culled, so only the cut at the plane can hide it.
    pub fn decoy(&mut self, room: usize, centre: Vec3, size: Vec3) {
        if !self.is_real() {
            let red = StandardMaterial {
                unlit: true,
                cull_mode: None,
                ..Color::srgb(1.0, 0.0, 0.0).into()
            };
            self.block(room, centre, size, red)
                .insert((NoFrustumCulling, bevy::light::NotShadowCaster));
        }
    }

    /// Takes a room's meshes out of all lighting, so that only the other rooms' is compared.
    pub fn leave_unlit(&mut self, room: usize) {
        let mut meshes = self.world.query::<(Entity, &Built, &MeshMaterial3d<StandardMaterial>)>();
        let in_room = meshes.iter(self.world).filter(|(_, built, _)| built.0 == room);
        for (entity, material) in
            in_room.map(|(entity, _, material)| (entity, material.id())).collect::<Vec<_>>()
        {
            self.world.entity_mut(entity).insert(bevy::light::NotShadowCaster);
            self.world
                .resource_mut::<Assets<StandardMaterial>>()
                .get_mut(material)
                .unwrap()
                .unlit = true;
        }
    }

    /// A doorway whose front faces into room `from`. Returns the portals that stand for it.
    pub fn doorway(
        &mut self,
        [from, to]: [usize; 2],
        pose: Transform,
        shape: &Portal,
    ) -> Option<[Entity; 2]> {
        if self.is_real() {
            return None;
        }
        let entry = self.spawn(from, pose, shape.clone()).id();
        let exit = self.spawn(to, turned_round(pose), shape.clone()).id();
        if self.joined == Joined::ByPortals {
            self.world.entity_mut(entry).link_portal(exit);
        }
        Some([entry, exit])
    }
}

/// Compares what `film` shoots in the two worlds, frame by frame, and checks with the control that
/// the comparison can fail. The camera starts at the origin of room 0.
#[track_caller]
pub fn assert_twin_films(
    studio: &mut Studio,
    seed: u64,
    max_percent: f32,
    build: impl Fn(&mut Site),
    film: impl Fn(&mut Studio) -> Vec<RgbImage>,
) {
    let [real, portals, control] =
        [Joined::ByDoorways, Joined::ByPortals, Joined::NotAtAll].map(|joined| {
            build(&mut Site::new(studio.world_mut(), joined, seed));
            studio.new_camera(Transform::IDENTITY);
            film(studio)
        });
    let differences = |film: &[RgbImage]| -> Vec<f32> {
        real.iter()
            .zip(film)
            .map(|(real, other)| percent_different(real, other, TOLERANCE))
            .collect()
    };
    let (frame, worst) =
        differences(&portals).into_iter().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
    let sheet = save(&format!("seed{seed}"), &[&real[frame], &portals[frame], &control[frame]]);
    println!("seed {seed}: {worst:.4} % of pixels differ at worst, in frame {frame}");
    assert!(
        worst <= max_percent,
        "{worst} % of frame {frame} differs; real, portal and control: {sheet}"
    );
    let control = differences(&control).into_iter().fold(0.0, f32::max);
    assert!(control > 10.0 * max_percent, "only {control} % differs without the link: {sheet}");
}

/// The same for still pictures from room 0. After the first, each pose gets just one frame.
#[track_caller]
pub fn assert_twin_stills(
    studio: &mut Studio,
    seed: u64,
    build: impl Fn(&mut Site),
    camera: impl Bundle + Clone,
    poses: &[Transform],
) {
    assert_twin_films(studio, seed, STILL, build, |studio| {
        studio.camera().insert((camera.clone(), poses[0]));
        studio.warm_up();
        let mut shoot = |pose: &Transform| {
            studio.camera().insert(*pose);
            studio.shoot()
        };
        poses.iter().map(&mut shoot).collect()
    });
}
