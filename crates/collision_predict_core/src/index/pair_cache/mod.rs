//! The pair cache: a Verlet list that spares the search while most proxies fly straight.
//!
//! It only chooses which pairs are tested. Each is tested with the present tick's numbers, so no
//! result ever depends on it.

mod bvh_stack;
mod cache;
mod fat_proxies;
mod policy;
mod step_estimator;
mod verlet_list;

pub(super) use cache::{Counters, PairCache};
pub(crate) use fat_proxies::EscapeCheck;
