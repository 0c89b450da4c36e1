//! The town layout: houses, yards and long walls round a square, in which the bodies muster.

use bevy::prelude::*;

/// The town has this many plots to each side of the middle one, along x and along y.
const PLOTS: IVec2 = IVec2::new(4, 3);
/// The side of a plot, unless the bodies need a larger square.
const LEAST_PLOT: f32 = 23.0;
/// The square takes up this many plots along each side.
const SQUARE_PLOTS: f32 = 3.0;
/// The share of a plot's side that is built on. The rest is street.
const BUILT: f32 = 0.56;
/// The plot of the yard that has no gate, and that in which the bodies are first sent.
const SHUT_YARD: IVec2 = IVec2::new(-3, 2);
const FIRST_GOAL: IVec2 = IVec2::new(3, -2);

/// A town whose square holds a block of bodies.
#[derive(Clone, Copy)]
pub struct Town {
    plot: f32,
}

impl Town {
    /// The town round a block of bodies that has this `side`.
    pub fn round(side: f32) -> Self {
        Self {
            plot: LEAST_PLOT.max(side / (SQUARE_PLOTS - 0.3)),
        }
    }

    /// Its top right corner.
    pub fn corner(self) -> Vec2 {
        (PLOTS.as_vec2() + 0.7) * self.plot
    }

    /// Where the bodies go until the player sends them elsewhere.
    pub fn first_goal(self) -> Vec2 {
        FIRST_GOAL.as_vec2() * self.plot
    }

    /// Its walls, each as two opposite corners of a rectangle. A long wall runs round them all.
    pub fn walls(self) -> Vec<[Vec2; 2]> {
        let (mut random, mut walls) = (
            fastrand::Rng::with_seed(4),
            sides(Vec2::ZERO, self.corner()).to_vec(),
        );
        let plots =
            (-PLOTS.y..=PLOTS.y).flat_map(|y| (-PLOTS.x..=PLOTS.x).map(move |x| IVec2::new(x, y)));
        for plot in plots.filter(|plot| plot.abs().max_element() > 1 && *plot != FIRST_GOAL) {
            let (centre, half) = (
                plot.as_vec2() * self.plot,
                Vec2::splat(BUILT * self.plot / 2.0),
            );
            let yard = sides(centre, half);
            match random.u8(..4) {
                _ if plot == SHUT_YARD => walls.extend(yard),
                0 => {
                    let gate = random.usize(..4);
                    walls.extend((1..4).map(|side| yard[(gate + side) % 4]));
                }
                // A long wall closes the streets on both sides of its plot.
                1 => {
                    let way = random.choice(Vec2::AXES).unwrap_or_default() * (self.plot - half.x);
                    walls.push(
                        [centre - way, centre + way]
                            .map(|end| end.clamp(-self.corner(), self.corner())),
                    );
                }
                _ => {
                    let half = half * Vec2::new(0.5 + 0.5 * random.f32(), 0.5 + 0.5 * random.f32());
                    walls.push([centre - half, centre + half]);
                }
            }
        }
        walls
    }
}

/// The four sides of a rectangle.
fn sides(centre: Vec2, half: Vec2) -> [[Vec2; 2]; 4] {
    let corners = [half, half.with_x(-half.x), -half, half.with_y(-half.y)];
    [0, 1, 2, 3].map(|side| [side, (side + 1) % 4].map(|corner| centre + corners[corner]))
}
