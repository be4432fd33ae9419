use glam::{BVec4A, DVec4, Vec3, Vec4};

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
}

/// Four boxes, one in each lane, so that all are tested at once.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quartet {
    min: [Vec4; 3],
    max: [Vec4; 3],
}

/// A segment, prepared for testing against many boxes.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    start: [Vec4; 3],
    inverse_step: [Vec4; 3],
}

impl Probe {
    pub fn new(start: Vec3, end: Vec3) -> Self {
        // An infinite inverse would make a NaN of a start on a box's face.
        let inverse = (end - start).recip().clamp(Vec3::splat(-1e30), Vec3::splat(1e30));
        let [start, inverse_step] = [start, inverse].map(|v| v.to_array().map(Vec4::splat));
        Self { start, inverse_step }
    }
}

impl Quartet {
    fn set(&mut self, lane: usize, Bounds { min, max }: Bounds) {
        for axis in 0..3 {
            (self.min[axis][lane], self.max[axis][lane]) = (min[axis], max[axis]);
        }
    }

    pub fn overlaps(&self, other: &Bounds) -> BVec4A {
        let along = |axis: usize| {
            self.min[axis].cmple(Vec4::splat(other.max[axis]))
                & self.max[axis].cmpge(Vec4::splat(other.min[axis]))
        };
        along(0) & along(1) & along(2)
    }

    /// Whether each box may reach the positive side of a plane.
    pub fn reaches(&self, plane: DVec4) -> BVec4A {
        let along = |axis: usize| {
            let farthest = if plane[axis] > 0.0 { self.max[axis] } else { self.min[axis] };
            farthest.as_dvec4() * plane[axis]
        };
        (along(0) + along(1) + along(2) + plane.w).as_vec4().cmpge(Vec4::ZERO)
    }

    #[inline]
    pub fn meets(&self, probe: &Probe) -> BVec4A {
        let (mut enters, mut leaves) = (Vec4::ZERO, Vec4::ONE);
        for axis in 0..3 {
            let [a, b] = [self.min[axis], self.max[axis]]
                .map(|face| (face - probe.start[axis]) * probe.inverse_step[axis]);
            (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
        }
        enters.cmple(leaves * (1.0 + 4.0 * f32::EPSILON))
    }
}

/// A bounding volume hierarchy over the indices of some items, with four children to a node.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bvh {
    nodes: Vec<Node>,
    /// The node and lane that hold each item, and each node but the first.
    item_homes: Vec<(u32, u8)>,
    node_homes: Vec<(u32, u8)>,
}

#[derive(Clone, Debug)]
#[repr(align(64))]
struct Node {
    boxes: Quartet,
    /// Indices of items, or of nodes in the lanes that `branches` has.
    children: [u32; 4],
    /// One bit for each lane.
    branches: u32,
    used: u32,
}

/// Each level of the tree leaves at most three nodes waiting, and 16 levels hold every `u32`.
const MAX_WAITING: usize = 3 * 16 + 1;

impl Bvh {
    pub fn new(items: impl Iterator<Item = Bounds>) -> Self {
        let mut items: Vec<_> = (0..).zip(items).collect();
        let mut bvh = Self { item_homes: vec![(0, 0); items.len()], ..Self::default() };
        if !items.is_empty() {
            bvh.add(&mut items, (0, 0));
        }
        bvh
    }

    fn add(&mut self, items: &mut [(u32, Bounds)], home: (u32, u8)) -> u32 {
        let index = self.nodes.len();
        let boxes = Quartet { min: [Vec4::ZERO; 3], max: [Vec4::ZERO; 3] };
        let mut node = Node { boxes, children: [0; 4], branches: 0, used: 0 };
        self.nodes.push(node.clone());
        self.node_homes.push(home);
        let quarters = halve(items).into_iter().flat_map(halve);
        for (lane, quarter) in quarters.filter(|quarter| !quarter.is_empty()).enumerate() {
            node.boxes.set(lane, bounds_of(quarter));
            let home = (index as u32, lane as u8);
            node.children[lane] = if let [(item, _)] = *quarter {
                self.item_homes[item as usize] = home;
                item
            } else {
                self.add(quarter, home)
            };
            node.branches |= u32::from(quarter.len() > 1) << lane;
            node.used |= 1 << lane;
        }
        self.nodes[index] = node;
        index as u32
    }

    /// Gives an item new bounds, and keeps the shape of the tree.
    pub fn refit(&mut self, item: usize, mut bounds: Bounds) {
        let mut home = self.item_homes[item];
        loop {
            let node = &mut self.nodes[home.0 as usize];
            node.boxes.set(home.1.into(), bounds);
            if home.0 == 0 {
                return;
            }
            let lanes = (0..4).filter(|lane| node.used >> lane & 1 == 1);
            bounds = Bounds::around(lanes.flat_map(|lane| {
                [node.boxes.min, node.boxes.max].map(|axes| Vec3::from(axes.map(|axis| axis[lane])))
            }));
            home = self.node_homes[home.0 as usize];
        }
    }

    /// The items whose bounds pass a test, which must pass for any box round one that does.
    #[inline]
    pub fn search(&self, test: impl Fn(&Quartet) -> BVec4A) -> impl Iterator<Item = usize> {
        let (mut waiting, mut count) = ([0; MAX_WAITING], usize::from(!self.nodes.is_empty()));
        let (mut items, mut found) = ([0; 4], 0_u32);
        std::iter::from_fn(move || {
            while found == 0 {
                count = count.checked_sub(1)?;
                let node = &self.nodes[waiting[count] as usize];
                let passed = test(&node.boxes).bitmask() & node.used;
                // Without branches, which would be mispredicted.
                for (lane, &child) in node.children.iter().enumerate() {
                    waiting[count] = child;
                    count += ((passed & node.branches) >> lane & 1) as usize;
                }
                (items, found) = (node.children, passed & !node.branches);
            }
            let lane = found.trailing_zeros() as usize;
            found &= found - 1;
            Some(items[lane] as usize)
        })
    }
}

fn bounds_of(items: &[(u32, Bounds)]) -> Bounds {
    items.iter().fold(Bounds::around([]), |all, item| all.union(item.1))
}

/// Splits across the longest axis.
fn halve(items: &mut [(u32, Bounds)]) -> [&mut [(u32, Bounds)]; 2] {
    let (bounds, middle) = (bounds_of(items), items.len() / 2);
    let axis = (bounds.max - bounds.min).max_position();
    if middle > 0 {
        items.select_nth_unstable_by(middle, |a, b| a.1.min[axis].total_cmp(&b.1.min[axis]));
    }
    items.split_at_mut(middle).into()
}
