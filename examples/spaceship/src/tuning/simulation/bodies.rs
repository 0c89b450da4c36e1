//! Flies the scenario, and mirrors it in the entities that the plugin predicts from.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::TuningSystems;
use super::flight::Flight;
use crate::Scene;

const SHIP_LAYER: u32 = 1 << 0;
const MOON_LAYER: u32 = 1 << 1;

/// Keeps one entity for the ship and one for each moon.
pub fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Scene::Tuning), spawn_ship)
        .add_systems(OnExit(Scene::Tuning), wait_for_return)
        .add_systems(
            Update,
            (fly, match_moon_count, mirror_flight)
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

fn body_bundle(layers: PredictionLayers, depth: f32) -> impl Bundle {
    (
        Transform::from_xyz(0.0, 0.0, depth),
        BoundingCircle2d::new(0.0),
        Velocity2d(Vec2::ZERO),
        layers,
        DespawnOnExit(Scene::Tuning),
    )
}

fn spawn_ship(mut commands: Commands) {
    commands.spawn((
        Ship,
        Name::new("Ship"),
        body_bundle(PredictionLayers::new(SHIP_LAYER, MOON_LAYER), 2.0),
    ));
}

fn wait_for_return(mut flight: ResMut<Flight>) {
    flight.pause();
    flight.thrust = Vec2::ZERO;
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
    // Moons see only the ship, so a thousand of them make a thousand pairs, not half a million.
    for index in moons.iter().len()..wanted {
        let layers = PredictionLayers::new(MOON_LAYER, SHIP_LAYER);
        let name = Name::new(format!("Moon {}", index + 1));
        commands.spawn((Moon(index), name, body_bundle(layers, 0.0)));
    }
}

fn mirror_flight(
    flight: Res<Flight>,
    mut settings: ResMut<PredictionSettings>,
    mut bodies: Query<
        (
            Option<&Moon>,
            &mut Transform,
            &mut Velocity2d,
            &mut BoundingCircle2d,
        ),
        Or<(With<Ship>, With<Moon>)>,
    >,
) {
    let scenario = flight.now();
    settings.set_if_neq(flight.settings());
    for (moon, mut transform, mut velocity, mut circle) in &mut bodies {
        let body = moon.map_or(scenario.ship, |moon| scenario.moons[moon.0]);
        transform.translation = body.position.extend(transform.translation.z);
        velocity.0 = body.velocity;
        circle.radius = body.radius;
    }
}
