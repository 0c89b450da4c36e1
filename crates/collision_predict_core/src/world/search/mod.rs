//! Finds the pairs that are worth testing, either for a whole tick or for one body in a question.
//!
//! Three structures hold the bodies, by their kind. Bodies that fly straight are in the [`BroadPhase`](crate::index::BroadPhase).
//! Bodies on curves are cut into slices of time, in `curves.rs`. Fixed shapes are in the tree of `scenery.rs`. A [`Scene`] hides
//! this division, and offers each pair once, whichever structure found it. Bodies that are followed through their contacts are in
//! `journeys.rs`, which serves only questions.

mod curve_cache;
mod curves;
mod journeys;
mod near;
mod scene;
mod scenery;
mod sight;
mod sliced;
mod track;

pub(crate) use journeys::Journeys;
pub use scene::{Scene, Statistics};
pub(crate) use sight::Sight;
