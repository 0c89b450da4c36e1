//! Finds the blocked headings by trying them, which works for any path and any shape.
//!
//! The circle is cut into sectors. A sector is halved while one of its edges is blocked and the other is clear, or while a body
//! or an opening could hide between them.

use core::f64::consts::TAU;

use bevy_math::{DVec2, Vec2};

use super::blocking::{Blocker, find_blocker, is_buried};
use crate::solve::Budget;
use crate::world::pairs;
use crate::world::queries::{Answer, Trial};

/// The circle starts as this many sectors.
const SECTORS: u32 = 32;
/// The edge of an arc is found to this share of a turn, which is a tenth of a degree.
const FINEST: f64 = 1.0 / 4096.0;
/// No opening is sought between two blocked headings that are within this share of a turn.
const FINEST_SEARCH: f64 = 1.0 / 512.0;
/// After this many headings, a sector that is still in doubt counts as blocked. An ordinary scene takes a few hundred.
const MOST_TRIES: u32 = 8192;
/// An opening through one body of many pieces is found if it leaves this share of the craft's radius to spare.
const LEAST_SPARE: f64 = 1.0 / 8.0;
/// Two headings that hit one convex body have no opening between them if they are within this share of a turn...
const WIDEST_ARC: f64 = 1.0 / 64.0;
/// ...and their times of impact are within this share of each other.
const ALIKE: f32 = 0.05;
/// Two paths are compared at these shares of the horizon.
const TIMES: [f32; 5] = [0.0625, 0.125, 0.25, 0.5, 1.0];
/// Paths cannot be told apart in this first share of the horizon.
const FIRST_MOMENT: f32 = 1.0 / 4096.0;

/// A heading that has been tried.
#[derive(Clone, Copy)]
struct Tried {
    /// The heading, as a share of a full turn.
    turns: f64,
    blocker: Option<Blocker>,
    /// Where the craft gets to, at each of the [`TIMES`].
    points: [DVec2; TIMES.len()],
    /// The widest sector, in turns, for which [`Fan::has_room`] has passed this heading.
    clear_for: f64,
}

/// The search through all headings at one speed.
struct Fan<'a, 'b> {
    trial: &'a mut Trial<'b, Vec2>,
    speed: f32,
    horizon: f32,
    tries: u32,
    ranges: Vec<[f64; 2]>,
}

/// Ranges of angles that hold every heading at which the `trial` is blocked at this `speed`.
pub(super) fn blocked_ranges(trial: &mut Trial<Vec2>, speed: f32) -> Answer<Vec<[f64; 2]>> {
    let horizon = trial
        .scene
        .bodies
        .settings
        .on_curves(trial.body().horizon)
        .max(trial.scene.bodies.longest_horizon());
    let mut fan = Fan {
        trial,
        speed,
        horizon,
        tries: 0,
        ranges: Vec::new(),
    };
    let mut from = fan.try_heading(0.0, None)?;
    for sector in 1..=SECTORS {
        let mut to = fan.try_heading(f64::from(sector) / f64::from(SECTORS), from.blocker)?;
        fan.halve(&mut from, &mut to)?;
        from = to;
    }
    Ok(fan.ranges)
}

impl Fan<'_, '_> {
    fn velocity(&self, turns: f64) -> Vec2 {
        let (y, x) = libm::sincos(TAU * turns.fract());
        (DVec2::new(x, y) * f64::from(self.speed)).as_vec2()
    }

    /// The `likely` blocker is tried first.
    fn try_heading(&mut self, turns: f64, likely: Option<Blocker>) -> Answer<Tried> {
        self.tries += 1;
        let velocity = self.velocity(turns);
        let blocker = find_blocker(self.trial, (velocity, 0.0), likely)?;
        let path = self.trial.body().first_path();
        let time = |share: f32| f64::from(self.horizon * share).min(path.known_until());
        let points = TIMES.map(|share| path.state(time(share)).position);
        Ok(Tried {
            turns,
            blocker,
            points,
            clear_for: 0.0,
        })
    }

    /// Adds the blocked ranges of the sector between two headings, and halves the sector as often as that needs.
    fn halve(&mut self, from: &mut Tried, to: &mut Tried) -> Answer<()> {
        let (width, middle) = (to.turns - from.turns, from.turns.midpoint(to.turns));
        let is_settled = match (from.blocker, to.blocker) {
            (Some(_), None) | (None, Some(_)) => false,
            (Some(one), Some(other)) => {
                let spare = LEAST_SPARE * f64::from(self.trial.body().ball.radius);
                let (sooner, later) = (one.time.min(other.time), one.time.max(other.time));
                let apart = TAU * width * f64::from(self.speed * later);
                // One convex body has no opening, unless it is hit in two different ways, as by a low throw and a high one.
                let is_one_arc =
                    one.is_convex && later - sooner <= ALIKE * later && width <= WIDEST_ARC;
                width <= FINEST_SEARCH || (one.slot == other.slot && (is_one_arc || apart <= spare))
            }
            (None, None) => {
                let apart = |index: usize| from.points[index].distance(to.points[index]) as f32;
                let apart = core::array::from_fn(apart);
                self.has_room(from, width, apart)? && self.has_room(to, width, apart)?
            }
        };
        if !is_settled && width > FINEST && self.tries < MOST_TRIES {
            let middle = &mut self.try_heading(middle, from.blocker.or(to.blocker))?;
            self.halve(from, middle)?;
            return self.halve(middle, to);
        }
        if !is_settled || from.blocker.or(to.blocker).is_some() {
            self.ranges.push([from.turns * TAU, to.turns * TAU]);
        }
        Ok(())
    }

    /// Whether the clear path at one `edge` of a sector keeps so far from every body that no path in its half of the sector hits one.
    /// The sector's `width` is in turns, and the paths at its edges draw this far `apart`.
    fn has_room(
        &mut self,
        edge: &mut Tried,
        width: f64,
        apart: [f32; TIMES.len()],
    ) -> Answer<bool> {
        if width <= edge.clear_for {
            return Ok(true);
        }
        let (mut budget, mut is_found) = (Budget::for_question(), false);
        let (angle, longest) = ((TAU * width) as f32, self.horizon);
        let apart_by = |time: f32| {
            let index = TIMES.partition_point(|share| share * longest < time);
            let widest = apart.iter().take(index + 1).copied().fold(0.0, f32::max);
            widest * (time / (TIMES[0] * longest)).min(1.0)
        };
        // If two paths each keep this far from a body, the body cannot lie between them, by Pythagoras. `roundness` is the sum of
        // the two radii, where a shape counts as zero. The last term allows for paths inside the sector that bulge outward.
        let room = |time: f32, roundness: f32| {
            let apart = apart_by(time);
            libm::hypotf(roundness, 0.6 * apart) - roundness + apart * angle / 4.0
        };
        self.trial
            .redirect(self.velocity(edge.turns), room(longest, 0.0));
        self.trial.each_pair(0.0, &mut |[own, other], horizon| {
            let [ours, theirs] = [own, other].map(|it| it.shape.map_or(it.ball.radius, |_| 0.0));
            let mut touch = |span @ [_, until]: [f32; 2]| {
                own.widened(room(until, ours + theirs), |own| {
                    pairs::first_touch([own, other], span, &mut budget)
                })
            };
            let mut from = FIRST_MOMENT * longest.min(horizon);
            let mut is_leaving = true;
            // The paths start close together, so an early window of time needs less room than the whole.
            while !is_found
                && from < horizon
                && let Some(near) = touch([from, horizon])?
            {
                let until = (2.0 * near).min(horizon);
                let time = touch([near, until])?;
                is_leaving &= time == Some(from);
                if is_leaving && is_buried(own, pairs::gap([own, other])) {
                    break;
                }
                // No halving would get the path clear of a body that it touches from start to end.
                is_found = match is_leaving {
                    true => until == horizon && width > FINEST_SEARCH,
                    false => time.is_some(),
                };
                from = until;
            }
            Ok(())
        })?;
        if !is_found {
            edge.clear_for = width;
        }
        Ok(!is_found)
    }
}
