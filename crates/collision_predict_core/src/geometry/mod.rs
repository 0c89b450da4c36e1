//! Plain functions for two circles or spheres at constant velocity, and the types that describe any contact.
//!
//! [`first_impact`], [`closest_approach`], [`intercept`](fn@intercept) and [`worked_solution`](fn@worked_solution) take
//! [`Body`] values and need no `App`. They give the same numbers as the plugin, to the bit. Every prediction holds an [`Impact`]
//! and an [`Approach`].

// The quadratic is solved in `f64` with an error bound, and again in integers when that bound cannot decide. This is known as a
// filtered exact predicate.

mod approach;
#[cfg(feature = "avoidance")]
mod barrier;
mod batch;
mod body;
#[cfg(feature = "avoidance")]
mod cone;
#[cfg(feature = "avoidance")]
mod edge;
mod encounter;
mod exact;
mod extremes;
#[cfg(feature = "avoidance")]
mod half_space;
mod impact;
mod intercept;
mod plane;
#[cfg(feature = "avoidance")]
mod tangent;
mod terms;
mod vector;
#[cfg(feature = "avoidance")]
mod velocity_obstacle;
mod worked_solution;
mod wrap;

pub use approach::{Approach, closest_approach};
#[cfg(feature = "avoidance")]
pub(crate) use barrier::{Barrier, Outline};
pub(crate) use batch::{BATCH, Batch};
pub use body::Body;
pub use body::is_length;
#[cfg(feature = "avoidance")]
pub(crate) use cone::Cone;
#[cfg(feature = "avoidance")]
pub(crate) use edge::Edge;
pub(crate) use encounter::Encounter;
pub(crate) use extremes::{larger, smaller};
#[cfg(feature = "avoidance")]
pub(crate) use half_space::{Envelope, HalfSpace};
pub use impact::{Impact, Touching, first_impact};
pub use intercept::{Intercept, intercept};
pub use plane::PredictionPlane;
#[cfg(feature = "avoidance")]
pub(crate) use tangent::{DEAD_AHEAD, Nearness, Tangent, right_of};
pub use vector::PredictionVector;
pub use vector::{Sealed, WideVector};
pub(crate) use vector::{dot, x_axis};
#[cfg(feature = "avoidance")]
pub(crate) use velocity_obstacle::VelocityObstacle;
pub use worked_solution::{NoCourse, WorkedSolution, worked_solution};
pub use wrap::Wrap;
