//! Asks the plugin about curves and shapes, for any scenario at any moment.
//!
//! Functions such as `first_impact` handle only circles on straight lines, and anything else needs entities. The timeline and
//! `--report` ask about scenarios other than the one on the screen, so this module runs the plugin in a small private world.

use std::sync::{LazyLock, Mutex, PoisonError};

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use collision_predict::prelude::*;

use crate::tuning::{Scenario, Solid};

/// How many seconds of a path are usually predicted at once.
pub const USUAL_SPAN: f32 = 60.0;
/// The shortest span that is worth predicting, in seconds. It is about one frame.
pub const SHORTEST_SPAN: f32 = 1.0 / 64.0;

/// The private world. It holds the plugin, and has no bodies between questions.
static WORLD: LazyLock<Mutex<World>> = LazyLock::new(|| {
    let mut app = App::new();
    app.add_plugins(CollisionPredictPlugin::new(Update).with_max_threads(1))
        .edit_schedule(Update, |schedule| {
            _ = schedule.set_executor(SingleThreadedExecutor::new())
        });
    Mutex::new(std::mem::take(app.world_mut()))
});

/// How the ship passes one moon: the first contact, if any, and the closest approach. With a contact, that is the closest
/// approach during the contact. Without one, it is the closest over the whole path.
pub type Pass = (Option<Impact>, Approach);

/// Why there is no prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The plugin stopped at its limit on predictions.
    Limit,
    /// The path or the shapes take too much work to follow.
    TooMuchWork,
    /// The integration step is so long that one step of drag would stop or reverse the ship.
    StepTooLong,
}

/// How a ship that bounces meets one moon.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rebounds {
    /// How often it bounces off this moon.
    pub count: usize,
    /// How often it bounces off other moons before the first of those.
    pub after: usize,
    /// Whether it lies or slides on this moon now.
    pub is_support: bool,
}

/// The ship's path, and how it passes each moon.
#[derive(Debug)]
pub struct Foresight {
    /// The ship's path, as far as it was followed.
    pub path: PredictedPath,
    /// One pass for each moon, in the scenario's order.
    pub passes: Vec<Pass>,
    /// How a ship that bounces meets each moon, in the same order.
    pub rebounds: Vec<Rebounds>,
}

impl Foresight {
    /// Predicts the next `seconds`, or a shorter span if that would take the plugin too much work.
    pub fn new(scenario: &Scenario, seconds: f32) -> Result<Self, Doubt> {
        if scenario.drag * scenario.integration_step >= 1.0 {
            return Err(Doubt::StepTooLong);
        }
        let shorter = [USUAL_SPAN, 8.0, 1.0, SHORTEST_SPAN].into_iter();
        let mut spans = [seconds]
            .into_iter()
            .chain(shorter.filter(|&span| span < seconds));
        let foresight = spans.find_map(|span| Self::exactly(scenario, span));
        foresight.ok_or(Doubt::TooMuchWork)
    }

    /// Predicts exactly the next `seconds`. Returns `None` if the plugin's answer is incomplete.
    fn exactly(scenario: &Scenario, seconds: f32) -> Option<Self> {
        let spawn = |world: &mut World| {
            let mut ship = world.spawn_empty();
            scenario.describe_ship(&mut ship);
            let ship = ship.id();
            let moons = scenario.moons.iter().map(|moon| {
                let mut entity = world.spawn_empty();
                moon.describe(&mut entity);
                entity.id()
            });
            [ship].into_iter().chain(moons).collect()
        };
        let settings = scenario.settings().with_horizon(seconds);
        ask(settings.with_curve_horizon(seconds), spawn, Self::read)?
    }

    fn read(
        InRef(entities): InRef<[Entity]>,
        forecast: Forecast,
        predictions: Res<Predictions>,
    ) -> Option<Self> {
        let (&ship, moons) = entities.split_first()?;
        let path = forecast.path(&forecast.probe(ship).ok()?).ok()?;
        let pass = |&moon: &Entity| match predictions.involving(moon).next() {
            Some(hit) => Some((Some(hit.seen_from(ship)?.impact), hit.approach)),
            None => Some((None, forecast.between(ship, moon).ok()?)),
        };
        let is_whole = !predictions.is_truncated();
        let passes = is_whole.then(|| moons.iter().map(pass).collect::<Option<_>>())??;
        let support = forecast.support(ship).ok()?;
        let rebounds = |&moon: &Entity| {
            let is_ours = || path.contacts().iter().map(|hit| hit.other == moon);
            Rebounds {
                count: is_ours().filter(|&it| it).count(),
                after: is_ours().take_while(|&it| !it).count(),
                is_support: support.is_some_and(|hit| hit.other == moon),
            }
        };
        Some(Self {
            rebounds: moons.iter().map(rebounds).collect(),
            path,
            passes,
        })
    }
}

/// The gap between the edges of each pair of solids, as they stand. It is negative for an overlap, and NaN
/// if it is not known.
pub fn gaps(pairs: &[[Solid; 2]]) -> Vec<f64> {
    if pairs.as_flattened().iter().all(Solid::is_round) {
        let gap = |[a, b]: &[Solid; 2]| {
            let distance = a.position.as_dvec2().distance(b.position.into());
            distance - f64::from(a.radius) - f64::from(b.radius)
        };
        return pairs.iter().map(gap).collect();
    }
    let spawn = |world: &mut World| {
        let still = |solid: &Solid| {
            let mut entity = world.spawn(PredictionLayers::new(0, 0));
            solid.describe(&mut entity);
            entity.remove::<(Velocity2d, Spin2d)>().id()
        };
        pairs.as_flattened().iter().map(still).collect()
    };
    fn read(InRef(entities): InRef<[Entity]>, forecast: Forecast) -> Vec<f64> {
        let gap =
            |&[a, b]: &[Entity; 2]| forecast.between(a, b).map_or(f32::NAN, |it| it.clearance);
        entities
            .as_chunks()
            .0
            .iter()
            .map(gap)
            .map(f64::from)
            .collect()
    }
    ask(PredictionSettings::default(), spawn, read).unwrap_or_default()
}

/// Runs one tick over the entities that `spawn` makes, and gives them to the system `read`.
fn ask<T: 'static, M>(
    settings: PredictionSettings,
    spawn: impl FnOnce(&mut World) -> Vec<Entity>,
    read: impl IntoSystem<InRef<'static, [Entity]>, T, M> + 'static,
) -> Option<T> {
    let world = &mut *WORLD.lock().unwrap_or_else(PoisonError::into_inner);
    world.insert_resource(settings);
    let entities = spawn(world);
    world.run_schedule(Update);
    let answer = world.run_system_cached_with(read, &entities);

    world.resource_mut::<Messages<PredictedCollision>>().clear();
    for entity in entities {
        world.despawn(entity);
    }
    world.clear_trackers();
    answer.ok()
}
