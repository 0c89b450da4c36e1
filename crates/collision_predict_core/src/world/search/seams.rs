//! Tells from which of its images a body must search, in a world that wraps.
//!
//! Two bodies that start inside the bounds can meet on different laps only if one of them leaves. Those that leave are the *crossers*.

use bevy_math::DVec3;

use super::track::Track;
use crate::geometry::{PredictionVector, WideVector, Wrap};
use crate::world::store::{BodyStore, BodyView};

/// A body with more images than this that may meet others is tested against every body.
const MOST_LAPS: usize = 64;

/// How far the bodies of one tick stray out of a world that wraps.
#[derive(Default)]
pub(super) struct Seams {
    /// The corners of a box that holds every body, from its last step to the longest horizon.
    extent: [DVec3; 2],
    /// The slots of the bodies that are not inside the bounds for all that time.
    pub crossers: Vec<u32>,
}

impl Seams {
    /// The seams of all the `bodies`. `known` has the seams of the cache for curves, and tells whether that cache holds a slot.
    /// Only the other bodies are then swept.
    pub fn new<V: PredictionVector>(
        bodies: &BodyStore<V>,
        known: Option<(&Self, impl Fn(u32) -> bool)>,
    ) -> Self {
        let (bounds, horizon) = (bodies.wrap.corners(), bodies.longest_horizon());
        let mut seams = known.as_ref().map_or_else(
            || Self::within(&bodies.wrap),
            |(known, holds)| Self {
                extent: known.extent,
                crossers: known
                    .crossers
                    .iter()
                    .copied()
                    .filter(|&slot| holds(slot))
                    .collect(),
            },
        );
        let corners = bounds.map(|corner| V::narrow(V::Wide::from_3d(corner)));
        let is_plain = |slot: u32| !bodies.settings.tracks_steps && !bodies.kind(slot).is_curved();
        for (slot, record) in (0..).zip(bodies.records()) {
            // Most bodies are well inside, which their records show.
            if !((record.ball.stays_within(corners, horizon) && is_plain(slot))
                || known.as_ref().is_some_and(|(_, holds)| holds(slot))
                || !record.filter.is_active()
                || !bodies.wrap.repeats(record.ball.radius.into()))
            {
                seams.add(
                    slot,
                    sweep(bodies.view(slot), horizon, bodies.step_padding(slot).into()),
                    &bodies.wrap,
                );
            }
        }
        seams
    }

    /// The seams of a world with this `wrap` and no bodies.
    pub fn within(wrap: &Wrap) -> Self {
        Self {
            extent: wrap.corners(),
            crossers: Vec::new(),
        }
    }

    /// Adds the body in a `slot`, which keeps within the box that has these corners.
    pub fn add(&mut self, slot: u32, [min, max]: [DVec3; 2], wrap: &Wrap) {
        let [low, high] = wrap.corners();
        if !(min.cmpgt(low).all() && max.cmplt(high).all()) {
            self.extent = [self.extent[0].min(min), self.extent[1].max(max)];
            self.crossers.push(slot);
        }
    }

    /// The laps, other than none, that may bring `own` to another body within some `seconds`, if it is widened by this much `room`.
    /// `None` if it may meet any body.
    pub fn laps<V: PredictionVector>(
        &self,
        own: BodyView<V>,
        seconds: f32,
        room: f64,
    ) -> Option<impl Iterator<Item = V::Wide> + use<V>> {
        self.laps_of_box(
            own.store,
            (seconds <= own.store.longest_horizon()).then(|| sweep(own, seconds, room))?,
        )
    }

    /// Like [`laps`](Self::laps), for a `track` among these `bodies`.
    pub fn laps_of_track<V: PredictionVector>(
        &self,
        bodies: &BodyStore<V>,
        track: &Track<V>,
    ) -> Option<impl Iterator<Item = V::Wide> + use<V>> {
        let is_covered = track.until <= bodies.longest_horizon().into();
        self.laps_of_box(bodies, is_covered.then(|| track.corners())?)
    }

    /// Like [`laps`](Self::laps), for whatever keeps within the box that has these corners.
    pub fn laps_of_box<V: PredictionVector>(
        &self,
        bodies: &BodyStore<V>,
        [min, max]: [DVec3; 2],
    ) -> Option<impl Iterator<Item = V::Wide> + use<V>> {
        let laps = bodies
            .wrap
            .laps_between([self.extent[0] - max, self.extent[1] - min], MOST_LAPS)?;
        Some(laps.filter(|&lap| lap != V::Wide::default()))
    }
}

/// The corners of a box that holds a `body` from its last step until some `seconds` from now, with some `room` to spare.
fn sweep<V: PredictionVector>(body: BodyView<V>, seconds: f32, room: f64) -> [DVec3; 2] {
    let track = Track::new(body, seconds.into());
    let (ball, [low, high]) = (track.proxy.ball, track.corners());
    let before =
        (ball.position.widen() - ball.velocity.widen() * f64::from(body.store.look_back())).to_3d();
    let radius = f64::from(ball.radius);
    [
        low.min(before - radius) - room,
        high.max(before + radius) + room,
    ]
}
