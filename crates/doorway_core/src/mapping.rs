use glam::{Affine3A, DAffine3, DQuat, DVec3, Quat, Vec3};

/// What a portal does to whatever passes through: a rotation, a uniform scale and a translation.
///
/// It takes what lies behind the entry to what lies in front of the exit. [`inverse`](Self::inverse)
/// goes the other way, and [`then`](Self::then) chains several portals into one mapping.
///
/// A mirror's mapping is also [reflected](Self::is_reflected).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mapping {
    pub(crate) rotation: DQuat,
    /// Negative for a reflection, which is a half turn followed by an inversion through a point.
    pub(crate) scale: f64,
    pub(crate) translation: DVec3,
}

impl Default for Mapping {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Mapping {
    /// The mapping of no portal at all.
    pub const IDENTITY: Self = Self::shift(DVec3::ZERO);

    pub(crate) const fn shift(translation: DVec3) -> Self {
        Self { rotation: DQuat::IDENTITY, scale: 1.0, translation }
    }

    /// A change of size about the origin, and nothing else.
    pub fn from_scale(scale: f32) -> Self {
        Self { scale: scale.into(), ..Self::IDENTITY }
    }

    /// Turns and scales about `from`, and moves it to `to`.
    pub(crate) fn about(from: DVec3, to: DVec3, rotation: DQuat, scale: f64) -> Self {
        Self { rotation, scale, translation: to - rotation * from * scale }
    }

    /// The mapping that undoes this one.
    #[must_use]
    pub fn inverse(&self) -> Self {
        Self::about(self.translation, DVec3::ZERO, self.rotation.inverse(), self.scale.recip())
    }

    /// This mapping followed by `next`.
    #[must_use]
    pub fn then(&self, next: &Self) -> Self {
        Self {
            rotation: (next.rotation * self.rotation).normalize(),
            scale: next.scale * self.scale,
            translation: next.exact_point(self.translation),
        }
    }

    /// The same rotation and scale, shifted so as to take `from` exactly to `to`.
    #[must_use]
    pub fn moving(&self, from: Vec3, to: Vec3) -> Self {
        Self::about(from.as_dvec3(), to.as_dvec3(), self.rotation, self.scale)
    }

    /// How many times larger things come out than they went in.
    pub fn scale(&self) -> f32 {
        self.scale.abs() as f32
    }

    /// Whether left and right change places, as after an odd number of mirrors.
    pub fn is_reflected(&self) -> bool {
        self.scale < 0.0
    }

    /// Maps a position.
    pub fn point(&self, point: Vec3) -> Vec3 {
        self.exact_point(point.as_dvec3()).as_vec3()
    }

    /// Maps a direction, keeping its length. Normals and angular velocities map this way too.
    pub fn direction(&self, direction: Vec3) -> Vec3 {
        (self.rotation * direction.as_dvec3() * self.scale.signum()).as_vec3()
    }

    /// Maps a linear velocity or an offset, which grow with the [`scale`](Self::scale).
    pub fn velocity(&self, velocity: Vec3) -> Vec3 {
        (self.rotation * velocity.as_dvec3() * self.scale).as_vec3()
    }

    /// Maps an orientation. If the mapping is reflected, the result needs a negative scale to go with it.
    pub fn rotation(&self, rotation: Quat) -> Quat {
        (self.rotation * rotation.as_dquat()).normalize().as_quat()
    }

    /// Maps a whole pose.
    pub fn affine(&self, world_from_local: Affine3A) -> Affine3A {
        (self.exact_affine() * world_from_local.as_daffine3()).as_affine3a()
    }

    pub(crate) fn exact_point(&self, point: DVec3) -> DVec3 {
        self.rotation * point * self.scale + self.translation
    }

    pub(crate) fn exact_affine(&self) -> DAffine3 {
        let scale = DVec3::splat(self.scale);
        DAffine3::from_scale_rotation_translation(scale, self.rotation, self.translation)
    }
}
