//! Finds the pairs that are worth testing: all those of a tick, or those of one body that asks.
//!
//! Three structures hold the bodies, by their kind. Those that fly straight are in the [`BroadPhase`](crate::index::BroadPhase).
//! Those on curves are cut into slices of time, in `curves.rs`. Fixed shapes are in the tree of `scenery.rs`.
//! A [`Scene`] hides that: it offers each pair once, whichever structure found it.

mod curve_cache;
mod curves;
mod near;
mod scene;
mod scenery;
mod sight;
mod sliced;
mod track;

pub use scene::{Scene, Statistics};
pub(crate) use sight::Sight;
