//! Cuts convex things at a plane.

use std::ops::{Add, Mul};

use smallvec::SmallVec;

/// Cuts the convex hull of `corners`, keeping the side where `height` is not negative.
///
/// The result is a set of points with that hull, in no order. `blend` finds the point that lies a
/// given share of the way from a corner that goes to one that stays.
pub fn cut_hull<T: Clone>(
    corners: &[T],
    height: impl Fn(&T) -> f32,
    blend: impl Fn(&T, &T, f32) -> T,
) -> Cut<T> {
    Cut {
        kept: corners.iter().filter(|corner| height(corner) >= 0.0).cloned().collect(),
        on_plane: plane_section(corners, height, blend).collect(),
    }
}

/// The new points of [`cut_hull`] alone.
pub fn plane_section<T>(
    corners: &[T],
    height: impl Fn(&T) -> f32,
    blend: impl Fn(&T, &T, f32) -> T,
) -> impl Iterator<Item = T> {
    let heights: SmallVec<[f32; 32]> = corners.iter().map(height).collect();
    let count = if heights.iter().any(|&height| height < 0.0) { corners.len() } else { 0 };
    (0..count).flat_map(move |stays| (0..count).map(move |goes| (stays, goes))).filter_map(
        move |(stays, goes)| {
            let (above, below) = (heights[stays], heights[goes]);
            (above >= 0.0 && below < 0.0)
                .then(|| blend(&corners[goes], &corners[stays], below / (below - above)))
        },
    )
}

/// What [`cut_hull`] leaves.
pub struct Cut<T> {
    /// The corners that stay.
    pub kept: Vec<T>,
    /// The new points, on the plane.
    pub on_plane: Vec<T>,
}

/// The part of a convex polygon where `height` is not negative, with its corners still in order.
pub fn cut_polygon<T>(corners: &[T], height: impl Fn(T) -> f32) -> SmallVec<[T; 12]>
where
    T: Copy + Add<Output = T> + Mul<f32, Output = T>,
{
    let mut kept = SmallVec::new();
    for (&a, &b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let (from, to) = (height(a), height(b));
        kept.extend((from >= 0.0).then_some(a));
        if from * to < 0.0 {
            kept.push(a * (to / (to - from)) + b * (from / (from - to)));
        }
    }
    kept
}
