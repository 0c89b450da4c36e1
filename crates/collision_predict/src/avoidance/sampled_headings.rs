//! The blocked headings by trying them, which serves any path and any shape.
//!
//! The circle is cut into sectors. A sector is halved while its two edges differ, or while something could hide between them.

use core::f64::consts::TAU;

use bevy_ecs::entity::Entity;
use bevy_math::{DVec2, Vec2};

use crate::forecast::{Blocker, ForecastError, Trial};
use crate::narrow_phase::{self, Budget};

/// The circle starts as this many sectors.
const SECTORS: u32 = 32;
/// The edge of an arc is found to this share of a turn, which is a tenth of a degree.
const FINEST: f64 = 1.0 / 4096.0;
/// A sector with like edges is halved beyond this share of a turn only to find a body that would fit between them.
const FINEST_SEARCH: f64 = 1.0 / 512.0;
/// After this many headings, a sector that is still in doubt counts as blocked. An ordinary scene takes a few hundred.
const MOST_TRIES: u32 = 8192;
/// Through one body of many pieces, a way is found if it has this share of the craft's radius to spare.
const LEAST_SPARE: f64 = 1.0 / 8.0;
/// Two headings that hit one convex body have no way between them if they are within this share of a turn, and their times of
/// impact within this share of each other.
const WIDEST_ARC: f64 = 1.0 / 64.0;
const ALIKE: f32 = 0.05;
/// Two paths are compared at these shares of the horizon.
const TIMES: [f32; 5] = [0.0625, 0.125, 0.25, 0.5, 1.0];

/// A heading that has been tried.
#[derive(Clone, Copy)]
struct Tried {
    turns: f64,
    blocker: Option<Blocker>,
    /// Where the craft gets to, at each of the [`TIMES`].
    points: [DVec2; TIMES.len()],
}

struct Fan<'a, 'b> {
    trial: &'a mut Trial<'b, Vec2>,
    speed: f32,
    horizon: f32,
    tries: u32,
    ranges: Vec<[f64; 2]>,
}

/// Ranges of angles that hold every heading at which the `trial` is blocked at this `speed`.
pub(super) fn blocked_ranges(
    trial: &mut Trial<Vec2>,
    speed: f32,
) -> Result<Vec<[f64; 2]>, ForecastError> {
    let horizon = trial
        .scene
        .settings
        .on_curves(trial.body().horizon)
        .max(trial.scene.bodies.reach());
    let mut fan = Fan {
        trial,
        speed,
        horizon,
        tries: 0,
        ranges: Vec::new(),
    };
    let mut from = fan.try_heading(0.0)?;
    for sector in 1..=SECTORS {
        let to = fan.try_heading(f64::from(sector) / f64::from(SECTORS))?;
        fan.halve(core::mem::replace(&mut from, to), to)?;
    }
    Ok(fan.ranges)
}

impl Fan<'_, '_> {
    fn velocity(&self, turns: f64) -> Vec2 {
        let (y, x) = libm::sincos(TAU * turns.fract());
        (DVec2::new(x, y) * f64::from(self.speed)).as_vec2()
    }

    fn try_heading(&mut self, turns: f64) -> Result<Tried, ForecastError> {
        self.tries += 1;
        let blocker = self.trial.blocker(self.velocity(turns), 0.0)?;
        let path = self.trial.body().first_path();
        let time = |share: f32| f64::from(self.horizon * share).min(path.known_until());
        let points = TIMES.map(|share| path.state(time(share)).position);
        Ok(Tried {
            turns,
            blocker,
            points,
        })
    }

    fn halve(&mut self, from: Tried, to: Tried) -> Result<(), ForecastError> {
        let (width, middle) = (to.turns - from.turns, from.turns.midpoint(to.turns));
        let is_settled = match (from.blocker, to.blocker) {
            (Some(_), None) | (None, Some(_)) => width <= FINEST,
            (Some(one), Some(other)) => {
                let spare = LEAST_SPARE * f64::from(self.trial.body().ball.radius);
                let (sooner, later) = (one.rank.0.min(other.rank.0), one.rank.0.max(other.rank.0));
                let apart = TAU * width * f64::from(self.speed * later);
                // No way leads through one convex body, unless it is met in two ways, as by a low throw and a high one.
                let is_one_arc =
                    one.is_convex && later - sooner <= ALIKE * later && width <= WIDEST_ARC;
                width <= FINEST_SEARCH
                    || (one.entity == other.entity && (is_one_arc || apart <= spare))
            }
            (None, None) => {
                let apart = |index: usize| from.points[index].distance(to.points[index]) as f32;
                !self.may_hide_any(middle, core::array::from_fn(apart), width <= FINEST_SEARCH)?
            }
        };
        if !is_settled && self.tries < MOST_TRIES {
            let middle = self.try_heading(middle)?;
            self.halve(from, middle)?;
            return self.halve(middle, to);
        }
        if !is_settled || from.blocker.or(to.blocker).is_some() {
            self.ranges.push([from.turns * TAU, to.turns * TAU]);
        }
        Ok(())
    }

    /// Whether anything may lie between two paths that are clear, and that draw this far `apart` round a `middle` heading.
    /// Even a large body may, if it crosses there for only a moment. Once the sector `is_narrow`, only what would fit counts.
    fn may_hide_any(
        &mut self,
        middle: f64,
        apart: [f32; TIMES.len()],
        is_narrow: bool,
    ) -> Result<bool, ForecastError> {
        let (settings, mut budget, mut is_found) =
            (&self.trial.scene.settings, Budget::default(), false);
        // A path may stray a little beyond the two beside it.
        let room = |until: usize| 0.6 * apart[..=until].iter().copied().fold(0.0, f32::max);
        let (last, times) = (TIMES.len() - 1, TIMES.map(|share| share * self.horizon));
        self.trial.redirect(self.velocity(middle), room(last));
        self.trial.pairs(0.0, |[own, other], horizon, stops| {
            let horizon = stops.lasts_until(other, Entity::PLACEHOLDER, horizon);
            let mut touch = |window: usize, span: [f32; 2]| {
                own.widened(room(window), |own| {
                    narrow_phase::first_touch([own, other], span, settings, &mut budget)
                })
            };
            let thickness = [own, other].map(|it| it.shape.map_or(it.ball.radius, |_| 0.0));
            let mut from = 0.0;
            // Each window of time has its own room, since the paths start close together.
            while !is_found
                && from < horizon
                && let Some(near) = touch(last, [from, horizon])?
            {
                let window = times.iter().position(|&end| near < end).unwrap_or(last);
                from = if window == last {
                    horizon
                } else {
                    times[window].min(horizon)
                };
                if is_narrow && room(window) <= thickness[0] + thickness[1] {
                    continue;
                }
                match touch(window, [near, from])? {
                    // No halving would get it clear of what it starts beside.
                    Some(0.0) if is_narrow => break,
                    touch => is_found = touch.is_some(),
                }
            }
            Ok(())
        })?;
        Ok(is_found)
    }
}
