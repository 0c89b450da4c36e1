//! Keeps the paths of attracted crafts from tick to tick while some body looks far ahead.
//!
//! Hours of an orbit take long to integrate, and the rounding of each new start would move its far end by tens of metres. So a path is
//! kept for as long as its craft stays on it, and is lengthened as time passes. Two kept paths need to be compared only once.

use std::sync::Arc;

use bevy_math::DVec3;
use bevy_platform::collections::HashMap;

use crate::geometry::{PredictionVector, WideVector, Wrap};
use crate::index::SlotPair;
use crate::motion::{Course, EulerStep, FOR_EVER, Field, Flown, Legs, Path, Relative};
use crate::support::id::{Id, IdMap, IdMapper};
use crate::world::store::{BodyStore, BodyView};

/// Paths are kept if the longest horizon that has an end is more than this many seconds. A shorter one is cheap to integrate again.
pub(crate) const LONG_LOOK: f32 = 120.0;
/// A path is integrated past the horizon by a share of that horizon between these two. Each craft has its own share, so that they are
/// not all lengthened on the same tick.
const SPARE: [f64; 2] = [1.0 / 16.0, 1.0 / 8.0];
/// A craft is on its path while its state is within this share of its own size: eight steps of an `f32`.
const ROUNDING: f64 = 8.0 * f32::EPSILON as f64;
/// For a precise craft the share is this, which is about the error of the integration. It counts from where the path began.
const PRECISE: f64 = 2e-8;
/// How many levels deep a leg of a pair is cut, to tell a near pass from a hit.
const CUTS: u32 = 8;

/// One craft's path.
#[derive(Clone)]
struct Orbit<V: PredictionVector> {
    legs: Arc<Legs<V::Wide>>,
    /// The point that the legs count from, which does not move with the world's origin, and the seconds that they count from.
    start: V::Wide,
    age: f64,
    /// The index of the leg that the craft has reached.
    present: usize,
    /// The forces that it was integrated under, beside attraction.
    forces: (V, f32, EulerStep),
    /// The tick on which it was first integrated, and the seconds that the craft has flown since.
    born: u64,
    clock: f64,
}

/// For how long two kept paths stay apart.
#[derive(Clone, Copy)]
struct Clearance {
    /// When each path was first integrated, and its clock when this was found.
    born: [u64; 2],
    clocks: [f64; 2],
    /// The distance that they keep, and for how many seconds from then.
    distance: f64,
    seconds: f64,
}

/// The kept paths, by their bodies.
#[derive(Clone, Default)]
pub(crate) struct Orbits<V: PredictionVector> {
    all: IdMap<Orbit<V>>,
    clearances: HashMap<[Id; 2], Clearance>,
    /// The attractors and the world's origin on the last tick, and how many ticks there have been.
    field: Field,
    origin: DVec3,
    ticks: u64,
}

impl<V: PredictionVector> Orbits<V> {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn map_ids(&mut self, map: IdMapper) {
        self.all = self
            .all
            .drain()
            .map(|(id, orbit)| (map(id), orbit))
            .collect();
        self.clearances = self
            .clearances
            .drain()
            .map(|(ids, it)| (ids.map(&mut *map), it))
            .collect();
        self.field.map_ids(map);
    }

    /// Gives each attracted body its path, which is a kept one if it is still on that.
    pub fn update(&mut self, bodies: &mut BodyStore<V>) {
        if !(bodies.attracted() > 0
            && !bodies.settings.is_moving
            && bodies.longest_horizon() > LONG_LOOK)
        {
            if self.ticks > 0 {
                *self = Self::default();
            }
            return;
        }
        // An endless horizon follows each orbit for some laps, and a craft that escapes for ever. Such a path is not kept.
        let slots = Vec::from_iter(bodies.curved_slots());
        let horizons = slots
            .iter()
            .filter(|_| bodies.is_endless())
            .map(|&slot| bodies.view(slot).longest_horizon());
        let horizon = horizons
            .filter(|&own| own < FOR_EVER)
            .fold(bodies.longest_horizon(), f32::max);
        let (settings, horizon) = (bodies.settings, f64::from(horizon));
        let field = bodies
            .gravity
            .until(horizon * (1.0 + SPARE[1]), bodies.attracted());
        // The game may not have moved its crafts since the last tick.
        let steps = [f64::from(settings.tick), 0.0];
        let strays = |seconds: f64| {
            field.strays_from(
                &self.field,
                (seconds, settings.origin - self.origin),
                horizon,
            )
        };
        if !steps
            .into_iter()
            .any(|seconds| strays(seconds) <= 2.0 * ROUNDING * field.extent(horizon))
        {
            self.all.clear();
        }
        self.ticks += 1;
        let origin = V::Wide::from_3d(settings.plane.arrange_wide::<V>(settings.origin));
        let mut old = core::mem::take(&mut self.all);
        self.all.reserve(old.len());
        for slot in slots {
            let body = bodies.view(slot);
            let Some(extras) = body.extras.filter(|it| {
                it.course.is_attracted && it.path.is_none() && body.longest_horizon() < FOR_EVER
            }) else {
                continue;
            };
            let (id, course, until) = (
                body.id,
                &extras.course,
                f64::from(body.lasts_until(body.longest_horizon())),
            );
            let kept = old.remove(&id).and_then(|orbit| {
                orbit
                    .unwrapped(course, origin, &bodies.wrap)
                    .flown(course, &field, (origin, steps))
            });
            let orbit = match kept {
                Some(orbit) if orbit.legs.end - orbit.age >= until => Some(orbit),
                kept => Orbit::lengthened(kept, course, &field, (origin, until), self.ticks),
            };
            if let Some(orbit) = orbit {
                let path = Path::kept(
                    orbit.legs.clone(),
                    orbit.progress(course, origin),
                    course.precise.is_some(),
                );
                bodies.set_orbit(slot, path);
                self.all.insert(id, orbit);
            }
        }
        (self.field, self.origin) = (field, settings.origin);
    }

    /// Drops the `pairs` whose kept paths stay apart, from their last step to their horizon.
    pub fn drop_clear_pairs(&mut self, bodies: &BodyStore<V>, pairs: &mut Vec<SlotPair>) {
        // In a world that wraps, the bodies may still meet across an edge.
        if self.is_empty() || bodies.wrap.is_on() {
            return;
        }
        let old = core::mem::replace(&mut self.clearances, HashMap::with_capacity(pairs.len()));
        pairs.retain(|pair| {
            let mut views = pair.map(|slot| bodies.view(slot));
            if bodies.rank(views[1].id) < bodies.rank(views[0].id) {
                views.reverse();
            }
            let ([a, b], ids) = (views, views.map(|body| body.id));
            let [Some(ours), Some(theirs)] = ids.map(|id| self.all.get(&id)) else {
                return true;
            };
            let (born, clocks, horizon) = (
                [ours.born, theirs.born],
                [ours.clock, theirs.clock],
                f64::from(a.horizon_with(b)),
            );
            // The game may turn a craft, which takes a part of it to any other side. Rounding up to a power of two keeps that room steady.
            let arm = |body: BodyView<V>| {
                body.course().map_or(0.0, |course| {
                    (body.centre() - course.state().position).length()
                })
            };
            let distance = libm::exp2(libm::log2(2.0 * (arm(a) + arm(b))).ceil())
                + f64::from(a.ball.radius)
                + f64::from(b.ball.radius)
                + f64::from(a.margin.max(b.margin).max(0.0));
            let still_clear = |known: &Clearance| {
                let [first, second] = [0, 1].map(|side| clocks[side] - known.clocks[side]);
                (known.born == born && known.distance >= distance && (first - second).abs() < 1e-6)
                    .then_some(known.seconds - first)
            };
            let mut seconds = old.get(&ids).and_then(still_clear).unwrap_or(0.0).max(0.0);
            if seconds <= horizon {
                seconds = first_near(views, seconds, distance);
            }
            self.clearances.insert(
                ids,
                Clearance {
                    born,
                    clocks,
                    distance,
                    seconds,
                },
            );
            let last_step = f64::from(
                (a.ball.velocity.taxicab() + b.ball.velocity.taxicab()) * bodies.look_back(),
            );
            seconds <= horizon || (b.centre() - a.centre()).length() <= distance + 2.0 * last_step
        });
    }
}

/// The first time after `from` at which two bodies may be within a `distance`, or else the time at which either path ends.
fn first_near<V: PredictionVector>(
    pair @ [a, b]: [BodyView<V>; 2],
    from: f64,
    distance: f64,
) -> f64 {
    let ([ours, theirs], offset) = (pair.map(|body| body.path(0.0)), b.centre() - a.centre());
    let relative = Relative::new(&ours, &theirs, offset);
    let until = relative.known_until();
    // The solvers round the offset between the two, which on a later tick may be as wide as both their orbits.
    let distance = distance + ROUNDING * (offset.length() + relative.travelled(until));
    let mut legs = relative.legs(from.min(until), until);
    legs.find_map(|leg| {
        let chord = leg.chord(leg.from, leg.until).0;
        (chord.distance() <= distance + chord.pad)
            .then(|| relative.window([leg.from, leg.until], distance, CUTS))?
    })
    .map_or(until, |[first, _]| first)
}

impl<V: PredictionVector> Orbit<V> {
    fn progress(&self, course: &Course<V>, origin: V::Wide) -> Flown<V::Wide> {
        Flown {
            seconds: self.age,
            offset: course.state().position + origin - self.start,
        }
    }

    /// The same orbit, counted from the image of its start that leads to where the craft of a `course` is.
    fn unwrapped(mut self, course: &Course<V>, origin: V::Wide, wrap: &Wrap) -> Self {
        if wrap.is_on() {
            let last = self
                .legs
                .leg_from(self.present, self.age)
                .0
                .state(self.age)
                .position;
            self.start = self.start + wrap.lap(self.progress(course, origin).offset - last);
        }
        self
    }

    /// The orbit after one of two `steps` of time, if that is where the craft of a `course` is.
    fn flown(
        self,
        course: &Course<V>,
        field: &Field,
        (origin, steps): (V::Wide, [f64; 2]),
    ) -> Option<Self> {
        let (position, offset, velocity) = (
            course.state().position,
            self.progress(course, origin).offset,
            field.starting_velocity(course),
        );
        let [by_position, by_velocity] = match course.precise {
            Some(_) => [
                PRECISE * offset.taxicab() + 16.0 * f64::EPSILON * self.start.taxicab(),
                4.0 * PRECISE * velocity.taxicab(),
            ],
            None => [ROUNDING * position.taxicab(), ROUNDING * velocity.taxicab()],
        };
        let is_there = |seconds: &f64| {
            let expected = self
                .legs
                .leg_from(self.present, self.age + seconds)
                .0
                .state(self.age + seconds);
            (expected.position - offset).largest() <= by_position
                && (expected.velocity - velocity).largest() <= by_velocity
        };
        let seconds = steps
            .into_iter()
            .find(is_there)
            .filter(|seconds| self.age + seconds < self.legs.end)?;
        (self.forces == (course.acceleration, course.drag, course.step)).then_some(Self {
            age: self.age + seconds,
            present: self.legs.leg_from(self.present, self.age + seconds).1,
            clock: self.clock + seconds,
            ..self
        })
    }

    /// Integrates a `course` past the time `until`, from the end of a `kept` orbit if there is one. `None` if the work runs out.
    fn lengthened(
        kept: Option<Self>,
        course: &Course<V>,
        field: &Field,
        (origin, until): (V::Wide, f64),
        tick: u64,
    ) -> Option<Self> {
        let mut path = course.path(0.0);
        if let Some(kept) = &kept {
            path.begin_with(
                kept.legs
                    .after(kept.age, kept.progress(course, origin).offset),
            );
        }
        // The low bits of the position act as a random number that is the same on every peer.
        let lot = f64::from(course.origin[0].to_bits() % 251) / 251.0;
        field.follow(
            course,
            &mut path,
            until * (1.0 + SPARE[0] + (SPARE[1] - SPARE[0]) * lot),
        );
        let (born, clock) = kept.map_or((tick, 0.0), |kept| (kept.born, kept.clock));
        Some(Self {
            legs: Arc::new(
                path.into_orbit()
                    .filter(|legs| legs.end >= until && legs.len() > 0)?,
            ),
            start: course.state().position + origin,
            age: 0.0,
            present: 0,
            forces: (course.acceleration, course.drag, course.step),
            born,
            clock,
        })
    }
}
