mod budget;
mod crossing;
mod features;
mod geometry;
mod lifecycle;
