//! A hashed uniform grid over swept boxes, made anew for each search.
//!
//! It is several times quicker to make and to search than a tree. But it answers no queries, and declines a scene
//! whose paths cross too many cells or whose cells are too full.

mod bins;
mod cells;
mod columns;
mod search;
mod sizing;
mod table;
#[cfg(test)]
mod tests;

pub(super) use search::GridScratch;
pub(super) use table::Grid;
