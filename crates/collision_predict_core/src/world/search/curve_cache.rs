//! A Verlet list for curves: each body's path with a margin, followed past its horizon, and the pairs of those that meet.
//!
//! It *holds* a body for as long as that is sure to keep within the margin. The pairs of such bodies need no search.

use std::borrow::Cow;

use super::sliced::{Sliced, sort_and_dedup};
use super::track::{Track, member_filter};
use crate::geometry::PredictionVector;
use crate::index::{Proxy, SlotPair, rounded_outward};
use crate::motion::{Field, Reference, Relative};
use crate::support::completeness::Completeness;
use crate::support::parallel::Workers;
use crate::support::sampling::{median, stride};
use crate::world::store::{BodyStore, BodyView};

/// It lasts for this share of the furthest horizon. Longer means dearer builds, and more drift.
const LIFE: f32 = 1.0 / 3.0;
/// A margin is this share of the usual radius, which adds about as many false pairs...
const MARGIN_PER_RADIUS: f32 = 0.1;
/// ...and this share of a body's distance from the origin, for the rounding that a game's own steps add up.
const MARGIN_PER_DISTANCE: f32 = 16.0 * f32::EPSILON;
/// How often a pair's chords are cut, to narrow the time in which it matters.
const CUTS: u32 = 6;
/// Each of a path's pairs walks its legs several times, so one with more than this is left to the search.
const MOST_LEGS: usize = 256;
/// The bodies, or the pairs, that one thread takes at a time.
const JOB: usize = 512;

/// A body as it was when the cache was built.
#[derive(Clone)]
struct Entry<V: PredictionVector> {
    proxy: Proxy<V>,
    reference: Reference<V::Wide>,
    margin: f32,
    /// How far the path is followed.
    until: f32,
}

#[derive(Clone, Copy)]
struct CachedPair {
    slots: SlotPair,
    /// The ages of the cache between which it must be tested.
    due: [f32; 2],
}

pub(super) struct CurveCache<V: PredictionVector> {
    pub sliced: Sliced<V>,
    /// By slot, as is `is_held`.
    entries: Vec<Option<Entry<V>>>,
    is_held: Vec<bool>,
    pairs: Vec<CachedPair>,
    field: Field,
    reach: f32,
    /// The seconds since it was built.
    age: f64,
}

impl<V: PredictionVector> Entry<V> {
    /// `None` if its path is too long, or not known far enough, to be of use.
    fn new(body: BodyView<V>, margin: f32, field: &Field) -> Option<Self> {
        let reach = body.store.reach();
        let until = body.lasts_until(reach) + LIFE * reach;
        let mut path = body.first_path().into_owned();
        let course = body.extras.map(|extras| &extras.course);
        course.inspect(|course| field.follow(course, &mut path, until.into()));
        let margin = margin + MARGIN_PER_DISTANCE * body.ball.position.taxicab();
        let (horizon, filter) = (
            body.store.settings.on_curves(body.horizon),
            member_filter(body),
        );
        (path.known_until() >= until.into() && path.legs_until(until.into()) <= MOST_LEGS).then(
            || Self {
                proxy: Proxy {
                    horizon,
                    filter,
                    ..body.proxy()
                },
                reference: Reference::new(path, course, field, margin.into(), reach.into()),
                margin,
                until,
            },
        )
    }

    /// For a cache that lasts this long, when it is new.
    fn track(&self, life: f32) -> Track<'_, V> {
        let mut proxy = self.proxy;
        proxy.ball.radius = (proxy.ball.radius + self.margin).next_up();
        proxy.horizon = (proxy.horizon + life).next_up();
        Track {
            proxy,
            path: Cow::Borrowed(&self.reference.path),
            until: self.until.into(),
        }
    }

    /// `shift` is how far any attractor strays.
    #[inline]
    fn holds(&self, body: BodyView<V>, shift: f64) -> bool {
        let (seconds, margin) = (
            f64::from(body.lasts_until(body.store.reach())),
            f64::from(self.margin),
        );
        let is_alike = !body.is_vacant()
            && !body.is_fixed()
            && member_filter(body) == self.proxy.filter
            && body.proxy().ball.radius <= self.proxy.ball.radius
            && body.store.settings.on_curves(body.horizon) <= self.proxy.horizon
            && seconds <= f64::from(self.until) + self.reference.path.start;
        let offset = body.ball.position.widen() - self.proxy.ball.position.widen();
        let quick = || {
            let plain = body.extras.filter(|it| it.is_curved && it.path.is_none())?;
            // Only integrating it tells whether it is cut short.
            if plain.course.is_attracted && !body.store.field().affords(&self.reference.path) {
                return None;
            }
            let orbit = || (body.store.field().starting_velocity(&plain.course), shift);
            self.reference.quick_bound(offset, &plain.course, orbit)
        };
        is_alike
            && (quick().is_some_and(|bound| bound <= margin)
                || self
                    .reference
                    .holds(offset, &body.path(0.0), seconds, margin))
    }
}

impl<V: PredictionVector> CurveCache<V> {
    /// Takes in all the bodies, using the buffers of `sliced` and `pairs`. With more pairs than the `most`,
    /// it is cut off and of no use.
    pub fn new(
        mut sliced: Sliced<V>,
        bodies: &BodyStore<V>,
        workers: Workers,
        most: usize,
        pairs: &mut Vec<SlotPair>,
    ) -> (Self, Completeness) {
        let (reach, slots) = (bodies.reach(), bodies.records().len());
        let (life, records) = (LIFE * reach, bodies.records().iter());
        let field = bodies
            .gravity
            .until((reach + life).into(), bodies.attracted());
        let margin = MARGIN_PER_RADIUS
            * median(
                records
                    .step_by(stride(slots))
                    .map(|body| body.proxy().ball.radius),
            );
        let mut entries = vec![None; slots];
        workers.run(
            slots,
            entries.chunks_mut(JOB).zip((0..).step_by(JOB)),
            |(entries, first)| {
                for (entry, body) in entries
                    .iter_mut()
                    .zip((first..).map(|slot| bodies.view(slot)))
                {
                    *entry = (body.filter.is_active() && !body.is_fixed())
                        .then(|| Entry::new(body, margin, &field))
                        .flatten();
                }
            },
        );
        let is_held: Vec<_> = entries.iter().map(Option::is_some).collect();
        sliced.members.clear();
        sliced
            .members
            .extend((0..slots as u32).filter(|&slot| is_held[slot as usize]));
        let entry = |slot: u32| {
            entries[slot as usize]
                .as_ref()
                .expect("each member has an entry")
        };
        let completeness = sliced.rebuild(
            [(reach + life).into(); 2],
            &|slot| entry(slot).track(life),
            most,
            pairs,
        );
        pairs.truncate(if completeness.is_whole() {
            usize::MAX
        } else {
            0
        });
        sort_and_dedup(pairs);

        let mut cached = vec![None; pairs.len()];
        workers.run(
            pairs.len(),
            cached.chunks_mut(JOB).zip(pairs.chunks(JOB)),
            |(cached, pairs)| {
                for (cached, &slots) in cached.iter_mut().zip(pairs) {
                    *cached = due(slots.map(entry), life).map(|due| CachedPair { slots, due });
                }
            },
        );
        let mut pairs: Vec<_> = cached.into_iter().flatten().collect();
        pairs.shrink_to_fit();
        (
            Self {
                sliced,
                entries,
                is_held,
                pairs,
                field,
                reach,
                age: 0.0,
            },
            completeness,
        )
    }

    /// Finds which bodies it still holds. Returns `false` if it has run out.
    pub fn update(&mut self, bodies: &BodyStore<V>, workers: Workers) -> bool {
        let (age, reach) = (self.age + self.time_passed(bodies), bodies.reach());
        if !(age <= (LIFE * self.reach).into() && reach <= self.reach) {
            return false;
        }
        self.age = age.max(0.0);
        let (age, slots) = (self.age, bodies.records().len());
        self.sliced.frame.start = -age;
        let shift = bodies.field().strays_from(&self.field, age, reach.into());
        self.entries.truncate(slots);
        self.is_held.resize(self.entries.len(), false);
        let jobs = self
            .entries
            .chunks_mut(JOB)
            .zip(self.is_held.chunks_mut(JOB));
        workers.run(
            slots,
            jobs.zip((0..).step_by(JOB)),
            |((entries, is_held), first)| {
                for ((entry, is_held), slot) in entries.iter_mut().zip(is_held).zip(first..) {
                    *is_held = entry.as_mut().is_some_and(|entry| {
                        entry.reference.path.start = -age;
                        entry.holds(bodies.view(slot), shift)
                    });
                }
            },
        );
        true
    }

    /// Since the last tick, as most bodies tell it. A wrong guess costs only time, and a clock may be wrong.
    fn time_passed(&self, bodies: &BodyStore<V>) -> f64 {
        let pairs = self.entries.iter().zip(bodies.records());
        let guesses = pairs
            .step_by(stride(self.entries.len()))
            .filter_map(|(entry, body)| {
                let entry = entry.as_ref()?;
                entry
                    .reference
                    .seconds_to(body.ball.position.widen() - entry.proxy.ball.position.widen())
            });
        median(guesses).into()
    }

    #[inline]
    pub fn holds(&self, slot: u32) -> bool {
        self.is_held.get(slot as usize) == Some(&true)
    }

    /// How many bodies need a search, because it does not hold them.
    pub fn strays(&self, bodies: &BodyStore<V>) -> usize {
        let mut strays = 0;
        bodies.each_unfixed_run(|run| {
            let slots = (run.start as u32..run.end as u32).filter(|&slot| !self.holds(slot));
            strays += slots
                .filter(|&slot| {
                    !bodies.kind(slot).is_fixed() && bodies.view(slot).filter.is_active()
                })
                .count();
        });
        strays
    }

    /// How many bodies it holds.
    pub fn held(&self) -> usize {
        self.is_held
            .iter()
            .map(|&is_held| usize::from(is_held))
            .sum()
    }

    /// The pairs of bodies that it holds, and that may touch within their horizon.
    pub fn due_pairs(&self) -> impl Iterator<Item = SlotPair> {
        let is_due = |pair: &&CachedPair| {
            f64::from(pair.due[0]) <= self.age && self.age <= pair.due[1].into()
        };
        let pairs = self.pairs.iter().filter(is_due).map(|pair| pair.slots);
        pairs.filter(|&[a, b]| self.holds(a) && self.holds(b))
    }
}

/// The ages at which two entries may touch within their horizon.
fn due<V: PredictionVector>([a, b]: [&Entry<V>; 2], life: f32) -> Option<[f32; 2]> {
    let horizon = f64::from(a.proxy.horizon.max(b.proxy.horizon));
    let [a, b] = [a, b].map(|entry| entry.track(life));
    let until = a
        .until
        .min(b.until)
        .min(a.proxy.horizon.max(b.proxy.horizon).into());
    let (ours, theirs) = (a.proxy.ball, b.proxy.ball);
    let relative = Relative::new(
        &a.path,
        &b.path,
        theirs.position.widen() - ours.position.widen(),
    );
    let [from, until] = rounded_outward(relative.window(
        [0.0, until],
        f64::from(ours.radius) + f64::from(theirs.radius),
        CUTS,
    )?);
    Some([((f64::from(from) - horizon) as f32).next_down(), until])
}
