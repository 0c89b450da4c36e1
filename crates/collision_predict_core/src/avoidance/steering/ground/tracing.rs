//! Finds the barriers in one square.
//!
//! Most barriers lie along the outlines of pieces, and are traced exactly. A slanted piece may also make one within its outline, as
//! where a boulder hangs over the ground. Those are found by marching squares.

use bevy_math::{DVec2, DVec3, Vec3Swizzles};
use bevy_platform::collections::{HashMap, HashSet};
use smallvec::SmallVec;

use super::survey::{ASIDE, Block, Crossing, Survey};
use crate::avoidance::steering::routes::{Barrier, Barriers, Square};

/// An outline is tested at points this many units apart. No craft fits through a gap between them.
const SPACING: f64 = 1.5;
/// The place at which a barrier ends is found by halving the gap between two points this often.
const HALVINGS: usize = 8;
/// Two points are at one height, or over each other, within this many units.
const SAME: f64 = 1e-3;

/// The barriers of the storey of some `level`, in a `square` that has had a `survey`.
pub(super) fn barriers(survey: &Survey, square: Square, level: f64) -> Barriers {
    let mut tracer = Tracer {
        survey,
        unit: survey.gauge.unit(),
        level,
        found: Barriers::default(),
    };
    let key = |ends: [DVec3; 2]| ends.map(|end| (end + 0.0).to_array().map(f64::to_bits));
    let seams: HashSet<_> = survey
        .blocks
        .iter()
        .filter_map(|block| gentle_sides(survey, block))
        .flatten()
        .map(key)
        .collect();
    for block in &survey.blocks {
        // The side that two gentle triangles share is no barrier, and a rough landscape has very many.
        let outline = match gentle_sides(survey, block) {
            Some(sides) => sides
                .into_iter()
                .filter(|&[from, to]| !seams.contains(&key([to, from])))
                .map(|side| side.map(|end| end.xy()))
                .collect(),
            None => block.footprint.outline(tracer.unit),
        };
        outline
            .into_iter()
            .filter_map(|side| square.clip(side))
            .for_each(|side| tracer.along(side));
    }
    tracer.march(square);
    tracer.found
}

/// The sides of a `block`, anticlockwise from above, if it is a triangle that a craft can stand on.
fn gentle_sides(survey: &Survey, block: &Block) -> Option<[[DVec3; 2]; 3]> {
    let &[a, b, c] = &block.piece.points[..] else {
        return None;
    };
    let rise = (b - a).cross(c - a).try_normalize()?.z;
    let [b, c] = if rise > 0.0 { [b, c] } else { [c, b] };
    survey
        .is_gentle(rise.abs())
        .then_some([[a, b], [b, c], [c, a]])
}

/// Whether a `block` has any surface that is neither level nor upright.
pub(super) fn is_slanted(block: &Block, unit: f64) -> bool {
    let (piece, [low, high], same) = (&block.piece, block.heights, SAME * unit);
    if let Some(normal) = piece.plane() {
        return normal.z.abs().min(normal.xy().length()) > SAME;
    }
    let has_twin = |point: &DVec3| {
        let is_twin = |other: &DVec3| other.distance(point.with_z(low + high - point.z)) < same;
        (point.z - low).min(high - point.z) < same && piece.points.iter().any(is_twin)
    };
    let area: f64 = block
        .footprint
        .sides()
        .map(|[from, to]| (from - block.footprint.corners[0]).perp_dot(to - from))
        .sum();
    piece.radius > same || (area > same * unit && !piece.points.iter().all(has_twin))
}

struct Tracer<'a> {
    survey: &'a Survey,
    unit: f64,
    level: f64,
    found: Barriers,
}

impl Tracer<'_> {
    fn crossing(&mut self, point: DVec2, left: DVec2) -> Crossing {
        self.survey
            .crossing(point, left, self.level, &mut |levels| {
                self.found.narrow(levels)
            })
    }

    fn add(&mut self, [from, to]: [DVec2; 2], crossing: Crossing) {
        if let Crossing::Shut([left, right]) = crossing {
            let sides = [([from, to], left), ([to, from], right)].into_iter();
            self.found.all.extend(
                sides
                    .filter(|side| side.1.is_some() || (side.0[0] == from && right.is_none()))
                    .map(|(ends, leads_to)| Barrier { ends, leads_to }),
            );
        }
    }

    /// Adds the parts of a segment that are barriers.
    fn along(&mut self, [from, to]: [DVec2; 2]) {
        let (length, left) = (from.distance(to), (to - from).normalize_or(DVec2::X).perp());
        // The very ends are corners, beside which the two sides of the segment cannot be told apart.
        let (gaps, inset) = (
            (length / (SPACING * self.unit)).ceil().max(1.0),
            (4.0 * ASIDE[0] * self.unit / length).min(0.5),
        );
        let (mut start, mut last) = (0.0, (inset, self.crossing(from.lerp(to, inset), left)));
        for gap in 1..=gaps as u32 {
            let share = inset + (1.0 - 2.0 * inset) * f64::from(gap) / gaps;
            let next = (share, self.crossing(from.lerp(to, share), left));
            if next.1 != last.1 {
                let mut ends = [last.0, next.0];
                for _ in 0..HALVINGS {
                    let middle = ends[0].midpoint(ends[1]);
                    ends[usize::from(self.crossing(from.lerp(to, middle), left) != last.1)] =
                        middle;
                }
                self.add([start, ends[1]].map(|share| from.lerp(to, share)), last.1);
                start = ends[1];
            }
            last = next;
        }
        self.add([from.lerp(to, start), to], last.1);
    }

    /// The height of the storey over a `point`.
    fn height_at(&mut self, point: DVec2) -> Option<f64> {
        let (height, levels) = self.survey.floors_at(point).nearest(self.level);
        self.found.narrow(levels);
        height
    }

    /// Whether a `block` may make a barrier within its outline. A gentle triangle may only if it is over or under another block.
    fn is_suspect(&self, block: &Block) -> bool {
        let (centre, step) = (block.piece.centre(), self.survey.gauge.step());
        let is_apart = |other: &&Block| {
            other.heights[1] < centre.z.min(block.heights[0] + step) - step
                || other.heights[0] > block.heights[1] + step
                || (other.heights[1] < centre.z - step && !is_slanted(other, self.unit))
        };
        is_slanted(block, self.unit)
            && (gentle_sides(self.survey, block).is_none()
                || self
                    .survey
                    .blocks_near(centre.xy(), 0.0)
                    .iter()
                    .any(is_apart))
    }

    /// Adds the barriers within the outlines of slanted blocks, on a grid of one unit over a `square`.
    fn march(&mut self, square: Square) {
        let (unit, origin, side) = (
            self.unit,
            square.centre - square.half,
            (2.0 * square.half / self.unit) as i32,
        );
        let mut cells = Vec::new();
        for block in self
            .survey
            .blocks
            .iter()
            .filter(|block| self.is_suspect(block))
        {
            let [low, high] = block
                .footprint
                .bounds()
                .map(|corner| ((corner - origin) / unit).floor().as_ivec2());
            let all = (low.y.max(0)..=high.y.min(side - 1))
                .flat_map(|y| (low.x.max(0)..=high.x.min(side - 1)).map(move |x| [x, y]));
            cells.extend(all.filter(|&[x, y]| {
                block.footprint.overlaps(Square {
                    centre: origin + (DVec2::new(x.into(), y.into()) + 0.5) * unit,
                    half: unit / 2.0,
                })
            }));
        }
        cells.sort_unstable();
        cells.dedup();
        let mut heights = HashMap::new();
        for [x, y] in cells {
            let corners = [[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1]].map(|node| {
                let point = origin + DVec2::new(node[0].into(), node[1].into()) * unit;
                (
                    point,
                    *heights.entry(node).or_insert_with(|| self.height_at(point)),
                )
            });
            let breaks: SmallVec<[_; 4]> = (0..4)
                .filter_map(|side| self.break_between([corners[side], corners[(side + 1) % 4]]))
                .collect();
            let middle = breaks.iter().map(|it| it.0).sum::<DVec2>() / breaks.len() as f64;
            for &(point, crossing) in breaks.iter().filter(|_| breaks.len() > 1) {
                self.add([point, middle], crossing);
            }
        }
    }

    /// Where the storey breaks off between two `nodes` of the grid, if it does. The first node counts as being on the left.
    fn break_between(&mut self, mut nodes: [(DVec2, Option<f64>); 2]) -> Option<(DVec2, Crossing)> {
        let ((sin, cos), step, left) = (
            self.survey.gauge.slope(),
            self.survey.gauge.step(),
            (nodes[0].0 - nodes[1].0) / self.unit,
        );
        let jump = |one: Option<f64>, other: Option<f64>| {
            one.zip(other).map_or(
                if one == other { 0.0 } else { f64::INFINITY },
                |(one, other)| (one - other).abs(),
            )
        };
        for _ in 0..HALVINGS {
            if jump(nodes[0].1, nodes[1].1) <= step + nodes[0].0.distance(nodes[1].0) * sin / cos {
                return None;
            }
            let middle = nodes[0].0.midpoint(nodes[1].0);
            let height = self.height_at(middle);
            nodes[usize::from(jump(nodes[0].1, height) > jump(height, nodes[1].1))] =
                (middle, height);
        }
        let point = nodes[0].0.midpoint(nodes[1].0);
        Some((point, self.crossing(point, left))).filter(|found| found.1 != Crossing::Open)
    }
}
