//! A craft while it is being followed: its bodies, its present leg, and what it remembers of its last contacts.

use core::cell::{Cell, RefCell};

use bevy_math::DVec3;
use smallvec::SmallVec;

use super::drive::Driving;
use crate::geometry::{PredictionVector, WideVector};
use crate::motion::{
    Ballistic, Burn, Burnt, Course, EngineSolver, Field, Leg, Legs, Path, Response, Spin, State,
};
use crate::shape::{Figure, Placed};
use crate::solve::impulses::{Constraint, Mass};
use crate::solve::{Nearby, Party, Shelter, Tolerance};
use crate::support::id::Id;
use crate::world::settings::Settings;
use crate::world::store::{Arrival, BodyView, Journey};

/// The forces of this many seconds count as those of the present instant.
pub(super) const INSTANT: f64 = 1e-4;
/// In one leg, a surface or a pull turns by at most this many radians. The error of the leg is about a twelfth of its square.
pub(super) const TURN: f64 = 0.1;
/// A touch allows for this much rounding error, as a share of the craft's coordinates. That is four steps of an `f32`.
const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;
/// It also allows for this share of the craft's thickness, which keeps sharp shapes within the documented accuracy of 1e-5.
const TOUCH: f64 = 5e-6;
/// A step that is lower than this share of the craft's thickness is a seam. Levels that are laid out in `f32` have such steps.
const SEAM: f64 = 1e-3;
/// A craft may take this much work, plus some for each second and for each contact that it is allowed. By default that comes to a
/// few milliseconds, or about a thousand legs.
const WORK: [usize; 3] = [20_000, 8_000, 512];
/// The mass times the squared radius, over the moment of inertia, of a solid disc and of a solid ball.
const ROLL: [f64; 2] = [2.0, 2.5];

/// One body of a member.
pub(super) struct Part<'a, V: PredictionVector> {
    pub body: BodyView<'a, V>,
    /// Its slot, unless it belongs to a probe.
    pub slot: Option<u32>,
    /// The member's present leg, with the part's swing about the craft's origin on top.
    pub path: Path<V::Wide>,
    pub centre: V::Wide,
    /// How its shape turns, for as long as it does.
    pub turn: Option<Spin>,
    /// Its shape as it lay when it stopped turning.
    turned: Option<Placed>,
    nearby: RefCell<Nearby>,
}

impl<'a, V: PredictionVector> Part<'a, V> {
    fn new(body: BodyView<'a, V>, slot: Option<u32>, path: &Path<V::Wide>) -> Self {
        // A capsule that spins about its own axis looks the same at every moment.
        let shows = |turn: &Spin| {
            let now = turn.turn(0.0);
            let is_on_axis = |&point: &DVec3| {
                now.velocity_at(point).length() <= SEAM * turn.rate() * body.thickness()
            };
            !body
                .figure()
                .only_piece()
                .is_some_and(|piece| piece.plane().is_none() && piece.points.iter().all(is_on_axis))
        };
        Self {
            body,
            slot,
            path: path
                .clone()
                .with_spin(body.spin().stopping_at(f64::INFINITY)),
            centre: body.centre(),
            turn: body
                .turn()
                .map(|turn| turn.stopping_at(f64::INFINITY))
                .filter(shows),
            turned: None,
            nearby: RefCell::default(),
        }
    }

    pub fn party(&self) -> Party<'_, V::Wide> {
        let figure = Figure::new(
            self.turned.as_ref().or(self.body.shape),
            self.body.ball.radius,
        );
        Party {
            figure,
            centre: self.centre,
            path: &self.path,
            turn: self.turn.as_ref(),
            nearby: Some(&self.nearby),
        }
    }

    /// The spins that still move it.
    pub fn spins(&self) -> impl Iterator<Item = &Spin> {
        self.turn
            .iter()
            .chain(Some(&self.path.spin).filter(|swing| !swing.is_still()))
    }

    /// When it expires, which is at once if it is spent.
    pub fn lifetime(&self) -> f64 {
        self.body
            .lasts_until(if self.body.stopper().is_some() {
                0.0
            } else {
                f32::INFINITY
            })
            .into()
    }
}

/// Whether a member is being followed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    /// It has not had its first event.
    Starting,
    Moving,
    /// It has reached a limit. It stays where it is, and is immovable.
    CutShort,
    /// It has stopped at an impact, or has expired.
    Gone,
}

/// A contact that bore a load during the present leg.
#[derive(Clone, Copy)]
pub(super) struct Support {
    pub other: Id,
    /// From the member to the surface, at the end of the leg.
    pub normal: DVec3,
    /// Whether the leg follows a surface that curves or accelerates. It then ends only close to that surface.
    pub is_curved: bool,
}

/// The plane of a touch, and the surfaces for which it holds.
#[derive(Clone, Copy)]
pub(super) struct Cover {
    pub shelter: Shelter,
    /// The body that is touched, and its velocity if that is steady. Other bodies with that velocity are sheltered too.
    pub other: Id,
    pub velocity: Option<DVec3>,
}

/// The second half of a bounce, which a physics engine applies at the end of a step.
#[derive(Clone, Copy)]
pub(super) struct Rebound {
    pub time: f64,

    /// Its sides hold the indices of members.
    pub constraint: Constraint,
}

/// How a member was walking when its leg began.
#[derive(Clone, Copy, Default)]
pub(super) struct Stride {
    /// Its velocity relative to the ground.
    pub velocity: DVec3,
    /// Its speed, in whichever sense that is kept.
    pub speed: f64,
    /// The vertical part of its velocity, which comes from the slope and the motion of the ground.
    pub climb: DVec3,
}

pub(super) struct Member<'a, V: PredictionVector> {
    pub parts: SmallVec<[Part<'a, V>; 1]>,
    pub course: &'a Course<V>,
    pub response: Response,
    /// The engine whose timing it keeps to, if any.
    pub engine: Option<EngineSolver>,
    /// Its constant acceleration and its drag.
    pub forces: Ballistic<DVec3>,
    /// Its planned path, until a contact takes it off that.
    pub plan: Option<Path<V::Wide>>,
    /// The radius of the ball that it rolls on, or zero.
    pub lever: f64,
    pub thickness: f64,
    /// The radius of a ball about its origin that holds all its parts with their margins.
    pub reach: f64,
    pub tolerance: Tolerance,
    /// If its position is precise, the size of an `f32` that is rounded as coarsely as that position is.
    precise_size: Option<f64>,

    pub phase: Phase,
    /// Whether it lies at rest in a physics engine. It then has no events until something that moves touches it.
    pub is_asleep: bool,
    /// When it appears.
    pub start: f64,
    /// The time of its latest event, and its state then. The position counts from where it started.
    pub time: f64,
    pub position: DVec3,
    pub mass: Mass,
    /// The leg that it has been on since then, how its spin changes on that leg, and when the leg ends.
    leg: Leg<V::Wide>,
    pub twirl: Ballistic<DVec3>,
    pub leg_end: f64,
    /// When the leg began. Unlike `time`, this is not changed until the next event is over.
    pub leg_start: f64,
    /// How many seconds the leg before that lasted.
    pub last_leg: f64,
    /// How many legs it has had. An event that was scheduled for an earlier leg is void.
    pub version: u32,

    pub supports: SmallVec<[Support; 2]>,
    pub covers: SmallVec<[Cover; 2]>,
    /// Whether a face that it slides on is likely to have a neighbour in the same plane. Only then is one searched for.
    pub may_be_on_even_ground: bool,
    pub rebounds: Vec<Rebound>,
    /// The index of the latest replay that it took part in.
    pub replay: Option<usize>,
    pub stride: Option<Stride>,
    pub driving: Option<Driving>,
    /// How many of its burns are over, and when the next began.
    burns_over: usize,
    burn_began: f64,
    pub work: Cell<usize>,
    legs: Legs<V::Wide>,
    rolled: DVec3,
    pub journey: Journey<V>,
}

impl<'a, V: PredictionVector> Member<'a, V> {
    /// A craft on a `course` that is followed from the time `start` to the time `until`. Each of its `bodies` comes with its slot.
    pub fn new(
        course: &'a Course<V>,
        bodies: &[(BodyView<'a, V>, Option<u32>)],
        [start, until]: [f32; 2],
        settings: &Settings,
    ) -> Self {
        let (response, law) = (
            course.response.as_deref().copied().unwrap_or_default(),
            course.ballistic(),
        );
        let plan = course.plan.is_some().then(|| course.path(start.into()));
        let velocity = plan
            .as_ref()
            .map_or(course.state().velocity, |plan| plan.state(0.0).velocity);
        let leg = Leg::flight(
            0.0,
            V::Wide::default(),
            Ballistic {
                velocity,
                acceleration: V::Wide::default(),
                drag: 0.0,
            },
        );
        let path = Path::along(leg, start.into());
        let parts: SmallVec<[Part<V>; 1]> = bodies
            .iter()
            .map(|&(body, slot)| Part::new(body, slot, &path))
            .collect();

        let offset = |part: &Part<V>| (part.centre - course.state().position).to_3d();
        let solid = || parts.iter().filter(|part| !part.body.rules().stops_nothing);
        let is_wheel = |part: &&Part<V>| {
            part.body.shape.is_none() && offset(part).length() <= SEAM * part.body.thickness()
        };
        let wheel = solid()
            .next()
            .filter(is_wheel)
            .filter(|_| solid().count() == 1 && response.max_slope.is_none());
        let lever = wheel
            .zip(response.spin)
            .map_or(0.0, |(wheel, _)| wheel.body.thickness());
        let inverse_mass = response
            .bounces
            .map_or(1.0, |material| 1.0 / f64::from(material.mass));
        let (free_axes, mobility) = match response.rigid_body {
            Some(body) => (body.free_axes.as_dvec3(), body.mobility.as_dvec3()),
            None => (
                DVec3::ONE,
                DVec3::splat(ROLL[V::AXES - 2] / (lever * lever)),
            ),
        };
        let rolling = |value: DVec3| if lever > 0.0 { value } else { DVec3::ZERO };
        let spin = rolling(response.spin.unwrap_or_default().as_dvec3());
        let reach = |part: &Part<V>| {
            let (middle, swing) = part.path.spin.swing();
            (offset(part) + middle).length() + swing + f64::from(part.body.proxy().ball.radius)
        };
        let is_probe = bodies.first().is_some_and(|(body, _)| body.id == Id::NONE);
        let work = WORK[0]
            + (WORK[1] as f32 * until.min(Settings::default().on_curves(f32::INFINITY))) as usize;
        Self {
            course,
            response,
            engine: settings
                .engine
                .filter(|_| response.rigid_body.is_some() || is_probe),
            forces: Ballistic {
                velocity: DVec3::ZERO,
                acceleration: law.acceleration.to_3d(),
                drag: law.drag,
            },
            plan,
            lever,
            thickness: solid()
                .map(|part| part.body.thickness())
                .reduce(f64::min)
                .unwrap_or(0.0),
            reach: parts.iter().map(reach).fold(0.0, f64::max),
            tolerance: Tolerance {
                touch: f32::MIN_POSITIVE.into(),
                seam: 0.0,
            },
            precise_size: course.precise.as_ref().map(|state| {
                (state.position.largest() + settings.origin.abs().max_element())
                    * (f64::EPSILON / f64::from(f32::EPSILON))
            }),
            phase: Phase::Starting,
            is_asleep: parts.iter().any(|part| part.body.rules().is_resting),
            start: start.into(),
            time: start.into(),
            position: DVec3::ZERO,
            mass: Mass {
                velocity: velocity.to_3d(),
                spin,
                inverse_mass: free_axes * inverse_mass,
                inverse_inertia: rolling(mobility * inverse_mass),
            },
            leg,
            twirl: Ballistic {
                velocity: spin,
                acceleration: DVec3::ZERO,
                drag: response
                    .rigid_body
                    .map_or(0.0, |body| body.angular_drag.into()),
            },
            leg_end: start.into(),
            leg_start: start.into(),
            last_leg: 0.0,
            version: 0,
            supports: SmallVec::new(),
            covers: SmallVec::new(),
            may_be_on_even_ground: true,
            rebounds: Vec::new(),
            replay: None,
            stride: None,
            burns_over: 0,
            burn_began: f64::from(start) - course.burns.as_ref().map_or(0.0, |it| it.elapsed),
            driving: settings
                .engine
                .and_then(|engine| Driving::new(course, engine.step, start.into())),
            work: Cell::new(work.saturating_add(WORK[2].saturating_mul(settings.max_contacts))),
            legs: Legs::default(),
            rolled: DVec3::ZERO,
            journey: Journey::new(until),
            parts,
        }
    }

    /// How many impacts it may have made by now, if it may make `each` within its own horizon. Another body may look further than
    /// that.
    pub fn most_contacts(&self, each: usize) -> usize {
        let real = self.parts.iter().filter(|part| part.slot.is_some());
        let horizon = real
            .map(|part| f64::from(part.body.horizon))
            .filter(|&horizon| horizon > 0.0)
            .reduce(f64::max);
        each.saturating_mul(
            horizon.map_or(1.0, |horizon| (self.time / horizon).ceil().max(1.0)) as usize,
        )
    }

    /// Whether its journey may be kept for later ticks, and so must record what it rests on. That takes a real body of an engine's.
    pub fn may_be_kept(&self) -> bool {
        self.response.rigid_body.is_some() && self.parts.iter().any(|part| part.slot.is_some())
    }

    /// Whether contacts can still move it.
    pub fn is_active(&self) -> bool {
        matches!(self.phase, Phase::Starting | Phase::Moving)
    }

    /// Where its origin is on its present leg at some `time`, and how it moves.
    pub fn state(&self, time: f64) -> State<DVec3> {
        let State { position, velocity } = self.leg.state(time - self.start);
        State::new(position.to_3d(), velocity.to_3d())
    }

    /// The path of its origin along its present leg, in the world.
    pub fn origin(&self) -> (V::Wide, Path<V::Wide>) {
        (
            self.course.state().position,
            Path::along(self.leg, self.start),
        )
    }

    /// Its acceleration at the end of its last leg, with the forces of its contacts.
    pub fn last_acceleration(&self) -> DVec3 {
        self.leg
            .acceleration(self.time - self.start)
            .map_or(DVec3::ZERO, WideVector::to_3d)
    }

    /// The acceleration that it would have in some `seconds` if it touched nothing, leaving drag aside. Also returns the seconds in
    /// which that acceleration could change by its own size.
    pub fn pull(&self, field: &Field, seconds: f64) -> (DVec3, f64) {
        if !(self.course.is_attracted && field.has_attractors()) {
            return (self.forces.acceleration, f64::INFINITY);
        }
        let velocity = self.mass.velocity;
        let state = State::new(
            V::Wide::from_3d(self.position + velocity * seconds),
            V::Wide::from_3d(velocity),
        );
        let (pull, timescale) = field.pull_on(self.course, self.time + seconds, state);
        (self.forces.acceleration + pull.to_3d(), timescale)
    }

    /// Ends its present leg at this `time`, and takes up the state that it has then.
    pub fn advance_to(&mut self, time: f64) {
        if time > self.time {
            self.legs.push_leg(&self.leg, time - self.start);
            let (state, twirl) = (self.state(time), self.twirl.state(time - self.time));
            (self.position, self.mass.velocity) = (state.position, state.velocity);
            (self.rolled, self.mass.spin) = (self.rolled + twirl.position, twirl.velocity);
            self.twirl.velocity = twirl.velocity;
            self.time = time;
        }
        if self.course.burns.is_some() {
            self.update_burns();
        }
    }

    /// The burn that it is making.
    fn burn(&self) -> Option<Burn<V>> {
        self.course
            .burns
            .as_ref()?
            .burns
            .get(self.burns_over)
            .copied()
            .filter(|_| self.plan.is_none())
    }

    /// The acceleration of that burn, and the time at which it ends. A brake ends when the member stops, which is an event anyway.
    pub fn thrust(&self) -> (V, f64) {
        match self.burn() {
            Some(Burn::Thrust {
                acceleration,
                seconds,
            }) => (acceleration, self.burn_began + f64::from(seconds)),
            _ => (V::default(), f64::INFINITY),
        }
    }

    /// Goes past the burns that are over, and adds the present one to its forces.
    #[inline(never)]
    fn update_burns(&mut self) {
        let brake = loop {
            match self.burn() {
                Some(Burn::Brake {
                    deceleration,
                    holds,
                }) if holds || self.mass.velocity.length() > f64::from(deceleration) * INSTANT => {
                    break deceleration;
                }
                Some(Burn::Brake { .. }) => self.mass.velocity = DVec3::ZERO,
                Some(Burn::Thrust { .. }) if self.thrust().1 <= self.time => {}
                _ => break 0.0,
            }
            (self.burns_over, self.burn_began) = (self.burns_over + 1, self.time);
        };
        self.forces.acceleration =
            (self.course.ballistic().acceleration + self.thrust().0.widen()).to_3d();
        self.response.deceleration = self
            .course
            .response
            .as_ref()
            .map_or(0.0, |it| it.deceleration)
            + brake;
    }

    /// Widens the tolerance to cover the rounding of where the member now is, and of where it may be within a second.
    pub fn update_tolerance(&mut self) {
        let place = self.course.origin.widen().to_3d() + self.position;
        let size = self
            .precise_size
            .unwrap_or((place.abs() + self.mass.velocity.abs()).max_element())
            + self.forces.acceleration.abs().max_element();
        let touch = self
            .tolerance
            .touch
            .max(ROUNDING * size + TOUCH * self.thickness);
        self.tolerance = Tolerance {
            touch,
            seam: touch.max(SEAM * self.thickness),
        };
    }

    /// Sets out from the present state with this `acceleration`, and under its drag.
    pub fn set_out(&mut self, acceleration: DVec3) {
        let [origin, velocity, acceleration] =
            [self.position, self.mass.velocity, acceleration].map(V::Wide::from_3d);
        self.set_leg(Leg::flight(
            self.time - self.start,
            origin,
            Ballistic {
                velocity,
                acceleration,
                drag: self.forces.drag,
            },
        ));
    }

    /// Takes a `leg`, whose times count from the member's start.
    pub fn set_leg(&mut self, leg: Leg<V::Wide>) {
        self.leg = leg;
        (self.twirl.velocity, self.twirl.acceleration) = (self.mass.spin, DVec3::ZERO);
        self.parts
            .iter_mut()
            .for_each(|part| part.path.set_leg(leg));
    }

    /// Stops all its parts from turning and swinging, and leaves them as they lie now.
    pub fn stop_turning(&mut self) {
        for part in &mut self.parts {
            let swing = core::mem::take(&mut part.path.spin);
            part.centre = part.centre + swing.state::<V::Wide>(self.time - self.start).position;
            part.turned = part
                .turn
                .take()
                .zip(part.body.shape)
                .map(|(turn, shape)| shape.turned(turn.turn(self.time).map));
        }
        self.journey.arrival.stopped_turning = Some(self.time);
    }

    /// Leaves the member where it is, in a `phase` in which it has no more events.
    pub fn halt(&mut self, phase: Phase, field: &Field) {
        self.note_arrival(field);
        self.journey.is_cut_short = phase == Phase::CutShort;
        if self.parts.iter().any(|part| part.spins().next().is_some()) {
            self.stop_turning();
        }
        (self.phase, self.mass, self.leg_end) = (phase, Mass::default(), f64::INFINITY);
        self.version += 1;
        self.covers.clear();
        self.set_out(DVec3::ZERO);
    }

    fn note_arrival(&mut self, field: &Field) {
        // The solver leaves a craft at rest with a trace of speed, which a game must not see.
        if !self.supports.is_empty() && self.mass.velocity.length() < TOUCH * self.tolerance.touch {
            self.mass.velocity = DVec3::ZERO;
        }
        let (velocity, pull) = (
            V::Wide::from_3d(self.mass.velocity),
            self.pull(field, 0.0).0,
        );
        self.journey.arrival = Arrival {
            travel: V::Wide::from_3d(self.position),
            velocity: if self.supports.is_empty() {
                self.course.game_velocity(velocity, V::Wide::from_3d(pull))
            } else {
                velocity
            },
            rolling: (self.lever > 0.0).then_some([self.mass.spin, self.rolled]),
            stopped_turning: self.journey.arrival.stopped_turning,
            is_on_plan: self.plan.is_some(),
            burnt: Burnt {
                count: self.burns_over,
                elapsed: self.time - self.burn_began,
            },
            is_standing: self
                .stride
                .is_some_and(|stride| stride.speed <= self.tolerance.touch),
            climb: V::Wide::from_3d(self.stride.map_or(DVec3::ZERO, |stride| stride.climb)),
        };
    }

    /// Ends the member's journey.
    pub fn finish(mut self, field: &Field) -> Journey<V> {
        let until = f64::from(self.journey.until);
        let known = if self.phase == Phase::CutShort {
            self.time
        } else {
            until
        };
        if self.is_active() {
            // Advancing adds the last leg to the list, unless that leg has only just begun.
            let has_just_begun = until <= self.time;
            self.advance_to(until);
            self.note_arrival(field);
            if !has_just_begun {
                return Journey {
                    path: Path::followed(self.legs, [self.start, known]),
                    ..self.journey
                };
            }
            self.set_out(DVec3::ZERO);
        }
        self.legs.push_leg(&self.leg, f64::INFINITY);
        Journey {
            path: Path::followed(self.legs, [self.start, known]),
            ..self.journey
        }
    }
}
