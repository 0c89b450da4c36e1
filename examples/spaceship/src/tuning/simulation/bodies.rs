//! Flies the scenario, and mirrors it in the entities that the plugin predicts from.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::TuningSystems;
use super::flight::Flight;
use super::foresight::{MOON_LAYERS, SHIP_LAYERS};
use crate::Scene;

/// Keeps one entity for the ship and one for each moon.
pub fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Scene::Tuning), spawn_ship)
        .add_systems(OnExit(Scene::Tuning), wait_for_return)
        .add_systems(
            Update,
            (fly, match_moon_count, mirror_flight, mirror_forces)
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
    commands.spawn((Ship, Name::new("Ship"), body_bundle(SHIP_LAYERS, 2.0)));
}

fn wait_for_return(mut flight: ResMut<Flight>) {
    flight.pause();
    flight.stick = Vec2::ZERO;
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
        let name = Name::new(format!("Moon {}", index + 1));
        commands.spawn((Moon(index), name, body_bundle(MOON_LAYERS, 0.0)));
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
        let body = moon.map_or(scenario.ship, |moon| scenario.moons[moon.0].body);
        transform.translation = body.position.extend(transform.translation.z);
        velocity.0 = body.velocity;
        circle.radius = body.radius;
    }
}

fn mirror_forces(
    mut commands: Commands,
    flight: Res<Flight>,
    ship: Single<Entity, With<Ship>>,
    moons: Query<(Entity, &Moon, Option<&Attractor>, Has<Attracted>)>,
    marked: Query<Entity, Or<(With<StopsAtImpact>, With<StopsNothing>)>>,
) {
    // The inspector may add these, which no scenario holds.
    for entity in &marked {
        commands
            .entity(entity)
            .remove::<(StopsAtImpact, StopsNothing)>();
    }
    let scenario = flight.now();
    commands
        .entity(*ship)
        .insert((Acceleration2d(scenario.thrust), Attracted));
    for (entity, moon, attractor, is_attracted) in &moons {
        let wanted = scenario.moons[moon.0].attractor();
        // The inspector may have made it attracted, but moons keep to their lines.
        if wanted != attractor.copied() || is_attracted {
            let mut moon = commands.entity(entity);
            moon.remove::<(Attractor, Attracted)>()
                .insert_if(wanted.unwrap_or_default(), || wanted.is_some());
        }
    }
}
