//! `Steering` with keys and snapshots.

use crate::support::{crowds::*, *};

/// Twelve people with keys, a wall and a shot. `is_reversed` and the number of `spare` entities change their entity ids.
fn keyed(is_reversed: bool, spare: usize) -> (Crowd, Vec<Entity>) {
    let (mut crowd, mut people) = (Crowd::new(), vec![Entity::PLACEHOLDER; 12]);
    (0..spare).for_each(|_| _ = crowd.game.spawn(()));
    for index in (0..12).map(|index| if is_reversed { 11 - index } else { index }) {
        let place = vec2((index % 4) as f32 - 1.5, (index / 4) as f32 - 1.0) * 2.0;
        people[index] = crowd.walk(place, -place);
        crowd
            .game
            .insert(people[index], PredictionKey(index as u64));
    }
    crowd
        .game
        .spawn((wall([0.0, 0.0], [0.0, 1.0]), PredictionKey(20)));
    crowd.game.spawn((
        bundle(unit([-20.0, 9.0], [8.0, 0.0])),
        Acceleration2d(vec2(0.0, -3.0)),
        PredictionKey(21),
    ));
    (crowd, people)
}

#[test]
fn keyed_crafts_steer_alike_on_every_peer() {
    let [ours, theirs] = [(false, 0), (true, 40)].map(|(is_reversed, spare)| {
        let (mut crowd, people) = keyed(is_reversed, spare);
        crowd.run(6.0);
        people
            .into_iter()
            .map(|person| (crowd.position(person), crowd.steering(person).clone()))
            .collect::<Vec<_>>()
    });
    assert_eq!(ours, theirs);
}

#[test]
fn a_snapshot_brings_back_what_was_chosen() {
    let (mut crowd, people) = keyed(false, 0);
    crowd.run(2.0);
    let world = crowd.game.world();
    let snapshot = PredictionSnapshot::take(world);
    let saved: Vec<_> = world
        .query::<(Entity, &Transform, &Velocity2d)>()
        .iter(world)
        .map(|(entity, at, velocity)| (entity, (*at, *velocity)))
        .collect();
    let [first, second] = [(); 2].map(|()| {
        crowd.game.run(40);
        let places: Vec<_> = people
            .iter()
            .map(|&person| crowd.position(person))
            .collect();
        saved
            .iter()
            .for_each(|&(entity, state)| crowd.game.insert(entity, state));
        snapshot.restore(crowd.game.world());
        places
    });
    assert_eq!(first, second);
}

/// A restored game has none of its maps, or has those of walls that came later.
fn routes_do_not_depend_on_the_maps_that_are_kept<V: layouts::Land>() {
    let rng = &mut Rng::with_seed(1);
    let blocks = layouts::town(rng);
    let (mut crowd, mut taken) = (Crowd::<V>::among(&blocks), Vec::new());
    for _ in 0..12 {
        let ends =
            [(); 2].map(|()| layouts::free_point(&blocks, &mut taken, rng, Vec2::ZERO, 14.0));
        crowd.send(ends, 0.5, layouts::LIMITS);
    }
    crowd.run(1.0);
    let (snapshot, crafts) = (
        PredictionSnapshot::take(crowd.game.world()),
        crowd.members(),
    );
    let saved: Vec<_> = crafts
        .iter()
        .map(|&craft| *crowd.game.get::<Transform>(craft))
        .collect();
    let [first, second] = [(); 2].map(|()| {
        crowd.game.run(140);
        let wall = crowd.build((Vec2::ZERO, vec2(0.1, 14.0), 0.0, 0.0));
        crowd.game.run(140);
        let places: Vec<_> = crafts.iter().map(|&craft| crowd.position(craft)).collect();
        crowd.game.world().despawn(wall);
        crafts
            .iter()
            .zip(&saved)
            .for_each(|(&craft, &place)| crowd.game.insert(craft, place));
        snapshot.restore(crowd.game.world());
        places
    });
    assert_eq!(first, second);
}

#[test]
fn a_snapshot_brings_back_the_routes() {
    routes_do_not_depend_on_the_maps_that_are_kept::<Vec2>();
    routes_do_not_depend_on_the_maps_that_are_kept::<Vec3>();
}
