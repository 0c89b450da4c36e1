//! The quick solver for boxes that spin, held against the general solver.

use crate::support::scenes::{between, in_cube};
use crate::support::*;

/// The first contacts in a seeded field of boxes, by their entities. A `margin` leaves every pair to the general solver.
fn field(seed: u64, margin: Option<NearMissMargin>) -> Vec<PredictedCollision> {
    let (mut game, rng) = (Game::new(3.0), &mut Rng::with_seed(seed));
    let fastest = [1e-6, 1.0, 3.0, 20.0][seed as usize % 4];
    game.spawn((
        at(0.0, -70.0),
        BoundingShape2d::rectangle(vec2(2000.0, 2.0)),
    ));
    for index in 0..60 {
        let place = Transform::from_translation(in_cube::<Vec2>(rng, 60.0).extend(0.0));
        let size = vec2(between(rng, 0.2, 12.0), between(rng, 2.0, 12.0));
        let entity = game.spawn((
            place.with_rotation(Quat::from_rotation_z(7.0 * rng.f32())),
            BoundingShape2d::rectangle(size),
            Velocity2d(in_cube(rng, 30.0)),
            Spin2d(if index % 5 == 0 {
                0.0
            } else {
                between(rng, -fastest, fastest)
            }),
        ));
        if index % 3 == 0 {
            game.insert(entity, Acceleration2d(Vec2::NEG_Y * 20.0));
        }
        margin
            .into_iter()
            .for_each(|margin| game.insert(entity, margin));
    }
    let mut hits = game.first_contacts::<Vec2>();
    assert!(!game.is_truncated::<Vec2>());
    hits.sort_by_key(|hit| [hit.a, hit.b]);
    hits
}

#[test]
fn spinning_boxes_get_the_general_solvers_answers() {
    let mut count = 0;
    for seed in 0..24 {
        let [quick, general] = [None, Some(NearMissMargin(0.0))].map(|margin| field(seed, margin));
        let pairs =
            |hits: &[PredictedCollision]| Vec::from_iter(hits.iter().map(|hit| [hit.a, hit.b]));
        assert_eq!(pairs(&quick), pairs(&general), "seed {seed}");
        for (ours, theirs) in quick.iter().zip(&general) {
            let ([a, b], context) = (
                [ours.impact, theirs.impact],
                format!("seed {seed}: {ours:?} is not {theirs:?}"),
            );
            assert!(
                (a.time - b.time).abs() <= 1e-4 && a.point.distance(b.point) <= 1e-2,
                "{context}"
            );
            assert!(
                a.normal.distance(b.normal) <= 1e-3
                    && (a.closing_speed - b.closing_speed).abs() <= 0.05,
                "{context}"
            );
            // The general solver may stride over a parting of less than a hundredth of a box's size.
            assert!(a.exit_time <= b.exit_time + 1e-4, "{context}");
            if a.exit_time >= b.exit_time - 1e-4 {
                assert!(
                    (ours.approach.clearance - theirs.approach.clearance).abs() <= 1e-2,
                    "{context}"
                );
                count += 1;
            }
        }
    }
    assert!(count > 2000, "{count}");
}
