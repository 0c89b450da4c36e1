//! Compares seeded shapes, on every kind of motion, with a brute-force distance and with their own pieces.

use bevy_math::{DQuat, DVec3};

use crate::support::{flights::*, hulls::*, *};

/// The error that the plugin promises to stay within, as a share of the present gap plus the distance travelled until the impact.
const TOLERANCE: f64 = 1e-5;

/// Some points that are turned and scaled about the body's origin.
struct Hull {
    points: Vec<Vec3>,
    rotation: Quat,
    scale: Vec3,
}

impl Hull {
    fn any<V: Space>(rng: &mut Rng, size: f32) -> Self {
        let mut points: Vec<_> = (0..rng.usize(1..=4))
            .map(|_| any_point::<V>(rng, size))
            .collect();
        if rng.u8(..4) == 0 {
            points.push(points[0].midpoint(points[points.len() - 1]));
        }
        // The largest scale factor is 1, so that scaling does not change the hull's rounding radius.
        let scale = match rng.bool() {
            true => Vec3::new(-1.0, 0.2 + 0.8 * rng.f32(), 0.5),
            false => Vec3::ONE,
        };
        Self {
            points,
            rotation: any_rotation::<V>(rng),
            scale,
        }
    }

    /// A simplex with one face through the origin.
    fn ground<V: Space>(rng: &mut Rng, size: f32) -> Self {
        let corners = [
            [-1.0, 0.0, -1.0],
            [1.3, 0.0, -0.9],
            [0.1, -1.0, 0.0],
            [0.2, 0.0, 1.1],
        ];
        let points = corners[..=V::AXES]
            .iter()
            .map(|&corner| V::of(Vec3::from(corner) * size).to_world());
        Self {
            points: points.collect(),
            rotation: any_rotation::<V>(rng),
            scale: Vec3::ONE,
        }
    }

    fn at(&self, craft: &Craft, flight: &Flight, time: f32) -> Vec<DVec3> {
        let turn = DQuat::from_scaled_axis(craft.spin.as_dvec3() * f64::from(time))
            * self.rotation.as_dquat().normalize();
        let centre = flight.at(time);
        self.points
            .iter()
            .map(|point| centre + turn * (point.as_dvec3() * self.scale.as_dvec3()))
            .collect()
    }

    fn spawn<V: Space>(&self, game: &mut Game, craft: &Craft, radius: f32) -> [Entity; 2] {
        let [craft, body] = craft.spawn::<V>(game);
        let transform = game
            .get::<Transform>(body)
            .with_rotation(self.rotation)
            .with_scale(self.scale);
        game.insert(body, (transform, V::hull(&self.points, radius)));
        [craft, body]
    }
}

/// How many cases to try. Set the environment variable `CASES` for a longer run.
fn cases() -> usize {
    std::env::var("CASES").map_or(40, |cases| cases.parse().unwrap())
}

/// The second body is `ratio` times the size of the first.
fn check_pairs<V: Space>(motions: [Motion; 2], ratio: f32) {
    let (mut rng, mut counts) = (Rng::with_seed(13), [0; 2]);
    let mut game = Game::new(0.0);
    for case in 0..cases() {
        let (horizon, unit) = (1.0 + 3.0 * rng.f32(), 10_f32.powi(case as i32 % 10 - 4));
        let [a, b] = motions.map(|motion| Craft::any::<V>(&mut rng, motion, 60.0));
        let crafts = [a, b, planet()].map(|craft| craft.scaled(unit));
        let other = if ratio > 1.0 {
            Hull::ground::<V>
        } else {
            Hull::any::<V>
        };
        let hulls = [
            Hull::any::<V>(&mut rng, 25.0 * unit),
            other(&mut rng, 25.0 * unit * ratio),
        ];
        let flights = fly(&crafts, horizon, 4000);
        let placed = |body: usize, time: f32| hulls[body].at(&crafts[body], &flights[body], time);
        let distance = |time: f32| signed_distance::<V>(&placed(0, time), &placed(1, time));
        let nearest = least(&distance, horizon);
        let swing = f64::from(45.0 * unit * (crafts[0].spin.length() + crafts[1].spin.length()));
        let travel =
            |time: f32| flights[0].travel(time) + flights[1].travel(time) + swing * f64::from(time);

        // The radii are chosen so that the pair misses, or overlaps, by 2 to 2,000 tolerances. Hulls that already overlap get a
        // radius of zero.
        let by = TOLERANCE
            * ((distance(0.0) - nearest).abs() + travel(horizon))
            * 2.0
            * 1000_f64.powf(rng.f64().powi(2));
        let is_hit = rng.bool() || nearest < by;
        let radius = ((nearest + if is_hit { by } else { -by }) / 2.0).max(0.0) as f32;
        let radii = 2.0 * f64::from(radius);
        let slack = |time: f32| TOLERANCE * ((distance(0.0) - radii).abs() + travel(time) + radii);

        (game.settings().horizon, game.settings().curve_horizon) = (horizon, horizon);
        let spawned = [0, 1].map(|body| hulls[body].spawn::<V>(&mut game, &crafts[body], radius));
        let planet = crafts[2].spawn::<V>(&mut game);
        let (hits, name) = (
            game.first_contacts::<V>(),
            format!("case {case} in {}D, with {radii} round {nearest}", V::AXES),
        );
        assert_eq!(hits.len(), usize::from(is_hit), "{name}");
        assert!(
            !game.world().resource::<Predictions<V>>().is_truncated(),
            "{name}"
        );
        counts[hits.len()] += 1;
        if let Some(hit) = hits.first().and_then(|hit| hit.seen_from(spawned[0][1])) {
            let (
                Impact {
                    time, exit_time, ..
                },
                name,
            ) = (hit.impact, format!("{name}: {hit:?}"));
            let gap = distance(time) - radii;
            assert!(
                gap.abs() <= slack(time) || (time == 0.0 && gap < 0.0),
                "{gap} in {name}"
            );
            assert!(
                time == 0.0 || least(&distance, time) - radii >= -slack(time),
                "not the first contact in {name}"
            );
            let exit = exit_time.min(horizon);
            let gap = distance(exit) - radii;
            assert!(
                gap <= slack(exit) && (exit == horizon || gap >= -slack(exit)),
                "{gap} at the exit in {name}"
            );

            let (point, normal) = (
                hit.impact.point.to_world().as_dvec3(),
                hit.impact.normal.to_world().as_dvec3(),
            );
            let [ours, theirs] = [0, 1].map(|body| placed(body, time));
            let off =
                signed_distance::<V>(&[point], &ours).max(signed_distance::<V>(&[point], &theirs));
            assert!(
                off <= radii / 2.0 + slack(horizon),
                "the point is {off} off in {name}"
            );
            let top = |points: &[DVec3], way: DVec3| {
                points
                    .iter()
                    .map(|point| point.dot(way))
                    .fold(f64::MIN, f64::max)
            };
            let along = -top(&theirs, -normal) - top(&ours, normal);
            let rounding = 1e-4 * f64::from(25.0 * unit * ratio);
            assert!(
                distance(time) - along <= slack(horizon) + rounding,
                "the normal does not part them in {name}"
            );

            let Approach {
                time, clearance, ..
            } = hit.approach;
            if time <= horizon {
                let gap = distance(time) - radii;
                assert!(
                    clearance < 0.0 && f64::from(clearance) >= gap - slack(time),
                    "they reach only {gap} in {name}"
                );
                assert!(
                    nearest <= 0.0 || (f64::from(clearance) - gap).abs() <= slack(time),
                    "they reach {gap} in {name}"
                );
            }
        } else {
            let approach = game
                .ask::<V, _>(|forecast| forecast.between(spawned[0][1], spawned[1][1]))
                .unwrap();
            let off = f64::from(approach.distance) - nearest;
            assert!(
                off <= slack(horizon) && (approach.time > horizon || off >= -slack(horizon)),
                "{approach:?} in {name}"
            );
        }
        [spawned[0], spawned[1], planet]
            .into_iter()
            .for_each(|[craft, _]| _ = game.world().despawn(craft));
    }
    assert!(counts.iter().all(|&count| count >= 4), "{counts:?}");
}

macro_rules! in_both_dimensions {
    ($($test:ident: $a:ident, $b:ident, $ratio:literal;)*) => {$(
        #[test]
        fn $test() {
            check_pairs::<Vec2>([Motion::$a, Motion::$b], $ratio);
            check_pairs::<Vec3>([Motion::$a, Motion::$b], $ratio);
        }
    )*};
}

in_both_dimensions! {
    straight_hulls_are_within_the_tolerance: Straight, Straight, 1.0;
    hulls_with_thrust_and_drag_are_within_the_tolerance: Thrust, Drag, 1.0;
    hulls_in_orbit_and_on_waypoints_are_within_the_tolerance: Orbit, Waypoints, 1.0;
    spinning_hulls_are_within_the_tolerance: Spin, Everything, 1.0;
    a_hull_beside_one_a_thousand_times_its_size_is_within_the_tolerance: Spin, Straight, 1e3;
    a_hull_beside_one_a_million_times_its_size_is_within_the_tolerance: Straight, Straight, 1e6;
    a_hull_that_falls_on_one_a_million_times_its_size_is_within_the_tolerance: Falling, Straight, 1e6;
}

fn check_compounds<V: Space>(motions: [Motion; 2]) {
    let (mut rng, mut hits) = (Rng::with_seed(14), 0);
    let mut game = Game::new(4.0);
    for case in 0..cases() {
        let crafts = motions.map(|motion| Craft {
            offset: Vec3::ZERO,
            ..Craft::any::<V>(&mut rng, motion, 50.0)
        });
        let parts = [rng.usize(1..4), rng.usize(2..30)].map(|count| {
            let part = |_| {
                let radius = if rng.bool() { 0.0 } else { 3.0 * rng.f32() };
                (
                    any_point::<V>(&mut rng, 30.0),
                    V::hull(&Hull::any::<V>(&mut rng, 8.0).points, radius),
                )
            };
            (0..count).map(part).collect::<Vec<_>>()
        });
        let rotations = [(); 2].map(|()| any_rotation::<V>(&mut rng));
        let [whole, apart] = [true, false].map(|is_whole| {
            let spawned = [0, 1].map(|body| {
                let [craft, _] = crafts[body].spawn::<V>(&mut game);
                game.insert(
                    craft,
                    Transform::from_translation(crafts[body].position)
                        .with_rotation(rotations[body]),
                );
                if is_whole {
                    game.insert(craft, V::compound(parts[body].clone()));
                } else {
                    for (offset, part) in &parts[body] {
                        game.spawn((
                            Transform::from_translation(*offset),
                            part.clone(),
                            ChildOf(craft),
                        ));
                    }
                }
                craft
            });
            let found = game.first_contacts::<V>();
            spawned
                .into_iter()
                .for_each(|craft| _ = game.world().despawn(craft));
            found
        });
        assert_eq!(whole.len(), apart.len().min(1), "case {case}");
        if let (Some(whole), Some(first)) = (whole.first(), apart.first()) {
            hits += 1;
            assert_within(whole.impact.time, first.impact.time, 1e-4);
            assert!(
                whole.impact.exit_time >= first.impact.exit_time - 1e-4,
                "case {case}: {whole:?}, {first:?}"
            );
        }
    }
    assert!(hits >= 4, "{hits}");
}

#[test]
fn a_compound_hits_when_the_soonest_of_its_pieces_does() {
    for motions in [
        [Motion::Straight; 2],
        [Motion::Thrust, Motion::Spin],
        [Motion::Spin, Motion::Waypoints],
    ] {
        check_compounds::<Vec2>(motions);
        check_compounds::<Vec3>(motions);
    }
}

/// Boxes in straight flight have a fast path, which a compound of one box does not take.
#[test]
fn boxes_hit_as_compounds_of_them_do() {
    let (mut rng, mut game, mut hits) = (Rng::with_seed(15), Game::new(4.0), 0);
    for case in 0..400 {
        let unit = 10.0_f32.powi(rng.i32(-3..=6));
        let bodies = [-1.0, 1.0].map(|side| {
            let size = (Vec2::new(rng.f32(), rng.f32()) * 30.0 + 0.1) * unit;
            let position = (any_point::<Vec2>(&mut rng, 30.0) + Vec3::X * side * 30.0) * unit;
            let velocity = (any_point::<Vec2>(&mut rng, 10.0) - Vec3::X * side * 8.0) * unit;
            // Boxes that are not rotated meet face to face.
            let rotation = if case % 3 == 0 {
                Quat::IDENTITY
            } else {
                any_rotation::<Vec2>(&mut rng)
            };
            let place = Transform::from_translation(position).with_rotation(rotation);
            (
                size,
                place.with_scale(Vec3::new(side, 1.5, 1.0)),
                Velocity2d(velocity.truncate()),
            )
        });
        let [boxes, compounds] = [true, false].map(|is_plain| {
            let spawned = bodies.map(|(size, place, velocity)| {
                let shape = BoundingShape2d::rectangle(size);
                let shape = if is_plain {
                    shape
                } else {
                    Vec2::compound(vec![(Vec3::ZERO, shape)])
                };
                game.spawn((shape, place, velocity))
            });
            let found = game
                .tick()
                .pop()
                .map(|hit| (hit, if hit.a == spawned[0] { 1.0 } else { -1.0 }));
            spawned
                .into_iter()
                .for_each(|body| _ = game.world().despawn(body));
            found
        });
        assert_eq!(boxes.is_some(), compounds.is_some(), "case {case}");
        let Some(((ours, sign), (theirs, their_sign))) = boxes
            .zip(compounds)
            .filter(|(it, _)| it.0.impact.time > 0.0)
        else {
            continue;
        };
        hits += 1;
        assert_within(ours.impact.time, theirs.impact.time, 1e-4);
        assert_within(ours.impact.exit_time / theirs.impact.exit_time, 1.0, 1e-4);
        assert_within(
            ours.impact.closing_speed / unit,
            theirs.impact.closing_speed / unit,
            1e-3,
        );
        assert_within(
            ours.approach.clearance / unit,
            theirs.approach.clearance / unit,
            1e-3,
        );
        assert_close(ours.impact.normal * sign, theirs.impact.normal * their_sign);
        for (size, place, velocity) in bodies {
            let point = (ours.impact.point - velocity.0 * ours.impact.time).extend(0.0);
            let local =
                (place.rotation.inverse() * (point - place.translation) / place.scale).truncate();
            assert_within((local.abs() - size / 2.0).max_element() / unit, 0.0, 1e-3);
        }
    }
    assert!(hits > 100, "{hits}");
}

#[test]
fn capsules_and_boxes_hit_as_other_hulls_of_the_same_points_do() {
    let (mut rng, mut game, mut hits) = (Rng::with_seed(16), Game::new(4.0), 0);
    for case in 0..900 {
        let upright = any_rotation::<Vec3>(&mut rng);
        let bodies = [-1.0, 1.0].map(|side| {
            let size = any_point::<Vec3>(&mut rng, 3.0).abs() + 0.1;
            let (points, radius) = match (case % 3, side < 0.0) {
                (0, _) | (1, true) => (
                    vec![Vec3::Y * size.y * side, Vec3::Y * -size.z * side],
                    size.x,
                ),
                (_, true) => (vec![Vec3::ZERO], size.x),
                _ => (
                    (0..8)
                        .map(|bits| {
                            size * Vec3::from(
                                [1, 2, 4].map(|bit| if bits & bit == 0 { 1.0 } else { -1.0 }),
                            )
                        })
                        .collect(),
                    0.0,
                ),
            };
            let rotation = [Quat::IDENTITY, upright, any_rotation::<Vec3>(&mut rng)][case / 3 % 3];
            let place = Transform::from_translation(
                any_point::<Vec3>(&mut rng, 3.0) + Vec3::X * side * 9.0,
            )
            .with_rotation(rotation);
            (
                points,
                radius,
                place,
                Velocity3d(any_point::<Vec3>(&mut rng, 1.0) - Vec3::X * side * 4.0),
            )
        });
        // A repeated point changes no hull, but no closed form takes it.
        let [plain, general] = [0, 2].map(|repeats| {
            let spawned = bodies.each_ref().map(|(points, radius, place, velocity)| {
                let repeated =
                    core::iter::repeat_n(points[0], repeats).chain(points.iter().copied());
                game.spawn((
                    Vec3::hull(&Vec::from_iter(repeated), *radius),
                    *place,
                    *velocity,
                ))
            });
            let found = game
                .tick_in::<Vec3>()
                .pop()
                .and_then(|hit| hit.seen_from(spawned[0]));
            spawned
                .into_iter()
                .for_each(|body| _ = game.world().despawn(body));
            found
        });
        assert_eq!(plain.is_some(), general.is_some(), "case {case}");
        if let Some((ours, theirs)) = plain.zip(general) {
            hits += 1;
            assert_within(ours.impact.time, theirs.impact.time, 1e-4);
            assert_within(ours.impact.exit_time, theirs.impact.exit_time, 1e-4);
            assert_within(ours.impact.normal.distance(theirs.impact.normal), 0.0, 1e-3);
        }
    }
    assert!(hits > 300, "{hits}");
}
