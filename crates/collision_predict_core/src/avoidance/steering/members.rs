//! Reads one craft's request and its bodies, and checks them.

use crate::support::id::Id;

use super::agent::{Agent, Aim, Orders};
use super::forces::is_overpowered;
use super::request::{Request, Wanted};
use crate::geometry::{PredictionVector, WideVector};
use crate::index::Filter;
use crate::motion::Course;
use crate::world::search::Scene;
use crate::world::store::BodyView;

/// A craft is at its goal within the sum of these shares of its largest coordinate, for rounding, and of its radius.
const AT_GOAL: [f64; 2] = [2.0 * f32::EPSILON as f64, 1e-6];
/// A precise craft steers on the ground only where one step of an `f64` is below this share of its radius. The ground is sought about that far
/// to each side of a wall. For a radius of half a metre, that is twice as far as Neptune.
const COARSEST: f64 = 0.004;
/// Priorities are clamped to this range, so that the ratio of any two is finite.
const PRIORITIES: [f32; 2] = [1e-15, 1e15];
/// A craft that insists has its priority multiplied by this, which outweighs the haste of any neighbour.
const INSISTENCE: f32 = 100.0;

/// How a steering craft is found in the scene, and which bodies it pairs with.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub id: Id,
    /// The slot of one of its bodies. They all have the same `Ignores` and `ExpiresIn`.
    pub slot: u32,
    /// The union of its bodies' filters.
    pub filter: Filter,
    pub priority: f32,
    /// Whether it has `Ignores` or `ExpiresIn`.
    pub ignores_or_expires: bool,
    /// Whether its limits set a horizon, which then applies whatever the other body's horizon is.
    pub has_own_horizon: bool,
    /// Whether its forces are more than it can cancel.
    pub is_overpowered: bool,
    /// How near to its goal it counts as there, if the game has said.
    pub arrival_radius: Option<f32>,
    /// Whether it stands and holds its ground.
    pub is_holding: bool,
    /// Whether its position is precise.
    pub is_precise: bool,
    /// The heights of its feet and its head, if it is on the ground.
    pub heights: [f64; 2],
}

impl Member {
    /// The heights of a craft that is not on the ground.
    pub const ANY_HEIGHT: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

    /// Whether the layers of two crafts let them pair, and neither is above the other.
    pub fn may_touch(&self, other: &Self) -> bool {
        self.filter.admits(other.filter)
            && self.heights[0] < other.heights[1]
            && other.heights[0] < self.heights[1]
    }

    /// Has its neighbours do most of the giving way.
    pub fn insist(&mut self) {
        self.priority = (self.priority * INSISTENCE).min(PRIORITIES[1]);
    }

    /// Has it hold its ground. Its neighbours then do all the giving way.
    pub fn hold(&mut self) {
        (self.is_holding, self.priority) = (true, PRIORITIES[1]);
    }

    /// How many seconds ahead the craft, which has this `horizon`, looks at an `other` body that does not steer.
    pub fn horizon_with<V: PredictionVector>(&self, horizon: f64, other: BodyView<V>) -> f32 {
        let theirs = if self.has_own_horizon {
            0.0
        } else {
            other.store.settings.on_curves(other.horizon)
        };
        theirs.max(horizon as f32)
    }
}

/// A craft that can steer.
pub(super) type Craft<W> = (Member, Agent<W>);

/// Why a craft holds its course.
pub enum Unfit {
    /// It has no valid body, or no velocity.
    NoBody,
    /// An input is invalid. This holds its name, and a description for the warning.
    Bad(&'static str, String),
}

/// The origin of the craft of `id`, as well as that is known. `body` is any of its bodies.
#[inline]
pub(super) fn origin_of<V: PredictionVector>(id: Id, body: BodyView<V>) -> V::Wide {
    match body.course().and_then(|course| course.precise.as_deref()) {
        Some(precise) => precise.position,
        None => body
            .store
            .origin_of(id)
            .unwrap_or(body.ball.position)
            .widen(),
    }
}

/// Checks the `request` of the craft of `id`, and bounds all its bodies by one ball.
#[inline]
pub(super) fn read<V: PredictionVector>(
    id: Id,
    request: Request<V>,
    scene: &Scene<V>,
    tick: f64,
) -> Result<(Member, Orders<V::Wide>), Unfit> {
    let Request {
        limits,
        priority,
        wanted,
        velocity,
        arrival_radius,
        ..
    } = request;
    let bad = |name: &'static str, value: &dyn core::fmt::Debug| {
        Unfit::Bad(
            name,
            format!(
                "{} {name} of {value:?}",
                if name.starts_with('a') { "an" } else { "a" }
            ),
        )
    };
    if let Some((name, value)) = limits
        .fault()
        .map(|(argument, value)| (argument.fault()[0], value))
        .or((priority < 0.0 || priority.is_nan()).then_some(("priority", priority)))
        .or(arrival_radius
            .filter(|radius| *radius < 0.0 || radius.is_nan())
            .map(|radius| ("arrival radius", radius)))
        .or(request
            .up
            .filter(|up| !up.is_normalized())
            .map(|up| ("length of up", up.length())))
    {
        return Err(bad(name, &value));
    }
    let bodies = &scene.bodies;
    let mut parts = bodies.covered_by(id);
    let first = parts.next().ok_or(Unfit::NoBody)?;
    if first.course().is_some_and(Course::has_games_plan) {
        return Err(Unfit::Bad(
            "plan",
            "a PlannedPath, which takes the place of its velocity".into(),
        ));
    }
    let precise = first.course().and_then(|course| course.precise.as_deref());
    let origin = origin_of(id, first);
    let reach = |body: BodyView<V>| (body.centre() - origin).length() + f64::from(body.ball.radius);
    let (mut position, mut radius) = (first.centre(), f64::from(first.ball.radius));
    let (mut filter, mut horizon, mut whole) = (first.filter, first.horizon, reach(first));
    let mut is_about_origin = first.is_bent();
    for part in parts {
        (filter.memberships, filter.filters) = (
            filter.memberships | part.filter.memberships,
            filter.filters | part.filter.filters,
        );
        (horizon, whole, is_about_origin) =
            (horizon.max(part.horizon), whole.max(reach(part)), true);
    }
    if is_about_origin {
        (position, radius) = (origin, whole);
    }
    if radius >= f32::MAX.into() {
        return Err(Unfit::Bad("shape", "a shape that has no end".into()));
    }
    if radius == 0.0 && request.up.is_some() {
        return Err(Unfit::Bad(
            "shape",
            "a radius of zero, which cannot stand on the ground".into(),
        ));
    }
    if precise.is_some()
        && request.up.is_some()
        && f64::EPSILON * origin.largest() > COARSEST * radius
    {
        return Err(Unfit::Bad(
            "position",
            "a precise position too far from the PredictionOrigin to steer on the ground".into(),
        ));
    }
    let aim = match wanted {
        Wanted::Velocity(preferred) if !preferred.all_finite() => {
            return Err(bad("preferred velocity", &preferred));
        }
        Wanted::Goal(goal) if !goal.all_finite() => return Err(bad("goal", &goal)),
        Wanted::Velocity(preferred) => Aim::Velocity(preferred.widen()),
        Wanted::Goal(goal) => {
            let way = goal.widen() - origin;
            let way = way - bodies.wrap.lap(way);
            let rounding = if precise.is_some() {
                2.0 * f64::EPSILON
            } else {
                AT_GOAL[0]
            };
            let is_there = way.largest() <= rounding * origin.largest() + AT_GOAL[1] * radius;
            Aim::Offset(if is_there { V::Wide::default() } else { way })
        }
    };
    let rules = first.rules();
    let member = Member {
        id,
        slot: bodies.slot(first.id).ok_or(Unfit::NoBody)? as u32,
        filter,
        priority: priority.clamp(PRIORITIES[0], PRIORITIES[1]),
        ignores_or_expires: rules.ignores.is_some() || rules.expires_in.is_some(),
        is_overpowered: is_overpowered(first, limits.max_change.into(), tick),
        has_own_horizon: limits.horizon.is_some(),
        arrival_radius,
        is_holding: false,
        is_precise: precise.is_some(),
        heights: Member::ANY_HEIGHT,
    };
    let orders = Orders {
        position,
        radius,
        limits: limits.envelope(precise.map_or(velocity, |it| V::narrow(it.velocity))),
        aim,
        margin: limits.margin.into(),
        horizon: bodies
            .settings
            .on_curves(limits.horizon.unwrap_or(horizon))
            .into(),
    };
    Ok((member, orders))
}
