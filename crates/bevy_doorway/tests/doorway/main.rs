//! Tests through the public API. Those in `pictures` need a graphics adapter; lavapipe will do.

mod bodies;
mod crossing;
mod hardening;
mod levels;
mod navigation;
mod pictures;
mod portals;
mod queries;
mod sound;
mod support;
