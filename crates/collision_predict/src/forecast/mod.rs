//! Asking "what if" about things that have not been decided yet.
//!
//! [`Forecast`] is a system parameter that answers questions about the bodies of the latest tick. [`Forecast::what_if`] tries
//! another velocity for a craft, and returns a [`ForecastHit`] for each collision. A [`Probe`] is an imaginary craft, such as a
//! shot that has not been fired: ask what it [`hits`](Forecast::hits), what its [`path`](Forecast::path) would be, or how to
//! [`aim`](Forecast::aim) it. A question that cannot be answered gives a [`ForecastError`].

mod path;
mod probe;
mod questions;
mod results;

pub use collision_predict_core::world::{ForecastArgument, LastMoment};
pub use path::PredictedPath;
pub use probe::Probe;
pub use questions::{Forecast, Forecast3d};
#[cfg(feature = "avoidance")]
pub(crate) use results::forecast_error;
pub use results::{ForecastError, ForecastHit};
