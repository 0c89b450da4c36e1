//! All that a craft's neighbours need to know of it, packed small, and the same for eight crafts side by side.

use bevy_math::DVec3;
use fearless_simd::{f32x8, prelude::*};

use super::agent::Agent;
use super::lanes::{LANES, Vectors, gather};
use super::members::Member;
use crate::geometry::{WideVector, right_of};

/// Within this many radii of its goal a craft gives way more and more to those that have further to go...
const NEAR_GOAL: f64 = 16.0;
/// ...until it has this share of their say. Otherwise those that have arrived would wall the rest out.
const LEAST_HASTE: f32 = 0.03;
/// Roberts's sequence, whose steps spread any number of points evenly through a cube.
const EVEN_STEPS: [f64; 3] = [0.819_172_513_396, 0.671_043_606_704, 0.549_700_477_902];

/// In 2D each third coordinate is zero. What has no comment is as in its [`Agent`].
#[derive(Clone, Copy)]
pub(super) struct Profile {
    pub position: [f32; 3],
    pub radius: f32,
    /// The fastest that it may fly. More than zero.
    pub speed: f32,
    /// Half the time that it takes to stop. All that are within this are neighbours, both ways, even if a list is full.
    pub imminent: f32,
    pub memberships: u32,
    pub filters: u32,
    /// That of its craft.
    pub index: u32,
    /// Its place in the order of the crowd, from which symmetries are broken.
    rank: u32,
    velocity: [f32; 3],
    /// Its preferred velocity as a share of its cruising speed, and that turned to the right.
    heading: [f32; 3],
    right: [f32; 3],
    cruise: f32,
    margin: f32,
    horizon: f32,
    /// About how long it has to go, which may be for ever.
    arrival: f32,
    /// From about 0 at its goal, or when it wants to stand, to about 1.
    haste: f32,
    priority: f32,
    /// From 0 to 1, and unlike that of the next in rank.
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

    /// How closely it passes another, if both hold their courses for as long as either takes to stop.
    pub fn clearance(&self, other: &Self) -> f64 {
        let between = |of: fn(&Self) -> [f32; 3]| {
            DVec3::from(of(other).map(f64::from)) - DVec3::from(of(self).map(f64::from))
        };
        let (offset, passing) = (between(|it| it.position), between(|it| it.velocity));
        let time = (-offset.dot(passing) / passing.length_squared())
            .max(0.0)
            .min(self.stopping_time.max(other.stopping_time).into());
        (offset + passing * time).length() - f64::from(self.radius + other.radius)
    }

    /// The way to another craft. If that is on the very same spot it is made up, and the other finds the opposite.
    #[cold]
    pub fn way_to<W: WideVector>(&self, other: &Self) -> W {
        let spot = |of: &Self| match self.position == other.position {
            true => W::from_3d(EVEN_STEPS.map(|step| spread(of.rank, step)).into()),
            false => W::from_3d(of.position.map(f64::from).into()),
        };
        (spot(other) - spot(self)).unit().unwrap_or_default()
    }
}

/// At a right angle, and as long.
#[inline]
pub(super) fn turned_right<W: WideVector>(vector: W) -> W {
    match W::DIMENSIONS {
        2 => W::from_3d([vector[1], -vector[0], 0.0].into()),
        _ => right_of(vector) * vector.length(),
    }
}

/// The fraction of `rank` × `step`.
#[inline]
fn spread(rank: u32, step: f64) -> f64 {
    let whole = f64::from(u32::MAX);
    f64::from(rank.wrapping_mul((step * whole) as u32)) * (1.0 / whole)
}

macro_rules! party {
    ($($vector:ident),*; $($number:ident),*) => {
        /// One profile for each lane.
        pub(super) struct Party<'a, S: Simd, const AXES: usize> {
            pub profiles: [&'a Profile; LANES],
            $(pub $vector: Vectors<S, AXES>,)*
            $(pub $number: f32x8<S>,)*
        }

        impl<'a, S: Simd, const AXES: usize> Party<'a, S, AXES> {
            #[inline(always)]
            pub fn new(simd: S, profiles: [&'a Profile; LANES]) -> Self {
                Self {
                    profiles,
                    $($vector: Vectors::gather(simd, #[inline(always)] |lane, axis| profiles[lane].$vector[axis]),)*
                    $($number: gather(simd, #[inline(always)] |lane| profiles[lane].$number),)*
                }
            }
        }
    };
}

party!(
    position, velocity, heading, right;
    radius, speed, imminent, cruise, margin, horizon, arrival, haste, priority, lot, stopping_time, stopping_distance
);
