//! One tick's bodies with their trees: what questions, threats and the tick itself search.

mod curve_cache;
mod curves;
mod scenery;
mod search;
mod sliced;
mod stops;
#[cfg(test)]
mod tests;
mod track;

pub(crate) use scenery::Scenery;
pub(crate) use search::{Scene, Sight};
pub(crate) use stops::Stops;
