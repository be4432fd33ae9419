use glam::{DVec3, Vec3};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let empty = Self { min: Vec3::MAX, max: Vec3::MIN };
        points.into_iter().fold(empty, |all, point| all.union(Self { min: point, max: point }))
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// Whether the box may reach the positive side of a plane.
    pub fn reaches(&self, normal: DVec3, offset: f64) -> bool {
        let farthest = Vec3::select(normal.as_vec3().cmpgt(Vec3::ZERO), self.max, self.min);
        normal.dot(farthest.as_dvec3()) + offset >= 0.0
    }

    /// Whether the line through `start` along `step` meets the box, by the separating axes across it.
    pub fn meets_line(&self, start: Vec3, step: Vec3) -> bool {
        let (half, size) = ((self.max - self.min) / 2.0, step.abs());
        let yzx = |v: Vec3| Vec3::new(v.y, v.z, v.x);
        let reach = yzx(half * yzx(size) + yzx(half) * size);
        (self.min + half - start).cross(step).abs().cmple(reach).all()
    }
}

/// A bounding volume hierarchy over the indices of some items.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bvh {
    /// In depth-first order, so that a search needs no stack.
    nodes: Vec<Node>,
}

#[derive(Clone, Debug)]
struct Node {
    bounds: Bounds,
    /// The first node that is not below this one.
    skip: u32,
    item: Option<u32>,
}

impl Bvh {
    pub fn new(items: impl Iterator<Item = Bounds>) -> Self {
        let mut items: Vec<_> = (0..).zip(items).collect();
        let mut bvh = Self { nodes: Vec::with_capacity(2 * items.len()) };
        bvh.add(&mut items);
        bvh
    }

    fn add(&mut self, items: &mut [(u32, Bounds)]) {
        let Some(bounds) = items.iter().map(|item| item.1).reduce(Bounds::union) else { return };
        let index = self.nodes.len();
        let item = (items.len() == 1).then(|| items[0].0);
        self.nodes.push(Node { bounds, skip: 0, item });
        if item.is_none() {
            let (axis, middle) = ((bounds.max - bounds.min).max_position(), items.len() / 2);
            items.select_nth_unstable_by(middle, |a, b| a.1.min[axis].total_cmp(&b.1.min[axis]));
            let (low, high) = items.split_at_mut(middle);
            self.add(low);
            self.add(high);
        }
        self.nodes[index].skip = self.nodes.len() as u32;
    }

    /// The items whose bounds pass a test, which must pass for any box round one that does.
    pub fn search(&self, test: impl Fn(&Bounds) -> bool) -> impl Iterator<Item = usize> {
        let mut next = 0;
        std::iter::from_fn(move || {
            loop {
                let node = self.nodes.get(next)?;
                let passes = test(&node.bounds);
                next = if passes { next + 1 } else { node.skip as usize };
                if let Some(item) = node.item.filter(|_| passes) {
                    return Some(item as usize);
                }
            }
        })
    }
}
