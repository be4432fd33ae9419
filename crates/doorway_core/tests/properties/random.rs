use doorway_core::{Aperture, Network, Opening, Passage};
use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};

pub struct Random(fastrand::Rng);

/// Runs a property once for each seed, and names the seed that fails.
pub fn for_seeds(count: u64, mut property: impl FnMut(&mut Random)) {
    struct Blame(u64);
    impl Drop for Blame {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("failed with seed {}", self.0);
            }
        }
    }
    for seed in 0..count {
        let _blame = Blame(seed);
        property(&mut Random(fastrand::Rng::with_seed(seed)));
    }
}

impl Random {
    pub fn between(&mut self, min: f32, max: f32) -> f32 {
        min + (max - min) * self.0.f32()
    }

    pub fn vec2(&mut self, reach: f32) -> Vec2 {
        self.vec3(reach).truncate()
    }

    pub fn vec3(&mut self, reach: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.between(-reach, reach)))
    }

    pub fn rotation(&mut self) -> Quat {
        Quat::from_vec4(Vec4::from_array([(); 4].map(|()| self.between(-1.0, 1.0)))).normalize()
    }

    pub fn pose(&mut self, reach: f32) -> Affine3A {
        Affine3A::from_rotation_translation(self.rotation(), self.vec3(reach))
    }

    pub fn aperture(&mut self) -> Aperture {
        let size = Vec2::new(self.between(1.0, 4.0), self.between(1.0, 4.0));
        match self.0.u8(0..3) {
            0 => Aperture::rectangle(size),
            1 => Aperture::ellipse(size),
            _ => {
                Aperture::polygon(&[-size / 2.0, size * Vec2::new(0.5, -0.5), size * Vec2::Y / 2.0])
            }
        }
        .unwrap()
    }

    /// A passage from portal `entry` to portal `entry + 1`, at any poses and scale.
    pub fn passage(&mut self, entry: u32, reach: f32) -> Passage<u32> {
        let aperture = self.aperture();
        let scale = Affine3A::from_scale(Vec3::splat(self.between(0.5, 2.0)));
        let from = Opening::new(aperture.clone(), self.pose(reach)).unwrap();
        let to = Opening::new(aperture, self.pose(reach) * scale).unwrap();
        Passage::new((entry, from), (entry + 1, to))
    }

    /// Two-way pairs, crowded together so that they overlap and intersect.
    pub fn network(&mut self, pairs: u32) -> Network<u32> {
        let passages = (0..pairs).map(|pair| self.passage(2 * pair, 4.0));
        passages.flat_map(|passage| [passage.reversed(), passage]).collect()
    }
}

pub fn door(pose: Affine3A) -> Opening {
    Opening::new(Aperture::rectangle(Vec2::splat(2.0)).unwrap(), pose).unwrap()
}

pub fn turned_round(pose: Affine3A) -> Affine3A {
    pose * Affine3A::from_rotation_y(std::f32::consts::PI)
}

/// Walking along -Z, portal 0 at the origin leads back to portal 1 at `z = length`.
pub fn corridor(length: f32) -> Network<u32> {
    let far = turned_round(Affine3A::from_translation(Vec3::Z * length));
    let passage = Passage::new((0, door(Affine3A::IDENTITY)), (1, door(far)));
    [passage.reversed(), passage].into_iter().collect()
}

#[track_caller]
pub fn assert_near(a: Vec3, b: Vec3, tolerance: f32) {
    assert!(a.distance(b) <= tolerance, "{a} is not within {tolerance} of {b}");
}
