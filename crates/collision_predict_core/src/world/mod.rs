//! All the bodies of one tick, and what will become of them.
//!
//! The plugin writes the bodies into `store/`. Then `search/` finds the pairs that are worth testing, and `tester.rs` tests them.
//! `timeline.rs` drops whatever comes after a craft has stopped, and what is left goes into the [`Results`]. `ticker.rs` runs
//! those stages in order. `queries/` answers hypothetical questions about the same [`Scene`].

mod impacts;
pub(crate) mod last_step;
pub(crate) mod pairs;
mod passes;
pub(crate) mod queries;
mod results;
pub(crate) mod search;
pub(crate) mod settings;
pub(crate) mod store;
mod tester;
pub(crate) mod ticker;
pub(crate) mod timeline;
mod visit;

pub use impacts::PastImpact;
pub use passes::Pass;
pub use queries::{Answer, ForecastArgument, Part, PredictedPath, Probe, QueryError, Sightings};
pub use results::{Collision, NearMiss, Results, Sorted};
pub use search::{Scene, Statistics};
pub use settings::{DEFAULT_HORIZON, DEFAULT_LIMIT, Settings, USUAL_TICK};
pub use store::{
    BodyRecord, BodyStore, BodyView, Crafts, Exclusion, Exclusions, Extras, NO_MARGIN, OrderKey,
    PosedShape, Rules, Shard, Stance, Writer,
};
pub use ticker::Saved;

pub use crate::index::Filter;
