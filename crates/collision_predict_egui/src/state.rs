//! The resource through which a game controls the inspector.

use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;

/// The state of the inspector. A game may change it at any time.
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Default)]
#[non_exhaustive]
pub struct PredictionInspector {
    /// Whether the window is showing. It is by default.
    pub open: bool,
    /// The body whose values are shown. A click on a body, or on its name in the table, sets it.
    pub picked: Option<Entity>,
    /// How many of the soonest collisions the table holds and sorts: 100 by default.
    pub rows: usize,
}

impl Default for PredictionInspector {
    fn default() -> Self {
        Self {
            open: true,
            picked: None,
            rows: 100,
        }
    }
}

impl PredictionInspector {
    /// Sets [`open`](Self::open).
    #[must_use]
    pub const fn with_open(self, open: bool) -> Self {
        Self { open, ..self }
    }

    /// Sets [`picked`](Self::picked).
    #[must_use]
    pub const fn with_picked(self, picked: Option<Entity>) -> Self {
        Self { picked, ..self }
    }

    /// Sets [`rows`](Self::rows).
    #[must_use]
    pub const fn with_rows(self, rows: usize) -> Self {
        Self { rows, ..self }
    }
}
