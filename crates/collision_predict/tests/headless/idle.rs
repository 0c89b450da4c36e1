//! Scenery is read only when it changes, and every change is seen.

use crate::support::scenes::{between, in_cube};
use crate::support::*;

#[test]
fn scenery_that_has_not_changed_is_not_read() {
    let mut game = Game::new(3.0);
    let level = game.spawn(at(0.0, 0.0));
    let rocks: Vec<_> = (0..600)
        .map(|index| game.spawn(rock(10.0, 3.0 * index as f32)))
        .collect();
    (0..50).for_each(|index| {
        _ = game.spawn((
            wall([20.0, index as f32], [21.0, index as f32]),
            ChildOf(level),
        ))
    });
    game.spawn(bundle(unit([0.0, -0.5], [4.0, 0.0])));
    (0..3).for_each(|_| _ = game.tick());
    assert_eq!(
        (game.tick().len(), game.statistics::<Vec2>().written),
        (1, 1)
    );
    game.insert(rocks[7], at(6.0, -0.5));
    assert_eq!(
        (game.times()[0], game.statistics::<Vec2>().written),
        (1.0, 2)
    );
    (0..2).for_each(|_| _ = game.tick());
    game.insert(level, at(-17.0, -0.5));
    assert_eq!(
        (game.times()[0], game.statistics::<Vec2>().written),
        (0.5, 51)
    );
}

/// Makes one seeded change to any of the `entities`, whose parents come before them.
fn disturb<V: Space>(world: &mut World, entities: &mut [Entity], rng: &mut Rng) {
    let index = rng.usize(1..entities.len());
    let parent = entities[rng.usize(..index.min(6))];
    let has_parent = world.get_entity(parent).is_ok();
    let place = Transform::from_translation(in_cube::<V>(rng, 8.0).to_world());
    let Ok(mut entity) = world.get_entity_mut(entities[index]) else {
        entities[index] = world.spawn((place, V::shape(1.0))).id();
        return;
    };
    match rng.u8(..14) {
        0 | 1 => *entity.get_mut().unwrap() = place,
        2 => entity.get_mut::<Transform>().unwrap().scale = Vec3::splat(between(rng, 0.5, 2.0)),
        3 => _ = entity.insert(V::shape(between(rng, 0.5, 2.0))),
        4 => {
            _ = entity.insert(V::hull(
                &[Vec3::ZERO, in_cube::<V>(rng, 3.0).to_world()],
                0.3,
            ))
        }
        5 => _ = entity.remove::<V::Shape>(),
        6 if has_parent => _ = entity.insert(ChildOf(parent)),
        7 => _ = entity.remove::<ChildOf>(),
        8 => _ = entity.insert(PredictionLayers::new(rng.u32(..4), 3)),
        9 => _ = entity.insert(in_cube::<V>(rng, 3.0).velocity()),
        10 => _ = entity.insert((Disabled, LookAhead(6.0 * rng.f32()))),
        11 => _ = entity.insert(V::spin(Vec3::Z * between(rng, -1.0, 1.0))),
        12 if index >= 6 => entity.despawn(),
        _ => {
            _ = entity.remove::<(
                Velocity2d,
                Velocity3d,
                Spin2d,
                Spin3d,
                Disabled,
                PredictionLayers,
            )>()
        }
    }
}

fn every_change_to_scenery_is_seen<V: Space>() {
    let (mut hits, mut written) = (0, [0; 2]);
    for seed in 0..6 {
        let mut twins = [(); 2].map(|()| {
            let (mut game, mut rng) = (Game::new(3.0), Rng::with_seed(seed));
            let mut any = |size: f32| in_cube::<V>(&mut rng, size);
            let scenery: Vec<_> = (0..30)
                .map(|_| {
                    game.spawn((
                        Transform::from_translation(any(8.0).to_world()),
                        V::shape(1.0),
                    ))
                })
                .collect();
            (0..6).for_each(|_| _ = game.spawn(bundle(Body::new(any(10.0), any(6.0), 1.0))));
            (game, scenery, rng)
        });
        for tick in 0..200 {
            for (game, scenery, rng) in &mut twins {
                (0..rng.usize(..3)).for_each(|_| disturb::<V>(game.world(), scenery, rng));
            }
            // The second game never leaves a transform alone, so it has everything read anew.
            let world = twins[1].0.world();
            world
                .query_filtered::<&mut Transform, Allow<Disabled>>()
                .iter_mut(world)
                .for_each(|mut place| place.set_changed());
            let [kept, fresh] = twins.each_mut().map(|twin| twin.0.tick_in::<V>());
            scenes::assert_same(&kept, &fresh, &format!("seed {seed}, tick {tick}"));
            hits += kept.len();
            (0..2).for_each(|twin| written[twin] += twins[twin].0.statistics::<V>().written);
        }
    }
    assert!(
        hits > 2000 && 3 * written[0] < 2 * written[1],
        "{hits} hits, {written:?} written"
    );
}

#[test]
fn every_change_to_scenery_is_seen_in_2d() {
    every_change_to_scenery_is_seen::<Vec2>();
}

#[test]
fn every_change_to_scenery_is_seen_in_3d() {
    every_change_to_scenery_is_seen::<Vec3>();
}
