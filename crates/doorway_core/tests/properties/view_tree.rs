use doorway_core::{Budget, Network, View, ViewTree, Viewpoint};
use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4Swizzles};

use crate::random::{Random, corridor, for_seeds};

const AMPLE: Budget = Budget { depth: 3, views: 10_000, min_pixels: 0.0 };

fn camera(world_from_view: Affine3A) -> Viewpoint {
    let clip_from_view = Mat4::perspective_infinite_reverse_rh(1.2, 1.5, 0.1);
    Viewpoint { world_from_view, clip_from_view, size: Vec2::new(900.0, 600.0), mesh_reach: 0.0 }
}

/// Half of these cameras stand within the near plane's reach of a portal.
fn camera_in(network: &Network<u32>, random: &mut Random) -> Viewpoint {
    let mut pose = random.pose(5.0);
    if random.between(0.0, 1.0) < 0.5 {
        let opening = network.passages()[0].entry_opening();
        let offset = random.vec2(0.3).extend(random.between(0.001, 0.1));
        pose.translation = (opening.centre() + opening.rotation() * offset).into();
    }
    camera(pose)
}

/// The deepest view that draws a point of the screen.
fn view_at(tree: &ViewTree<u32>, point: Vec2) -> Option<&View<u32>> {
    let point = point.as_dvec2();
    let draws = |view: &&View<u32>| {
        view.sighting.region.contains(point)
            && !tree.covers(&view.sighting).any(|cover| cover.contains(point))
    };
    tree.views.iter().filter(draws).max_by_key(|view| view.depth)
}

fn ray(viewpoint: &Viewpoint, point: Vec2) -> (Vec3, Vec3) {
    let near = viewpoint.clip_from_view.inverse().project_point3(point.extend(1.0));
    let pose = viewpoint.world_from_view;
    (pose.translation.into(), pose.transform_point3(near * 1e5))
}

#[test]
fn each_pixel_is_drawn_through_the_portals_that_its_ray_walks() {
    let (mut nested, mut wrong) = (0, 0);
    for_seeds(400, |random| {
        let mirror =
            doorway_core::Passage::mirror(99, random.passage(0, 4.0).entry_opening().clone());
        let network: Network<u32> =
            random.network(5).passages().iter().cloned().chain([mirror]).collect();
        let viewpoint = camera_in(&network, random);
        let tree = ViewTree::grow(&network, &viewpoint, &AMPLE, |_| true);
        for _ in 0..200 {
            let point = random.vec2(1.0);
            let (eye, far) = ray(&viewpoint, point);
            let walked: Vec<_> = network
                .walk(eye, far)
                .reflecting()
                .take(AMPLE.depth)
                .map(|hop| hop.passage.entry)
                .collect();
            let path = view_at(&tree, point).into_iter().flat_map(|view| tree.path(&view.sighting));
            let mut drawn: Vec<_> = path.map(|step| step.entry).collect();
            drawn.reverse();
            nested += usize::from(walked.len() > 1);
            wrong += usize::from(drawn != walked);
        }
    });
    assert!(nested > 1000, "only {nested} rays went through several portals");
    // Portals are drawn some micrometres off their planes, which a grazing ray can tell.
    assert!(wrong <= 8, "{wrong} of 80,000 rays were drawn through other portals");
}

#[test]
fn view_keeps_what_is_beyond_the_exit_in_place_and_cuts_what_is_before_it() {
    let mut tested = 0;
    for_seeds(200, |random| {
        let network = random.network(3);
        let viewpoint = camera_in(&network, random);
        let tree = ViewTree::grow(&network, &viewpoint, &AMPLE, |_| true);
        for _ in 0..50 {
            let point = random.vec2(1.0);
            let Some(view) = view_at(&tree, point) else { continue };
            let (eye, far) = ray(&viewpoint, point);
            let Some(hop) = network.walk(eye, far).nth(view.depth - 1) else { continue };
            let clip_from_world =
                view.oblique_clip_from_view * Mat4::from(view.world_from_view.inverse());
            let along_ray = |fraction| view.mapping.point(eye.lerp(far, fraction)).extend(1.0);

            let beyond = along_ray(hop.fraction * 1.1 + 1e-4);
            let clip = clip_from_world * beyond;
            assert!((clip.xy() / clip.w).distance(point) < 1e-3);
            assert!(clip.z > 0.0 && clip.z < clip.w);
            assert!(view.frustum.iter().all(|plane| plane.dot(beyond) > -1e-4));
            let clip = clip_from_world * along_ray(hop.fraction * 0.8);
            assert!(clip.z > clip.w);
            tested += 1;
        }
    });
    assert!(tested > 1000, "only {tested} rays were tested");
}

#[test]
fn budget_goes_to_the_largest_views() {
    for_seeds(200, |random| {
        let network = random.network(8);
        let viewpoint = camera_in(&network, random);
        let budget = Budget { depth: 100, views: 5, min_pixels: 50.0 };
        let tree = ViewTree::grow(&network, &viewpoint, &budget, |_| true);
        let sizes = tree.views.iter().map(|view| view.sighting.region.pixels(viewpoint.size));
        let smallest = sizes.fold(f64::MAX, f64::min);
        assert!(tree.views.len() <= 5 && smallest >= 50.0);
        assert!(
            tree.leftovers.iter().all(|left| left.region.pixels(viewpoint.size) <= smallest + 1e-6)
        );
    });
}

#[test]
fn corridor_ends_at_the_depth_limit_with_one_leftover() {
    let viewpoint = camera(Affine3A::from_translation(Vec3::Z * 2.0));
    let tree = ViewTree::grow(&corridor(3.0), &viewpoint, &Budget { depth: 16, ..AMPLE }, |_| true);
    assert_eq!(
        tree.views.iter().map(|view| view.depth).collect::<Vec<_>>(),
        Vec::from_iter(1..=16)
    );
    assert_eq!(tree.leftovers.iter().map(|left| left.parent).collect::<Vec<_>>(), [Some(15)]);
}

#[test]
fn portals_off_screen_facing_away_or_hidden_get_no_view() {
    let views = |position: Vec3, visible: bool| {
        let viewpoint = camera(Affine3A::from_translation(position));
        let tree = ViewTree::grow(&corridor(30.0), &viewpoint, &AMPLE, |_| visible);
        tree.views.len() + tree.leftovers.len()
    };
    assert!(views(Vec3::Z, true) > 0);
    assert_eq!(views(Vec3::Z, false), 0);
    assert_eq!(views(Vec3::new(9.0, 0.0, 1.0), true), 0);
    assert_eq!(views(Vec3::NEG_Z, true), 0);
}

#[test]
fn projection_stays_valid_at_any_distance_from_a_shrinking_portal() {
    for_seeds(500, |random| {
        let entry = random.pose(20.0);
        let exit = random.pose(20.0) * Affine3A::from_scale(Vec3::splat(0.1));
        let ends = [entry, exit].map(crate::random::door);
        let network = [doorway_core::Passage::new((0, ends[0].clone()), (1, ends[1].clone()))];
        let distance = (random.between(-0.2, 1.0).max(0.0)).powi(8);
        let turn = Affine3A::from_rotation_y(random.between(-1.6, 1.6));
        let viewpoint = camera(entry * Affine3A::from_translation(Vec3::Z * distance) * turn);
        let tree = ViewTree::grow(&network.into_iter().collect(), &viewpoint, &AMPLE, |_| true);
        assert!(distance > 0.1 || !tree.views.is_empty());
        for view in &tree.views {
            assert!(view.oblique_clip_from_view.inverse().is_finite());
            assert!(view.frustum.iter().all(|plane| plane.is_finite()));
        }
    });
}
