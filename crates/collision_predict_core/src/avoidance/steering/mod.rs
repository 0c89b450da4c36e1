//! Chooses a velocity for every craft of a crowd at once.
//!
//! `crowd.rs` sorts the crafts into groups, and `group.rs` runs these steps. Most work on eight crafts at a time, which are one leaf
//! of a k-d tree, with one SIMD lane each. Crafts that keep to the `ground` in 3D are steered as a group in 2D.
//!
//! 1. Each craft is read into plain numbers (`members.rs`, `agent.rs`, `profile.rs`). Its way round the walls (`wayfinding.rs`,
//!    `routes`) and the crafts that share its goal (`settling.rs`) decide which velocity it prefers.
//! 2. It finds the steering crafts that are near it (`neighbours.rs`, `places.rs`), and the other bodies that may matter (`lookout.rs`).
//! 3. Those other bodies put constraints on its velocity (`obstacles.rs`). A way round one of them may replace the velocity that it
//!    prefers (`detour.rs`).
//! 4. Each neighbour adds soft constraints (`giving_way.rs`), and hard ones if it is close (`braking.rs`) or is being pushed (`pushes.rs`).
//! 5. The soft constraints give a compromise (`compromise.rs`), which is then moved to obey the hard ones (`demands.rs`).
//!
//! Crafts that are stuck then back away (`jams.rs`), or change places at a fork (`standoffs.rs`, `passing.rs`, `pebbles.rs`, `stops.rs`).
//!
//! Only each craft's velocity and its `progress.rs` are carried from one tick to the next.

mod agent;
mod braking;
mod compromise;
mod crowd;
mod demands;
mod detour;
mod flanks;
mod flatland;
mod forces;
mod giving_way;
mod ground;
mod group;
mod jams;
mod lanes;
mod lookout;
mod members;
mod neighbours;
mod obstacles;
mod passing;
mod pebbles;
mod places;
mod profile;
mod progress;

mod push;
mod pushes;
mod request;
mod routes;
mod setting;
mod settling;
mod standoffs;
mod stops;
#[cfg(test)]
mod tests;
mod wayfinding;

pub use crowd::Crowd;
pub use members::Unfit;
pub use progress::{Progress, SteeringStatus};
pub use request::{Choice, Request, Wanted};
