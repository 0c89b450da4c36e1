//! The two traits through which the plugin runs a tick and asks questions.
//!
//! Rust compiles a generic function anew in each crate that calls it. Behind these trait objects, the searches and the solvers
//! are compiled once, in this crate, and never again in the plugin or in a game.

#[cfg(feature = "2d")]
use bevy_math::Vec2;
#[cfg(feature = "3d")]
use bevy_math::Vec3;

#[cfg(feature = "avoidance")]
use crate::avoidance::{self, Crowd, ExactDodge, Limits};
use crate::geometry::{Approach, Impact, Intercept, PredictionVector};
use crate::motion::{Course, Schedule};
use crate::shape::ShapePiece;
use crate::support::id::Id;
use crate::support::parallel::Workers;
use crate::world::contacts::follow_alone;
use crate::world::queries::{self, Answer};
use crate::world::ticker::Ticker;
use crate::world::{
    BodyStore, Collision, Contact, Journey, LastMoment, PredictedPath, Probe, Results, Saved,
    Scene, Settings, Sightings, Writer,
};

/// A predictor for circles and flat shapes, with no bodies yet.
#[cfg(feature = "2d")]
pub fn new_2d(workers: Workers) -> Box<dyn Predictor<Vec2>> {
    Box::new(Ticker::new(workers, BodyStore::default()))
}

/// A predictor for spheres and solid shapes, with no bodies yet.
#[cfg(feature = "3d")]
pub fn new_3d(workers: Workers) -> Box<dyn Predictor<Vec3>> {
    Box::new(Ticker::new(workers, BodyStore::default()))
}

/// Predicts the collisions of one dimension. The first six methods are the steps of a tick, in order.
pub trait Predictor<V: PredictionVector>: Send + Sync {
    /// Starts a tick with about this many `expected` bodies. Every body that still exists must then be given to the writer.
    fn begin(&mut self, settings: &Settings, expected: usize) -> Writer<'_, V>;
    /// Removes the bodies that were not written, and brings the trees of the search up to date.
    fn index(&mut self);
    /// Works out the paths of the crafts that bounce, walk or brake, contact by contact.
    fn follow(&mut self);

    /// Tests each pair that the search finds, and puts the results in order.
    fn solve(&mut self);
    /// Finds the contacts that have just begun, and the near misses that have just been completed.
    fn review(&mut self);
    /// Drops the results that come after a craft has stopped. Each of the `spent` is a craft that has stopped already, with the body that it hit.
    fn settle(&mut self, spent: &[[Id; 2]]);

    /// What the latest tick has found.
    fn results(&self) -> &Results<V>;
    /// Whether that tick has left two bodies in contact, if either reports its impacts.
    fn is_in_contact(&self, ids: [Id; 2]) -> bool;
    /// The bodies of the latest tick.
    fn scene(&self) -> &Scene<V>;
    /// Answers questions about those bodies.
    fn questions(&self) -> &dyn Questions<V>;

    /// A copy of everything that the predictor remembers between ticks.
    fn save(&self) -> Saved<V>;
    /// Goes back to a saved tick. Questions and the next tick then give the same results as they did after that tick.
    fn restore(&mut self, saved: &Saved<V>);
    /// Frees as much memory as possible. No later result changes, but no question may be asked until after the next tick.
    fn drop_caches(&mut self);
}

/// The questions that can be asked about the bodies of a tick. Most of them implement the method of the same name on the plugin's
/// `Forecast`, whose docs say more.
pub trait Questions<V: PredictionVector> {
    /// A probe that is a copy of the craft to which `id` belongs.
    fn probe(&self, id: Id) -> Answer<Probe<V>>;
    /// What a probe would hit, soonest first. In each collision, the probe's body comes first.
    fn hits(&self, probe: &Probe<V>) -> Answer<Vec<Collision<V>>>;
    /// What the craft of `id` would hit if it set out at another `velocity`.
    fn what_if(&self, id: Id, velocity: V) -> Answer<Vec<Collision<V>>>;
    /// Where a probe would go.
    fn path(&self, probe: &Probe<V>) -> Answer<PredictedPath<V>>;
    /// The contact that holds up the craft of `id` now.
    fn support(&self, id: Id) -> Answer<Option<Contact<V>>>;

    /// The piece of the body `id` that an `impact` hits.
    fn piece_hit(&self, id: Id, impact: &Impact<V>) -> Answer<Option<ShapePiece>>;

    /// The journey over some `seconds` of a craft that has no body, and so meets nothing.
    fn journey_alone(&self, course: &Course<V>, seconds: f32) -> Option<Journey<V>>;

    /// Each way to hit a `target` with a `shot` of this `speed`.
    fn aim(&self, shot: &Probe<V>, speed: f32, target: Id) -> Answer<Vec<Intercept<V>>>;
    /// How long the craft of `id` can wait before it must begin some `burns`.
    fn last_moment(&self, probe: &Probe<V>, burns: &Schedule<V>) -> Answer<LastMoment>;
    /// The closest approach of two bodies or crafts.
    fn between(&self, pair: [Id; 2]) -> Answer<Approach>;
    /// For how many seconds two bodies or crafts are followed.
    fn horizon_between(&self, pair: [Id; 2]) -> Answer<f32>;
    /// Whether the first body hits the second within its own horizon.
    fn sees_hit(&self, pair: [Id; 2]) -> Answer<bool>;
    /// Whether a body or a craft misses another body by less than the error of their orbits.
    fn may_graze(&self, pair: [Id; 2]) -> bool;
    /// Searches for the threats to each of the `watchers`. `open` gives the bodies that were threats to a watcher on the last tick.
    fn threats(&self, watchers: &[Id], open: &dyn Fn(Id) -> Vec<Id>) -> Sightings<V>;
    /// The safe velocity that is nearest to a `preferred` one.
    #[cfg(feature = "avoidance")]
    fn dodge(&self, id: Id, preferred: V, limits: Limits) -> Answer<V>;
    /// Chooses a velocity for each craft of a `crowd`.
    #[cfg(feature = "avoidance")]
    fn steer(&self, crowd: &mut Crowd<V>);
}

impl<V: PredictionVector> Predictor<V> for Ticker<V>
where
    Scene<V>: Questions<V>,
{
    fn begin(&mut self, settings: &Settings, expected: usize) -> Writer<'_, V> {
        self.begin(settings, expected)
    }

    fn index(&mut self) {
        self.scene.update();
    }

    fn follow(&mut self) {
        self.follow();
    }

    fn solve(&mut self) {
        self.solve();
    }

    fn review(&mut self) {
        self.review();
    }

    fn settle(&mut self, spent: &[[Id; 2]]) {
        self.settle(spent);
    }

    fn results(&self) -> &Results<V> {
        &self.results
    }

    fn is_in_contact(&self, ids: [Id; 2]) -> bool {
        self.is_in_contact(ids)
    }

    fn scene(&self) -> &Scene<V> {
        &self.scene
    }

    fn questions(&self) -> &dyn Questions<V> {
        &self.scene
    }

    fn save(&self) -> Saved<V> {
        self.save()
    }

    fn restore(&mut self, saved: &Saved<V>) {
        self.restore(saved);
    }

    fn drop_caches(&mut self) {
        self.drop_caches();
    }
}

/// Without the `avoidance` feature there is no `ExactDodge`, so the bound below falls back to `PredictionVector`.
#[cfg(not(feature = "avoidance"))]
use crate::geometry::PredictionVector as ExactDodge;

impl<V: ExactDodge> Questions<V> for Scene<V> {
    fn probe(&self, id: Id) -> Answer<Probe<V>> {
        queries::probe(self, id)
    }

    fn hits(&self, probe: &Probe<V>) -> Answer<Vec<Collision<V>>> {
        queries::hits(self, probe)
    }

    fn what_if(&self, id: Id, velocity: V) -> Answer<Vec<Collision<V>>> {
        queries::hits(self, &queries::probe(self, id)?.redirected(velocity))
    }

    fn path(&self, probe: &Probe<V>) -> Answer<PredictedPath<V>> {
        queries::path(self, probe)
    }

    fn aim(&self, shot: &Probe<V>, speed: f32, target: Id) -> Answer<Vec<Intercept<V>>> {
        queries::aim(self, shot, speed, target)
    }

    fn last_moment(&self, probe: &Probe<V>, burns: &Schedule<V>) -> Answer<LastMoment> {
        queries::last_moment(self, probe, burns)
    }

    fn support(&self, id: Id) -> Answer<Option<Contact<V>>> {
        queries::support(self, id)
    }

    fn piece_hit(&self, id: Id, impact: &Impact<V>) -> Answer<Option<ShapePiece>> {
        queries::piece_hit(self, id, impact)
    }

    fn journey_alone(&self, course: &Course<V>, seconds: f32) -> Option<Journey<V>> {
        follow_alone(self, course, seconds)
    }

    fn between(&self, pair: [Id; 2]) -> Answer<Approach> {
        queries::between(self, pair)
    }

    fn horizon_between(&self, pair: [Id; 2]) -> Answer<f32> {
        queries::horizon_between(self, pair)
    }

    fn sees_hit(&self, pair: [Id; 2]) -> Answer<bool> {
        queries::sees_hit(self, pair)
    }

    fn may_graze(&self, pair: [Id; 2]) -> bool {
        queries::may_graze(self, pair)
    }

    fn threats(&self, watchers: &[Id], open: &dyn Fn(Id) -> Vec<Id>) -> Sightings<V> {
        queries::threats(self, watchers, open)
    }

    #[cfg(feature = "avoidance")]
    fn dodge(&self, id: Id, preferred: V, limits: Limits) -> Answer<V> {
        avoidance::dodge(self, id, preferred, limits)
    }

    #[cfg(feature = "avoidance")]
    fn steer(&self, crowd: &mut Crowd<V>) {
        crowd.choose(self);
    }
}
