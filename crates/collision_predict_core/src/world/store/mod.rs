//! The bodies of the latest tick, each in a *slot* that stays its own from tick to tick.
//!
//! Every body has a [`BodyRecord`] and a [`Kind`]. Curves, rules and shapes are in side tables, so that plain balls do not
//! pay for them. A [`Writer`] fills the store in, and a [`BodyView`] reads all that it has on one body.

mod bodies;
mod crafts;
mod exclusions;
mod extras;
mod horizons;
mod journey;
mod jumps;
mod keeping;
mod kind;
mod lifetimes;
mod order;
mod record;
mod saved;
mod shape_table;
mod shard;
mod steps;
mod surfaces;
mod view;
mod writer;

pub use bodies::BodyStore;
pub use crafts::Crafts;
pub use exclusions::Exclusion;
pub use extras::{Extras, Rules};
pub(crate) use journey::Footing;
pub use journey::{Arrival, Contact, Journey};
pub(crate) use jumps::rounding;
pub(crate) use kind::Kind;
pub use order::OrderKey;
pub use record::{BodyRecord, NO_MARGIN};
pub(crate) use saved::SavedBodies;
pub use shape_table::{PosedShape, Stance};
pub use shard::Shard;
pub use surfaces::{Coefficient, CombineRule, Surface};
pub use view::BodyView;
pub(crate) use view::Placing;
pub use writer::Writer;
