//! Flies the scene's real systems, with the real plugin and no window.

use std::collections::HashSet;
use std::time::Duration;

use bevy::state::app::StatesPlugin;
use bevy::time::TimeUpdateStrategy;

use super::clock::{Clock, LONGEST_TICK};
use super::collisions::Collisions;
use super::controls::Controls;
use super::history::History;
use super::layouts::Layout;
use super::population::{Errand, Signals};
use super::*;
use crate::graphics::camera::View;
use crate::input::keyboard::GameKeys;
use crate::tuning::{self, Flight, Scenario};

/// The swarm and the tuning scene without their window, at 30 frames a second.
pub fn headless(scene: Scene) -> App {
    let mut gizmos = GizmoConfigStore::default();
    gizmos.insert(GizmoConfig::default(), PredictionGizmos::default());
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, StatesPlugin))
        .insert_resource(frames_of(1.0 / 30.0))
        .insert_resource(Flight::new(Scenario::opening()))
        .insert_resource(gizmos)
        .init_resource::<View>()
        .init_resource::<GameKeys>()
        .insert_state(scene)
        .add_plugins((
            CollisionPredictPlugin::new(Update),
            crate::app::scene::plugin,
            plugin,
            tuning::simulation::plugin,
        ));
    app.update();
    app
}

fn frames_of(seconds: f32) -> TimeUpdateStrategy {
    TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(seconds))
}

fn controls(app: &mut App) -> Mut<'_, Controls> {
    app.world_mut().resource_mut()
}

fn run(app: &mut App, frames: usize) {
    (0..frames).for_each(|_| app.update());
}

fn switch_to(app: &mut App, scene: Scene) {
    let mut next = app.world_mut().resource_mut::<NextState<Scene>>();
    next.set(scene);
    run(app, 2);
}

/// Every body in the world, sorted by radius. Entity ids give no stable order, because a scene respawns its
/// bodies on each visit.
pub fn bodies(app: &mut App) -> Vec<Body> {
    let world = app.world_mut();
    let mut bodies: Vec<_> = world
        .query::<(&Transform, &Velocity2d, &BoundingCircle2d)>()
        .iter(world)
        .map(|(at, velocity, circle)| Body::new(at.translation.xy(), velocity.0, circle.radius))
        .collect();
    bodies.sort_by(|a, b| a.radius.total_cmp(&b.radius));
    bodies
}

#[test]
fn dodging_cuts_the_actual_collisions() {
    for curving_percent in [10.0, 100.0] {
        let [blind, dodging] = [false, true].map(|everyone_dodges| {
            let mut app = headless(Scene::Swarm);
            controls(&mut app).curving_percent = curving_percent;
            controls(&mut app).everyone_dodges = everyone_dodges;
            run(&mut app, 300);
            app.world().resource::<History>().latest().actual_total
        });
        println!("{curving_percent}% curving: {blind} collisions, or {dodging} with dodging");
        assert!(blind > 1000 && dodging * 10 < blind, "{blind}, {dodging}");
    }
}

#[test]
fn the_ring_and_the_door_are_crossed_untouched_and_only_with_dodging() {
    for (layout, everyone_dodges) in [
        (Layout::Ring, true),
        (Layout::Door, true),
        (Layout::Door, false),
    ] {
        let mut app = headless(Scene::Swarm);
        controls(&mut app).choose(layout);
        controls(&mut app).everyone_dodges = everyone_dodges;
        app.update();
        let goal = |app: &mut App| {
            let world = app.world_mut();
            world.query::<&Errand>().iter(world).next().unwrap().0[1]
        };
        let first = goal(&mut app);
        let turned_back = (0..3000).any(|_| {
            app.update();
            goal(&mut app) != first
        });
        let collisions = app.world().resource::<History>().latest().actual_total;
        assert!(turned_back, "{layout:?}");
        assert!(
            if everyone_dodges {
                collisions == 0
            } else {
                collisions > 200
            },
            "{layout:?}: {collisions}"
        );

        controls(&mut app).choose(Layout::Field);
        app.update();
        let world = app.world_mut();
        let left = world
            .query_filtered::<(), Or<(With<Errand>, With<BoundingShape2d>)>>()
            .iter(world)
            .count();
        assert_eq!((left, bodies(&mut app).len()), (0, 1000));
    }
}

#[test]
fn actual_collisions_are_the_new_overlaps_that_checking_every_pair_finds() {
    let overlaps = |app: &mut App| -> HashSet<_> {
        let bodies = bodies(app);
        let pairs = (0..bodies.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        pairs
            .filter(|&(a, b)| {
                let (a, b) = (bodies[a], bodies[b]);
                a.position.distance(b.position) <= a.radius + b.radius
            })
            .collect()
    };
    let mut app = headless(Scene::Swarm);
    controls(&mut app).count = 300;
    app.update();
    let (mut before, mut total) = (overlaps(&mut app), 0);
    for frame in 0..120 {
        controls(&mut app).everyone_dodges = frame >= 90;
        app.update();
        let now = overlaps(&mut app);
        let actual = app.world().resource::<Collisions>().actual;
        assert_eq!(actual, now.difference(&before).count(), "frame {frame}");
        (before, total) = (now, total + actual);
    }
    assert!(total > 50, "{total}");
}

#[test]
fn the_count_follows_the_control() {
    let mut app = headless(Scene::Swarm);
    for count in [100_000, 100, 2_345] {
        controls(&mut app).count = count;
        run(&mut app, 6);
        assert_eq!(bodies(&mut app).len(), count);
    }
}

#[test]
fn the_share_that_curves_changes_velocity_and_the_rest_keep_theirs_exactly() {
    for (percent, expected) in [(0.0, 0..30), (50.0, 450..560), (100.0, 1000..1001)] {
        let mut app = headless(Scene::Swarm);
        controls(&mut app).curving_percent = percent;
        run(&mut app, 10);
        let before = bodies(&mut app);
        app.update();
        let pairs = before.into_iter().zip(bodies(&mut app));
        let changed = pairs.filter(|(a, b)| a.velocity != b.velocity).count();
        assert!(expected.contains(&changed), "{changed} at {percent}%");
    }
}

#[test]
fn a_longer_horizon_lights_more_bodies_even_while_paused() {
    let mut app = headless(Scene::Swarm);
    controls(&mut app).paused = true;
    let before = bodies(&mut app);
    let [near, far] = [0.2, 2.0].map(|horizon| {
        controls(&mut app).horizon = horizon;
        app.update();
        let world = app.world_mut();
        let mut signals = world.query::<&Signals>();
        signals.iter(world).filter_map(|body| body.threat).count()
    });
    assert!(near > 0 && far > 4 * near, "{near}, {far}");
    assert_eq!(bodies(&mut app), before);
}

#[test]
fn slow_frames_give_slow_motion() {
    let mut app = headless(Scene::Swarm);
    app.insert_resource(frames_of(10.0 * LONGEST_TICK));
    run(&mut app, 20);
    let before = bodies(&mut app)[0];
    app.update();
    let expected = before.position + before.velocity * LONGEST_TICK;
    assert_eq!(bodies(&mut app)[0].position, expected);
    assert!((app.world().resource::<Clock>().pace() - 0.1).abs() < 1e-3);
}

#[test]
fn a_visit_leaves_nothing_behind_and_the_tuning_scene_intact() {
    let stage = |app: &App| {
        let world = app.world();
        let gizmos = world.resource::<GizmoConfigStore>();
        (
            world.resource::<View>().scale(),
            gizmos.config::<PredictionGizmos>().0.enabled,
            world.resource::<PredictionSettings>().horizon,
        )
    };
    let mut app = headless(Scene::Tuning);
    let world = app.world_mut();
    world.resource_mut::<View>().zoom(4.0, default());
    let mut gizmos = world.resource_mut::<GizmoConfigStore>();
    gizmos.config_mut::<PredictionGizmos>().0.enabled = true;
    world.resource_mut::<Flight>().resume();
    run(&mut app, 5);
    let left = (stage(&app), bodies(&mut app));

    switch_to(&mut app, Scene::Swarm);
    assert_eq!(stage(&app), (1.0, false, 1.0));
    assert_eq!(bodies(&mut app).len(), 1000);
    run(&mut app, 10);

    switch_to(&mut app, Scene::Tuning);
    assert_eq!((stage(&app), bodies(&mut app)), left);
    assert_eq!(app.world().resource::<Predictions>().collisions().len(), 1);
    assert!(!app.world().contains_resource::<History>());
}

#[test]
fn the_tick_times_of_one_scene_are_not_shown_in_the_next() {
    let mut app = headless(Scene::Swarm);
    run(&mut app, 30);
    switch_to(&mut app, Scene::Tuning);
    let store = app.world().resource::<bevy::diagnostic::DiagnosticsStore>();
    let times = store.get(&PredictionDiagnostics::TICK_TIME).unwrap();
    assert_eq!(times.history_len(), 2);
}

#[test]
fn with_dodging_off_bodies_bounce_and_never_pass_through_each_other_or_a_wall() {
    for layout in [Layout::Ring, Layout::Door] {
        let mut app = headless(Scene::Swarm);
        controls(&mut app).choose(layout);
        controls(&mut app).everyone_dodges = false;
        let walls = layout.walls(layout.usual_count());
        for frame in 0..1500 {
            app.update();
            let bodies = bodies(&mut app);
            for (index, a) in bodies.iter().enumerate() {
                let is_outside =
                    |b: &Body| a.position.distance(b.position) > 0.35 * (a.radius + b.radius);
                assert!(
                    bodies[..index].iter().all(is_outside),
                    "{layout:?}, frame {frame}"
                );
                let is_clear = |[from, to]: &[Vec2; 2]| {
                    a.position
                        .distance(a.position.clamp(from.min(*to), from.max(*to)))
                        > 1.0
                };
                assert!(walls.iter().all(is_clear), "{layout:?}, frame {frame}");
            }
        }
    }
}

#[test]
fn the_history_has_the_cost_of_dodging_and_the_share_that_turned() {
    let mut app = headless(Scene::Swarm);
    controls(&mut app).curving_percent = 50.0;
    run(&mut app, 20);
    let latest = app.world().resource::<History>().latest();
    assert!(
        latest.dodging == 0.0 && (0.45..0.56).contains(&latest.turned),
        "{latest:?}"
    );
    controls(&mut app).everyone_dodges = true;
    run(&mut app, 20);
    assert!(app.world().resource::<History>().latest().dodging > 0.0);
}

#[test]
#[ignore = "a measurement, for docs/game.md"]
fn the_cost_of_predicting_the_largest_swarm_with_nothing_drawn() {
    for curving_percent in [0.0, 10.0] {
        let mut app = headless(Scene::Swarm);
        (controls(&mut app).count, controls(&mut app).curving_percent) = (100_000, curving_percent);
        run(&mut app, 150);
        let samples = app.world().resource::<History>().samples.iter().skip(10);
        let mut samples: Vec<_> = samples.collect();
        samples.sort_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds));
        let median = samples[samples.len() / 2];
        assert!(median.predicted > 0.0);
        println!("{curving_percent}% curving: {median:?}");
    }
}

#[test]
fn in_the_town_all_obey_an_order_or_say_that_there_is_no_way() {
    let mut app = headless(Scene::Swarm);
    controls(&mut app).choose(Layout::Town);
    run(&mut app, 2);
    let count = |app: &mut App, status: SteeringStatus| {
        let world = app.world_mut();
        world
            .query::<&Steering>()
            .iter(world)
            .filter(|body| body.status() == status)
            .count()
    };
    let orders = [
        (Vec2::new(-69.0, 46.0), SteeringStatus::Blocked),
        (Vec2::new(69.0, -46.0), SteeringStatus::Arrived),
    ];
    for (order, status) in orders {
        app.world_mut()
            .resource_mut::<super::population::Arena>()
            .order = Some(order);
        let is_obeyed = (0..60).any(|_| {
            run(&mut app, 30);
            count(&mut app, status) == Layout::Town.usual_count()
        });
        assert!(is_obeyed, "{} are {status:?}", count(&mut app, status));
    }
    assert_eq!(app.world().resource::<History>().latest().actual_total, 0);
}
