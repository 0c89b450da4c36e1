//! A uniform grid, filled by a counting sort on every tick. It wraps round, so that far-flung bodies take no more cells.

use std::array::from_fn;

use super::driver::{Bounds, Index, balls_collide, finder};
use super::{Finder, Pair};

/// The cell sizes to try, as multiples of the mean side of a box.
pub const CELL_SIZES: [f32; 7] = [1.0, 1.5, 2.2, 3.3, 5.0, 8.0, 13.0];

pub fn settings<const AXES: usize>() -> Vec<Finder> {
    CELL_SIZES
        .map(|size| finder(|| Grid::<AXES>::new(size), balls_collide))
        .into()
}

#[derive(Clone, Copy)]
struct Entry<const AXES: usize> {
    low: [f32; AXES],
    high: [f32; AXES],
    index: u32,
}

impl<const AXES: usize> Entry<AXES> {
    #[inline(always)]
    fn new([low, high]: Bounds, index: u32) -> Self {
        Self {
            low: from_fn(|axis| low[axis]),
            high: from_fn(|axis| high[axis]),
            index,
        }
    }

    #[inline(always)]
    fn overlaps(&self, other: &Self) -> bool {
        (0..AXES).fold(true, |all, axis| {
            all & (self.low[axis] <= other.high[axis]) & (other.low[axis] <= self.high[axis])
        })
    }
}

/// How space is cut up.
#[derive(Clone, Copy)]
struct Cells<const AXES: usize> {
    corner: [f32; AXES],
    per_unit: f32,
    /// The base 2 logarithm of the number of cells along each axis.
    bits: [u32; AXES],
}

impl<const AXES: usize> Cells<AXES> {
    #[inline(always)]
    fn of(&self, point: [f32; AXES]) -> [u32; AXES] {
        from_fn(|axis| ((point[axis] - self.corner[axis]) * self.per_unit) as u32)
    }

    #[inline(always)]
    fn number(&self, cell: [u32; AXES]) -> usize {
        (0..AXES).rev().fold(0, |number, axis| {
            number << self.bits[axis] | cell[axis] & ((1 << self.bits[axis]) - 1)
        }) as usize
    }

    #[inline(always)]
    fn each(&self, entry: &Entry<AXES>, mut visit: impl FnMut(usize)) {
        let (low, high) = (self.of(entry.low), self.of(entry.high));
        let along = |axis: usize| match axis < AXES {
            true => low[axis]..high[axis].min(low[axis] + (1 << self.bits[axis]) - 1) + 1,
            false => 0..1,
        };
        for z in along(2) {
            for y in along(1) {
                along(0).for_each(|x| visit(self.number(from_fn(|axis| [x, y, z][axis]))));
            }
        }
    }

    /// Whether `cell` holds the lowest corner of the boxes' overlap. Two boxes may share many cells, and only this cell reports
    /// them.
    #[inline(always)]
    fn is_first(&self, cell: usize, a: &Entry<AXES>, b: &Entry<AXES>) -> bool {
        self.number(self.of(from_fn(|axis| a.low[axis].max(b.low[axis])))) == cell
    }
}

pub struct Grid<const AXES: usize> {
    cell_size: f32,
    cells: Cells<AXES>,
    /// The index in `entries` at which each cell's boxes start.
    starts: Vec<u32>,
    entries: Vec<Entry<AXES>>,
    /// The bounding box of all the boxes.
    whole: Entry<AXES>,
}

impl<const AXES: usize> Grid<AXES> {
    pub fn new(cell_size: f32) -> Self {
        let cells = Cells {
            corner: [0.0; AXES],
            per_unit: 1.0,
            bits: [0; AXES],
        };
        Self {
            cell_size,
            cells,
            starts: Vec::new(),
            entries: Vec::new(),
            whole: Entry::new(Bounds::default(), 0),
        }
    }

    fn in_cell(&self, cell: usize) -> &[Entry<AXES>] {
        &self.entries[self.starts[cell] as usize..self.starts[cell + 1] as usize]
    }

    /// Chooses the size and the number of the cells, with at most four cells for each box.
    fn fit(&mut self, boxes: &[Bounds]) {
        let whole = boxes.iter().fold(boxes[0], |[low, high], next| {
            [low.min(next[0]), high.max(next[1])]
        });
        let sample = boxes.iter().step_by(boxes.len().div_ceil(1000));
        let sides = sample
            .clone()
            .map(|&[low, high]| (0..AXES).map(|axis| high[axis] - low[axis]).sum::<f32>());
        let mean_side = sides.sum::<f32>() / (AXES * sample.count()) as f32;
        self.whole = Entry::new(whole, 0);
        let per_unit = 1.0 / (self.cell_size * mean_side);
        self.cells = Cells {
            corner: self.whole.low,
            per_unit,
            bits: [0; AXES],
        };
        let mut bits = self
            .cells
            .of(self.whole.high)
            .map(|last| last.checked_ilog2().map_or(0, |bits| bits + 1));
        while bits.iter().sum::<u32>() > boxes.len().ilog2() + 2 {
            bits.iter_mut()
                .max()
                .into_iter()
                .for_each(|most| *most -= 1);
        }
        self.cells.bits = bits;
    }
}

impl<const AXES: usize> Index for Grid<AXES> {
    fn update(&mut self, boxes: &[Bounds]) {
        self.fit(boxes);
        let (cells, starts) = (self.cells, &mut self.starts);
        let entries = || {
            (0..)
                .zip(boxes)
                .map(|(index, &bounds)| Entry::new(bounds, index))
        };
        starts.clear();
        starts.resize((1 << cells.bits.iter().sum::<u32>()) + 1, 0);
        entries().for_each(|entry| cells.each(&entry, |cell| starts[cell] += 1));
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        self.entries
            .resize(starts[starts.len() - 1] as usize, self.whole);
        for entry in entries() {
            cells.each(&entry, |cell| {
                starts[cell] -= 1;
                self.entries[starts[cell] as usize] = entry;
            });
        }
    }

    fn self_pairs(&mut self, mut visit: impl FnMut(Pair)) {
        for cell in 0..self.starts.len() - 1 {
            let entries = self.in_cell(cell);
            for (place, a) in entries.iter().enumerate() {
                for b in entries[..place]
                    .iter()
                    .filter(|b| a.overlaps(b) && self.cells.is_first(cell, a, b))
                {
                    visit([a.index, b.index]);
                }
            }
        }
    }

    fn query(&mut self, queries: &[Bounds], mut visit: impl FnMut(Pair)) {
        let entries = (0..)
            .zip(queries)
            .map(|(index, &bounds)| Entry::new(bounds, index));
        for a in entries.filter(|a| a.overlaps(&self.whole)) {
            self.cells.each(&a, |cell| {
                for b in self
                    .in_cell(cell)
                    .iter()
                    .filter(|b| a.overlaps(b) && self.cells.is_first(cell, &a, b))
                {
                    visit([a.index, b.index]);
                }
            });
        }
    }
}
