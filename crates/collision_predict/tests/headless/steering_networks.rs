//! `Steering` with keys and snapshots.

use crate::support::{crowds::*, *};

/// Twelve people with keys, a wall and a shot. `is_reversed` and the number of distant `stones` change their entity ids.
fn keyed(is_reversed: bool, stones: usize) -> (Crowd, Vec<Entity>) {
    let (mut crowd, mut people) = (Crowd::new(), vec![Entity::PLACEHOLDER; 12]);
    (0..stones).for_each(|index| _ = crowd.game.spawn(rock(1000.0 + 3.0 * index as f32, 0.0)));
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
    let [ours, theirs] = [(false, 0), (true, 40)].map(|(is_reversed, stones)| {
        let (mut crowd, people) = keyed(is_reversed, stones);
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
