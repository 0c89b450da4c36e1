//! Where a probe would go.

use bevy_math::Vec2;

use crate::geometry::PredictionVector;
use crate::motion::{Course, Gravity, Path, PathSection, State};

/// The path of a craft's origin, from `Forecast::path`. Its times count from the tick on which it was asked for.
/// Collisions do not end it.
#[derive(Clone, Debug)]
pub struct PredictedPath<V: PredictionVector = Vec2> {
    pub(super) course: Course<V>,
    pub(super) path: Path<V::Wide>,
    pub(super) gravity: Gravity,
    pub(super) end: f32,
    /// How far the probe's horizon looks, in seconds. That may be past `end`.
    pub(super) limit: f32,
    /// The radius of the craft's smallest body.
    pub(super) radius: f32,
    pub(super) walker: Walker<V>,
}

/// The functions that follow a path. They are called through pointers, so that they are compiled in this crate and not the game's.
#[derive(Clone, Debug)]
pub(super) struct Walker<V: PredictionVector> {
    state: fn(&PredictedPath<V>, f32) -> State<V::Wide>,
    points: fn(&PredictedPath<V>, f32) -> Vec<V>,
}

impl<V: PredictionVector> Walker<V> {
    pub fn new() -> Self {
        Self {
            state: PredictedPath::state,
            points: PredictedPath::polyline,
        }
    }
}

impl<V: PredictionVector> PredictedPath<V> {
    /// When the path starts. That is zero, unless the probe was delayed with `Probe::starting_in`.
    pub fn start_time(&self) -> f32 {
        self.path.start as f32
    }

    /// When the path ends, which is at the probe's horizon or when the probe expires. With an infinite horizon, the path ends at
    /// `PredictionSettings::curve_horizon` if that is set, or else after three laps of an orbit or after a minute.
    pub const fn end_time(&self) -> f32 {
        self.end
    }

    /// Where the craft is after `time` seconds. Any time before the start gives the starting position. After the end the craft
    /// flies on. For an attracted craft that takes extra work, and the result is NaN if it takes too much.
    pub fn position_at(&self, time: f32) -> V {
        V::narrow(self.course.origin.widen() + (self.walker.state)(self, time).position)
    }

    /// The craft's velocity after `time` seconds. Times outside the path are treated as in [`position_at`](Self::position_at).
    pub fn velocity_at(&self, time: f32) -> V {
        V::narrow((self.walker.state)(self, time).velocity)
    }

    fn state(&self, time: f32) -> State<V::Wide> {
        let time = f64::from(time.clamp(0.0, f32::MAX));
        let path = self.gravity.extended(&self.course, &self.path, time, 1);
        let unknown = V::Wide::default() * f64::NAN;
        if time <= path.known_until() {
            path.state(time)
        } else {
            State::new(unknown, unknown)
        }
    }

    /// Points from the start of the path to its end, close enough together that lines between them look smooth.
    ///
    /// The lines are within 1/128 of the radius of the craft's smallest body, and within 1/4096 of the path's size.
    /// There are at most 4,096 lines. A path that would need more is finest near its start.
    pub fn points(&self) -> impl Iterator<Item = V> + use<V> {
        self.points_until(self.end)
    }

    /// Like [`points`](Self::points), but up to any `time` within the probe's horizon, such as the time of an impact.
    pub fn points_until(&self, time: f32) -> impl Iterator<Item = V> + use<V> {
        (self.walker.points)(self, time).into_iter()
    }

    fn polyline(&self, time: f32) -> Vec<V> {
        let stretch = PathSection {
            origin: self.course.origin,
            path: &self.path,
            until: time.min(self.limit),
            radius: self.radius,
        };
        stretch.points()
    }
}
