//! The solver for two bodies when at least one of them has a shape.
//!
//! | File | Job |
//! |---|---|
//! | `bodies` | The entry point, which converts from bodies and to the public result types |
//! | `flight` | How one body moves and turns as seen from the other |
//! | `pieces` | Picks the pairs of convex pieces that come near each other |
//! | `convex` | Follows one pair of pieces through time |
//! | `whole` | Combines the pieces' answers into an answer for the whole shapes |
//! | `inside` | Finds pieces that lie wholly inside a polygon or a tile map |
//! | `passage`, `steady` | A closed-form shortcut for simple pieces in steady flight |
//! | `boxes`, `spinning_boxes`, `cells` | Quicker shortcuts for two boxes, and for a circle in a tile map |
//! | `meeting`, `faces` | The searches that can start while two bodies touch |
//! | `triangles`, `nearby` | Shortcuts for those searches in a level of many pieces |
//! | `step`, `past` | How near two shapes came during the last tick, and where they touched |
//! | `barriers`, `nearness` | What avoidance needs to know about two shapes |
//!
//! A pair is in *steady flight* if its relative velocity is constant and neither body turns. The *gap* of two pieces is the
//! distance between their cores, less both radii. A *dip* is a local minimum of the gap, and a *seam* is where two pieces of one
//! shape meet.

#[cfg(feature = "avoidance")]
mod barriers;
mod bodies;
mod boxes;
mod cells;
mod convex;
mod faces;
mod flight;
mod inside;
mod meeting;
mod nearby;
#[cfg(feature = "avoidance")]
mod nearness;
mod passage;
mod past;
mod pieces;
mod spinning_boxes;
mod steady;
mod step;
mod triangles;
mod whole;

#[cfg(feature = "avoidance")]
pub(crate) use barriers::{KEPT, barriers};
pub(crate) use bodies::ShapedBodies;
pub(crate) use boxes::foresee_boxes;
pub(crate) use cells::foresee_cells;
pub(crate) use convex::NOISE;
pub(crate) use faces::COPLANAR;
pub(crate) use meeting::{Meeting, OneWay, Party, Proximity, Shelter, Tolerance};
pub(crate) use nearby::Nearby;
#[cfg(feature = "avoidance")]
pub(crate) use nearness::near_pieces;
pub(crate) use past::{PastTouch, past_touch};
pub(crate) use spinning_boxes::foresee_spinning_boxes;
pub(crate) use step::ShapedStep;
