//! Where a probe would go.

use std::sync::Arc;

use crate::geometry::{PredictionVector, Wrap};
use crate::motion::{Course, Gravity, Path, PathSection, State};
use crate::support::id::Id;
use crate::world::store::{BodyStore, Contact, Journey};

/// The path of a craft's origin. The plugin's `PredictedPath` wraps it, and its docs say more.
#[derive(Clone, Debug)]
pub struct PredictedPath<V: PredictionVector> {
    course: Course<V>,
    path: Path<V::Wide>,
    journey: Option<Arc<Journey<V>>>,
    gravity: Gravity,
    /// The bounds at which the world wraps round.
    pub wrap: Wrap,
    /// When it ends.
    pub end: f32,
    /// Whether it ends before its horizon, because of a limit on contacts or on work.
    pub is_truncated: bool,
    /// How far the probe's horizon looks, in seconds. That may be past `end`.
    limit: f32,
    /// The radius of the craft's smallest body.
    radius: f32,
    /// The crafts that it moves by hitting them, each with its path.
    pub knocked: Vec<(Id, Self)>,
    /// The functions that follow a path are called through pointers, so that they are compiled in this crate and not the game's.
    state: fn(&Self, f32) -> State<V::Wide>,
    points: fn(&Self, f32) -> Vec<V>,
}

impl<V: PredictionVector> PredictedPath<V> {
    pub(super) fn new(
        course: Course<V>,
        path: Path<V::Wide>,
        bodies: &BodyStore<V>,
        [end, limit]: [f32; 2],
        radius: f32,
    ) -> Self {
        Self {
            course,
            path,
            journey: None,
            gravity: bodies.gravity.clone(),
            wrap: bodies.wrap,
            end,
            is_truncated: false,
            limit,
            radius,
            knocked: Vec::new(),
            state: Self::state,
            points: Self::polyline,
        }
    }

    /// The part of a `journey` that comes before the time `end`.
    pub(super) fn of_journey(
        course: Course<V>,
        journey: &Arc<Journey<V>>,
        bodies: &BodyStore<V>,
        end: f32,
        radius: f32,
    ) -> Self {
        let known = journey.path.known_until() as f32;
        let is_truncated = journey.is_cut_short && known <= end;
        Self {
            journey: Some(journey.clone()),
            is_truncated,
            ..Self::new(
                course,
                journey.path.clone(),
                bodies,
                [end.min(known); 2],
                radius,
            )
        }
    }

    /// When it starts.
    pub fn start_time(&self) -> f32 {
        self.path.start as f32
    }

    /// The impacts that turn it, in order.
    pub fn contacts(&self) -> &[Contact<V>] {
        let Some(journey) = &self.journey else {
            return &[];
        };
        // The impact at which a path is cut short turns nothing.
        journey.impacts_before(if self.is_truncated {
            self.end
        } else {
            self.end.next_up()
        })
    }

    /// Where the craft is after `time` seconds.
    pub fn position_at(&self, time: f32) -> V {
        V::narrow(
            self.wrap
                .inside(self.course.state().position + (self.state)(self, time).position),
        )
    }

    /// The craft's velocity after `time` seconds.
    pub fn velocity_at(&self, time: f32) -> V {
        V::narrow((self.state)(self, time).velocity)
    }

    fn state(&self, time: f32) -> State<V::Wide> {
        if self.journey.is_some() {
            return self.path.state(time.clamp(0.0, self.end).into());
        }
        let time = f64::from(time.clamp(0.0, f32::MAX));
        let path = self.gravity.extended(&self.course, &self.path, time, 1);
        let unknown = V::Wide::default() * f64::NAN;
        if time <= path.known_until() {
            path.state(time)
        } else {
            State::new(unknown, unknown)
        }
    }

    /// Points along the path, up to any `time` within the probe's horizon.
    pub fn points_until(&self, time: f32) -> Vec<V> {
        (self.points)(self, time)
    }

    fn polyline(&self, time: f32) -> Vec<V> {
        PathSection {
            origin: self.course.origin,
            path: &self.path,
            until: time.min(self.limit),
            radius: self.radius,
        }
        .points()
    }
}
