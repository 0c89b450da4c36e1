//! The component that lists what is going to hit one entity.

use bevy_ecs::{
    entity::{EntityMapper, MapEntities},
    prelude::*,
};
use bevy_math::Vec3;
use bevy_reflect::{prelude::*, serde::ReflectDeserializeWithRegistry};
use collision_predict_core::support::sort::sort_by;

/// Lists what is on course to hit this entity within its own horizon, and makes it the target of
/// [`ThreatStarted`](crate::ThreatStarted) and [`ThreatEnded`](crate::ThreatEnded).
///
/// Put it on a body, or on the entity that has a craft's velocity to cover all of that craft's bodies.
/// On an ancestor of scenery it covers that scenery. Scenery has no horizon of its own, so it sees no threat until you give it a
/// [`LookAhead`](crate::LookAhead).
///
/// ```
/// # use bevy::prelude::*;
/// # use collision_predict::prelude::*;
/// fn spawn_ship(mut commands: Commands) {
///     commands
///         .spawn((BoundingCircle2d::new(10.0), Velocity2d(Vec2::X), Threats::default().with_hold(0.25)))
///         .observe(|start: On<ThreatStarted>| println!("impact in {} s", start.threat.time));
/// }
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[component(map_entities)]
#[reflect(Component, Default, DeserializeWithRegistry)]
#[type_path = "collision_predict::threats"]
pub struct Threats {
    pub(crate) hold: f32,
    pub(crate) list: Vec<Threat>,
    #[reflect(default)]
    pub(crate) ignored_layers: u32,
    #[reflect(ignore, clone)]
    pub(super) is_truncated: bool,
}

collision_predict_core::may_be_endless!(Threats);

impl MapEntities for Threats {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.list.map_entities(mapper);
    }
}

impl Threats {
    /// The given threats, put soonest first, for your own tests.
    pub fn new(threats: impl IntoIterator<Item = Threat>) -> Self {
        let mut list: Vec<_> = threats.into_iter().collect();
        sort_by(&mut list, |one, other| one.time.total_cmp(&other.time));
        Self {
            list,
            ..Self::default()
        }
    }

    /// Lists only the bodies that are members of a layer in this `mask`. The entity's other pairs are still predicted, and still
    /// turn it.
    pub fn from_layers(mask: u32) -> Self {
        Self {
            ignored_layers: !mask,
            ..Self::default()
        }
    }

    /// Delays a [`Cleared`](crate::ThreatEndReason::Cleared) end until the threat has been absent for this many seconds, so
    /// that an alarm does not flicker. Only the event is delayed: the list always shows the latest tick. No end is delayed
    /// while over a million threats have started and not ended. A NaN or negative hold warns once and counts as zero.
    #[must_use]
    pub fn with_hold(self, seconds: f32) -> Self {
        Self {
            hold: seconds,
            ..self
        }
    }

    /// The most urgent threat.
    pub fn soonest(&self) -> Option<&Threat> {
        self.list.first()
    }

    /// This tick's threats, soonest first. Each other body is listed once. If it touches now without closing, and will be hit
    /// later, the threat is that later impact.
    pub fn iter(&self) -> core::slice::Iter<'_, Threat> {
        self.list.iter()
    }

    /// How many bodies are on course to hit.
    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// Whether nothing is on course to hit.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Whether a threat may be missing from the list, because it took too much work to find or to follow. If so, an empty list
    /// does not mean that the entity is safe. While the plugin is unsure of a threat that has started, that threat is not
    /// listed, but it does not end either.
    ///
    /// That happens only on a [truncated](crate::Predictions::is_truncated) tick. It is not serialized.
    pub const fn is_truncated(&self) -> bool {
        self.is_truncated
    }

    /// Empties the list, and keeps capacity for about twice as many threats as it had.
    pub(super) fn clear(&mut self) {
        let room = 2 * self.list.len().max(2);
        self.list.clear();
        self.list.shrink_to(room);
        self.is_truncated = false;
    }

    /// Whether there is nothing to [clear](Self::clear).
    pub(super) fn is_blank(&self) -> bool {
        self.list.is_empty() && !self.is_truncated
    }
}

impl<'a> IntoIterator for &'a Threats {
    type Item = &'a Threat;
    type IntoIter = core::slice::Iter<'a, Threat>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// One body that is on course to hit an entity with [`Threats`].
#[derive(Clone, Copy, Debug, PartialEq, MapEntities, Reflect)]
#[reflect(PartialEq, DeserializeWithRegistry)]
#[non_exhaustive]
#[type_path = "collision_predict::threats"]
pub struct Threat {
    /// The body that is coming.
    #[entities]
    pub other: Entity,
    /// The body that `other` hits first: the entity itself, or a part of its craft.
    #[entities]
    pub own: Entity,
    /// The seconds until the two bodies touch.
    pub time: f32,
    /// The gap from edge to edge at their closest approach. The more negative it is, the more squarely they hit.
    pub clearance: f32,
    /// The speed at which they draw together at contact. Negative when an overlap is parting.
    pub closing_speed: f32,
    /// How many impacts either craft makes first, as in
    /// [`PredictedCollision::contacts_before`](crate::PredictedCollision::contacts_before).
    #[reflect(default)]
    pub contacts_before: u32,
    #[reflect(default)]
    pub(super) point: Vec3,
    #[reflect(default)]
    pub(super) direction: Vec3,
}

collision_predict_core::may_be_endless!(Threat);

impl Threat {
    /// A threat with the given values, for your own tests.
    pub const fn new(
        other: Entity,
        own: Entity,
        time: f32,
        clearance: f32,
        closing_speed: f32,
    ) -> Self {
        Self {
            other,
            own,
            time,
            clearance,
            closing_speed,
            contacts_before: 0,
            point: Vec3::ZERO,
            direction: Vec3::ZERO,
        }
    }

    /// Sets the [`point`](Self::point) and the [`direction`](Self::direction), which [`new`](Self::new) leaves at zero.
    #[must_use]
    pub const fn with_contact(self, point: Vec3, direction: Vec3) -> Self {
        Self {
            point,
            direction,
            ..self
        }
    }

    /// Where the bodies will touch, in world space. In 2D the point is on the [plane](crate::PredictionPlane), at a height of
    /// zero.
    pub const fn point(&self) -> Vec3 {
        self.point
    }

    /// The unit vector from [`own`](Self::own) to [`other`](Self::other) as they touch, in world space.
    pub const fn direction(&self) -> Vec3 {
        self.direction
    }
}
