//! What has worked a planned path out from a craft's velocity, and can work it out again.

use core::fmt;
use std::sync::Arc;

/// Gives a `Plan` for a starting velocity, which is right for at least so many seconds.
pub struct Planner<V, Plan> {
    pub(super) plan: Arc<dyn Fn(V, f32) -> Plan + Send + Sync>,
    /// What the present plan was made for.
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
