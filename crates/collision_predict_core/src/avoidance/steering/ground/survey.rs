//! Finds the ground over a point, and whether a craft can cross a line there.

use bevy_math::{DVec2, DVec3};
use smallvec::SmallVec;

use super::stature::Gauge;
use crate::avoidance::steering::routes::{Footprint, Square, WallsOf};
use crate::geometry::PredictionVector;
use crate::shape::{Aabb, Boxes, Piece, Posed, Separation, Tree};

/// The ground on each side of a line is sought the first of these many units from it. In case there is a crack between two
/// floors, it is then sought at the second.
pub(super) const ASIDE: [f64; 2] = [0.01, 0.25];
/// A point that is dropped on a piece lands this many units above it.
const LANDING: f64 = 0.001;
/// It does so within this many steps of Newton's method.
const MOST_STEPS: usize = 16;

/// A piece of a wall, in the frame of the plane.
pub(super) struct Block {
    pub piece: Piece,
    pub footprint: Footprint,
    /// The heights of its lowest and its highest point.
    pub heights: [f64; 2],
}

/// The heights of the ground over one point, in rising order.
pub(super) struct Floors(SmallVec<[f64; 4]>);

impl Floors {
    /// The one that is nearest to a `level`, and the least and the greatest level to which it is the nearest.
    pub fn nearest(&self, level: f64) -> (Option<f64>, [f64; 2]) {
        let index = self
            .0
            .array_windows()
            .take_while(|[low, high]| low.midpoint(*high) < level)
            .count();
        let border = |above: usize| {
            Some(
                self.0
                    .get(above.checked_sub(1)?)?
                    .midpoint(*self.0.get(above)?),
            )
        };
        (
            self.0.get(index).copied(),
            [
                border(index).map_or(f64::NEG_INFINITY, f64::next_up),
                border(index + 1).unwrap_or(f64::INFINITY),
            ],
        )
    }
}

/// Whether a craft on some storey can cross a line.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Crossing {
    Open,
    /// It is a barrier. The ground on its left or on its right may still go on into another storey, of this level.
    Shut([Option<f64>; 2]),
}

/// The pieces of the walls that overlap one square.
pub(super) struct Survey {
    pub gauge: Gauge,
    pub blocks: Vec<Block>,
    /// The boxes of the blocks, relative to the centre of the square.
    tree: Tree,
    centre: DVec2,
    /// The cosine of the steepest slope.
    gentle: f64,
}

impl Block {
    pub fn new(piece: Piece, square: Square) -> Self {
        let each = piece
            .points
            .iter()
            .map(|point| [point.z - piece.radius, point.z + piece.radius]);
        let heights = match piece.plane() {
            Some(_) => [f64::NEG_INFINITY, f64::INFINITY],
            None => each.fold([f64::INFINITY, f64::NEG_INFINITY], |all, own| {
                [all[0].min(own[0]), all[1].max(own[1])]
            }),
        };
        Self {
            footprint: Footprint::new(&piece, square),
            heights,
            piece,
        }
    }

    /// The distance from the surface of a `probe` to its own, and the direction toward it. Lengths below `noise` count as nothing.
    fn gap_to(&self, probe: &Piece, noise: f64) -> (f64, DVec3) {
        // The probe's first point is taken as the origin, which keeps the numbers small.
        let found = Separation::new(
            [probe, &self.piece].map(|piece| Posed {
                piece,
                rotation: None,
                shift: -probe.points[0],
            }),
            noise,
        );
        (
            found.distance - probe.radius - self.piece.radius,
            found.normal,
        )
    }

    /// The height of its top over a `point`, and the cosine of its slope there.
    fn top_at(&self, point: DVec2, unit: f64) -> Option<(f64, f64)> {
        if let Some(normal) = self.piece.plane() {
            let depth = normal.dot(self.piece.points[0] - point.extend(0.0)) + self.piece.radius;
            return (normal.z > 0.0).then(|| (depth / normal.z, normal.z));
        }
        // Far from the origin, a height has coarser steps than that.
        let landing = (LANDING * unit).max(2.0 * f64::EPSILON * self.heights[1].abs());
        let mut height = self.heights[1] + landing;
        for _ in 0..MOST_STEPS {
            let (gap, toward) =
                self.gap_to(&Piece::point(point.extend(height), 0.0), 1e-3 * landing);
            if toward.z >= 0.0 || height < self.heights[0] {
                return None;
            } else if gap < 1.5 * landing {
                return Some((height + gap / toward.z, -toward.z));
            }
            height += (gap - landing) / toward.z;
        }
        None
    }
}

impl Survey {
    pub fn new<V: PredictionVector>(walls: WallsOf<V>, gauge: Gauge, square: Square) -> Self {
        let (square, mut blocks) = (square.widened(gauge.unit()), Vec::new());
        _ = walls.each_piece(square, &mut |piece| {
            blocks.extend(
                Some(Block::new(piece, square)).filter(|block| block.footprint.overlaps(square)),
            );
            Ok::<_, ()>(())
        });
        let boxes = blocks.iter().map(|block| {
            Aabb::around(
                block
                    .footprint
                    .bounds()
                    .map(|corner| (corner - square.centre).extend(0.0)),
                0.0,
            )
        });
        Self {
            gauge,
            tree: Tree::new((0..).zip(boxes)),
            blocks,
            centre: square.centre,
            gentle: gauge.slope().1 - 1e-6,
        }
    }

    /// The blocks that may be within a `reach` of a `point`.
    pub fn blocks_near(&self, point: DVec2, reach: f64) -> SmallVec<[&Block; 8]> {
        let (around, mut found) = (
            Aabb::around([(point - self.centre).extend(0.0); 2], reach),
            SmallVec::new(),
        );
        _ = self.tree.select(
            |own| own.overlaps(around),
            |index| {
                found.push(&self.blocks[index as usize]);
                Ok::<_, ()>(())
            },
        );
        found
    }

    /// Whether a craft can stand on a surface whose slope has this `cosine`.
    pub fn is_gentle(&self, cosine: f64) -> bool {
        cosine >= self.gentle
    }

    /// Whether any of some `blocks` comes within a `radius` of the upright line over a `point`, between two `heights`.
    fn is_blocked(&self, blocks: &[&Block], point: DVec2, heights: [f64; 2], radius: f64) -> bool {
        let column = Piece::capsule(
            [heights[0] + radius, heights[1] - radius].map(|height| point.extend(height)),
            radius,
        );
        let noise = 1e-3 * LANDING * self.gauge.unit();
        blocks.iter().any(|block| {
            block.heights[0] < heights[1]
                && block.heights[1] > heights[0]
                && block.gap_to(&column, noise).0 <= noise
        })
    }

    /// The ground over a `point`.
    pub fn floors_at(&self, point: DVec2) -> Floors {
        let (unit, blocks) = (self.gauge.unit(), self.blocks_near(point, 0.0));
        let tops = blocks
            .iter()
            .filter_map(|block| block.top_at(point, unit))
            .filter(|top| self.is_gentle(top.1));
        let mut heights: SmallVec<[_; 4]> =
            tops.map(|top| top.0).chain(self.gauge.floor()).collect();
        heights.sort_unstable_by(f64::total_cmp);
        heights.dedup_by(|high, low| *high - *low < ASIDE[0] * unit);
        heights.retain(|&mut height| {
            !self.is_blocked(
                &blocks,
                point,
                [
                    height + 2.0 * ASIDE[0] * unit,
                    height + self.gauge.headroom() - ASIDE[0] * unit,
                ],
                0.0,
            )
        });
        Floors(heights)
    }

    /// Whether a craft on the storey of some `level` can cross a line at a `point`. `left` is the unit vector across that line. The
    /// answer is the same for all the levels between the two that are passed to `narrow`.
    pub fn crossing(
        &self,
        point: DVec2,
        left: DVec2,
        level: f64,
        narrow: &mut dyn FnMut([f64; 2]),
    ) -> Crossing {
        let (unit, step) = (self.gauge.unit(), self.gauge.step());
        let blocks = self.blocks_near(point, ASIDE[0] * unit);
        let is_open = |[one, other]: [f64; 2]| {
            let room = [
                one.max(other) + step,
                one.min(other) + self.gauge.headroom() - 2.0 * ASIDE[0] * unit,
            ];
            (one - other).abs() <= step && !self.is_blocked(&blocks, point, room, ASIDE[0] * unit)
        };
        for aside in ASIDE {
            let floors = [left, -left].map(|way| self.floors_at(point + way * (aside * unit)));
            let chosen = floors.each_ref().map(|floors| floors.nearest(level));
            chosen.iter().for_each(|(_, levels)| narrow(*levels));
            let chosen = chosen.map(|(height, _)| height);
            if let [Some(one), Some(other)] = chosen
                && is_open([one, other])
            {
                return Crossing::Open;
            }
            let goes_on = [0, 1].map(|side| {
                chosen[side].filter(|&own| {
                    floors[1 - side]
                        .0
                        .iter()
                        .any(|&other| is_open([own, other]))
                })
            });
            // A crack is worth looking across only if nothing stands in it.
            if goes_on != [None; 2] || chosen.iter().flatten().any(|&own| !is_open([own; 2])) {
                return Crossing::Shut(goes_on.map(|height| Some(self.gauge.level_of(height?))));
            }
        }
        Crossing::Shut([None; 2])
    }
}
