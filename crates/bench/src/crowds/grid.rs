//! A uniform grid, filled by a counting sort, that finds the nearest few points.

use bevy::prelude::*;

#[derive(Default)]
pub struct Grid {
    corner: Vec3,
    cell: f32,
    size: IVec3,
    /// Where each cell's points start, with x varying fastest.
    starts: Vec<u32>,
    /// Each point with its index, cell by cell.
    pub points: Vec<(Vec3, u32)>,
}

impl Grid {
    /// Fills the grid, with cells sized to hold about `per_cell` points each if the points were spread evenly.
    pub fn fill(&mut self, points: &[Vec3], per_cell: f32) {
        let [low, high] = [Vec3::min, Vec3::max]
            .map(|pick| points.iter().copied().reduce(pick).unwrap_or_default());
        let (extent, axes) = (
            (high - low).max(Vec3::ONE),
            if high.z > low.z { 3.0 } else { 2.0 },
        );
        self.cell = (extent.element_product() * per_cell / points.len() as f32).powf(1.0 / axes);
        (self.corner, self.size) = (low, ((high - low) / self.cell).as_ivec3() + 1);
        self.starts.clear();
        self.starts
            .resize(self.size.element_product() as usize + 1, 0);
        let cells: Vec<_> = points
            .iter()
            .map(|&point| self.number(self.cell_of(point)))
            .collect();
        cells.iter().for_each(|&cell| self.starts[cell] += 1);
        (1..self.starts.len()).for_each(|cell| self.starts[cell] += self.starts[cell - 1]);
        self.points.resize(points.len(), default());
        for (index, (&point, cell)) in (0..).zip(points.iter().zip(cells)) {
            self.starts[cell] -= 1;
            self.points[self.starts[cell] as usize] = (point, index);
        }
    }

    fn cell_of(&self, point: Vec3) -> IVec3 {
        ((point - self.corner) / self.cell)
            .as_ivec3()
            .min(self.size - 1)
    }

    fn number(&self, cell: IVec3) -> usize {
        (cell.x + self.size.x * (cell.y + self.size.y * cell.z)) as usize
    }

    /// Finds the `count` nearest points within `range` of `self.points[place]`. `found` gets the squared distance of each and its
    /// index in `self.points`, nearest first.
    pub fn nearest(&self, place: usize, count: usize, range: f32, found: &mut Vec<(f32, usize)>) {
        let (point, centre) = (self.points[place].0, self.cell_of(self.points[place].0));
        for rings in 1.. {
            found.clear();
            let sure = (rings as f32 * self.cell).min(range);
            let (low, high) = (
                (centre - rings).max(IVec3::ZERO),
                (centre + rings).min(self.size - 1),
            );
            let mut limit = sure * sure;
            for (y, z) in (low.z..=high.z).flat_map(|z| (low.y..=high.y).map(move |y| (y, z))) {
                let [first, last] = [low.x, high.x].map(|x| self.number(IVec3::new(x, y, z)));
                for other in self.starts[first] as usize..self.starts[last + 1] as usize {
                    let squared = self.points[other].0.distance_squared(point);
                    if squared < limit && other != place {
                        found.truncate(count - 1);
                        let at = found
                            .iter()
                            .rposition(|it| it.0 <= squared)
                            .map_or(0, |at| at + 1);
                        found.insert(at, (squared, other));
                        limit = if found.len() == count {
                            found[count - 1].0
                        } else {
                            limit
                        };
                    }
                }
            }
            if found.len() == count || sure == range {
                return;
            }
        }
    }
}
