//! Each craft's nearest neighbours, from a k-d tree that is searched for a whole leaf at once.
//!
//! "Nearest" is by how soon two could touch if they flew at each other, so a large or a fast craft counts from further off.
//! The tree depends only on the crafts and their order, and so does every list.

use core::ops::Range;

use bevy_math::Vec3;
use fearless_simd::{f32x8, prelude::*, u32x8};

use super::braking::PILED;
use super::lanes::{LANES, least, most, set_lanes};
use super::profile::{Party, Profile};
use crate::geometry::{larger, smaller};
use crate::support::parallel::Workers;

/// The most neighbours that any list has.
const MOST: usize = 10;
/// At most this many more are added for being imminent. Only a fleet that is slow to stop has so many.
const MOST_IMMINENT: usize = 48;
/// A candidate's number takes the place of this many low bits of its time, so that the two sort as one.
const NUMBER_BITS: u32 = 10;
/// A search ends after so many leaves, which only a pile or a huge fleet has within reach.
const MOST_LEAVES: usize = (1 << NUMBER_BITS) / LANES;

/// A craft while it is being sorted, by its first place in the list.
#[derive(Clone, Copy)]
struct Point([f32; 3], u32);

#[derive(Clone, Copy)]
struct Bounds {
    /// Around the crafts' balls.
    low: [f32; 3],
    high: [f32; 3],
    speed: f32,
    imminent: f32,
    memberships: u32,
}

/// Its profiles are a range of leaves, halved between its children. The first child comes next, and then all below that.
#[derive(Default)]
pub(super) struct Tree {
    pub profiles: Vec<Profile>,
    nodes: Vec<Bounds>,
    points: Vec<Point>,
}

/// The neighbours of one leaf's crafts.
#[derive(Default)]
pub(super) struct Found {
    /// For each place in the lists, soonest first.
    keys: [[f32; LANES]; MOST],
    count: usize,
    /// The first profile of each leaf that was searched.
    leaves: Vec<u32>,
    /// For each lane: those that are imminent, but found no room in its list.
    crowded_out: [Vec<f32>; LANES],
    /// For each lane: whether one that it is on a course to hit had to be left out even so.
    pub is_overwhelmed: [bool; LANES],
    stack: Vec<(usize, Range<usize>, f32)>,
}

impl Tree {
    fn leaves(&self) -> usize {
        self.profiles.len().div_ceil(LANES)
    }

    /// The places of a leaf's crafts among the profiles.
    fn leaf(&self, leaf: usize) -> Range<usize> {
        leaf * LANES..self.profiles.len().min((leaf + 1) * LANES)
    }

    /// `profiles` has at least one.
    pub fn build<const AXES: usize>(
        &mut self,
        profiles: &[Profile],
        workers: Workers,
        work: usize,
    ) {
        self.points.clear();
        self.points.extend(
            (0..)
                .zip(profiles)
                .map(|(number, profile)| Point(profile.position, number)),
        );
        let around = Bounds::of(profiles);
        let halves = halve::<AXES>(&mut self.points, [around.low, around.high]);
        workers.run(work, halves.into_iter().flatten(), |(points, cell)| {
            sort::<AXES>(points, cell)
        });
        self.profiles.clear();
        self.profiles
            .extend(self.points.iter().map(|point| profiles[point.1 as usize]));
        self.nodes.resize(2 * self.leaves() - 1, Bounds::EMPTY);
        self.fit(0, 0..self.leaves());
    }

    fn fit(&mut self, node: usize, range: Range<usize>) -> Bounds {
        self.nodes[node] = if range.len() == 1 {
            Bounds::of(&self.profiles[self.leaf(range.start)])
        } else {
            let [first, second] = children(node, range).map(|(node, range)| self.fit(node, range));
            first.union(second)
        };
        self.nodes[node]
    }

    /// Gives `visit` the index of each profile that is under boxes which are all `wanted`, by their corners and their top speed.
    pub fn select(&self, wanted: &dyn Fn([Vec3; 2], f32) -> bool, visit: &mut impl FnMut(usize)) {
        let mut stack = smallvec::SmallVec::<[_; 32]>::from_iter([(0, 0..self.leaves())]);
        while let Some((node, range)) = stack.pop() {
            let Bounds {
                low, high, speed, ..
            } = self.nodes[node];
            match range.len() {
                _ if !wanted([low.into(), high.into()], speed) => {}
                1 => self.profiles[self.leaf(range.start)]
                    .iter()
                    .for_each(|profile| visit(profile.index as usize)),
                _ => stack.extend(children(node, range)),
            }
        }
    }

    /// Finds up to `COUNT` neighbours for each of the `own` crafts of a leaf, and those that are imminent.
    #[inline(always)]
    pub fn search<S: Simd, const AXES: usize, const COUNT: usize>(
        &self,
        leaf: usize,
        own: &Party<S, AXES>,
        found: &mut Found,
    ) {
        let seekers = Seekers::new(own);
        // Whatever its horizon, it minds those within a few radii.
        let reach = least(
            most(own.horizon, (own.margin + own.radius * 2.0) / own.cruise),
            1e30,
        );
        let mut keys = [(reach.bitcast::<u32x8<S>>() | NUMBER).bitcast::<f32x8<S>>(); COUNT];
        let piled = own.radius * -PILED as f32 / own.speed;
        found.leaves.clear();
        found.crowded_out.iter_mut().for_each(Vec::clear);
        found.stack.clear();
        // Down to its own leaf first, so that the lists fill up with near ones.
        let (mut node, mut range) = (0, 0..self.leaves());
        while range.len() > 1 {
            let [first, second] = children(node, range);
            let (near, far) = if first.1.contains(&leaf) {
                (first, second)
            } else {
                (second, first)
            };
            found.stack.push((far.0, far.1, 0.0));
            (node, range) = near;
        }
        found.stack.push((node, range, 0.0));
        let (filters, around) = (
            own.profiles.iter().fold(0, |all, own| all | own.filters),
            self.nodes[node],
        );
        while let Some((node, range, _)) = found.stack.pop() {
            let bounds = &self.nodes[node];
            let limits = most(keys[COUNT - 1], most(own.imminent, bounds.imminent));
            if bounds.memberships & filters == 0 || !seekers.may_reach(bounds, limits) {
                continue;
            } else if range.len() > 1 {
                let [first, second] = children(node, range)
                    .map(|(node, range)| (node, range, self.nodes[node].distance::<AXES>(&around)));
                found.stack.extend(if first.2 < second.2 {
                    [second, first]
                } else {
                    [first, second]
                });
                continue;
            }
            let first_number = found.leaves.len() * LANES;
            found.leaves.push((range.start * LANES) as u32);
            let (mut news, mut soonest) = ([limits; LANES], f32x8::splat(limits.simd, f32::MAX));
            let others = &self.profiles[self.leaf(range.start)];
            for ((number, other), noted) in (first_number as u32..).zip(others).zip(&mut news) {
                let mut new = seekers.keys(other, number);
                // No key is NaN, and no two are equal.
                (*noted, soonest) = (new, soonest.min(new));
                for kept in &mut keys {
                    (*kept, new) = (kept.min(new), kept.max(new));
                }
            }
            if soonest
                .simd_lt(most(own.imminent, bounds.imminent))
                .any_true()
            {
                for (other, new) in others.iter().zip(news) {
                    set_lanes(new.simd_lt(most(own.imminent, other.imminent)) & new.simd_gt(piled))
                        .for_each(|lane| found.crowded_out[lane].push(new[lane]));
                }
            }
            if found.leaves.len() == MOST_LEAVES - 1 {
                break;
            }
        }
        found.is_overwhelmed = [false; LANES];
        for (lane, last) in <[f32; LANES]>::from(keys[COUNT - 1])
            .into_iter()
            .enumerate()
        {
            if !found.crowded_out[lane].is_empty() {
                found.trim(lane, last, own.profiles[lane], &self.profiles);
            }
        }
        for (row, keys) in found.keys.iter_mut().zip(keys) {
            *row = keys.into();
        }
        found.count = COUNT;
    }
}

/// The bits of a key that hold its number. With all of them set it is nobody's.
const NUMBER: u32 = (1 << NUMBER_BITS) - 1;

impl Found {
    /// The place among the profiles of one craft's neighbour. They are in rows, soonest first.
    #[inline(always)]
    pub fn get(&self, row: usize, lane: usize) -> Option<usize> {
        let key = match row.checked_sub(self.count) {
            None => self.keys[row][lane],
            Some(beyond) => *self.crowded_out[lane].get(beyond)?,
        };
        place_of(key, &self.leaves)
    }

    /// Drops the imminent that are in the list, which ends with `last`. Of too many, it keeps those that it will pass closest.
    fn trim(&mut self, lane: usize, last: f32, own: &Profile, profiles: &[Profile]) {
        let close = &mut self.crowded_out[lane];
        close.retain(|&key| key > last);
        close.sort_unstable_by(f32::total_cmp);
        if close.len() > MOST_IMMINENT {
            let clearance = |key: f32| {
                place_of(key, &self.leaves)
                    .map_or(f64::INFINITY, |place| own.clearance(&profiles[place]))
            };
            radsort::sort_by_cached_key(close, |&key| clearance(key).max(0.0).to_bits());
            self.is_overwhelmed[lane] = clearance(close[MOST_IMMINENT]) <= 0.0;
            close.truncate(MOST_IMMINENT);
        }
    }

    /// How many rows there may be.
    pub fn rows(&self) -> usize {
        self.count + self.crowded_out.iter().map(Vec::len).fold(0, usize::max)
    }
}

#[inline(always)]
fn place_of(key: f32, leaves: &[u32]) -> Option<usize> {
    let number = (key.to_bits() & NUMBER) as usize;
    Some(*leaves.get(number / LANES)? as usize + number % LANES)
}

fn children(node: usize, Range { start, end }: Range<usize>) -> [(usize, Range<usize>); 2] {
    let half = (end - start) / 2;
    [
        (node + 1, start..start + half),
        (node + 2 * half, start + half..end),
    ]
}

/// The corners of a box that is roughly where some points are.
type Cell = [[f32; 3]; 2];

fn sort<const AXES: usize>(points: &mut [Point], cell: Cell) {
    match halve::<AXES>(points, cell) {
        Some(halves) => halves
            .into_iter()
            .for_each(|(points, cell)| sort::<AXES>(points, cell)),
        None => points.sort_unstable_by_key(|point| point.1),
    }
}

/// Splits the points across their cell, unless they are one leaf.
fn halve<const AXES: usize>(
    points: &mut [Point],
    [low, high]: Cell,
) -> Option<[(&mut [Point], Cell); 2]> {
    let middle = Some(points.len().div_ceil(LANES) / 2 * LANES).filter(|&middle| middle > 0)?;
    let width = |axis: usize| high[axis] - low[axis];
    let axis = (1..AXES).fold(0, |widest, axis| {
        if width(axis) > width(widest) {
            axis
        } else {
            widest
        }
    });
    // The number settles ties, so that the halves do not depend on how the library selects.
    points.select_nth_unstable_by_key(middle, |point| {
        let bits = point.0[axis].to_bits() as i32;
        i64::from(bits ^ (bits >> 31 & i32::MAX)) << 32 | i64::from(point.1)
    });
    let (first, second) = points.split_at_mut(middle);
    let (mut top, mut bottom) = (high, low);
    (top[axis], bottom[axis]) = (second[0].0[axis], second[0].0[axis]);
    Some([(first, [low, top]), (second, [bottom, high])])
}

impl Bounds {
    const EMPTY: Self = Self {
        low: [f32::INFINITY; 3],
        high: [f32::NEG_INFINITY; 3],
        speed: 0.0,
        imminent: 0.0,
        memberships: 0,
    };

    fn of(profiles: &[Profile]) -> Self {
        let each = profiles.iter().map(|profile| Self {
            low: profile.position.map(|x| x - profile.radius),
            high: profile.position.map(|x| x + profile.radius),
            speed: profile.speed,
            imminent: profile.imminent,
            memberships: profile.memberships,
        });
        each.fold(Self::EMPTY, Self::union)
    }

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        Self {
            low: core::array::from_fn(|axis| smaller(self.low[axis], other.low[axis])),
            high: core::array::from_fn(|axis| larger(self.high[axis], other.high[axis])),
            speed: larger(self.speed, other.speed),
            imminent: larger(self.imminent, other.imminent),
            memberships: self.memberships | other.memberships,
        }
    }

    /// Only for putting boxes in order.
    #[inline(always)]
    fn distance<const AXES: usize>(&self, other: &Self) -> f32 {
        (0..AXES)
            .map(|axis| {
                larger(
                    self.low[axis] - other.high[axis],
                    other.low[axis] - self.high[axis],
                )
            })
            .sum()
    }
}

/// The crafts of one leaf, with their filters.
struct Seekers<'a, S: Simd, const AXES: usize> {
    party: &'a Party<'a, S, AXES>,
    memberships: u32x8<S>,
    filters: u32x8<S>,
    index: u32x8<S>,
}

impl<'a, S: Simd, const AXES: usize> Seekers<'a, S, AXES> {
    #[inline(always)]
    fn new(party: &'a Party<S, AXES>) -> Self {
        let (simd, profiles) = (party.radius.simd, party.profiles);
        Self {
            party,
            memberships: profiles.map(|own| own.memberships).simd_into(simd),
            filters: profiles.map(|own| own.filters).simd_into(simd),
            index: profiles.map(|own| own.index).simd_into(simd),
        }
    }

    #[inline(always)]
    fn may_reach(&self, bounds: &Bounds, limits: f32x8<S>) -> bool {
        let (own, mut outside) = (self.party, self.party.position);
        for (axis, at) in outside.0.iter_mut().enumerate() {
            *at = most(most(bounds.low[axis] - *at, *at - bounds.high[axis]), 0.0);
        }
        let far = own.radius + limits * (own.speed + bounds.speed);
        outside.dot(outside).simd_le(far * far).any_true()
    }

    /// How soon each may touch `other`, with its `number`.
    #[inline(always)]
    fn keys(&self, other: &Profile, number: u32) -> f32x8<S> {
        let (own, mut apart) = (self.party, self.party.position);
        for (at, theirs) in apart.0.iter_mut().zip(other.position) {
            *at -= theirs;
        }
        let time =
            (apart.dot(apart).sqrt() - own.radius - other.radius) / (own.speed + other.speed);
        let is_left_out = (self.memberships & other.filters).simd_eq(0)
            | (self.filters & other.memberships).simd_eq(0)
            | self.index.simd_eq(other.index);
        let key = (time.bitcast::<u32x8<S>>() & !NUMBER | number).bitcast::<f32x8<S>>();
        (time.abs().simd_lt(f32::MAX) & !is_left_out).select(key, f32x8::splat(key.simd, f32::MAX))
    }
}
