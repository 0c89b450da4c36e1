//! The answers to most questions. Threats and dodges have files of their own. The trait `Questions` says what each one means.

use super::bank_shots::bank_shots;
use super::error::{Answer, ForecastArgument, QueryError};
use super::predicted_path::PredictedPath;
use super::probe::{Part, Probe};
use super::trial::{Trial, follow};
use crate::geometry::{Approach, Impact, Intercept, PredictionVector, WideVector, is_length};
use crate::index::Filter;
use crate::motion::{Course, FOR_EVER, Relative, intercepts};
use crate::shape::ShapePiece;
use crate::solve::Budget;
use crate::support::id::Id;
use crate::support::sort::sort_by_key;
use crate::world::contacts::follow_the_rest;
use crate::world::images::each_lap;
use crate::world::pairs;
use crate::world::results::Collision;
use crate::world::search::{Scene, Sight};
use crate::world::store::{BodyRecord, BodyView, Contact, Rules};
use crate::world::timeline::Timeline;

pub(crate) fn probe<V: PredictionVector>(scene: &Scene<V>, id: Id) -> Answer<Probe<V>> {
    let bodies = &scene.bodies;
    let host = bodies.crafts.craft_of(id);
    let members = members(scene, host)?;
    let origin = bodies.origin_of(host);
    let straight = || {
        Course::straight(
            host,
            origin.unwrap_or(members[0].ball.position),
            members[0].ball.velocity,
        )
    };
    let course = members
        .iter()
        .find_map(|own| own.extras.filter(|it| it.course.craft == host));
    let course = course.map_or_else(straight, |extras| extras.course.clone());
    let parts = members.iter().map(|own| {
        let mut record: BodyRecord<V> = **own;
        // Scenery that is given a velocity becomes a craft, and so looks ahead like one.
        if own.is_blind() {
            record.horizon = bodies.settings.horizon;
        }
        record.filter.craft = Filter::NO_CRAFT;
        Part {
            record,
            shape: own.shape.cloned(),
            // A contact may stop the original's spins, but the copy's contacts are still to be found.
            spin: own.spin().stopping_at(f64::INFINITY),
            turn: own
                .turn()
                .map_or_else(Default::default, |turn| turn.stopping_at(f64::INFINITY)),
            arm: own.extras.map_or_else(V::default, |extras| extras.arm),
            // A question may set a sleeping body moving.
            rules: Rules {
                is_resting: false,
                ..own.rules()
            },
        }
    });
    Ok(Probe::of_parts(course, parts.collect(), Some(host)))
}

pub(crate) fn hits<V: PredictionVector>(
    scene: &Scene<V>,
    probe: &Probe<V>,
) -> Answer<Vec<Collision<V>>> {
    Trial::disturbing(scene, probe)?.hits()
}

pub(crate) fn path<V: PredictionVector>(
    scene: &Scene<V>,
    probe: &Probe<V>,
) -> Answer<PredictedPath<V>> {
    let course = probe.checked_course(&scene.bodies)?;
    let expiry = probe
        .parts
        .iter()
        .map(|part| part.rules.expires_in.unwrap_or(f32::INFINITY));
    let expiry = expiry.fold(0.0, f32::max);
    let limit = scene
        .time_to_follow(probe.horizon(), Some(&course), Sight::Own)
        .min(expiry);
    // Nobody can draw or walk along a path that goes on for ever.
    let end = if limit < FOR_EVER {
        limit
    } else {
        scene.bodies.settings.on_curves(probe.horizon())
    };
    let radii = probe.parts.iter().map(|part| part.record.ball.radius);
    let (radius, bodies) = (radii.fold(f32::INFINITY, f32::min), &scene.bodies);
    if course.response.is_none() {
        let path = follow(scene, &course, probe.start, limit);
        let is_known = path.known_until() >= limit.into();
        return is_known
            .then(|| PredictedPath::new(course, path, bodies, [end, limit], radius))
            .ok_or(QueryError::CutShort);
    }
    let trial = Trial::disturbing(scene, probe)?;
    let journey = trial.journey().ok_or(QueryError::CutShort)?;
    let mut path = PredictedPath::of_journey(course, journey, bodies, end, radius);
    // The crafts that the probe knocks, and those that they knock in turn, each from the time at which that happens.
    let mut knocks: Vec<_> = path
        .contacts()
        .iter()
        .map(|contact| (contact.impact.time, contact.ids[1]))
        .collect();
    while let Some(index) =
        (0..knocks.len()).min_by(|&one, &other| knocks[one].0.total_cmp(&knocks[other].0))
    {
        let (time, id) = knocks.remove(index);
        let Some(body) = scene
            .bodies
            .slot(id)
            .map(|slot| trial.stage.view(slot as u32))
        else {
            continue;
        };
        let Some((extras, journey)) = body
            .extras
            .and_then(|extras| Some((extras, extras.journey.as_ref()?)))
        else {
            continue;
        };
        let is_new = !probe.passes_through(&scene.bodies, id)
            && path.knocked.iter().all(|(craft, _)| *craft != body.craft());
        if is_new
            && body
                .response()
                .is_some_and(|response| response.bounces.is_some())
        {
            let theirs = PredictedPath::of_journey(
                extras.course.clone(),
                journey,
                bodies,
                end,
                body.ball.radius,
            );
            let later = theirs
                .contacts()
                .iter()
                .filter(|contact| contact.impact.time >= time);
            knocks.extend(later.map(|contact| (contact.impact.time, contact.ids[1])));
            path.knocked.push((body.craft(), theirs));
        }
    }
    Ok(path)
}

/// The contact that holds up the craft of `id` now, if there is one. Of several, it is the most nearly level.
pub(crate) fn support<V: PredictionVector>(scene: &Scene<V>, id: Id) -> Answer<Option<Contact<V>>> {
    /// Two ticks, in seconds. An engine's character leaves its ground for about that long at a seam.
    const BLINK: f32 = 1.0 / 32.0;
    let own = members(scene, scene.bodies.crafts.craft_of(id))?
        .into_iter()
        .find_map(|own| own.journey().zip(own.course()));
    Ok(own.and_then(|(journey, course)| {
        let pull = if course.is_attracted {
            scene
                .bodies
                .gravity
                .pull::<V>(course.craft, course.state().position)
        } else {
            V::Wide::default()
        };
        let weight = |contact: &&Contact<V>| {
            contact
                .impact
                .normal
                .widen()
                .dot(course.acceleration.widen() + pull)
        };
        // A craft that is about to settle counts, unless that is far enough off to be seen.
        let is_near = |contact: &&Contact<V>| contact.impact.time <= BLINK;
        journey
            .supports
            .iter()
            .filter(is_near)
            .max_by(|one, other| weight(one).total_cmp(&weight(other)))
            .copied()
    }))
}

pub(crate) fn piece_hit<V: PredictionVector>(
    scene: &Scene<V>,
    id: Id,
    impact: &Impact<V>,
) -> Answer<Option<ShapePiece>> {
    follow_if_left_out(scene, id);
    let body = scene.bodies.get(id).ok_or(QueryError::NotABody(id))?;
    ForecastArgument::Position.require(impact.point.all_finite() && impact.time.is_finite())?;
    Ok(body.piece_hit(impact))
}

pub(crate) fn aim<V: PredictionVector>(
    scene: &Scene<V>,
    shot: &Probe<V>,
    speed: f32,
    target: Id,
) -> Answer<Vec<Intercept<V>>> {
    let course = shot.checked_course(&scene.bodies)?;
    let is_pulled = course.is_attracted && scene.bodies.gravity.has_attractors();
    ForecastArgument::Speed.require(is_length(speed))?;
    ForecastArgument::Shot.require(course.plan.is_none())?;
    let first = bodies_of(scene, target)?[0];
    // A target that goes round for ever could be hit in endless ways.
    let horizon = match first.spin().is_still() {
        true => scene.time_to_follow(shot.horizon(), first.course(), Sight::Own),
        false => scene.bodies.settings.on_curves(shot.horizon()),
    };
    let horizon = (shot.parts.iter()).fold(horizon, |until, part| {
        part.rules.expires_in.map_or(until, |own| own.min(until))
    });
    let horizon = first
        .journey()
        .map_or(horizon, |journey| horizon.min(journey.until));
    let mut timeline = Timeline::new(scene, shot.original);
    let until = timeline.lasts_until(first, None, horizon);
    // A craft that is not itself a body is aimed at by its origin.
    let (position, path) = if first.id == target {
        (first.centre(), first.path(until.into()).into_owned())
    } else {
        let craft = probe(scene, target)?;
        (
            craft.course.state().position,
            first.journey().map_or_else(
                || follow(scene, &craft.course, 0.0, until),
                |journey| journey.path.clone(),
            ),
        )
    };
    if shot.start > until {
        return Ok(Vec::new());
    }
    let span = [shot.start.into(), until.into()];
    let is_known = path.known_until() >= span[1] && timeline.completeness.is_whole();
    if !is_known {
        return Err(QueryError::CutShort);
    }
    let (wrap, mut found) = (&scene.bodies.wrap, Vec::<Intercept<V>>::new());
    let mut aim_at = |lap: V::Wide| {
        found.extend(
            match course.response.is_some() || course.burns.is_some() || is_pulled {
                true => bank_shots(scene, shot, speed, (target, position + lap, &path), until)?,
                false => intercepts(&course, speed, (position + lap, &path), span)
                    .ok_or(QueryError::CutShort)?,
            },
        );
        // Only a lap that may be hit sooner is worth aiming at too.
        Ok::<_, QueryError>(
            found
                .iter()
                .map(|aim| aim.time.into())
                .fold(span[1], f64::min),
        )
    };
    if !wrap.is_on() {
        return aim_at(V::Wide::default()).map(|_| found);
    }
    let dropped = follow(scene, &course, shot.start, until);
    each_lap(
        wrap,
        Relative::new(&dropped, &path, position - course.state().position),
        [span[1], 0.0, speed.into()],
        &mut aim_at,
    )?;
    found
        .iter_mut()
        .for_each(|aim| aim.point = wrap.point(aim.point));
    sort_by_key(&mut found, |aim| aim.time.to_bits());
    Ok(found)
}

pub(crate) fn between<V: PredictionVector>(scene: &Scene<V>, [a, b]: [Id; 2]) -> Answer<Approach> {
    let (ours, theirs) = (bodies_of(scene, a)?, bodies_of(scene, b)?);
    let mut budget = Budget::for_question();
    let (mut timeline, mut nearest) = (Timeline::new(scene, None), None::<Approach>);
    for pair @ [a, b] in ours
        .iter()
        .flat_map(|&a| theirs.iter().map(move |&b| [a, b]))
    {
        let mut approach = pairs::approach(pair, f32::INFINITY, &mut budget)?;
        let until = timeline.lasts_until(a, Some(b.id), approach.time);
        let until = timeline.lasts_until(b, Some(a.id), until);
        if until < approach.time {
            approach = pairs::approach(pair, until, &mut budget)?;
        }
        nearest = nearest
            .filter(|best| best.clearance <= approach.clearance)
            .or(Some(approach));
    }
    nearest
        .filter(|_| timeline.completeness.is_whole())
        .ok_or(QueryError::CutShort)
}

pub(crate) fn horizon_between<V: PredictionVector>(
    scene: &Scene<V>,
    [a, b]: [Id; 2],
) -> Answer<f32> {
    let (ours, theirs) = (bodies_of(scene, a)?, bodies_of(scene, b)?);
    let all = ours
        .iter()
        .flat_map(|&a| theirs.iter().map(move |&b| (a, b)));
    let horizons = all.map(|(a, b)| pairs::followed([a, b], a.horizon_with(b)));
    Ok(horizons
        .filter(|&horizon| horizon != FOR_EVER)
        .fold(f32::INFINITY, f32::min))
}

pub(crate) fn sees_hit<V: PredictionVector>(scene: &Scene<V>, ids: [Id; 2]) -> Answer<bool> {
    let [own, other] = ids.map(|id| scene.bodies.get(id).ok_or(QueryError::NotABody(id)));
    let (pair, budget) = ([own?, other?], &mut Budget::for_question());
    Ok(pairs::impacts(pair, own?.horizon, budget)?
        .any(|(impact, _)| impact.time > 0.0 || own.is_ok_and(|own| own.horizon == 0.0)))
}

/// Follows the crafts that were too far from any watched body for the tick to do so, if they can matter to the bodies of a `host`.
fn follow_if_left_out<V: PredictionVector>(scene: &Scene<V>, host: Id) {
    let is_far = |body: BodyView<V>| {
        scene.reach.as_ref().is_some_and(|reach| {
            body.awaits_journey() || reach.leaves_out(body, 0.0, scene.journeys.until)
        })
    };
    if scene.reach.is_some() && scene.bodies.covered_by(host).any(is_far) {
        follow_the_rest(scene);
    }
}

/// A `body` on the path that it takes once the crafts that were left out are followed, which may knock it if it is dormant.
fn as_knocked<'a, V: PredictionVector>(
    scene: &'a Scene<V>,
    body: BodyView<'a, V>,
) -> BodyView<'a, V> {
    let all = scene.all_journeys.get().filter(|_| body.is_dormant());
    let roused = all.and_then(|all| all.view(&scene.bodies, scene.bodies.slot(body.id)? as u32));
    roused
        .filter(|it| it.journey().is_some_and(|journey| !journey.met.is_empty()))
        .unwrap_or(body)
}

/// The bodies that a `host` stands for, in rank order. It is an error if there are none.
fn members<V: PredictionVector>(scene: &Scene<V>, host: Id) -> Answer<Vec<BodyView<'_, V>>> {
    let bodies = &scene.bodies;
    follow_if_left_out(scene, host);
    let mut members: Vec<_> = bodies
        .covered_by(host)
        .map(|body| as_knocked(scene, body))
        .collect();
    sort_by_key(&mut members, |own| bodies.rank(own.id));
    Some(members)
        .filter(|all| !all.is_empty())
        .ok_or(QueryError::NotABody(host))
}

/// The body with this `id` if there is one, and otherwise the bodies that `id` stands for.
fn bodies_of<V: PredictionVector>(scene: &Scene<V>, id: Id) -> Answer<Vec<BodyView<'_, V>>> {
    follow_if_left_out(scene, id);
    let own = scene.bodies.get(id);
    own.map_or_else(
        || members(scene, id),
        |own| Ok(vec![as_knocked(scene, own)]),
    )
}
