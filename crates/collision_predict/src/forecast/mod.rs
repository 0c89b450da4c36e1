//! Questions about things that have not been decided yet, asked of the latest tick.

mod dodge;
mod headings;
mod nearest_free;
mod questions;
mod results;

pub use dodge::DodgeLimits;
pub use headings::BlockedArc;
pub use questions::{Forecast, Forecast3d};
pub use results::{ForecastError, ForecastHit};
