//! The broad phase: which pairs of proxies are worth testing. Knows nothing of the ECS, or of shapes.
//!
//! It may offer a pair that does not collide, but never leaves out one that does. While nearly all proxies
//! fly straight it offers what the [`pair_cache`] holds. Otherwise it searches a [`proxy_set`] from scratch, with a
//! [`grid`] or a [`bvh`].
//! Curves go through [`slices`].

mod bvh;
mod filter;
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
