//! The geometry of seamless portals, free of any engine.
//!
//! An [`Aperture`] placed in the world is an [`Opening`]. An entry opening that leads to an exit
//! opening is a [`Passage`], and its [`Mapping`] carries things from one to the other. All the
//! passages of a world form a [`Network`], which answers five questions:
//!
//! - [`Network::walk`]: where does this segment go?
//! - [`Network::vantages`]: what can be reached in a straight line from this point?
//! - [`Network::routes`]: what is the shortest way, if it may bend round a rim?
//! - [`Floor::way`]: what is the shortest way on foot?
//! - [`ViewTree::grow`]: what does this camera see?
//!
//! Callers use `f32`. The work is done in `f64`, so that long chains of portals do not drift.

mod aperture;
mod bvh;
mod cut;
mod fit;
mod floor;
mod mapping;
mod network;
mod opening;
mod outline;
mod route;
mod vantage;
mod view;
mod walk;

pub use aperture::{Aperture, ShapeError};
pub use cut::{Cut, cut_hull, cut_polygon, plane_section};
pub use fit::WallPatch;
pub use floor::{Floor, Leap, Stature, Step, StepKind, Way};
pub use mapping::Mapping;
pub use network::{Network, Passage};
pub use opening::{DegenerateTransform, Opening};
pub use outline::Outline;
pub use route::{Route, Routes};
pub use vantage::{Apparent, Vantage};
pub use view::{Budget, Occluder, Region, Scene, ScreenPlane, Sighting, View, ViewTree, Viewpoint};
pub use walk::{Hop, Walk};
