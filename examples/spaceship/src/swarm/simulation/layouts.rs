//! The layouts of the swarm. In all but the field, every body has an errand: two places that it travels between.

use std::f32::consts::TAU;

use bevy::prelude::*;

use super::town::Town;

/// The distance between the centres of neighbouring bodies at the start.
const SPACING: f32 = 3.6;
/// With more bodies than this, the ring has several rows.
const MOST_IN_A_ROW: usize = 250;
/// The distance from the door's wall to the nearest bodies at the start.
const APPROACH: f32 = 14.0;
/// Half the thickness of the wall.
pub const WALL_RADIUS: f32 = 1.0;

/// Where the bodies start, and where they go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    /// The bodies are scattered, and fly about with no goal.
    #[default]
    Field,
    /// Each body crosses to the far side of a ring.
    Ring,
    /// All the bodies go through one gap in a wall.
    Door,
    /// All the bodies go through the streets to where the player clicks.
    Town,
}

impl Layout {
    /// Every layout, in the order of the buttons.
    pub const ALL: [Self; 4] = [Self::Field, Self::Ring, Self::Door, Self::Town];

    /// The name on the layout's button.
    pub fn title(self) -> &'static str {
        match self {
            Self::Field => "Field",
            Self::Ring => "Ring",
            Self::Door => "Door",
            Self::Town => "Town",
        }
    }

    /// A number of bodies that is good to watch.
    pub fn usual_count(self) -> usize {
        match self {
            Self::Field => 1_000,
            Self::Ring => 100,
            Self::Door | Self::Town => 200,
        }
    }

    /// The start and the goal of the body with this `index`, among `count` bodies. The field has no errands.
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
                // The first bodies through the door go furthest, so that they do not block those behind them.
                let [start, end] =
                    [-depth, (side - 1) as f32 - depth].map(|x| Vec2::new(x, across) * SPACING);
                Some([start - Vec2::X * APPROACH, end + Vec2::X * APPROACH])
            }
            Self::Town => {
                let side = block_side(count);
                let place = Vec2::new((index % side) as f32, (index / side) as f32)
                    - (side - 1) as f32 / 2.0;
                Some([place * SPACING, town_for(count).first_goal()])
            }
        }
    }

    /// The top right corner of a box around all the errands, or `None` for the field.
    pub fn corner(self, count: usize) -> Option<Vec2> {
        let around = Vec2::splat(2.0 * SPACING);
        match self {
            Self::Field => None,
            Self::Ring => {
                let (per_row, radius) = ring_rows(count);
                Some(around + radius + SPACING * count.div_ceil(per_row) as f32)
            }
            Self::Town => Some(town_for(count).corner()),
            Self::Door => Some(
                around
                    + Vec2::new(APPROACH, 0.0)
                    + Vec2::new(1.0, 0.7) * SPACING * block_side(count) as f32,
            ),
        }
    }

    /// The layout's walls, each as two opposite corners of a rectangle that is then rounded. The door is four bodies wide, or more for a large crowd.
    pub fn walls(self, count: usize) -> Vec<[Vec2; 2]> {
        if self == Self::Town {
            return town_for(count).walls();
        }
        let Some(corner) = self.corner(count).filter(|_| self == Self::Door) else {
            return Vec::new();
        };
        let post = WALL_RADIUS + (0.3 * block_side(count) as f32).max(4.5);
        [1.0, -1.0]
            .map(|side| [post, corner.y].map(|y| Vec2::Y * y * side))
            .into()
    }

    /// The point that a body at `position` heads for on its way to `goal`, while it has no `Steering` to find the door for it.
    pub fn waypoint(self, position: Vec2, goal: Vec2) -> Vec2 {
        match self == Self::Door && position.x * goal.x < 0.0 {
            true => Vec2::X * SPACING * goal.x.signum(),
            false => goal,
        }
    }
}

fn town_for(count: usize) -> Town {
    Town::round(SPACING * block_side(count) as f32)
}

/// How many bodies each row of the ring has, and the radius of the innermost row.
fn ring_rows(count: usize) -> (usize, f32) {
    let most = MOST_IN_A_ROW.max(8 * block_side(count));
    let per_row = count.div_ceil(count.div_ceil(most).max(1)).max(1);
    (per_row, SPACING * per_row as f32 / TAU)
}

/// How many bodies are along one side of the smallest square block that holds `count`.
fn block_side(count: usize) -> usize {
    (count as f32).sqrt().ceil().max(1.0) as usize
}
