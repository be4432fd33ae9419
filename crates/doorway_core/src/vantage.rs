//! What lies in a straight line from a point, through any portals.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use crate::{Mapping, Network, Opening, Passage, aperture::SQUARE, bvh::Bounds, cut::cut_polygon};

/// A search looks through at most this many chains of portals, those with the fewest hops first.
const MAX_VANTAGES: usize = 1024;

/// A point, and one chain of portals that it looks through.
#[derive(Clone, Debug)]
pub struct Vantage<'a, K> {
    network: &'a Network<K>,
    origin: Vec3,
    /// From the point's side to the far end of the chain.
    pub mapping: Mapping,
    /// The chain, from the point outwards.
    pub passages: SmallVec<[&'a Passage<K>; 4]>,
    /// A polygon on the last exit, round all of it that the point can see through.
    pub window: SmallVec<[Vec3; 12]>,
}

/// Where something seems to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Apparent {
    /// The place to look or aim at.
    pub position: Vec3,
    /// How far away that is.
    pub distance: f32,
    /// Takes that place to where the thing really is.
    pub mapping: Mapping,
    /// The number of portals and mirrors in between.
    pub hops: usize,
}

impl<K: Copy + Ord> Network<K> {
    /// The chains of up to `max_hops` portals and mirrors that `origin` may see through within
    /// `range`. The first is the empty chain.
    pub fn vantages(&self, origin: Vec3, range: f32, max_hops: usize) -> Vec<Vantage<'_, K>> {
        self.look_on(vec![Vantage::at(self, origin)], range, max_hops)
    }

    /// Those of the chains that begin with one passage.
    pub fn vantages_through<'a>(
        &'a self,
        first: &'a Passage<K>,
        origin: Vec3,
        range: f32,
        max_hops: usize,
    ) -> Vec<Vantage<'a, K>> {
        self.look_on(
            Vec::from_iter(Vantage::at(self, origin).through(first, range)),
            range,
            max_hops,
        )
    }

    fn look_on<'a>(
        &'a self,
        mut all: Vec<Vantage<'a, K>>,
        range: f32,
        max_hops: usize,
    ) -> Vec<Vantage<'a, K>> {
        let mut next = 0;
        while let Some(vantage) = all.get(next).filter(|vantage| vantage.hops() < max_hops).cloned()
        {
            let (eye, reach) = (vantage.point(), range * vantage.mapping.scale());
            let region = match vantage.passages.last().map(|last| last.exit_opening()) {
                Some(exit) => {
                    exit.bounds.grown(reach + exit.size().length() - eye.distance(exit.centre()))
                }
                None => Bounds::around([eye]).grown(reach),
            };
            let near = self.search(|bounds| bounds.overlaps(&region));
            let further = near.filter_map(|passage| vantage.through(passage, reach));
            all.extend(further.take(MAX_VANTAGES - all.len()));
            next += 1;
        }
        all
    }

    /// Everywhere that `target` appears from `origin` within `range`, nearest first. Only portals
    /// and mirrors are considered, not what else may be in the way.
    pub fn apparent_positions(
        &self,
        origin: Vec3,
        target: Vec3,
        range: f32,
        max_hops: usize,
    ) -> Vec<Apparent> {
        let vantages = self.vantages(origin, range, max_hops);
        let all = vantages.iter().filter_map(|vantage| vantage.sees(target));
        let mut all: Vec<_> = all.filter(|apparent| apparent.distance <= range).collect();
        all.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        all
    }
}

impl<'a, K: Copy + Ord> Vantage<'a, K> {
    fn at(network: &'a Network<K>, origin: Vec3) -> Self {
        Self {
            network,
            origin,
            mapping: Mapping::IDENTITY,
            passages: SmallVec::new(),
            window: SmallVec::new(),
        }
    }

    /// The number of portals in the chain.
    pub fn hops(&self) -> usize {
        self.passages.len()
    }

    /// Where the point would be if the portals were doorways to the far end of the chain.
    pub fn point(&self) -> Vec3 {
        self.mapping.point(self.origin)
    }

    /// Where `target` appears, if the straight line to it takes just this chain.
    pub fn sees(&self, target: Vec3) -> Option<Apparent> {
        let position = self.mapping.inverse().point(target);
        let mut walk = self.network.walk(self.origin, position).instant().reflecting();
        let hops = walk.by_ref().take(self.hops() + 1).count();
        let distance = self.origin.distance(position);
        let apparent = Apparent { position, distance, mapping: self.mapping, hops };
        // The same passages multiply out to exactly the same mapping.
        (hops == self.hops() && walk.mapping() == self.mapping).then_some(apparent)
    }

    fn through(&self, passage: &'a Passage<K>, reach: f32) -> Option<Self> {
        let (eye, entry) = (self.point(), passage.entry_opening());
        if entry.distance(eye) < 0.0 || eye.distance(entry.centre()) > reach + entry.radius() as f32
        {
            return None;
        }
        let mut window = rectangle_round(entry);
        if let Some(exit) = self.passages.last().map(|last| last.exit_opening()) {
            entry.stands_before(exit).then_some(())?;
            window = cut_polygon(&window, |corner| exit.distance(corner));
            let middle = self.window.iter().sum::<Vec3>() / self.window.len() as f32 - eye;
            for (&a, &b) in self.window.iter().zip(self.window.iter().cycle().skip(1)) {
                let side = (a - eye).cross(b - eye);
                let inwards = side * side.dot(middle).signum();
                window = cut_polygon(&window, |corner| inwards.dot(corner - eye));
            }
        }
        let step = passage.mapping();
        window.iter_mut().for_each(|corner| *corner = step.point(*corner));
        let (mapping, passages) =
            (self.mapping.then(&step), self.passages.iter().copied().chain([passage]).collect());
        (window.len() >= 3).then_some(Self { mapping, passages, window, ..*self })
    }
}

fn rectangle_round(opening: &Opening) -> SmallVec<[Vec3; 12]> {
    let place = |corner: Vec2| (corner * opening.size() / 2.0).extend(0.0);
    SQUARE.map(|corner| opening.centre() + opening.rotation() * place(corner)).into_iter().collect()
}
