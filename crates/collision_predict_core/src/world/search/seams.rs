//! Finds the bodies that may meet across the edge of a world that wraps.
//!
//! Two bodies that start inside the bounds can meet on different laps only if one of them leaves. So only the bodies that leave, the
//! *crossers*, search from their other images.

use bevy_math::DVec3;

use super::track::Track;
use crate::geometry::{PredictionVector, WideVector};
use crate::motion::{Path, Relative};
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
    pub fn new<V: PredictionVector>(bodies: &BodyStore<V>) -> Self {
        let (bounds, horizon) = (bodies.wrap.corners(), bodies.longest_horizon());
        let mut seams = Self {
            extent: bounds,
            crossers: Vec::new(),
        };
        let [low, high] = bounds.map(|corner| V::narrow(V::Wide::from_3d(corner)));
        let is_plain = |slot: u32| !bodies.settings.tracks_steps && !bodies.kind(slot).is_curved();
        for (slot, record) in (0..).zip(bodies.records()) {
            // Most bodies are well inside, which their records show.
            let (ball, radius) = (record.ball, 1.001 * record.ball.radius);
            let is_inside = (0..V::AXES).fold(true, |is_inside, axis| {
                let (from, travel) = (ball.position[axis], ball.velocity[axis] * (1.001 * horizon));
                is_inside
                    & (from + travel.min(0.0) - radius > low[axis])
                    & (from + travel.max(0.0) + radius < high[axis])
            });
            if (is_inside && is_plain(slot))
                || !record.filter.is_active()
                || !bodies.wrap.repeats(radius.into())
            {
                continue;
            }
            let [min, max] = sweep(bodies.view(slot), horizon, bodies.step_padding(slot).into());
            if !(min.cmpgt(bounds[0]).all() && max.cmplt(bounds[1]).all()) {
                seams.extent = [seams.extent[0].min(min), seams.extent[1].max(max)];
                seams.crossers.push(slot);
            }
        }
        seams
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
        let (ball, still) = (track.proxy.ball, Path::straight(V::Wide::default()));
        let chord = Relative::new(&still, &track.path, ball.position.widen())
            .chord(track.from, track.until);
        let (pad, [from, to]) = (
            chord.pad + f64::from(ball.radius),
            [chord.from, chord.to].map(WideVector::to_3d),
        );
        let is_covered = track.until <= bodies.longest_horizon().into();
        self.laps_of_box(
            bodies,
            is_covered.then_some([from.min(to) - pad, from.max(to) + pad])?,
        )
    }

    fn laps_of_box<V: PredictionVector>(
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
    let (track, still) = (
        Track::new(body, seconds.into()),
        Path::straight(V::Wide::default()),
    );
    let ball = track.proxy.ball;
    let chord = Relative::new(&still, &track.path, ball.position.widen())
        .chord(track.path.start.min(track.until), track.until);
    let before = ball.position.widen() - ball.velocity.widen() * f64::from(body.store.look_back());
    let (low, high) = (
        chord.from.min(chord.to).min(before),
        chord.from.max(chord.to).max(before),
    );
    let pad = chord.pad
        + f64::from(ball.radius)
        + room
        + f64::from(4.0 * f32::EPSILON) * low.largest().max(high.largest());
    [low.to_3d() - pad, high.to_3d() + pad]
}
