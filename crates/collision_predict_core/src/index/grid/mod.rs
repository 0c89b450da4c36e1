//! Sweep and prune within the strips of a hashed grid, which is rebuilt for each search.
//!
//! It is several times quicker to build and search than a tree. But it answers no queries, and it declines a scene whose paths
//! cross too many strips or whose strips are too full.
//!
//! Each proxy's box covers its path for a time called the *span*. Space is cut into *strips* that run along the x axis, and the box
//! gets an *entry* in every strip that it overlaps. All the strips are laid along one circular *line* of whole *steps*, each from a
//! start that a hash picks. So one counting sort along that line puts every entry just before those that it may overlap.
//!
//! An *outsider* is a proxy that does not fit the grid, and is tested against every proxy instead. *Passive* proxies, such as
//! scenery, cannot pair with each other, so they are tested only against the rest.

mod bins;
mod columns;
mod intake;
mod search;
mod sizing;
mod strips;
mod table;
#[cfg(test)]
mod tests;

pub(super) use search::GridScratch;
pub(super) use table::Grid;
