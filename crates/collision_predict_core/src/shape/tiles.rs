//! A tile map, stored as its cells and its outline. It is split into chunks, so that an edit rebuilds only the chunks that it
//! affects.

use std::{collections::BTreeMap, sync::Arc};

use bevy_math::{DVec2, IVec2, Vec2};

use super::chunks::{Chunk, Chunks, Rows};
use super::edge_list::EdgeList;

/// A chunk has this many cells each way, one for each bit of a row.
const SIDE: i32 = u32::BITS as i32;
/// The limit on a cell's coordinates. It keeps every corner of the cell's chunk exact in an `f32`.
pub(super) const FURTHEST_CELL: i32 = (1 << f32::MANTISSA_DIGITS) - 2 * SIDE;

#[derive(Clone, Debug)]
pub(super) struct Tiles {
    pub cell_size: Vec2,
    /// The chunks that have at least one solid cell. `None` if there are none.
    pub chunks: Option<Arc<Chunks>>,
}

impl Tiles {
    pub fn new(cell_size: Vec2, cells: &mut dyn Iterator<Item = IVec2>) -> Self {
        let mut rows = BTreeMap::<_, Rows>::new();
        for cell in cells {
            let (place, row, bit) = locate(cell);
            rows.entry(place).or_default()[row] |= bit;
        }
        let rows_at = |place| rows.get(&place).copied().unwrap_or_default();
        let chunks = rows
            .keys()
            .map(|&place| Chunks::one(place, Chunk::new(place, rows_at)));
        Self {
            cell_size,
            chunks: Chunks::join(chunks.collect()),
        }
    }

    /// The cells of the chunk at a place. They are all empty if there is no such chunk.
    #[inline]
    fn rows_at(&self, place: [i32; 2]) -> &Rows {
        let chunk = self.chunks.as_ref().and_then(|chunks| chunks.get(place));
        chunk.map_or(&[0; SIDE as usize], |chunk| &chunk.rows)
    }

    pub fn is_solid(&self, cell: IVec2) -> bool {
        let (place, row, bit) = locate(cell);
        self.rows_at(place)[row] & bit != 0
    }

    /// The same map, with one cell made solid if it is empty, or empty if it is solid.
    pub fn toggled(&self, cell: IVec2) -> Self {
        let (edited, row, bit) = locate(cell);
        let rows_at = |place| {
            let mut rows = *self.rows_at(place);
            rows[row] ^= if place == edited { bit } else { 0 };
            rows
        };
        // A cell on the border of its chunk changes the outline of the next chunk too.
        let around = [IVec2::ZERO, IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];
        let mut places = around
            .map(|step| locate(cell.saturating_add(step)).0)
            .to_vec();
        places.sort_unstable();
        places.dedup();
        let chunks = places
            .into_iter()
            .fold(self.chunks.clone(), |chunks, place| {
                let new = (rows_at(place) != Rows::default())
                    .then(|| Chunks::one(place, Chunk::new(place, rows_at)));
                match chunks {
                    Some(chunks) => chunks.with(place, new),
                    None => new,
                }
            });
        Self { chunks, ..*self }
    }

    /// The solid cells, in an order that does not depend on the order of the edits.
    pub fn cells(&self) -> impl Iterator<Item = IVec2> {
        let mut places = Vec::new();
        self.chunks
            .iter()
            .for_each(|chunks| chunks.list(&mut places));
        places.sort_unstable();
        let places = places.into_iter().map(|place| IVec2::from(place) * SIDE);
        let cells = places.flat_map(|corner| {
            (0..SIDE * SIDE).map(move |index| corner + IVec2::new(index % SIDE, index / SIDE))
        });
        cells.filter(|&cell| self.is_solid(cell))
    }

    /// Whether no cell is more than a chunk beyond [`FURTHEST_CELL`].
    pub fn is_in_range(&self) -> bool {
        let limit = (FURTHEST_CELL + SIDE) as f32;
        (self.chunks.iter())
            .all(|chunks| chunks.bounds.min.min(-chunks.bounds.max).min_element() >= -limit)
    }
}

/// A view of an axis-aligned tile map, which is quick at reading cells that are near one another.
pub(crate) struct Grid<'a> {
    /// The lowest corner of the cell (0, 0), relative to the centre of the body.
    pub origin: DVec2,
    pub cell_size: DVec2,
    /// The radius by which the map is rounded.
    pub radius: f64,
    tiles: &'a Tiles,
    /// The chunk that was last read.
    last: Option<([i32; 2], &'a Rows)>,
}

impl<'a> Grid<'a> {
    #[inline(always)]
    pub(super) fn new(tiles: &'a Tiles, origin: DVec2, scale: DVec2, radius: f64) -> Self {
        Self {
            origin,
            cell_size: tiles.cell_size.as_dvec2() * scale,
            radius,
            tiles,
            last: None,
        }
    }

    #[inline(always)]
    pub fn is_solid(&mut self, cell: IVec2) -> bool {
        let (place, row, bit) = locate(cell);
        self.last.take_if(|last| last.0 != place);
        self.last
            .get_or_insert_with(|| (place, self.tiles.rows_at(place)))
            .1[row]
            & bit
            != 0
    }
}

/// The place of a cell's chunk, the index of the cell's row in that chunk, and the mask of the cell's bit in that row.
#[inline(always)]
fn locate(cell: IVec2) -> ([i32; 2], usize, u32) {
    let within = cell.rem_euclid(IVec2::splat(SIDE));
    (
        cell.div_euclid(IVec2::splat(SIDE)).to_array(),
        within.y as usize,
        1 << within.x,
    )
}

impl Chunk {
    /// Traces the outline of the chunk at a place. `rows_at` gives the cells of that chunk and of its four neighbours.
    fn new([x, y]: [i32; 2], rows_at: impl Fn([i32; 2]) -> Rows) -> Self {
        const LAST: usize = SIDE as usize - 1;
        let [rows, left, right, below, above] =
            [[x, y], [x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]].map(rows_at);
        let (corner, mut edges) = (IVec2::new(x, y).as_vec2() * SIDE as f32, Vec::new());
        // Adds one edge for each run of set bits in `open`.
        let mut add_runs = |mut open: u32, start: IVec2, along: IVec2| {
            while open != 0 {
                let from = open.trailing_zeros();
                let until = from + (open >> from).trailing_ones();
                edges.push(
                    [from, until]
                        .map(|cells| (start + along * cells as i32).as_u8vec2().to_array()),
                );
                open &= u32::MAX.unbounded_shl(until);
            }
        };
        for line in 0..=LAST {
            let under = if line == 0 {
                below[LAST]
            } else {
                rows[line - 1]
            };
            let over = if line == LAST {
                above[0]
            } else {
                rows[line + 1]
            };
            add_runs(rows[line] & !under, IVec2::Y * line as i32, IVec2::X);
            add_runs(rows[line] & !over, IVec2::Y * (line + 1) as i32, IVec2::X);

            let column = |rows: &Rows, x: usize| {
                (0..=LAST).fold(0, |bits, y| bits | (rows[y] >> x & 1) << y)
            };
            let before = if line == 0 {
                column(&left, LAST)
            } else {
                column(&rows, line - 1)
            };
            let after = if line == LAST {
                column(&right, 0)
            } else {
                column(&rows, line + 1)
            };
            add_runs(
                column(&rows, line) & !before,
                IVec2::X * line as i32,
                IVec2::Y,
            );
            add_runs(
                column(&rows, line) & !after,
                IVec2::X * (line + 1) as i32,
                IVec2::Y,
            );
        }
        Self {
            rows,
            edges: EdgeList::new(corner, &edges),
        }
    }
}
