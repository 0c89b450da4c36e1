//! Solves two 2D boxes that spin steadily, on lines or on parabolas. Borderline cases are left to the general solver.
//!
//! The boxes overlap while the gap at each of their faces is negative. Each such gap is measured in the space that turns with that
//! face, where a parabola bounds it closely. So conservative advancement needs only a few steps to the contact, and to its end.

use bevy_math::DVec2;

use super::convex::NOISE;
use super::flight::time_to_close;
use super::passage::doubt;
use super::steady::SHALLOWEST;
use super::whole::CLEAR_OF_NOISE;
use crate::geometry::{Approach, Impact, PredictionVector, WideVector};
use crate::solve::collider::Collider;
use crate::solve::outcome::Outcome;

/// A contact takes about five steps to find, and as many to follow to its end. A pair that needs more than this is given up.
const MOST_STEPS: usize = 48;
/// The bounding circles alone decide a step while the centres are more than this many times their radii apart.
const FAR: f64 = 1.1;

/// One of the two boxes.
struct Spinner {
    halves: [DVec2; 2],
    /// The unit normal of each half axis, and how far along that normal the box reaches.
    faces: [(DVec2, f64); 2],
    rate: f64,
    radius: f64,
    /// The position, the velocity and the acceleration of its centre.
    flight: [DVec2; 3],
}

impl Spinner {
    fn new<V: PredictionVector>(body: Collider<V>) -> Option<Self> {
        let (halves, flat) = (body.shape?.half_axes()?, |vector: V::Wide| {
            vector.to_3d().truncate()
        });
        let (velocity, acceleration) = match body.curve {
            Some(curve) => curve.parabola().map(|it| (it.velocity, it.acceleration))?,
            None => (body.ball.velocity.widen(), V::Wide::default()),
        };
        let face = |index: usize| {
            let normal = halves[index].perp().try_normalize()?;
            Some((normal, normal.dot(halves[1 - index]).abs()))
        };
        Some(Self {
            halves,
            faces: [face(0)?, face(1)?],
            rate: body
                .turn
                .map_or(Some(0.0), |turn| turn.steady().map(|spin| spin.z))?,
            radius: body.ball.radius.into(),
            flight: [body.ball.position.widen(), velocity, acceleration].map(flat),
        })
    }
}

/// The position and the velocity of a `flight` at some `time`.
#[inline(always)]
fn state([position, velocity, acceleration]: [DVec2; 3], time: f64) -> [DVec2; 2] {
    [
        position + (velocity + acceleration * (0.5 * time)) * time,
        velocity + acceleration * time,
    ]
}

/// How the other box lies against two opposite faces of a box. Each pair of numbers is a length and its rate of change.
#[derive(Clone, Copy, Default)]
struct Slab {
    /// The normal of the face that is toward the other box.
    normal: DVec2,
    reach: f64,
    /// The other's centre, and each of its half axes, along that normal. The half axes are turned so that they are not negative.
    centre: DVec2,
    halves: [DVec2; 2],
    /// A bound on the acceleration of the other's corners along the normal.
    bend: f64,
}

impl Slab {
    /// The gap from the face on this `side`, which is 1 or -1, to the nearest corner.
    #[inline(always)]
    fn gap(&self, side: f64) -> DVec2 {
        self.centre * side - self.halves[0] - self.halves[1] - DVec2::X * self.reach
    }

    /// For how long an open gap is sure to stay open.
    #[inline(always)]
    fn stays_open(&self) -> f64 {
        let (nearest, [one, other]) = (self.gap(1.0), self.halves.map(|half| 2.0 * half));
        let corners = [
            nearest,
            nearest + one,
            nearest + other,
            nearest + one + other,
        ];
        corners
            .map(|gap| time_to_close(gap.x, -gap.y, -self.bend))
            .into_iter()
            .fold(f64::INFINITY, f64::min)
    }

    /// For how long the gaps at both faces are sure to stay shut.
    #[inline(always)]
    fn stays_shut(&self) -> f64 {
        let [near, far] = [1.0, -1.0]
            .map(|side| self.gap(side))
            .map(|gap| time_to_close((-gap.x).max(0.0), gap.y, -self.bend));
        near.min(far)
    }
}

/// The two boxes at one time.
struct Look {
    /// The first box's two slabs, and then the second's.
    slabs: [Slab; 4],
    /// The index of the slab with the widest gap, and that gap.
    widest: usize,
    gap: DVec2,
    /// The half axes of each box.
    halves: [[DVec2; 2]; 2],
    /// For how many seconds the bounds on accelerations hold.
    lasts: f64,
}

impl Look {
    /// `flight` is that of the second box relative to the first.
    #[inline]
    fn new(boxes: &[Spinner; 2], flight: [DVec2; 3], time: f64) -> Self {
        let turns = boxes.each_ref().map(|own| {
            let (sin, cos) = libm::sincos(own.rate * time);
            DVec2::new(cos, sin)
        });
        let halves = [0, 1].map(|index| boxes[index].halves.map(|half| turns[index].rotate(half)));
        let ([offset, velocity], pull, radii) = (
            state(flight, time),
            flight[2].length(),
            boxes[0].radius + boxes[1].radius,
        );
        let lasts = time_to_close(radii, velocity.length(), -pull);
        let fastest = (velocity.length_squared() + 2.0 * pull * radii).sqrt();
        let (mut slabs, mut widest, mut gap) = ([Slab::default(); 4], 0, DVec2::NEG_INFINITY);
        for (host, way) in [(0, 1.0), (1, -1.0)] {
            let (rate, spin) = (boxes[host].rate, boxes[1 - host].rate - boxes[host].rate);
            // The host's turning adds Coriolis and centrifugal terms.
            let bend = pull
                + rate.abs() * (2.0 * fastest + rate.abs() * (offset.length() + radii))
                + spin * spin * boxes[1 - host].radius;
            for (index, (normal, reach)) in (2 * host..).zip(boxes[host].faces) {
                let normal = turns[host].rotate(normal);
                let normal = normal * 1.0_f64.copysign(normal.dot(offset) * way);
                let along = |half: DVec2| {
                    DVec2::new(normal.dot(half), -spin * normal.perp_dot(half))
                        * 1.0_f64.copysign(normal.dot(half))
                };
                slabs[index] = Slab {
                    normal,
                    reach,
                    centre: DVec2::new(
                        normal.dot(offset),
                        normal.dot(velocity) + rate * normal.perp_dot(offset),
                    ) * way,
                    halves: halves[1 - host].map(along),
                    bend,
                };
                if slabs[index].gap(1.0).x > gap.x {
                    (widest, gap) = (index, slabs[index].gap(1.0));
                }
            }
        }
        Self {
            slabs,
            widest,
            gap,
            halves,
            lasts,
        }
    }

    /// Where the boxes touch, relative to the first, whose centre is this `offset` from the second's. It is the other box's nearest
    /// corner, clamped to the face in case the boxes meet face to face.
    fn point(&self, offset: DVec2) -> Option<DVec2> {
        let (host, face, outward) = (
            self.widest / 2,
            self.widest % 2,
            self.slabs[self.widest].normal,
        );
        let inward = |half: DVec2| half * -1.0_f64.copysign(half.dot(outward));
        let (own, other) = (self.halves[host], self.halves[1 - host]);
        let (along, across) = (own[face], -inward(own[1 - face]));
        let corner = [offset, -offset][host] + inward(other[0]) + inward(other[1]);
        let share = Some(corner.perp_dot(across) / along.perp_dot(across))
            .filter(|share| share.is_finite())?;
        Some(across + along * share.clamp(-1.0, 1.0) + [DVec2::ZERO, offset][host])
    }
}

/// What happens to two bodies within `horizon` seconds, if they are such boxes. Near misses are not sought. Returns `None` if the
/// boxes overlap now or the case is borderline, as a graze is.
pub(crate) fn foresee_spinning_boxes<V: PredictionVector>(
    [a, b]: [Collider<V>; 2],
    horizon: f32,
) -> Option<Outcome<V>> {
    let (boxes, horizon) = ([Spinner::new(a)?, Spinner::new(b)?], f64::from(horizon));
    let flight = [0, 1, 2].map(|order| boxes[1].flight[order] - boxes[0].flight[order]);
    let radii = boxes[0].radius + boxes[1].radius;
    let size = flight[0].abs().element_sum() + radii;
    let (blur, mut steps, mut entry) = (CLEAR_OF_NOISE * NOISE * size, 0..MOST_STEPS, 0.0);

    let touch = loop {
        steps.next()?;
        let [offset, velocity] = state(flight, entry);
        let distance = offset.length();
        if distance > FAR * radii {
            entry += time_to_close(
                distance - radii,
                -offset.dot(velocity) / distance,
                offset.dot(flight[2]) / distance,
            );
        } else {
            let look = Look::new(&boxes, flight, entry);
            if entry == 0.0 && look.gap.x <= doubt(blur, size) {
                return None;
            } else if look.gap.x <= blur {
                break look;
            }
            entry += look.slabs[look.widest].stays_open().min(look.lasts);
        }
        if entry > horizon {
            return Some(Outcome::Clear);
        }
    };
    let [offset, velocity] = state(flight, entry);
    let (point, normal) = (
        touch.point(offset)?,
        touch.slabs[touch.widest].normal * [1.0, -1.0][touch.widest / 2],
    );
    let slip = velocity + (point - offset).perp() * boxes[1].rate - point.perp() * boxes[0].rate;
    let closing = -normal.dot(slip);
    if closing <= SHALLOWEST * slip.length() {
        return None;
    }

    let (mut exit, mut next) = (entry, touch);
    while exit <= horizon && (next.gap.x < -blur || next.gap.y <= 0.0) {
        steps.next()?;
        exit += next
            .slabs
            .iter()
            .map(Slab::stays_shut)
            .fold(next.lasts, f64::min);
        next = Look::new(&boxes, flight, exit.min(horizon));
    }
    let middle = entry.midpoint(exit.min(horizon));
    let depth = -Look::new(&boxes, flight, middle).gap.x;
    let narrow = |vector: DVec2| V::narrow(V::Wide::from_3d(vector.extend(0.0)));
    let exit = if exit <= horizon {
        exit as f32
    } else {
        f32::INFINITY
    };
    let point = narrow(state(boxes[0].flight, entry)[0] + point);
    (depth > doubt(blur, size)).then(|| {
        Outcome::Hit(
            Impact::new(
                entry as f32,
                exit,
                point,
                narrow(normal + 0.0),
                closing as f32,
            ),
            Approach::new(middle as f32, 0.0, -depth as f32),
        )
    })
}
