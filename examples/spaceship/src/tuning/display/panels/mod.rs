//! The sections of the bars and panels. Each works on plain data.

pub mod bodies;
pub mod overlays;
pub mod plot;
pub mod scenarios;
mod shape;
pub mod transport;
pub mod working;
