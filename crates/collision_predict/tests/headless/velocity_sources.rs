//! Velocities that the plugin keeps in step.

use core::time::Duration;

use bevy_time::{Time, TimeUpdateStrategy};

use crate::support::*;

#[derive(Component)]
struct Speed(Vec2);

#[derive(Component)]
struct Anchored(bool);

fn source() -> impl Plugin {
    VelocityFrom::new(|speed: &Speed| speed.0).unless(|anchored: &Anchored| anchored.0)
}

fn velocity(game: &mut Game, entity: Entity) -> Option<Vec2> {
    game.world()
        .get::<Velocity2d>(entity)
        .map(|velocity| velocity.0)
}

#[test]
fn a_copied_velocity_comes_and_goes_with_its_source_in_the_same_tick() {
    let mut game = Game::with(10.0, |app| _ = app.add_plugins(source()));
    let ship = game.spawn((rock(0.0, 0.0), Speed(Vec2::X)));
    game.spawn(rock(6.0, 0.0));
    assert_eq!(game.times(), [4.0]);
    game.insert(ship, Speed(Vec2::X * 2.0));
    assert_eq!(game.times(), [2.0]);
    for (anchored, expected) in [(true, None), (false, Some(Vec2::X * 2.0))] {
        game.insert(ship, Anchored(anchored));
        game.tick();
        assert_eq!(velocity(&mut game, ship), expected);
    }
    game.world().entity_mut(ship).remove::<Speed>();
    assert_eq!((game.times(), velocity(&mut game, ship)), (vec![], None));
}

#[test]
fn the_source_may_be_added_first_and_leaves_other_velocities_alone() {
    let mut app = App::new();
    app.add_plugins((source(), CollisionPredictPlugin::new(Update)));
    app.world_mut().spawn((rock(0.0, 0.0), Speed(Vec2::X)));
    app.world_mut().spawn(bundle(unit([6.0, 0.0], [-1.0, 0.0])));
    app.update();
    assert_eq!(
        app.world().resource::<Predictions>().collisions()[0]
            .impact
            .time,
        2.0
    );
}

fn glide(mut gliders: Query<(&mut Transform, &Speed)>, time: Res<Time>) {
    for (mut transform, speed) in &mut gliders {
        transform.translation += speed.0.extend(0.0) * time.delta_secs();
    }
}

#[test]
fn an_estimate_needs_two_samples_and_starts_afresh_when_inserted_again() {
    let mut game = Game::with(10.0, |app| _ = app.add_systems(FixedUpdate, glide));
    let parent = game.spawn((at(50.0, 0.0), Speed(vec2(3.0, 0.0))));
    let child = game.spawn((rock(1.0, 0.0), Speed(vec2(0.0, 4.0)), ChildOf(parent)));
    for _ in 0..2 {
        game.insert(child, (at(-900.0, 0.0), EstimateVelocity::per_tick()));
        for expected in [Vec2::ZERO, vec2(3.0, 4.0), vec2(3.0, 4.0)] {
            game.tick();
            assert_eq!(velocity(&mut game, child), Some(expected));
        }
        game.insert(child, at(900.0, 0.0));
    }
}

#[test]
fn an_estimate_holds_steady_at_any_frame_rate() {
    for (estimate, per_frame) in [
        (EstimateVelocity::per_tick(), false),
        (EstimateVelocity::per_frame(), true),
    ] {
        let mut game = Game::with(10.0, |app| {
            _ = if per_frame {
                app.add_systems(Update, glide)
            } else {
                app.add_systems(FixedUpdate, glide)
            }
        });
        let ship = game.spawn((rock(0.0, 0.0), Speed(vec2(8.0, 0.0)), estimate));
        game.run(3);
        for milliseconds in [4, 50, 0, 7, 7, 7, 100, 16] {
            game.0
                .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
                    milliseconds,
                )));
            game.run(1);
            assert!(velocity(&mut game, ship).unwrap().distance(vec2(8.0, 0.0)) < 1e-3);
        }
    }
}
