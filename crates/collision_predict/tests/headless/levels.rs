//! Shapes of many pieces: nothing slips through them, their seams trip nothing, and edits show at once.

use bevy_math::Isometry2d;

use crate::support::{hulls::*, *};

/// Fires a point from the origin at each target, at speeds from a crawl to far beyond any game's.
fn assert_shut_in<V: Space>(shape: V::Shape, targets: &[Vec3], rng: &mut Rng) {
    for (touching, is_turned) in [Touching::Collides, Touching::Misses]
        .into_iter()
        .zip([false, true])
        .chain([(Touching::Misses, false), (Touching::Collides, true)])
    {
        let mut game = Game::new(0.0);
        game.settings().touching = touching;
        let rotation = if is_turned {
            any_rotation::<V>(rng)
        } else {
            Quat::IDENTITY
        };
        let level = game.spawn((shape.clone(), Transform::from_rotation(rotation)));
        let shots = targets.iter().map(|&target| {
            let (speed, is_thrown) = (2_f32.powi(rng.i32(-10..40)), rng.u8(..4) == 0);
            let velocity = V::of(rotation * target * if is_thrown { 0.0 } else { speed });
            let shot = game.spawn((
                bundle(Body::new(V::default(), velocity, 0.0)),
                LookAhead(2.0 / speed),
                PredictionLayers::new(2, 1),
            ));
            if is_thrown {
                game.insert(
                    shot,
                    V::of(rotation * target * 2.0 * speed * speed).acceleration(),
                );
            }
            (shot, speed)
        });
        let shots: Vec<_> = shots.collect();
        let hits = game.tick_in::<V>();
        for ((shot, speed), target) in shots.into_iter().zip(targets) {
            let hit = hits.iter().find(|hit| hit.other(shot) == Some(level));
            let is_on_time = hit.is_some_and(|hit| (hit.impact.time * speed - 1.0).abs() < 1e-4);
            assert!(
                is_on_time,
                "{hit:?} toward {target} at {speed}, {touching:?}, {rotation}"
            );
        }
    }
}

#[test]
fn a_point_never_leaves_a_closed_polyline_by_a_corner_or_an_edge() {
    let mut rng = Rng::with_seed(1);
    let star = (0..60).map(|corner| {
        (Vec2::from_angle(corner as f32 * core::f32::consts::TAU / 60.0)
            * (200.0 + 300.0 * rng.f32()))
        .round()
    });
    let mut corners: Vec<_> = star.collect();
    corners.push(corners[0]);
    let targets = corners
        .array_windows()
        .flat_map(|&[from, to]| [from, from.midpoint(to)]);
    let targets: Vec<_> = targets.map(|target| target.extend(0.0)).collect();
    assert_shut_in::<Vec2>(BoundingShape2d::polyline(corners), &targets, &mut rng);
}

#[test]
fn a_point_never_leaves_a_closed_mesh_by_a_corner_an_edge_or_a_face() {
    let mut rng = Rng::with_seed(2);
    let (rings, around) = (7, 9);
    let vertex = |index: u32| {
        let (ring, step) = (
            (index / around) as f32 / (rings - 1) as f32,
            (index % around) as f32 / around as f32,
        );
        let up = Vec2::from_angle(ring * core::f32::consts::PI);
        // The poles repeat one point, which makes triangles of no area.
        let length = if up.y.abs() < 0.01 {
            400.0
        } else {
            300.0 + 200.0 * rng.f32()
        };
        ((Vec2::from_angle(step * core::f32::consts::TAU) * up.y).extend(up.x) * length).round()
    };
    let vertices: Vec<_> = (0..rings * around).map(vertex).collect();
    let quad = |index: u32| {
        let next = index - index % around + (index + 1) % around;
        [
            [index, next, next + around],
            [index, next + around, index + around],
        ]
    };
    let triangles: Vec<_> = (0..(rings - 1) * around).flat_map(quad).collect();
    let corners = triangles
        .iter()
        .map(|triangle| triangle.map(|index| vertices[index as usize]));
    let targets: Vec<_> = corners
        .flat_map(|[a, b, c]| [a, a.midpoint(b), a.midpoint(b).midpoint(c)])
        .collect();
    assert_shut_in::<Vec3>(
        BoundingShape3d::mesh(vertices, triangles),
        &targets,
        &mut rng,
    );
}

/// Floors whose tops are on y = 0 from x = 0 to 100, with seams.
fn floors() -> [BoundingShape2d; 4] {
    let crates = (0..100).map(|x| {
        (
            Isometry2d::from_xy(x as f32 + 0.5, -0.5),
            BoundingShape2d::rectangle(Vec2::ONE),
        )
    });
    let line = (0..=100).map(|x| vec2(x as f32, 0.0));
    let notch = [vec2(100.0, -5.0), vec2(50.0, -2.0), vec2(0.0, -5.0)];
    [
        floor(100),
        BoundingShape2d::compound(crates),
        BoundingShape2d::polyline(line.clone()),
        BoundingShape2d::polygon(line.chain(notch)),
    ]
}

#[test]
fn resting_and_sliding_never_give_an_impact_to_come() {
    let sliders = [
        BoundingShape2d::default().rounded(0.5),
        BoundingShape2d::rectangle(Vec2::ONE),
        BoundingShape2d::capsule(Vec2::NEG_X, Vec2::X, 0.5),
        BoundingShape2d::rectangle(Vec2::splat(0.5)).rounded(0.25),
    ];
    for (index, (level, slider)) in floors()
        .iter()
        .flat_map(|level| sliders.iter().map(move |slider| (level, slider)))
        .enumerate()
    {
        for touching in [Touching::Collides, Touching::Misses] {
            let mut game = Game::new(10.0);
            game.settings().touching = touching;
            game.spawn(level.clone());
            let body = game.spawn(slider.clone());
            for (x, speed) in [(4.5, 0.0), (4.5, 7.0), (90.3, -8.1), (31.0, 0.3)] {
                game.insert(body, moving(x, 0.5, [speed, 0.0]));
                let hits = game.tick();
                let found: Vec<_> = hits
                    .iter()
                    .map(|hit| {
                        (
                            hit.impact.time,
                            hit.impact.closing_speed,
                            hit.impact.normal.x.abs() < 1e-6,
                        )
                    })
                    .collect();
                let expected = if touching == Touching::Collides {
                    &[(0.0, 0.0, true)][..]
                } else {
                    &[]
                };
                assert_eq!(
                    found, expected,
                    "pair {index} at {speed}, {touching:?}: {hits:?}"
                );
            }
        }
    }
}

#[test]
fn a_sphere_and_a_box_slide_over_the_seams_of_a_mesh() {
    let vertices = (0..400).map(|index| vec3((index % 20) as f32, 0.0, (index / 20) as f32));
    let cells = (0..380).filter(|index| index % 20 < 19);
    let ground = BoundingShape3d::mesh(
        vertices,
        cells.flat_map(|at| [[at, at + 1, at + 21], [at, at + 21, at + 20]]),
    );
    for slider in [
        BoundingShape3d::default().rounded(0.5),
        BoundingShape3d::cuboid(Vec3::ONE),
    ] {
        let mut game = Game::new(5.0);
        game.spawn(ground.clone());
        game.spawn((
            slider,
            Transform::from_xyz(2.5, 0.5, 3.3),
            Velocity3d(vec3(3.0, 0.0, 1.7)),
        ));
        let hit = game.tick_in::<Vec3>()[0].impact;
        assert_eq!((hit.time, hit.closing_speed), (0.0, 0.0));
        assert_close(hit.normal, Vec3::Y);
        game.settings().touching = Touching::Misses;
        assert_eq!(game.tick_in::<Vec3>(), []);
    }
}

#[test]
fn a_thin_skin_lets_a_body_on_the_floor_see_the_wall() {
    let mut level = floor(20);
    (0..3).for_each(|y| assert_eq!(level.set_tile(IVec2::new(10, y), true), Some(false)));
    let mut game = Game::new(10.0);
    game.spawn(level);
    game.spawn((
        BoundingShape2d::rectangle(Vec2::splat(0.98)),
        moving(1.5, 0.5, [2.0, 0.0]),
    ));
    let hit = game.tick()[0].impact;
    assert_within(hit.time, 4.005, 1e-5);
    assert_close(hit.normal, Vec2::NEG_X);
}

#[test]
fn an_edited_map_predicts_as_its_tiles_do_one_by_one() {
    let mut rng = Rng::with_seed(3);
    let any_cell = |rng: &mut Rng| IVec2::new(rng.i32(-40..40), rng.i32(-8..8));
    let first = BoundingShape2d::tiles(vec2(2.0, 3.0), (0..200).map(|_| any_cell(&mut rng)));
    let mut games = [(); 2].map(|()| Game::new(6.0));
    let (map, mut shots) = (games[0].spawn(first.clone()), Vec::new());
    for index in 0..150 {
        let body = Body::new(
            any_point::<Vec2>(&mut rng, 80.0).truncate() * vec2(1.0, 0.4),
            any_point::<Vec2>(&mut rng, 5.0).truncate(),
            rng.f32() * (index % 3) as f32,
        );
        let shape =
            (index % 5 == 0).then(|| BoundingShape2d::rectangle(Vec2::splat(0.5 + body.radius)));
        shots.push(games.each_mut().map(|game| {
            let shot = game.spawn((bundle(body), PredictionLayers::new(2, 1)));
            shape
                .iter()
                .for_each(|shape| game.insert(shot, shape.clone()));
            shot
        }));
    }
    let mut singles = Vec::new();
    for _ in 0..4 {
        let mut edited = games[0].world().get_mut::<BoundingShape2d>(map).unwrap();
        (0..100).for_each(|_| _ = edited.set_tile(any_cell(&mut rng), rng.bool()));
        let cells = (-40..40).flat_map(|x| (-8..8).map(move |y| IVec2::new(x, y)));
        let cells: Vec<_> = cells
            .filter(|&cell| edited.tile(cell) == Some(true))
            .collect();
        singles
            .drain(..)
            .for_each(|single| _ = games[1].world().despawn(single));
        for cell in cells {
            let centre = (cell.as_vec2() + 0.5) * vec2(2.0, 3.0);
            singles.push(games[1].spawn((
                BoundingShape2d::rectangle(vec2(2.0, 3.0)),
                at(centre.x, centre.y),
            )));
        }
        games.iter_mut().for_each(|game| _ = game.tick());
        for shot in &shots {
            let [whole, apart] = [0, 1].map(|index| {
                games[index]
                    .predictions()
                    .involving(shot[index])
                    .map(|hit| hit.impact)
                    .collect::<Vec<_>>()
            });
            // Only a touch is followed by a second prediction.
            let is_touch = whole
                .iter()
                .any(|it| it.time == 0.0 && it.closing_speed <= 0.0)
                && apart.len() > 1;
            assert!(
                whole.len() == apart.len().min(1) || (is_touch && whole.len() == 2),
                "{whole:?} and {apart:?}"
            );
            if let Some(whole) = whole.first() {
                assert_within(whole.time, apart[0].time, 1e-4);
                let exit = apart.iter().fold(apart[0].exit_time, |exit, next| {
                    if next.time <= exit + 1e-5 {
                        exit.max(next.exit_time)
                    } else {
                        exit
                    }
                });
                assert_within(whole.exit_time.min(6.0), exit.min(6.0), 1e-4);
            }
        }
    }
    assert!(games[0].predictions().collisions().len() > 50);
    assert_ne!(
        first.pieces(),
        games[0].get::<BoundingShape2d>(map).pieces()
    );
}

#[test]
fn scenery_that_changes_predicts_as_if_it_were_new() {
    let mut rng = Rng::with_seed(4);
    let mut game = Game::new(3.0);
    let place = |rng: &mut Rng| {
        Transform::from_translation(any_point::<Vec2>(rng, 100.0))
            .with_rotation(any_rotation::<Vec2>(rng))
    };
    let parent = game.spawn(Transform::default());
    let mut walls: Vec<_> = (0..300)
        .map(|_| game.spawn((wall([0.0; 2], [9.0, 0.0]), place(&mut rng))))
        .collect();
    for _ in 0..60 {
        game.spawn((
            BoundingCircle2d::new(1.0),
            place(&mut rng),
            Velocity2d(any_point::<Vec2>(&mut rng, 20.0).truncate()),
        ));
    }
    for tick in 0..150 {
        for _ in 0..rng.usize(..if tick % 30 == 0 { 200 } else { 4 }) {
            let index = rng.usize(..walls.len());
            let mut entity = game.world().entity_mut(walls[index]);
            match rng.u8(..11) {
                0 => _ = entity.insert(place(&mut rng)),
                1 => _ = entity.insert(BoundingShape2d::rectangle(Vec2::splat(9.0 * rng.f32()))),
                2 => _ = entity.insert(Velocity2d(Vec2::X)),
                3 => _ = entity.insert(Disabled),
                4 => _ = entity.insert(PredictionLayers::new(0, 0)),
                5 => _ = entity.insert((LookAhead(9.0), NearMissMargin(2.0))),
                6 => _ = entity.insert(ChildOf(parent)),
                7 => {
                    _ = entity
                        .remove::<(Velocity2d, Disabled, PredictionLayers, LookAhead, ChildOf)>()
                }
                8 => {
                    _ = entity
                        .remove::<BoundingShape2d>()
                        .insert(BoundingCircle2d::new(3.0))
                }
                9 => game.insert(parent, place(&mut rng)),
                _ => {
                    entity.despawn();
                    walls[index] = game.spawn((wall([0.0; 2], [0.0, 7.0]), place(&mut rng)));
                }
            }
        }
        let hits = game.tick();
        let near_misses = game.predictions().near_misses().to_vec();
        assert!(hits.len() > 20);
        if tick % 5 == 4 {
            // A restored tick keeps no tree, and reads every body again.
            PredictionSnapshot::take(game.world()).restore(game.world());
            assert_eq!(game.tick(), hits, "tick {tick}");
            assert_eq!(game.predictions().near_misses(), near_misses);
        }
    }
}

/// Checks the closed forms for steady flight against the general solver, which a body gets if it has even a negligible spin.
fn assert_as_if_it_spun<V: Space>(level: V::Shape, rng: &mut Rng) {
    let mut games = [(); 2].map(|()| Game::new(3.0));
    let transform =
        Transform::from_rotation(any_rotation::<V>(rng)).with_scale(vec3(-1.0, 0.7, 1.0));
    for game in &mut games {
        game.settings().curve_horizon = 3.0;
        game.spawn((level.clone(), transform));
    }
    for index in 0..300 {
        let points: Vec<_> = (0..1 + index % 2 * rng.usize(..6))
            .map(|_| any_point::<V>(rng, 2.0))
            .collect();
        let place = Transform::from_translation(any_point::<V>(rng, 25.0));
        let (shape, velocity) = (
            V::hull(&points, (index % 3) as f32 * rng.f32()),
            V::of(any_point::<V>(rng, 12.0)),
        );
        let [_, twin] = (games.each_mut()).map(|game| {
            game.spawn((
                shape.clone(),
                place,
                velocity.velocity(),
                PredictionLayers::new(2, 1),
            ))
        });
        games[1].insert(twin, V::spin(Vec3::Z * 1e-12));
    }
    let [steady, spinning] = games.each_mut().map(|game| {
        let mut hits = game.tick_in::<V>();
        hits.sort_by_key(|hit| hit.b);
        hits
    });
    assert!(
        steady.len() > 40 && steady.len() == spinning.len(),
        "{} and {}",
        steady.len(),
        spinning.len()
    );
    for (one, other) in steady.iter().zip(&spinning) {
        let times =
            |hit: &PredictedCollision<V>| vec2(hit.impact.time, hit.impact.exit_time.min(3.0));
        let is_same = |one: V, other: V| one.to_world().abs_diff_eq(other.to_world(), 0.01);
        let has_same_contact = is_same(one.impact.normal, other.impact.normal)
            && (one.impact.time == 0.0 || is_same(one.impact.point, other.impact.point));
        let has_same_approach = one.approach.time > 3.0
            || (one.approach.distance - other.approach.distance).abs() < 1e-3;
        assert!(
            times(one).abs_diff_eq(times(other), 1e-3) && has_same_contact && has_same_approach,
            "{one:?} and {other:?}"
        );
    }
}

#[test]
fn steady_flight_in_a_level_is_as_any_other_flight() {
    let mut rng = Rng::with_seed(5);
    let cells: Vec<_> = (0..120)
        .map(|_| any_point::<Vec2>(&mut rng, 9.0).truncate().as_ivec2())
        .collect();
    let star: Vec<_> = (0..30)
        .map(|step| Vec2::from_angle(step as f32 * 0.2) * (3.0 + 20.0 * rng.f32()))
        .collect();
    let flat = [
        BoundingShape2d::tiles(Vec2::splat(3.0), cells),
        BoundingShape2d::polygon(star.clone()),
        BoundingShape2d::polyline(star.clone()).rounded(0.3),
        BoundingShape2d::convex(star.into_iter().step_by(4)),
    ];
    flat.into_iter()
        .for_each(|level| assert_as_if_it_spun::<Vec2>(level, &mut rng));
    let hills: Vec<_> = (0..400)
        .map(|at| vec3((at % 20 - 10) as f32, rng.f32(), (at / 20 - 10) as f32) * 3.0)
        .collect();
    let squares = (0..380).filter(|at| at % 20 < 19);
    let triangles = squares.flat_map(|at| [[at, at + 1, at + 21], [at, at + 21, at + 20]]);
    assert_as_if_it_spun::<Vec3>(BoundingShape3d::mesh(hills, triangles), &mut rng);
}

#[test]
fn resting_and_sliding_on_any_slope_never_give_an_impact_to_come() {
    let (mut rng, mut game) = (Rng::with_seed(21), Game::new(5.0));
    for case in 0..120 {
        let (unit, angle) = (10.0_f32.powi(rng.i32(-3..=5)), rng.f32() * 6.3);
        let place =
            Transform::from_rotation(Quat::from_rotation_z(angle)).with_scale(Vec3::splat(unit));
        let slider = [
            BoundingShape2d::default().rounded(0.5),
            BoundingShape2d::rectangle(Vec2::ONE),
        ][rng.usize(..2)]
        .clone();
        // The slider starts near the origin, where `f32` can put it on the slope to well within the tolerance.
        let (start, speed) = (vec3(1.5 + rng.f32(), 0.5, 0.0), 4.0 + 10.0 * rng.f32());
        let spawned = [
            game.spawn((rng.choice(floors()).unwrap(), place)),
            game.spawn((
                slider,
                place.with_translation(place * start),
                Velocity2d((place * (Vec3::X * speed)).truncate()),
            )),
        ];
        game.settings().touching = if rng.bool() {
            Touching::Collides
        } else {
            Touching::Misses
        };
        for hit in game.tick() {
            assert_eq!(hit.impact.time, 0.0, "case {case}: {hit:?}");
            assert!(
                hit.impact.closing_speed.abs() < 1e-5 * speed * unit,
                "case {case}: {hit:?}"
            );
        }
        spawned
            .into_iter()
            .for_each(|body| _ = game.world().despawn(body));
    }
}

#[test]
fn what_fills_a_solid_cell_overlaps_now_though_it_is_flush_with_the_outline() {
    let guests = [
        (BoundingShape2d::rectangle(Vec2::ONE), 0.5),
        (BoundingShape2d::tiles(Vec2::ONE, [IVec2::ZERO]), 0.0),
    ];
    for (guest, middle) in guests {
        for (tiles, speed) in [(1, 0.0), (10, 0.0), (10, 1.0)] {
            let mut game = Game::new(20.0);
            game.settings().touching = Touching::Misses;
            game.spawn(floor(tiles));
            let body = game.spawn((guest.clone(), moving(middle, middle - 1.0, [speed, 0.0])));
            let hit = game.tick()[0];
            assert!(
                hit.impact.time == 0.0 && hit.approach.clearance < 0.0,
                "{hit:?}"
            );

            game.insert(body, moving(middle, middle, [speed, 0.0]));
            assert_eq!(game.tick(), [], "on top of it is only a touch");
        }
    }
}

#[test]
fn a_compound_that_is_partly_inside_has_the_normal_of_its_deepest_piece() {
    let mut game = Game::new(1.0);
    let ground = game.spawn(floor(10));
    let ball = |y| (Vec3::Y * y, BoundingShape2d::default().rounded(0.5));
    game.spawn((
        Vec2::compound(vec![ball(-0.3), ball(0.1)]),
        moving(5.0, 0.0, [0.0, 1.0]),
    ));
    let hit = game.tick()[0];
    assert_close(
        hit.impact.normal,
        if hit.a == ground {
            Vec2::Y
        } else {
            Vec2::NEG_Y
        },
    );
    assert_near(hit.impact.closing_speed, -1.0);
    assert_near(hit.approach.clearance, -0.8);
}

#[test]
fn an_edit_that_moves_the_middle_of_a_level_does_not_spoil_a_pass() {
    for far_tile in [20, -20] {
        let mut game = Game::new(1.0);
        game.record::<NearMissPassed>();
        let mut map = floor(100);
        map.set_tile(IVec2::new(50, far_tile), true);
        let level = game.spawn(map.clone());
        game.spawn((
            BoundingCircle2d::new(0.5),
            NearMissMargin(1.0),
            moving(-4.0, 1.0, [64.0, 0.0]),
        ));
        game.start_moving();
        game.run(30);
        map.set_tile(IVec2::new(50, far_tile), false);
        game.insert(level, map);
        game.run(100);
        let passes = game.take::<NearMissPassed>();
        assert_eq!(passes.len(), 1);
        assert_within(passes[0].clearance, 0.5, 1e-4);
    }
}

/// A circle against an axis-aligned tile map has a fast path, which a compound that holds the same map does not take.
#[test]
fn a_circle_hits_a_map_as_it_does_a_compound_of_it() {
    let (mut rng, mut game, mut hits) = (Rng::with_seed(22), Game::new(3.0), 0);
    for case in 0..40 {
        let size = vec2(0.5 + rng.f32(), 0.5 + rng.f32()) * 10.0_f32.powi(rng.i32(-3..=5));
        let cells: Vec<_> = (0..600)
            .map(|_| IVec2::new(rng.i32(-40..40), rng.i32(-40..40)))
            .collect();
        let blocks = cells
            .iter()
            .flat_map(|&cell| [cell, cell + IVec2::X, cell + IVec2::Y]);
        let map = BoundingShape2d::tiles(size, blocks).rounded(if case % 4 == 0 {
            0.1 * size.x
        } else {
            0.0
        });
        let mut any = |scale: f32| (vec2(rng.f32(), rng.f32()) * 2.0 - 1.0) * size * scale;
        let level = game.spawn(
            Transform::from_translation(any(9.0).extend(0.0)).with_scale(vec3(1.5, 0.75, 1.0)),
        );
        let circles: Vec<_> = (0..40)
            .map(|index| {
                let velocity = any(5.0) * [Vec2::ONE, Vec2::ONE, Vec2::X, Vec2::Y][index % 4];
                game.spawn((
                    bundle(Body::new(any(35.0), velocity, any(0.8).x.abs())),
                    PredictionLayers::new(2, 1),
                ))
            })
            .collect();
        let [walked, swept] = [map.clone(), Vec2::compound(vec![(Vec3::ZERO, map)])].map(|shape| {
            game.insert(level, shape);
            let mut found = game.tick();
            found.sort_by_key(|hit| (hit.a, hit.b));
            found
        });
        assert_eq!(walked.len(), swept.len(), "case {case}");
        for (ours, theirs) in walked.iter().zip(&swept) {
            hits += usize::from(ours.impact.time > 0.0);
            assert_within(ours.impact.time, theirs.impact.time, 1e-4);
            assert_within(
                ours.impact.exit_time.min(f32::MAX) / theirs.impact.exit_time.min(f32::MAX),
                1.0,
                1e-4,
            );
            assert_within(
                ours.impact.point.distance(theirs.impact.point) / size.x,
                0.0,
                1e-3,
            );
            assert_within(ours.impact.normal.distance(theirs.impact.normal), 0.0, 1e-3);
            assert_within(
                ours.impact.closing_speed / size.x,
                theirs.impact.closing_speed / size.x,
                1e-2,
            );
            assert_within(
                ours.approach.distance / size.x,
                theirs.approach.distance / size.x,
                1e-3,
            );
            // The impact that follows a touch is not followed into the shape.
            let is_touch = |hit: &PredictedCollision| {
                hit.impact.time == 0.0 && hit.impact.closing_speed <= 0.0
            };
            let follows_touch = walked
                .iter()
                .any(|hit| [hit.a, hit.b] == [ours.a, ours.b] && hit != ours && is_touch(hit));
            assert!(ours.approach.clearance < 0.0 || follows_touch, "{ours:?}");
            assert!(
                (ours.impact.time..=ours.impact.exit_time).contains(&ours.approach.time),
                "{ours:?}"
            );
        }
        circles
            .into_iter()
            .chain([level])
            .for_each(|body| _ = game.world().despawn(body));
    }
    assert!(hits > 500, "{hits}");
}

#[test]
fn scenery_that_takes_the_row_of_other_scenery_in_one_tick_is_noticed() {
    use bevy_ecs::entity_disabling::Disabled;
    let mut game = Game::new(10.0);
    let walls = [9.0, 3.0, 5.0].map(|x| game.spawn(wall([x, -1.0], [x, 1.0])));
    game.spawn(bundle(unit([0.0, 0.0], [1.0, 0.0])));
    game.insert(walls[2], Disabled);
    (0..3).for_each(|_| assert_eq!(game.times(), [2.0, 8.0]));
    game.insert(walls[1], Disabled);
    game.world().entity_mut(walls[2]).remove::<Disabled>();
    assert_eq!(game.times(), [4.0, 8.0]);
}
