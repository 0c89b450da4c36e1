//! Prepares two bodies for the solver, by working out how long to follow them and fetching their paths for that long.

use core::f64::consts::TAU;

use super::images::{each_image, in_world, nearest_lap, needs_placing, placed, soonest_time};
use super::next_impact;
use super::settings::Settings;
use super::store::{BodyView, Contact};
use crate::geometry::{Approach, Impact, PredictionVector, Touching, WideVector};
use crate::motion::{FOR_EVER, Spin};
use crate::solve::{Budget, CutShort, Outcome, Pair};

/// A contact, and the closest approach during it.
pub(crate) type Hit<V> = (Impact<V>, Approach);

/// An infinite horizon follows a spin for at least this many turns.
const FEWEST_TURNS: f64 = 3.0;
/// While another body drifts slowly past the spinning one, the spin is followed for up to this many turns.
const MOST_TURNS: f64 = 300.0;
/// Passes on two laps of a world that wraps are equally near if they differ by less than this share of its size.
const LAP_ROUNDING: f32 = 1e-5;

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

/// For how many seconds a pair with this `horizon` is followed. The time is shorter if either body expires sooner, or has not been
/// followed through its contacts that far. It is finite if either body is on a curve or turns.
#[inline(always)]
pub(crate) fn followed<V: PredictionVector>([a, b]: [BodyView<V>; 2], horizon: f32) -> f32 {
    let mut horizon = a.finite_with(b, horizon);
    if horizon == FOR_EVER && (a.is_bent() || b.is_bent()) {
        horizon = until_spins_repeat([a, b]);
    }
    let journeys = [a.journey(), b.journey()].into_iter().flatten();
    journeys.fold(a.lasts_until(b.lasts_until(horizon)), |horizon, journey| {
        horizon.min(journey.until)
    })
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
    let horizon = followed(pair, horizon);
    // A journey holds the contacts of every lap.
    if needs_placing(pair) && pair[0].journey_with(pair[1]).is_none() {
        return soonest(pair, [horizon, margin], &mut |pair| {
            foresee(pair, horizon, margin, touching, budget)
        });
    } else if pair[0].journey().or(pair[1].journey()).is_some() {
        return foresee_followed(pair, horizon, margin, touching, budget);
    }
    match with_pair(pair, horizon, |pair| pair.foresee(margin, touching, budget))? {
        Outcome::Hit(touch, _) if is_touch(&touch) && is_engines_ground(pair, &touch) => {
            after_touch(pair, &touch, horizon, budget).map(as_outcome)
        }
        outcome => Ok(outcome),
    }
}

/// The soonest hit that `solve` finds for any image of a pair, or if there is none, the soonest near miss.
#[inline(never)]
fn soonest<V: PredictionVector>(
    pair: [BodyView<V>; 2],
    [horizon, margin]: [f32; 2],
    solve: &mut dyn FnMut([BodyView<V>; 2]) -> Result<Outcome<V>, CutShort>,
) -> Result<Outcome<V>, CutShort> {
    let times = |outcome: &Outcome<V>| match outcome {
        Outcome::Hit(impact, _) => (impact.time, 0.0),
        Outcome::NearMiss(approach) => (f32::INFINITY, approach.time),
        Outcome::Clear => (f32::INFINITY, f32::INFINITY),
    };
    let mut best = Outcome::Clear;
    each_image(pair, [horizon, margin, 0.0], &mut |pair, offset| {
        let mut found = solve(pair)?;
        if let Outcome::Hit(impact, _) = &mut found {
            *impact = in_world(*impact, offset, &pair[0].store.wrap);
        }
        if times(&found) < times(&best) {
            best = found;
        }
        Ok::<_, CutShort>(times(&best).0)
    })?;
    Ok(best)
}

fn as_hit<V: PredictionVector>(outcome: Outcome<V>) -> Option<Hit<V>> {
    match outcome {
        Outcome::Hit(impact, approach) => Some((impact, approach)),
        Outcome::Clear | Outcome::NearMiss(_) => None,
    }
}

/// Whether a `touch` is that of two solid colliders of a physics engine, of which one stands on the other.
fn is_engines_ground<V: PredictionVector>(pair: [BodyView<V>; 2], touch: &Impact<V>) -> bool {
    let (store, normal) = (pair[0].store, touch.normal.widen().to_3d());
    store
        .settings
        .engine
        .is_some_and(|engine| engine.is_ground(normal) || engine.is_ground(-normal))
        && pair
            .iter()
            .all(|body| store.surfaces.get(body.id).is_some())
}

fn as_outcome<V: PredictionVector>(hit: Option<Hit<V>>) -> Outcome<V> {
    hit.map_or(Outcome::Clear, |(impact, approach)| {
        Outcome::Hit(impact, approach)
    })
}

/// Like [`foresee`], for a pair in which a body has been followed through its contacts.
fn foresee_followed<V: PredictionVector>(
    pair @ [a, b]: [BodyView<V>; 2],
    horizon: f32,
    margin: f32,
    touching: Touching,
    budget: &mut Budget,
) -> Result<Outcome<V>, CutShort> {
    let mut solve_image = |pair: [BodyView<V>; 2]| {
        with_pair(pair, horizon, |pair| pair.foresee(margin, touching, budget))
    };
    let mut solve = || {
        if needs_placing(pair) {
            soonest(pair, [horizon, margin], &mut solve_image)
        } else {
            solve_image(pair)
        }
    };
    let Some((journey, is_others)) = a.journey_with(b) else {
        // A sensor on a craft's foot is in the ground for as long as the craft stands there.
        let stands_on = |own: BodyView<V>, other: BodyView<V>| {
            own.journey().is_some_and(|journey| {
                journey
                    .supports
                    .iter()
                    .any(|support| support.ids[1] == other.id)
            })
        };
        return match solve()? {
            Outcome::Hit(touch, _)
                if touch.time == 0.0
                    && (stands_on(a, b) || stands_on(b, a) || (a.rests() && b.rests())) =>
            {
                after_touch(pair, &touch, horizon, budget).map(as_outcome)
            }
            outcome => Ok(outcome),
        };
    };
    let touch =
        recorded(pair, &journey.touches, is_others).filter(|_| touching == Touching::Collides);
    let impact = recorded_impact(pair, [0.0, horizon])?;
    match impact
        .filter(|(impact, _)| impact.time == 0.0)
        .or(touch)
        .or(impact)
    {
        None if margin >= 0.0 && !journey.met.contains(&if is_others { a.id } else { b.id }) => {
            solve().map(|outcome| {
                if let Outcome::NearMiss(_) = outcome {
                    outcome
                } else {
                    Outcome::Clear
                }
            })
        }
        hit => Ok(as_outcome(hit)),
    }
}

/// The first of some `contacts` that is between the two bodies of a pair. If they are the second body's, they are reversed.
fn recorded<V: PredictionVector>(
    [a, b]: [BodyView<V>; 2],
    contacts: &[Contact<V>],
    are_reversed: bool,
) -> Option<Hit<V>> {
    let mut contacts = contacts.iter().map(|contact| {
        if are_reversed {
            contact.reversed()
        } else {
            *contact
        }
    });
    let impact = contacts.find(|contact| contact.ids == [a.id, b.id])?.impact;
    let radii = [a, b].map(|body| {
        if body.has_shape() {
            0.0
        } else {
            body.ball.radius
        }
    });
    Some((impact, Approach::new(impact.time, radii[0] + radii[1], 0.0)))
}

/// The first impact within a span of a pair whose bodies turn each other.
fn recorded_impact<V: PredictionVector>(
    pair @ [a, b]: [BodyView<V>; 2],
    [from, until]: [f32; 2],
) -> Result<Option<Hit<V>>, CutShort> {
    let Some((journey, is_others)) = a.journey_with(b) else {
        return Ok(None);
    };
    let later = &journey.impacts[journey.impacts_before(from).len()..];
    let is_known = |body: BodyView<V>| {
        body.journey()
            .is_none_or(|journey| journey.path.known_until() >= until.into())
    };
    match recorded(pair, later, is_others).filter(|(impact, _)| impact.time <= until) {
        None if !(is_known(a) && is_known(b)) => Err(CutShort),
        hit => Ok(hit),
    }
}

/// Whether the first contact of a pair is a touch that could hide a later impact: it has begun already, and is not closing.
#[inline]
pub(crate) fn is_touch<V: PredictionVector>(first: &Impact<V>) -> bool {
    first.time == 0.0 && first.closing_speed <= 0.0
}

/// The next impact of a pair whose first contact is a `touch`, within `horizon` seconds.
#[inline(never)]
pub(crate) fn after_touch<V: PredictionVector>(
    pair @ [a, b]: [BodyView<V>; 2],
    touch: &Impact<V>,
    horizon: f32,
    budget: &mut Budget,
) -> Result<Option<Hit<V>>, CutShort> {
    /// The search goes on from this share of a time after the bodies part, when they are clear of the solvers' tolerance.
    const CLEAR: f32 = 1e-4;
    let horizon = followed(pair, horizon);
    if a.journey_with(b).is_some() {
        return recorded_impact(pair, [0.0, horizon]);
    } else if needs_placing(pair) {
        let next = &mut |pair: [BodyView<V>; 2]| {
            let mut hits = impacts(pair, horizon, budget)?;
            Ok(as_outcome(hits.find(|(impact, _)| !is_touch(impact))))
        };
        return soonest(pair, [horizon, 0.0], next).map(as_hit);
    }
    let is_convex = a.figure().is_convex() && b.figure().is_convex();
    let is_straight = !(a.is_bent() || b.is_bent());
    if is_straight && (is_convex || a.ball.velocity == b.ball.velocity) {
        return Ok(None);
    }
    if !is_convex
        && let hit @ Some(_) =
            next_impact::during_touch(pair, horizon.min(touch.exit_time).min(FOR_EVER), budget)?
    {
        return Ok(hit);
    }
    // Bodies that part at once are within the tolerance of each other for a moment, so the search starts later until they are clear.
    let mut wait = CLEAR * touch.exit_time.max(CLEAR * horizon.min(1.0));
    while let from = touch.exit_time + wait
        && from < horizon
    {
        match with_pair(pair, horizon, |pair| {
            pair.foresee_from(from, a.store.settings.touching, budget)
        })? {
            Outcome::Hit(impact, _) if impact.time <= from || impact.closing_speed <= 0.0 => {
                wait = (4.0 * wait).max(impact.exit_time * (1.0 + CLEAR) - touch.exit_time)
            }
            Outcome::Hit(impact, approach) => return Ok(Some((impact, approach))),
            _ => break,
        }
    }
    Ok(None)
}

/// The first contact of a pair within `horizon` seconds, and if that is a touch, the next impact too.
pub(crate) fn impacts<V: PredictionVector>(
    pair: [BodyView<V>; 2],
    horizon: f32,
    budget: &mut Budget,
) -> Result<impl DoubleEndedIterator<Item = Hit<V>> + use<V>, CutShort> {
    let first = impact(pair, horizon, budget)?;
    let second = match first {
        Some((touch, _)) if is_touch(&touch) => after_touch(pair, &touch, horizon, budget)?,
        _ => None,
    };
    Ok(first.into_iter().chain(second))
}

/// The first contact of a pair within `horizon` seconds.
#[inline]
pub(crate) fn impact<V: PredictionVector>(
    pair: [BodyView<V>; 2],
    horizon: f32,
    budget: &mut Budget,
) -> Result<Option<Hit<V>>, CutShort> {
    foresee(pair, horizon, -1.0, pair[0].store.settings.touching, budget).map(as_hit)
}

/// Whether the two bodies turn each other, and touch at some time. Only their journey can then tell a support from an impact.
pub(crate) fn meet_in_journey<V: PredictionVector>([a, b]: [BodyView<V>; 2]) -> bool {
    a.journey_with(b).is_some_and(|(journey, is_others)| {
        journey.met.contains(&if is_others { a.id } else { b.id })
    })
}

/// The first time between `from` and `horizon` at which a pair touches. A support does not count.
pub(crate) fn first_touch<V: PredictionVector>(
    pair: [BodyView<V>; 2],
    [from, horizon]: [f32; 2],
    budget: &mut Budget,
) -> Result<Option<f32>, CutShort> {
    if needs_placing(pair) && !meet_in_journey(pair) {
        return soonest_time(pair, [followed(pair, horizon), 0.0], &mut |pair| {
            first_touch(pair, [from, horizon], budget)
        });
    } else if meet_in_journey(pair) {
        return Ok(
            recorded_impact(pair, [from, followed(pair, horizon)])?.map(|(impact, _)| impact.time)
        );
    }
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
    let horizon = followed(pair, horizon);
    if !needs_placing(pair) {
        return with_pair(pair, horizon, |pair| pair.approach(budget));
    }
    // Some image is always within half of the world's longest side, along each axis.
    let (half, mut nearest) = (pair[0].store.wrap.sides()[1] as f32 / 2.0, None::<Approach>);
    each_image(pair, [horizon, half, 0.0], &mut |pair, _| {
        let next = approach(pair, horizon, budget)?;
        nearest = nearest
            .filter(|best| best.clearance <= next.clearance + LAP_ROUNDING * half)
            .or(Some(next));
        Ok::<_, CutShort>(horizon)
    })?;
    nearest.ok_or(CutShort)
}

/// How far apart the edges of a pair are now, as [`Pair::gap`] gives it.
pub(crate) fn gap<V: PredictionVector>(pair: [BodyView<V>; 2]) -> f64 {
    if needs_placing(pair) {
        return placed(pair, nearest_lap(pair), false, |pair, _| gap(pair));
    }
    // The paths do not matter to the present.
    let colliders = pair.map(|body| body.collider(None));
    Pair {
        colliders,
        horizon: 0.0,
    }
    .gap()
}
