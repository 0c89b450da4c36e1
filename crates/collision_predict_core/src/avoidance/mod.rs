//! Safe velocities, for one craft or for a crowd.
//!
//! A dodge and the blocked headings each have an exact search, by velocity obstacles, and one by sampling that serves where
//! those cannot. `steering/` chooses for many crafts at once.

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
pub use steering::{Choice, Crowd, Request, Unfit, Wanted};
