//! Chooses a velocity for every craft of a crowd at once.
//!
//! `crowd.rs` runs these steps, for eight crafts at a time:
//!
//! 1. Each craft is read into plain numbers (`members.rs`, `agent.rs`), and finds the crafts that are near it (`neighbours.rs`).
//! 2. Other crafts and walls each make demands of its velocity (`giving_way.rs`, `braking.rs`, `obstacles.rs`).
//! 3. A way round a wall may replace the velocity that it prefers (`detour.rs`).
//! 4. The best compromise is found (`compromise.rs`).
//!
//! Only the velocities are carried from one tick to the next.

mod agent;
mod braking;
mod compromise;
mod crowd;
mod demands;
mod detour;
mod forces;
mod giving_way;
mod lanes;
mod lookout;
mod members;
mod neighbours;
mod obstacles;
mod profile;
mod request;

pub use crowd::Crowd;
pub use members::Unfit;
pub use request::{Choice, Request, Wanted};
