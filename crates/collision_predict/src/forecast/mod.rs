//! Asking "what if" about things that have not been decided yet.
//!
//! [`Forecast`] is a system parameter that answers from the bodies of the latest tick. It tries another velocity for a craft, or a
//! [`Probe`], which is a craft that does not exist. It gives each [`ForecastHit`], the [`PredictedPath`], or the aim for a shot.

mod answers;
mod predicted_path;
mod probe;
mod questions;
mod results;
mod trial;

use bevy_app::App;
pub use predicted_path::PredictedPath;
pub use probe::Probe;
pub use questions::{Forecast, Forecast3d};
pub use results::{ForecastArgument, ForecastError, ForecastHit};
#[cfg(feature = "avoidance")]
pub(crate) use trial::{Blocker, Trial};

use crate::dimensions::for_each_dimension;

pub(crate) fn plugin(app: &mut App) {
    for_each_dimension!(V => app.init_resource::<answers::Answers<V>>());
}
