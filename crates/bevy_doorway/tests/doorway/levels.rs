//! Portals from glTF custom properties.

use bevy::{gltf::GltfExtras, log::LogPlugin, prelude::*};
use bevy_doorway::{geometry::Opening, gltf::PortalsResolved, prelude::*};
use doorway_offscreen::Offscreen;

use crate::support::{add_doorway, assert_near};

#[derive(Component)]
struct Resolved;

fn app() -> App {
    let mut app = App::new();
    let assets = AssetPlugin { file_path: "../../levels".into(), ..default() };
    app.add_plugins(
        doorway_offscreen::plugins_without_renderer().set(assets).disable::<LogPlugin>(),
    );
    add_doorway(&mut app);
    app.add_plugins(bevy_skein::SkeinPlugin { handle_brp: false });
    app.add_observer(|resolved: On<PortalsResolved>, mut commands: Commands| {
        _ = commands.entity(resolved.entity).insert(Resolved)
    });
    app.start();
    app
}

fn instantiate(app: &mut App, scene: Handle<WorldAsset>, pose: Transform) -> Entity {
    let root = app.world_mut().spawn((WorldAssetRoot(scene), pose)).id();
    let is_resolved = (0..100_000).any(|_| {
        app.update();
        app.world().entity(root).contains::<Resolved>()
    });
    assert!(is_resolved, "the scene did not load");
    root
}

fn name(app: &App, entity: Entity) -> String {
    app.world().get::<Name>(entity).unwrap().to_string()
}

fn links(app: &App) -> Vec<String> {
    let passages = app.world().resource::<Portals>().passages().iter();
    let mut links: Vec<_> = passages
        .map(|passage| format!("{}>{}", name(app, passage.entry), name(app, passage.exit)))
        .collect();
    links.sort();
    links
}

fn opening(app: &App, entry: &str) -> Opening {
    let mut passages = app.world().resource::<Portals>().passages().iter();
    passages.find(|passage| name(app, passage.entry) == entry).unwrap().entry_opening().clone()
}

#[test]
fn blender_level_gives_its_portals_and_drops_their_meshes() {
    let mut app = app();
    let scene = app.world().load_asset("two-rooms.glb#Scene0");
    instantiate(&mut app, scene, default());
    assert_eq!(
        links(&app),
        ["Blue door>Green door", "Green door>Blue door", "Hatch>Porthole", "Porthole>Hatch"]
    );
    for (name, centre, front, size) in [
        ("Green door", [0.0, 1.3, 0.0], [0.0, 0.0, 1.0], [2.0, 2.6]),
        ("Blue door", [40.0, 1.3, -10.0], [0.940, 0.0, 0.342], [2.0, 2.6]),
        ("Hatch", [-2.5, 0.0, 5.5], [0.0, 1.0, 0.0], [1.4, 2.0]),
        ("Porthole", [46.833, 2.4, -5.384], [-0.940, 0.0, -0.342], [1.4, 2.0]),
    ] {
        let opening = opening(&app, name);
        assert_near(opening.centre(), centre.into(), 1e-3);
        assert_near(opening.normal(), front.into(), 1e-3);
        assert!(opening.size().abs_diff_eq(size.into(), 1e-3));
    }
    assert_near(opening(&app, "Green door").rotation() * Vec3::Y, Vec3::Y, 1e-4);
    assert_eq!(app.world_mut().query::<&Mesh3d>().iter(app.world()).count(), 17 - 4);
}

#[test]
fn each_instance_links_within_itself() {
    let mut app = app();
    let scene: Handle<WorldAsset> = app.world().load_asset("two-rooms.glb#Scene0");
    instantiate(&mut app, scene.clone(), default());
    instantiate(&mut app, scene, Transform::from_xyz(0.0, 500.0, 0.0));
    let passages = app.world().resource::<Portals>().passages();
    assert_eq!(passages.len(), 8);
    assert!(passages.iter().all(|passage| {
        (passage.entry_opening().centre() - passage.exit_opening().centre()).y.abs() < 5.0
    }));
}

/// A scene as the glTF loader makes them, of nodes with the given names and properties.
fn load(nodes: &[(&str, &str)]) -> App {
    let mut app = app();
    let mut scene = World::new();
    for (place, &(name, extras)) in (0..).zip(nodes) {
        let mesh: Mesh =
            if name == "Box" { Cuboid::default().into() } else { Rectangle::default().into() };
        let mesh = Mesh3d(app.world_mut().add_asset(mesh));
        let pose = Transform::from_xyz(5.0 * place as f32, 0.0, 0.0);
        let extras = GltfExtras { value: extras.into() };
        scene.spawn((
            Name::new(name.to_owned()),
            extras,
            pose,
            Visibility::default(),
            children![mesh],
        ));
    }
    let scene = app.world_mut().add_asset(WorldAsset::new(scene));
    instantiate(&mut app, scene, default());
    app
}

#[test]
fn properties_are_taken_as_people_type_them() {
    for one_way in ["1", "true", "\"True\"", "\" yes \"", "1.0"] {
        let extras = format!(r#"{{"portal_to": " B ", "one_way": {one_way}, "other_tool": [1]}}"#);
        assert_eq!(links(&load(&[("A", &extras), ("B", "7")])), ["A>B"]);
    }
    assert_eq!(
        links(&load(&[("A", r#"{"portal_to": "B", "one_way": "False"}"#), ("B ", "{}")])),
        ["A>B ", "B >A"]
    );
}

#[test]
fn mirror_leads_back_out_of_itself() {
    let app = load(&[("A", r#"{"mirror": "True"}"#), ("B", r#"{"mirror": 0}"#)]);
    assert_eq!(links(&app), ["A>A"]);
    let portals = app.world().resource::<Portals>();
    assert_eq!(portals.walk(Vec3::Z, Vec3::NEG_Z).count(), 0);
    assert_near(
        portals.walk(Vec3::new(0.3, 0.0, 1.0), Vec3::NEG_Z * 2.0).reflecting().finish().end(),
        Vec3::Z * 2.0,
        1e-5,
    );
}

#[test]
fn exit_with_its_own_link_keeps_it() {
    let to = |exit| format!(r#"{{"portal_to": "{exit}"}}"#);
    assert_eq!(
        links(&load(&[("A", &to("B")), ("B", &to("C")), ("C", &to("A"))])),
        ["A>B", "B>C", "C>A"]
    );
}

#[test]
fn wrong_node_is_named_with_its_cause_and_the_rest_still_works() {
    for (extras, node, cause) in [
        (r#"{"portal_to": "Nowhere"}"#, "A", "\"Nowhere\" is not a node"),
        (r#"{"portal_to": "Twin"}"#, "A", "\"Twin\" is ambiguous"),
        (r#"{"portal_to": "Box"}"#, "Box", "not flat"),
        (r#"{"portal_to": "C", "one_way": "maybe"}"#, "A", "`one_way` is \"maybe\""),
    ] {
        let good = r#"{"portal_to": "C"}"#;
        let mut app = load(&[
            ("A", extras),
            ("B", good),
            ("C", "{}"),
            ("Twin", "{}"),
            ("Twin", "{}"),
            ("Box", "{}"),
        ]);
        assert_eq!(links(&app), ["B>C", "C>B"]);
        let (name, fault) =
            app.world_mut().query::<(&Name, &PortalFault)>().single(app.world()).unwrap();
        assert!(name.as_str() == node && fault.to_string().contains(cause), "{name}: {fault}");
    }
}

/// A scene of square nodes, each with its name and its extras.
fn scene(app: &mut App, nodes: &[(&'static str, &str)]) -> Handle<WorldAsset> {
    let square = Mesh3d(app.world_mut().add_asset(Rectangle::from_length(2.0)));
    let mut world = World::new();
    for (place, &(name, extras)) in nodes.iter().enumerate() {
        let pose = Transform::from_xyz(5.0 * place as f32, 0.0, 0.0);
        world.spawn((
            Name::new(name),
            GltfExtras { value: extras.into() },
            pose,
            Visibility::default(),
            children![square.clone()],
        ));
    }
    app.world_mut().add_asset(WorldAsset::new(world))
}

#[test]
fn a_streamed_portal_is_open_only_while_the_scene_of_its_exit_is_loaded() {
    let mut app = app();
    let hall = scene(&mut app, &[("Gate", r#"{"portal_to": "Gate", "portal_streamed": true}"#)]);
    let cellar = scene(&mut app, &[("Gate", r#"{"portal_exit": 1}"#)]);
    instantiate(&mut app, hall, default());
    for _ in 0..2 {
        assert_eq!(links(&app), [""; 0]);
        let root = instantiate(&mut app, cellar.clone(), Transform::from_xyz(0.0, -30.0, 0.0));
        assert_eq!(links(&app), ["Gate>Gate"]);
        app.world_mut().despawn(root);
        app.update();
    }
    assert_eq!(app.world_mut().query::<&PortalFault>().iter(app.world()).count(), 0);
}

#[test]
fn skein_components_make_portals_that_keep_to_their_own_instance() {
    let mut app = app();
    let node = |exit: &str| {
        let portal = serde_json::json!({Portal::type_path(): {"Ellipse": {"size": [1.0, 2.0]}}});
        serde_json::json!({"skein": [portal, {LeadsToNamed::type_path(): exit}]}).to_string()
    };
    let level = scene(&mut app, &[("A", &node("B")), ("B", &node("A"))]);
    for y in [0.0, 50.0] {
        instantiate(&mut app, level.clone(), Transform::from_xyz(0.0, y, 0.0));
    }
    app.update();
    assert_eq!(links(&app), ["A>B", "A>B", "B>A", "B>A"]);
    let mut passages = app.world().resource::<Portals>().passages().iter();
    assert!(
        passages
            .all(|passage| passage.entry_opening().centre().y == passage.exit_opening().centre().y)
    );
}
