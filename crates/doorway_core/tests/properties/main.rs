//! Seeded property tests of the geometry.

mod mapping;
mod random;
mod shapes;
mod view_tree;
mod walk;
