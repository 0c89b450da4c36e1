//! A *velocity obstacle* in 2D: a region of velocities at which one body would hit another.

use bevy_math::{DVec2, Vec2};
use smallvec::SmallVec;

use super::barrier::Barrier;
use super::cone::Cone;
use super::edge::Edge;

/// The velocities that a circle or one piece of a shape blocks. A whole body may need several of these.
#[derive(Clone, Copy)]
pub(crate) enum VelocityObstacle {
    Round(Cone),
    Wall(Barrier),
}

impl VelocityObstacle {
    /// A fingerprint that identifies the velocity obstacle, and breaks ties without using ids.
    pub fn fingerprint(&self) -> [u32; 10] {
        match self {
            Self::Round(cone) => cone.fingerprint(),
            Self::Wall(barrier) => barrier.fingerprint(),
        }
    }

    /// Whether the velocities on the boundary are allowed.
    pub fn is_open(&self) -> bool {
        match self {
            Self::Round(cone) => cone.is_open(),
            Self::Wall(barrier) => barrier.is_open,
        }
    }

    /// Whether the two bodies are within the margin already, so that the velocity obstacle is a half-plane.
    pub fn is_half_plane(&self) -> bool {
        match self {
            Self::Round(cone) => cone.is_half_plane(),
            Self::Wall(barrier) => barrier.is_half_plane(),
        }
    }

    /// The other body's velocity, at which the two would keep their distance.
    pub fn tip(&self) -> DVec2 {
        match self {
            Self::Round(cone) => cone.tip(),
            Self::Wall(barrier) => barrier.tip,
        }
    }

    /// Whether `velocity` would collide. Moving out of an overlap does not count.
    #[inline]
    pub fn blocks(&self, velocity: Vec2) -> bool {
        match self {
            Self::Round(cone) => cone.blocks(velocity),
            Self::Wall(barrier) => barrier.blocks(velocity.as_dvec2()),
        }
    }

    /// Like [`blocks`](Self::blocks), but for an `f64` velocity, and not exact on the boundary.
    pub fn blocks_roughly(&self, velocity: DVec2) -> bool {
        match self {
            Self::Round(cone) => cone.blocks_roughly(velocity),
            Self::Wall(barrier) => barrier.blocks(velocity),
        }
    }

    /// Lines and circles that together contain the whole boundary.
    pub fn edges(&self) -> SmallVec<[Edge; 6]> {
        match self {
            Self::Round(cone) => cone.edges().collect(),
            Self::Wall(barrier) => barrier.edges(),
        }
    }
}
