//! What has been worked out for a craft that is followed through its contacts.

use bevy_math::DVec3;

use smallvec::SmallVec;

use crate::geometry::{Impact, PredictionVector};
use crate::motion::{Ballistic, Burnt, Path};
use crate::support::id::{Id, IdMapper};

/// A contact of one of a craft's bodies with a solid body.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    pub(crate) met: SmallVec<[Id; 2]>,
    /// The bodies that it starts inside, and that therefore do not turn it.
    pub buried_in: Vec<Id>,
    /// Whether it comes near a solid body that stops at impact, so that it may depend on when that body stops.
    pub(crate) depends_on_stops: bool,
    /// What it rests on during each leg. This is noted only for a physics engine's body, whose journey may be kept.
    pub(crate) footings: Vec<Footing<V>>,
    /// How it is at the end.
    pub arrival: Arrival<V::Wide>,
}

/// How a craft sets out on one leg.
#[derive(Clone, Debug)]
pub(crate) struct Footing<V: PredictionVector> {
    pub time: f64,
    /// How its spin changes, if it is a ball that rolls.
    pub twirl: Option<Ballistic<DVec3>>,
    /// The contacts that it rests against, each with whether that holds it up.
    pub contacts: SmallVec<[(Contact<V>, bool); 1]>,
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
    /// How far it has got with its burns.
    pub burnt: Burnt,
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
            met: SmallVec::new(),
            buried_in: Vec::new(),
            depends_on_stops: false,
            footings: Vec::new(),
            arrival: Arrival::default(),
        }
    }

    /// The footing of the leg that the craft is on at some `time`, and those of the later legs.
    fn footings_from(&self, time: f64) -> &[Footing<V>] {
        &self.footings[self
            .footings
            .partition_point(|footing| footing.time <= time)
            .saturating_sub(1)..]
    }

    /// The craft's spin at some `time`, if it is a ball that rolls.
    pub(crate) fn spin_at(&self, time: f64) -> Option<DVec3> {
        let footing = self.footings_from(time).first()?;
        Some(footing.twirl?.state(time - footing.time).velocity)
    }

    /// Whether the craft rests on anything during a span of time, or meets anything then.
    pub(crate) fn touches_during(&self, [from, until]: [f64; 2]) -> bool {
        let mut footings = self
            .footings_from(from.max(0.0))
            .iter()
            .take_while(|footing| footing.time <= until);
        footings.any(|footing| !footing.contacts.is_empty() || footing.time > from.max(0.0))
    }

    /// What is left of the journey after some `seconds`, up to a `horizon`, for a craft whose origin has `moved` that far since.
    /// The path stays where it was in the world.
    pub(crate) fn after(&self, seconds: f64, moved: V::Wide, horizon: f32) -> Self {
        /// A craft that is about to settle within this many seconds counts as standing already.
        const SETTLING: f64 = 0.25;
        let (path, past) = (self.path.after(seconds, moved), seconds as f32);
        let is_cut_short = self.is_cut_short && path.known_until() < horizon.into();
        let sooner = |contact: &Contact<V>| {
            let mut contact = *contact;
            (contact.impact.time, contact.impact.exit_time) = (
                (contact.impact.time - past).max(0.0),
                contact.impact.exit_time - past,
            );
            contact
        };
        let coming = self.impacts[self.impacts_before(past).len()..]
            .iter()
            .map(sooner);
        let impacts: Vec<_> = coming
            .take_while(|contact| contact.impact.time <= horizon)
            .collect();
        let resting = |footing: &Footing<V>, holds_up: bool| -> Vec<_> {
            let slid = V::narrow(
                self.path.state(seconds.max(footing.time)).position
                    - self.path.state(footing.time).position,
            );
            let contacts = footing
                .contacts
                .iter()
                .filter(|contact| contact.1 == holds_up)
                .map(|contact| sooner(&contact.0));
            contacts
                .map(|mut contact| {
                    contact.impact.point = contact.impact.point + slid;
                    contact
                })
                .collect()
        };
        let (footings, next) = (
            self.footings_from(seconds),
            impacts
                .first()
                .map_or(SETTLING, |it| SETTLING.min(it.impact.time.into())),
        );
        let soon = footings
            .iter()
            .take_while(|footing| footing.time < seconds + next);
        let (supports, touches) = match footings.first().filter(|_| seconds > 0.0) {
            None => (self.supports.clone(), self.touches.clone()),
            Some(now) => (
                soon.map(|footing| resting(footing, true))
                    .find(|all| !all.is_empty())
                    .unwrap_or_default(),
                resting(now, false),
            ),
        };
        let stopped_turning = self
            .arrival
            .stopped_turning
            .map(|time| (time - seconds).max(0.0));
        Self {
            path,
            until: horizon,
            is_cut_short,
            impacts,
            supports,
            touches,
            met: SmallVec::from_slice(&self.met),
            buried_in: self.buried_in.clone(),
            depends_on_stops: self.depends_on_stops,
            footings: Vec::new(),
            arrival: Arrival {
                stopped_turning,
                ..self.arrival
            },
        }
    }

    /// Replaces every id in it.
    pub(crate) fn map_ids(&mut self, map: IdMapper) {
        let resting = self
            .footings
            .iter_mut()
            .flat_map(|footing| &mut footing.contacts)
            .map(|contact| &mut contact.0);
        let contacts = self
            .impacts
            .iter_mut()
            .chain(&mut self.supports)
            .chain(&mut self.touches)
            .chain(resting);
        let ids = contacts.flat_map(|contact| &mut contact.ids);
        ids.chain(&mut self.met)
            .chain(&mut self.buried_in)
            .for_each(|id| *id = map(*id));
    }

    /// The impacts that come before a `time`.
    pub fn impacts_before(&self, time: f32) -> &[Contact<V>] {
        &self.impacts[..self
            .impacts
            .partition_point(|contact| contact.impact.time < time)]
    }
}
