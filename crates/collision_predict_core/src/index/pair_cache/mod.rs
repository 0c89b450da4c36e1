//! The pair cache: a Verlet list, which replaces the search for pairs while most proxies keep their velocity.
//!
//! The cache only chooses which pairs are tested. Each pair is tested with the present tick's numbers, so no result depends on
//! the cache.

mod bvh_stack;
mod cache;
mod fat_proxies;
mod policy;
mod seam_list;
mod step_estimator;
mod verlet_list;

pub(super) use cache::{Counters, PairCache};
pub(crate) use fat_proxies::EscapeCheck;
