//! What makes a closed outline a solid: that it does not cross itself, and what lies inside it. And hulls in 2D.

use bevy_math::{DVec2, DVec3, Vec3, Vec3Swizzles};

use super::ray::{Ray, Reach};
use super::tree::{Boxes, Tree};

/// A point that is off an edge by this share of its length is clear of rounding, and finer than `f32` detail.
const ASIDE: f64 = 1e-8;

/// The edge from one point to the next.
pub(super) fn edge(points: &[Vec3], index: u32) -> [Vec3; 2] {
    let index = index as usize;
    [points[index], *points.get(index + 1).unwrap_or(&points[0])]
}

fn flat_edge(points: &[Vec3], index: u32) -> [DVec2; 2] {
    edge(points, index).map(|end| end.xy().as_dvec2())
}

/// Positive if `point` is to the left of a line.
fn side([from, to]: [DVec2; 2], point: DVec2) -> f64 {
    (to - from).perp_dot(point - from)
}

/// Two edges that cross, if any do. Those that only touch, as in a keyhole, do not count.
pub(super) fn crossing(points: &[Vec3], edges: &Tree) -> Option<[u32; 2]> {
    let count = points.len() as u32;
    let straddle = |line, [from, to]: [DVec2; 2]| side(line, from) * side(line, to);
    // Where it crosses at a corner, it winds round some points both ways, or twice.
    let mut windings = [0; 2];
    let mut winds_wrongly = |[from, to]: [DVec2; 2]| {
        for aside in [ASIDE, -ASIDE] {
            let point = from.midpoint(to) + (to - from).perp() * aside;
            let turns = winding(points, edges, point.extend(0.0));
            windings = [windings[0].min(turns), windings[1].max(turns)];
        }
        windings[1] - windings[0] > 1
    };
    (0..count).find_map(|index| {
        let own @ [from, to] = flat_edge(points, index);
        let ray = Ray::new(from.extend(0.0), (to - from).extend(0.0), 0.0, [0.0, 1.0]);
        let mut has_touched = false;
        let found = edges.sweep(&ray, &Reach::soonest(0.0), |other, _| {
            let theirs = flat_edge(points, other);
            let apart = straddle(own, theirs).max(straddle(theirs, own));
            let is_neighbour = [0, 1, count - 1].contains(&index.abs_diff(other));
            let is_first_touch = apart == 0.0 && !is_neighbour && !has_touched;
            has_touched |= is_first_touch;
            match apart < 0.0 || (is_first_touch && winds_wrongly(own)) {
                true => Err([index, other]),
                false => Ok(()),
            }
        });
        found.err()
    })
}

/// For an outline that does not cross itself, and repeats no point at once.
pub(super) fn is_convex(points: &[Vec3]) -> bool {
    let count = points.len() as u32;
    let mut turns = (0..count).map(|index| {
        let (line @ [from, corner], [_, next]) = (
            flat_edge(points, index),
            flat_edge(points, (index + 1) % count),
        );
        let turn = side(line, next);
        // A spike turns neither way.
        if turn == 0.0 && (corner - from).dot(next - corner) < 0.0 {
            f64::NAN
        } else {
            turn
        }
    });
    turns.clone().all(|turn| turn >= 0.0) || turns.all(|turn| turn <= 0.0)
}

/// How often the outline goes round a point, anticlockwise.
pub(super) fn winding(points: &[Vec3], edges: &Tree, point: DVec3) -> i32 {
    let (ray, mut turns) = (Ray::new(point, DVec3::X, 0.0, [0.0, f64::INFINITY]), 0);
    let _: Result<(), ()> = edges.sweep(&ray, &Reach::soonest(0.0), |index, _| {
        let line @ [from, to] = flat_edge(points, index);
        let is_rising = to.y > point.y;
        if (from.y > point.y) != is_rising && (side(line, point.xy()) > 0.0) == is_rising {
            turns += if is_rising { 1 } else { -1 };
        }
        Ok(())
    });
    turns
}

/// The corners of the hull of some points, anticlockwise, by Andrew's monotone chain.
pub(super) fn hull(mut points: Vec<Vec3>) -> Vec<Vec3> {
    points.sort_by(|one, other| {
        (one.x + 0.0)
            .total_cmp(&(other.x + 0.0))
            .then(one.y.total_cmp(&other.y))
    });
    points.dedup();
    let chain = |points: &mut dyn Iterator<Item = &Vec3>| {
        let (mut chain, flat) = (Vec::new(), |point: Vec3| point.xy().as_dvec2());
        for &point in points {
            while matches!(chain[..], [.., from, to] if side([from, to].map(flat), flat(point)) <= 0.0)
            {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        chain
    };
    match points.len() {
        ..=2 => points,
        _ => [chain(&mut points.iter()), chain(&mut points.iter().rev())].concat(),
    }
}
