//! The settings of one tick, once they have been checked.

use bevy_math::DVec3;

use crate::geometry::{PredictionPlane, Touching, Wrap};
use crate::motion::{EngineSolver, FOR_EVER};

/// The default horizon in seconds: long enough for a player to react, and short enough that straight flight is a fair guess.
pub const DEFAULT_HORIZON: f32 = 5.0;
/// The default limit on a tick's predictions. This many take some 300 MB, with their messages.
pub const DEFAULT_LIMIT: usize = 1_000_000;
/// The default limit on the impacts that turn one craft. A small error has long since grown past any use by then.
pub const DEFAULT_CONTACTS: usize = 64;
/// The seconds in Bevy's fixed step. It stands in for the length of a tick while no time passes.
pub const USUAL_TICK: f64 = 1.0 / 64.0;
/// A tick that is cut off keeps at most this many predictions. They are an arbitrary sample and not the soonest, so keeping more
/// would only slow a game that is already in trouble.
pub(crate) const KEPT_WHEN_CUT_OFF: usize = 10_000;
/// An infinite horizon sees at least this many seconds along any curve, which is further than a player plans.
const USUAL_CURVE_HORIZON: f32 = 60.0;
/// A tick with more predictions than this counts as a *pile* of overlapping bodies, and is cut off. This many take
/// a few milliseconds.
const PILE: usize = 50_000;
/// The limit of [`PILE`] rises by this much for each body, which is ten times what a dense crowd needs.
const PILE_PER_BODY: usize = 32;

/// The game's `PredictionSettings` with every value valid, and the other facts that hold for all the bodies of a tick.
#[derive(Clone, Copy, PartialEq)]
pub struct Settings {
    /// The horizon of a craft that sets none.
    pub horizon: f32,
    /// Whether an exact touch is a collision.
    pub touching: Touching,
    /// The search stops once it has found more predictions than this.
    pub max_predictions: usize,
    /// The seconds since the last tick, or zero without a clock.
    pub tick: f32,
    /// The plane in which 2D bodies move.
    pub plane: PredictionPlane,
    /// The seconds in a step of the game's integrator, or zero if that is to be learned.
    pub integration_step: f32,
    /// The seconds after which an infinite horizon ends on a curve. This may itself be infinite.
    pub curve_horizon: f32,
    /// Whether anything needs to know how the bodies last moved, as near-miss margins and reports of impacts do.
    pub tracks_steps: bool,
    /// How many impacts may turn one craft.
    pub max_contacts: usize,
    /// How the game's physics engine resolves contacts, if it has one.
    pub engine: Option<EngineSolver>,
    /// Whether the crafts are being moved by one tick, and not predicted to their horizons.
    pub is_moving: bool,
    /// Whether only the pairs that have a watched body are reported.
    pub is_watching: bool,
    /// The bounds at which the world wraps round, in its own axes. If it does, `curve_horizon` is finite.
    pub wrap: Wrap,
    /// The point that all positions count from.
    pub origin: DVec3,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            horizon: DEFAULT_HORIZON,
            touching: Touching::Collides,
            max_predictions: DEFAULT_LIMIT,
            tick: 0.0,
            plane: PredictionPlane::Xy,
            integration_step: 0.0,
            curve_horizon: f32::INFINITY,
            tracks_steps: false,
            max_contacts: DEFAULT_CONTACTS,
            engine: None,
            is_moving: false,
            is_watching: false,
            wrap: Wrap::default(),
            origin: DVec3::ZERO,
        }
    }
}

impl Settings {
    /// Returns a finite `horizon` unchanged. An infinite horizon becomes the least time for which every curve is followed.
    #[inline]
    pub fn on_curves(&self, horizon: f32) -> f32 {
        match (horizon, self.curve_horizon) {
            (f32::INFINITY, f32::INFINITY) => USUAL_CURVE_HORIZON,
            (f32::INFINITY, set) => set,
            _ => horizon,
        }
    }

    /// Whether this `horizon` is *endless*: infinite, with no `curve_horizon` to limit it. An endless horizon goes on past
    /// [`on_curves`](Self::on_curves), as far as each curve can be followed.
    #[inline]
    pub(crate) fn is_endless(&self, horizon: f32) -> bool {
        horizon.min(self.curve_horizon) == f32::INFINITY
    }

    /// The most predictions that a tick of so many `bodies` may have.
    pub fn most_predictions(&self, bodies: usize) -> usize {
        match self.max_predictions {
            most @ ..=DEFAULT_LIMIT => most.min(PILE + PILE_PER_BODY * bodies),
            raised => raised,
        }
    }

    /// Whether a probe would take the same path under the `other` settings.
    pub fn bends_like(&self, other: &Self) -> bool {
        let bends = |it: &Self| {
            (
                it.integration_step,
                it.curve_horizon,
                it.max_contacts,
                it.wrap,
            )
        };
        bends(self) == bends(other)
    }

    /// How many pairs that give no prediction a tick may test or keep track of. A low `max_predictions` does not lower this limit.
    pub fn spare_pairs(&self) -> usize {
        self.max_predictions.max(DEFAULT_LIMIT)
    }
}

/// Covers the time from now to `until` with one span. If `until` is [`FOR_EVER`], it gives a series of ever longer spans instead,
/// so that the near future is still searched precisely.
pub(crate) fn widening_spans(until: f64) -> impl Iterator<Item = [f64; 2]> {
    /// Each span ends this many times as late as the last, which gives nine of them.
    const GROWTH: f64 = 8.0;
    let first = if until < FOR_EVER.into() {
        until
    } else {
        USUAL_CURVE_HORIZON.into()
    };
    core::iter::successors(Some([0.0, first]), move |&[_, end]| {
        (end < until).then(|| [end, until.min(GROWTH * end)])
    })
}
