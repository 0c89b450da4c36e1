//! Carries the inspector's edits into the [`Flight`], which would otherwise overwrite them.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::TuningSystems;
use super::bodies::{Moon, Ship};
use super::flight::Flight;
use crate::Scene;
use crate::tuning::Scenario;

/// Adopts whatever has changed in the world since it last mirrored the flight.
pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (
            adopt_edits
                .before(TuningSystems::Move)
                .run_if(in_state(Scene::Tuning)),
            remember.in_set(TuningSystems::Show),
        ),
    )
    .add_systems(OnExit(Scene::Tuning), |mut mirrored: ResMut<Mirrored>| {
        mirrored.0 = None
    })
    .init_resource::<Mirrored>();
}

/// What the entities and the settings were last set from.
#[derive(Resource, Default)]
struct Mirrored(Option<(Scenario, PredictionSettings)>);

fn remember(flight: Res<Flight>, mut mirrored: ResMut<Mirrored>) {
    mirrored.0 = Some((flight.now().clone(), flight.settings()));
}

fn adopt_edits(
    mut flight: ResMut<Flight>,
    mirrored: Res<Mirrored>,
    settings: Res<PredictionSettings>,
    bodies: Query<
        (Option<&Moon>, &Transform, &Velocity2d, &BoundingCircle2d),
        Or<(With<Ship>, With<Moon>)>,
    >,
    thrusts: Query<&Acceleration2d, With<Ship>>,
    pulls: Query<(&Moon, &Attractor)>,
) {
    let Some((mirrored, mirrored_settings)) = &mirrored.0 else {
        return;
    };
    if *settings != *mirrored_settings {
        flight.set_settings(&settings);
    }
    for thrust in thrusts.iter().filter(|thrust| thrust.0 != mirrored.thrust) {
        flight.set_thrust(thrust.0);
    }
    for (&Moon(index), pull) in &pulls {
        let moon = mirrored.moons.get(index);
        if let Some(moon) = moon.filter(|moon| {
            moon.attractor()
                .is_some_and(|it| it.strength != pull.strength)
        }) {
            flight.set_gravity(
                index,
                (pull.strength / moon.radius / moon.radius).clamp(0.0, f32::MAX),
            );
        }
    }
    for (moon, transform, velocity, circle) in &bodies {
        let body = Body::new(transform.translation.truncate(), velocity.0, circle.radius);
        let before = moon.map_or(Some(&mirrored.ship), |moon| {
            Some(&mirrored.moons.get(moon.0)?.body)
        });
        let Some(before) = before.filter(|before| **before != body) else {
            continue;
        };
        if body.position != before.position {
            flight.pause();
        }
        flight.set_body(moon.map(|moon| moon.0), body);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tuning::simulation::tests::headless;

    #[test]
    fn edits_to_entities_and_settings_last_until_another_scenario_is_loaded() {
        let mut app = headless(Scenario::opening());
        app.update();
        let world = app.world_mut();
        world.resource_mut::<PredictionSettings>().horizon = 2.5;
        let mut moons = world.query_filtered::<&mut BoundingCircle2d, With<Moon>>();
        moons.single_mut(world).unwrap().radius = 7.0;
        let mut ships = world.query_filtered::<&mut Velocity2d, With<Ship>>();
        ships.single_mut(world).unwrap().0 = Vec2::X;
        app.update();
        app.world_mut().resource_mut::<Flight>().reset();
        app.update();
        let now = app.world().resource::<Flight>().now();
        assert_eq!(
            (now.horizon, now.moons[0].radius, now.ship.velocity),
            (2.5, 7.0, Vec2::X)
        );

        app.world_mut().resource_mut::<Flight>().set_gravity(0, 1.0);
        app.update();
        let world = app.world_mut();
        world
            .query::<&mut Attractor>()
            .single_mut(world)
            .unwrap()
            .strength = 98.0;
        world
            .query::<&mut Acceleration2d>()
            .single_mut(world)
            .unwrap()
            .0 = Vec2::Y;
        app.update();
        let set_up = app.world().resource::<Flight>().set_up();
        assert_eq!((set_up.moons[0].gravity, set_up.thrust), (2.0, Vec2::Y));

        app.world_mut()
            .resource_mut::<Flight>()
            .load(Scenario::opening());
        app.update();
        app.update();
        assert_eq!(app.world().resource::<Flight>().now(), &Scenario::opening());
    }
}
