//! Safe velocities, for one craft or for a crowd.
//!
//! A dodge is the safe velocity that is nearest to a preferred one. `dodge_2d.rs` and `dodge_3d.rs` find it from velocity
//! obstacles, which are the sets of velocities that lead to a collision. `headings.rs` finds the blocked headings from velocity
//! obstacles too. Where those obstacles do not apply or cost too much, `sampled_dodge.rs` and `sampled_headings.rs` try
//! velocities one by one. `steering/` chooses velocities for many crafts at once.

mod blocking;
mod dodge;
#[cfg(feature = "2d")]
mod dodge_2d;
#[cfg(feature = "3d")]
mod dodge_3d;
#[cfg(feature = "2d")]
mod headings;
mod limits;
#[cfg(feature = "2d")]
mod nearest_free;
#[cfg(feature = "2d")]
mod obstacles;
mod sampled_dodge;
#[cfg(feature = "2d")]
mod sampled_headings;
mod steering;
mod tangents;
mod velocity_obstacles;

pub(crate) use dodge::{ExactDodge, dodge};
#[cfg(feature = "2d")]
pub use headings::{BlockedArc, blocked_headings};
pub use limits::Limits;
pub use steering::{Choice, Crowd, Progress, Request, SteeringStatus, Unfit, Wanted};
