//! Keeps the barriers of the ground in square tiles, which are traced when a craft or a route first needs them. A tile depends only on
//! the walls, so keeping it changes no answer.

use bevy_math::DVec2;
use bevy_platform::collections::HashMap;

use super::stature::Gauge;
use super::survey::{Block, Survey};
use super::tracing::{barriers, is_slanted};
use crate::avoidance::steering::routes::{Barrier, Barriers, Square, WallsOf, nearest_on};
use crate::geometry::PredictionVector;

/// The side of a tile, in units. The windows of maps are made of whole tiles.
const SIDE: f64 = 16.0;
/// A window is not mapped if more tiles than this have anything in them. They would take about a second.
const MOST_IN_WINDOW: usize = 4096;
/// If there are more tiles than this, all are dropped.
const MOST_KEPT: usize = 65_536;
/// A craft looks along a line for at most this many tiles.
const SIGHT: f64 = 4.0;

/// A kind of craft, and the level of its storey.
pub(super) type Storey = (Gauge, f64);

/// Each tile's barriers, for each range of levels.
#[derive(Default)]
pub(super) struct Tiles(HashMap<(Gauge, [i64; 2]), Vec<Barriers>>);

fn square_of(gauge: Gauge, [x, y]: [i64; 2]) -> Square {
    let side = SIDE * gauge.unit();
    Square {
        centre: (DVec2::new(x as f64, y as f64) + 0.5) * side,
        half: side / 2.0,
    }
}

fn tile_of(gauge: Gauge, point: DVec2) -> [i64; 2] {
    (point / (SIDE * gauge.unit())).floor().as_i64vec2().into()
}

impl Tiles {
    /// Drops the tiles that have `changed`.
    pub fn forget(&mut self, changed: impl Fn(Square) -> bool) {
        self.0
            .retain(|&(gauge, tile), _| !changed(square_of(gauge, tile).widened(gauge.unit())));
    }

    fn get<V: PredictionVector>(
        &mut self,
        walls: WallsOf<V>,
        (gauge, level): Storey,
        tile: [i64; 2],
    ) -> &Barriers {
        if self.0.len() > MOST_KEPT {
            self.0.clear();
        }
        let all = self.0.entry((gauge, tile)).or_default();
        let index = all
            .iter()
            .position(|it| it.levels[0] <= level && level <= it.levels[1])
            .unwrap_or_else(|| {
                let square = square_of(gauge, tile);
                all.push(barriers(&Survey::new(walls, gauge, square), square, level));
                all.len() - 1
            });
        &all[index]
    }

    /// Gives `visit` the barriers that may be in the rectangle between two corners, apart from those that lead a craft at this
    /// `position` on to another storey.
    pub fn each_near<V: PredictionVector>(
        &mut self,
        walls: WallsOf<V>,
        storey: Storey,
        position: DVec2,
        corners: [DVec2; 2],
        mut visit: impl FnMut([DVec2; 2]),
    ) {
        let sight = SIGHT * SIDE * storey.0.unit();
        let [low, high] = corners
            .map(|corner| tile_of(storey.0, corner.max(position - sight).min(position + sight)));
        for tile in (low[1]..=high[1]).flat_map(|y| (low[0]..=high[0]).map(move |x| [x, y])) {
            for &Barrier {
                ends: ends @ [from, to],
                leads_to,
            } in &self.get(walls, storey, tile).all
            {
                let is_near =
                    from.min(to).cmple(corners[1]).all() && from.max(to).cmpge(corners[0]).all();
                if is_near && !(leads_to.is_some() && (to - from).perp_dot(position - from) > 0.0) {
                    visit(ends);
                }
            }
        }
    }

    /// The share of an offset that a disc of this `radius` can go from a start, before it meets a barrier that is in sight.
    pub fn clear_share<V: PredictionVector>(
        &mut self,
        walls: WallsOf<V>,
        storey: Storey,
        [start, offset]: [DVec2; 2],
        radius: f64,
    ) -> f64 {
        let (end, mut least) = (start + offset, 1.0_f64);
        self.each_near(
            walls,
            storey,
            start,
            [start.min(end) - radius, start.max(end) + radius],
            |ends| {
                // The gap to a segment is convex along a line, so Newton's method comes up to the first touch from before it.
                let mut share = 0.0;
                while share < least {
                    let toward = nearest_on(ends.map(|end| end - start - offset * share));
                    let (gap, closing) = (
                        toward.length() - radius,
                        toward.normalize_or_zero().dot(offset),
                    );
                    if closing <= 0.0 {
                        break;
                    } else if gap < 1e-3 * radius {
                        least = share;
                    }
                    share += gap.max(0.0) / closing;
                }
            },
        );
        least
    }

    /// The barriers in a `window`, unless too many of its tiles have anything in them.
    pub fn barriers_in<V: PredictionVector>(
        &mut self,
        walls: WallsOf<V>,
        storey @ (gauge, _): Storey,
        window: Square,
    ) -> Option<Barriers> {
        let (mut squares, mut tiles, mut found) = (vec![window], Vec::new(), Barriers::default());
        while let Some(square) = squares.pop() {
            if is_bare(walls, gauge, square) {
                continue;
            } else if square.half > SIDE * gauge.unit() / 2.0 {
                squares.extend(square.corners().map(|corner| Square {
                    centre: corner.midpoint(square.centre),
                    half: square.half / 2.0,
                }));
            } else if tiles.len() < MOST_IN_WINDOW {
                tiles.push(tile_of(gauge, square.centre));
            } else {
                return None;
            }
        }
        for tile in tiles {
            let own = self.get(walls, storey, tile);
            found.all.extend(&own.all);
            found.narrow(own.levels);
        }
        Some(found)
    }
}

/// Whether a `square` surely has no barrier, since no piece ends in it, and no slanted piece can meet another there.
fn is_bare<V: PredictionVector>(walls: WallsOf<V>, gauge: Gauge, square: Square) -> bool {
    let (square, mut count, mut has_slant) = (
        square.widened(gauge.unit()),
        usize::from(gauge.floor().is_some()),
        false,
    );
    let mut look_at = |piece| {
        let block = Block::new(piece, square);
        if block.footprint.overlaps(square) {
            (count, has_slant) = (count + 1, has_slant || is_slanted(&block, gauge.unit()));
            if !block.footprint.covers(square) || (has_slant && count > 1) {
                return Err(());
            }
        }
        Ok(())
    };
    walls.each_piece(square, &mut look_at).is_ok()
}
