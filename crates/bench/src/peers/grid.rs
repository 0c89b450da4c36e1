//! A uniform grid of boxes, filled by a counting sort on every tick. It wraps round, so that far-flung bodies take no more cells.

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

/// A box with only the axes that the scene has.
#[derive(Clone, Copy)]
pub struct Corners<const AXES: usize> {
    pub low: [f32; AXES],
    pub high: [f32; AXES],
}

impl<const AXES: usize> Corners<AXES> {
    #[inline(always)]
    pub fn new([low, high]: Bounds) -> Self {
        Self {
            low: from_fn(|axis| low[axis]),
            high: from_fn(|axis| high[axis]),
        }
    }

    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> bool {
        (0..AXES).fold(true, |all, axis| {
            all & (self.low[axis] <= other.high[axis]) & (other.low[axis] <= self.high[axis])
        })
    }
}

/// About a hundred of some `items`. The stride is odd, so that it does not fall in step with a scene whose bodies come in twos or fours.
pub fn sample<T>(items: &[T]) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(100) | 1)
}

/// How space is cut up.
#[derive(Clone, Copy)]
pub struct Cells<const AXES: usize> {
    corner: [f32; AXES],
    per_unit: f32,
    /// The base 2 logarithm of the number of cells along each axis.
    bits: [u32; AXES],
}

impl<const AXES: usize> Cells<AXES> {
    /// The cells for this many `boxes` within a `whole`, with at most four cells for each box. `cell_size` is a multiple of the mean
    /// side in a `sample` of the boxes.
    pub fn fit(whole: &Corners<AXES>, sample: &[Bounds], boxes: usize, cell_size: f32) -> Self {
        let sides = sample
            .iter()
            .map(|&[low, high]| (0..AXES).map(|axis| high[axis] - low[axis]).sum::<f32>());
        let mean_side = sides.sum::<f32>() / (AXES * sample.len()) as f32;
        let mut cells = Self {
            corner: whole.low,
            per_unit: 1.0 / (cell_size * mean_side),
            bits: [0; AXES],
        };
        cells.bits = cells
            .of(whole.high)
            .map(|last| last.checked_ilog2().map_or(0, |bits| bits + 1));
        while cells.bits.iter().sum::<u32>() > boxes.ilog2() + 2 {
            cells
                .bits
                .iter_mut()
                .max()
                .into_iter()
                .for_each(|most| *most -= 1);
        }
        cells
    }

    /// Copies some `items` to `entries`, once for each cell of their boxes, by a counting sort. `starts` gets the index at which each cell starts.
    #[inline(always)]
    pub fn sort<T: Copy>(
        &self,
        items: impl Iterator<Item = (Corners<AXES>, T)> + Clone,
        starts: &mut Vec<u32>,
        entries: &mut Vec<T>,
    ) {
        starts.clear();
        starts.resize((1 << self.bits.iter().sum::<u32>()) + 1, 0);
        items
            .clone()
            .for_each(|(corners, _)| self.each(&corners, |cell| starts[cell] += 1));
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        if let Some((_, any)) = items.clone().next() {
            entries.resize(starts[starts.len() - 1] as usize, any);
        }
        for (corners, item) in items {
            self.each(&corners, |cell| {
                starts[cell] -= 1;
                entries[starts[cell] as usize] = item;
            });
        }
    }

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
    fn each(&self, entry: &Corners<AXES>, mut visit: impl FnMut(usize)) {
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
    pub fn is_first(&self, cell: usize, a: &Corners<AXES>, b: &Corners<AXES>) -> bool {
        self.number(self.of(from_fn(|axis| a.low[axis].max(b.low[axis])))) == cell
    }
}

pub struct Grid<const AXES: usize> {
    cell_size: f32,
    cells: Cells<AXES>,
    /// The index in `entries` at which each cell's boxes start.
    starts: Vec<u32>,
    /// Each box in each of its cells, with its index.
    entries: Vec<(Corners<AXES>, u32)>,
    /// The bounding box of all the boxes.
    whole: Corners<AXES>,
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
            whole: Corners::new(Bounds::default()),
        }
    }

    fn in_cell(&self, cell: usize) -> &[(Corners<AXES>, u32)] {
        &self.entries[self.starts[cell] as usize..self.starts[cell + 1] as usize]
    }

    /// Calls `visit` with the index of each of the `entries` of a `cell` whose pair with `own` that cell reports.
    #[inline(always)]
    fn each_overlap(
        &self,
        own: &Corners<AXES>,
        cell: usize,
        entries: &[(Corners<AXES>, u32)],
        mut visit: impl FnMut(u32),
    ) {
        for (other, index) in entries {
            if own.overlaps(other) && self.cells.is_first(cell, own, other) {
                visit(*index);
            }
        }
    }
}

impl<const AXES: usize> Index for Grid<AXES> {
    fn update(&mut self, boxes: &[Bounds]) {
        self.whole = Corners::new(boxes.iter().fold(boxes[0], |[low, high], next| {
            [low.min(next[0]), high.max(next[1])]
        }));
        let sample: Vec<_> = sample(boxes).copied().collect();
        self.cells = Cells::fit(&self.whole, &sample, boxes.len(), self.cell_size);
        let items = boxes
            .iter()
            .map(|&bounds| Corners::new(bounds))
            .zip(0..)
            .map(|entry| (entry.0, entry));
        self.cells.sort(items, &mut self.starts, &mut self.entries);
    }

    fn self_pairs(&mut self, mut visit: impl FnMut(Pair)) {
        for cell in 0..self.starts.len() - 1 {
            let entries = self.in_cell(cell);
            for (place, (own, index)) in entries.iter().enumerate() {
                self.each_overlap(own, cell, &entries[..place], |other| visit([*index, other]));
            }
        }
    }

    fn query(&mut self, queries: &[Bounds], mut visit: impl FnMut(Pair)) {
        let entries = queries.iter().map(|&bounds| Corners::new(bounds)).zip(0..);
        for (own, index) in entries.filter(|(own, _)| own.overlaps(&self.whole)) {
            self.cells.each(&own, |cell| {
                self.each_overlap(&own, cell, self.in_cell(cell), |other| {
                    visit([index, other])
                })
            });
        }
    }
}
