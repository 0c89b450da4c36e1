//! Solves a circle in straight flight through an axis-aligned tile map, by walking the map's columns. Borderline cases are left
//! to the general solver.

use bevy_math::{DVec2, IVec2};
use smallvec::SmallVec;

use super::convex::NOISE;
use super::passage::doubt;
use super::steady::{ROUND, SHALLOWEST};
use super::whole::CLEAR_OF_NOISE;
use crate::geometry::{Approach, Impact, PredictionVector, WideVector};
use crate::shape::Grid;
use crate::solve::collider::Collider;
use crate::solve::outcome::Outcome;

/// For a walk of more columns than this, the general solver's tree is quicker.
const MOST_COLUMNS: usize = 128;
/// For a radius of more cells than this, the tree is quicker too.
const WIDEST: f64 = 3.0;

/// The circle's contact with one solid cell. The entry and the exit are distances along the circle's line.
#[derive(Clone, Copy)]
struct CellPassage {
    entry: f64,
    exit: f64,
    /// The cell's centre, relative to where the circle starts.
    centre: DVec2,
}

/// The circle's line through the map, with the circle's starting point as the origin.
struct Walk {
    heading: DVec2,
    /// Half the size of a cell.
    half: DVec2,
    /// The circle's radius plus the map's rounding.
    radius: f64,
    /// Lengths that differ by less than this may be equal.
    blur: f64,
}

/// What happens within `horizon` seconds to a circle and a tile map, in either order. Near misses are not sought. Returns `None`
/// if the bodies are of other kinds, if they overlap now, or if the case is borderline.
#[inline(always)]
pub(crate) fn foresee_cells<V: PredictionVector>(
    [a, b]: [Collider<V>; 2],
    horizon: f32,
) -> Option<Outcome<V>> {
    match (a.shape, b.shape) {
        (Some(map), None) if V::AXES == 2 => foresee(map.grid()?, [a, b], 1.0, horizon.into()),
        (None, Some(map)) if V::AXES == 2 => foresee(map.grid()?, [b, a], -1.0, horizon.into()),
        _ => None,
    }
}

/// `sign` is 1 if the reported normal should point from the map to the circle, and -1 for the reverse.
fn foresee<V: PredictionVector>(
    mut grid: Grid,
    [map, circle]: [Collider<V>; 2],
    sign: f64,
    horizon: f64,
) -> Option<Outcome<V>> {
    let flat = |vector: V| vector.to_world().truncate().as_dvec2();
    let start = flat(circle.ball.position) - flat(map.ball.position) - grid.origin;
    let velocity = flat(circle.ball.velocity) - flat(map.ball.velocity);
    let speed = velocity.length();
    let walk = Walk {
        heading: velocity / speed,
        half: grid.cell_size / 2.0,
        radius: f64::from(circle.ball.radius) + grid.radius,
        blur: CLEAR_OF_NOISE * NOISE * (start.abs().element_sum() + f64::from(map.ball.radius)),
    };
    if speed == 0.0 || walk.radius > WIDEST * grid.cell_size.min_element() {
        return None;
    }
    let (limit, mut passages) = (horizon * speed, SmallVec::new());
    walk.gather(&mut grid, start, limit, &mut passages)?;
    passages.sort_unstable_by(|one, other| one.entry.total_cmp(&other.entry));
    let Some(&first) = passages.first() else {
        return Some(Outcome::Clear);
    };

    let (at, slack) = (walk.heading * first.entry, doubt(walk.blur, first.entry));
    let normal =
        (at - at.clamp(first.centre - walk.half, first.centre + walk.half)).normalize_or_zero();
    let closing = -normal.dot(walk.heading);
    if first.entry <= slack
        || first.entry >= limit - slack
        || closing < SHALLOWEST
        || walk.radius < ROUND * slack
    {
        return (first.entry > limit + slack).then_some(Outcome::Clear);
    }
    let (mut exit, mut nearest) = (first.exit, (f64::INFINITY, 0.0));
    for passage in &passages {
        if passage.entry <= exit + walk.blur {
            exit = exit.max(passage.exit);
            // Once the circle's centre has been inside a cell, no greater depth is sought.
            if nearest.0 >= 0.0 {
                let here = walk.nearest(passage.centre);
                nearest = if here.0 < nearest.0 - walk.blur {
                    here
                } else {
                    nearest
                };
            }
        }
    }
    let (time, narrow) = (first.entry / speed, |vector: DVec2| {
        V::narrow(V::Wide::from_3d(vector.extend(0.0)))
    });
    let point = flat(circle.ball.position) + flat(circle.ball.velocity) * time
        - normal * f64::from(circle.ball.radius);
    Some(Outcome::Hit(
        Impact::new(
            time as f32,
            (exit / speed) as f32,
            narrow(point),
            narrow(normal * sign + 0.0),
            (closing * speed) as f32,
        ),
        Approach::new(
            (nearest.1 / speed) as f32,
            nearest.0.max(0.0) as f32,
            (nearest.0 - walk.radius) as f32,
        ),
    ))
}

impl Walk {
    /// Adds to `passages` the first passage within the distance `limit`, and all that follow it with no break. It may add others
    /// too. Returns `None` if the walk is too long or meets a graze.
    #[inline(always)]
    fn gather(
        &self,
        grid: &mut Grid,
        start: DVec2,
        mut limit: f64,
        passages: &mut SmallVec<[CellPassage; 24]>,
    ) -> Option<()> {
        // The walk steps along the axis on which the circle crosses more cells. `arrange` makes that the x axis.
        let is_upward = (self.heading.y * self.half.x).abs() > (self.heading.x * self.half.y).abs();
        let arrange = |vector: DVec2| {
            if is_upward {
                DVec2::new(vector.y, vector.x)
            } else {
                vector
            }
        };
        let (from, heading, size) = (
            arrange(start),
            arrange(self.heading),
            arrange(grid.cell_size),
        );
        let (way, pace, rows_per_length) = (
            1.0_f64.copysign(heading.x),
            heading.x.recip(),
            size.y.recip(),
        );
        let reach = self.radius + doubt(self.blur, MOST_COLUMNS as f64 * size.element_sum());
        // Far from the origin, or with very long thin cells, the rounding error spans whole rows, and a column could have any
        // number of rows to test.
        if reach - self.radius >= size.min_element() / 2.0 {
            return None;
        }
        let (mut column, stay) = (
            floor((from.x - way * reach) / size.x),
            (size.x / 2.0 + reach) * pace.abs(),
        );
        for _ in 0..MOST_COLUMNS {
            let middle = ((f64::from(column) + 0.5) * size.x - from.x) * pace;
            if middle - stay > limit {
                return Some(());
            }
            let (height, spread) = (from.y + heading.y * middle, heading.y.abs() * stay + reach);
            for row in floor((height - spread) * rows_per_length)
                ..floor((height + spread) * rows_per_length) + 1
            {
                let cell = if is_upward {
                    IVec2::new(row, column)
                } else {
                    IVec2::new(column, row)
                };
                if grid.is_solid(cell)
                    && let Some(passage) =
                        self.passage((cell.as_dvec2() + 0.5) * grid.cell_size - start)?
                    && passage.exit >= -self.blur
                {
                    limit = if passages.is_empty() {
                        passage.exit
                    } else {
                        limit.max(passage.exit)
                    };
                    passages.push(passage);
                }
            }
            column += way as i32;
        }
        None
    }

    /// The circle's contact with the cell at `centre`. Returns `Some(None)` for a clear miss, and `None` for a graze.
    #[inline(always)]
    fn passage(&self, centre: DVec2) -> Option<Option<CellPassage>> {
        let (miss, slack) = (
            self.miss(centre) - self.radius,
            doubt(self.blur, centre.dot(self.heading)),
        );
        if miss >= -slack {
            return (miss > slack).then_some(None);
        }
        let [entry, exit] = self.padded_span(centre, self.radius);
        Some(Some(CellPassage {
            entry: self.rounded(centre, entry, -1.0),
            exit: self.rounded(centre, exit, 1.0),
            centre,
        }))
    }

    /// How far the line passes outside the cell at `centre`, measured across the line. It is negative if the line crosses the
    /// cell.
    #[inline(always)]
    fn miss(&self, centre: DVec2) -> f64 {
        self.heading.perp_dot(centre).abs() - self.heading.perp().abs().dot(self.half)
    }

    /// Where the line enters and leaves a cell whose sides are moved out by `pad`.
    #[inline(always)]
    fn padded_span(&self, centre: DVec2, pad: f64) -> [f64; 2] {
        let (toward, pace) = (
            (self.half + pad).copysign(self.heading),
            self.heading.recip(),
        );
        [
            ((centre - toward) * pace).max_element(),
            ((centre + toward) * pace).min_element(),
        ]
    }

    /// Corrects one end of a [`padded_span`](Self::padded_span) for the rounded corners of the padded cell. `side` is −1 for the
    /// entry and 1 for the exit.
    #[inline(always)]
    fn rounded(&self, centre: DVec2, along: f64, side: f64) -> f64 {
        let point = self.heading * along - centre;
        let corner = centre + self.half.copysign(point);
        let room = self.radius * self.radius - self.heading.perp_dot(corner).powi(2);
        let on_circle = corner.dot(self.heading) + side * room.abs().sqrt();
        core::hint::select_unpredictable(point.abs().cmpgt(self.half).all(), on_circle, along)
    }

    /// The line's least distance from a cell, and how far along the line that is. If the line crosses the cell, the distance is
    /// minus the depth halfway through.
    fn nearest(&self, centre: DVec2) -> (f64, f64) {
        let miss = self.miss(centre);
        if miss < -self.blur {
            let [entry, exit] = self.padded_span(centre, 0.0);
            let middle = entry.midpoint(exit);
            return (
                ((self.heading * middle - centre).abs() - self.half).max_element(),
                middle,
            );
        }
        // If the line is parallel to a face, the slight tilt picks the face's first corner.
        let toward_line =
            self.heading.perp() * -self.heading.perp_dot(centre).signum() - self.heading * 1e-12;
        (
            miss.max(0.0),
            (centre + self.half.copysign(toward_line)).dot(self.heading),
        )
    }
}

/// Rounds down without `f64::floor`, which is a library call on some processors. The result is clamped to half the range of an
/// `i32`, so that adding to it cannot overflow.
#[inline(always)]
fn floor(value: f64) -> i32 {
    let whole = (value as i32).clamp(i32::MIN / 2, i32::MAX / 2);
    whole - i32::from(f64::from(whole) > value)
}
