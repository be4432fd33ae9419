//! Seeded property tests of the geometry.

mod floor;
mod mapping;
mod random;
mod shapes;
mod view_tree;
mod walk;
