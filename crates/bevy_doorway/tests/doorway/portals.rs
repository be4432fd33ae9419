//! Linking, faults and reflection.

use bevy::{ecs::entity::EntityHashMap, prelude::*, world_serialization::DynamicWorldBuilder};
use bevy_doorway::{geometry::*, prelude::*};

use crate::support::{arbitrary_pose, assert_near, pair, server};

fn exit_of(app: &App, entry: Entity) -> Option<Entity> {
    app.world().resource::<Portals>().get(entry).map(|passage| passage.exit)
}

#[test]
fn relinking_closes_former_partners_and_despawning_closes_the_rest() {
    let mut app = server(|_| {});
    let [a, b] = pair(app.world_mut(), default(), Transform::from_xyz(9.0, 0.0, 0.0));
    let [c, d] = pair(
        app.world_mut(),
        Transform::from_xyz(20.0, 0.0, 0.0),
        Transform::from_xyz(30.0, 0.0, 0.0),
    );
    let exits = |app: &mut App| {
        app.update();
        [a, b, c, d].map(|entry| exit_of(app, entry))
    };
    assert_eq!(exits(&mut app), [Some(b), Some(a), Some(d), Some(c)]);
    app.world_mut().commands().entity(a).link_portal(c);
    assert_eq!(exits(&mut app), [Some(c), None, Some(a), None]);
    app.world_mut().entity_mut(b).insert(LeadsTo(b));
    app.world_mut().despawn(c);
    assert_eq!(exits(&mut app), [None, Some(b), None, None]);
}

#[test]
fn mapping_follows_parents_and_scale_in_the_same_frame() {
    let mut app = server(|_| {});
    let [entry, exit] = pair(app.world_mut(), default(), Transform::from_xyz(1.0, 0.0, 0.0));
    let parent = app.world_mut().spawn(Transform::default()).add_child(exit).id();
    app.update();
    let pose = arbitrary_pose(1, Vec3::X * 40.0).with_scale(Vec3::splat(2.0));
    app.world_mut().entity_mut(parent).insert(pose);
    app.update();

    let mapping = app.world().resource::<Portals>().get(entry).unwrap().mapping();
    let mapped = mapping.transform(Transform::from_xyz(0.5, 0.0, -1.0));
    assert_near(mapped.translation, pose * Vec3::new(0.5, 0.0, 1.0), 1e-4);
    assert_near(*mapped.forward(), *pose.back(), 1e-5);
    assert_near(mapped.scale, Vec3::splat(2.0), 1e-5);
}

#[test]
fn faults_are_reported_once_and_close_the_portal_until_mended() {
    #[derive(Resource, Default)]
    struct Reports(Vec<PortalFault>);
    let mut app = server(|app| {
        let note = |insert: On<Insert, PortalFault>,
                    faults: Query<&PortalFault>,
                    mut reports: ResMut<Reports>| {
            reports.0.push(faults.get(insert.entity).unwrap().clone());
        };
        app.init_resource::<Reports>().add_observer(note);
    });
    let [entry, exit] = pair(app.world_mut(), default(), Transform::from_xyz(9.0, 0.0, 0.0));
    let lamp = app.world_mut().spawn(Name::new("Lamp")).id();

    let mut check = |spoil: &dyn Fn(&mut EntityWorldMut), expected: PortalFault| {
        spoil(&mut app.world_mut().entity_mut(entry));
        (0..5).for_each(|_| app.update());
        assert_eq!(std::mem::take(&mut app.world_mut().resource_mut::<Reports>().0), [expected]);
        assert_eq!(exit_of(&app, entry), None);

        app.world_mut().entity_mut(entry).insert((
            Portal::default(),
            Transform::IDENTITY,
            LeadsTo(exit),
        ));
        app.update();
        assert_eq!(exit_of(&app, entry), Some(exit));
        assert_eq!(app.world().get::<PortalFault>(entry), None);
    };
    check(&|portal| _ = portal.insert(Portal::ellipse(0.0, 1.0)), ShapeError::NoArea.into());
    check(
        &|portal| _ = portal.insert(Transform::from_scale(Vec3::ZERO)),
        DegenerateTransform::NoArea.into(),
    );
    check(
        &|portal| _ = portal.insert(Transform::from_translation(Vec3::NAN)),
        DegenerateTransform::NotFinite.into(),
    );
    check(
        &|portal| _ = portal.insert(LeadsTo(lamp)),
        PortalFault::ExitIsNoPortal(format!("\"Lamp\" ({lamp})")),
    );
}

#[test]
fn portals_and_links_survive_reflection_into_another_world() {
    let mut source = server(|_| {});
    let ends = pair(source.world_mut(), default(), Transform::from_xyz(9.0, 0.0, 0.0));
    let triangle = Portal::polygon([Vec2::ZERO, Vec2::X, Vec2::Y]);
    source.world_mut().entity_mut(ends[0]).insert(triangle.clone());
    let registry = source.world().resource::<AppTypeRegistry>().read();
    let saved = DynamicWorldBuilder::from_world(source.world(), &registry)
        .extract_entities(ends.into_iter())
        .build();

    let mut app = server(|_| {});
    app.world_mut().spawn_batch([(); 7]);
    let mut loaded = EntityHashMap::default();
    saved.write_to_world(app.world_mut(), &mut loaded).unwrap();
    app.update();
    let [entry, exit] = ends.map(|end| loaded[&end]);
    assert_eq!((exit_of(&app, entry), exit_of(&app, exit)), (Some(exit), Some(entry)));
    assert_eq!(app.world().get(entry), Some(&triangle));
}
