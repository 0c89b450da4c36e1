//! Unusual but ordinary ways to put a game together: each works, or gets one warning.

use bevy_diagnostic::DiagnosticsStore;

use crate::support::*;

fn others(hits: Result<Vec<ForecastHit>, ForecastError>) -> Vec<Entity> {
    hits.unwrap().iter().map(|hit| hit.other).collect()
}

#[test]
fn scenery_that_is_tried_at_a_velocity_takes_its_children_along() {
    let mut game = Game::new(5.0);
    let parent = game.spawn(rock(0.0, 0.0));
    game.spawn((rock(3.0, 0.0), ChildOf(parent)));
    game.spawn((rock(0.0, 10.0), ChildOf(parent)));
    let ahead = [game.spawn(rock(20.0, 0.0)), game.spawn(rock(30.0, 10.0))];
    game.run(1);
    let hits = game.ask(|forecast| forecast.what_if(parent, vec2(10.0, 0.0)));
    assert_eq!(others(hits), [ahead[0], ahead[0], ahead[1]]);
}

#[test]
fn a_turned_child_of_a_stretched_parent_is_still_bounded() {
    let mut game = Game::new(5.0);
    let parent = game.spawn(Transform::from_scale(vec3(4.0, 1.0, 1.0)));
    let turn = Transform::from_rotation(Quat::from_rotation_z(45_f32.to_radians()));
    let child = game.spawn((turn, BoundingCircle2d::new(1.0), ChildOf(parent)));
    game.run(1);
    let body: Body = game.ask(|forecast| forecast.body(child)).unwrap();
    assert_near(body.radius, 4.0);
}

#[test]
fn a_parent_with_the_games_own_disabling_component_still_carries_its_child() {
    #[derive(Component)]
    struct Dormant;

    let mut game = Game::with(5.0, |app| {
        app.world_mut().register_disabling_component::<Dormant>();
    });
    let parent = game.spawn((at(100.0, 0.0), Velocity2d(Vec2::Y), Dormant));
    let child = game.spawn((rock(1.0, 0.0), ChildOf(parent)));
    game.run(1);
    let body = game.ask(|forecast| forecast.body(child));
    assert_eq!(body, Ok(unit([101.0, 0.0], [0.0, 1.0])));
}

#[test]
fn a_disabled_craft_with_the_only_margin_is_passed() {
    let mut game = Game::new(5.0);
    game.start_moving();
    game.record::<NearMissPassed>();
    let still = Velocity2d(Vec2::ZERO);
    let craft = game.spawn((at(0.0, 0.0), still, NearMissMargin(3.0), Disabled));
    game.spawn((rock(0.0, 0.0), ChildOf(craft)));
    let shot = game.spawn(bundle(unit([-10.5, 3.0], [64.0, 0.0])));
    game.run(30);
    assert_eq!(
        game.take::<NearMissPassed>(),
        [NearMissPassed::new(craft, shot, 1.0)]
    );
}

#[test]
fn a_still_station_has_the_threats_of_its_children() {
    let mut game = Game::new(1.0);
    let station = game.spawn((at(0.0, 0.0), Threats::default(), LookAhead(9.0)));
    let wing = game.spawn((rock(0.0, 5.0), ChildOf(station)));
    let shot = game.spawn(bundle(unit([42.0, 5.0], [-10.0, 0.0])));
    game.run(3);
    let threat = *game.get::<Threats>(station).soonest().unwrap();
    assert_eq!(
        threat,
        Threat::new(shot, wing, 4.0, -2.0, 10.0).with_contact(vec3(1.0, 5.0, 0.0), Vec3::X)
    );
    assert_eq!(
        (threat.point(), threat.direction()),
        (vec3(1.0, 5.0, 0.0), Vec3::X)
    );
    assert_eq!(logs::take(), [""; 0]);
}

#[test]
fn a_craft_is_involved_in_the_collisions_of_its_children() {
    let mut game = Game::new(9.0);
    let wall = [game.spawn(rock(32.0, 5.0)), game.spawn(rock(22.0, -5.0))];
    let craft = game.spawn((at(0.0, 0.0), Velocity2d(vec2(10.0, 0.0))));
    let wings = [5.0, -5.0].map(|y| game.spawn((rock(0.0, y), ChildOf(craft))));
    game.run(1);
    for entity in [craft, wings[0]] {
        let hits = game.predictions().involving_craft(entity);
        let hits: Vec<_> = hits.map(|hit| (hit.a, hit.b, hit.impact.time)).collect();
        assert_eq!(hits, [(wings[1], wall[1], 2.0), (wings[0], wall[0], 3.0)]);
    }
}

#[track_caller]
fn assert_warns_once(bundle: impl Bundle, words: &[&str]) {
    let mut game = Game::new(1.0);
    game.spawn(bundle);
    game.run(20);
    logs::assert_one_warning_with(words);
}

#[test]
fn each_mistake_in_set_up_gets_one_warning() {
    assert_warns_once(
        (BoundingSphere3d::new(1.0), Velocity2d(Vec2::X)),
        &["Velocity3d"],
    );
    assert_warns_once(
        (BoundingCircle2d::new(1.0), Velocity3d(Vec3::X)),
        &["Velocity2d"],
    );
    assert_warns_once((at(0.0, 0.0), Threats::default()), &["Threats", "no body"]);
    assert_warns_once((at(0.0, 0.0), NearMissMargin(1.0)), &["Margin", "no body"]);
    assert_warns_once((rock(0.0, 0.0), Threats::default()), &["LookAhead"]);
    let layers = PredictionLayers::new(2, 1);
    let level = (
        at(0.0, 0.0),
        layers,
        children![rock(0.0, 0.0), rock(5.0, 0.0)],
    );
    assert_warns_once(level, &["PredictionLayers", "each body"]);
}

#[test]
fn a_fault_that_comes_and_goes_warns_once() {
    let mut game = Game::new(1.0);
    let body = game.spawn(rock(0.0, 0.0));
    for tick in 0..640 {
        game.insert(body, Velocity2d(vec2([f32::NAN, 1.0][tick % 2], 0.0)));
        game.run(1);
    }
    logs::assert_one_warning_with(&["velocity"]);
}

#[test]
fn every_unless_holds_for_clones_too() {
    #[derive(Component, Clone)]
    struct Speed(Vec2);
    #[derive(Component, Clone)]
    struct Asleep(bool);
    #[derive(Component, Clone)]
    struct Pinned(bool);

    let source = VelocityFrom::new(|speed: &Speed| speed.0)
        .unless(|asleep: &Asleep| asleep.0)
        .unless(|pinned: &Pinned| pinned.0);
    let mut game = Game::with(1.0, |app| _ = app.add_plugins(source));
    let awake = game.spawn((Speed(Vec2::X), Asleep(false), Pinned(false)));
    game.run(1);
    let clones = [(); 2].map(|()| game.world().entity_mut(awake).clone_and_spawn());
    game.insert(clones[0], Asleep(true));
    game.insert(clones[1], Pinned(true));
    game.run(1);
    let velocities =
        [awake, clones[0], clones[1]].map(|entity| game.world().get::<Velocity2d>(entity).copied());
    assert_eq!(velocities, [Some(Velocity2d(Vec2::X)), None, None]);
}

#[test]
fn an_observer_sees_the_whole_of_this_tick() {
    #[derive(Resource)]
    struct Seen(usize, Option<f64>);

    let mut game = Game::new(5.0);
    game.start_moving();
    let ship = unit([0.0; 2], [0.0; 2]);
    game.spawn((bundle(ship), NearMissMargin(3.0), Threats::default()));
    game.spawn(bundle(unit([-10.5, 3.0], [64.0, 0.0])));
    game.0.add_observer(
        |_: On<NearMissPassed>,
         threats: Single<&Threats>,
         store: Res<DiagnosticsStore>,
         mut commands: Commands| {
            let bodies = store.get(&PredictionDiagnostics::BODY_COUNT).unwrap();
            commands.insert_resource(Seen(threats.len(), bodies.value()));
        },
    );
    game.run(10);
    game.spawn(bundle(unit([0.0, -20.0], [0.0, 10.0])));
    game.run(1);
    let &Seen(threats, bodies) = game.world().resource();
    assert_eq!((threats, bodies), (1, Some(3.0)));
}
