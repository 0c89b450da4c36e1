//! All the bodies of one tick, and what will become of them.
//!
//! The plugin writes the bodies into `store/`. Then `contacts/` works out the paths of the crafts that bounce or walk, `search/`
//! finds the pairs that are worth testing, and `tester.rs` tests them. `timeline.rs` drops whatever comes after a craft has
//! stopped, and what is left goes into the [`Results`]. `ticker.rs` runs those stages in order. `queries/` answers hypothetical
//! questions about the same [`Scene`].

pub(crate) mod contacts;
pub(crate) mod images;
mod impacts;
pub(crate) mod last_step;
mod next_impact;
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

pub use impacts::{PastImpact, is_deep};
pub use passes::Pass;
pub use queries::{
    Answer, ForecastArgument, LastMoment, Part, PredictedPath, Probe, QueryError, Sightings,
};
pub use results::{Collision, NearMiss, Results, Sorted};
pub use search::{Scene, Statistics};
pub use settings::{DEFAULT_CONTACTS, DEFAULT_HORIZON, DEFAULT_LIMIT, Settings, USUAL_TICK};
pub use store::{
    Arrival, BodyRecord, BodyStore, BodyView, Coefficient, CombineRule, Contact, Crafts, Exclusion,
    Extras, Journey, NO_MARGIN, OrderKey, PosedShape, Rules, Shard, Stance, Surface, Writer,
};
pub use ticker::Saved;

pub use crate::index::Filter;
