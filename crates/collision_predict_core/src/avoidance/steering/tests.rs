//! Tests the steps of steering against brute force, and against flying the chosen velocities.

use bevy_math::{DVec2, DVec3, Vec2};
use fastrand::Rng;
use fearless_simd::Level;

use super::agent::{Agent, Aim, Orders};
use super::braking::{keep_room_to_stop, keep_room_to_stop_at};
use super::compromise::Compromise;
use super::demands::{Demands, Wish};
use super::lanes::LANES;
use super::members::Member;
use super::neighbours::{KdTree, NeighbourLists};
use super::profile::{Profile, ProfileLanes};
use crate::geometry::{Envelope, HalfSpace, WideVector};
use crate::index::Filter;
use crate::support::id::Id;
use crate::support::parallel::{Workers, with_simd};
use crate::world::USUAL_TICK as TICK;

fn direction(rng: &mut Rng) -> DVec2 {
    DVec2::from_angle(rng.f64() * core::f64::consts::TAU)
}

/// A craft of radius 1 that wants to fly at its top speed.
fn agent<W: WideVector>(position: W, [present, wanted]: [W; 2], max_change: f64) -> Agent<W> {
    let limits = Envelope {
        max_speed: wanted.length(),
        present,
        max_change,
    };
    let aim = Aim::Velocity(wanted);
    Agent::new(
        &Orders {
            position,
            radius: 1.0,
            limits,
            aim,
            margin: 0.0,
            horizon: 5.0,
        },
        TICK,
    )
}

/// A craft that pairs only with those on one of its `layers`.
fn profile<W: WideVector>(agent: &Agent<W>, index: u32, layers: u32) -> Profile {
    let member = Member {
        id: Id::new(index, 0),
        slot: index,
        filter: Filter {
            memberships: layers,
            filters: layers,
            craft: index,
        },
        priority: 1.0,
        ignores_or_expires: false,
        has_own_horizon: false,
        is_overpowered: false,
        arrival_radius: None,
        is_holding: false,
        is_precise: false,
        heights: Member::ANY_HEIGHT,
    };
    Profile::new(&member, agent, [index; 2], TICK)
}

#[test]
fn neighbours_are_the_soonest_and_the_imminent_of_all_crafts() {
    const COUNT: usize = 4;
    let mut rng = Rng::with_seed(1);
    let (mut tree, mut lists) = (KdTree::default(), NeighbourLists::default());
    let random = |index| {
        let position = DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 80.0;
        let velocity = DVec3::X * (8.0 + 8.0 * rng.f64());
        let max_change = if index % 9 == 0 { 0.1 } else { 2.0 };
        profile(
            &agent(position, [velocity; 2], max_change),
            index,
            1 << (index % 2),
        )
    };
    let profiles: Vec<_> = (0..203).map(random).collect();
    tree.build::<3>(&profiles, Workers::detect(1), 0);
    let mut overfull = 0;
    for (leaf, crafts) in tree.profiles.chunks(LANES).enumerate() {
        let lanes = core::array::from_fn(|lane| &crafts[lane.min(crafts.len() - 1)]);
        with_simd!(Level::new(), simd => tree.search::<_, 3, COUNT>(leaf, &ProfileLanes::new(simd, lanes), &mut lists));
        for (lane, own) in crafts.iter().enumerate() {
            let time = |other: &Profile| {
                let distance = bevy_math::Vec3::from(own.position).distance(other.position.into());
                (distance - own.radius - other.radius) / (own.speed + other.speed)
            };
            let mut all = profiles.clone();
            all.retain(|other| other.index != own.index && other.filters == own.filters);
            all.sort_by(|a, b| time(a).total_cmp(&time(b)));
            let is_imminent = |other: &&Profile| time(other) < own.imminent.max(other.imminent);
            let expected = all[..COUNT]
                .iter()
                .chain(all[COUNT..].iter().filter(is_imminent));
            let mut expected: Vec<_> = expected.map(|other| other.index).collect();
            let places = (0..lists.rows()).filter_map(|row| lists.get(row, lane));
            let mut found: Vec<_> = places.map(|place| tree.profiles[place].index).collect();
            expected.sort_unstable();
            found.sort_unstable();
            assert_eq!(found, expected, "craft {}", own.index);
            overfull += usize::from(found.len() > COUNT);
        }
    }
    assert!(
        overfull > 10,
        "too few lists have extra imminent neighbours"
    );
}

#[test]
fn no_velocity_on_a_grid_costs_less_than_the_compromise() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..4 {
        let preferred = [(); LANES].map(|()| direction(&mut rng) * 10.0);
        let profiles = preferred.map(|it| profile(&agent(DVec2::ZERO, [it; 2], 1.0), 0, 1));
        // The wishes are mild, so that the limit on one tick's change plays no part.
        let demands = preferred.map(|preferred| {
            let wishes = [0.7, 0.5, -0.1].map(|excess| {
                let normal = direction(&mut rng);
                let half_space = HalfSpace {
                    normal,
                    offset: normal.dot(preferred) - excess,
                };
                Wish {
                    half_space,
                    weight: 1.0 + 4.0 * rng.f64(),
                }
            });
            Demands {
                wishes: wishes.into(),
                ..Demands::default()
            }
        });
        let settle = |workers: Workers| {
            with_simd!(workers.simd, simd => {
                let own = ProfileLanes::<_, 2>::new(simd, profiles.each_ref());
                // An endless tick leaves no lag behind the present velocity.
                Compromise::new(&own, &demands, &mut Vec::new(), f32::INFINITY).settle().0.0.map(<[f32; LANES]>::from)
            })
        };
        let found: Vec<_> = Workers::at_each_level().into_iter().map(settle).collect();
        assert!(found.iter().all(|it| *it == found[0]), "SIMD levels differ");
        for (lane, (preferred, demands)) in preferred.into_iter().zip(&demands).enumerate() {
            let cost = |velocity: DVec2| {
                let penalty = |wish: &Wish<_>| {
                    wish.weight * wish.half_space.excess(velocity).max(0.0).powi(2)
                };
                velocity.distance_squared(preferred)
                    + demands.wishes.iter().map(penalty).sum::<f64>()
            };
            let grid =
                (-40..=40).flat_map(|x| (-40..=40).map(move |y| DVec2::new(x.into(), y.into())));
            let least = grid
                .map(|step| cost(preferred + step * 0.04))
                .fold(f64::INFINITY, f64::min);
            let found = cost(Vec2::from(found[0].map(|axis| axis[lane])).as_dvec2());
            assert!(found <= least + 1e-4, "{found} against {least}");
        }
    }
}

/// The craft one tick later, if it flies as near to its preferred velocity as the rules from `add_rules` allow.
fn flown(own: &Agent<DVec2>, add_rules: impl Fn(&mut Demands<DVec2>)) -> Agent<DVec2> {
    let mut demands = Demands::default();
    add_rules(&mut demands);
    let velocity = demands
        .answer::<Vec2>(own.preferred, &own.limits)
        .velocity
        .as_dvec2();
    agent(
        own.position + velocity * TICK,
        [velocity, own.preferred],
        own.limits.max_change,
    )
}

#[test]
fn braking_stops_a_craft_at_a_wall() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..20 {
        let normal = direction(&mut rng);
        let velocity = normal * (5.0 + 15.0 * rng.f64());
        let mut own = agent(normal * -20.0, [velocity; 2], 0.2 + rng.f64());
        let gap = |own: &Agent<DVec2>| -normal.dot(own.position) - own.radius;
        for _ in 0..400 {
            own = flown(&own, |demands| {
                keep_room_to_stop_at(&own, (normal, gap(&own)), TICK, demands)
            });
            // Each velocity is rounded to `f32`. The caller leaves ten times this much room for that.
            assert!(gap(&own) > -1e-3, "it is {} into the wall", -gap(&own));
        }
        assert!(gap(&own) < 0.01, "it stopped {} short", gap(&own));
    }
}

#[test]
fn braking_alone_keeps_two_crafts_on_a_collision_course_apart() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..20 {
        // Both would reach the origin after two seconds.
        let first = direction(&mut rng);
        let second = first.rotate(DVec2::from_angle(1.0 + 4.0 * rng.f64()));
        let velocities = [first, second].map(|way| way * (5.0 + 10.0 * rng.f64()));
        let mut pair = velocities.map(|it| agent(it * -2.0, [it; 2], 0.2 + rng.f64()));
        let mut least = f64::INFINITY;
        for _ in 0..256 {
            pair = [0, 1].map(|own| {
                flown(&pair[own], |demands| {
                    keep_room_to_stop(&pair[own], &pair[1 - own], TICK, demands)
                })
            });
            least = least.min(pair[0].position.distance(pair[1].position) - 2.0);
        }
        assert!((0.0..0.5).contains(&least), "the least gap is {least}");
    }
}
