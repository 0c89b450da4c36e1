//! Finds the impulses that keep touching bodies out of each other, by the sequential impulses of projected Gauss-Seidel.
//!
//! The same solver serves three ends. Given velocities, it resolves impacts. Given the velocities that forces would lead to, it
//! finds the forces of the contacts. Given displacements, it removes overlaps. Vectors have three coordinates in 2D too.

use bevy_math::DVec3;

/// The solver stops when a round changes no velocity by more than this share of the speeds in the problem.
const CONVERGED: f64 = 1e-11;
/// A contact that still closes by less than this share of those speeds counts as resolved.
const RESOLVED: f64 = 1e-5;
/// One contact takes two rounds, and a ball in a valley some tens. A pile would take thousands, and is left unconverged.
const MOST_ROUNDS: usize = 64;

/// A craft that is squeezed out of a wedge at more than this many times the speeds in the problem is being crushed. Such a wedge is
/// narrower than 2°, and the speed grows without bound as its walls become parallel.
const MOST_GAIN: f64 = 32.0;

/// A craft that impulses move.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mass {
    pub velocity: DVec3,
    pub spin: DVec3,
    /// The change of velocity for a unit impulse, along each axis.
    pub inverse_mass: DVec3,
    /// The change of spin for a unit angular impulse, about each axis. Only a ball that rolls has any.
    pub inverse_inertia: DVec3,
}

/// One side of a [`Constraint`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    /// The index of its [`Mass`].
    pub index: usize,
    /// The distance from its centre to the contact.
    pub lever: f64,
    pub yields: Yields,
}

/// Whether one side of a contact is moved by it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Yields {
    Always,
    /// Only if the other side cannot get out of the way. A character pushes a ball, until the ball is against a wall.
    IfItMust,
    Never,
}

/// A contact between a craft and either another craft or an immovable surface.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Constraint {
    pub first: Option<Side>,
    pub second: Option<Side>,
    /// The velocity of the immovable surface, if there is no `second` side.
    pub surface: DVec3,
    /// From the first side to the second. It is zero for a brake, which has only friction.
    pub normal: DVec3,
    /// The direction of the impulse that keeps the sides apart. It is the normal, except for a craft that walks.
    pub push: DVec3,
    /// The least speed at which the sides must part.
    pub parting: f64,
    /// Whether they must part at exactly that speed, even if that takes a pull.
    pub holds: bool,
    /// The relative velocity along the surface that friction works toward.
    pub slip: DVec3,
    /// The impulse of friction is at most this multiple of the normal impulse, plus the `grip`.
    pub friction: f64,
    pub grip: f64,
    /// The normal impulse and the impulse of friction that have been applied so far.
    pub impulse: f64,
    pub rub: DVec3,
}

impl Constraint {
    /// The velocity of the second side relative to the first, at the point of contact.
    #[inline(always)]
    pub fn velocity(&self, masses: &[Mass]) -> DVec3 {
        let at = |side: Side, way: DVec3| {
            let mass = &masses[side.index];
            mass.velocity + mass.spin.cross(way * side.lever)
        };
        self.second
            .map_or(self.surface, |side| at(side, -self.normal))
            - self.first.map_or(DVec3::ZERO, |side| at(side, self.normal))
    }

    /// The part of that velocity that is along the surface.
    #[inline(always)]
    pub fn slipping(&self, masses: &[Mass]) -> DVec3 {
        let velocity = self.velocity(masses);
        velocity - self.normal * velocity.dot(self.normal)
    }

    /// How much faster the sides close than they may.
    #[inline(always)]
    pub fn closing(&self, masses: &[Mass]) -> f64 {
        // A spin moves the point of contact only along the surface.
        let at = |side: Side| masses[side.index].velocity;
        self.parting
            - (self.second.map_or(self.surface, at) - self.first.map_or(DVec3::ZERO, at))
                .dot(self.normal)
    }

    /// The same constraint, with each side's index put through a `map`.
    pub fn reindexed(self, map: impl Fn(usize) -> usize) -> Self {
        let moved = |side: Side| Side {
            index: map(side.index),
            ..side
        };
        Self {
            first: self.first.map(moved),
            second: self.second.map(moved),
            ..self
        }
    }

    /// Whether friction is at its limit.
    pub fn is_slipping(&self) -> bool {
        self.rub.length() >= (1.0 - RESOLVED) * self.most_rub()
    }

    fn most_rub(&self) -> f64 {
        self.friction * self.impulse.abs() + self.grip
    }

    /// Calls `visit` with each side that the contact moves, and with the sign of the impulse on that side.
    #[inline(always)]
    pub fn each_mover(&self, mut visit: impl FnMut(&Side, f64)) {
        if let Some(
            side @ Side {
                yields: Yields::Always,
                ..
            },
        ) = &self.first
        {
            visit(side, -1.0);
        }
        if let Some(
            side @ Side {
                yields: Yields::Always,
                ..
            },
        ) = &self.second
        {
            visit(side, 1.0);
        }
    }

    /// The speed of parting that a unit impulse gives.
    #[inline(always)]
    pub fn inverse_mass(&self, masses: &[Mass]) -> f64 {
        let mut sum = 0.0;
        self.each_mover(|side, _| {
            sum += (masses[side.index].inverse_mass * self.push).dot(self.normal)
        });
        sum
    }

    #[inline(always)]
    fn apply(&self, impulse: DVec3, masses: &mut [Mass]) {
        self.each_mover(|side, sign| {
            let mass = &mut masses[side.index];
            mass.velocity += mass.inverse_mass * impulse * sign;
            mass.spin -= mass.inverse_inertia * (self.normal * side.lever).cross(impulse);
        });
    }

    /// Whether one round solves it exactly: it holds one craft that gives way alike in all directions against an immovable surface.
    fn is_solved_at_once(&self, masses: &[Mass]) -> bool {
        let is_even = |ease: DVec3| ease.x == ease.y && ease.y == ease.z;
        self.second.is_none()
            && self.push == self.normal
            && self.first.is_some_and(|side| {
                let mass = &masses[side.index];
                side.yields == Yields::Always
                    && mass.inverse_mass.x > 0.0
                    && is_even(mass.inverse_mass)
                    && is_even(mass.inverse_inertia)
            })
    }

    /// Corrects the impulses of this one contact. Returns by how much that changed the relative velocity.
    pub fn relax(&mut self, masses: &mut [Mass]) -> f64 {
        self.press(masses, 1.0) + self.resist_slip(masses)
    }

    /// The half of that which is along the normal. A `firmness` below 1 gives only that share of the impulse that is needed.
    #[inline(always)]
    pub fn press(&mut self, masses: &mut [Mass], firmness: f64) -> f64 {
        let inverse_mass = self.inverse_mass(masses);
        if inverse_mass > 0.0 {
            let wanted = firmness * (self.impulse + self.closing(masses) * inverse_mass.recip());
            let more = if self.holds { wanted } else { wanted.max(0.0) } - self.impulse;
            self.apply(self.push * more, masses);
            self.impulse += more;
            return more.abs() * inverse_mass;
        }
        0.0
    }

    /// The half that is friction.
    #[inline(always)]
    pub fn resist_slip(&mut self, masses: &mut [Mass]) -> f64 {
        if self.most_rub() > 0.0 || self.rub != DVec3::ZERO {
            let mut inverse_mass = 0.0;
            self.each_mover(|side, _| {
                let mass = &masses[side.index];
                inverse_mass += mass.inverse_mass.max_element()
                    + mass.inverse_inertia.max_element() * side.lever * side.lever;
            });
            if inverse_mass > 0.0 {
                let wanted = self.rub + (self.slip - self.slipping(masses)) * inverse_mass.recip();
                let more = wanted.clamp_length_max(self.most_rub()) - self.rub;
                self.apply(more, masses);
                self.rub += more;
                return more.abs().max_element() * inverse_mass;
            }
        }
        0.0
    }

    /// Applies its impulses so far once more.
    pub fn repeat(&self, masses: &mut [Mass]) {
        self.apply(self.push * self.impulse + self.rub, masses);
    }
}

/// Applies the impulses that meet all the `constraints`. Whatever happens, no craft is left moving into a surface that stands still.
/// Returns `false` if that leaves a craft being crushed by one that moves.
pub(crate) fn solve(masses: &mut [Mass], constraints: &mut [Constraint]) -> bool {
    if let [only] = constraints
        && only.is_solved_at_once(masses)
    {
        only.relax(masses);
        return true;
    }
    // A ball that rolls has no speed at its contact, so the speeds of the centres count too.
    let speed = |it: &Constraint| it.velocity(masses).abs().max_element() + it.parting.abs();
    let centres = masses.iter().map(|mass| mass.velocity.abs().max_element());
    let speeds = constraints
        .iter()
        .map(speed)
        .chain(centres)
        .fold(0.0, f64::max);
    meet(masses, constraints, speeds)
        && masses
            .iter()
            .all(|mass| mass.velocity.abs().max_element() <= MOST_GAIN * speeds)
}

/// Relaxes the `constraints` in turn until nothing changes, and returns whether they are then met. `speeds` is the scale of the problem.
#[inline]
fn iterate(masses: &mut [Mass], constraints: &mut [Constraint], speeds: f64) -> bool {
    for _ in 0..MOST_ROUNDS {
        if constraints
            .iter_mut()
            .map(|it| it.relax(masses))
            .fold(0.0, f64::max)
            <= CONVERGED * speeds
        {
            break;
        }
    }
    constraints
        .iter()
        .all(|it| it.closing(masses) <= RESOLVED * speeds)
}

/// Meets the `constraints` if it can. Failing that, it leaves out their friction, and then all but the immovable surfaces.
fn meet(masses: &mut [Mass], constraints: &mut [Constraint], speeds: f64) -> bool {
    if iterate(masses, constraints, speeds) {
        return true;
    }
    let relent = |side: Side| Side {
        yields: if side.yields == Yields::Never {
            Yields::Never
        } else {
            Yields::Always
        },
        ..side
    };
    let plain = |it: &Constraint| Constraint {
        first: it.first.map(relent),
        second: it.second.map(relent),
        surface: it.surface,
        normal: it.normal,
        push: it.normal,
        parting: it.parting,
        ..Constraint::default()
    };
    let mut plain: Vec<_> = constraints.iter().map(plain).collect();
    if iterate(masses, &mut plain, speeds) {
        return true;
    }
    plain.retain(|it| it.second.is_none() && it.normal != DVec3::ZERO);
    let mut is_free = true;
    for (index, mass) in masses.iter_mut().enumerate() {
        let walls: Vec<_> = plain
            .iter()
            .filter(|it| it.first.is_some_and(|side| side.index == index))
            .collect();
        let clipped = |walls: &[&Constraint]| clip(mass.velocity, walls, RESOLVED * speeds);
        mass.velocity = clipped(&walls).unwrap_or_else(|| {
            let still: Vec<_> = walls
                .iter()
                .copied()
                .filter(|wall| wall.surface == DVec3::ZERO)
                .collect();
            is_free &= still.len() == walls.len();
            clipped(&still).unwrap_or_default()
        });
    }
    is_free
}

/// The velocity nearest to this one that runs into none of some `walls` by more than `slack`. It slides along one wall, follows the
/// crease between two, or moves with one. Iteration would take thousands of rounds to find that in a narrow wedge.
fn clip(velocity: DVec3, walls: &[&Constraint], slack: f64) -> Option<DVec3> {
    let excess = |wall: &Constraint, velocity: DVec3| {
        (velocity - wall.surface).dot(wall.normal) + wall.parting
    };
    let mut options = vec![velocity];
    for (index, wall) in walls.iter().enumerate() {
        let sliding = velocity - wall.normal * excess(wall, velocity);
        options.extend([sliding, wall.surface]);
        for other in &walls[..index] {
            let across = other.normal.reject_from_normalized(wall.normal);
            options.push(sliding - across * (excess(other, sliding) / across.length_squared()));
        }
    }
    let is_clear = |option: &DVec3| walls.iter().all(|wall| excess(wall, *option) <= slack);
    options.into_iter().filter(is_clear).min_by(|one, other| {
        one.distance_squared(velocity)
            .total_cmp(&other.distance_squared(velocity))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ball(velocity: DVec3) -> Mass {
        Mass {
            velocity,
            inverse_mass: DVec3::ONE,
            ..Mass::default()
        }
    }

    fn wall(normal: DVec3) -> Constraint {
        let first = Some(Side {
            index: 0,
            lever: 1.0,
            yields: Yields::Always,
        });
        Constraint {
            first,
            normal,
            push: normal,
            ..Constraint::default()
        }
    }

    #[test]
    fn a_disc_that_grips_rolls_at_two_thirds_of_its_speed() {
        let mut masses = [Mass {
            inverse_inertia: DVec3::splat(2.0),
            ..ball(DVec3::new(3.0, -10.0, 0.0))
        }];
        assert!(solve(
            &mut masses,
            &mut [Constraint {
                friction: 1.0,
                ..wall(DVec3::NEG_Y)
            }]
        ));
        assert!(
            masses[0].velocity.abs_diff_eq(DVec3::X * 2.0, 1e-9),
            "{masses:?}"
        );
        assert!(
            masses[0].spin.abs_diff_eq(DVec3::Z * -2.0, 1e-9),
            "{masses:?}"
        );
    }

    #[test]
    fn a_narrow_wedge_stops_a_ball_but_lets_it_follow_the_crease() {
        let mut masses = [ball(DVec3::new(5.0, 0.0, 2.0))];
        let mut walls = [1.0, -1.0].map(|side| wall(DVec3::new(0.005, side, 0.0).normalize()));
        assert!(solve(&mut masses, &mut walls));
        assert!(
            masses[0].velocity.abs_diff_eq(DVec3::Z * 2.0, 1e-9),
            "{masses:?}"
        );
    }

    #[test]
    fn a_ball_that_is_crushed_stays_out_of_the_wall_that_stands_still() {
        let mut masses = [ball(DVec3::ZERO)];
        let piston = Constraint {
            surface: DVec3::X,
            ..wall(DVec3::NEG_X)
        };
        assert!(!solve(&mut masses, &mut [wall(DVec3::X), piston]));
        assert!(masses[0].velocity.x <= 1e-5, "{masses:?}");
    }
}
