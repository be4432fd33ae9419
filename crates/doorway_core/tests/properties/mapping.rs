use doorway_core::Passage;
use glam::{Affine3A, Vec3};

use crate::random::{assert_near, door, for_seeds};

#[test]
fn mapping_is_exit_times_half_turn_times_inverse_entry() {
    for_seeds(500, |random| {
        let entry = random.pose(50.0);
        let exit = random.pose(50.0) * Affine3A::from_scale(Vec3::splat(random.between(0.1, 4.0)));
        let mapping = Passage::new((0, door(entry)), (1, door(exit))).mapping();
        let expected = crate::random::turned_round(exit) * entry.inverse();
        let point = random.vec3(50.0);
        assert_near(mapping.point(point), expected.transform_point3(point), 1e-3);
        assert_near(mapping.velocity(point), expected.transform_vector3(point), 1e-3);
    });
}

#[test]
fn inverse_and_the_way_back_both_undo_a_mapping() {
    for_seeds(500, |random| {
        let passage = random.passage(0, 100.0);
        let (there, point, turn) = (passage.mapping(), random.vec3(100.0), random.rotation());
        for back in [there.inverse(), passage.reversed().mapping()] {
            assert_near(back.point(there.point(point)), point, 2e-4);
            assert_near(back.velocity(there.velocity(point)), point, 2e-4);
            assert!(back.rotation(there.rotation(turn)).dot(turn).abs() > 1.0 - 1e-6);
        }
    });
}

#[test]
fn points_directions_rotations_and_poses_map_alike() {
    for_seeds(500, |random| {
        let mapping = random.passage(0, 20.0).mapping();
        let (turn, place, offset) = (random.rotation(), random.vec3(20.0), random.vec3(1.0));
        let pose = Affine3A::from_rotation_translation(turn, place);
        let expected = mapping.point(pose.transform_point3(offset));
        assert_near(mapping.affine(pose).transform_point3(offset), expected, 1e-4);
        let mapped_offset = mapping.rotation(turn) * offset;
        assert_near(mapping.point(place) + mapped_offset * mapping.scale(), expected, 1e-4);
        assert_near(mapping.direction(turn * offset), mapped_offset, 1e-5);
    });
}

#[test]
fn chained_mappings_apply_in_order() {
    for_seeds(500, |random| {
        let [first, second] = [0, 2].map(|entry| random.passage(entry, 20.0).mapping());
        let point = random.vec3(20.0);
        assert_near(first.then(&second).point(point), second.point(first.point(point)), 1e-4);
    });
}

#[test]
fn mirrored_point_stands_as_far_in_front_of_the_exit() {
    for_seeds(500, |random| {
        let passage = random.passage(0, 20.0);
        let (entry, exit) = (passage.entry_opening(), passage.exit_opening());
        let foot = entry.centre() + entry.rotation() * random.vec2(2.0).extend(0.0);
        let distance = random.between(0.0, 5.0);
        let mapping = passage.mapping();
        let expected = mapping.point(foot) + exit.normal() * distance * mapping.scale();
        assert_near(passage.mirrored_point(foot + entry.normal() * distance), expected, 1e-4);
    });
}

#[test]
fn ends_of_one_size_have_a_scale_of_exactly_one() {
    for_seeds(200, |random| {
        let passage = Passage::new((0, door(random.pose(99.0))), (1, door(random.pose(99.0))));
        assert_eq!(passage.mapping().scale(), 1.0);
    });
}
