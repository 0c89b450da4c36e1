//! Follows the crafts that bounce, walk or brake through one step, among the bodies as they are just before that step.
//!
//! The game may have changed any body since the last prediction, so the mover reads them all again, into a predictor of its own.

use bevy_ecs::{entity::EntityHashSet, prelude::*};
use bevy_math::Vec3;

use bevy_time::Time;
use collision_predict_core::{
    motion::{Course, Gravity},
    predictor::Predictor,
    support::parallel::Workers,
    world::{Arrival, Settings},
};

use super::impacts::Step;
use super::unrounded::Unrounded;
use crate::census::{Census, kinds};
use crate::components::contacts::{Bounces, Walks};
use crate::components::motion::{Deceleration, MovedExternally};
use crate::components::{Dimension, EngineBody, ReportsImpacts};
use crate::extract::Extract;
use crate::ids::id_of;
use crate::impacts::PendingImpacts;
use crate::latest::LatestTick;
use crate::settings::{CheckedSettings, PredictionSettings};

/// The mover's own predictor for one dimension. It exists only while there is a craft to follow.
#[derive(Resource)]
pub(super) struct Follower<V: Dimension>(Option<Box<dyn Predictor<V>>>);

impl<V: Dimension> Default for Follower<V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<V: Dimension> Follower<V> {
    /// How a craft on a `course` ends a step of these `seconds`, if it is followed.
    pub fn arrival(&self, course: &Course<V>, seconds: f32) -> Option<Arrival<V::Wide>> {
        let predictor = self.0.as_ref().filter(|_| course.response.is_some())?;
        match predictor
            .scene()
            .bodies
            .covered_by(course.craft)
            .find_map(|body| body.journey())
        {
            Some(journey) => Some(journey.arrival),
            None => Some(
                predictor
                    .questions()
                    .journey_alone(course, seconds)?
                    .arrival,
            ),
        }
    }
}

/// The attractors, as they are just before this step.
#[derive(Resource, Default)]
pub(super) struct PresentGravity(pub Gravity);

/// The crafts that the mover moves, and that have a response to contacts.
fn followed<V: Dimension>(census: &Census) -> EntityHashSet {
    let kinds = [
        kinds![Bounces, V::Velocity],
        kinds![Walks, V::Velocity],
        kinds![Deceleration, V::Velocity],
    ];
    kinds
        .into_iter()
        .flat_map(|wanted| census.find(wanted, kinds![MovedExternally, EngineBody]))
        .collect()
}

/// A run condition: whether there is any craft to follow, or a predictor to drop.
pub(super) fn has_work<V: Dimension>(census: Census, follower: Res<Follower<V>>) -> bool {
    follower.0.is_some() || census.any(kinds![Bounces, Walks, Deceleration])
}

/// Works out this step's journeys, and the impacts in them.
pub(super) fn follow_contacts<V: Dimension>(
    mut components: Extract<V>,
    (census, settings, time, gravity, mut follower, impacts, latest): (
        Census,
        Option<Res<PredictionSettings>>,
        Option<Res<Time>>,
        Res<PresentGravity>,
        ResMut<Follower<V>>,
        Option<ResMut<PendingImpacts>>,
        Option<Res<LatestTick<V>>>,
    ),
) {
    let (crafts, seconds) = (
        followed::<V>(&census),
        time.map_or(0.0, |time| time.delta_secs()),
    );
    if crafts.is_empty() {
        follower.0 = None;
        return;
    }
    let predictor = follower
        .0
        .get_or_insert_with(|| V::predictor(Workers::detect(1)));
    let settings = Settings {
        horizon: seconds,
        tick: seconds,
        is_moving: true,
        // The only pairs that the mover needs are those whose impacts are reported.
        is_watching: true,
        ..*CheckedSettings::quietly(settings.as_deref())
    };
    // Scenery is read only when it changes, so it must be read even while no time passes.
    let mut writer = predictor.begin(&settings, components.count());
    writer.watch(
        census
            .find(kinds![ReportsImpacts], &[])
            .into_iter()
            .map(id_of),
    );
    components.write_to(writer, &gravity.0);
    predictor.index();
    if seconds > 0.0 {
        predictor.follow();
    }
    if let Some((mut impacts, latest)) = impacts
        .zip(latest)
        .filter(|_| seconds > 0.0 && census.any(kinds![ReportsImpacts]))
    {
        predictor.solve();
        let step = Step {
            seconds,
            crafts,
            bodies: &predictor.scene().bodies,
            collisions: &predictor.results().collisions,
            latest: &*latest.predictor,
        };
        step.record(&mut impacts);
    }
}

/// Takes what the ground gave each walker out of its velocity. Otherwise a character that stops on a slope would go on upward,
/// and one whose platform stops would walk off it. A walker loses its climb if its game has changed only the horizontal part of
/// its velocity. If it was standing and its game has changed nothing, it loses its ride.
pub(super) fn forget_climbs<V: Dimension>(
    mut walkers: Query<(Entity, &mut V::Velocity), With<Walks>>,
    mut unrounded: ResMut<Unrounded>,
) {
    for (entity, mut velocity) in &mut walkers {
        let Some([written, climb, ride]) = unrounded.climbs.0.remove(&entity) else {
            continue;
        };
        let change = velocity.to_world() - written;
        let is_level = change.dot(climb.normalize_or_zero()).abs()
            <= 4.0 * f32::EPSILON * (written.length() + change.length());
        let lost = if change == Vec3::ZERO { ride } else { climb };
        if is_level && lost != Vec3::ZERO {
            **velocity = V::from_world(velocity.to_world() - lost);
        }
    }
}
