//! One body's kept journey, and the decision on each tick whether it may still be used.

use std::sync::Arc;

use smallvec::SmallVec;

use super::sighting::Sighting;
use crate::geometry::PredictionVector;
use crate::support::id::{Id, IdMapper};
use crate::world::search::Swath;
use crate::world::store::BodyView;

/// A craft is *slightly* off its journey if it is within this many times the tolerances.
const LEEWAY: f64 = 16.0;
/// A contact jolts a craft, and often only for a moment. So a craft in contact may be slightly off for this many ticks. A craft whose
/// journeys keep failing gets as many for each failure after the first, up to the most. A new journey would be little better.
const PATIENCE: u8 = 3;
const MOST_PATIENCE: u8 = 8;
/// A journey has failed if it lasted for fewer seconds than this.
const SHORT_LIFE: f64 = 0.4;

/// One body of a craft whose journey is kept.
#[derive(Clone)]
pub(super) struct Kept<V: PredictionVector> {
    /// The body as it was when it set out, with that journey.
    pub sighting: Sighting<V>,
    pub swath: Swath,
    /// When the journey becomes stale at the latest.
    expiry: f64,
    /// How many journeys in a row were short-lived before this one.
    failures: u8,
    /// For how many ticks in a row the body has been slightly off its journey.
    doubts: u8,
    /// The bodies on which the journey depends: the craft's other bodies, and all that it meets.
    pub links: SmallVec<[Id; 2]>,
    /// The bodies with which it may have a prediction.
    pub partners: SmallVec<[Id; 2]>,
}

/// Whether the journey of a `body` can outlast its tick.
pub(super) fn is_keepable<V: PredictionVector>(body: BodyView<V>) -> bool {
    body.response()
        .is_some_and(|response| response.rigid_body.is_some())
        && body.course().is_some_and(|course| {
            course.plan.is_none() && course.burns.is_none() && !course.is_attracted
        })
}

impl<V: PredictionVector> Kept<V> {
    /// The journey that a `body` has been given at this `time`, in place of any `old` one. It goes `spare` seconds past the
    /// `horizon`. It has no links or partners yet.
    pub fn new(
        body: BodyView<V>,
        time: f64,
        [horizon, spare]: [f32; 2],
        old: Option<&Self>,
    ) -> Self {
        Self {
            sighting: Sighting::new(body, time),
            swath: Swath::new(body, (horizon + spare).into()),
            expiry: time + f64::from(spare) * life(body),
            failures: old.map_or(0, |old| match time - old.sighting.time {
                0.0 => old.failures,
                age if age < SHORT_LIFE => old.failures.saturating_add(1),
                _ => 0,
            }),
            doubts: 0,
            links: SmallVec::new(),
            partners: SmallVec::new(),
        }
    }

    /// Makes it expire by this `time` at the latest.
    pub fn expire_by(&mut self, time: f64) {
        self.expiry = self.expiry.min(time);
    }

    /// Whether it has lasted for as long as it could, by this `time`.
    pub fn has_expired(&self, time: f64) -> bool {
        time >= self.expiry
    }

    /// Compares a journey with its `body` at this `time`, and returns whether it may still be used. A body that `is_watched`
    /// may not be even slightly off.
    pub fn review(self: &mut Arc<Self>, body: BodyView<V>, time: f64, is_watched: bool) -> bool {
        if self.has_expired(time) || !is_keepable(body) {
            return false;
        }
        let doubts = if self.sighting.holds(body, time, 1.0) {
            0
        } else {
            self.doubts + 1
        };
        if doubts != self.doubts {
            Arc::make_mut(self).doubts = doubts;
        }
        let on_contact = || {
            if self.sighting.is_in_contact(time, body.store.settings.tick) {
                PATIENCE
            } else {
                0
            }
        };
        let earned = PATIENCE.saturating_mul(self.failures.saturating_sub(1));
        doubts == 0
            || (!is_watched
                && doubts <= earned.max(on_contact()).min(MOST_PATIENCE)
                && self.sighting.holds(body, time, LEEWAY))
    }

    pub fn map_ids(&mut self, map: IdMapper) {
        self.sighting.map_ids(map);
        self.links
            .iter_mut()
            .chain(&mut self.partners)
            .for_each(|id| *id = map(*id));
    }
}

/// The share of the spare time for which the journey of a `body` lasts. It differs from craft to craft, so that crafts which set
/// out together do not all go stale in one tick. Some time is always left over, in which a contact that is due may wait for others.
fn life<V: PredictionVector>(body: BodyView<V>) -> f64 {
    let origin = body
        .course()
        .map_or(body.ball.position, |course| course.origin);
    // The multiplier is that of Fibonacci hashing.
    let hash = (0..V::AXES).fold(0_u32, |hash, axis| {
        (hash.rotate_left(9) ^ origin[axis].to_bits()).wrapping_mul(0x9e37_79b9)
    });
    0.4 + 0.4 * f64::from(hash) / f64::from(u32::MAX)
}
