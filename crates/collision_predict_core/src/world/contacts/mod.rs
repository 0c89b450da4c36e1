//! Follows crafts through their contacts: bounces, slides, rolling and walking.
//!
//! It is an event-driven simulation. Each craft that has a [`Response`](crate::motion::Response) is a *member*, and is always on
//! one leg of its path. An *event* is the end of a leg. The soonest event is taken first, and goes through these stages:
//!
//! | File | Stage |
//! |---|---|
//! | `touches` | Finds what the member touches. Members that touch each other form an *island*, and go through the rest together. |
//! | `impacts` | Applies the impulses of the touches that are closing, and has `records` note those that `onsets` says are impacts |
//! | `slides` | Works out the forces of the touches that remain, and how long those forces hold. That gives each member its next leg. |
//! | `simulation` | Sweeps each new leg for the next contact, and schedules the event |
//!
//! `walking.rs` holds the rules for crafts that walk, `driving.rs` those for characters that a game keeps pushing on, `tethers.rs`
//! those for pendulums, and `one_way.rs` those for platforms that can be passed from below. `replays.rs` and `engines.rs` copy
//! the way in which a physics engine bounces. Every other body is *immovable*: it keeps to its own path, and the `stage` finds it.
//!
//! `whole.rs` sets a simulation up, and `visits.rs` does so for a question. `keeper.rs` saves a physics engine's bodies from being
//! followed anew on every tick, and `rousing.rs` saves those that sleep from being followed at all. `spent.rs` takes out the shots that have just stopped.

mod drive;
mod driving;
mod engines;
mod impacts;
mod island;
mod keeper;
mod kept;
mod member;
mod neighbours;
mod one_way;
mod onsets;
mod records;
mod replays;
mod roster;
mod rousing;
mod sighting;
mod simulation;
mod slides;
mod spent;
mod stage;
mod tethers;
mod touches;
mod visits;
mod walking;
mod whole;

pub(crate) use keeper::Keeper;
pub(crate) use spent::follow_without_spent;
pub(crate) use stage::Stage;
pub(crate) use visits::{
    follow_alone, follow_the_rest, follow_visitor, stage_for, widen_stage, without,
};
pub(crate) use whole::Visitor;
