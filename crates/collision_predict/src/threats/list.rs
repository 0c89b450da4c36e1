//! The component that lists what is going to hit one entity.

use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;

/// Lists what is on course to hit this entity within its own horizon, and makes it the target of
/// [`ThreatStarted`](crate::ThreatStarted) and [`ThreatEnded`](crate::ThreatEnded).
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
#[type_path = "collision_predict::threats"]
pub struct Threats {
    pub(super) hold: f32,
    pub(super) list: Vec<Threat>,
}

impl Threats {
    /// The given threats, put soonest first, for your own tests.
    pub fn new(threats: impl IntoIterator<Item = Threat>) -> Self {
        let mut list: Vec<_> = threats.into_iter().collect();
        list.sort_by(|one, other| one.time.total_cmp(&other.time));
        Self { hold: 0.0, list }
    }

    /// Delays a [`Cleared`](crate::ThreatEndReason::Cleared) end until the threat has been absent for this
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
#[type_path = "collision_predict::threats"]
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
