//! A craft that does not exist, for asking questions.

use std::sync::Arc;

use bevy_math::DAffine3;

use super::error::{Answer, ForecastArgument};
use crate::geometry::{Body, PredictionVector, is_length};
use crate::index::Filter;
use crate::motion::{Course, Response, Schedule, Spin};
use crate::shape::{Placed, Shape};
use crate::support::id::Id;
use crate::world::store::{BodyRecord, BodyStore, Rules};

/// A craft that does not exist. The plugin's `Probe` sets these fields, and its docs say more.
#[derive(Clone, Debug)]
pub struct Probe<V: PredictionVector> {
    /// How its origin moves.
    pub course: Course<V>,
    /// Its bodies. There is at least one.
    pub parts: Vec<Part<V>>,
    /// How much its bodies are widened.
    pub margin: f32,
    /// After how many seconds it appears.
    pub start: f32,
    /// The crafts and the scenery that it passes through.
    pub ignored: Vec<Id>,
    /// The craft, or the scenery, that the probe is a copy of.
    pub(super) original: Option<Id>,
    /// Whether the course has the integration step of the original. If not, the probe uses the usual step.
    pub(super) has_own_step: bool,
    /// How many impacts may turn it, if that is not as the settings say.
    pub(super) max_contacts: Option<usize>,
}

/// One body of a probe.
#[derive(Clone, Debug)]
pub struct Part<V: PredictionVector> {
    /// The body's record, whose velocity is not used.
    pub record: BodyRecord<V>,
    pub(super) shape: Option<Placed>,
    /// How its centre goes round the probe's origin, and how its shape turns about that centre.
    pub(super) spin: Spin,
    pub(super) turn: Spin,
    pub(super) rules: Rules,
    /// From the probe's origin to its centre, if the probe is precise.
    pub(super) arm: V,
}

impl<V: PredictionVector> Probe<V> {
    /// A probe of one ball that flies straight. It is on no layer yet.
    pub fn new(ball: Body<V>, horizon: f32) -> Self {
        let filter = Filter {
            craft: Filter::NO_CRAFT,
            ..Filter::default()
        };
        let part = Part {
            record: BodyRecord {
                ball,
                horizon,
                filter,
                ..BodyRecord::default()
            },
            shape: None,
            spin: Spin::default(),
            turn: Spin::default(),
            rules: Rules::default(),
            arm: V::default(),
        };
        Self::of_parts(
            Course::straight(Id::NONE, ball.position, ball.velocity),
            vec![part],
            None,
        )
    }

    pub(super) fn of_parts(course: Course<V>, parts: Vec<Part<V>>, original: Option<Id>) -> Self {
        Self {
            has_own_step: course.has_forces(true),
            course,
            parts,
            margin: 0.0,
            start: 0.0,
            ignored: Vec::new(),
            max_contacts: None,
            original,
        }
    }

    /// Makes the probe a single body that has this `shape` about the probe's origin, and does not spin.
    pub fn set_shape(&mut self, shape: &Shape) {
        // The shape of a precise probe is placed about zero, where it is not rounded.
        let (origin, rest) = match self.course.precise {
            Some(_) => (V::default(), self.course.origin),
            None => (self.course.origin, V::default()),
        };
        let pose = DAffine3::from_translation(origin.to_world().as_dvec3());
        let (position, radius) = match shape.fault() {
            Some(_) => (origin, 0.0),
            None => Placed::ball(shape, &pose, 1.0),
        };
        self.parts.truncate(1);
        let part = &mut self.parts[0];
        (part.record.ball.position, part.record.ball.radius, part.arm) =
            (position + rest, radius, position - origin);
        (part.spin, part.turn) = Default::default();
        part.shape = Some(Placed::new(
            shape,
            &pose,
            1.0,
            position.to_world().as_dvec3(),
        ));
    }

    /// Changes what the probe does at a contact.
    pub fn edit_response(&mut self, edit: impl FnOnce(&mut Response)) {
        let mut response = self.course.response.as_deref().copied().unwrap_or_default();
        edit(&mut response);
        self.course.response = (response != Response::default()).then(|| Arc::new(response));
    }

    /// The same probe, setting out at another `velocity`. It keeps its spins and its forces, but drops any plan of the game's.
    pub(crate) fn redirected(mut self, velocity: V) -> Self {
        self.course = self.course.redirected(velocity);
        self
    }

    /// Whether the probe passes through the real body with this `id`, which is ignored or belongs to the probe's original.
    pub(super) fn passes_through(&self, bodies: &BodyStore<V>, id: Id) -> bool {
        let ignored = self
            .ignored
            .iter()
            .map(|&ignored| bodies.crafts.craft_of(ignored));
        ignored
            .chain(self.original)
            .any(|host| bodies.crafts.stands_for(host, id))
    }

    /// Validates the probe, and returns its course with the integration step that it will fly by.
    pub(super) fn checked_course(&self, bodies: &BodyStore<V>) -> Answer<Course<V>> {
        use ForecastArgument as Argument;

        let mut course = self.course.clone();
        if !self.has_own_step {
            course.step = bodies.step_for(&course);
        }
        Argument::Position.require(course.origin.all_finite())?;
        Argument::Velocity.require(course.velocity.all_finite())?;
        Argument::Acceleration.require(course.acceleration.all_finite())?;
        let fault = course.response.as_deref().and_then(Response::fault);
        match fault.map(|(name, _)| name) {
            Some("Deceleration") => Argument::Deceleration,
            Some("max_slope") => Argument::Walks,
            _ => Argument::Bounces,
        }
        .require(fault.is_none())?;
        Argument::Burns.require(course.burns.as_deref().and_then(Schedule::fault).is_none())?;
        Argument::Drag.require(course.redirected(course.velocity).is_valid())?;
        Argument::Path.require(course.is_valid())?;
        Argument::Margin.require(is_length(self.margin))?;
        Argument::Start.require(is_length(self.start))?;
        for part in &self.parts {
            Argument::Shape.require(!part.shape.as_ref().is_some_and(Placed::has_fault))?;
            Argument::Position.require(part.record.ball.position.all_finite())?;
            Argument::Radius.require(is_length(part.record.ball.radius))?;
            Argument::Horizon.require(part.record.horizon >= 0.0)?;
        }
        Ok(course)
    }

    /// The velocity of the probe's origin now. If there is a planned path, that path decides it.
    pub(crate) fn present_velocity(&self) -> V {
        match self.course.plan {
            Some(_) => V::narrow(self.course.path(0.0).state(0.0).velocity),
            None => self.course.velocity,
        }
    }

    /// The longest of its bodies' horizons.
    pub(super) fn horizon(&self) -> f32 {
        self.parts
            .iter()
            .map(|part| part.record.horizon)
            .fold(0.0, f32::max)
    }
}
