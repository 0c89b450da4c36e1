//! What a game that rolls back relies on.

use bevy_ecs::entity::{EntityHashMap, MapEntities};

use crate::support::*;

#[test]
fn entities_are_mapped_in_a_rollback_and_in_a_scene() {
    let mut game = Game::new(5.0);
    let [ship, _, new] = [
        game.spawn(bundle(unit([0.0; 2], [1.0, 0.0]))),
        game.spawn(rock(4.0, 0.0)),
        game.spawn(()),
    ];
    game.tick();
    let (mut map, mut ignores, mut predictions) = (
        EntityHashMap::from([(ship, new)]),
        Ignores(ship),
        game.predictions().clone(),
    );
    MapEntities::map_entities(&mut ignores, &mut map);
    Component::map_entities(&mut predictions, &mut map);
    assert_eq!((ignores.0, predictions.involving(new).count()), (new, 1));
}

#[test]
fn a_reader_before_the_plugin_gets_every_ticks_messages_at_any_frame_rate() {
    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Rolled;
    #[derive(Resource, Default)]
    struct Counts(Vec<usize>);

    let read = |mut hits: MessageReader<PredictedCollision>, mut counts: ResMut<Counts>| {
        counts.0.push(hits.read().count())
    };
    let at_60_hz = |world: &mut World, mut owed: Local<f32>| {
        *owed += 60.0 / 144.0;
        if *owed >= 1.0 {
            *owed -= 1.0;
            world.run_schedule(Rolled);
        }
    };
    let mut game = Game::in_schedule(Rolled, 5.0, |app| {
        app.init_resource::<Counts>()
            .add_systems(Rolled, read.before(PredictionSystems::Prepare))
            .add_systems(PreUpdate, at_60_hz);
    });
    game.spawn(bundle(unit([0.0; 2], [1.0, 0.0])));
    game.spawn(rock(4.0, 0.0));
    game.set_frame(1.0 / 144.0);
    game.run(600);
    assert_eq!(game.world().resource::<Counts>().0[1..240], [1; 239]);
    assert!(
        game.world()
            .resource::<Messages<PredictedCollision>>()
            .len()
            < 5
    );
}

#[test]
fn a_second_rollback_to_one_frame_finds_what_the_first_respawned() {
    let mut game = Game::new(5.0);
    game.spawn((bundle(unit([0.0; 2], [1.0, 0.0])), Threats::default()));
    let old = game.spawn(rock(4.0, 0.0));
    let shot = game.spawn((bundle(unit([4.0, 5.0], [0.0, -9.0])), Ignores(old)));
    game.tick();
    let snapshot = PredictionSnapshot::take(game.world());
    game.record::<ThreatStarted>();
    game.record::<ThreatEnded>();
    game.world().despawn(old);
    let new = game.spawn(rock(4.0, 0.0));
    // bevy_ggrs maps the entities the other way round on the second rollback.
    for pair in [(old, new), (new, old)] {
        let mut mapped = snapshot.clone();
        MapEntities::map_entities(&mut mapped, &mut EntityHashMap::from([pair]));
        game.insert(shot, Ignores(old));
        mapped.restore(game.world());
        assert_eq!(game.times(), [2.0]);
        assert_eq!(
            (game.take::<ThreatStarted>(), game.take::<ThreatEnded>()),
            (vec![], vec![])
        );
    }
}

#[test]
fn a_clone_of_steering_does_not_fly_its_sources_answer() {
    let mut game = Game::with_mover(5.0);
    let source = game.spawn((
        rock(0.0, 0.0),
        Steering::new(DodgeLimits::new(9.0)).with_preferred(Vec2::X * 9.0),
    ));
    game.run(2);
    let copy = game.get::<Steering>(source).clone();
    let clone = game.spawn((bundle(unit([0.0, 500.0], [0.0, 2.0])), copy));
    assert_eq!(game.get::<Steering>(clone).velocity(), Vec2::Y * 2.0);
    game.run(1);
    assert_eq!(game.get::<Transform>(clone).translation.x, 0.0);
}

#[test]
fn a_snapshot_holds_which_velocities_were_copied() {
    #[derive(Component)]
    struct Source(Vec2);

    let mut game = Game::with(5.0, |app| {
        _ = app.add_plugins(VelocityFrom::new(|source: &Source| source.0))
    });
    let [own, none, copied] = [
        game.spawn(Velocity2d(Vec2::X)),
        game.spawn(()),
        game.spawn(Source(Vec2::Y)),
    ];
    game.run(1);
    game.world().entity_mut(copied).remove::<Source>();
    let snapshot = PredictionSnapshot::take(game.world());
    [own, none]
        .into_iter()
        .for_each(|entity| game.insert(entity, Source(Vec2::Y)));
    game.run(1);

    [own, none]
        .into_iter()
        .for_each(|entity| _ = game.world().entity_mut(entity).remove::<Source>());
    game.insert(own, Velocity2d(Vec2::X));
    game.insert(copied, Velocity2d(Vec2::Y));
    snapshot.restore(game.world());
    game.run(1);
    let velocities =
        [own, none, copied].map(|entity| game.world().get::<Velocity2d>(entity).map(|own| own.0));
    assert_eq!(velocities, [Some(Vec2::X), None, None]);
}
