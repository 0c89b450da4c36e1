//! Finds a way round the walls, whenever there is one.
//!
//! A *wall* is any solid body that stands still and does not steer. Seen from above, walls are line segments, which are called
//! *barriers*. The space between them is cut into triangles, and a way is a chain of triangles whose shared edges, the *portals*, are
//! all wider than the craft. This is the search of Demyen and Buro's TA*.
//!
//! | File | Job |
//! |---|---|
//! | `walls` | Lists the walls, and tells where they have changed |
//! | `plane` | The plane that a craft moves in, and the squares of it that are mapped |
//! | `outlines` | Turns the pieces of walls into segments |
//! | `map` | Triangulates the space between barriers |
//! | `atlas` | Keeps the maps, and chooses how large a one to search |
//! | `search` | Finds a chain of portals, by A* |
//! | `stations` | Lays out the places at which crafts can stand while they get past each other |
//! | `route` | Tells a craft which way to head through its portals |

mod atlas;
mod map;
mod outlines;
mod plane;
mod route;
mod search;
mod stations;
mod walls;

pub(super) use atlas::{Atlas, Charts, Errand, Trip, unit_for};
pub(super) use map::{Barrier, Barriers};
pub(super) use outlines::{Footprint, nearest_on};
pub(super) use plane::{Plane, Square};
pub(super) use route::Route;
pub(super) use stations::{Spot, Stations};
pub(super) use walls::{Pairing, Walls, WallsOf};
