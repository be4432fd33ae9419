use avian3d::{
    dynamics::solver::solver_body::{SolverBody, SolverBodyInertia},
    prelude::*,
};
use bevy::prelude::*;
use doorway_core::{Mapping, Passage};

/// How a body's motion looks from the other side of some portals.
///
/// Velocity is kept relative to each portal. For a mapping with rotation `R` and scale `s`,
///
/// `v' = v_exit(p') + s·R·(v − v_entry(p))` and `ω' = ω_exit + R·(ω − ω_entry)`.
///
/// Over one tick that is the plain mapping of the velocities plus a constant drift.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Frame {
    pub mapping: Mapping,
    pub linear_drift: Vec3,
    pub angular_drift: Vec3,
}

impl Frame {
    /// One passage further, for a body whose centre of mass is at `centre` in this frame.
    pub fn through(&self, passage: &Passage<Entity>, centre: Vec3, tick: f32) -> Self {
        let (entry, exit, mapping) =
            (passage.entry_opening(), passage.exit_opening(), passage.mapping());
        let relative = self.linear_drift - entry.displacement(centre) / tick;
        Self {
            mapping: self.mapping.then(&mapping),
            linear_drift: exit.displacement(mapping.point(centre)) / tick
                + mapping.velocity(relative),
            angular_drift: exit.turn() / tick
                + mapping.direction(self.angular_drift - entry.turn() / tick),
        }
    }

    pub fn linear(&self, velocity: Vec3) -> Vec3 {
        self.mapping.velocity(velocity) + self.linear_drift
    }

    pub fn angular(&self, velocity: Vec3) -> Vec3 {
        self.mapping.direction(velocity) + self.angular_drift
    }

    pub fn then(&self, next: &Self) -> Self {
        Self {
            mapping: self.mapping.then(&next.mapping),
            linear_drift: next.linear(self.linear_drift),
            angular_drift: next.angular(self.angular_drift),
        }
    }

    pub fn inverse(&self) -> Self {
        let mapping = self.mapping.inverse();
        Self {
            mapping,
            linear_drift: -mapping.velocity(self.linear_drift),
            angular_drift: -mapping.direction(self.angular_drift),
        }
    }

    /// A solver body in this frame, `elapsed` seconds into the tick.
    pub fn solver_body(&self, body: &SolverBody, elapsed: f32) -> SolverBody {
        let turned =
            self.mapping.direction(body.delta_rotation.xyz()).extend(body.delta_rotation.w);
        SolverBody {
            linear_velocity: self.linear(body.linear_velocity),
            angular_velocity: self.angular(body.angular_velocity),
            delta_position: self.mapping.velocity(body.delta_position)
                + self.linear_drift * elapsed,
            delta_rotation: Rotation(
                Quat::from_scaled_axis(self.angular_drift * elapsed) * Quat::from_vec4(turned),
            ),
            flags: body.flags,
        }
    }

    /// Mass grows with the third power of the scale, and angular inertia with the fifth.
    pub fn inertia(&self, inertia: &SolverBodyInertia) -> SolverBodyInertia {
        let Ok(dominance) = i8::try_from(inertia.dominance()) else {
            return SolverBodyInertia::DUMMY;
        };
        let (scale, turn) =
            (self.mapping.scale(), Mat3::from_quat(self.mapping.rotation(Quat::IDENTITY)));
        let tensor = turn * inertia.effective_inv_angular_inertia().to_mat3() * turn.transpose();
        let inverse_mass = inertia.effective_inv_mass().max_element() / scale.powi(3);
        let inverse_tensor =
            avian3d::math::SymmetricMatrix::from_mat3_unchecked(tensor / scale.powi(5));
        SolverBodyInertia::new(inverse_mass, inverse_tensor, LockedAxes::new(), dominance, true)
    }
}
