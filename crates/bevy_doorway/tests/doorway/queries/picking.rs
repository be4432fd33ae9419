use avian3d::prelude::*;
use bevy::{
    camera::RenderTarget,
    picking::pointer::{Location, PointerAction, PointerId, PointerInput},
    prelude::*,
};
use bevy_doorway::prelude::*;
use doorway_offscreen::Offscreen;

use super::ask;
use crate::support::{
    arbitrary_pose, assert_near,
    house::{eye, three_rooms},
    studio::{SIZE, Studio},
    twin::{Joined, Site},
};

#[test]
fn mesh_rays_hit_what_they_hit_through_real_doorways() {
    let mut studio = Studio::new();
    let [real, portals, control] =
        [Joined::ByDoorways, Joined::ByPortals, Joined::NotAtAll].map(|joined| {
            let mut site = Site::new(studio.world_mut(), joined, 1);
            three_rooms(&mut site);
            site.block(0, Vec3::new(0.4, 1.3, 0.2), Vec3::new(0.3, 0.3, 3.0), Color::WHITE)
                .insert(Traveler);
            // Meshes that are never culled have no bounds, and rays would pass them.
            let world = studio.world_mut();
            for mesh in
                world.query_filtered::<Entity, With<Mesh3d>>().iter(world).collect::<Vec<_>>()
            {
                world.entity_mut(mesh).remove::<bevy::camera::visibility::NoFrustumCulling>();
            }
            studio.warm_up();
            ask::<PortalMeshRayCast, Vec<_>>(&mut studio, |mut meshes| {
                let cast = |seed| {
                    let direction =
                        Dir3::new(Vec3::NEG_Z + arbitrary_pose(seed, Vec3::ZERO).forward() * 0.4)
                            .unwrap();
                    let settings =
                        MeshRayCastSettings::default().with_visibility(RayCastVisibility::Visible);
                    let (hits, path) = meshes
                        .cast_ray(Ray3d::new(Vec3::new(-0.3, 1.5, 2.5), direction), &settings);
                    assert_eq!(hits.len(), 1);
                    assert!((hits[0].1.distance - path.distance).abs() < 1e-3);
                    path.distance
                };
                (0..500).map(cast).collect()
            })
        });
    let wrong =
        |found: &[f32]| real.iter().zip(found).filter(|(a, b)| (*a - *b).abs() > 1e-3).count();
    assert_eq!(wrong(&portals), 0);
    assert!(wrong(&control) > 200);
}

#[test]
fn click_reaches_what_is_seen_through_a_portal_and_not_the_wall_behind_it() {
    #[derive(Resource, Default)]
    struct Pressed(Vec<(Entity, Vec3)>);
    for by_colliders in [false, true] {
        let mut studio = Studio::with(|app| match by_colliders {
            true => _ = app.add_plugins((PhysicsPlugins::default(), PhysicsPickingPlugin)),
            false => _ = app.add_plugins(MeshPickingPlugin),
        });
        studio.init_resource::<Pressed>().add_observer(
            |press: On<Pointer<Press>>, mut pressed: ResMut<Pressed>| {
                pressed.0.push((press.entity, press.hit.position.unwrap()));
            },
        );
        let mut site = Site::new(studio.world_mut(), Joined::ByPortals, 2);
        let [entry, _] =
            site.doorway([0, 1], Transform::from_xyz(0.0, 1.6, 0.0), &Portal::default()).unwrap();
        let [wall, _, target] = [(0, -0.5), (1, 0.5), (1, -3.5)].map(|(room, z)| {
            site.block(room, Vec3::new(0.0, 1.6, z), Vec3::ONE, Color::WHITE)
                .insert((RigidBody::Static, Collider::cuboid(1.0, 1.0, 1.0)))
                .id()
        });
        let on_target = site.place(1) * Vec3::new(0.0, 1.6, -3.0);
        let pointer_id = PointerId::Custom(default());
        studio.world_mut().spawn(pointer_id);
        // Bevy picks nothing without one.
        studio.world_mut().spawn(bevy::window::PrimaryWindow);
        let location = Location {
            target: RenderTarget::from(studio.target.clone()).normalize(None).unwrap(),
            position: SIZE.as_vec2() / 2.0,
        };
        let click = |studio: &mut Studio, distance| {
            studio.new_camera(eye(0.0, distance, 0.0));
            let button = PointerButton::Primary;
            for action in [
                PointerAction::Move { delta: Vec2::ONE },
                PointerAction::Press(button),
                PointerAction::Release(button),
            ] {
                studio.world_mut().write_message(PointerInput::new(
                    pointer_id,
                    location.clone(),
                    action,
                ));
                (0..3).for_each(|_| studio.frame());
            }
            std::mem::take(&mut studio.world_mut().resource_mut::<Pressed>().0)
        };
        // From the second place, the camera's near plane is through the portal.
        for distance in [2.0, 0.05] {
            let [(entity, point)] = click(&mut studio, distance)[..] else {
                panic!("one entity is pressed")
            };
            assert_eq!(entity, target);
            assert_near(point, on_target, 1e-3);
        }
        studio.world_mut().entity_mut(entry).unlink_portal();
        assert_eq!(click(&mut studio, 2.0)[0].0, wall);
    }
}
