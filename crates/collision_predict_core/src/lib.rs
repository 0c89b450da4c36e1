//! The part of `collision_predict` that needs no ECS. Games use that crate, and not this one, whose API may change in any release.
//!
//! Each module imports only those that are listed above it.
//!
//! | Module | Job |
//! |---|---|
//! | [`support`] | Ids, threads, buffers and sorting |
//! | [`geometry`] | Two balls on straight lines, solved exactly |
//! | [`shape`] | Shapes as convex pieces, and the distances between those |
//! | [`motion`] | A craft's path, as a list of legs |
//! | `index` | Trees and grids that tell which pairs are worth testing |
//! | `solve` | What comes of one pair |
//! | [`world`] | All the bodies of a tick: their store, the search, the timeline and the queries |
//! | `avoidance` | Safe velocities, for one craft or for a crowd |
//! | [`predictor`] | The two traits through which the plugin runs a tick and asks questions |

// Without one of these features, some helpers that the others share are left unused.
#![cfg_attr(
    not(all(feature = "2d", feature = "3d", feature = "avoidance")),
    allow(dead_code, unused)
)]

#[cfg(feature = "avoidance")]
pub mod avoidance;
pub mod geometry;
mod index;
pub mod motion;
pub mod predictor;
pub mod shape;
mod solve;
pub mod support;
pub mod world;
