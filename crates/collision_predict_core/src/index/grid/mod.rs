//! A hashed uniform grid of swept boxes, which is rebuilt for each search.
//!
//! It is several times quicker to build and search than a tree. But it answers no queries, and it declines a scene whose paths
//! cross too many cells or whose cells are too full.
//!
//! Each proxy's box covers its path for a time called the *span*, and gets an *entry* in every cell that it overlaps. An
//! *outsider* is a proxy that does not fit the grid, and is tested against every proxy instead. *Passive* proxies, such as
//! scenery, cannot pair with each other, so they are entered only in cells that hold some other proxy.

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
