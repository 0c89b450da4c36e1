//! What the plugin foresees for a ship on a curve, in any scenario and at any moment.
//!
//! The plain functions know only straight lines. So the timeline and `--report`, which ask about scenarios
//! that are not the one on the screen, ask the plugin in a small world of their own.

use std::sync::{LazyLock, Mutex, PoisonError};

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use collision_predict::prelude::*;

use crate::tuning::Scenario;

/// A curve is followed for this many seconds, unless the horizon is further and not endless.
pub const CURVE_HORIZON: f32 = 60.0;
/// About a frame.
pub const SHORTEST_SPAN: f32 = 1.0 / 64.0;

const SHIP_LAYER: u32 = 1 << 0;
const MOON_LAYER: u32 = 1 << 1;
/// The ship sees the moons.
pub const SHIP_LAYERS: PredictionLayers = PredictionLayers::new(SHIP_LAYER, MOON_LAYER);
/// Moons see only the ship, so a thousand of them make a thousand pairs, not half a million.
pub const MOON_LAYERS: PredictionLayers = PredictionLayers::new(MOON_LAYER, SHIP_LAYER);

static WORLD: LazyLock<Mutex<World>> = LazyLock::new(|| {
    let mut app = App::new();
    app.add_plugins(CollisionPredictPlugin::new(Update).with_max_threads(1))
        .edit_schedule(Update, |schedule| {
            _ = schedule.set_executor(SingleThreadedExecutor::new())
        });
    Mutex::new(std::mem::take(app.world_mut()))
});

/// What `follow` makes of the `wanted` seconds, or if that is too much work, of a shorter span.
pub fn longest(wanted: f32, follow: impl Fn(f32) -> Option<Foresight>) -> Option<Foresight> {
    let shorter = [CURVE_HORIZON, 1.0, SHORTEST_SPAN]
        .into_iter()
        .filter(|&span| span < wanted);
    [wanted].into_iter().chain(shorter).find_map(follow)
}

/// The ship's path, and how it passes each moon.
#[derive(Debug)]
pub struct Foresight {
    /// As far as was asked for.
    pub path: PredictedPath,
    /// For each moon, the first contact, and the nearest point of that contact or else of the whole path.
    pub passes: Vec<(Option<Impact>, Approach)>,
}

impl Foresight {
    /// The next `seconds`. `None` if that takes the plugin too much work.
    pub fn new(scenario: &Scenario, seconds: f32) -> Option<Self> {
        Self::with_radii(scenario, seconds, |moon| moon.radius)
    }

    /// The same with other radii for the moons, which pull as before.
    pub fn with_radii(
        scenario: &Scenario,
        seconds: f32,
        radius: impl Fn(Body) -> f32,
    ) -> Option<Self> {
        let world = &mut *WORLD.lock().unwrap_or_else(PoisonError::into_inner);
        let settings = PredictionSettings::default().with_touching(scenario.touching);
        world.insert_resource(settings.with_horizon(seconds).with_curve_horizon(seconds));
        let components = |body: Body, radius: f32| {
            let place = Transform::from_translation(body.position.extend(0.0));
            (
                place,
                BoundingCircle2d::new(radius),
                Velocity2d(body.velocity),
            )
        };
        let forces = (Acceleration2d(scenario.thrust), Attracted);
        let ship = world
            .spawn((
                components(scenario.ship, scenario.ship.radius),
                SHIP_LAYERS,
                forces,
            ))
            .id();
        let moons = scenario.moons.iter().map(|moon| {
            let mut entity = world.spawn((components(moon.body, radius(moon.body)), MOON_LAYERS));
            if let Some(attractor) = moon.attractor() {
                entity.insert(attractor);
            }
            entity.id()
        });
        let moons: Vec<_> = moons.collect();
        world.run_schedule(Update);
        let foresight = world.run_system_cached_with(Self::read, (ship, moons.clone()));

        world.resource_mut::<Messages<PredictedCollision>>().clear();
        moons
            .into_iter()
            .chain([ship])
            .for_each(|entity| _ = world.despawn(entity));
        foresight.ok()?
    }

    fn read(
        In((ship, moons)): In<(Entity, Vec<Entity>)>,
        forecast: Forecast,
        predictions: Res<Predictions>,
    ) -> Option<Self> {
        let path = forecast.path(&forecast.probe(ship).ok()?).ok()?;
        let pass = |moon| match predictions.involving(moon).next() {
            Some(hit) => Some((Some(hit.seen_from(ship)?.impact), hit.approach)),
            None => Some((None, forecast.between(ship, moon).ok()?)),
        };
        let is_whole = !predictions.is_truncated();
        let passes = is_whole.then(|| moons.into_iter().map(pass).collect::<Option<_>>())??;
        Some(Self { path, passes })
    }
}
