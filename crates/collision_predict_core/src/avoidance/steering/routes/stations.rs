//! Lays out *stations* along the middles of the lanes round a point. A craft can stand at each station, and can go from one to the
//! next while others stand at all the rest.

use core::cmp::Reverse;
use std::sync::Arc;

use bevy_math::DVec2;
use bevy_platform::collections::HashMap;
use smallvec::SmallVec;
use spade::Triangulation;

use super::map::{Face, Map};
use super::search::Found;
use crate::support::sort::sort_by_key;

/// Stations are at least this many radii apart, which leaves two crafts their least margin and a little more.
const SPACING: f64 = 2.3;
/// The middle of a lane is sampled at steps of this many radii.
const STEP: f64 = 0.4;
/// Half of the way through one triangle has at most this many samples, which only open ground needs.
const MOST_STEPS: f64 = 64.0;
/// There are at most this many stations, which fill a maze of some 60 by 60 tiles.
const MOST_STATIONS: usize = 3000;
/// The middle of a wide portal is taken to be the first point on the way to it that is the second of these many radii from all walls.
/// The search begins the first of these many radii from where the way enters the portal.
const WIDE: [f64; 2] = [4.0, 2.0];

/// A point in the middle of a lane. The samples form a tree, in which each comes after its parent.
struct Sample {
    point: DVec2,
    parent: Option<usize>,
    /// How far it is from its parent.
    length: f64,
    /// The index of the triangle that it belongs to.
    face: usize,
}

/// Where a point is among the lanes.
pub(crate) struct Spot {
    /// How far it is from the middle of its lane.
    pub aside: f64,
    /// The length of the way from there to each station.
    pub lengths: Vec<f64>,
}

/// A tree of stations.
pub(crate) struct Stations {
    map: Arc<Map>,
    /// The radius of the crafts that they are laid out for.
    pub radius: f64,
    samples: Vec<Sample>,
    /// The index of each station's sample.
    stations: Vec<usize>,
    /// The neighbours of each station, and the point halfway along each link.
    pub neighbours: Vec<SmallVec<[usize; 4]>>,
    halfway: HashMap<[usize; 2], DVec2>,
    /// Whether the lanes go on beyond the triangles that were searched.
    pub is_cut: bool,
    /// Whether the lanes have no way out, and no loop.
    pub is_closed: bool,
}

impl Stations {
    /// The stations of the triangles that a search has `found`, for crafts of this `radius`. It could search the `most`.
    pub(super) fn new(found: &Found, radius: f64, most: usize) -> Option<Self> {
        let map = found.first_map.clone()?;
        let samples = middles(found, &map, radius);
        let mut lanes = Self {
            stations: stations_among(&samples, &map, radius),
            map,
            radius,
            samples,
            neighbours: Vec::new(),
            halfway: HashMap::new(),
            is_cut: found.work == most || found.at_border.is_some(),
            is_closed: found.nodes.len() == found.work && found.at_border.is_none(),
        };
        lanes
            .neighbours
            .resize(lanes.stations.len(), SmallVec::new());
        let nearest = lanes.nearest(&lanes.stations);
        for (index, sample) in lanes.samples.iter().enumerate() {
            let [own, other] = [index, sample.parent.unwrap_or(index)].map(|it| nearest[it].1);
            for [from, to] in [[own, other], [other, own]]
                .into_iter()
                .filter(|_| own != other)
            {
                lanes.neighbours[from].push(to);
                lanes.halfway.insert([from, to], sample.point);
            }
        }
        (!lanes.stations.is_empty()).then_some(lanes)
    }

    /// For each sample, the length of the way to the nearest of some `sources`, and the index of that source.
    fn nearest(&self, sources: &[usize]) -> Vec<(f64, usize)> {
        let mut nearest = vec![(f64::INFINITY, 0); self.samples.len()];
        sources
            .iter()
            .enumerate()
            .for_each(|(index, &source)| nearest[source] = (0.0, index));
        let links = || {
            (0..self.samples.len()).filter_map(|index| Some([self.samples[index].parent?, index]))
        };
        // A way through a tree goes toward the root first, and then away from it.
        for [from, to] in links()
            .rev()
            .map(|[parent, child]| [child, parent])
            .chain(links())
        {
            let length = nearest[from].0 + self.samples[from.max(to)].length;
            if length < nearest[to].0 {
                nearest[to] = (length, nearest[from].1);
            }
        }
        nearest
    }

    /// The share of the stations at which two crafts cannot pass each other, if their radii add up to `radii`.
    pub fn single_share(&self, radii: f64) -> f64 {
        let single = self
            .stations
            .iter()
            .filter(|&&it| !self.map.is_clear(self.samples[it].point, radii));
        single.count() as f64 / self.stations.len() as f64
    }

    /// The point halfway from one station to another that is its neighbour, and the point of that other station.
    pub fn way(&self, [from, to]: [usize; 2]) -> [DVec2; 2] {
        let end = self.samples[self.stations[to]].point;
        [self.halfway.get(&[from, to]).copied().unwrap_or(end), end]
    }

    /// Where the last of some `points` is, of those that are in the triangles.
    pub fn last_of(&self, points: impl Iterator<Item = DVec2>) -> Option<Spot> {
        let is_within = |&point: &DVec2| {
            self.map
                .locate(point)
                .is_some_and(|face| self.samples.iter().any(|it| it.face == face.index()))
        };
        self.locate(Vec::from_iter(points).into_iter().rfind(is_within)?)
    }

    /// Where a `point` is, unless it is in none of the triangles.
    pub fn locate(&self, point: DVec2) -> Option<Spot> {
        let (face, distance) = (self.map.locate(point)?.index(), |&it: &usize| {
            self.samples[it].point.distance(point)
        });
        // A long triangle holds only half of its lane's middle. No wall fits between two places for crafts that are this near.
        let own = (0..self.samples.len())
            .filter(|it| self.samples[*it].face == face || distance(it) < 2.0 * self.radius);
        let own = own.min_by_key(|it| distance(it).to_bits())?;
        let nearest = self.nearest(&[own]);
        Some(Spot {
            aside: distance(&own),
            lengths: self
                .stations
                .iter()
                .map(|&station| nearest[station].0)
                .collect(),
        })
    }
}

/// Samples the line that goes through the middle of each portal that a search has `found`, and forks where a triangle has three portals.
fn middles(found: &Found, map: &Map, radius: f64) -> Vec<Sample> {
    let (nodes, mut owners) = (&found.nodes, HashMap::new());
    // A triangle may have been reached twice. The search went on from only one of those nodes.
    for index in nodes
        .iter()
        .filter_map(|node| node.parent)
        .chain(0..nodes.len())
    {
        owners
            .entry((nodes[index].storey, nodes[index].face.index()))
            .or_insert(index);
    }
    let gate = |index: usize| {
        let [left, right] = nodes[index]
            .portal
            .filter(|_| owners.get(&(0, nodes[index].face.index())) == Some(&index))?;
        let (entry, middle) = (nodes[index].point, left.midpoint(right));
        let lengths = core::iter::successors(Some(WIDE[0] * radius), |length| Some(2.0 * length));
        let mut points = lengths.map(|length| entry.move_towards(middle, length));
        points.find(|&point| point == middle || map.is_clear(point, WIDE[1] * radius))
    };
    let own_gates: Vec<_> = (0..nodes.len()).map(gate).collect();
    let gate = |index: usize| own_gates[index];
    // The gates of each triangle, each with the node that it leads to.
    let mut gates = vec![SmallVec::<[(usize, DVec2); 3]>::new(); nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        for owner in [Some(index), node.parent].into_iter().flatten() {
            gates[owner].extend(gate(index).map(|point| (index, point)));
        }
    }

    let (mut samples, mut centres) = (Vec::<Sample>::new(), vec![None::<usize>; nodes.len()]);
    for (index, node) in nodes
        .iter()
        .enumerate()
        .filter(|&(index, _)| index == 0 || gate(index).is_some())
    {
        let centre = match gates[index][..] {
            [] => node.point,
            [(_, only)] => dead_end(map, node.face, only, radius),
            [(_, one), (_, other)] => one.midpoint(other),
            // Where lanes meet at right angles, the middle of the widest portal is the middle of the crossing.
            ref all => {
                let width = |index: usize| {
                    nodes[index]
                        .portal
                        .map_or(0, |[left, right]| left.distance(right).to_bits())
                };
                all.iter()
                    .max_by_key(|gate| width(gate.0))
                    .map_or(node.point, |gate| gate.1)
            }
        };
        let (Some(parent), Some(gate)) = (node.parent, gate(index)) else {
            samples.push(Sample {
                point: centre,
                parent: None,
                length: 0.0,
                face: node.face.index(),
            });
            centres[index] = Some(0);
            continue;
        };
        let Some(mut last) = centres[parent] else {
            continue;
        };
        for (end, face) in [(gate, nodes[parent].face), (centre, node.face)] {
            let start = samples[last].point;
            let steps = (start.distance(end) / (STEP * radius))
                .ceil()
                .clamp(1.0, MOST_STEPS) as u32;
            for step in 1..=steps {
                samples.push(Sample {
                    point: start.lerp(end, f64::from(step) / f64::from(steps)),
                    parent: Some(last),
                    length: start.distance(end) / f64::from(steps),
                    face: face.index(),
                });
                last = samples.len() - 1;
            }
        }
        centres[index] = Some(last);
    }
    samples
}

/// The furthest point that a craft of this `radius` can reach in a `face` that has only one `gate`. The end of a lane is the shortest
/// side of such a triangle.
fn dead_end(map: &Map, face: Face, gate: DVec2, radius: f64) -> DVec2 {
    let walls = map
        .triangles
        .face(face)
        .adjacent_edges()
        .into_iter()
        .filter(|side| side.is_constraint_edge());
    let end = walls.min_by_key(|side| side.length_2().to_bits());
    end.map_or(gate, |side| {
        map.world(side.center())
            .move_towards(gate, SPACING * radius / 2.0)
    })
}

/// Chooses the `samples` that are stations. Forks come first, and the longer a fork's shorter branch is, the sooner.
fn stations_among(samples: &[Sample], map: &Map, radius: f64) -> Vec<usize> {
    // The lengths of the two longest branches that lead away from the root at each sample.
    let mut branches = vec![[0.0_f64; 2]; samples.len()];
    for (index, sample) in samples.iter().enumerate().rev() {
        if let Some(parent) = sample.parent {
            let (length, [first, second]) = (branches[index][0] + sample.length, branches[parent]);
            branches[parent] = [first.max(length), second.max(first.min(length))];
        }
    }
    let mut forks: Vec<_> = (0..samples.len())
        .filter(|&index| branches[index][1] > SPACING * radius / 2.0)
        .collect();
    sort_by_key(&mut forks, |&index| Reverse(branches[index][1].to_bits()));
    let mut stations = Vec::<usize>::new();
    for index in forks.into_iter().chain(0..samples.len()) {
        let point = samples[index].point;
        let is_apart = |&other: &usize| {
            samples[other].point.distance_squared(point) >= (SPACING * radius).powi(2)
        };
        if stations.len() < MOST_STATIONS
            && stations.iter().rev().all(is_apart)
            && map.is_clear(point, radius)
        {
            stations.push(index);
        }
    }
    stations
}
