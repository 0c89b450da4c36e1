//! Keeps the function that worked out a plan from a craft's velocity, so that the plan can be worked out again.

use core::fmt;
use std::sync::Arc;

/// A function that makes a `Plan` from a starting velocity and from the seconds for which that plan must be right.
pub struct Planner<V, Plan> {
    pub(super) plan: Arc<dyn Fn(V, f32) -> Plan + Send + Sync>,
    /// The two arguments with which the present plan was made.
    pub(super) velocity: V,
    pub(super) seconds: f32,
}

impl<V: Copy, Plan> Clone for Planner<V, Plan> {
    fn clone(&self) -> Self {
        Self {
            plan: self.plan.clone(),
            ..*self
        }
    }
}

impl<V, Plan> PartialEq for Planner<V, Plan> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.plan, &other.plan)
    }
}

impl<V, Plan> fmt::Debug for Planner<V, Plan> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Planner")
    }
}

// A planner has no state that a panic could leave half changed.
impl<V, Plan> core::panic::UnwindSafe for Planner<V, Plan> {}
impl<V, Plan> core::panic::RefUnwindSafe for Planner<V, Plan> {}
