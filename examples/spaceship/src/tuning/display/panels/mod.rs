//! The sections of the bars and panels. Each takes plain data, and none queries the ECS.

pub mod bodies;
pub mod overlays;
pub mod plot;
pub mod scenarios;
mod shape;
pub mod transport;
pub mod working;
