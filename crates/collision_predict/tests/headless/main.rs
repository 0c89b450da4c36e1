//! The plugin and the plain functions, through the public API. One binary, so that it links once.

mod bad_input;
mod every_pair;
mod exact_geometry;
mod hierarchy;
mod known_answers;
mod long_runs;
mod pairing;
mod results;
mod support;
