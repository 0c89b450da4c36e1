//! The broad phase: which pairs of proxies are worth testing. Knows nothing of the ECS, or of shapes.
//!
//! It may offer a pair that does not collide, but never leaves out one that does. While most proxies
//! fly straight it offers what the [`pair_cache`] holds. Otherwise it builds a [`bvh`] for the tick.
//! Curves go through [`slices`].

mod bvh;
mod filter;
mod jobs;
mod pair_cache;
mod proxy;
mod search;
mod slices;
#[cfg(test)]
mod test_scenes;
#[cfg(test)]
mod tests;

pub(crate) use bvh::set_bits;
pub(crate) use filter::Filter;
pub(crate) use jobs::Limits;
pub(crate) use pair_cache::EscapeCheck;
pub(crate) use proxy::{Changes, Proxies, Proxy, SlotPair, rounded_outward};
pub(crate) use search::BroadPhase;
pub(crate) use slices::Slices;
