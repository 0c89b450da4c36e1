//! Crafts on curves as plain data, and a slow reference integrator that flies them in thousands of fixed Runge–Kutta steps.

use bevy_math::{DQuat, DVec3};

use super::*;

#[derive(Clone, Debug, Default)]
pub struct Craft {
    pub position: Vec3,
    pub velocity: Vec3,
    pub acceleration: Vec3,
    pub drag: f32,
    pub is_attracted: bool,
    pub attractor: Option<Attractor>,
    pub spin: Vec3,
    /// The offset from the craft's origin to its body. A body that has an offset is a child.
    pub offset: Vec3,
    pub waypoints: Vec<Vec3>,
    pub speed: f32,
    /// A craft with no radius has no body.
    pub radius: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Straight,
    Thrust,
    Falling,
    Drag,
    Orbit,
    /// In orbit, and an attractor itself.
    Moon,
    Waypoints,
    Spin,
    /// Thrust, drag, attraction and spin at once.
    Everything,
}

/// What the crafts in orbit go round.
pub fn planet() -> Craft {
    Craft {
        attractor: Some(Attractor::new(200_000.0, 30.0)),
        ..Craft::default()
    }
}

impl Craft {
    /// A random craft within `size` of the origin on each axis, whose speed is some tens of units a second.
    pub fn any<V: Space>(rng: &mut Rng, motion: Motion, size: f32) -> Self {
        let mut any = |size: f32| {
            V::of(Vec3::from([(); 3].map(|()| 2.0 * rng.f32() - 1.0)) * size).to_world()
        };
        let mut craft = Self {
            position: any(size),
            velocity: any(40.0),
            ..Self::default()
        };
        let is = |one: Motion| motion == one || motion == Motion::Everything;
        if is(Motion::Thrust) || motion == Motion::Drag {
            craft.acceleration = any(20.0);
        }
        if is(Motion::Drag) {
            craft.drag = any(2.0).x.abs();
        }
        if is(Motion::Spin) {
            let spin = any(3.0);
            craft.spin = if V::AXES == 2 { Vec3::Z * spin.x } else { spin };
            craft.offset = any(20.0);
        }
        craft.is_attracted = is(Motion::Orbit) || motion == Motion::Moon;
        match motion {
            Motion::Falling => craft.acceleration = Vec3::NEG_Y * 30.0,
            Motion::Moon => craft.attractor = Some(Attractor::new(5000.0, 20.0)),
            Motion::Waypoints => {
                craft.waypoints = (0..4).map(|_| craft.position + any(50.0)).collect();
                craft.speed = 20.0 + any(60.0).x.abs();
            }
            _ => {}
        }
        craft
    }

    /// The same craft with every length multiplied by `unit`.
    pub fn scaled(mut self, unit: f32) -> Self {
        let vectors = [
            &mut self.position,
            &mut self.velocity,
            &mut self.acceleration,
            &mut self.offset,
        ];
        vectors
            .into_iter()
            .chain(&mut self.waypoints)
            .for_each(|vector| *vector *= unit);
        self.speed *= unit;
        self.attractor = self
            .attractor
            .map(|it| Attractor::new(it.strength * unit.powi(3), it.radius * unit));
        self
    }

    /// Returns the craft, and its body.
    pub fn spawn<V: Space>(&self, game: &mut Game) -> [Entity; 2] {
        let transform = Transform::from_translation(self.position);
        let mut craft = game
            .world()
            .spawn((transform, V::of(self.velocity).velocity()));
        if self.acceleration != Vec3::ZERO {
            craft.insert(V::of(self.acceleration).acceleration());
        }
        if self.drag > 0.0 {
            craft.insert(LinearDrag(self.drag));
        }
        if self.is_attracted {
            craft.insert(Attracted);
        }
        if let Some(attractor) = self.attractor {
            craft.insert(attractor);
        }
        if self.spin != Vec3::ZERO {
            craft.insert(V::spin(self.spin));
        }
        if !self.waypoints.is_empty() {
            craft.insert(PlannedPath::waypoints(
                self.waypoints.iter().map(|&point| V::of(point)),
                self.speed,
            ));
        }
        let craft = craft.id();
        let body = match self.offset {
            Vec3::ZERO => craft,
            offset => game.spawn((Transform::from_translation(offset), ChildOf(craft))),
        };
        if let Some(radius) = self.radius {
            game.insert(body, V::shape(radius));
        }
        [craft, body]
    }

    /// The craft's starting point and each of its waypoints, with the time at which the craft is there.
    fn corners(&self) -> Vec<(f64, DVec3)> {
        let mut corners = vec![(0.0, self.position.as_dvec3())];
        for point in self.waypoints.iter().map(|point| point.as_dvec3()) {
            let (time, last) = corners[corners.len() - 1];
            corners.push((time + last.distance(point) / f64::from(self.speed), point));
        }
        corners
    }
}

/// Interpolates a list of timed points at `time`.
fn along(points: &[(f64, DVec3)], time: f64) -> DVec3 {
    let next = points.partition_point(|point| point.0 <= time);
    let (start, from) = points[next - 1];
    (points.get(next)).map_or(from, |&(end, to)| {
        from.lerp(to, (time - start) / (end - start))
    })
}

/// The centre of one body at each step. Bodies that were flown together have the same step times.
pub struct Flight(Vec<(f64, DVec3)>);

impl Flight {
    pub fn at(&self, time: f32) -> DVec3 {
        along(&self.0, time.into())
    }

    pub fn travel(&self, until: f32) -> f64 {
        let legs = self
            .0
            .array_windows()
            .take_while(|[from, _]| from.0 <= until.into());
        legs.map(|[from, to]| from.1.distance(to.1)).sum()
    }

    /// The least distance from `other`, over the steps that end by the time `until`.
    pub fn least_distance(&self, other: &Self, until: f32) -> f64 {
        let steps = self
            .0
            .iter()
            .zip(&other.0)
            .take_while(|(own, _)| own.0 <= until.into());
        let mut last = other.0[0].1 - self.0[0].1;
        let distances = steps.map(|(own, other)| {
            let next = other.1 - own.1;
            let (from, leg) = (last, next - last);
            last = next;
            (from + leg * (-from.dot(leg) / leg.length_squared().max(1e-300)).clamp(0.0, 1.0))
                .length()
        });
        distances.fold(f64::INFINITY, f64::min)
    }
}

pub fn fly(crafts: &[Craft], horizon: f32, steps: usize) -> Vec<Flight> {
    let corners: Vec<_> = crafts.iter().map(Craft::corners).collect();
    let even = (0..=steps).map(|step| f64::from(horizon) * (step as f64 / steps as f64));
    let turns = corners.iter().flatten().map(|corner| corner.0);
    let mut times: Vec<_> = even
        .chain(turns.filter(|&time| time < horizon.into()))
        .collect();
    times.sort_by(f64::total_cmp);
    times.dedup();

    type States = Vec<[DVec3; 2]>;
    let attractors: Vec<_> = (crafts.iter().enumerate())
        .filter_map(|(index, craft)| Some((index, craft.attractor?)))
        .collect();
    let rates = |states: &States| -> States {
        let rates =
            crafts
                .iter()
                .zip(states)
                .map(|(craft, &[position, velocity])| {
                    let pulls = attractors.iter().filter(|_| craft.is_attracted).map(
                        |&(index, attractor)| {
                            let offset = states[index][0] - position;
                            offset * f64::from(attractor.strength)
                                / offset.length().max(attractor.radius.into()).powi(3)
                        },
                    );
                    [
                        velocity,
                        craft.acceleration.as_dvec3() + pulls.sum::<DVec3>()
                            - velocity * f64::from(craft.drag),
                    ]
                });
        rates.collect()
    };
    let moved = |states: &States, rates: &States, step: f64| -> States {
        (states.iter().zip(rates))
            .map(|(state, rate)| [0, 1].map(|part| state[part] + rate[part] * step))
            .collect()
    };

    let mut states: States = (crafts.iter())
        .map(|craft| [craft.position.as_dvec3(), craft.velocity.as_dvec3()])
        .collect();
    let (mut flights, mut now): (Vec<_>, _) =
        (crafts.iter().map(|_| Flight(Vec::new())).collect(), 0.0);
    for time in times {
        let step = time - core::mem::replace(&mut now, time);
        let mut rate = rates(&states);
        let before = states.clone();
        for (weight, next) in [(1.0, 0.5), (2.0, 0.5), (2.0, 1.0), (1.0, 0.0)] {
            states = moved(&states, &rate, step * weight / 6.0);
            rate = rates(&moved(&before, &rate, step * next));
        }
        for (index, craft) in crafts.iter().enumerate() {
            let origin = if craft.waypoints.is_empty() {
                states[index][0]
            } else {
                along(&corners[index], time)
            };
            let arm =
                DQuat::from_scaled_axis(craft.spin.as_dvec3() * time) * craft.offset.as_dvec3();
            flights[index].0.push((time, origin + arm));
        }
    }
    flights
}
