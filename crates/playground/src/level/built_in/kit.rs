//! Building blocks for the built-in levels.

use std::f32::consts::FRAC_PI_2;

use avian3d::prelude::*;
use bevy::{
    light::{CascadeShadowConfigBuilder, NotShadowCaster},
    prelude::*,
};
use bevy_doorway::prelude::*;

use crate::level::paint::{self, LAMPLIGHT, Paint, SLATE};
use crate::{level::Stroll, trace::Traced};

pub const DOOR: Vec2 = Vec2::new(2.0, 2.8);
/// The thickness of walls, floors and ceilings.
pub const SLAB: f32 = 0.4;
/// A doorway is this deep on each side of its portal, which keeps both sides' light off the seam.
const REVEAL: f32 = 0.5;

/// The way that sunlight goes.
pub const SUNBEAM: Vec3 = Vec3::new(-0.6, -1.0, -0.35);

/// Spawns things relative to an origin.
pub struct Kit<'w> {
    pub world: &'w mut World,
    pub origin: Transform,
    /// The gallery's door to the level being built, if it is built as a part of the gallery.
    pub gallery_door: Option<Entity>,
    tiles: Handle<Image>,
    takes_portals: bool,
    /// Keeps the ambient light off what is built.
    pub shade: Option<Handle<Image>>,
}

/// A pose on the floor, turned left by quarter turns. Unturned, it faces +Z.
pub fn at(x: f32, z: f32, quarter_turns: f32) -> Transform {
    Transform::from_xyz(x, 0.0, z).with_rotation(Quat::from_rotation_y(quarter_turns * FRAC_PI_2))
}

/// An eye at head height that looks level toward a point of the floor.
pub fn eye(from: Vec2, toward: Vec2) -> Transform {
    Transform::from_xyz(from.x, 1.6, from.y).looking_at(Vec3::new(toward.x, 1.6, toward.y), Vec3::Y)
}

impl<'w> Kit<'w> {
    pub fn new(world: &'w mut World) -> Self {
        Self {
            tiles: world.add_asset(paint::tiles()),
            world,
            origin: default(),
            gallery_door: None,
            takes_portals: true,
            shade: None,
        }
    }

    /// Builds with the origin moved.
    pub fn moved<T>(&mut self, by: Transform, build: impl FnOnce(&mut Self) -> T) -> T {
        let origin = self.origin;
        self.origin = origin * by;
        let built = build(self);
        self.origin = origin;
        built
    }

    /// Builds blocks that the gun cannot put a portal on.
    pub fn forbidding_portals(&mut self, build: impl FnOnce(&mut Self)) {
        self.takes_portals = false;
        build(self);
        self.takes_portals = true;
    }

    pub fn spawn(&mut self, pose: Transform, parts: impl Bundle) -> EntityWorldMut<'_> {
        self.world.spawn((self.origin * pose, parts))
    }

    /// Something to look at but not to touch.
    pub fn ornament(
        &mut self,
        pose: Transform,
        mesh: impl Into<Mesh>,
        paint: Paint,
    ) -> EntityWorldMut<'_> {
        let mesh = Mesh3d(self.world.add_asset(mesh));
        let material = StandardMaterial {
            occlusion_texture: self.shade.clone(),
            ..paint.material(&self.tiles)
        };
        let material = MeshMaterial3d::<StandardMaterial>(self.world.add_asset(material));
        self.spawn(pose, (mesh, material))
    }

    /// A solid box between two corners.
    pub fn block(&mut self, from: [f32; 3], to: [f32; 3], paint: Paint) -> EntityWorldMut<'_> {
        let (centre, size) =
            (Vec3::from(from).midpoint(to.into()), (Vec3::from(to) - Vec3::from(from)).abs());
        let takes_portals = self.takes_portals;
        let mut block =
            self.ornament(Transform::from_translation(centre), tiled_box(centre, size), paint);
        block.insert((RigidBody::Static, Collider::cuboid(size.x, size.y, size.z)));
        if !takes_portals {
            block.insert(NoPortals);
        }
        block
    }

    /// A dynamic body.
    pub fn prop<S: Into<Mesh> + IntoCollider<Collider>>(
        &mut self,
        name: &str,
        pose: Transform,
        shape: S,
        paint: Paint,
    ) -> Entity {
        let body = (
            RigidBody::Dynamic,
            shape.collider(),
            TransformInterpolation,
            Traced,
            Name::new(name.to_owned()),
        );
        self.ornament(pose, shape, paint).insert(body).id()
    }

    /// An oval portal on a surface, with a glowing outline.
    pub fn oval(&mut self, name: &str, pose: Transform, size: Vec2, colour: Color) -> Entity {
        let look = self.look(colour);
        self.spawn(pose, (Portal::Ellipse { size }, look, Name::new(name.to_owned()))).id()
    }

    /// A glowing rim, and a dimmer iris.
    pub fn look(&mut self, colour: Color) -> PortalLook {
        paint::glowing_look(colour, |paint| self.world.add_asset(paint.material(&self.tiles)))
    }

    /// A floor at `y = bottom`, a ceiling and four walls, with the entrance at `y = 0` in the one at +Z.
    pub fn hall(&mut self, half: Vec2, [bottom, top]: [f32; 2], walls: Color) {
        let outer = half + SLAB;
        self.block(
            [-outer.x, bottom - SLAB, -outer.y],
            [outer.x, bottom, outer.y],
            Paint::Tiled(paint::STONE),
        );
        self.block([-outer.x, top, -outer.y], [outer.x, top + SLAB, outer.y], Paint::Plain(walls));
        let walls = Paint::Tiled(walls);
        for side in [-1.0, 1.0] {
            self.block([side * half.x, bottom, -outer.y], [side * outer.x, top, outer.y], walls);
        }
        self.block([-half.x, bottom, -outer.y], [half.x, top, -half.y], walls);
        self.moved(at(0.0, half.y, 2.0), |kit| kit.entrance_wall([-half.x, half.x], top, walls));
    }

    /// A wall along X whose face is at `z = 0`, looking along +Z.
    pub fn wall(&mut self, [left, right]: [f32; 2], height: f32, paint: Paint) {
        self.block([left, 0.0, -SLAB], [right, height, 0.0], paint);
        self.block([left, 0.0, 0.0], [right, 0.15, 0.03], Paint::Plain(SLATE));
    }

    /// The same with a doorway at `x = 0`. Returns the portal in it.
    pub fn wall_with_door(
        &mut self,
        [left, right]: [f32; 2],
        height: f32,
        paint: Paint,
        name: &str,
    ) -> Entity {
        let (half, frame, trim) = (DOOR.x / 2.0, 0.18, Paint::Plain(SLATE));
        self.wall([left, -half - frame], height, paint);
        self.wall([half + frame, right], height, paint);
        self.block([-half - frame, DOOR.y + frame, -SLAB], [half + frame, height, 0.0], paint);
        let back = -2.0 * REVEAL;
        for side in [-1.0, 1.0] {
            self.block(
                [side * half, 0.0, back],
                [side * (half + frame), DOOR.y + frame, 0.06],
                trim,
            );
        }
        self.block([-half, DOOR.y, back], [half, DOOR.y + frame, 0.06], trim);
        self.block([-half, -SLAB, back], [half, 0.002, 0.0], trim);
        self.portal(name, at(0.0, -REVEAL, 0.0), DOOR)
    }

    /// A wall that has the door back to the gallery, if there is a gallery.
    pub fn entrance_wall(&mut self, span: [f32; 2], height: f32, paint: Paint) {
        let Some(gallery_door) = self.gallery_door else { return self.wall(span, height, paint) };
        let door = self.wall_with_door(span, height, paint, "To the gallery");
        self.world.entity_mut(door).link_portal(gallery_door);
    }

    /// A rectangular portal that stands on the floor at `foot`.
    pub fn portal(&mut self, name: &str, foot: Transform, size: Vec2) -> Entity {
        let pose = foot * Transform::from_xyz(0.0, size.y / 2.0, 0.0);
        self.spawn(pose, (Portal::Rectangle { size }, Name::new(name.to_owned()))).id()
    }

    pub fn link(&mut self, a: Entity, b: Entity) {
        self.world.entity_mut(a).link_portal(b);
    }

    /// A glowing globe and its light, which casts no shadows.
    pub fn lamp(&mut self, position: Vec3, lumens: f32, range: f32) -> EntityWorldMut<'_> {
        let light =
            PointLight { color: LAMPLIGHT, intensity: lumens, range, radius: 0.12, ..default() };
        let pose = Transform::from_translation(position);
        self.ornament(pose, Sphere::new(0.12), Paint::Glowing(LAMPLIGHT)).insert(NotShadowCaster);
        self.spawn(pose, light)
    }

    /// A tree in a planter.
    pub fn tree(&mut self, Vec2 { x, y: z }: Vec2) {
        self.block([x - 0.7, 0.0, z - 0.7], [x + 0.7, 0.5, z + 0.7], Paint::Plain(SLATE));
        self.ornament(
            Transform::from_xyz(x, 1.1, z),
            Cylinder::new(0.1, 1.4),
            Paint::Plain(paint::STONE),
        );
        self.ornament(Transform::from_xyz(x, 2.5, z), Sphere::new(1.0), Paint::Plain(paint::MOSS));
    }

    /// The one sun, which all levels share.
    pub fn sun(&mut self) {
        if self.world.query::<&DirectionalLight>().iter(self.world).next().is_none() {
            let sun = DirectionalLight {
                illuminance: 4200.0,
                color: LAMPLIGHT,
                shadow_maps_enabled: true,
                ..default()
            };
            let cascades =
                CascadeShadowConfigBuilder { num_cascades: 2, maximum_distance: 45.0, ..default() };
            self.world.spawn((
                Transform::default().looking_to(SUNBEAM, Vec3::Y),
                sun,
                cascades.build(),
            ));
        }
    }

    /// Adds a stretch to the tour, and returns where it begins.
    pub fn stroll(&mut self, from: Transform, speed: f32, turn: f32) -> Transform {
        self.world.spawn(Stroll { from: self.origin * from, speed, turn });
        from
    }
}

/// A box whose texture coordinates are metres, so that tiles run on from one box to the next.
fn tiled_box(centre: Vec3, size: Vec3) -> Mesh {
    let mesh = Mesh::from(Cuboid::from_size(size));
    let [positions, normals] =
        [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL].map(|attribute| {
            mesh.attribute(attribute).and_then(|values| values.as_float3()).unwrap_or_default()
        });
    let coordinates = positions.iter().zip(normals).map(|(&position, &normal)| {
        let position = centre + Vec3::from(position);
        [position.zy(), position.xz(), position.xy()][Vec3::from(normal).abs().max_position()]
    });
    let coordinates: Vec<_> = coordinates.collect();
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, coordinates)
}
