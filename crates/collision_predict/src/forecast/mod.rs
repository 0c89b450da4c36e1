//! Asking "what if" about things that have not been decided yet.
//!
//! [`Forecast`] is a system parameter that answers from the bodies of the latest tick. It tries another velocity for a craft, or a
//! [`Probe`], which is a craft that does not exist. It gives each [`ForecastHit`], the [`PredictedPath`], or the aim for a shot.

mod probe;
mod questions;
mod results;

pub use collision_predict_core::world::{ForecastArgument, PredictedPath};
pub use probe::Probe;
pub use questions::{Forecast, Forecast3d};
#[cfg(feature = "avoidance")]
pub(crate) use results::forecast_error;
pub use results::{ForecastError, ForecastHit};
