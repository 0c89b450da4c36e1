//! The third stage of an event: gives each member its next leg.
//!
//! During a leg every contact force is constant (`forces.rs`). On a flat surface that is exact, and the leg lasts until the surface
//! ends or until slipping turns into rolling (`limits.rs`). Where a surface curves or accelerates, the leg is a short step
//! (`curves.rs`). `legs.rs` runs those in order.

mod curves;
mod forces;
mod legs;
mod limits;

pub(super) use forces::SlideBuffers;
