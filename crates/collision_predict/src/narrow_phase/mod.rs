//! The narrow phase: the one place that tests two bodies against each other.
//!
//! Every other stage asks here. `pair` holds the tests, and `batches` has a quick way for their most
//! common case. Balls on straight lines are solved exactly by [`geometry`](crate::geometry), and balls on
//! curves within a tolerance by `sweep` and `roots`. A pair with a shape goes to `shaped`.

mod batches;
#[cfg(feature = "avoidance")]
mod blocking;
mod curved;
mod last_step;
#[cfg(feature = "avoidance")]
mod obstacles;
mod outcome;
mod pair;
mod parabolas;
mod roots;
mod shaped;
mod sweep;
#[cfg(feature = "avoidance")]
mod tangents;

pub(crate) use batches::{PairTester, Spans};
#[cfg(feature = "avoidance")]
pub(crate) use blocking::{blocks_at, first_touch, is_buried};
pub(crate) use last_step::LastStep;
#[cfg(feature = "avoidance")]
pub(crate) use obstacles::velocity_obstacles;
pub(crate) use pair::{Budget, approach, followed, gap, impact, is_beyond_known};
pub(crate) use shaped::NOISE;
pub(crate) use sweep::CutShort;
#[cfg(feature = "avoidance")]
pub(crate) use tangents::{nearnesses, tangent};
