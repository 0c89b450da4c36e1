//! How a body moves along the ground under Coulomb friction: it slides, rolls or sticks.

use bevy::prelude::*;

use crate::flight::Points;
use crate::ground::Ground;
use crate::state::{BodyState, Rolling};
use crate::stepping::Flight;

/// Any shape counts as rolling while it slips by less than this share of its speed.
const ROLLING_SLIP: f32 = 0.1;
/// A slide is integrated in steps that start at this many seconds...
const FIRST_STEP: f32 = 1.0 / 32.0;
/// ...and grow by this factor, since the far future matters less.
const GROWTH: f32 = 1.2;
/// No plan covers more than this many seconds.
pub(crate) const LONGEST: f32 = 60.0;

/// How a body moves, in the engine's seconds: under constant forces, or in a slide that must be integrated.
pub(crate) enum Course {
    Steady(Flight),
    Sliding { velocity: Vec3, slide: Slide },
}

/// A body that may slip on the ground. Its vectors lie along the ground, and its velocities are relative to the ground.
pub(crate) struct Slide {
    /// The velocity of the ground itself.
    ground: Vec3,
    velocity: Vec3,
    /// What its spin adds to the velocity of the point of contact.
    rim: Vec3,
    /// Its acceleration without friction.
    pull: Vec3,
    damping: f32,
    angular_damping: f32,
    /// The greatest acceleration that friction can give it.
    grip: f32,
    /// The ratio of friction's effect on the rim to its effect on the centre: m·r²/I, or zero if the body does not roll.
    roll: f32,
}

/// How a `body` will move on its `ground`.
pub(crate) fn course(body: &BodyState, ground: &Ground, rolling: Rolling) -> Course {
    let (main, along) = (&ground.main, ground.along);
    let velocity = along * (body.velocity - main.velocity);
    let rim = along * body.spin.cross(main.normal * -main.height);
    let pull = along * (body.acceleration - main.velocity * body.damping);
    // A body that cannot tip over is usually a character, whose game makes up for friction on every tick.
    let (one, other) = body
        .gravity
        .normalize_or(main.normal)
        .any_orthonormal_pair();
    let is_upright = [one, other]
        .iter()
        .all(|&axis| rolling.mobility * axis == Vec3::ZERO);
    if is_upright && main.friction > 0.0 {
        let (velocity, drag) = (velocity + main.velocity, body.damping);
        return Course::Steady(Flight {
            velocity,
            acceleration: main.velocity * drag,
            drag,
        });
    }
    // A box that only rocks does not slip either, so it needs some speed to count as rolling.
    let is_under_way = velocity.length_squared() > ground.load * main.skin;
    let rolls = rolling.is_ball
        || (is_under_way && (velocity + rim).length() < ROLLING_SLIP * velocity.length());
    let axis = [velocity, pull, rim]
        .iter()
        .find_map(|way| main.normal.cross(*way).try_normalize());
    let roll = axis.filter(|_| rolls).map_or(0.0, |axis| {
        main.height * main.height * axis.dot(rolling.mobility * axis)
    });
    let slide = Slide {
        ground: main.velocity,
        velocity,
        rim: if rolls { rim } else { Vec3::ZERO },
        pull,
        damping: body.damping,
        angular_damping: body.angular_damping,
        grip: main.friction * ground.load,
        roll,
    };
    match slide.steady(main.skin) {
        Some(Flight {
            velocity,
            acceleration,
            drag,
        }) => Course::Steady(Flight {
            velocity: velocity + main.velocity,
            acceleration: acceleration + main.velocity * drag,
            drag,
        }),
        None => Course::Sliding {
            velocity: velocity + main.velocity,
            slide,
        },
    }
}

impl Slide {
    /// The body's steady motion, if it has no friction, or if it stops slipping within the distance `skin` and then keeps its
    /// grip.
    fn steady(&self, skin: f32) -> Option<Flight> {
        let &Self {
            velocity,
            pull,
            damping,
            angular_damping,
            roll,
            ..
        } = self;
        if self.grip <= 0.0 {
            return Some(Flight {
                velocity,
                acceleration: pull,
                drag: damping,
            });
        }
        let (slip, grip) = (velocity + self.rim, self.grip * (1.0 + roll));
        let strain = pull - velocity * damping - self.rim * angular_damping;
        (slip.length_squared() <= 2.0 * grip * skin && strain.length() <= grip).then(|| Flight {
            velocity: velocity - slip / (1.0 + roll),
            acceleration: pull * (roll / (1.0 + roll)),
            drag: (damping * roll + angular_damping) / (1.0 + roll),
        })
    }

    /// Integrates the slide until the velocity no longer changes.
    pub fn roll_forward(mut self) -> Points {
        let ground = self.ground;
        let (mut points, mut time, mut offset) = (Vec::new(), 0.0, Vec3::ZERO);
        while time < LONGEST {
            // A step ends about where the slipping does, and friction is constant within a step.
            let to_grip = (self.velocity + self.rim).length() / (self.grip * (1.0 + self.roll));
            let longest = FIRST_STEP + (GROWTH - 1.0) * time;
            let step = if to_grip < FIRST_STEP / 8.0 {
                longest
            } else {
                to_grip.clamp(longest / 4.0, longest)
            };
            let ([kept, moved, pushed], [rim_kept, rim_moved, _]) =
                (decay(self.damping, step), decay(self.angular_damping, step));
            let slip = self.velocity * kept + self.pull * moved + self.rim * rim_kept;
            let friction = (-slip / (moved + self.roll * rim_moved)).clamp_length_max(self.grip);

            let before = self.velocity;
            offset += (before * moved + (self.pull + friction) * pushed) + ground * step;
            self.velocity = before * kept + (self.pull + friction) * moved;
            self.rim = self.rim * rim_kept + friction * (self.roll * rim_moved);
            time += step;
            points.push((time, offset, self.velocity + ground));
            if self.velocity.distance(before) <= 1e-4 * self.grip * step
                && friction.length() < self.grip
            {
                break;
            }
        }
        points
    }
}

/// e^(−rate·time), its integral, and the integral of that.
fn decay(rate: f32, time: f32) -> [f32; 3] {
    if (rate * time).abs() < 1e-4 {
        return [1.0, time, time * time / 2.0];
    }
    let (rate, time) = (f64::from(rate), f64::from(time));
    let lost = -libm::expm1(-rate * time);
    [1.0 - lost, lost / rate, (time - lost / rate) / rate].map(|factor| factor as f32)
}
