//! Two bodies: whether they meet, when, where and how closely. Knows nothing of the ECS.

mod approach;
mod batch;
mod body;
mod encounter;
mod exact;
mod impact;
mod intercept;
mod obstacle;
mod vector;
mod worked_solution;

pub use approach::{Approach, closest_approach};
pub(crate) use batch::{BATCH, Batch};
pub use body::Body;
pub(crate) use body::is_length;
pub(crate) use encounter::Encounter;
pub use impact::{Impact, Touching, first_impact};
pub use intercept::{Intercept, intercept};
pub(crate) use obstacle::{Edge, Obstacle};
pub use vector::PredictionVector;
pub(crate) use vector::dot;
pub use worked_solution::{NoCourse, WorkedSolution, worked_solution};
