use std::time::Duration;

use doorway_core::Opening;

/// A portal that has not moved for this long is at rest.
const REST: Duration = Duration::from_millis(100);
/// A step no longer than this share of the portal's diagonal is always motion.
const SMALL_STEP: f32 = 0.05;
/// A longer one is motion if it follows this many steps without a rest.
const RUN_UP: u8 = 2;
/// Frame times vary, so a step may be this many times as long as the one before.
const MAX_GROWTH: f32 = 4.0;

/// Tells a portal that moves from one that is put somewhere else, as by a portal gun. The first
/// sweeps up what is in its way and lends it its speed, and the second must not.
#[derive(Clone, Copy, Default)]
pub(super) struct Pace {
    last_step: f32,
    last_time: Duration,
    steps_in_a_row: u8,
}

impl Pace {
    /// Whether the step that an opening has just made is motion.
    pub fn take_step(&mut self, opening: &Opening, now: Duration) -> bool {
        let step = opening
            .corners()
            .map(|corner| opening.displacement(corner).length())
            .fold(0.0, f32::max);
        let small = SMALL_STEP * opening.size().length();
        let goes_on = now.saturating_sub(self.last_time) <= REST
            && step <= MAX_GROWTH * self.last_step + small;
        let run_up = if goes_on { self.steps_in_a_row } else { 0 };
        *self = Self { last_step: step, last_time: now, steps_in_a_row: run_up.saturating_add(1) };
        step <= small || run_up >= RUN_UP
    }
}
