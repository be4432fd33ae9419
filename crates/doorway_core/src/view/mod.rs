//! Plans what a camera sees through portals.

mod lens;
mod occlusion;
mod region;
mod sighting;

use std::{cmp::Ordering, collections::BinaryHeap};

use glam::{Affine3A, DVec2, Mat4, Vec3, Vec4};
pub use lens::Viewpoint;
use lens::{DepthRange, Lens};
pub use occlusion::Occluder;
pub use region::{Region, ScreenPlane};
use sighting::Lookout;
pub use sighting::Sighting;
use smallvec::SmallVec;

use crate::{Mapping, Network};

/// A portal that covers this share of the screen is not small, however few pixels the screen has.
const MAX_SKIPPED_SHARE: f32 = 0.01;

/// Limits on a [`ViewTree`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget {
    /// The most portals looked through in a row.
    pub depth: usize,
    /// The most views.
    pub views: usize,
    /// The fewest pixels that a view covers.
    pub min_pixels: f32,
}

/// The world as seen through one chain of portals.
#[derive(Clone, Debug)]
pub struct View<K> {
    /// The last portal of the chain, on screen.
    pub sighting: Sighting<K>,
    /// How many portals the chain has.
    pub depth: usize,
    /// The mapping of the whole chain.
    pub mapping: Mapping,
    /// The pose of the camera that draws this view. It has no scale, but may be reflected.
    pub world_from_view: Affine3A,
    /// That camera's ordinary projection.
    pub clip_from_view: Mat4,
    /// The projection to draw with, whose near plane cuts away what is behind the exit.
    pub oblique_clip_from_view: Mat4,
    /// World-space planes round all that the view can see: four sides, then the near plane. Their
    /// unit normals point inwards.
    pub frustum: [Vec4; 5],
    /// Planes round a part of the parent's world that this view covers, like the frustum's.
    pub conceals: SmallVec<[Vec4; 9]>,
    range: DepthRange,
}

impl<K> View<K> {
    /// The depth that the root camera would give to what this view has stored at a point of the screen.
    pub fn true_depth(&self, point: DVec2, stored: f64) -> f64 {
        self.range.true_depth(point, stored)
    }
}

/// What a camera draws, as far as its views depend on that.
pub trait Scene<K> {
    /// Whether it shows a portal.
    fn shows(&self, portal: K) -> bool;

    /// Any opaque triangle that it draws between two points.
    fn face_between(&mut self, _: [Vec3; 2]) -> Option<[Vec3; 3]> {
        None
    }
}

/// A scene with nothing in the way of the portals that a function picks.
impl<K, F: Fn(K) -> bool> Scene<K> for F {
    fn shows(&self, portal: K) -> bool {
        self(portal)
    }
}

/// The views of one camera.
#[derive(Clone, Debug)]
pub struct ViewTree<K> {
    /// The views, largest first. A parent always comes before its children.
    pub views: Vec<View<K>>,
    /// The portals on screen for which the budget had no view.
    pub leftovers: Vec<Sighting<K>>,
    /// Memory that growing needs, kept for the next time.
    queue: BinaryHeap<Candidate<K>>,
    unhidden: Vec<Region>,
}

impl<K> Default for ViewTree<K> {
    fn default() -> Self {
        Self {
            views: Vec::new(),
            leftovers: Vec::new(),
            queue: BinaryHeap::new(),
            unhidden: Vec::new(),
        }
    }
}

impl<K: Copy + Ord> ViewTree<K> {
    /// Grows a tree, largest view first. A portal that is hidden gets none, and is no leftover.
    pub fn grow(
        network: &Network<K>,
        viewpoint: &Viewpoint,
        budget: &Budget,
        scene: impl Scene<K>,
    ) -> Self {
        let mut tree = Self::default();
        tree.regrow(network, viewpoint, budget, scene);
        tree
    }

    /// The same in the memory of an old tree.
    pub fn regrow<S: Scene<K>>(
        &mut self,
        network: &Network<K>,
        viewpoint: &Viewpoint,
        budget: &Budget,
        mut scene: S,
    ) {
        let look = |queue: &mut BinaryHeap<Candidate<K>>, scene: &S, lookout: Lookout<K>| {
            // The near plane is left out: a portal inside it is still looked through.
            let sides = &lookout.frustum[..4];
            let in_view = network.search(|bounds| {
                sides.iter().fold(glam::BVec4A::TRUE, |all, &side| all & bounds.reaches(side))
            });
            for passage in in_view.filter(|passage| scene.shows(passage.entry)) {
                queue.extend(lookout.sight(passage).map(|sighting| Candidate {
                    pixels: sighting.region.pixels(viewpoint.size),
                    sighting,
                }));
            }
        };

        let (mut queue, tree) = (std::mem::take(&mut self.queue), self);
        tree.views.clear();
        tree.leftovers.clear();
        let min_pixels =
            budget.min_pixels.min(MAX_SKIPPED_SHARE * viewpoint.size.element_product());
        let lens = &Lens::new(viewpoint, &Mapping::IDENTITY);
        let range = DepthRange::PLAIN;
        let frustum = lens.frustum(&Region::screen(), range.front);
        look(
            &mut queue,
            &scene,
            Lookout { index: None, lens, range, frustum, through: None, viewpoint },
        );

        while let Some(Candidate { pixels, sighting }) = queue.pop() {
            if tree.is_hidden(&sighting) {
                continue;
            }
            let parent = sighting.parent.map(|parent| &tree.views[parent]);
            let depth = parent.map_or(0, |parent| parent.depth) + 1;
            if depth > budget.depth
                || tree.views.len() >= budget.views
                || pixels < f64::from(min_pixels)
            {
                tree.leftovers.push(sighting);
                continue;
            }

            let (outer, front) = parent.map_or((Mapping::IDENTITY, ScreenPlane::NEAR), |parent| {
                (parent.mapping, parent.range.front)
            });
            let outer_lens = &Lens::new(viewpoint, &outer);
            if let Some(passage) = network.get(sighting.entry)
                && occlusion::is_occluded(
                    &sighting,
                    passage.entry_opening(),
                    (outer_lens, front),
                    &mut tree.unhidden,
                    |ends| scene.face_between(ends),
                )
            {
                continue;
            }

            let mapping = outer.then(&sighting.mapping);
            let lens = &Lens::new(viewpoint, &mapping);
            let range = match sighting.inside_near_plane {
                true => DepthRange::PLAIN,
                false => DepthRange::new(sighting.depth, &sighting.region),
            };
            let frustum = lens.frustum(&sighting.region, range.front);
            let (index, through) = (Some(tree.views.len()), Some(&sighting));
            look(&mut queue, &scene, Lookout { index, lens, range, frustum, through, viewpoint });

            let (world_from_view, clip_from_view) = lens.unscaled();
            tree.views.push(View {
                conceals: outer_lens
                    .behind(&sighting.region, sighting.depth)
                    .map(|plane| plane.as_vec4())
                    .collect(),
                sighting,
                depth,
                mapping,
                world_from_view: world_from_view.as_affine3a(),
                clip_from_view: clip_from_view.as_mat4(),
                oblique_clip_from_view: range.apply(clip_from_view),
                frustum: frustum.map(|plane| plane.as_vec4()),
                range,
            });
        }

        tree.queue = queue;
    }

    /// A sighting, then those that it is seen through, outwards to the root.
    pub fn path<'a>(&'a self, sighting: &'a Sighting<K>) -> impl Iterator<Item = &'a Sighting<K>> {
        std::iter::successors(Some(sighting), |step| Some(&self.views[step.parent?].sighting))
    }

    /// The parts of the screen where other views stand in front of a sighting: those of its siblings,
    /// and of its ancestors'.
    pub fn covers<'a>(&'a self, sighting: &'a Sighting<K>) -> impl Iterator<Item = Region> {
        self.path(sighting).flat_map(move |step| {
            let others = self.views.iter().map(|view| &view.sighting);
            others
                .filter(move |other| other.parent == step.parent && other.entry != step.entry)
                .filter(|other| other.region.bounds_overlap(&sighting.region))
                .filter_map(|other| other.region.clone().clipped(other.depth.minus(step.depth)))
        })
    }

    fn is_hidden(&self, sighting: &Sighting<K>) -> bool {
        let corners = sighting.region.corners();
        self.covers(sighting).any(|cover| corners.iter().all(|&corner| cover.contains(corner)))
    }
}

/// A sighting that waits for a view, ordered by its size.
#[derive(Clone, Debug)]
struct Candidate<K> {
    pixels: f64,
    sighting: Sighting<K>,
}

impl<K> Ord for Candidate<K> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.pixels.total_cmp(&other.pixels)
    }
}

impl<K> PartialOrd for Candidate<K> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<K> PartialEq for Candidate<K> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<K> Eq for Candidate<K> {}
