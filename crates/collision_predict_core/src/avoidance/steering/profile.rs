//! What a craft's neighbours need to know about it, packed into `f32`s, and the same data for eight crafts in SIMD lanes.

use bevy_math::DVec3;
use fearless_simd::{f32x8, prelude::*};

use super::agent::Agent;
use super::lanes::{LANES, Vectors, transposed};
use super::members::Member;
use crate::geometry::{WideVector, right_of};

/// Within this many radii of its goal a craft gives way more and more to those that have further to go...
const NEAR_GOAL: f64 = 16.0;
/// ...until its `haste` has fallen to this. Otherwise the crafts that have arrived would wall the rest out.
const LEAST_HASTE: f32 = 0.03;
/// Roberts's sequence, whose steps spread any number of points evenly through a cube.
const EVEN_STEPS: [f64; 3] = [0.819_172_513_396, 0.671_043_606_704, 0.549_700_477_902];

/// One craft, as its neighbours see it. A field with no comment is as in [`Agent`] or [`Member`]. In 2D, every z is zero.
///
/// The numbers lie in the order in which [`ProfileLanes`] reads them, so that each row of eight is one load.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Profile {
    pub memberships: u32,
    pub filters: u32,
    /// The index of its craft in the crowd.
    pub index: u32,
    /// Its place in the order of the crowd, from which symmetries are broken.
    pub rank: u32,

    pub position: [f32; 3],
    velocity: [f32; 3],
    pub radius: f32,
    /// The fastest that it may fly. More than zero.
    pub speed: f32,

    /// One tick plus half its stopping time. Two crafts that could touch within this time of either are always neighbours.
    pub imminent: f32,
    cruise: f32,
    /// Its preferred velocity divided by its cruising speed.
    heading: [f32; 3],
    /// Its `heading`, turned to the right.
    right: [f32; 3],

    margin: f32,
    horizon: f32,
    /// About how many seconds it needs to reach its goal. This may be infinite.
    arrival: f32,
    /// How strongly it insists on its course: about 0 at its goal or when it wants to stand, and about 1 far from its goal.
    haste: f32,
    priority: f32,
    /// A tie-breaker from 0 to 1, which differs widely between consecutive ranks.
    lot: f32,
    stopping_time: f32,
    stopping_distance: f32,
}

impl Profile {
    #[inline]
    pub fn new<W: WideVector>(
        member: &Member,
        agent: &Agent<W>,
        [index, rank]: [u32; 2],
        tick: f64,
    ) -> Self {
        let narrow = |vector: W| vector.to_3d().as_vec3().to_array();
        let heading = agent.preferred * (1.0 / agent.cruise);
        Self {
            position: narrow(agent.position),
            radius: agent.radius as f32,
            speed: agent.fastest as f32,
            imminent: (tick + agent.stopping_time / 2.0) as f32,
            memberships: member.filter.memberships,
            filters: member.filter.filters,
            index,
            rank,
            velocity: narrow(agent.velocity()),
            heading: narrow(heading),
            right: narrow(turned_right(heading)),
            cruise: agent.cruise as f32,
            margin: agent.margin as f32,
            horizon: agent.horizon as f32,
            arrival: (agent.distance_left / agent.cruise + agent.stopping_time) as f32,
            haste: LEAST_HASTE + (agent.distance_left / (NEAR_GOAL * agent.radius)).min(1.0) as f32,
            priority: member.priority,
            lot: spread(rank, EVEN_STEPS[0]) as f32,
            stopping_time: agent.stopping_time as f32,
            stopping_distance: agent.stopping_distance as f32,
        }
    }

    /// The least gap to another craft at this `offset`, if both hold their velocities for the longer of their stopping times.
    pub fn clearance(&self, other: &Self, offset: DVec3) -> f64 {
        let passing =
            DVec3::from(other.velocity.map(f64::from)) - DVec3::from(self.velocity.map(f64::from));
        let time = (-offset.dot(passing) / passing.length_squared())
            .max(0.0)
            .min(self.stopping_time.max(other.stopping_time).into());
        (offset + passing * time).length() - f64::from(self.radius + other.radius)
    }

    /// The unit vector toward another craft at this `offset`. If both are on the same spot, it comes from their ranks, and the other
    /// craft gets the opposite vector.
    #[cold]
    pub fn way_to<W: WideVector>(&self, other: &Self, offset: DVec3) -> W {
        let spot = |of: &Self| DVec3::from(EVEN_STEPS.map(|step| spread(of.rank, step)));
        let way = if offset == DVec3::ZERO {
            spot(other) - spot(self)
        } else {
            offset
        };
        W::from_3d(way).unit().unwrap_or_default()
    }
}

/// The `vector`, turned to the right by a quarter of a turn.
#[inline]
pub(super) fn turned_right<W: WideVector>(vector: W) -> W {
    match W::DIMENSIONS {
        2 => W::from_3d([vector[1], -vector[0], 0.0].into()),
        _ => right_of(vector) * vector.length(),
    }
}

/// The fractional part of `rank` × `step`.
#[inline]
fn spread(rank: u32, step: f64) -> f64 {
    let whole = f64::from(u32::MAX);
    f64::from(rank.wrapping_mul((step * whole) as u32)) * (1.0 / whole)
}

/// The profiles of eight crafts, with each field gathered into SIMD lanes.
pub(super) struct ProfileLanes<'a, S: Simd, const AXES: usize> {
    pub profiles: [&'a Profile; LANES],
    pub position: Vectors<S, AXES>,
    pub velocity: Vectors<S, AXES>,
    pub heading: Vectors<S, AXES>,
    pub right: Vectors<S, AXES>,
    pub radius: f32x8<S>,
    pub speed: f32x8<S>,
    pub imminent: f32x8<S>,
    pub cruise: f32x8<S>,
    pub margin: f32x8<S>,
    pub horizon: f32x8<S>,
    pub arrival: f32x8<S>,
    pub haste: f32x8<S>,
    pub priority: f32x8<S>,
    pub lot: f32x8<S>,
    pub stopping_time: f32x8<S>,
    pub stopping_distance: f32x8<S>,
}

impl<'a, S: Simd, const AXES: usize> ProfileLanes<'a, S, AXES> {
    #[inline(always)]
    pub fn new(simd: S, profiles: [&'a Profile; LANES]) -> Self {
        let [x, y, z, velocity @ .., radius, speed] = transposed(
            simd,
            #[inline(always)]
            |lane| {
                let Profile {
                    position: [x, y, z],
                    velocity: [u, v, w],
                    radius,
                    speed,
                    ..
                } = *profiles[lane];
                [x, y, z, u, v, w, radius, speed]
            },
        );
        let [imminent, cruise, ahead_x, ahead_y, ahead_z, right @ ..] = transposed(
            simd,
            #[inline(always)]
            |lane| {
                let Profile {
                    imminent,
                    cruise,
                    heading: [x, y, z],
                    right: [u, v, w],
                    ..
                } = *profiles[lane];
                [imminent, cruise, x, y, z, u, v, w]
            },
        );
        let [
            margin,
            horizon,
            arrival,
            haste,
            priority,
            lot,
            stopping_time,
            stopping_distance,
        ] = transposed(
            simd,
            #[inline(always)]
            |lane| {
                let it = profiles[lane];
                [
                    it.margin,
                    it.horizon,
                    it.arrival,
                    it.haste,
                    it.priority,
                    it.lot,
                    it.stopping_time,
                    it.stopping_distance,
                ]
            },
        );
        Self {
            profiles,
            position: Vectors::of([x, y, z]),
            velocity: Vectors::of(velocity),
            heading: Vectors::of([ahead_x, ahead_y, ahead_z]),
            right: Vectors::of(right),
            radius,
            speed,
            imminent,
            cruise,
            margin,
            horizon,
            arrival,
            haste,
            priority,
            lot,
            stopping_time,
            stopping_distance,
        }
    }
}
