//! The paths that bodies take among attractors whose own paths are known.

use std::sync::Arc;

use bevy_math::DVec3;

use super::source::{Seen, Source, pull, timescale};
use crate::geometry::PredictionPlane;
use crate::geometry::{PredictionVector, WideVector, Wrap};
use crate::motion::burning::Burning;
use crate::motion::burns::Burnt;
use crate::motion::course::Course;
use crate::motion::cubic::State;
use crate::motion::euler::EulerMatch;
use crate::motion::integrator::{Forces, Integrator};
use crate::motion::legs::{Leg, Legs};
use crate::motion::path::{Path, Route};
use crate::motion::relative::Relative;

/// The attractors with their paths.
#[derive(Clone, Default)]
pub struct Field {
    pub(super) sources: Arc<[Source]>,
    /// The time up to which the paths of all the attractors are known.
    pub(super) known_until: f64,
    pub(super) plane: PredictionPlane,
    /// In a world that wraps, each attractor pulls from its nearest image.
    pub(super) wrap: Wrap,
    /// How many integration steps each body may attempt.
    pub(super) tries: usize,
}

impl Field {
    /// Extends the `path` of an attracted `course` by integration, up to the time `until` or as far as the work allows.
    #[inline(never)]
    pub(crate) fn follow<V: PredictionVector>(
        &self,
        course: &Course<V>,
        path: &mut Path<V::Wide>,
        until: f64,
    ) {
        if let Route::Kept(..) = path.route {
            path.route = Route::Attracted(course.ballistic(), Legs::default());
        }
        let Route::Attracted(law, legs) = &mut path.route else {
            return;
        };
        if self.sources.is_empty() {
            path.route = course
                .burns
                .as_ref()
                .map_or(Route::Ballistic(*law), |burns| {
                    Route::burning(burns, *law, path.start)
                });
            return;
        }
        let particle = Particle::new(self, course, path.start);
        let state = if legs.len() > 0 {
            legs.leg(legs.end).0.state(legs.end)
        } else {
            law.velocity = particle.starting_velocity();
            State::new(V::Wide::default(), law.velocity)
        };
        let mut until = until.min(self.known_until);
        if path.start > 0.0 {
            // Round up, so that subtracting the start here and adding it again later cannot fall short of `until`.
            until = until.next_up() - path.start;
        }
        if let Some(burns) = &course.burns {
            *legs = Burning::new(burns, (*law, Some(&particle)), until).legs;
            return;
        }
        let mut tries = self.tries.saturating_sub(legs.len());
        let mut last = Integrator::new(legs.end, [state], &particle);
        while last.time < until
            && let Some(next) = last.stepped(until, &particle, &mut tries)
        {
            let [from, to] = [&last, &next].map(|at| (at.states[0], at.rates[0].velocity));
            legs.push_quintic(from, to, next.time);
            last = next;
        }
    }

    /// How far the craft of a `course` has got with its burns after some `seconds`.
    pub fn burnt<V: PredictionVector>(&self, course: &Course<V>, seconds: f64) -> Option<Burnt> {
        Some(self.burn(course, seconds)?.0)
    }

    /// When the last burn of a `course` ends or begins to hold, if that is within some `seconds`.
    pub(crate) fn end_of_burns<V: PredictionVector>(
        &self,
        course: &Course<V>,
        seconds: f64,
    ) -> Option<f64> {
        self.burn(course, seconds)?.1
    }

    fn burn<V: PredictionVector>(
        &self,
        course: &Course<V>,
        seconds: f64,
    ) -> Option<(Burnt, Option<f64>)> {
        let (burns, particle) = (
            course.burns.as_ref().filter(|_| course.plan.is_none())?,
            Particle::new(self, course, 0.0),
        );
        let mut law = course.ballistic();
        let field = (course.is_attracted && self.has_attractors()).then(|| {
            law.velocity = particle.starting_velocity();
            &particle as &dyn Forces<V::Wide>
        });
        let path = Burning::of_burns(
            burns,
            (law, field),
            field.map_or(seconds, |_| seconds.min(self.known_until)),
        );
        Some((path.burnt, path.ended))
    }

    /// One step of the integration of an attracted `course`, from the `state` that it has at some `time`. Returns the leg, whose
    /// times count from that time, and when it ends. Returns `None` if the attractors are not known that far, or if no step is
    /// accurate.
    pub(crate) fn next_leg<V: PredictionVector>(
        &self,
        course: &Course<V>,
        (time, state): (f64, State<V::Wide>),
        until: f64,
    ) -> Option<(Leg<V::Wide>, f64)> {
        /// Each try is up to five times shorter than the last.
        const TRIES: usize = 16;
        let particle = Particle::new(self, course, 0.0);
        let first = Integrator::new(time, [state], &particle);
        let last = first.stepped(until.min(self.known_until), &particle, &mut { TRIES })?;
        let ([from, to], mut legs) = (
            [&first, &last].map(|at| (at.states[0], at.rates[0].velocity)),
            Legs::default(),
        );
        legs.push_quintic(from, to, last.time - time);
        Some((*legs.leg(0.0).0, last.time))
    }

    /// The pull on the craft of a `course` that has this `state` at some `time`, and the seconds in which that pull could change by
    /// its own size.
    pub(crate) fn pull_on<V: PredictionVector>(
        &self,
        course: &Course<V>,
        time: f64,
        state: State<V::Wide>,
    ) -> (V::Wide, f64) {
        let particle = Particle::new(self, course, 0.0);
        (
            pull(course.craft, particle.sources(time, state)) * particle.matched.gain,
            particle.timescale(time, &[state]),
        )
    }

    pub(crate) fn map_ids(&mut self, map: crate::support::id::IdMapper) {
        Arc::make_mut(&mut self.sources)
            .iter_mut()
            .for_each(|source| source.course.craft = map(source.course.craft));
    }

    /// Whether there are any attractors.
    pub(crate) fn has_attractors(&self) -> bool {
        !self.sources.is_empty()
    }

    /// The initial velocity of the curve of an attracted `course` that starts now.
    #[inline]
    pub(crate) fn starting_velocity<V: PredictionVector>(&self, course: &Course<V>) -> V::Wide {
        Particle::new(self, course, 0.0).starting_velocity()
    }

    /// Returns how far a craft on a `course` travels in some `seconds`, and the velocity that a game must then give it.
    ///
    /// If the path takes too much work to integrate, the `Err` holds a rough answer from a single Euler step.
    pub fn fly<V: PredictionVector>(
        &self,
        course: &Course<V>,
        seconds: f64,
    ) -> Result<State<V::Wide>, State<V::Wide>> {
        let mut path = course.path(0.0);
        self.follow(course, &mut path, seconds);
        if path.known_until() < seconds {
            let velocity = self.velocity_after_euler_step(course, seconds);
            return Err(State::new(velocity * seconds, velocity));
        }
        let state = path.state(seconds);
        Ok(State::new(
            state.position,
            self.game_velocity(course, seconds, state),
        ))
    }

    /// The fallback for a `course` that cannot be integrated. The drag is applied implicitly, so a step of any length is stable.
    fn velocity_after_euler_step<V: PredictionVector>(
        &self,
        course: &Course<V>,
        seconds: f64,
    ) -> V::Wide {
        let acceleration = Particle::new(self, course, 0.0).acceleration(0.0, State::default());
        (course.state().velocity + acceleration * seconds)
            / (1.0 + f64::from(course.drag) * seconds)
    }

    /// Whether this `path` takes at most half of the steps allowed, so that a similar one will not be cut short. Where the
    /// world wraps, the pull jumps, and so no path is like another.
    #[inline]
    pub(crate) fn affords<W: WideVector>(&self, path: &Path<W>) -> bool {
        2 * path.legs_until(f64::INFINITY) <= self.tries && !self.wrap.is_on()
    }

    /// An upper bound on the tidal gradient, which is the change of pull per unit of distance, within `margin` of a `path`.
    pub(crate) fn tide<V: PredictionVector>(
        &self,
        course: &Course<V>,
        path: &Path<V::Wide>,
        margin: f64,
    ) -> f64 {
        /// Within half of an integration step, the distance to an attractor cannot shrink below this fraction of itself.
        const KEPT: f64 = 0.7;
        let Route::Attracted(_, legs) = &path.route else {
            return 0.0;
        };
        let particle = Particle::new(self, course, 0.0);
        let tides = legs.knots().map(|time| {
            let sources = particle.sources(time, path.state(time));
            let tides =
                sources
                    .filter(|source| source.0 != course.craft)
                    .map(|(_, attractor, seen)| {
                        let nearest =
                            (KEPT * seen.position.length() - margin).max(f32::MIN_POSITIVE.into());
                        2.0 * attractor.pull_per_length(nearest).abs()
                    });
            tides.sum::<f64>()
        });
        tides.fold(0.0, f64::max) * particle.matched.gain
    }

    /// An upper bound on how far any attractor strays, before the time `until`, from its path in an `older` field that was made
    /// `age` seconds ago, from an origin that has since `shifted`. It is infinite if the two fields have different attractors, or are not known that far.
    pub(crate) fn strays_from(
        &self,
        older: &Self,
        (age, shifted): (f64, DVec3),
        until: f64,
    ) -> f64 {
        let is_alike = (self.sources.len(), self.plane, self.wrap)
            == (older.sources.len(), older.plane, older.wrap);
        if !is_alike || self.known_until.min(older.known_until - age) < until {
            return f64::INFINITY;
        }
        let strays = self
            .sources
            .iter()
            .zip(older.sources.iter())
            .map(|(new, old)| {
                if (new.attractor, new.course.craft) != (old.attractor, old.course.craft) {
                    return f64::INFINITY;
                }
                let expected = Path {
                    start: -age,
                    ..old.path.clone()
                };
                Relative::new(&expected, &new.path, new.position + shifted - old.position)
                    .furthest(until, 0.0)
            });
        strays.fold(0.0, f64::max)
    }

    /// How far from the origin any attractor may get within some `seconds`, at its present speed.
    pub(crate) fn extent(&self, seconds: f64) -> f64 {
        let states = self.sources.iter().map(|source| source.state(0.0));
        states
            .map(|state| state.position.length() + state.velocity.length() * seconds)
            .fold(0.0, f64::max)
    }

    /// The velocity that a game must give a craft in this `state`, for the craft to stay on the same path.
    fn game_velocity<V: PredictionVector>(
        &self,
        course: &Course<V>,
        time: f64,
        state: State<V::Wide>,
    ) -> V::Wide {
        if course.plan.is_some() {
            return state.velocity;
        }
        let mut acceleration = course.acceleration.widen();
        if course.is_attracted {
            acceleration = Particle::new(self, course, 0.0).acceleration(time, state);
        }
        course.game_velocity(state.velocity, acceleration)
    }
}

/// A test particle: a craft that feels the field and adds nothing to it. Its time counts from its `start`.
struct Particle<'a, V: PredictionVector> {
    field: &'a Field,
    course: &'a Course<V>,
    start: f64,
    matched: EulerMatch,
    origin: V::Wide,
    wrap: Option<Wrap>,
}

impl<'a, V: PredictionVector> Particle<'a, V> {
    #[inline(always)]
    fn new(field: &'a Field, course: &'a Course<V>, start: f64) -> Self {
        let matched = EulerMatch::new(course.drag, course.step);
        Self {
            field,
            course,
            start,
            matched,
            origin: course.state().position,
            wrap: field
                .wrap
                .is_on()
                .then(|| field.wrap.arranged::<V>(field.plane)),
        }
    }

    /// Each attractor as the particle sees it, at this `time` and in this `state`.
    #[inline(always)]
    fn sources(&self, time: f64, mut state: State<V::Wide>) -> impl Iterator<Item = Seen<V::Wide>> {
        let plane = self.field.plane;
        let project = move |world: DVec3| V::Wide::from_3d(plane.arrange_wide::<V>(world));
        state.position = state.position + self.origin;
        self.field.sources.iter().map(
            #[inline(always)]
            move |source| {
                let State { position, velocity } = source.state(self.start + time);
                let mut seen = State::new(project(position), project(velocity)) - state;
                if let Some(wrap) = &self.wrap {
                    seen.position = seen.position - wrap.lap(seen.position);
                }
                (source.course.craft, source.attractor, seen)
            },
        )
    }

    #[inline(always)]
    fn starting_velocity(&self) -> V::Wide {
        let acceleration = self.acceleration(0.0, State::default());
        (self.matched).to_curve(self.course.state().velocity, acceleration)
    }

    /// The acceleration from thrust and attraction, without the drag.
    #[inline(always)]
    fn acceleration(&self, time: f64, state: State<V::Wide>) -> V::Wide {
        self.course.acceleration.widen() + pull(self.course.craft, self.sources(time, state))
    }
}

impl<V: PredictionVector> Forces<V::Wide> for Particle<'_, V> {
    #[inline(always)]
    fn rates(&self, time: f64, states: &[State<V::Wide>], rates: &mut [State<V::Wide>]) {
        let velocity = states[0].velocity;
        let force = self.acceleration(time, states[0]) * self.matched.gain;
        rates[0] = State::new(velocity, force - velocity * self.matched.drag);
    }

    #[inline(always)]
    fn timescale(&self, time: f64, states: &[State<V::Wide>]) -> f64 {
        timescale(self.course.craft, self.sources(time, states[0]))
    }

    #[inline(always)]
    fn is_precise(&self) -> bool {
        self.course.precise.is_some()
    }
}
