//! Crafts that must get past each other in lanes that have no room for two abreast. Set the environment variable `SEEDS` for a longer run.

use crate::support::{crowds::*, layouts::*, *};

#[test]
fn two_crafts_that_meet_in_a_winding_lane_get_past_each_other() {
    let rows = [
        "###############",
        "#.....#...#...#",
        "#.###.#.#.###.#",
        "#.#.....#.....#",
        "#.###########.#",
        "#...#.....#...#",
        "#.#.#.###.#####",
        "#.#...#.#.....#",
        "#.#####.#.###.#",
        "#.#.....#...#.#",
        "#.#.#########.#",
        "#.#...........#",
        "#.#############",
        "#.............#",
        "###############",
    ];
    let cells: Vec<_> = (0..225)
        .filter(|i| rows[i / 15].as_bytes()[i % 15] == b'#')
        .map(|i| IVec2::new(i as i32 % 15 - 7, 7 - i as i32 / 15))
        .collect();
    let mut crowd = Crowd::<Vec2>::new();
    crowd.game.spawn((
        at(0.0, 0.0),
        BoundingShape2d::tiles(Vec2::splat(1.5), cells),
    ));
    crowd.send(
        [vec2(-2.24, 7.51), vec2(3.71, 1.43)],
        0.5,
        DodgeLimits::new(4.0),
    );
    crowd.send(
        [vec2(-2.34, -2.28), vec2(-7.88, 3.66)],
        0.5,
        DodgeLimits::new(4.0),
    );
    crowd.run_until_all_arrive(60.0, "they meet head on");
}

/// Whether three ways meet anywhere in the maze with these `walls`. About one in a hundred is a single corridor.
fn has_fork(walls: &[IVec2]) -> bool {
    let mut rooms = (0..25).map(|room| 2 * IVec2::new(room % 5 - 2, room / 5 - 2));
    rooms.any(|room| {
        [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y]
            .iter()
            .filter(|&&way| walls.contains(&(room + way)))
            .count()
            < 2
    })
}

#[test]
fn crafts_cross_a_maze_of_single_lanes() {
    for seed in seeds(12) {
        let rng = &mut Rng::with_seed(seed);
        let (count, walls) = (crafts(2 + seed as usize % 7), maze(rng, 1.5));
        let mut crowd = cross::<Vec2>(
            &blocks_of(&walls, 1.5),
            (4.5 * 1.5, count),
            (Vec2::ZERO, false),
            rng,
        );
        if has_fork(&walls) {
            crowd.run_until_all_arrive(200.0, seed);
        } else {
            crowd.run(200.0);
            assert_eq!(crowd.count(SteeringStatus::Moving), 0, "seed {seed}");
        }
    }
}

#[test]
fn crafts_change_places_in_a_maze_while_a_goal_drifts() {
    for seed in seeds(3) {
        let rng = &mut Rng::with_seed(seed);
        let mut crowd = cross::<Vec2>(
            &blocks_of(&maze(rng, 1.5), 1.5),
            (4.5 * 1.5, 5),
            (Vec2::ZERO, false),
            rng,
        );
        let (chaser, others) = (crowd.members()[0], crowd.members().split_off(1));
        let goal = crowd.steering(chaser).goal().unwrap();
        while others
            .iter()
            .any(|&it| crowd.steering(it).status() != SteeringStatus::Arrived)
        {
            let drifted = goal + Vec2::from_angle(crowd.seconds) * 0.05;
            crowd
                .game
                .world()
                .get_mut::<Steering>(chaser)
                .unwrap()
                .set_goal(drifted);
            crowd.tick();
            assert!(crowd.seconds < 200.0, "seed {seed}");
        }
    }
}

#[test]
fn crafts_of_mixed_sizes_change_places_in_lanes_of_any_width() {
    // In the last case, a large craft pins a small one in a bend.
    for (seed, size) in seeds(2)
        .flat_map(|seed| [1.05, 1.2, 2.0].map(|size| (seed, size)))
        .chain([(24, 1.05)])
    {
        let rng = &mut Rng::with_seed(seed);
        let walls = maze(rng, size);
        if !has_fork(&walls) {
            continue;
        }
        let mut crowd = Crowd::<Vec2>::among(&blocks_of(&walls, size));
        let [starts, goals] = [(); 2].map(|()| {
            let all = (0..81).map(|cell| IVec2::new(cell % 9 - 4, cell / 9 - 4));
            let mut cells: Vec<_> = all.filter(|cell| !walls.contains(cell)).collect();
            rng.shuffle(&mut cells);
            cells
        });
        for (index, radius) in [0.5, 0.5, 0.35, 0.5, 0.25].into_iter().enumerate() {
            crowd.send(
                [starts[index], goals[index]].map(|cell| cell.as_vec2() * size),
                radius,
                LIMITS,
            );
        }
        crowd.run_until_all_arrive(300.0, (seed, size));
    }
}

#[test]
fn dozens_of_crafts_cross_a_large_maze_of_single_lanes() {
    for seed in seeds(2) {
        let rng = &mut Rng::with_seed(seed);
        let (walls, mut crowd) = (maze_within(rng, 8), Crowd::<Vec2>::new());
        let [starts, goals] = [(); 2].map(|()| {
            let all = (0..17 * 17).map(|cell| IVec2::new(cell % 17 - 8, cell / 17 - 8));
            let mut cells: Vec<_> = all.filter(|cell| !walls.contains(cell)).collect();
            rng.shuffle(&mut cells);
            cells
        });
        crowd.game.spawn((
            at(-0.75, -0.75),
            BoundingShape2d::tiles(Vec2::splat(1.5), walls),
        ));
        for index in 0..crafts(32) {
            // On every other seed they are two armies, each with one goal.
            let goal = goals[if seed % 2 == 0 { index } else { index % 2 }];
            crowd.send(
                [starts[index], goal].map(|cell| cell.as_vec2() * 1.5),
                0.5,
                LIMITS,
            );
        }
        crowd.run_until_all_arrive(20.0 * crafts(32) as f32, seed);
    }
}
