//! A way, and how to follow it.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{SEAM, at_height, polygon};
use crate::Mapping;

/// A walker this many metres from a portal's plane is as good as through.
const AT_THE_PLANE: f32 = 0.03;

/// What is left of a way on foot.
#[derive(Clone, Debug, PartialEq)]
pub struct Way<K> {
    /// The goal first, and the next step last.
    pub(super) steps: Vec<Step<K>>,
}

/// The end of a straight stretch of a [`Way`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step<K> {
    /// Where it is, on the floor.
    pub point: Vec3,
    /// What happens there.
    pub kind: StepKind<K>,
    /// The length of the way from there on.
    pub rest: f32,
}

/// What happens at a [`Step`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepKind<K> {
    /// The way bends round something.
    Bend,
    /// It goes on through a portal.
    Gate {
        /// The portal.
        entry: K,
        /// What the portal does.
        mapping: Mapping,
        /// The stretch of the sill that the walker fits through.
        ends: [Vec3; 2],
        /// The way into the portal, as X and Z.
        inwards: Vec2,
    },
    /// The walker falls into this portal, or out of its exit.
    Drop(K),
    /// It takes a [`Leap`](super::Leap) of this kind.
    Leap(usize),
    /// A drop or a leap ends.
    Landing,
    /// The way ends.
    Goal,
}

impl<K: Copy + PartialEq> Way<K> {
    /// The steps, in order.
    pub fn steps(&self) -> impl Iterator<Item = &Step<K>> + Clone {
        self.steps.iter().rev()
    }

    /// The first of the steps.
    pub fn next_step(&self) -> &Step<K> {
        &self.steps[self.steps.len() - 1]
    }

    /// The length of the rest, for a walker at `position`.
    pub fn length_from(&self, position: Vec3) -> f32 {
        polygon::length([position, self.aim(position)]) + self.next_step().rest
    }

    /// The point to walk at. At a portal it is on the straight line to the step beyond.
    pub fn aim(&self, position: Vec3) -> Vec3 {
        match self.steps[..] {
            [.., beyond, Step { kind: StepKind::Gate { mapping, ends, .. }, .. }] => {
                polygon::shortest_by(
                    ends,
                    position.xz(),
                    mapping.inverse().point(beyond.point).xz(),
                )
            }
            _ => self.next_step().point,
        }
    }

    /// The level direction to walk in.
    pub fn heading(&self, position: Vec3) -> Vec3 {
        let to_aim = (self.aim(position) - position).xz();
        let heading = match self.steps[..] {
            [.., beyond, Step { kind: StepKind::Gate { mapping, inwards, .. }, .. }]
                if to_aim.dot(inwards) < AT_THE_PLANE
                    && to_aim.perp_dot(inwards).abs() < 4.0 * AT_THE_PLANE =>
            {
                let onward =
                    (mapping.inverse().point(beyond.point) - position).xz().normalize_or_zero();
                if onward.dot(inwards) > 0.2 { onward } else { inwards }
            }
            _ => to_aim,
        };
        at_height(heading.normalize_or_zero(), 0.0)
    }

    /// Drops the bends that a walker has got round, or will within `stride`.
    pub fn advance(&mut self, from: Vec3, position: Vec3, stride: f32) {
        while let [.., beyond, step] = self.steps[..] {
            let side =
                |point: Vec3| (beyond.point - step.point).xz().perp_dot((point - step.point).xz());
            let is_near = polygon::length([position, step.point]) <= stride;
            let is_behind = matches!(beyond.kind, StepKind::Gate { inwards, .. } if inwards.dot((position - beyond.point).xz()) > -SEAM / 4.0);
            let is_passed = match step.kind {
                StepKind::Bend if is_behind => false,
                StepKind::Bend => is_near || side(from) * side(position) < 0.0,
                StepKind::Landing => is_near,
                _ => false,
            };
            if !is_passed {
                return;
            }
            self.steps.pop();
        }
    }

    /// Notes that the walker has crossed a portal, and tells whether that was the next on the way.
    pub fn cross(&mut self, portal: K) -> bool {
        let next = self.steps.iter().rposition(|step| step.kind != StepKind::Bend).unwrap_or(0);
        let is_next = matches!(self.steps[next].kind, StepKind::Gate { entry, .. } | StepKind::Drop(entry) if entry == portal);
        if is_next {
            self.steps.truncate(next);
        }
        is_next
    }

    /// Moves the goal a little, and keeps the rest.
    pub fn move_goal(&mut self, by: Vec3) {
        self.steps[0].point += by;
    }

    /// Keeps only the bends for which `is_kept` holds.
    pub fn retain_bends(&mut self, is_kept: impl Fn(Vec3) -> bool) {
        self.steps.retain(|step| step.kind != StepKind::Bend || is_kept(step.point));
    }
}
