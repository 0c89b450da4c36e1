//! The system that runs one tick of one dimension. A tick is a single system, so that no other system can see it half done.

use core::time::Duration;

use bevy_app::App;
use bevy_ecs::{
    entity_disabling::Disabled,
    prelude::*,
    schedule::InternedScheduleLabel,
    system::{ParamBuilder, SystemParamBuilder},
};
use bevy_platform::time::Instant;
use collision_predict_core::support::{completeness::Completeness, parallel::Workers};

use crate::census::{Census, kinds};
use crate::components::{Dimension, NearMissMargin, ReportsImpacts, Watched};
use crate::dimensions::{for_each_dimension, systems_of_each_dimension};
use crate::expired::Expired;
use crate::extract::{Attractors, Extract};
use crate::ids::id_of;
use crate::impacts::PendingImpacts;
use crate::latest::{HAS_CLOCK, LatestTick};
use crate::predictions::{Predictions, Publisher};
use crate::schedule::TickSystems;
use crate::settings::CheckedSettings;
#[cfg(feature = "avoidance")]
use crate::steering::Steering;
use crate::threats::Threats;
use crate::warnings::WarnedAbout;

fn tick<V: Dimension>(
    mut components: Extract<V>,
    (census, settings, attractors, expired, children, mut impacts, mut latest, mut publisher): (
        Census,
        Res<CheckedSettings>,
        Res<Attractors>,
        Res<Expired>,
        Query<&Children, Allow<Disabled>>,
        ResMut<PendingImpacts>,
        ResMut<LatestTick<V>>,
        Publisher<V>,
    ),
    mut warnings: Local<TruncationWarnings>,
) {
    let start = HAS_CLOCK.then(Instant::now);
    let predictor = &mut *latest.predictor;

    // Extract: each body's components become a record in the store, which decides the body's kind.
    let mut writer = predictor.begin(&settings, components.count());
    // The kept path of an engine's body is held to a stricter tolerance if that body is watched, in either scope.
    if settings.is_watching || settings.engine.is_some() {
        writer.watch(watchers::<V>(&census).map(id_of));
    }
    expired.each(&children, |entity, seconds_ago| {
        writer.set_expired(id_of(entity), seconds_ago)
    });
    components.write_to(writer, &attractors);
    // Index: the trees and caches of the broad phase are brought up to date with what has changed.
    predictor.index();
    // Follow: each craft that bounces, walks or brakes gets its path, soonest contact first.
    predictor.follow();
    // Search and solve: each pair that may touch goes to the solver that suits the kinds of its two bodies.
    predictor.solve();
    // Review: the contacts and the near misses of the tick just gone are found, and so are the crafts that have stopped.
    predictor.review();
    let spent = impacts.add_tick(&predictor.results().impacts, &predictor.scene().bodies);
    // Timeline: predictions that come after a craft has stopped at an impact are dropped.
    predictor.settle(&spent);
    // Publish: the results become the `Predictions` resource, and the messages.
    publisher.publish(predictor.results(), &predictor.scene().bodies);

    latest.duration = start.map_or(Duration::ZERO, |start| start.elapsed());
    warnings.warn_if_truncated(&latest);
}

/// The entities that have `Watched`, or a component that counts as it.
fn watchers<V: Dimension>(census: &Census) -> impl Iterator<Item = Entity> {
    #[cfg(feature = "avoidance")]
    let markers = kinds![
        Watched,
        Threats,
        NearMissMargin,
        ReportsImpacts,
        Steering<V>
    ];
    #[cfg(not(feature = "avoidance"))]
    let markers = kinds![Watched, Threats, NearMissMargin, ReportsImpacts];
    markers
        .map(|marker| census.find(&[marker], &[]))
        .into_iter()
        .flatten()
}

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel, workers: Workers) {
    for_each_dimension!(V => app.insert_resource(LatestTick::new(V::predictor(workers))));
    let ticks = systems_of_each_dimension!(V => (Extract::<V>::builder(), ParamBuilder, ParamBuilder).build_system(tick::<V>).run_if(has_work::<V>));
    app.add_systems(schedule, ticks.in_set(TickSystems::Tick));
}

/// A run condition that skips the tick of a dimension that is not in use.
///
/// A tick must still run after the last body has gone, or after a snapshot is restored, to clear the old results. It must also
/// run when the settings or the attractors may have changed, since `Forecast::path` needs them even when there are no bodies.
fn has_work<V: Dimension>(
    census: Census,
    latest: Res<LatestTick<V>>,
    predictions: Res<Predictions<V>>,
    settings: Res<CheckedSettings>,
    attractors: Res<Attractors>,
) -> bool {
    let bodies = latest.bodies();
    census.any(kinds![V::Ball, V::Shape])
        || !bodies.is_empty()
        || bodies.is_mostly_vacant()
        || !predictions.is_blank()
        || !bodies.settings.bends_like(&settings)
        || attractors.has_attractors()
        || bodies.gravity.has_attractors()
}

/// Remembers which causes of a truncated tick have been warned of.
#[derive(Default)]
struct TruncationWarnings {
    limit: WarnedAbout<usize>,
    work: WarnedAbout<()>,
}

impl TruncationWarnings {
    fn warn_if_truncated<V: Dimension>(&mut self, latest: &LatestTick<V>) {
        let (settings, bodies) = (latest.bodies().settings, latest.bodies().len());
        match latest.predictor.results().completeness {
            Completeness::CutOff if self.limit.is_new(settings.max_predictions) => log::warn!(
                "There are more than {} predictions, or too many bodies close together, so some are left out. Disable bodies that \
                 are parked, use PredictionLayers or a shorter horizon, or raise PredictionSettings::max_predictions.",
                settings.most_predictions(bodies)
            ),
            Completeness::Unresolved if self.work.is_new(()) => log::warn!(
                "A craft makes more than PredictionSettings::max_contacts contacts, or a pile, a curved path or a shape takes too \
                 much work to follow to its horizon, so the tick is truncated. Use a shorter horizon, fewer attractors, or a larger \
                 radius for an Attractor that is flown through."
            ),
            _ => {}
        }
    }
}
