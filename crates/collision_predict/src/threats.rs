//! What is going to hit one entity: the component and events that a game uses.

use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;

/// Lists what is on course to hit this entity within its own horizon, and makes it the target of
/// [`ThreatStarted`] and [`ThreatEnded`].
///
/// Put it on a body, or on the entity that has a craft's velocity to cover all of that craft's bodies.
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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
pub struct Threats {
    pub(crate) hold: f32,
    pub(crate) list: Vec<Threat>,
}

impl Threats {
    /// The given threats, put soonest first, for your own tests.
    pub fn new(threats: impl IntoIterator<Item = Threat>) -> Self {
        let mut list: Vec<_> = threats.into_iter().collect();
        list.sort_by(|one, other| one.time.total_cmp(&other.time));
        Self { hold: 0.0, list }
    }

    /// Delays a [`Cleared`](ThreatEndReason::Cleared) end until the threat has been absent for this
    /// many seconds, so that an alarm does not flicker. The list itself is never delayed.
    /// A NaN or negative hold warns once and counts as zero.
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

    /// This tick's threats, soonest first. Each other body is listed once.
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
}

impl<'a> IntoIterator for &'a Threats {
    type Item = &'a Threat;
    type IntoIter = core::slice::Iter<'a, Threat>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// One body that is on course to hit an entity with [`Threats`].
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Threat {
    /// The body that is coming.
    pub other: Entity,
    /// The body that it hits first: the entity itself, or a part of its craft.
    pub own: Entity,
    /// Seconds until they touch.
    pub time: f32,
    /// Edge to edge at their closest approach: the more negative, the more squarely they hit.
    pub clearance: f32,
    /// The speed at which they draw together at contact. Negative when an overlap is parting.
    pub closing_speed: f32,
}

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
        }
    }
}

/// A body has come onto a collision course. Exactly one [`ThreatEnded`] follows.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ThreatStarted {
    /// The entity that has [`Threats`].
    pub entity: Entity,
    /// The body that is coming.
    pub other: Entity,
    /// The threat as first seen.
    pub threat: Threat,
}

impl ThreatStarted {
    /// An event with the given values, for your own tests.
    pub const fn new(entity: Entity, threat: Threat) -> Self {
        Self {
            entity,
            other: threat.other,
            threat,
        }
    }
}

/// A threat is over. If `entity` has been despawned, only global observers see this.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ThreatEnded {
    /// The entity that has, or had, [`Threats`].
    pub entity: Entity,
    /// The body that was coming.
    pub other: Entity,
    /// Why it is over.
    pub reason: ThreatEndReason,
}

impl ThreatEnded {
    /// An event with the given values, for your own tests.
    pub const fn new(entity: Entity, other: Entity, reason: ThreatEndReason) -> Self {
        Self {
            entity,
            other,
            reason,
        }
    }
}

/// Why a threat ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum ThreatEndReason {
    /// They are no longer on a collision course. A truncated tick clears nothing.
    Cleared,
    /// Either side was despawned, was disabled or stopped being a body, or [`Threats`] was removed.
    Gone,
}
