//! Advances the flight, and mirrors it in the entities that the plugin predicts from.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::TuningSystems;
use super::flight::Flight;
use crate::Scene;

/// The near-miss margin, in ship radii. It is wide enough for the "Near miss" preset to count as a near miss.
const NEAR_MISS_RADII: f32 = 3.0;

/// Keeps one entity for the ship and one for each moon.
pub fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Scene::Tuning), spawn_ship)
        .add_systems(OnExit(Scene::Tuning), wait_for_return)
        .add_systems(
            Update,
            (share_settings, fly, match_moon_count, mirror_flight)
                .chain()
                .in_set(TuningSystems::Move),
        );
}

/// Marks the ship's entity.
#[derive(Component)]
pub struct Ship;

/// A moon's entity, with its index in the scenario.
#[derive(Component)]
pub struct Moon(pub usize);

fn spawn_ship(mut commands: Commands) {
    let scoped = DespawnOnExit(Scene::Tuning);
    commands.spawn((Ship, Name::new("Ship"), Threats::default(), scoped));
}

fn wait_for_return(mut flight: ResMut<Flight>) {
    flight.pause();
    flight.stick = Vec2::ZERO;
}

/// Writes the flight's settings to the plugin. If the inspector has changed the plugin's settings, the
/// flight adopts them first.
fn share_settings(
    mut flight: ResMut<Flight>,
    mut settings: ResMut<PredictionSettings>,
    mut given: Local<Option<PredictionSettings>>,
) {
    if given.as_ref().is_some_and(|given| *given != *settings) {
        flight.set_settings(&settings);
    }
    settings.set_if_neq(given.insert(flight.settings()).clone());
}

fn fly(mut commands: Commands, time: Res<Time>, mut flight: ResMut<Flight>) {
    if let Some(crash) = flight.advance(time.delta_secs()) {
        commands.trigger(crash);
    }
}

fn match_moon_count(mut commands: Commands, flight: Res<Flight>, moons: Query<(Entity, &Moon)>) {
    let wanted = flight.now().moons.len();
    for (entity, moon) in &moons {
        if moon.0 >= wanted {
            commands.entity(entity).despawn();
        }
    }
    for index in moons.iter().len()..wanted {
        commands.spawn((Moon(index), DespawnOnExit(Scene::Tuning)));
    }
}

fn mirror_flight(
    mut commands: Commands,
    flight: Res<Flight>,
    ship: Single<Entity, With<Ship>>,
    moons: Query<(Entity, &Moon)>,
) {
    let (scenario, ship) = (flight.now().clone(), *ship);
    let moons: Vec<_> = moons
        .iter()
        .map(|(entity, moon)| (entity, moon.0))
        .collect();
    commands.queue(move |world: &mut World| {
        let margin = NearMissMargin((NEAR_MISS_RADII * scenario.ship.radius).min(f32::MAX));
        scenario.describe_ship(world.entity_mut(ship).insert(margin));
        for (entity, index) in moons {
            let (mut entity, name) = (world.entity_mut(entity), Name::new(scenario.name_of(index)));
            if entity.get() != Some(&name) {
                entity.insert(name);
            }
            scenario.moons[index].describe(&mut entity);
        }
    });
}
