//! Finds a chain of portals from one point to another, by A*. On the ground, the way may lead through the maps of several storeys.

use core::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use bevy_math::DVec2;
use spade::Triangulation;

use super::map::{Face, Map};
use super::outlines::nearest_on;

/// A search goes through at most this many storeys.
const MOST_STOREYS: usize = 32;
/// A change of storey within this many radii of the start is made at once.
const AT_ONCE: f64 = 2.0;
/// A way that ends short of the goal counts the rest at this many times its length, so that a way to the goal itself is preferred.
const SHORT_END: f64 = 2.0;

/// A triangle that the search has reached.
pub(super) struct Node {
    pub storey: usize,
    pub face: Face,
    /// The left and the right end of the portal that led to it, unless the way starts there or has come from another storey.
    pub portal: Option<[DVec2; 2]>,
    /// Where the way enters it, and the length of the way so far.
    pub point: DVec2,
    pub length: f64,
    pub parent: Option<usize>,
}

struct Storey {
    level: f64,
    map: Arc<Map>,
    /// Whether the goal is on this storey, and the triangle that holds it.
    has_goal: bool,
    last: Option<Face>,
    /// Whether each triangle has been searched.
    is_closed: Vec<bool>,
}

/// The first stretch of a way, which is all on one map.
pub(super) struct Stretch {
    /// The left and the right end of each portal, with the point at which the way crosses it.
    pub portals: Vec<[DVec2; 3]>,
    /// Where it ends and the length of the rest of the way, unless it ends at the goal.
    pub relay: Option<(DVec2, f64)>,
}

/// What the maps of one window are searched for.
pub(super) struct Search<'a> {
    pub ends: [DVec2; 2],
    pub radius: f64,
    /// Whether the goal is on the storey of some level.
    pub has_goal: &'a dyn Fn(f64) -> bool,
    /// How far from the goal a way may end, on the storey of some level.
    pub within: &'a dyn Fn(f64) -> f64,
    /// It gives up after this many triangles.
    pub most_work: usize,
    /// The map of the storey of some level.
    pub map: &'a mut dyn FnMut(f64) -> Option<Arc<Map>>,
}

/// What a search has found.
#[derive(Default)]
pub(super) struct Found {
    pub nodes: Vec<Node>,
    /// The map of the storey that it started on.
    pub first_map: Option<Arc<Map>>,
    /// The node at the goal, and that of the most promising way out of the window. Each has the least length of a whole way through it.
    pub at_goal: Option<(usize, f64)>,
    pub at_border: Option<(usize, f64)>,
    /// Where the way to the goal ends and how far that is from the goal, if a wall keeps it from the goal itself.
    short_end: Option<(DVec2, f64)>,
    /// How many triangles it has searched.
    pub work: usize,
}

impl Search<'_> {
    /// Searches from the storey of this `level`. `None` if a map is too large to make.
    pub fn run(&mut self, level: f64) -> Option<Found> {
        let ([start, goal], radius) = (self.ends, self.radius);
        let (mut storeys, mut found, mut open) = (Vec::new(), Found::default(), BinaryHeap::new());
        let storey = self.storey(&mut storeys, level)?;
        let first = Node {
            storey,
            face: storeys[storey].map.locate(start)?,
            portal: None,
            point: start,
            length: 0.0,
            parent: None,
        };
        found.nodes.push(first);
        found.first_map = Some(storeys[storey].map.clone());
        open.push(Reverse((0, 0)));
        let mut short_cost = f64::INFINITY;
        while let Some(Reverse((cost, index))) = open.pop()
            && f64::from_bits(cost) < short_cost
            && found.work < self.most_work
        {
            let Node {
                storey,
                face,
                point: from,
                length,
                ..
            } = found.nodes[index];
            let Storey {
                level,
                ref map,
                has_goal,
                last,
                ref mut is_closed,
                ..
            } = storeys[storey];
            if core::mem::replace(&mut is_closed[face.index()], true) {
                continue;
            }
            found.work += 1;
            let (map, whole) = (map.clone(), length + from.distance(goal));
            let mut reach = |node: Node| {
                open.push(Reverse((
                    (node.length + node.point.distance(goal)).to_bits(),
                    found.nodes.len(),
                )));
                found.nodes.push(node);
                found.nodes.len() - 1
            };
            let within = (self.within)(level);
            for side in map
                .triangles
                .face(face)
                .adjacent_edges()
                .into_iter()
                .filter(|_| within > radius)
            {
                let ends @ [first, second] = side.positions().map(|end| map.world(end) - goal);
                let rest = nearest_on(ends) + (second - first).normalize().perp() * radius;
                let (end, left) = (goal + rest, rest.length());
                let cost = length + from.distance(end) + SHORT_END * left;
                if side.is_constraint_edge() && left < within && cost < short_cost {
                    (found.at_goal, found.short_end) = (
                        Some((index, length + from.distance(end) + left)),
                        Some((end, left)),
                    );
                    short_cost = cost;
                }
            }
            let mut is_at_goal = last == Some(face);
            for edge in map
                .triangles
                .face(face)
                .adjacent_edges()
                .into_iter()
                .filter(|edge| !edge.is_constraint_edge())
                .map(|edge| edge.rev())
            {
                let ends @ [left, right] = edge.positions().map(|end| map.world(end));
                let width = left.distance(right);
                let crossing = || {
                    let across = (right - left) / width;
                    left + across
                        * crossing([from - left, goal - left], across).clamp(radius, width - radius)
                };
                match edge.face().as_inner() {
                    // A goal that is too near to a wall may lie in a triangle that no craft can enter.
                    _ if width <= 2.0 * radius => {
                        is_at_goal |= has_goal
                            && nearest_on(ends.map(|end| end - goal)).length() < radius / 2.0
                    }
                    Some(next) if is_closed[next.index()] => {}
                    next => {
                        let point = crossing();
                        let node = Node {
                            storey,
                            face: next.map_or(face, |it| it.fix()),
                            portal: Some(ends),
                            point,
                            length: length + from.distance(point),
                            parent: Some(index),
                        };
                        let whole = node.length + point.distance(goal);
                        let node = reach(node);
                        if next.is_none() && found.at_border.is_none_or(|(_, least)| whole < least)
                        {
                            found.at_border = Some((node, whole));
                        }
                    }
                }
            }
            if is_at_goal {
                (found.at_goal, found.short_end) = (Some((index, whole)), None);
                break;
            }
            for level in map.stairs_from(face) {
                let storey = self.storey(&mut storeys, level)?;
                if let Some(face) = storeys[storey].map.locate(from) {
                    reach(Node {
                        storey,
                        face,
                        portal: None,
                        point: from,
                        length,
                        parent: Some(index),
                    });
                }
            }
        }
        Some(found)
    }

    /// The index among the `storeys` of that of some `level`, which is added if it is new.
    fn storey(&mut self, storeys: &mut Vec<Storey>, level: f64) -> Option<usize> {
        if let Some(index) = storeys.iter().position(|storey| storey.level == level) {
            return Some(index);
        }
        let (map, has_goal) = (
            (self.map)(level).filter(|_| storeys.len() < MOST_STOREYS)?,
            (self.has_goal)(level),
        );
        let last = map.locate(self.ends[1]).filter(|_| has_goal);
        storeys.push(Storey {
            level,
            has_goal,
            last,
            is_closed: vec![false; map.triangles.num_all_faces()],
            map,
        });
        Some(storeys.len() - 1)
    }
}

impl Found {
    /// The nodes from one `node` back to the start.
    fn way_back(&self, node: usize) -> impl Iterator<Item = &Node> {
        core::iter::successors(Some(&self.nodes[node]), |node| {
            Some(&self.nodes[node.parent?])
        })
    }

    /// The first stretch of the way to a `node`, through which the `whole` way has some length. The craft has this `radius`.
    pub fn stretch(&self, (node, whole): (usize, f64), radius: f64) -> Stretch {
        let chain: Vec<_> = self.way_back(node).collect();
        let mut portals = Vec::new();
        for &&Node {
            portal,
            point,
            length,
            ..
        } in chain.iter().rev()
        {
            match portal {
                Some([left, right]) => portals.push([left, right, point]),
                None if length < AT_ONCE * radius => portals.clear(),
                None => {
                    return Stretch {
                        portals,
                        relay: Some((point, whole - length)),
                    };
                }
            }
        }
        let relay = match self.at_goal {
            Some(_) => self.short_end,
            None => Some((chain[0].point, whole - chain[0].length)),
        };
        Stretch { portals, relay }
    }
}

/// How far along a line through the origin the shortest way between two points touches that line. `across` is the line's direction.
fn crossing([from, to]: [DVec2; 2], across: DVec2) -> f64 {
    let [near, far] = [from, to].map(|point| across.perp_dot(point).abs());
    let share = if near > 0.0 { near / (near + far) } else { 0.0 };
    from.lerp(to, share).dot(across)
}
