//! The ring and the door, where every body has somewhere to go.

use std::f32::consts::TAU;

use bevy::prelude::*;

/// From the middle of one body to that of the next, at the start.
const SPACING: f32 = 3.6;
/// With more bodies than this, the ring has several rows.
const MOST_IN_A_ROW: usize = 250;
/// From the wall to the nearest bodies.
const APPROACH: f32 = 14.0;
/// Half the thickness of the wall.
pub const WALL_RADIUS: f32 = 1.0;

/// Where the bodies start, and where they go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    /// They are scattered, and fly about.
    #[default]
    Field,
    /// Each crosses to the far side of a ring.
    Ring,
    /// All go through one gap in a wall.
    Door,
}

impl Layout {
    /// In the order of their buttons.
    pub const ALL: [Self; 3] = [Self::Field, Self::Ring, Self::Door];

    /// The name on its button.
    pub fn title(self) -> &'static str {
        match self {
            Self::Field => "Field",
            Self::Ring => "Ring",
            Self::Door => "Door",
        }
    }

    /// A number of bodies that is good to watch.
    pub fn usual_count(self) -> usize {
        match self {
            Self::Field => 1_000,
            Self::Ring => 100,
            Self::Door => 200,
        }
    }

    /// The two ends of the errand of one body among `count`. The field has none.
    pub fn errand(self, index: usize, count: usize) -> Option<[Vec2; 2]> {
        match self {
            Self::Field => None,
            Self::Ring => {
                let (per_row, radius) = ring_rows(count);
                let angle = TAU * (index % per_row) as f32 / per_row as f32;
                let start = Vec2::from_angle(angle) * (radius + SPACING * (index / per_row) as f32);
                Some([start, -start])
            }
            Self::Door => {
                let side = block_side(count);
                let (depth, across) = (
                    (index / side) as f32,
                    (index % side) as f32 - (side - 1) as f32 / 2.0,
                );
                // The first through go furthest, and so stand in nobody's way.
                let [start, end] =
                    [-depth, (side - 1) as f32 - depth].map(|x| Vec2::new(x, across) * SPACING);
                Some([start - Vec2::X * APPROACH, end + Vec2::X * APPROACH])
            }
        }
    }

    /// The top right corner of a box around all the errands. The field has none.
    pub fn corner(self, count: usize) -> Option<Vec2> {
        let around = Vec2::splat(2.0 * SPACING);
        match self {
            Self::Field => None,
            Self::Ring => {
                let (per_row, radius) = ring_rows(count);
                Some(around + radius + SPACING * count.div_ceil(per_row) as f32)
            }
            Self::Door => Some(
                around
                    + Vec2::new(APPROACH, 0.0)
                    + Vec2::new(1.0, 0.7) * SPACING * block_side(count) as f32,
            ),
        }
    }

    /// The ends of the cores of its walls. The door is four bodies wide, or more for a large crowd.
    pub fn walls(self, count: usize) -> Vec<[Vec2; 2]> {
        let Some(corner) = self.corner(count).filter(|_| self == Self::Door) else {
            return Vec::new();
        };
        let post = WALL_RADIUS + (0.3 * block_side(count) as f32).max(4.5);
        [1.0, -1.0]
            .map(|side| [post, corner.y].map(|y| Vec2::Y * y * side))
            .into()
    }

    /// Where to head for a `goal`. Steering finds no way through a maze, so a game gives it waypoints.
    pub fn waypoint(self, position: Vec2, goal: Vec2) -> Vec2 {
        match self == Self::Door && position.x * goal.x < 0.0 {
            true => Vec2::X * SPACING * goal.x.signum(),
            false => goal,
        }
    }
}

/// How many bodies each row has, and the radius of the first.
fn ring_rows(count: usize) -> (usize, f32) {
    let most = MOST_IN_A_ROW.max(8 * block_side(count));
    let per_row = count.div_ceil(count.div_ceil(most).max(1)).max(1);
    (per_row, SPACING * per_row as f32 / TAU)
}

fn block_side(count: usize) -> usize {
    (count as f32).sqrt().ceil().max(1.0) as usize
}
