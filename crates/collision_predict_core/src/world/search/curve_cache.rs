//! A Verlet list for curves. It stores each body's path with a margin around it, followed past the horizon, and the pairs of
//! those paths that meet.
//!
//! The cache *holds* a body for as long as the body is sure to keep within its margin. Pairs of held bodies need no search.

use std::borrow::Cow;

use super::seams::Seams;
use super::sliced::{Sliced, sort_and_dedup};
use super::track::{Track, member_filter};
use crate::geometry::{PredictionVector, Wrap};
use crate::index::{Proxy, SlotPair, rounded_outward};
use crate::motion::{Field, Reference, Relative};
use crate::support::completeness::Completeness;
use crate::support::parallel::Workers;
use crate::support::sampling::{median, stride};
use crate::world::store::{BodyStore, BodyView};

/// A cache lasts for this fraction of the longest horizon. A longer life makes it dearer to build, and lets bodies drift further.
const LIFE: f32 = 1.0 / 3.0;
/// A body's margin is this fraction of the median radius, which adds about the same fraction of false pairs.
const MARGIN_PER_RADIUS: f32 = 0.1;
/// The margin grows by this fraction of the body's distance from the origin, for the rounding that a game's own steps accumulate.
const MARGIN_PER_DISTANCE: f32 = 16.0 * f32::EPSILON;
/// How many levels deep a pair's chords are subdivided, to narrow the time in which the pair must be tested.
const CUTS: u32 = 6;
/// A path with more legs than this is not cached, because each of its pairs would walk those legs several times.
const MOST_LEGS: usize = 256;
/// The bodies, or the pairs, that one thread takes at a time.
const JOB: usize = 512;

/// A body as it was when the cache was built.
#[derive(Clone)]
struct Entry<V: PredictionVector> {
    proxy: Proxy<V>,
    reference: Reference<V::Wide>,
    margin: f32,
    /// The time up to which the path is followed.
    until: f32,
}

#[derive(Clone, Copy)]
struct CachedPair {
    slots: SlotPair,
    /// The ages of the cache between which the pair must be tested.
    due: [f32; 2],
}

/// The cached paths of a scene's bodies, and the pairs among them.
pub(super) struct CurveCache<V: PredictionVector> {
    pub sliced: Sliced<V>,
    /// The entry of each slot, and whether the cache still holds that slot's body.
    entries: Vec<Option<Entry<V>>>,
    is_held: Vec<bool>,
    pairs: Vec<CachedPair>,
    /// The wrap that the next two fields are right for. It is off if they are of no use.
    pub wrap: Wrap,
    /// How far the cached paths stray out of the world, and their pairs that meet across an edge.
    pub seams: Seams,
    seam_pairs: Vec<CachedPair>,
    /// The attractors and the longest horizon, as they were when the cache was built.
    field: Field,
    longest_horizon: f32,
    /// The seconds since the cache was built.
    age: f64,
}

impl<V: PredictionVector> Entry<V> {
    /// Returns `None` if the body's path has too many legs, or is not known far enough, to be of use.
    fn new(body: BodyView<V>, margin: f32, field: &Field) -> Option<Self> {
        let longest_horizon = body.store.longest_horizon();
        let until = body.lasts_until(longest_horizon) + LIFE * longest_horizon;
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
                reference: Reference::new(
                    path,
                    course,
                    field,
                    margin.into(),
                    longest_horizon.into(),
                ),
                margin,
                until,
            },
        )
    }

    /// The body's track in a new cache, widened by its margin and lengthened by the cache's `life`.
    fn track(&self, life: f32) -> Track<'_, V> {
        let mut proxy = self.proxy;
        proxy.ball.radius = (proxy.ball.radius + self.margin).next_up();
        proxy.horizon = (proxy.horizon + life).next_up();
        Track {
            proxy,
            path: Cow::Borrowed(&self.reference.path),
            until: self.until.into(),
            from: 0.0,
        }
    }

    /// Whether the `body` is sure to keep within the margin of this entry's path. `shift` is how far any attractor strays.
    #[inline]
    fn holds(&self, body: BodyView<V>, shift: f64) -> bool {
        let (seconds, margin) = (
            f64::from(body.lasts_until(body.store.longest_horizon())),
            f64::from(self.margin),
        );
        let is_alike = !body.is_vacant()
            && !body.kind.is_fixed()
            && !body.kind.is_followed()
            && member_filter(body) == self.proxy.filter
            && body.proxy().ball.radius <= self.proxy.ball.radius
            && body.store.settings.on_curves(body.horizon) <= self.proxy.horizon
            && seconds <= f64::from(self.until) + self.reference.path.start;
        let offset = body.ball.position.widen() - self.proxy.ball.position.widen();
        let quick = || {
            let plain = body.extras.filter(|it| it.is_curved && it.path.is_none())?;
            // If the path is near the limit of work, only integrating it can tell whether it is now cut short.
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
    /// Builds a cache of all the bodies, reusing the buffers of `sliced` and `pairs`. If it finds more than `most` pairs, it is
    /// cut off and must not be used.
    pub fn new(
        mut sliced: Sliced<V>,
        bodies: &BodyStore<V>,
        workers: Workers,
        most: usize,
        pairs: &mut Vec<SlotPair>,
    ) -> (Self, Completeness) {
        let (longest_horizon, slots) = (bodies.longest_horizon(), bodies.records().len());
        let (life, records) = (LIFE * longest_horizon, bodies.records().iter());
        let field = bodies
            .gravity
            .until((longest_horizon + life).into(), bodies.attracted());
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
                    *entry = (body.filter.is_active()
                        && !body.kind.is_fixed()
                        && !body.kind.is_followed())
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
            [(longest_horizon + life).into(); 2],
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
                    *cached = due(slots.map(|slot| entry(slot).track(life)), life)
                        .map(|due| CachedPair { slots, due });
                }
            },
        );
        let mut pairs: Vec<_> = cached.into_iter().flatten().collect();
        pairs.shrink_to_fit();
        let mut cache = Self {
            sliced,
            entries,
            is_held,
            pairs,
            wrap: Wrap::default(),
            seams: Seams::default(),
            seam_pairs: Vec::new(),
            field,
            longest_horizon,
            age: 0.0,
        };
        if bodies.wrap.is_on()
            && completeness.is_whole()
            && let Some(found) = cache.search_seams(bodies, most)
        {
            (cache.wrap, (cache.seams, cache.seam_pairs)) = (bodies.wrap, found);
        }
        (cache, completeness)
    }

    /// How far the paths of a new cache stray out of the world, and their pairs across its edges. `None` if those pairs are more
    /// than the `most`, or if a path may meet any other.
    fn search_seams(&self, bodies: &BodyStore<V>, most: usize) -> Option<(Seams, Vec<CachedPair>)> {
        let (wrap, life) = (&bodies.wrap, LIFE * self.longest_horizon);
        let track = |slot: u32| {
            self.entries[slot as usize]
                .as_ref()
                .expect("each member has an entry")
                .track(life)
        };
        let (mut seams, mut pairs, mut others) = (Seams::within(wrap), Vec::new(), Vec::new());
        for &slot in &self.sliced.members {
            if wrap.repeats(bodies.records()[slot as usize].ball.radius.into()) {
                seams.add(slot, track(slot).corners(), wrap);
            }
        }
        for &slot in &seams.crossers {
            for lap in seams.laps_of_box(bodies, track(slot).corners())? {
                let image = || {
                    let mut own = track(slot);
                    own.proxy.ball = own.proxy.ball.in_lap(lap);
                    own
                };
                self.sliced
                    .query(&image(), 0.0, usize::MAX, &mut |other| others.push(other));
                others.sort_unstable();
                others.dedup();
                for other in others.drain(..).filter(|&other| other != slot) {
                    pairs.extend(due([image(), track(other)], life).map(|due| CachedPair {
                        slots: [slot, other],
                        due,
                    }));
                }
            }
            (pairs.len() <= most).then_some(())?;
        }
        Some((seams, pairs))
    }

    /// Works out which bodies the cache still holds. Returns `false` if the cache has expired.
    pub fn update(&mut self, bodies: &BodyStore<V>, workers: Workers) -> bool {
        let (age, longest_horizon) = (
            self.age + self.time_passed(bodies),
            bodies.longest_horizon(),
        );
        if !(age <= (LIFE * self.longest_horizon).into() && longest_horizon <= self.longest_horizon)
        {
            return false;
        }
        self.age = age.max(0.0);
        let (age, slots) = (self.age, bodies.records().len());
        self.sliced.frame.start = -age;
        let shift = bodies.field().strays_from(
            &self.field,
            (age, Default::default()),
            longest_horizon.into(),
        );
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

    /// The seconds since the last tick, as the median of how far the bodies have gone along their paths. The clock is not used
    /// because it may be wrong. A wrong guess costs only speed.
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

    /// How many bodies need a search, because the cache does not hold them.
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

    /// How many bodies the cache holds.
    pub fn held(&self) -> usize {
        self.is_held
            .iter()
            .map(|&is_held| usize::from(is_held))
            .sum()
    }

    /// The pairs of held bodies that may touch within their horizon.
    pub fn due_pairs(&self) -> impl Iterator<Item = SlotPair> {
        self.due_among(&self.pairs)
    }

    /// The pairs of held bodies that may touch across an edge. A pair may come more than once.
    pub fn due_pairs_across_seams(&self) -> impl Iterator<Item = SlotPair> {
        self.due_among(&self.seam_pairs)
    }

    fn due_among(&self, pairs: &[CachedPair]) -> impl Iterator<Item = SlotPair> {
        let is_due = |pair: &&CachedPair| {
            f64::from(pair.due[0]) <= self.age && self.age <= pair.due[1].into()
        };
        let pairs = pairs.iter().filter(is_due).map(|pair| pair.slots);
        pairs.filter(|&[a, b]| self.holds(a) && self.holds(b))
    }
}

/// The ages of the cache between which the tracks of two entries may touch within their horizon, or `None` if they never may.
fn due<V: PredictionVector>([a, b]: [Track<V>; 2], life: f32) -> Option<[f32; 2]> {
    let horizon = f64::from(a.proxy.horizon.max(b.proxy.horizon)) - f64::from(life);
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
