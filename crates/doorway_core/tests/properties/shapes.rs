use doorway_core::{Aperture, DegenerateTransform, Opening, Outline, ShapeError};
use glam::{Affine3A, Vec2, Vec3, vec2, vec3};

use crate::random::{assert_near, for_seeds};

#[test]
fn polygon_takes_either_winding_and_repeated_corners() {
    let [a, b, c] = [vec2(0.0, 0.0), vec2(2.0, 0.0), vec2(0.0, 1.0)];
    let clean = Aperture::polygon(&[a, b, c]).unwrap();
    assert_eq!(Aperture::polygon(&[c, b, a]), Ok(clean.clone()));
    assert_eq!(Aperture::polygon(&[a, vec2(1.0, 0.0), b, b, c, a]), Ok(clean));
}

#[test]
fn degenerate_shapes_are_refused_with_their_cause() {
    use ShapeError::*;
    let dart = [vec2(0.0, 0.0), vec2(2.0, 1.0), vec2(0.0, 2.0), vec2(1.0, 1.0)];
    let bow_tie = [vec2(0.0, 0.0), vec2(1.0, 1.0), vec2(1.0, 0.0), vec2(0.0, 1.0)];
    assert_eq!(Aperture::polygon(&dart), Err(NotConvex));
    assert_eq!(Aperture::polygon(&bow_tie), Err(NotConvex));
    assert_eq!(Aperture::polygon(&[]), Err(NoArea));
    assert_eq!(Aperture::polygon(&[Vec2::ZERO, Vec2::X, 2.0 * Vec2::X]), Err(NoArea));
    assert_eq!(Aperture::polygon(&[Vec2::ZERO; 5000]), Err(TooManyCorners(5000)));
    assert_eq!(Aperture::rectangle(vec2(1.0, 0.0)), Err(NoArea));
    assert_eq!(Aperture::ellipse(vec2(-1.0, 1.0)), Err(NoArea));
    assert_eq!(Aperture::ellipse(vec2(f32::NAN, 1.0)), Err(NotFinite));

    let place = |pose| Opening::new(Aperture::rectangle(Vec2::ONE).unwrap(), pose);
    assert_eq!(place(Affine3A::from_scale(vec3(0.0, 1.0, 1.0))), Err(DegenerateTransform::NoArea));
    assert_eq!(place(Affine3A::from_translation(Vec3::NAN)), Err(DegenerateTransform::NotFinite));
}

/// Blender's plane: 2 by 2, facing +Y.
fn plane(offset: Vec3) -> Vec<[Vec3; 3]> {
    let [a, b, c, d] =
        [(-1.0, 1.0), (1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)].map(|(x, z)| vec3(x, 0.0, z) + offset);
    vec![[a, b, c], [a, c, d]]
}

#[test]
fn mesh_outline_is_the_same_whatever_the_origin_scale_or_mirroring() {
    for_seeds(300, |random| {
        let offset = random.vec3(10.0);
        let scale = random.vec3(1.0).signum() * (random.vec3(1.0) + 1.5);
        let node = random.pose(30.0) * Affine3A::from_scale(scale);
        let outline = Outline::of_mesh(&plane(offset), node).unwrap();
        let local = Affine3A::from_rotation_translation(outline.rotation, outline.translation);
        let opening = Opening::new(outline.aperture, node * local).unwrap();

        let axis = |axis| node.transform_vector3(axis).normalize();
        assert_near(opening.centre(), node.transform_point3(offset), 1e-4);
        assert_near(opening.normal(), axis(Vec3::Y), 1e-4);
        assert_near(opening.rotation() * Vec3::Y, axis(Vec3::NEG_Z), 1e-4);
        assert!(opening.size().abs_diff_eq(2.0 * vec2(scale.x, scale.z).abs(), 1e-4));
    });
}

#[test]
fn meshes_that_are_no_doorway_are_refused_with_their_cause() {
    let cause = |mesh: Vec<_>| Outline::of_mesh(&mesh, Affine3A::IDENTITY).unwrap_err();
    let [[a, b, c], other] = plane(Vec3::ZERO)[..] else { unreachable!() };
    assert_eq!(cause(vec![]), ShapeError::NoArea);
    assert_eq!(cause(vec![[a, b + Vec3::Y, c], other]), ShapeError::NotFlat);
    assert_eq!(cause(vec![[c, b, a], other]), ShapeError::NoFront);
    assert_eq!(cause([plane(Vec3::ZERO), plane(Vec3::X * 3.0)].concat()), ShapeError::NotConvex);
}
