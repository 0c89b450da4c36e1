//! Where a probe would go.

use bevy_math::Vec2;

use crate::geometry::PredictionVector;
use crate::motion::{Course, Gravity, Path, State, Stretch};

/// The path of a craft's origin, from [`Forecast::path`](crate::Forecast::path). Times count from the tick that
/// it was asked of, and collisions do not end it.
#[derive(Clone, Debug)]
pub struct PredictedPath<V: PredictionVector = Vec2> {
    pub(super) course: Course<V>,
    pub(super) path: Path<V::Wide>,
    pub(super) gravity: Gravity,
    pub(super) end: f32,
    /// How far its horizon looks, which may be past the end.
    pub(super) limit: f32,
    /// The radius of the craft's smallest body.
    pub(super) radius: f32,
    pub(super) walker: Walker<V>,
}

/// The functions that follow a path. They are called through pointers, so that they are compiled in this crate and not in the game's.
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
    /// When it starts: zero, unless the probe [starts later](crate::Probe::starting_in).
    pub fn start_time(&self) -> f32 {
        self.path.start as f32
    }

    /// When it ends: at the probe's horizon, or when it expires. With an infinite horizon, it ends at any
    /// [`curve_horizon`](crate::PredictionSettings::curve_horizon) that is set, or else after three laps of an orbit or after a minute.
    pub const fn end_time(&self) -> f32 {
        self.end
    }

    /// Where it is after `time` seconds. Before the start it is where it starts. After the end it flies on,
    /// which for an attracted craft takes time to work out, and is NaN if that is too much.
    pub fn position_at(&self, time: f32) -> V {
        V::narrow(self.course.origin.widen() + (self.walker.state)(self, time).position)
    }

    /// Its velocity after `time` seconds, on the same terms.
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

    /// Points from its start to its end, close enough that lines between them look smooth.
    ///
    /// The lines are within 1/128 of the radius of the craft's smallest body, and within 1/4096 of the path's size.
    /// There are at most 4,096 lines. A path that would need more is finest near its start.
    pub fn points(&self) -> impl Iterator<Item = V> + use<V> {
        self.points_until(self.end)
    }

    /// The same, as far as any time within the probe's horizon, such as that of an impact.
    pub fn points_until(&self, time: f32) -> impl Iterator<Item = V> + use<V> {
        (self.walker.points)(self, time).into_iter()
    }

    fn polyline(&self, time: f32) -> Vec<V> {
        let stretch = Stretch {
            origin: self.course.origin,
            path: &self.path,
            until: time.min(self.limit),
            radius: self.radius,
        };
        stretch.points()
    }
}
