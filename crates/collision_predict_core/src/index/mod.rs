//! The broad phase, which finds the pairs of proxies that are worth testing. It knows nothing of the ECS or of shapes.
//!
//! It may offer a pair that does not collide, but it never leaves out a pair that does. While nearly all proxies keep their
//! velocity, the pairs come from the [`pair_cache`]. Otherwise a [`proxy_set`] is searched from scratch on each tick, with a
//! [`grid`] or a [`bvh`]. In a world that wraps, that set also has [`ghosts`]. Bodies on curved paths are searched by [`slices`].

mod bvh;
mod filter;
mod ghosts;
mod grid;
mod jobs;
mod pair_cache;
mod proxy;
mod proxy_set;
mod search;
mod slices;
#[cfg(test)]
mod test_scenes;
#[cfg(test)]
mod tests;
mod upkeep;

pub(crate) use bvh::set_bits;
pub use filter::Filter;
pub(crate) use jobs::SearchLimits;
pub(crate) use pair_cache::EscapeCheck;
pub(crate) use proxy::{Changes, Proxies, Proxy, SlotPair, lower_first, pair_key, rounded_outward};
pub(crate) use search::BroadPhase;
pub(crate) use slices::Slices;
pub(crate) use upkeep::{Backoff, Upkeep};
