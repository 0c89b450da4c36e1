//! Finds the pairs that are worth testing, either for a whole tick or for one body in a question.
//!
//! Three structures hold the bodies, by their kind. Bodies that fly straight are in the [`BroadPhase`](crate::index::BroadPhase).
//! Bodies on curves are cut into slices of time, in `curves.rs`. Fixed bodies are in the tree of `scenery.rs`. A [`Scene`] hides
//! this division, and offers each pair once, whichever structure found it. Bodies that are followed through their contacts are in
//! `journeys.rs`, which is only ever queried.
//!
//! If only watched bodies are reported, `watched.rs` starts the search from those, and `reach.rs` tells which crafts must be followed.
//! `orbits.rs` keeps the paths of a long look, and in a world that wraps `seam_pairs.rs` lists the pairs that meet across an edge.

mod curve_cache;
mod curves;
mod journeys;
mod near;
mod orbits;
mod parking;
mod reach;
mod scene;
mod scenery;
mod seam_pairs;
mod seams;
mod sight;
mod sliced;
mod swath;
mod track;
mod watched;

pub(crate) use journeys::Journeys;
pub(crate) use orbits::{LONG_LOOK, Orbits};
pub use scene::{Scene, Statistics};
pub(crate) use sight::Sight;
pub(crate) use swath::Swath;
