//! Finds each craft's nearest neighbours, in a k-d tree that is searched for a whole leaf of crafts at once.
//!
//! Nearness is how soon two crafts could touch if they flew at each other, so a large or a fast craft counts from further off. A
//! neighbour is *imminent* if that time is too short for braking, and is then kept even when the list is full. The tree and the
//! lists depend only on the crafts and their order.

use core::ops::Range;

use bevy_math::{DVec3, Vec3};
use fearless_simd::{f32x8, prelude::*, u32x8};

use super::braking::PILED;
use super::lanes::{LANES, Vectors, least, most, set_lanes};
use super::places::Places;
use super::profile::{Profile, ProfileLanes};
use crate::geometry::{larger, smaller};
use crate::support::parallel::Workers;

/// The most neighbours that any list has.
const MOST: usize = 10;
/// At most this many imminent neighbours are added to a full list. Only a fleet that is slow to stop has so many.
const MOST_IMMINENT: usize = 48;
/// A *key* is a candidate's time, with this many low bits replaced by the candidate's number in the search. Sorting keys thus
/// sorts the candidates too.
const NUMBER_BITS: u32 = 10;
/// A search ends before it has visited this many leaves. Only in a pile or a huge fleet are so many in range.
const MOST_LEAVES: usize = (1 << NUMBER_BITS) / LANES;

/// A craft's position and its index in the unsorted profiles, while the tree is built.
#[derive(Clone, Copy)]
struct Point([f32; 3], u32);

/// A node of the tree: a box, and the greatest `speed` and `imminent` and all the `memberships` of the crafts in it.
#[derive(Clone, Copy)]
struct Bounds {
    /// The corners of the box around the crafts' balls.
    low: [f32; 3],
    high: [f32; 3],
    speed: f32,
    imminent: f32,
    memberships: u32,
}

/// A k-d tree whose leaves are runs of [`LANES`] profiles. Each node covers a range of leaves, which is halved between its two
/// children. Nodes are stored in depth-first order.
#[derive(Default)]
pub(super) struct KdTree {
    pub profiles: Vec<Profile>,
    /// What the profiles hold in place of their positions, if the crafts are far from the origin.
    pub places: Option<Places>,
    nodes: Vec<Bounds>,
    points: Vec<Point>,
}

/// The neighbours of one leaf's crafts.
#[derive(Default)]
pub(super) struct NeighbourLists {
    /// One row for each place in the lists, soonest first, and one column for each lane.
    keys: [[f32; LANES]; MOST],
    /// How many rows of `keys` are in use.
    count: usize,
    /// The index of the first profile of each leaf that was searched. It turns a candidate's number into a profile.
    leaves: Vec<u32>,
    /// For each lane: the keys of imminent neighbours that did not fit in its list.
    crowded_out: [Vec<f32>; LANES],
    /// For each lane: whether a neighbour on a collision course had to be left out of `crowded_out` too.
    pub is_overwhelmed: [bool; LANES],
    /// The nodes still to visit, each with its range of leaves.
    stack: Vec<(usize, Range<usize>)>,
}

impl KdTree {
    fn leaves(&self) -> usize {
        self.profiles.len().div_ceil(LANES)
    }

    /// The indices in `profiles` of a leaf's crafts.
    fn leaf(&self, leaf: usize) -> Range<usize> {
        leaf * LANES..self.profiles.len().min((leaf + 1) * LANES)
    }

    /// The vector from one craft to another.
    pub fn offset(&self, [own, other]: [&Profile; 2]) -> DVec3 {
        let position = |profile: &Profile| match &self.places {
            Some(places) => places.exact[profile.index as usize],
            None => Vec3::from(profile.position).as_dvec3(),
        };
        position(other) - position(own)
    }

    /// The same for each lane. `plain` has the offsets between the positions in the profiles, which usually are the answer.
    #[inline(always)]
    pub fn offsets<'a, S: Simd, const AXES: usize>(
        &self,
        mut plain: Vectors<S, AXES>,
        pair: impl Fn(usize) -> [&'a Profile; 2],
    ) -> Vectors<S, AXES> {
        if self.places.is_some() {
            core::hint::cold_path();
            (0..LANES).for_each(|lane| plain.set(lane, self.offset(pair(lane))));
        }
        plain
    }

    /// Builds the tree anew. `profiles` must not be empty. `work` decides how many threads are used.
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

    /// Computes the bounds of a `node` that covers this `range` of leaves, and of all the nodes below it.
    fn fit(&mut self, node: usize, range: Range<usize>) -> Bounds {
        self.nodes[node] = if range.len() == 1 {
            Bounds::of(&self.profiles[self.leaf(range.start)])
        } else {
            let [first, second] = children(node, range).map(|(node, range)| self.fit(node, range));
            first.union(second)
        };
        self.nodes[node]
    }

    /// Gives `visit` each craft whose leaf and all its ancestors are `wanted`. That test gets the corners of a node's box and the
    /// top speed in it.
    pub fn select(
        &self,
        wanted: &dyn Fn([Vec3; 2], f32) -> bool,
        visit: &mut impl FnMut(&Profile),
    ) {
        let mut stack = smallvec::SmallVec::<[_; 32]>::from_iter([(0, 0..self.leaves())]);
        while let Some((node, range)) = stack.pop() {
            let Bounds {
                low, high, speed, ..
            } = self.nodes[node];
            match range.len() {
                _ if !wanted([low.into(), high.into()], speed) => {}
                1 => self.profiles[self.leaf(range.start)]
                    .iter()
                    .for_each(&mut *visit),
                _ => stack.extend(children(node, range)),
            }
        }
    }

    /// Gives `visit` each craft whose ball may be within `reach` of the `position` of the craft with this `index`.
    pub fn each_within(
        &self,
        index: usize,
        position: DVec3,
        reach: f64,
        visit: &mut impl FnMut(&Profile),
    ) {
        let (centre, rounding) = match &self.places {
            Some(places) => (places.narrowed[index], places.rounding),
            None => (position.as_vec3(), 0.0),
        };
        let reach = reach as f32 + rounding;
        self.select(
            &|[low, high], _| centre.clamp(low, high).distance(centre) <= reach,
            visit,
        );
    }

    /// Finds the `COUNT` nearest neighbours, and any further imminent ones, for each of the `own` crafts of a `leaf`.
    #[inline(always)]
    pub fn search<S: Simd, const AXES: usize, const COUNT: usize>(
        &self,
        leaf: usize,
        own: &ProfileLanes<S, AXES>,
        found: &mut NeighbourLists,
    ) {
        let seekers = Seekers::new(own, self);
        // However short its horizon is, a craft heeds neighbours within a few radii.
        let horizon = least(
            most(own.horizon, (own.margin + own.radius * 2.0) / own.cruise),
            1e30,
        );
        let mut keys = [(horizon.bitcast::<u32x8<S>>() | NUMBER).bitcast::<f32x8<S>>(); COUNT];
        let piled = own.radius * -PILED as f32 / own.speed;
        found.leaves.clear();
        found.crowded_out.iter_mut().for_each(Vec::clear);
        found.stack.clear();
        // Descend to the crafts' own leaf first, so that the lists fill with near neighbours early.
        let (mut node, mut range) = (0, 0..self.leaves());
        while range.len() > 1 {
            let [first, second] = children(node, range);
            let (near, far) = if first.1.contains(&leaf) {
                (first, second)
            } else {
                (second, first)
            };
            found.stack.push(far);
            (node, range) = near;
        }
        found.stack.push((node, range));
        let (filters, around) = (
            own.profiles.iter().fold(0, |all, own| all | own.filters),
            self.nodes[node],
        );
        while let Some((node, range)) = found.stack.pop() {
            let bounds = &self.nodes[node];
            let limits = most(keys[COUNT - 1], most(own.imminent, bounds.imminent));
            if bounds.memberships & filters == 0 || !seekers.may_reach(bounds, limits) {
                continue;
            } else if range.len() > 1 {
                let [first, second] = children(node, range);
                let distance = |node: usize| self.nodes[node].distance::<AXES>(&around);
                let is_first_nearer = distance(first.0) < distance(second.0);
                let (near, far) = core::hint::select_unpredictable(
                    is_first_nearer,
                    (first.clone(), second.clone()),
                    (second, first),
                );
                found.stack.push(far);
                found.stack.push(near);
                continue;
            }
            let first_number = found.leaves.len() * LANES;
            found.leaves.push((range.start * LANES) as u32);
            let (mut news, mut soonest) = ([limits; LANES], f32x8::splat(limits.simd, f32::MAX));
            let others = &self.profiles[self.leaf(range.start)];
            for ((number, other), noted) in (first_number as u32..).zip(others).zip(&mut news) {
                let mut new = seekers.keys(other, number);
                // The plain `min` and `max` are portable here, since no key is NaN and no two candidates have equal keys.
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
                found.trim(lane, last, own.profiles[lane], self);
            }
        }
        for (row, keys) in found.keys.iter_mut().zip(keys) {
            *row = keys.into();
        }
        found.count = COUNT;
    }
}

/// The bits of a key that hold its number. A key with all of them set marks an empty place.
const NUMBER: u32 = (1 << NUMBER_BITS) - 1;

impl NeighbourLists {
    /// The index in the tree's profiles of the neighbour in this `row` of a `lane`'s list, if there is one.
    #[inline(always)]
    pub fn get(&self, row: usize, lane: usize) -> Option<usize> {
        let key = match row.checked_sub(self.count) {
            None => self.keys[row][lane],
            Some(beyond) => *self.crowded_out[lane].get(beyond)?,
        };
        place_of(key, &self.leaves)
    }

    /// Removes from `crowded_out` the neighbours that did fit in the list, whose last key is `last`. If too many remain, this
    /// keeps those that the craft will pass closest.
    fn trim(&mut self, lane: usize, last: f32, own: &Profile, tree: &KdTree) {
        let close = &mut self.crowded_out[lane];
        close.retain(|&key| key > last);
        close.sort_unstable_by(f32::total_cmp);
        if close.len() > MOST_IMMINENT {
            let clearance = |key: f32| {
                place_of(key, &self.leaves).map_or(f64::INFINITY, |place| {
                    let other = &tree.profiles[place];
                    own.clearance(other, tree.offset([own, other]))
                })
            };
            radsort::sort_by_cached_key(close, |&key| clearance(key).max(0.0).to_bits());
            self.is_overwhelmed[lane] = clearance(close[MOST_IMMINENT]) <= 0.0;
            close.truncate(MOST_IMMINENT);
        }
    }

    /// An upper bound on the length of any lane's list.
    pub fn rows(&self) -> usize {
        self.count + self.crowded_out.iter().map(Vec::len).fold(0, usize::max)
    }
}

/// The index in the tree's profiles of the craft that a `key` names.
#[inline(always)]
fn place_of(key: f32, leaves: &[u32]) -> Option<usize> {
    let number = (key.to_bits() & NUMBER) as usize;
    Some(*leaves.get(number / LANES)? as usize + number % LANES)
}

/// The two children of a `node`, each with its range of leaves.
fn children(node: usize, Range { start, end }: Range<usize>) -> [(usize, Range<usize>); 2] {
    let half = (end - start) / 2;
    [
        (node + 1, start..start + half),
        (node + 2 * half, start + half..end),
    ]
}

/// The corners of a box that is roughly where some points are.
type Cell = [[f32; 3]; 2];

/// Puts the points in the order of the tree's leaves.
fn sort<const AXES: usize>(points: &mut [Point], cell: Cell) {
    let is_few = points.len() <= 2 * LANES;
    match halve::<AXES>(points, cell) {
        // Two leaves have been sorted already.
        Some(_) if is_few => {}
        Some(halves) => halves
            .into_iter()
            .for_each(|(points, cell)| sort::<AXES>(points, cell)),
        None => sort_few(points, |point| point.1.into()),
    }
}

/// Splits the points near their median along the widest axis of their cell. `None` if they fit in one leaf.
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
    // The index breaks ties, so that the halves do not depend on the standard library's selection algorithm.
    let key = |point: &Point| {
        let bits = point.0[axis].to_bits() as i32;
        i64::from(bits ^ (bits >> 31 & i32::MAX)) << 32 | i64::from(point.1)
    };
    if points.len() <= 2 * LANES {
        sort_few(points, key);
    } else {
        points.select_nth_unstable_by_key(middle, key);
    }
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

    /// A rough distance between two boxes, which only decides the order in which they are visited.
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

/// The crafts of one leaf, with their layers and indices in SIMD lanes.
struct Seekers<'a, S: Simd, const AXES: usize> {
    crafts: &'a ProfileLanes<'a, S, AXES>,
    memberships: u32x8<S>,
    filters: u32x8<S>,
    index: u32x8<S>,
    tree: &'a KdTree,
    /// Their radii, with room for the rounding of their places.
    extent: f32x8<S>,
}

impl<'a, S: Simd, const AXES: usize> Seekers<'a, S, AXES> {
    #[inline(always)]
    fn new(crafts: &'a ProfileLanes<S, AXES>, tree: &'a KdTree) -> Self {
        let (simd, profiles) = (crafts.radius.simd, crafts.profiles);
        Self {
            crafts,
            memberships: profiles.map(|own| own.memberships).simd_into(simd),
            filters: profiles.map(|own| own.filters).simd_into(simd),
            index: profiles.map(|own| own.index).simd_into(simd),
            tree,
            extent: crafts.radius + tree.places.as_ref().map_or(0.0, |places| places.rounding),
        }
    }

    /// Whether any of the crafts could touch a craft within the `bounds` in the seconds that `limits` gives it.
    #[inline(always)]
    fn may_reach(&self, bounds: &Bounds, limits: f32x8<S>) -> bool {
        let (own, mut outside) = (self.crafts, self.crafts.position);
        for (axis, at) in outside.0.iter_mut().enumerate() {
            *at = most(most(bounds.low[axis] - *at, *at - bounds.high[axis]), 0.0);
        }
        let far = self.extent + limits * (own.speed + bounds.speed);
        outside.dot(outside).simd_le(far * far).any_true()
    }

    /// Each craft's key for `other`: how soon they could touch, with the candidate's `number`. It is `f32::MAX` if they never
    /// pair.
    #[inline(always)]
    fn keys(&self, other: &Profile, number: u32) -> f32x8<S> {
        let (own, mut apart) = (self.crafts, self.crafts.position);
        for (at, theirs) in apart.0.iter_mut().zip(other.position) {
            *at -= theirs;
        }
        let apart = self.tree.offsets(apart, |lane| [other, own.profiles[lane]]);
        let time =
            (apart.dot(apart).sqrt() - own.radius - other.radius) / (own.speed + other.speed);
        let is_left_out = (self.memberships & other.filters).simd_eq(0)
            | (self.filters & other.memberships).simd_eq(0)
            | self.index.simd_eq(other.index);
        let key = (time.bitcast::<u32x8<S>>() & !NUMBER | number).bitcast::<f32x8<S>>();
        (time.abs().simd_lt(f32::MAX) & !is_left_out).select(key, f32x8::splat(key.simd, f32::MAX))
    }
}

/// Sorts at most two leaves of `points`, whose keys all differ. It counts the keys below each, which takes no branch.
#[inline]
fn sort_few(points: &mut [Point], key: impl Fn(&Point) -> i64) {
    let (mut keys, mut unsorted) = ([i64::MAX; 2 * LANES], [Point([0.0; 3], 0); 2 * LANES]);
    for (index, point) in points.iter().enumerate() {
        (keys[index], unsorted[index]) = (key(point), *point);
    }
    for index in 0..points.len() {
        points[keys.iter().filter(|&&other| other < keys[index]).count()] = unsorted[index];
    }
}
