//! The plugin and the plain functions, through the public API. One binary, so that it links once.

mod architecture;
mod bad_input;
mod dodging;
mod every_pair;
mod exact_geometry;
mod forecast;
mod hierarchy;
mod known_answers;
mod long_runs;
mod near_misses;
mod pairing;
mod results;
mod spheres;
mod support;
mod threats;
mod velocity_sources;
