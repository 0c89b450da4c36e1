//! Two round bodies on straight lines: whether they meet, when, where and how closely.
//!
//! The quadratic is solved in `f64` with an error bound, and again in integers when that cannot
//! decide (a filtered exact predicate). Knows nothing of the ECS.

mod approach;
mod barrier;
mod batch;
mod body;
mod cone;
mod edge;
mod encounter;
mod exact;
mod extremes;
mod half_space;
mod impact;
mod intercept;
mod tangent;
mod terms;
mod vector;
mod velocity_obstacle;
mod worked_solution;

pub use approach::{Approach, closest_approach};
pub(crate) use barrier::{Barrier, Outline};
pub(crate) use batch::{BATCH, Batch};
pub use body::Body;
pub(crate) use body::is_length;
pub(crate) use cone::Cone;
pub(crate) use edge::Edge;
pub(crate) use encounter::Encounter;
pub(crate) use extremes::{larger, smaller};
pub(crate) use half_space::{Envelope, HalfSpace};
pub use impact::{Impact, Touching, first_impact};
pub use intercept::{Intercept, intercept};
pub(crate) use tangent::{DEAD_AHEAD, Nearness, Tangent, right_of};
pub use vector::PredictionVector;
pub(crate) use vector::{Sealed, WideVector, dot, x_axis};
pub(crate) use velocity_obstacle::VelocityObstacle;
pub use worked_solution::{NoCourse, WorkedSolution, worked_solution};
