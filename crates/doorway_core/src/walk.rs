use glam::{DVec3, Vec3};

use crate::{Mapping, Network, Opening, Passage, bvh::Probe};

/// Ends an endless walk, far beyond what any motion needs in one tick.
const DEFAULT_MAX_HOPS: usize = 4096;

/// One crossing along a [`Walk`].
#[derive(Clone, Copy, Debug)]
pub struct Hop<'a, K> {
    /// The passage taken.
    pub passage: &'a Passage<K>,
    /// How much of the whole segment lies before this crossing, from 0 to 1.
    pub fraction: f32,
    /// Where the segment meets the entry.
    pub point: Vec3,
}

/// A segment being followed through portals: an iterator over its crossings, in order.
///
/// Once it has run out, [`end`](Self::end) and [`mapping`](Self::mapping) give the result. Against an
/// opening that has [moved](Opening::moved_from), the start is taken before that motion and the end
/// after it, so a portal that sweeps over a resting point is crossed too.
#[derive(Clone, Debug)]
pub struct Walk<'a, K> {
    network: &'a Network<K>,
    /// The whole segment, carried into the space of the latest exit.
    start: DVec3,
    end: DVec3,
    fraction: f64,
    mapping: Mapping,
    latest: Option<&'a Passage<K>>,
    /// The opening whose plane the end touches.
    touched: Option<&'a Opening>,
    ways_back: &'a [Passage<K>],
    hops_left: usize,
    cut_short: bool,
    reflects: bool,
    is_instant: bool,
}

impl<'a, K: Copy + Ord> Walk<'a, K> {
    pub(crate) fn new(network: &'a Network<K>, start: Vec3, end: Vec3) -> Self {
        Self {
            network,
            start: start.as_dvec3(),
            end: end.as_dvec3(),
            fraction: 0.0,
            mapping: Mapping::IDENTITY,
            latest: None,
            touched: None,
            ways_back: &[],
            hops_left: DEFAULT_MAX_HOPS,
            cut_short: false,
            reflects: false,
            is_instant: false,
        }
    }

    /// Stops at the entry of the portal that would be crossing number `hops + 1`.
    #[must_use]
    pub fn max_hops(mut self, hops: usize) -> Self {
        self.hops_left = hops;
        self
    }

    /// Makes the walk reflect off mirrors, as a ray does. Otherwise it takes no notice of them.
    #[must_use]
    pub fn reflecting(mut self) -> Self {
        self.reflects = true;
        self
    }

    /// Takes no notice of how openings have moved, as a ray does.
    #[must_use]
    pub fn instant(mut self) -> Self {
        self.is_instant = true;
        self
    }

    /// Says that the walk starts where it has just come out of a passage.
    #[must_use]
    pub fn after(mut self, arrival: Option<&'a Passage<K>>) -> Self {
        self.latest = arrival;
        self
    }

    /// Lets the walk retrace a traveler's arrival, even through one-way portals. Each of
    /// `ways_back` is used once, last first, in place of wherever its entry really leads.
    #[must_use]
    pub fn retracing(mut self, ways_back: &'a [Passage<K>]) -> Self {
        self.ways_back = ways_back;
        self
    }

    /// Runs the walk to its end.
    #[must_use]
    pub fn finish(mut self) -> Self {
        self.by_ref().for_each(drop);
        self
    }

    /// The mapping of all crossings so far.
    pub fn mapping(&self) -> Mapping {
        self.mapping
    }

    /// Whether the hop limit ended the walk.
    pub fn was_cut_short(&self) -> bool {
        self.cut_short
    }

    /// Where the segment ends. An end on a portal's plane is moved a few rounding steps to the side
    /// it belongs to, so that the next walk from here cannot be mistaken about that.
    pub fn end(&self) -> Vec3 {
        let clearance = self.touched.map_or(DVec3::ZERO, |opening| {
            let short = clearance(opening) - opening.exact_distance(self.end);
            short.max(0.0) * opening.exact_normal()
        });
        (self.end + clearance).as_vec3()
    }

    /// Where the start would be now, had it moved along with an opening.
    fn start_for(&self, opening: &Opening) -> DVec3 {
        let motion = opening.motion.filter(|_| !self.is_instant);
        motion.map_or(self.start, |motion| motion.exact_point(self.start))
    }

    /// The fraction at which the rest of the segment passes through `entry`, if it does.
    fn meet(&mut self, entry: &'a Opening) -> Option<f64> {
        let at_end = entry.exact_distance(self.end);
        if at_end >= clearance(entry) {
            return None;
        }
        let start = self.start_for(entry);
        let at_start = entry.exact_distance(start);
        let here = at_start + (at_end - at_start) * self.fraction;
        // A portal back to back with the exit shares its plane, and is not in the way out.
        let front = if self.latest.is_some() { entry.precision() } else { -entry.precision() };
        if here < front {
            return None;
        }
        if at_end >= -entry.precision() {
            if entry.exact_spans(self.end) {
                self.touched = Some(entry);
            }
            return None;
        }
        let fraction = (at_start / (at_start - at_end)).clamp(self.fraction, 1.0);
        entry.exact_spans(start.lerp(self.end, fraction)).then_some(fraction)
    }

    fn first_in_the_way(&mut self) -> Option<(&'a Passage<K>, f64)> {
        let (way_back, reflects) = (self.ways_back.last(), self.reflects);
        let skipped = [self.latest.map(|latest| latest.exit), way_back.map(|back| back.entry)];
        let (start, end) = (self.start.lerp(self.end, self.fraction).as_vec3(), self.end.as_vec3());
        let (rest, mut first) = (Probe::new(start, end), None);
        let passages = self.network.search(move |boxes| boxes.meets(&rest));
        let open = passages.filter(|passage| {
            !skipped.contains(&Some(passage.entry)) && (reflects || !passage.is_mirror())
        });
        for passage in open.chain(way_back) {
            let met = self.meet(passage.entry_opening());
            if let Some(fraction) = met.filter(|&met| first.is_none_or(|(_, first)| met < first)) {
                first = Some((passage, fraction));
            }
        }
        first
    }
}

impl<'a, K: Copy + Ord> Iterator for Walk<'a, K> {
    type Item = Hop<'a, K>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.cut_short {
            return None;
        }
        let (passage, fraction) = self.first_in_the_way()?;
        let (entry, exit) = (passage.entry_opening(), passage.exit_opening());
        let start = self.start_for(entry);
        let point = start.lerp(self.end, fraction);
        if self.hops_left == 0 {
            (self.end, self.touched, self.cut_short) = (point, Some(entry), true);
            return None;
        }

        let mapping = passage.mapping();
        let exit_before = exit
            .motion
            .filter(|_| !self.is_instant)
            .map_or(mapping, |motion| mapping.then(&motion.inverse()));
        self.start = exit_before.exact_point(start);
        self.end = mapping.exact_point(self.end);
        self.fraction = fraction;
        self.mapping = self.mapping.then(&mapping);
        self.latest = Some(passage);
        self.touched = Some(exit);
        self.hops_left -= 1;
        self.ways_back = match self.ways_back {
            [earlier @ .., last] if last.entry == passage.entry => earlier,
            _ => &[],
        };
        Some(Hop { passage, fraction: fraction as f32, point: point.as_vec3() })
    }
}

/// Far enough in front of a plane to be clearly behind a portal that is back to back with it.
fn clearance(opening: &Opening) -> f64 {
    2.5 * opening.precision()
}
