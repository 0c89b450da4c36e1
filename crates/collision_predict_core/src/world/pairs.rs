//! Prepares two bodies for the solver, by working out how long to follow them and fetching their paths for that long.

use core::f64::consts::TAU;

use super::settings::Settings;
use super::store::BodyView;
use crate::geometry::{Approach, Impact, PredictionVector, Touching};
use crate::motion::{FOR_EVER, Spin};
use crate::solve::{Budget, CutShort, Outcome, Pair};

/// An infinite horizon follows a spin for at least this many turns.
const FEWEST_TURNS: f64 = 3.0;
/// While another body drifts slowly past the spinning one, the spin is followed for up to this many turns.
const MOST_TURNS: f64 = 300.0;

/// Calls `ask` with the solver's pair, whose paths are known up to the `horizon`. That must be a result of [`followed`].
#[inline(always)]
pub(crate) fn with_pair<V: PredictionVector, T>(
    [a, b]: [BodyView<V>; 2],
    horizon: f32,
    ask: impl FnOnce(&Pair<V>) -> T,
) -> T {
    let (ours, theirs) = (a.curve(horizon.into()), b.curve(horizon.into()));
    let colliders = [a.collider(ours.as_deref()), b.collider(theirs.as_deref())];
    ask(&Pair { colliders, horizon })
}

/// For how many seconds a pair with this `horizon` is followed. The time is shorter if either body expires sooner, and it is
/// finite if either body is on a curve or turns.
#[inline(always)]
pub(crate) fn followed<V: PredictionVector>([a, b]: [BodyView<V>; 2], horizon: f32) -> f32 {
    let mut horizon = a.finite_with(b, horizon);
    if horizon == FOR_EVER && (a.is_bent() || b.is_bent()) {
        horizon = until_spins_repeat([a, b]);
    }
    a.lasts_until(b.lasts_until(horizon))
}

/// For how many seconds an infinite horizon follows two paths that need no integration. A spin never ends, so it is followed for
/// some turns from the time when it could first bring the two bodies together.
#[cold]
fn until_spins_repeat<V: PredictionVector>([a, b]: [BodyView<V>; 2]) -> f32 {
    let spins = || a.spins().chain(b.spins());
    let Some(slowest) = spins().map(Spin::slowest_rate).reduce(f64::min) else {
        return FOR_EVER;
    };
    let budget = &mut Budget::for_question();
    let mut near = |pair: [BodyView<V>; 2]| -> Result<[f32; 2], CutShort> {
        Ok(
            match foresee(pair, FOR_EVER, -1.0, Touching::Collides, budget)? {
                Outcome::Hit(contact, _) => [contact.time, contact.exit_time],
                _ => [approach(pair, FOR_EVER, budget)?.time; 2],
            },
        )
    };
    let Ok([from, until]) = a.swept(|a| b.swept(|b| near([a, b]))) else {
        return FOR_EVER;
    };
    let turns = |count: f64, rate: f64| (count * TAU / rate) as f32;
    let least =
        from + turns(FEWEST_TURNS, slowest).max(Settings::default().on_curves(f32::INFINITY));
    let passing = until.min(from + turns(MOST_TURNS, spins().map(Spin::rate).fold(0.0, f64::max)));
    [
        a.horizon,
        b.horizon,
        if until.is_finite() { passing } else { 0.0 },
    ]
    .into_iter()
    .filter(|horizon| horizon.is_finite())
    .fold(least.min(FOR_EVER), f32::max)
}

/// What comes of a pair within `horizon` seconds, which must be zero or more. With a negative `margin`, no near miss is sought.
#[inline(never)]
pub(crate) fn foresee<V: PredictionVector>(
    pair: [BodyView<V>; 2],
    horizon: f32,
    margin: f32,
    touching: Touching,
    budget: &mut Budget,
) -> Result<Outcome<V>, CutShort> {
    with_pair(pair, followed(pair, horizon), |pair| {
        pair.foresee(margin, touching, budget)
    })
}

/// The first contact of a pair within `horizon` seconds.
#[inline]
pub(crate) fn impact<V: PredictionVector>(
    pair: [BodyView<V>; 2],
    horizon: f32,
    budget: &mut Budget,
) -> Result<Option<(Impact<V>, Approach)>, CutShort> {
    Ok(
        match foresee(pair, horizon, -1.0, pair[0].store.settings.touching, budget)? {
            Outcome::Hit(impact, approach) => Some((impact, approach)),
            Outcome::Clear | Outcome::NearMiss(_) => None,
        },
    )
}

/// The first time between `from` and `horizon` at which a pair touches.
pub(crate) fn first_touch<V: PredictionVector>(
    pair: [BodyView<V>; 2],
    [from, horizon]: [f32; 2],
    budget: &mut Budget,
) -> Result<Option<f32>, CutShort> {
    let touching = pair[0].store.settings.touching;
    with_pair(pair, followed(pair, horizon), |pair| {
        pair.first_touch(from, touching, budget)
    })
}

/// When and how closely a pair passes within `horizon` seconds.
pub(crate) fn approach<V: PredictionVector>(
    pair: [BodyView<V>; 2],
    horizon: f32,
    budget: &mut Budget,
) -> Result<Approach, CutShort> {
    with_pair(pair, followed(pair, horizon), |pair| pair.approach(budget))
}

/// How far apart the edges of a pair are now, as [`Pair::gap`] gives it.
pub(crate) fn gap<V: PredictionVector>(pair: [BodyView<V>; 2]) -> f64 {
    // The paths do not matter to the present.
    let colliders = pair.map(|body| body.collider(None));
    Pair {
        colliders,
        horizon: 0.0,
    }
    .gap()
}
