//! Finding a safe velocity for one craft.
//!
//! [`Forecast::dodge`](crate::Forecast::dodge) gives the safe velocity that is nearest to a wanted one, within some [`DodgeLimits`].
//! [`Forecast::blocked_headings`](crate::Forecast::blocked_headings) gives each [`BlockedArc`] of directions in which a craft would
//! collide. For crafts that avoid each other, see [`steering`](crate::steering).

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
#[cfg(feature = "serde")]
mod saved_limits;

#[cfg(feature = "2d")]
pub use headings::BlockedArc;
pub use limits::DodgeLimits;
