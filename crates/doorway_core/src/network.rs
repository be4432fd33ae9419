use std::sync::OnceLock;

use glam::{BVec4A, DQuat, Vec3};

use crate::{
    Mapping, Opening, Walk,
    bvh::{Bounds, Bvh, Quartet},
};

/// One way through a pair of portals. `K` names a portal.
#[derive(Clone, Debug, PartialEq)]
pub struct Passage<K> {
    /// The portal that is entered from its front.
    pub entry: K,
    /// The portal that is left by its front.
    pub exit: K,
    entry_opening: Opening,
    exit_opening: Opening,
    mapping: Mapping,
}

impl<K: Copy> Passage<K> {
    /// Joins two openings centre to centre and up to up. Exit height over entry height is the scale.
    pub fn new((entry, from): (K, Opening), (exit, to): (K, Opening)) -> Self {
        let half_turn = DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0);
        let rotation = to.rotation * half_turn * from.rotation.inverse();
        let mapping = Mapping::about(from.centre, to.centre, rotation, scale_between(&from, &to));
        Self { entry, exit, entry_opening: from, exit_opening: to, mapping }
    }

    /// A mirror: it leads back out of its own front, reflected.
    pub fn mirror(mirror: K, opening: Opening) -> Self {
        let half_turn = DQuat::from_vec4(opening.exact_normal().extend(0.0));
        let mapping = Mapping::about(opening.centre, opening.centre, half_turn, -1.0);
        Self {
            entry: mirror,
            exit: mirror,
            entry_opening: opening.clone(),
            exit_opening: opening,
            mapping,
        }
    }

    /// Whether this is a mirror, which views and rays use and travelers do not.
    pub fn is_mirror(&self) -> bool {
        self.mapping.is_reflected()
    }

    /// The way back, whether or not the exit really leads there.
    #[must_use]
    pub fn reversed(&self) -> Self {
        Self {
            entry: self.exit,
            exit: self.entry,
            entry_opening: self.exit_opening.clone(),
            exit_opening: self.entry_opening.clone(),
            mapping: self.mapping.inverse(),
        }
    }

    /// Where the entry is.
    pub fn entry_opening(&self) -> &Opening {
        &self.entry_opening
    }

    /// Where the exit is.
    pub fn exit_opening(&self) -> &Opening {
        &self.exit_opening
    }

    /// Takes what lies behind the entry to what lies in front of the exit.
    pub fn mapping(&self) -> Mapping {
        self.mapping
    }

    /// The point that stands in front of the exit as `point` stands in front of the entry: the two
    /// face each other across the doorway like an object and its image in a mirror.
    pub fn mirrored_point(&self, point: Vec3) -> Vec3 {
        let (entry, point) = (&self.entry_opening, point.as_dvec3());
        let behind = point - 2.0 * entry.exact_distance(point) * entry.exact_normal();
        self.mapping.exact_point(behind).as_vec3()
    }
}

/// Heights that differ by rounding alone give exactly 1, or travelers would slowly change size.
fn scale_between(entry: &Opening, exit: &Opening) -> f64 {
    const SAME_HEIGHT: f64 = 1e-5;
    let scale = exit.size.y / entry.size.y;
    if (scale - 1.0).abs() < SAME_HEIGHT { 1.0 } else { scale }
}

/// All the open passages of a world.
#[derive(Clone, Debug)]
pub struct Network<K> {
    /// Sorted by entry.
    passages: Vec<Passage<K>>,
    /// Their entries alone, which are quicker to search.
    keys: Vec<K>,
    entries: Bvh,
    /// Few ask for these, so they are indexed on demand.
    exits: OnceLock<Bvh>,
}

impl<K> Default for Network<K> {
    fn default() -> Self {
        Self {
            passages: Vec::new(),
            keys: Vec::new(),
            entries: Bvh::default(),
            exits: OnceLock::new(),
        }
    }
}

impl<K: Copy + Ord> FromIterator<Passage<K>> for Network<K> {
    fn from_iter<I: IntoIterator<Item = Passage<K>>>(passages: I) -> Self {
        let mut passages = Vec::from_iter(passages);
        passages.sort_by_cached_key(|passage| passage.entry);
        Self {
            entries: Bvh::new(passages.iter().map(|passage| passage.entry_opening.bounds)),
            keys: passages.iter().map(|passage| passage.entry).collect(),
            exits: OnceLock::new(),
            passages,
        }
    }
}

impl<K: Copy + Ord> Network<K> {
    /// Every passage, ordered by entry.
    pub fn passages(&self) -> &[Passage<K>] {
        &self.passages
    }

    /// The passage that starts at `entry`, if that portal is open.
    pub fn get(&self, entry: K) -> Option<&Passage<K>> {
        self.keys.binary_search(&entry).ok().map(|index| &self.passages[index])
    }

    /// Puts a passage in place of the one with the same entry, as when an end of it has moved.
    pub fn replace(&mut self, passage: Passage<K>) {
        let Ok(index) = self.keys.binary_search(&passage.entry) else { return };
        self.entries.refit(index, passage.entry_opening.bounds);
        self.exits
            .get_mut()
            .into_iter()
            .for_each(|exits| exits.refit(index, passage.exit_opening.bounds));
        self.passages[index] = passage;
    }

    /// The passage from `entry` to `exit`, if either of them leads to the other. What is half-way
    /// through a one-way portal is still joined to both sides.
    pub fn between(&self, entry: K, exit: K) -> Option<Passage<K>> {
        let link = |entry, exit| {
            self.get(entry).filter(|passage| passage.exit == exit && !passage.is_mirror())
        };
        link(entry, exit).cloned().or_else(|| link(exit, entry).map(Passage::reversed))
    }

    /// The passages whose entries may touch an axis-aligned box, without mirrors.
    pub fn near(&self, min: Vec3, max: Vec3) -> impl Iterator<Item = &Passage<K>> {
        self.search(move |bounds| bounds.overlaps(&Bounds { min, max }))
            .filter(|passage| !passage.is_mirror())
    }

    /// The passages whose exits may touch an axis-aligned box, with mirrors.
    pub fn arriving_near(&self, min: Vec3, max: Vec3) -> impl Iterator<Item = &Passage<K>> {
        let exits = self.exits.get_or_init(|| {
            Bvh::new(self.passages.iter().map(|passage| passage.exit_opening.bounds))
        });
        exits
            .search(move |bounds| bounds.overlaps(&Bounds { min, max }))
            .map(|index| &self.passages[index])
    }

    pub(crate) fn search(
        &self,
        test: impl Fn(&Quartet) -> BVec4A,
    ) -> impl Iterator<Item = &Passage<K>> {
        self.entries.search(test).map(|index| &self.passages[index])
    }

    /// Follows the straight segment from `start` to `end` through every portal in its way.
    pub fn walk(&self, start: Vec3, end: Vec3) -> Walk<'_, K> {
        Walk::new(self, start, end)
    }
}
