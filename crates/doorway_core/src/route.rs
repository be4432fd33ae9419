//! The shortest ways through portals for what can bend round a rim, as sound does.

use glam::{Vec2, Vec3};

use crate::{Mapping, Network, Opening, Passage, bvh::Bounds};

/// A search keeps this many chains of portals, the nearest first.
const MAX_CHAINS: usize = 64;
/// How often the bends of a route are drawn tighter.
const TIGHTENINGS: usize = 6;

/// The chains of portals round one point. Find them once, and ask for routes to many targets.
#[derive(Clone, Debug)]
pub struct Routes {
    origin: Vec3,
    chains: Vec<Chain>,
}

#[derive(Clone, Debug, Default)]
struct Chain {
    mapping: Mapping,
    /// Each entry, and the mapping to its side.
    gates: Vec<(Opening, Mapping)>,
}

/// The shortest way to a target through one chain of portals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Route {
    /// Where the target seems to be: along the first straight part, as far away as the way is long.
    /// If the way is straight, that is its apparent position.
    pub position: Vec3,
    /// The length of the way, as it is from the origin's side.
    pub length: f32,
    /// The number of portals on it.
    pub hops: usize,
}

impl<K: Copy + Ord> Network<K> {
    /// The chains of up to `max_hops` portals within `range` of `origin`.
    ///
    /// A portal counts from both sides, so no route appears or vanishes as an end moves round one.
    pub fn routes(&self, origin: Vec3, range: f32, max_hops: usize) -> Routes {
        let mut chains = Vec::new();
        // Each has its length up to its last aperture, and the passage through that.
        let mut open: Vec<(f32, Chain, Option<&Passage<K>>)> = vec![(0.0, Chain::default(), None)];
        while chains.len() < MAX_CHAINS
            && let Some((length, chain, last)) = open.pop()
        {
            let (here, scale) = (chain.mapping.point(origin), chain.mapping.scale());
            let start = last.map_or(here, |last| last.exit_opening().nearest(here));
            let region = Bounds::around([start]).grown((range - length) * scale);
            let near = self.near(region.min, region.max).filter(|_| chain.gates.len() < max_hops);
            let onward = near.filter(|next| last.is_none_or(|last| last.exit != next.entry));
            let mut onward: Vec<_> = onward
                .map(|next| {
                    (length + next.entry_opening().nearest(start).distance(start) / scale, next)
                })
                .collect();
            onward.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (length, next) in onward
                .into_iter()
                .take(MAX_CHAINS - chains.len())
                .filter(|&(length, _)| length <= range)
            {
                let mut gates = chain.gates.clone();
                gates.push((next.entry_opening().clone(), chain.mapping));
                open.push((
                    length,
                    Chain { mapping: chain.mapping.then(&next.mapping()), gates },
                    Some(next),
                ));
            }
            open.sort_by(|a, b| b.0.total_cmp(&a.0));
            chains.push(chain);
        }
        Routes { origin, chains }
    }
}

impl Routes {
    /// The route to a target through each chain. The first takes no portal.
    pub fn to(&self, target: Vec3) -> impl Iterator<Item = Route> {
        self.chains.iter().map(move |chain| chain.route(self.origin, target))
    }
}

impl Chain {
    /// Unfolds the chain into the origin's space, and pulls a string through its apertures.
    fn route(&self, origin: Vec3, target: Vec3) -> Route {
        let end = self.mapping.inverse().point(target);
        let mut bends = smallvec::SmallVec::<[Vec3; 6]>::from_elem(end, self.gates.len() + 2);
        bends[0] = origin;
        for _ in 0..if self.gates.len() > 1 { TIGHTENINGS } else { 1 } {
            for (index, (gate, side)) in self.gates.iter().enumerate() {
                let [from, to] = [bends[index], bends[index + 2]].map(|bend| side.point(bend));
                let [before, after] = [from, to].map(|end| gate.distance(end).abs());
                let straight = from.lerp(to, before / (before + after).max(f32::MIN_POSITIVE));
                bends[index + 1] = side.inverse().point(gate.tighten(straight, from, to));
            }
        }
        let length = bends.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        // From on the first aperture, the next bend gives the direction.
        let first = bends.iter().find(|bend| bend.distance(origin) > 1e-3).unwrap_or(&end);
        Route {
            position: origin + (first - origin).normalize_or_zero() * length,
            length,
            hops: self.gates.len(),
        }
    }
}

impl Opening {
    /// The point of the aperture that is nearest to `point`.
    fn nearest(&self, point: Vec3) -> Vec3 {
        self.tighten(point, point, point)
    }

    /// The point of the aperture by which the way from `from` to `to` is shortest, given the best
    /// point of the whole plane.
    fn tighten(&self, best: Vec3, from: Vec3, to: Vec3) -> Vec3 {
        if self.spans(best) {
            return best - self.normal() * self.distance(best);
        }
        let edges = self.corners().zip(self.corners().skip(1).chain(self.corners().take(1)));
        let on_edges = edges.map(|(start, end)| {
            // Turned about the edge into one plane, the way is a straight line.
            let (along, length) = (end - start).normalize_and_length();
            let [a, b] = [from, to].map(|point| {
                Vec2::new(
                    (point - start).dot(along),
                    (point - start).reject_from_normalized(along).length(),
                )
            });
            start
                + along
                    * (a.x + (b.x - a.x) * a.y / (a.y + b.y).max(f32::MIN_POSITIVE))
                        .clamp(0.0, length)
        });
        let detour = |point: &Vec3| from.distance(*point) + to.distance(*point);
        on_edges.min_by(|a, b| detour(a).total_cmp(&detour(b))).unwrap_or(best)
    }
}
