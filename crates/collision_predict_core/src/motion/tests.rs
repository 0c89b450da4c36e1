//! Checks each kind of motion against an independent calculation of it.

use core::f64::consts::TAU;
use std::sync::Arc;

use bevy_math::{DQuat, DVec3, Vec3};
use fastrand::Rng;

use super::euler::Damping;
use super::*;
use crate::geometry::PredictionPlane;
use crate::support::id::Id;

/// A vector whose coordinates are between `-size` and `size`.
fn vector(rng: &mut Rng, size: f32) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * size
}

#[track_caller]
fn assert_near(found: DVec3, expected: DVec3, tolerance: f64) {
    let error = found.distance(expected);
    assert!(error <= tolerance, "{found} is {error} from {expected}");
}

fn shell(rng: &mut Rng, drag: f32) -> Course<Vec3> {
    Course {
        acceleration: vector(rng, 20.0),
        drag,
        ..Course::straight(Id::NONE, Vec3::ZERO, vector(rng, 50.0))
    }
}

/// A plan of 40 points, which needs three runs of legs. The points are due a quarter of a second apart.
fn planned(rng: &mut Rng, pace: Pace) -> Course<Vec3> {
    let points = (1..=40_u8).map(|n| (f32::from(n) / 4.0, vector(rng, 30.0), vector(rng, 30.0)));
    let plan = Plan {
        pace,
        points: PathPoints::new(points),
        ..Plan::default()
    };
    Course {
        plan: Some(Arc::new(plan)),
        ..Course::straight(Id::NONE, vector(rng, 30.0), vector(rng, 30.0))
    }
}

/// The first ten seconds of an orbit about an attractor at the origin.
fn orbit(position: Vec3, velocity: Vec3, strength: f32) -> Path<DVec3> {
    let planet = Source {
        attractor: PointMass {
            strength,
            radius: 1.0,
        },
        position: DVec3::ZERO,
        course: Course::straight(Id::new(0, 0), Vec3::ZERO, Vec3::ZERO),
        is_flat: false,
        path: Path::straight(DVec3::ZERO),
    };
    let course = Course {
        is_attracted: true,
        ..Course::straight(Id::NONE, position, velocity)
    };
    let field = Gravity::new(vec![planet], PredictionPlane::Xy, Default::default()).until(10.0, 1);
    let mut path = course.path(0.0);
    field.follow(&course, &mut path, 10.0);
    path
}

/// A spin of two arms, with the angular velocity and the offset of each.
fn two_arms(rng: &mut Rng) -> (Spin, [[DVec3; 2]; 2]) {
    let values = [2.0, 6.0].map(|rate| [rate, 10.0].map(|size| vector(rng, size).as_dvec3()));
    let arms = values.map(|[spin, offset]| {
        let mut arm = Arm::new(spin, None).unwrap();
        arm.offset = offset;
        arm
    });
    (Spin::new(&arms), values)
}

#[test]
fn drag_matches_a_fine_numerical_integration() {
    const STEP: f64 = 1e-4;
    let rng = &mut Rng::with_seed(1);
    // The first two use the Taylor series, and the others the closed form.
    for drag in [0.0, 4e-5, 1e-3, 0.7, 8.0] {
        let course = shell(rng, drag);
        let rate = |velocity: DVec3| course.acceleration.as_dvec3() - velocity * f64::from(drag);
        let (mut position, mut velocity) = (DVec3::ZERO, course.velocity.as_dvec3());
        for _ in 0..20_000 {
            let midpoint = velocity + rate(velocity) * (STEP / 2.0);
            position += midpoint * STEP;
            velocity += rate(midpoint) * STEP;
        }
        let state = course.path(0.0).state(2.0);
        assert_near(state.position, position, 1e-6);
        assert_near(state.velocity, velocity, 1e-6);
    }
}

#[test]
fn a_matched_curve_passes_through_the_games_euler_steps() {
    const STEP: f32 = 1.0 / 16.0;
    // These are in the order of `Damping::all`. A step (a)ccelerates, (d)amps and (m)oves, and each order has a variant that
    // moves before it accelerates.
    let factors: [fn(f64) -> f64; 3] = [|x| 1.0 - x, |x| 1.0 / (1.0 + x), |x| libm::exp(-x)];
    let orders = [["dam", "mda"], ["adm", "mad"], ["amd", "dma"]];
    let (rng, dt) = (&mut Rng::with_seed(2), f64::from(STEP));
    for (index, damping) in Damping::all().enumerate() {
        for (order, seconds) in orders[index % 3].into_iter().zip([STEP, -STEP]) {
            for drag in [0.0, 1e-3, 3.0] {
                let course = Course {
                    step: EulerStep { seconds, damping },
                    ..shell(rng, drag)
                };
                let (mut position, mut velocity) = (DVec3::ZERO, course.velocity.as_dvec3());
                for steps in 1..=30 {
                    for action in order.chars() {
                        match action {
                            'a' => velocity += course.acceleration.as_dvec3() * dt,
                            'd' => velocity *= factors[index / 3](f64::from(drag) * dt),
                            _ => position += velocity * dt,
                        }
                    }
                    let state = course.path(0.0).state(f64::from(steps) * dt);
                    assert_near(state.position, position, 1e-6);
                }
            }
        }
    }
}

#[test]
fn a_plan_reaches_every_point_on_time_and_then_stops() {
    let rng = &mut Rng::with_seed(3);
    for pace in [Pace::Speed(25.0), Pace::Timed, Pace::Smooth] {
        let course = planned(rng, pace);
        let (path, origin) = (course.path(0.0), course.origin.as_dvec3());
        let (mut time, mut last) = (0.0, origin);
        for point in course.plan.as_ref().unwrap().points.iter() {
            let position = point.position.as_dvec3();
            time = match pace {
                Pace::Speed(speed) => time + position.distance(last) / f64::from(speed),
                _ => point.time.into(),
            };
            last = position;
            let arriving = path.state(time - 1e-9);
            assert_near(origin + arriving.position, position, 1e-5);
            if pace == Pace::Smooth {
                assert_near(arriving.velocity, point.velocity.as_dvec3(), 1e-4);
            }
        }
        assert_near(origin + path.state(time + 5.0).position, last, 1e-9);
    }
}

#[test]
fn a_circular_orbit_keeps_to_its_circle_and_closes() {
    let rng = &mut Rng::with_seed(4);
    for _ in 0..5 {
        // One lap takes between 2.5 and 5 seconds.
        let (radius, rate) = (rng.u8(10..200), 1.25 + f32::from(rng.u8(..=10)) / 8.0);
        let (radius, speed) = (f32::from(radius), f32::from(radius) * rate);
        let path = orbit(Vec3::X * radius, Vec3::Y * speed, speed * speed * radius);
        let start = DVec3::X * f64::from(radius);
        for angle in [rng.f64() * TAU, TAU, TAU + rng.f64() * 6.0] {
            let found = start + path.state(angle / f64::from(rate)).position;
            assert_near(found, DQuat::from_rotation_z(angle) * start, 1e-5 * start.x);
        }
    }
}

#[test]
fn a_spin_matches_nested_quaternions() {
    let rng = &mut Rng::with_seed(5);
    for _ in 0..50 {
        let (spin, [[inner, first], [outer, second]]) = two_arms(rng);
        let turns = |time: f64| [inner, outer].map(|spin| DQuat::from_scaled_axis(spin * time));
        let at = |time: f64| turns(time)[0] * (first + turns(time)[1] * second);
        let time = rng.f64() * 10.0;
        let state = spin.state::<DVec3>(time);
        assert_near(state.position, at(time) - at(0.0), 1e-9);
        assert_near(
            state.velocity,
            (at(time + 1e-6) - at(time - 1e-6)) / 2e-6,
            1e-5,
        );
        assert_near(
            spin.turn(time).map * first,
            turns(time)[0] * turns(time)[1] * first,
            1e-9,
        );
    }
}

#[test]
fn every_kind_of_path_stays_within_the_pad_of_its_chord() {
    let (rng, still) = (&mut Rng::with_seed(6), Path::straight(DVec3::ZERO));
    for _ in 0..10 {
        let paths = [
            shell(rng, 0.0).path(0.0),
            shell(rng, 0.5).path(0.0),
            shell(rng, 6.0).path(0.0),
            planned(rng, Pace::Timed).path(0.0),
            planned(rng, Pace::Smooth).path(0.0),
            orbit(Vec3::X * 50.0, Vec3::Y * 60.0 + vector(rng, 20.0), 3e5),
            still.clone().with_spin(two_arms(rng).0),
        ];
        for (kind, path) in paths.iter().enumerate() {
            for seconds in [0.001, 0.03, 0.2, 1.0, 7.0] {
                let from = rng.f64() * rng.f64() * 3.0;
                let chord = Relative::new(&still, path, DVec3::ZERO).chord(from, from + seconds);
                for share in (0..=32).map(|part| f64::from(part) / 32.0) {
                    let position = path.state(from + seconds * share).position;
                    assert_near(position, chord.at(share), chord.pad + 1e-9);
                }
                // A huge pad would pass the check above, and be useless.
                assert!(
                    seconds > 0.001 || chord.pad < 0.2,
                    "path {kind} has a pad of {}",
                    chord.pad
                );
            }
        }
    }
}
