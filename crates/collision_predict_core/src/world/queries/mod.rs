//! Questions about the bodies of a tick. Most put a [`Probe`] among those bodies, in a [`Trial`].

mod answers;
mod bank_shots;
mod error;
mod grazes;
mod last_moment;
mod predicted_path;
mod probe;
mod threats;
mod trial;

pub(crate) use answers::{
    aim, between, hits, horizon_between, path, piece_hit, probe, sees_hit, support,
};
pub use error::{Answer, ForecastArgument, QueryError};
pub(crate) use grazes::may_graze;
pub use last_moment::LastMoment;
pub(crate) use last_moment::last_moment;
pub use predicted_path::PredictedPath;
pub use probe::{Part, Probe};
pub use threats::Sightings;
pub(crate) use threats::threats;
#[cfg(feature = "avoidance")]
pub(crate) use trial::Trial;
