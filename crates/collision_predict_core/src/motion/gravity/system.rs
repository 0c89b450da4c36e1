//! All the attractors of one tick. Their own paths are integrated lazily, as far as any caller needs them.

use core::f64::consts::TAU;
use std::{
    borrow::Cow,
    sync::{Arc, Mutex, PoisonError},
};

use bevy_math::{DVec3, Vec2};

use super::field::Field;
use super::n_body::{self, MOST_STEPS};
use super::source::{Seen, Source, pull};
use crate::geometry::PredictionPlane;
use crate::geometry::{PredictionVector, WideVector, Wrap};
use crate::motion::course::Course;
use crate::motion::cubic::State;
use crate::motion::path::Path;
use crate::support::id::{Id, IdMapper};

/// The limit on attempted steps × attractors, for all the attracted bodies together. It is about a tenth of a second's work.
const MOST_WORK: usize = 3_000_000;
/// Each body may attempt this many steps however many bodies there are, so a crowd cannot use up the work that one ship's
/// prediction needs. It is enough for some tens of orbits or close passes.
const LEAST_STEPS: usize = 1024;
/// An endless horizon follows an orbit for this many laps.
const LAPS: f64 = 3.0;
/// The period of an orbit is capped at this many periods of a circular orbit at the craft's present distance. The ratio for a
/// trip from low orbit to the Moon and back is 160.
const LONGEST_LAP: f64 = 1000.0;

/// The attractors of one tick. Clones share the paths that have been integrated. The default has no attractors.
#[derive(Clone, Debug, Default)]
pub struct Gravity(Option<Arc<Shared>>);

#[derive(Debug)]
struct Shared {
    sources: Vec<Source>,
    plane: PredictionPlane,
    wrap: Wrap,
    /// The time up to which no more integration is needed, and the sources with their paths so far.
    solved: Mutex<(f64, Arc<[Source]>)>,
}

impl Gravity {
    /// The pulls are summed in the order of `sources`, so that order must be deterministic.
    pub fn new(sources: Vec<Source>, plane: PredictionPlane, wrap: Wrap) -> Self {
        let is_known = !sources.iter().any(Source::is_pulled);
        Self((!sources.is_empty()).then(|| {
            let solved = Mutex::new((
                if is_known { f64::INFINITY } else { -1.0 },
                sources.clone().into(),
            ));
            Arc::new(Shared {
                sources,
                plane,
                wrap,
                solved,
            })
        }))
    }

    /// Whether anything pulls.
    pub fn has_attractors(&self) -> bool {
        self.0.is_some()
    }

    /// The field from now up to the finite time `until`. The budget of steps is divided among this many `bodies`.
    pub fn until(&self, until: f64, bodies: usize) -> Field {
        let Some(shared) = &self.0 else {
            return Field::default();
        };
        let mut solved = shared.solved.lock().unwrap_or_else(PoisonError::into_inner);
        if solved.0 < until {
            let plane = shared.plane.lift(Vec2::ONE).as_dvec3();
            let sources = n_body::solve(&shared.sources, until, plane, shared.wrap);
            let known = known_until(&sources);
            // If the work ran out, asking for more would get no further.
            *solved = (
                if known < until { f64::INFINITY } else { known },
                sources.into(),
            );
        }
        Field {
            sources: solved.1.clone(),
            known_until: known_until(&solved.1),
            plane: shared.plane,
            wrap: shared.wrap,
            tries: (MOST_WORK / bodies.max(1) / shared.sources.len())
                .clamp(LEAST_STEPS, MOST_STEPS),
        }
    }

    /// Each attractor as it is seen now by a craft in its `own` state.
    fn seen_from<V: PredictionVector>(
        &self,
        own: State<V::Wide>,
    ) -> impl Iterator<Item = Seen<V::Wide>> {
        self.0.iter().flat_map(move |shared| {
            let project = |world: DVec3| V::Wide::from_3d(shared.plane.arrange_wide::<V>(world));
            shared.sources.iter().map(move |source| {
                let State { position, velocity } = source.state(0.0);
                let mut seen = State::new(project(position), project(velocity)) - own;
                seen.position =
                    seen.position - shared.wrap.arranged::<V>(shared.plane).lap(seen.position);
                (source.course.craft, source.attractor, seen)
            })
        })
    }

    /// The acceleration that the attractors give a `craft` which is at this `position` now.
    pub fn pull<V: PredictionVector>(&self, craft: Id, position: V::Wide) -> V::Wide {
        pull(
            craft,
            self.seen_from::<V>(State::new(position, V::Wide::default())),
        )
    }

    /// An upper bound on the acceleration that any one attractor can give a `craft`. An attractor pulls hardest at its own radius.
    pub(crate) fn strongest_pull(&self, craft: Id) -> f64 {
        let others = self
            .seen_from::<Vec2>(State::default())
            .filter(|seen| seen.0 != craft);
        let pulls = others.map(|(_, attractor, _)| {
            f64::from(attractor.strength.abs()) / f64::from(attractor.radius).powi(2)
        });
        pulls.fold(0.0, f64::max)
    }

    /// For how many seconds an endless horizon follows a `course`. That is [`LAPS`] periods of its orbit, by Kepler's third law.
    /// It is infinite for a craft that is in no orbit, unless the craft might never leave and so would take endless work.
    pub(crate) fn laps<V: PredictionVector>(&self, course: &Course<V>) -> f64 {
        let Some(shared) = self
            .0
            .as_ref()
            .filter(|_| course.is_attracted && course.plan.is_none())
        else {
            return f64::INFINITY;
        };
        // The attractor with the shortest circular period matters most. `orbit` holds that period and the period of
        // the true ellipse.
        let (mut shortest_circle, mut orbit) = (f64::INFINITY, (f64::INFINITY, f64::INFINITY));
        // A craft that is bound to no single attractor may orbit them all. These sums are weighted by each attractor's strength.
        let (mut total, mut depth, mut drift) = (0.0, 0.0, V::Wide::default());
        for (craft, attractor, seen) in self.seen_from::<V>(course.state()) {
            let strength = f64::from(attractor.strength);
            if craft == course.craft || strength <= 0.0 {
                continue;
            }
            let period = |axis: f64| TAU * (axis * axis * axis / strength).sqrt();
            let distance = seen.position.length().max(attractor.radius.into());
            let (circle, per_axis) = (
                period(distance),
                2.0 / distance - seen.velocity.dot(seen.velocity) / strength,
            );
            shortest_circle = shortest_circle.min(circle);
            (total, depth) = (total + strength, depth + strength / distance);
            drift = drift + seen.velocity * strength;
            if per_axis > 0.0 && circle < orbit.0 {
                orbit = (circle, period(per_axis.recip()).min(LONGEST_LAP * circle));
            }
        }
        let per_axis = (2.0 * depth - drift.dot(drift) / (total * total)) / total;
        if orbit.1.is_infinite() && per_axis > 0.0 {
            let period = TAU / (per_axis * per_axis * per_axis * total).sqrt();
            orbit.1 = period.min(LONGEST_LAP * shortest_circle);
        }
        let may_never_leave = course.drag > 0.0 || shared.sources.iter().any(Source::is_pulled);
        LAPS * if orbit.1.is_infinite() && may_never_leave {
            shortest_circle
        } else {
            orbit.1
        }
    }

    /// Returns `path` extended up to the time `until`, if the work allows. The budget of steps is divided among this many `bodies`.
    #[inline]
    pub(crate) fn extended<'a, V: PredictionVector>(
        &self,
        course: &Course<V>,
        path: &'a Path<V::Wide>,
        until: f64,
        bodies: usize,
    ) -> Cow<'a, Path<V::Wide>> {
        let mut path = Cow::Borrowed(path);
        if path.known_until() < until {
            self.until(until, bodies)
                .follow(course, path.to_mut(), until);
        }
        path
    }
}

/// The time up to which the paths of all the `sources` are known.
fn known_until(sources: &[Source]) -> f64 {
    let ends = sources.iter().map(|source| source.path.known_until());
    ends.fold(f64::INFINITY, f64::min)
}

impl Gravity {
    pub(crate) fn map_ids(&mut self, map: IdMapper) {
        if let Some(shared) = self.0.take() {
            let mut sources = shared.sources.clone();
            (sources.iter_mut()).for_each(|source| source.course.craft = map(source.course.craft));
            *self = Self::new(sources, shared.plane, shared.wrap);
        }
    }
}
