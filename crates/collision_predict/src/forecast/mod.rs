//! Questions about things that have not been decided yet, asked of the latest tick.

mod dodge;
mod headings;
mod nearest_free;
mod predicted_path;
mod probe;
mod questions;
mod results;
mod trial;

pub use dodge::DodgeLimits;
pub use headings::BlockedArc;
pub use predicted_path::PredictedPath;
#[cfg(feature = "gizmos")]
pub(crate) use predicted_path::polyline;
pub use probe::Probe;
pub use questions::{Forecast, Forecast3d};
pub use results::{ForecastError, ForecastHit};
