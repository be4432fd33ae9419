//! Seeded random input for what reads levels and cuts colliders.

use avian3d::prelude::*;
use bevy::{gltf::GltfExtras, prelude::*};
use bevy_doorway::{
    geometry::{Opening, Outline},
    gltf::Properties,
    physics::WallStandIns,
    prelude::*,
};

use super::Dice;
use crate::support::{pair, yard::physics};

#[test]
fn mangled_properties_are_read_or_refused_by_name() {
    let sound = r#"{"portal_to": " Tür.001", "One_Way ": "True", "speed": "3.5", "goal": {"name": "Flag"}, "mirror": 0}"#;
    let scraps = [
        "1e999", "-0", "NaN", "null", "[]", "{}", "\"\"", "\\u0000", "\\ud800", "İ", "\"", ",",
        ":", "\u{feff}", "[[[[[[[[",
    ];
    let (mut random, mut counts) = (fastrand::Rng::with_seed(1), [0; 2]);
    for _ in 0..100_000 {
        let mut letters: Vec<_> = sound.chars().collect();
        for _ in 0..random.usize(1..3) {
            let start = random.usize(..letters.len() - 8);
            letters.splice(
                start..start + random.usize(..8),
                scraps[random.usize(..scraps.len())].chars(),
            );
        }
        let properties = Properties::of(Some(&GltfExtras { value: letters.into_iter().collect() }));
        for key in ["portal_to", "one_way", "speed", "goal", "mirror"] {
            let name = properties.text(key).map(|name| name.is_none_or(|name| name == name.trim()));
            let number = properties.number(key).map(|number| number.is_none_or(f32::is_finite));
            for read in [name, number, properties.flag(key).map(|_| true)] {
                counts[usize::from(read.is_ok())] += 1;
                assert!(read.unwrap_or_else(|error| error.to_string().contains(key)));
            }
        }
    }
    assert!(counts.iter().all(|&count| count > 10_000), "{counts:?}");
}

#[test]
fn any_outline_is_refused_or_gives_a_finite_opening() {
    let (mut dice, mut openings) = (Dice(fastrand::Rng::with_seed(2)), 0);
    for _ in 0..30_000 {
        let (count, thickness) = (dice.0.usize(..9), dice.wild(1e-3));
        let corners: Vec<_> = (0..count + 2)
            .map(|corner| {
                (Vec2::from_angle(corner as f32 * 0.6) * (2.0 + dice.wild(0.2)))
                    .extend(dice.tame(thickness))
            })
            .collect();
        let fan: Vec<_> =
            corners.windows(2).skip(1).map(|pair| [corners[0], pair[0], pair[1]]).collect();
        let pose = dice.pose(Dice::wild).compute_affine();
        let apertures =
            [Outline::of_mesh(&fan, pose).map(|outline| outline.aperture), dice.shape().aperture()];
        for opening in
            apertures.into_iter().flatten().filter_map(|aperture| Opening::new(aperture, pose).ok())
        {
            openings += 1;
            assert!(
                opening.centre().is_finite()
                    && opening.normal().is_normalized()
                    && opening.size().is_finite(),
                "{opening:?}"
            );
        }
    }
    assert!(openings > 10_000, "{openings}");
}

#[test]
fn what_is_cut_from_any_collider_for_a_character_is_finite() {
    let (mut app, mut dice, mut pieces) = (physics(|_| {}), Dice(fastrand::Rng::with_seed(3)), 0);
    for _ in 0..400 {
        let world = app.world_mut();
        let ends = [Vec3::ZERO, Vec3::X * 30.0].map(|room| Transform {
            translation: room,
            scale: Vec3::ONE,
            ..dice.pose(Dice::tame)
        });
        let mut spawned = pair(world, ends[0], ends[1]).to_vec();
        for end in ends.into_iter().cycle().take(8) {
            let soup: Vec<_> = (0..12).map(|_| dice.vector(Dice::tame, 2.0)).collect();
            let collider = match dice.0.u8(..6) {
                0 => Collider::trimesh(
                    soup,
                    (0..10).map(|first| [first, first + 1, first + 2]).collect(),
                ),
                1 => Collider::heightfield(
                    soup.iter().map(|row| row.to_array().into()).collect(),
                    Vec3::new(4.0, 0.3, 4.0),
                ),
                2 => Collider::half_space(soup[0].normalize()),
                _ => dice.collider(),
            };
            let pose = dice.pose(Dice::tame);
            spawned.push(
                world
                    .spawn((
                        RigidBody::Static,
                        collider,
                        Transform {
                            translation: end.translation + dice.vector(Dice::tame, 1.0),
                            scale: pose.scale.abs() + 0.1,
                            ..pose
                        },
                    ))
                    .id(),
            );
        }
        let start = Transform::from_translation(ends[0] * Vec3::Z * 0.1);
        spawned.push(
            world
                .spawn((
                    RigidBody::Kinematic,
                    Collider::capsule(0.3, 1.0),
                    Clearance::default(),
                    start,
                ))
                .id(),
        );
        spawned.push(world.spawn((RigidBody::Dynamic, dice.collider(), start)).id());
        (0..3).for_each(|_| app.update());
        for (piece, pose) in app.world().resource::<WallStandIns>().iter() {
            let bounds = piece.shape_scaled().compute_local_aabb();
            assert!(
                pose.translation.is_finite() && pose.rotation.is_finite() && !bounds.mins.is_nan(),
                "{piece:?}"
            );
            pieces += 1;
        }
        spawned.into_iter().for_each(|entity| _ = app.world_mut().despawn(entity));
    }
    assert!(pieces > 2000, "{pieces}");
}
