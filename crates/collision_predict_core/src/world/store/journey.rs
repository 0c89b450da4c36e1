//! What has been worked out for a craft that is followed through its contacts.

use bevy_math::DVec3;

use crate::geometry::{Impact, PredictionVector};
use crate::motion::Path;
use crate::support::id::Id;

/// A contact of one of a craft's bodies with a solid body.
#[derive(Clone, Copy, Debug)]
pub struct Contact<V: PredictionVector> {
    /// The craft's body, and the other body.
    pub ids: [Id; 2],
    /// When and where they meet. The normal points from the craft's body to the other.
    pub impact: Impact<V>,
}

impl<V: PredictionVector> Contact<V> {
    /// The same contact as the other body sees it.
    pub(crate) fn reversed(&self) -> Self {
        Self {
            ids: [self.ids[1], self.ids[0]],
            impact: self.impact.reversed(),
        }
    }
}

/// The way that a craft goes, and what it meets.
#[derive(Clone, Debug)]
pub struct Journey<V: PredictionVector> {
    /// The path of the craft's origin.
    pub path: Path<V::Wide>,
    /// For how many seconds the crafts were followed.
    pub until: f32,
    /// Whether this craft's path ends before then, because it made too many contacts or took too much work.
    pub is_cut_short: bool,
    /// Its impacts, in order. If there are too many, the last is the one at which the path ends.
    pub impacts: Vec<Contact<V>>,
    /// The contacts that hold it up at the start.
    pub supports: Vec<Contact<V>>,
    /// Its other contacts at the start that are not closing.
    pub touches: Vec<Contact<V>>,
    /// Every body that it touches at any time, however gently.
    pub(crate) met: Vec<Id>,
    /// The bodies that it starts inside, and that therefore do not turn it.
    pub(crate) buried_in: Vec<Id>,
    /// How it is at the end.
    pub arrival: Arrival<V::Wide>,
}

/// The state of a craft at the end of its [`Journey`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Arrival<W> {
    /// How far it has moved.
    pub travel: W,
    /// The velocity that the game must then give it.
    pub velocity: W,
    /// If it is a ball that rolls, its spin, and the angle that it has rolled through as an axis times radians.
    pub rolling: Option<[DVec3; 2]>,
    /// The time at which a contact stopped its shape from turning, if one did.
    pub stopped_turning: Option<f64>,
    /// Whether it is still on its planned path.
    pub is_on_plan: bool,
    /// Whether it walks, and stands still on its ground.
    pub is_standing: bool,
    /// If it is walking, the vertical part of its velocity, which comes from the slope and the motion of the ground.
    pub climb: W,
}

impl<V: PredictionVector> Journey<V> {
    /// A journey that has not begun.
    pub(crate) fn new(until: f32) -> Self {
        Self {
            path: Path::straight(V::Wide::default()),
            until,
            is_cut_short: false,
            impacts: Vec::new(),
            supports: Vec::new(),
            touches: Vec::new(),
            met: Vec::new(),
            buried_in: Vec::new(),
            arrival: Arrival::default(),
        }
    }

    /// The impacts that come before a `time`.
    pub fn impacts_before(&self, time: f32) -> &[Contact<V>] {
        &self.impacts[..self
            .impacts
            .partition_point(|contact| contact.impact.time < time)]
    }
}
