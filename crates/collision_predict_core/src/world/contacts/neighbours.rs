//! A spatial hash that tells which members may be near each other during one slice of time.

use bevy_math::{DVec3, IVec3};

use crate::geometry::Wrap;
use crate::shape::Aabb;
use crate::support::sampling::{median, stride};

/// With no more members than this, going through them all is quicker than hashing.
pub(super) const FEW: usize = 16;
/// A box that covers more cells than this is kept in a list of its own.
const MOST_CELLS: f32 = 64.0;
const END: u32 = u32::MAX;

/// The box of each member's present leg, within the present slice.
#[derive(Default)]
pub(super) struct Neighbours {
    boxes: Vec<Aabb>,
    /// The number of cells in a unit of length. It is zero if nothing is hashed.
    density: f32,
    /// The first link of each bucket's list. A link is a member and the next link.
    buckets: Vec<u32>,
    links: Vec<[u32; 2]>,
    large: Vec<u32>,
    /// In a world that wraps, each box is kept in the lap that has its middle inside the bounds. `bounds` holds them all.
    wrap: Wrap,
    bounds: Option<Aabb>,
}

impl Neighbours {
    pub fn new(wrap: Wrap) -> Self {
        Self {
            wrap,
            ..Self::default()
        }
    }

    /// Starts a slice in which the members have these `boxes`.
    pub fn reset(&mut self, boxes: Vec<Aabb>) {
        let sizes = || {
            let sample = boxes
                .iter()
                .step_by(stride(boxes.len()))
                .filter(|&&aabb| aabb != Aabb::EMPTY);
            sample.map(|aabb| (aabb.max - aabb.min).max_element())
        };
        // Many members may lie still while many others fly, so the cells are also made to suit the larger half.
        let middle = median(sizes());
        let density = (2.0 * middle)
            .max(median(sizes().filter(|&size| size > middle)))
            .recip();
        self.density = if boxes.len() > FEW && density.is_finite() {
            density
        } else {
            0.0
        };
        self.buckets.clear();
        self.buckets
            .resize((4 * boxes.len()).next_power_of_two(), END);
        self.links.clear();
        self.large.clear();
        self.bounds = None;
        self.boxes = vec![Aabb::EMPTY; boxes.len()];
        boxes
            .into_iter()
            .enumerate()
            .for_each(|(member, aabb)| self.insert(member, aabb));
    }

    pub fn aabb(&self, member: usize) -> Aabb {
        self.boxes[member]
    }

    /// The buckets of the cells that a box covers, or `None` if those are too many.
    fn buckets_of(&self, aabb: Aabb) -> Option<impl Iterator<Item = usize> + use<>> {
        if self.density == 0.0 {
            return None;
        }
        let [low, high] = [aabb.min, aabb.max].map(|corner| (corner * self.density).floor());
        let (mask, is_small) = (
            self.buckets.len().saturating_sub(1),
            (high - low + 1.0).element_product() <= MOST_CELLS,
        );
        let (low, high) = (low.as_ivec3(), high.as_ivec3());
        let cells = (low.x..=high.x).flat_map(move |x| {
            (low.y..=high.y).flat_map(move |y| (low.z..=high.z).map(move |z| IVec3::new(x, y, z)))
        });
        // The three primes are those of Teschner and others, for hashing cells.
        let hash = move |cell: IVec3| {
            cell.wrapping_mul(IVec3::new(73_856_093, 19_349_663, 83_492_791))
                .to_array()
                .into_iter()
                .fold(0, |hash, x| hash ^ x)
        };
        is_small.then(|| cells.map(move |cell| hash(cell) as usize & mask))
    }

    /// Gives a `member` a new box.
    pub fn insert(&mut self, member: usize, mut aabb: Aabb) {
        if self.wrap.is_on() && aabb != Aabb::EMPTY {
            aabb = shifted(aabb, self.wrap.inside(aabb.centre()) - aabb.centre());
            self.bounds = Some(self.bounds.map_or(aabb, |bounds| bounds.union(aabb)));
        }
        let old = core::mem::replace(&mut self.boxes[member], aabb);
        if self.density == 0.0 {
            return;
        }
        self.unlink(member as u32, old);
        if aabb == Aabb::EMPTY {
            return;
        }
        let Some(buckets) = self.buckets_of(aabb) else {
            return self.large.push(member as u32);
        };
        for bucket in buckets {
            self.links.push([member as u32, self.buckets[bucket]]);
            self.buckets[bucket] = self.links.len() as u32 - 1;
        }
    }

    /// Takes a `member` out of the lists that its `old` box put it in.
    fn unlink(&mut self, member: u32, old: Aabb) {
        if old == Aabb::EMPTY {
            return;
        }
        let Some(buckets) = self.buckets_of(old) else {
            return self.large.retain(|&other| other != member);
        };
        for bucket in buckets {
            let (mut before, mut link) = (END, self.buckets[bucket]);
            while self.links[link as usize][0] != member {
                (before, link) = (link, self.links[link as usize][1]);
            }
            let next = self.links[link as usize][1];
            match self.links.get_mut(before as usize) {
                Some(before) => before[1] = next,
                None => self.buckets[bucket] = next,
            }
        }
    }

    /// Lists the members whose boxes overlap this one, in rising order.
    pub fn query(&self, aabb: Aabb, found: &mut Vec<u32>) {
        found.clear();
        if aabb == Aabb::EMPTY {
            return;
        }
        match self.bounds.map(|bounds| {
            self.wrap.laps_between(
                [bounds.min - aabb.max, bounds.max - aabb.min].map(DVec3::from),
                MOST_CELLS as usize,
            )
        }) {
            None => self.add_overlapping(aabb, found),
            Some(Some(laps)) => {
                laps.for_each(|lap| self.add_overlapping(shifted(aabb, lap), found))
            }
            Some(None) => found.extend(
                (0..)
                    .zip(&self.boxes)
                    .filter(|(_, own)| **own != Aabb::EMPTY)
                    .map(|(member, _)| member),
            ),
        }
        found.sort_unstable();
        found.dedup();
    }

    fn add_overlapping(&self, aabb: Aabb, found: &mut Vec<u32>) {
        let overlaps = |&member: &u32| self.boxes[member as usize].overlaps(aabb);
        let Some(buckets) = self.buckets_of(aabb) else {
            return found.extend((0..self.boxes.len() as u32).filter(overlaps));
        };
        for bucket in buckets {
            let link = |index: u32| self.links.get(index as usize);
            let members =
                core::iter::successors(link(self.buckets[bucket]), |&&[_, next]| link(next));
            found.extend(members.map(|&[member, _]| member).filter(overlaps));
        }
        found.extend(self.large.iter().copied().filter(overlaps));
    }
}

fn shifted(aabb: Aabb, offset: DVec3) -> Aabb {
    Aabb::around(
        [aabb.min, aabb.max].map(|corner| corner.as_dvec3() + offset),
        0.0,
    )
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn finds_just_the_boxes_that_overlap_whatever_their_sizes() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut any = || {
            let from = DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 60.0 - 30.0;
            Aabb::around([from; 2], 0.5 + 40.0 * rng.f64().powi(12))
        };
        let (mut neighbours, mut found) = (Neighbours::default(), Vec::new());
        neighbours.reset((0..300).map(|_| any()).collect());
        for member in 0..300 {
            neighbours.insert(member, any());
            let aabb = any();
            neighbours.query(aabb, &mut found);
            let expected: Vec<_> = (0..300)
                .filter(|&other| neighbours.aabb(other as usize).overlaps(aabb))
                .collect();
            assert_eq!(found, expected);
        }
    }
}
