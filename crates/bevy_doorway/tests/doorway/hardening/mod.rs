mod far_out;
mod fuzz;
mod monkey;

use bevy::prelude::*;

/// Mostly ordinary numbers, and now and then one that no game should give.
struct Dice(fastrand::Rng);

impl Dice {
    fn tame(&mut self, reach: f32) -> f32 {
        reach * (2.0 * self.0.f32() - 1.0)
    }

    fn wild(&mut self, reach: f32) -> f32 {
        const WILD: [f32; 8] = [f32::NAN, f32::INFINITY, 0.0, -0.0, 1e-30, -1e9, 1e20, f32::MAX];
        if self.0.u8(..40) == 0 { WILD[self.0.usize(..WILD.len())] } else { self.tame(reach) }
    }

    fn vector(&mut self, number: fn(&mut Self, f32) -> f32, reach: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| number(self, reach)))
    }

    fn pose(&mut self, number: fn(&mut Self, f32) -> f32) -> Transform {
        let is_upright = self.0.bool();
        let turn = if is_upright { Vec3::Y * number(self, 3.0) } else { self.vector(number, 3.0) };
        let scale = if self.0.u8(..4) == 0 { self.vector(number, 2.0) } else { Vec3::ONE };
        Transform {
            translation: self.vector(number, 1.0) * Vec3::new(5.0, 0.5, 5.0) + Vec3::Y,
            rotation: Quat::from_scaled_axis(turn),
            scale,
        }
    }

    fn shape(&mut self) -> bevy_doorway::prelude::Portal {
        use bevy_doorway::prelude::Portal;
        let size = (self.vector(Self::wild, 3.0) + 0.1).abs();
        match self.0.u8(..5) {
            0 | 1 => Portal::rectangle(size.x, size.y),
            2 | 3 => Portal::ellipse(size.x, size.y),
            _ => Portal::polygon(Vec::from_iter(
                (0..self.0.usize(..6)).map(|_| self.vector(Self::wild, 2.0).xy()),
            )),
        }
    }

    fn collider(&mut self) -> avian3d::prelude::Collider {
        use avian3d::prelude::Collider;
        let size = self.vector(Self::tame, 1.0).abs() + 0.01;
        let points: Vec<_> = (0..12).map(|_| self.vector(Self::tame, 1.0)).collect();
        match self.0.u8(..7) {
            0 => Collider::sphere(size.x),
            1 => Collider::capsule(size.x / 2.0, size.y),
            2 => Collider::cylinder(size.x, size.y),
            3 => Collider::convex_hull(points).unwrap(),
            4 => Collider::compound(
                points[..3]
                    .iter()
                    .map(|&at| (at, Quat::IDENTITY, Collider::cone(size.x, size.y)))
                    .collect(),
            ),
            _ => Collider::cuboid(size.x, size.y, size.z),
        }
    }
}
