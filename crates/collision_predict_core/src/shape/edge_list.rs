//! The edges of one chunk of tiles, in four bytes each. Scanning them all is quicker than a tree, which would miss the cache.

use bevy_math::{Vec2, Vec3, Vec4};
use smallvec::SmallVec;

use super::aabb::Aabb;
use super::ray::{Ray, Slabs, SweepLimits};
use super::tree::{Boxes, Faces, Windows};

/// The coordinates of four edges, indexed by end, then by axis, then by edge.
type Group = [[[u8; 4]; 2]; 2];

/// Each edge lies along an axis, so it is its own bounding box.
#[derive(Debug)]
pub(super) struct EdgeList {
    /// The lowest corner of the chunk, from which the ends are measured.
    corner: Vec2,
    groups: Box<[Group]>,
    pub len: usize,
    pub bounds: Aabb,
}

impl EdgeList {
    /// The lower end of each edge must come first.
    pub fn new(corner: Vec2, edges: &[[[u8; 2]; 2]]) -> Self {
        // The last group is padded with copies of its last edge.
        let groups = edges.chunks(4).map(|four| {
            [0, 1].map(|end| {
                [0, 1]
                    .map(|axis| [0, 1, 2, 3].map(|lane| four[lane.min(four.len() - 1)][end][axis]))
            })
        });
        let mut list = Self {
            corner,
            groups: groups.collect(),
            len: edges.len(),
            bounds: Aabb::EMPTY,
        };
        list.bounds = Aabb::of((0..edges.len() as u32).flat_map(|index| list.ends(index)));
        list
    }

    #[inline(always)]
    pub fn ends(&self, index: u32) -> [Vec3; 2] {
        let ([from, to], lane) = (&self.groups[index as usize / 4], index as usize % 4);
        let place = |[x, y]: &[[u8; 4]; 2]| {
            (self.corner + Vec2::new(x[lane].into(), y[lane].into())).extend(0.0)
        };
        [place(from), place(to)]
    }

    /// The boxes of four edges, in the layout that [`Slabs::windows`] takes.
    #[inline(always)]
    fn faces(&self, group: &Group) -> [[[f32; 4]; 2]; 2] {
        let mut faces = [[[0.0; 4]; 2]; 2];
        for (faces, cells) in faces.iter_mut().zip(group) {
            for ((faces, cells), corner) in faces.iter_mut().zip(cells).zip(self.corner.to_array())
            {
                for (face, &cells) in faces.iter_mut().zip(cells) {
                    *face = corner + f32::from(cells);
                }
            }
        }
        faces
    }
}

impl Boxes for EdgeList {
    #[inline]
    fn sweep<E>(
        &self,
        ray: &Ray,
        reach: &SweepLimits,
        mut visit: impl FnMut(u32, [f64; 2]) -> Result<(), E>,
    ) -> Result<(), E> {
        let size = self
            .bounds
            .min
            .abs()
            .max(self.bounds.max.abs())
            .max_element();
        let (mut slabs, mut found) = (
            Slabs::new(ray, reach, size),
            SmallVec::<[(f32, u32); 32]>::new(),
        );
        for (first, group) in (0..).step_by(4).zip(&self.groups) {
            let [near, far] = slabs.windows(&self.faces(group));
            let mut lanes = (0..4).fold(0_u32, |bits, lane| {
                bits | u32::from(near[lane] <= far[lane]) << lane
            });
            while lanes != 0 {
                let lane = lanes.trailing_zeros() & 3;
                let index = first + lane;
                if (index as usize) < self.len {
                    found.push((
                        slabs.key(ray, reach, near[lane as usize], || {
                            Aabb::of(self.ends(index))
                        }),
                        index,
                    ));
                }
                lanes &= lanes - 1;
            }
        }
        // No key is negative, so the keys sort in the same order as their bits.
        found.sort_unstable_by_key(|&(key, index)| {
            u64::from(key.to_bits()) << 32 | u64::from(index)
        });
        for &(_, index) in &found {
            // An earlier visit may have narrowed the search, so the edge is tested again.
            let ([near, far], lane) = (
                slabs.windows(&self.faces(&self.groups[index as usize / 4])),
                index as usize % 4,
            );
            let span = slabs.times(ray, [near[lane], far[lane]]);
            if near[lane] <= far[lane] {
                visit(index, span)?;
                slabs.narrow(ray, reach);
            }
        }
        Ok(())
    }

    fn search<E>(
        &self,
        test: impl Fn(&Faces, bool) -> Windows,
        mut visit: impl FnMut(u32, [f32; 2]) -> Result<f32, E>,
    ) -> Result<(), E> {
        let mut latest = f32::INFINITY;
        for (first, group) in (0..).step_by(4).zip(&self.groups) {
            let Windows {
                lanes,
                spans: [near, far],
            } = test(
                &self
                    .faces(group)
                    .map(|[x, y]| [x.into(), y.into(), Vec4::ZERO]),
                true,
            );
            for lane in (0..4).filter(|&lane| lanes >> lane & 1 == 1 && first + lane < self.len) {
                if near[lane] <= latest {
                    latest = visit((first + lane) as u32, [near[lane], far[lane]])?;
                }
            }
        }
        Ok(())
    }

    fn select<E>(
        &self,
        wanted: impl Fn(Aabb) -> bool,
        visit: impl FnMut(u32) -> Result<(), E>,
    ) -> Result<(), E> {
        (0..self.len as u32)
            .filter(|&index| wanted(Aabb::of(self.ends(index))))
            .try_for_each(visit)
    }
}
