//! The narrow phase: the one place that tests two bodies against each other.
//!
//! Every other stage asks here. `pair` holds the tests, and `batches` has a quick way for their most
//! common case. All bodies are balls on straight lines, which [`geometry`](crate::geometry) solves exactly.

mod batches;
mod last_step;
mod pair;

pub(crate) use batches::PairTester;
pub(crate) use last_step::LastStep;
pub(crate) use pair::{approach, gap, impact, velocity_obstacle};
