//! Small tools that know nothing of collisions.

pub mod buffers;
pub mod completeness;
pub mod id;
pub mod parallel;
pub(crate) mod sampling;
pub mod serde_float;
pub mod sort;
pub(crate) mod tally;
