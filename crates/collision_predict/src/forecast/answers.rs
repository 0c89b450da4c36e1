//! Works out the answers to a game's questions.
//!
//! Rust compiles a generic function in each crate that calls it. So [`Forecast`](crate::Forecast) calls these functions through a table
//! that the plugin fills in, and a game that asks a question does not compile the solvers again.

use bevy_ecs::prelude::*;

use super::predicted_path::{PredictedPath, Walker};
use super::probe::{Part, Probe};
use super::results::{ForecastArgument, ForecastError, ForecastHit};
use super::trial::{Trial, drive};
use crate::bodies::{BodyRecord, BodyView};
use crate::broad_phase::Filter;
use crate::geometry::{Approach, Intercept, PredictionVector, is_length};
use crate::motion::{Course, intercepts};
use crate::narrow_phase::{self, Budget};
use crate::scene::{Scene, Sight, Stops};
use crate::settings::FOR_EVER;

pub(crate) type Answer<T> = Result<T, ForecastError>;

/// The function behind each method of `Forecast` that has the same name. Those methods say what each one means.
#[derive(Resource)]
pub(crate) struct Answers<V: PredictionVector> {
    pub probe: fn(&Scene<V>, Entity) -> Answer<Probe<V>>,
    pub hits: fn(&Scene<V>, &Probe<V>) -> Answer<Vec<ForecastHit<V>>>,
    pub what_if: fn(&Scene<V>, Entity, V) -> Answer<Vec<ForecastHit<V>>>,
    pub path: fn(&Scene<V>, &Probe<V>) -> Answer<PredictedPath<V>>,
    pub aim: fn(&Scene<V>, &Probe<V>, f32, Entity) -> Answer<Vec<Intercept<V>>>,
    pub between: fn(&Scene<V>, Entity, Entity) -> Answer<Approach>,
    pub horizon_between: fn(&Scene<V>, Entity, Entity) -> Answer<f32>,
}

impl<V: PredictionVector> Default for Answers<V> {
    fn default() -> Self {
        Self {
            probe,
            hits,
            what_if,
            path,
            aim,
            between,
            horizon_between,
        }
    }
}

fn what_if<V: PredictionVector>(
    scene: &Scene<V>,
    entity: Entity,
    velocity: V,
) -> Answer<Vec<ForecastHit<V>>> {
    hits(scene, &probe(scene, entity)?.redirected(velocity))
}

fn probe<V: PredictionVector>(scene: &Scene<V>, entity: Entity) -> Answer<Probe<V>> {
    let Scene {
        bodies, settings, ..
    } = scene;
    let host = bodies.crafts.craft_of(entity);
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
        // With a velocity, scenery would be a craft, and look ahead like one.
        if own.is_blind() {
            record.horizon = settings.horizon;
        }
        record.filter.craft = Filter::NO_CRAFT;
        let spin = own.spin();
        Part {
            record,
            shape: own.shape.cloned(),
            spin,
            rules: own.rules(),
        }
    });
    Ok(Probe::of_parts(course, parts.collect(), Some(host)))
}

fn hits<V: PredictionVector>(scene: &Scene<V>, probe: &Probe<V>) -> Answer<Vec<ForecastHit<V>>> {
    Trial::new(scene, probe)?.hits()
}

fn path<V: PredictionVector>(scene: &Scene<V>, probe: &Probe<V>) -> Answer<PredictedPath<V>> {
    let course = probe.checked_course(scene)?;
    let expiry = probe
        .parts
        .iter()
        .map(|part| part.rules.expires_in.unwrap_or(f32::INFINITY));
    let expiry = expiry.fold(0.0, f32::max);
    let limit = scene
        .reach(probe.horizon(), Some(&course), Sight::Own)
        .min(expiry);
    // Nobody can draw or walk along a path that goes on for ever.
    let end = if limit < FOR_EVER {
        limit
    } else {
        scene.settings.on_curves(probe.horizon())
    };
    let path = drive(scene, &course, probe.start, limit);
    if path.known_until() < limit.into() {
        return Err(ForecastError::CutShort);
    }
    let gravity = scene.bodies.gravity.clone();
    let radii = probe.parts.iter().map(|part| part.record.ball.radius);
    Ok(PredictedPath {
        walker: Walker::new(),
        radius: radii.fold(f32::INFINITY, f32::min),
        course,
        path,
        gravity,
        end,
        limit,
    })
}

fn aim<V: PredictionVector>(
    scene: &Scene<V>,
    shot: &Probe<V>,
    speed: f32,
    target: Entity,
) -> Answer<Vec<Intercept<V>>> {
    let course = shot.checked_course(scene)?;
    let is_pulled = course.is_attracted && scene.bodies.gravity.has_attractors();
    ForecastArgument::Speed.require(is_length(speed))?;
    ForecastArgument::Shot.require(course.plan.is_none() && !is_pulled)?;
    let first = bodies_of(scene, target)?[0];
    // A target that goes round for ever could be hit in endless ways.
    let horizon = match first.spin().is_still() {
        true => scene.reach(shot.horizon(), first.course(), Sight::Own),
        false => scene.settings.on_curves(shot.horizon()),
    };
    let horizon = (shot.parts.iter()).fold(horizon, |until, part| {
        part.rules.expires_in.map_or(until, |own| own.min(until))
    });
    let mut stops = Stops::new(scene, shot.original);
    let until = stops.lasts_until(first, Entity::PLACEHOLDER, first.lasts_until(horizon));
    // A craft with no shape of its own is aimed at by its origin.
    let (position, path) = if first.entity == target {
        (first.ball.position, first.path(until.into()).into_owned())
    } else {
        let craft = probe(scene, target)?;
        (craft.position(), drive(scene, &craft.course, 0.0, until))
    };
    if shot.start > until {
        return Ok(Vec::new());
    }
    let span = [shot.start.into(), until.into()];
    let is_known = path.known_until() >= span[1] && !stops.is_in_doubt;
    let found = is_known.then(|| intercepts(&course, speed, (position, &path), span));
    found.flatten().ok_or(ForecastError::CutShort)
}

fn between<V: PredictionVector>(scene: &Scene<V>, a: Entity, b: Entity) -> Answer<Approach> {
    let (ours, theirs) = (bodies_of(scene, a)?, bodies_of(scene, b)?);
    let mut budget = Budget::default();
    let (mut stops, mut nearest) = (Stops::new(scene, None), None::<Approach>);
    for pair @ [a, b] in ours
        .iter()
        .flat_map(|&a| theirs.iter().map(move |&b| [a, b]))
    {
        let mut approach = narrow_phase::approach(pair, f32::INFINITY, &mut budget)?;
        let until = stops.lasts_until(a, b.entity, approach.time);
        let until = stops.lasts_until(b, a.entity, until);
        if until < approach.time {
            approach = narrow_phase::approach(pair, until, &mut budget)?;
        }
        nearest = nearest
            .filter(|best| best.clearance <= approach.clearance)
            .or(Some(approach));
    }
    nearest
        .filter(|_| !stops.is_in_doubt)
        .ok_or(ForecastError::CutShort)
}

fn horizon_between<V: PredictionVector>(scene: &Scene<V>, a: Entity, b: Entity) -> Answer<f32> {
    let (ours, theirs) = (bodies_of(scene, a)?, bodies_of(scene, b)?);
    let pairs = ours
        .iter()
        .flat_map(|&a| theirs.iter().map(move |&b| (a, b)));
    let horizons = pairs.map(|(a, b)| narrow_phase::followed(a, b, a.horizon_with(b)).0);
    Ok(horizons
        .filter(|&horizon| horizon != FOR_EVER)
        .fold(f32::INFINITY, f32::min))
}

/// The bodies that an entity stands for, in order. There is at least one.
fn members<V: PredictionVector>(scene: &Scene<V>, host: Entity) -> Answer<Vec<BodyView<'_, V>>> {
    let bodies = &scene.bodies;
    let mut members: Vec<_> = bodies.covered_by(host).collect();
    members.sort_unstable_by_key(|own| bodies.rank(own.entity));
    Some(members)
        .filter(|all| !all.is_empty())
        .ok_or(ForecastError::NotABody(host))
}

/// An entity's own body, or else those that it stands for.
fn bodies_of<V: PredictionVector>(
    scene: &Scene<V>,
    entity: Entity,
) -> Answer<Vec<BodyView<'_, V>>> {
    let own = scene.bodies.get(entity);
    own.map_or_else(|| members(scene, entity), |own| Ok(vec![own]))
}
