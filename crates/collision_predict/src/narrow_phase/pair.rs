//! The questions that can be asked about one pair of bodies. Every test of the future goes through here.

use core::f64::consts::TAU;

use super::curved::CurvedPair;
use super::outcome::Outcome;
use super::shaped::{ShapedBodies, foresee_boxes, foresee_cells};
use super::sweep::CutShort;
use crate::bodies::{BodyRecord, BodyView};
use crate::geometry::{Approach, Encounter, Impact, PredictionVector, dot};
use crate::motion::Spin;
use crate::settings::{CheckedSettings, FOR_EVER};

/// One pair is cut short after this many spans, which take some 20 ms. An orbit takes about a hundred.
const MOST_WORK: usize = 300_000;
/// Many pairs may take this many each on average, and this many besides.
const WORK_PER_PAIR: usize = 256;
const SPARE_WORK: usize = 10 * MOST_WORK;
/// An endless horizon follows a spin for at least this many turns, and for up to this many while something drifts past it.
const TURNS: [f64; 2] = [3.0, 300.0];

/// The work that is left for testing curves, in a tick or a question.
pub(crate) struct Budget {
    left: usize,
    /// Whether any test ran out. A contact stands even so, but its exit and its approach may be wrong.
    pub has_run_out: bool,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            left: SPARE_WORK,
            has_run_out: false,
        }
    }
}

impl Budget {
    /// Runs the `test` of one pair, which is cut short after about this many `spans`. Also returns how many it took.
    pub fn metered<T>(spans: usize, test: impl FnOnce(&mut Self) -> T) -> (T, usize) {
        let mut budget = Self {
            left: spans,
            has_run_out: false,
        };
        (
            test(&mut budget),
            (spans + WORK_PER_PAIR).saturating_sub(budget.left),
        )
    }

    #[inline(always)]
    pub(super) fn spend<T>(&mut self, test: impl FnOnce(&mut usize) -> T) -> T {
        self.left += WORK_PER_PAIR;
        let allowed = self.left.min(MOST_WORK);
        let mut left = allowed;
        let answer = test(&mut left);
        self.left -= allowed - left;
        self.has_run_out |= left == 0;
        answer
    }
}

/// How far a pair with this `horizon` is followed, and whether either is on a curve or turns.
#[inline(always)]
pub(crate) fn followed<V: PredictionVector>(
    a: BodyView<V>,
    b: BodyView<V>,
    horizon: f32,
) -> (f32, bool) {
    let (mut horizon, is_curved) = (a.finite_with(b, horizon), a.is_bent() || b.is_bent());
    if is_curved && horizon == FOR_EVER {
        horizon = until_spins_repeat([a, b]);
    }
    (a.lasts_until(b.lasts_until(horizon)), is_curved)
}

/// The same for velocity obstacles, which grow coarser the further they look. They stop short of an endless horizon.
pub(super) fn followed_closely<V: PredictionVector>(
    [a, b]: [BodyView<V>; 2],
    horizon: f32,
    settings: &CheckedSettings,
) -> (f32, bool) {
    let is_endless = (a.is_bent() || b.is_bent()) && horizon >= FOR_EVER;
    followed(
        a,
        b,
        if is_endless {
            settings.on_curves(f32::INFINITY)
        } else {
            horizon
        },
    )
}

/// How far an endless horizon follows two paths with closed forms. A spin goes on for ever, so it is followed for some turns
/// from when it first brings the two near.
#[cold]
fn until_spins_repeat<V: PredictionVector>([a, b]: [BodyView<V>; 2]) -> f32 {
    let spins = || a.spins().chain(b.spins());
    let Some(slowest) = spins().map(Spin::slowest_rate).reduce(f64::min) else {
        return FOR_EVER;
    };
    let (settings, budget) = (&CheckedSettings::default(), &mut Budget::default());
    let mut near = |pair: [BodyView<V>; 2]| -> Result<[f32; 2], CutShort> {
        Ok(match impact(pair, FOR_EVER, settings, budget)? {
            Some((contact, _)) => [contact.time, contact.exit_time],
            None => [approach(pair, FOR_EVER, budget)?.time; 2],
        })
    };
    let Ok([from, until]) = a.swept(|a| b.swept(|b| near([a, b]))) else {
        return FOR_EVER;
    };
    let turns = |count: f64, rate: f64| (count * TAU / rate) as f32;
    let least = from + turns(TURNS[0], slowest).max(settings.on_curves(f32::INFINITY));
    let passing = until.min(from + turns(TURNS[1], spins().map(Spin::rate).fold(0.0, f64::max)));
    let finite = [
        a.horizon,
        b.horizon,
        if until.is_finite() { passing } else { 0.0 },
    ];
    finite
        .into_iter()
        .filter(|horizon| horizon.is_finite())
        .fold(least.min(FOR_EVER), f32::max)
}

/// Whether they are followed for longer than either's path is known.
pub(crate) fn is_beyond_known<V: PredictionVector>([a, b]: [BodyView<V>; 2], horizon: f32) -> bool {
    let horizon = f64::from(followed(a, b, horizon).0);
    [a, b]
        .iter()
        .any(|body| body.path(0.0).known_until() < horizon)
}

/// What comes of them within `horizon` seconds, which must be zero or more. A negative `margin` is none.
#[inline]
pub(crate) fn foresee<V: PredictionVector>(
    [a, b]: [BodyView<V>; 2],
    horizon: f32,
    margin: f32,
    settings: &CheckedSettings,
    budget: &mut Budget,
) -> Result<Outcome<V>, CutShort> {
    match followed(a, b, horizon) {
        (horizon, false)
            if margin < 0.0
                && let Some(outcome) = short_cut([a, b], horizon) =>
        {
            Ok(outcome)
        }
        followed if a.shape.or(b.shape).is_some() => budget.spend(|work| {
            ShapedBodies::with([a, b], followed, work, |pair| {
                pair.foresee(margin, settings.touching)
            })
        }),
        (horizon, false) => Ok(Outcome::of_lines(
            &a.ball,
            &b.ball,
            horizon,
            margin,
            settings.touching,
        )),
        (horizon, true) => budget.spend(|work| {
            CurvedPair::with(a, b, horizon, |pair| {
                pair.foresee(margin, settings.touching, work)
            })
        }),
    }
}

/// For the plainest pairs with a shape, in straight flight and with no margin.
#[inline(always)]
fn short_cut<V: PredictionVector>([a, b]: [BodyView<V>; 2], horizon: f32) -> Option<Outcome<V>> {
    match (a.shape, b.shape) {
        (Some(ours), Some(theirs)) if V::AXES == 2 => {
            foresee_boxes([&a, &b], [ours.half_axes()?, theirs.half_axes()?], horizon)
        }
        _ => foresee_cells([a, b], horizon),
    }
}

/// Their first contact within `horizon` seconds.
#[inline]
pub(crate) fn impact<V: PredictionVector>(
    pair: [BodyView<V>; 2],
    horizon: f32,
    settings: &CheckedSettings,
    budget: &mut Budget,
) -> Result<Option<(Impact<V>, Approach)>, CutShort> {
    Ok(match foresee(pair, horizon, -1.0, settings, budget)? {
        Outcome::Hit(impact, approach) => Some((impact, approach)),
        Outcome::Clear | Outcome::NearMiss(_) => None,
    })
}

/// When and how closely they pass within `horizon` seconds.
pub(crate) fn approach<V: PredictionVector>(
    [a, b]: [BodyView<V>; 2],
    horizon: f32,
    budget: &mut Budget,
) -> Result<Approach, CutShort> {
    let (horizon, is_curved) = followed(a, b, horizon);
    match approach_of_lines(&a, &b) {
        _ if a.shape.or(b.shape).is_some() => budget.spend(|work| {
            ShapedBodies::with([a, b], (horizon, is_curved), work, |pair| pair.nearest())
        }),
        approach if !is_curved && approach.time <= horizon => Ok(approach),
        _ => budget.spend(|work| CurvedPair::with(a, b, horizon, |pair| pair.nearest(work))),
    }
}

/// When and how closely they would pass if both flew straight on for ever.
pub(super) fn approach_of_lines<V: PredictionVector>(
    a: &BodyRecord<V>,
    b: &BodyRecord<V>,
) -> Approach {
    Encounter::new(&a.ball, &b.ball).approach()
}

/// How far apart their edges are now. Its sign is not exact, and it is infinite if it is too much work to tell.
#[inline]
pub(crate) fn gap<V: PredictionVector>(a: BodyView<V>, b: BodyView<V>) -> f64 {
    if a.shape.or(b.shape).is_some() {
        let gap = Budget::default()
            .spend(|work| ShapedBodies::with([a, b], (0.0, false), work, |pair| pair.gap()));
        return gap.unwrap_or(f64::INFINITY);
    }
    let offset = b.ball.position.widen() - a.ball.position.widen();
    dot::<V>(offset, offset).sqrt() - f64::from(a.ball.radius) - f64::from(b.ball.radius)
}
