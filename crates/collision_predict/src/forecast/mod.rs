//! Questions about things that have not been decided yet, asked of the latest tick.

mod dodge;
mod dodge_2d;
mod dodge_3d;
mod headings;
mod limits;
mod nearest_free;
mod obstacles;
mod predicted_path;
mod probe;
mod questions;
mod results;
mod sampled_dodge;
mod sampled_headings;
#[cfg(feature = "serde")]
mod saved_limits;
mod trial;

pub use headings::BlockedArc;
pub use limits::DodgeLimits;
pub use predicted_path::PredictedPath;
pub use probe::Probe;
pub use questions::{Forecast, Forecast3d};
pub use results::{ForecastArgument, ForecastError, ForecastHit};
