//! Where a probe would go.

use bevy_math::Vec2;

use crate::geometry::{PredictionVector, WideVector};
use crate::motion::{Course, Gravity, Path, Relative, State};

/// A curve is drawn to within this share of its size, which is under a pixel if it fills a screen...
const FINENESS: f64 = 1.0 / 4096.0;
/// ...in at most 4,096 lines.
const HALVINGS: u32 = 12;

/// The path of a craft's origin, from [`Forecast::path`](crate::Forecast::path). Times count from the tick that
/// it was asked of, and collisions do not end it.
#[derive(Clone, Debug)]
pub struct PredictedPath<V: PredictionVector = Vec2> {
    pub(super) course: Course<V>,
    pub(super) path: Path<V::Wide>,
    pub(super) gravity: Gravity,
    pub(super) end: f32,
}

impl<V: PredictionVector> PredictedPath<V> {
    /// When it starts: zero, unless the probe [starts later](crate::Probe::starting_in).
    pub fn start_time(&self) -> f32 {
        self.path.start as f32
    }

    /// When it ends: at the probe's horizon, or when it expires. For an infinite horizon, at the
    /// [`curve_horizon`](crate::PredictionSettings::curve_horizon).
    pub const fn end_time(&self) -> f32 {
        self.end
    }

    /// Where it is after `time` seconds. Before the start it is where it starts. After the end it flies on,
    /// which for an attracted craft takes time to work out, and is NaN if that is too much.
    pub fn position_at(&self, time: f32) -> V {
        V::narrow(self.course.origin.widen() + self.state(time).position)
    }

    /// Its velocity after `time` seconds, on the same terms.
    pub fn velocity_at(&self, time: f32) -> V {
        V::narrow(self.state(time).velocity)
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
    pub fn points(&self) -> impl Iterator<Item = V> + use<V> {
        self.points_until(self.end)
    }

    /// The same, but only as far as a time such as that of an impact.
    pub fn points_until(&self, time: f32) -> impl Iterator<Item = V> + use<V> {
        polyline(self.course.origin, &self.path, time.min(self.end), FINENESS).into_iter()
    }
}

/// Points along a `path` from `origin`, as far as it is known, to within this share of its size.
pub(crate) fn polyline<V: PredictionVector>(
    origin: V,
    path: &Path<V::Wide>,
    until: f32,
    fineness: f64,
) -> Vec<V> {
    let still = Path::straight(V::Wide::default());
    let relative = Relative::new(&still, path, origin.widen());
    let span = [
        path.start,
        f64::from(until).min(path.known_until()).max(path.start),
    ];
    let whole = relative.chord(span[0], span[1]);
    let most_pad = ((whole.to - whole.from).length() + whole.pad) * fineness;
    let at = |time| V::narrow(relative.state(time).position);
    let mut points = vec![at(span[0])];
    relative.chords(span, HALVINGS, &|_| most_pad, &mut |_, [_, end]| {
        points.push(at(end))
    });
    points
}
