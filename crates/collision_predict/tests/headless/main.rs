//! The plugin and the plain functions, through the public API. One binary, so that it links once.

mod architecture;
mod bad_input;
mod clocks;
mod dodging;
mod every_pair;
mod exact_geometry;
mod forecast;
mod hierarchy;
mod known_answers;
mod long_runs;
mod near_misses;
mod networks;
mod pairing;
mod piles;
mod plane;
mod results;
mod set_up;
mod spheres;
mod support;
mod threats;
mod tight_spots;
mod velocity_sources;
