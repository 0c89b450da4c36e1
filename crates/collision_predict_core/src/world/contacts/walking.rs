//! The rules for a craft that walks: what is ground, how its speed carries over from one slope to the next, and where it falls off.
//!
//! A physics engine's character is driven sideways by its game. So it keeps its horizontal speed in place of its speed along the
//! ground, and it flies off a crest.

use bevy_math::DVec3;

use super::island::{Cast, Island, Touch};
use super::member::{Member, Phase, Stride};
use crate::geometry::{PredictionVector, WideVector};
use crate::motion::{Field, Path};
use crate::shape::Figure;
use crate::solve::{CutShort, Meeting, Party, Tolerance};

/// The ground is felt for this share of the craft's thickness beyond an edge.
const FEELER: f64 = 0.05;
/// A slope that is within this many radians of the steepest can still be walked on, despite rounding.
const LEEWAY: f64 = 1e-4;
/// A craft that leaves the ground at less than this slope has not jumped. On a sharp edge, rounding tilts the ground by a fifth
/// of that.
const FLATTEST_JUMP: f64 = 0.1;

/// A member that stands on some ground at an event.
pub(super) struct Walker {
    /// Its place in the island.
    place: usize,
    up: DVec3,
    stride: Stride,
    /// Its velocity before it meets any wall.
    velocity: DVec3,
}

impl<V: PredictionVector> Member<'_, V> {
    /// The direction that is up, if the member walks and something pulls it down.
    fn up(&self, field: &Field) -> Option<DVec3> {
        self.response
            .max_slope
            .filter(|_| self.is_active() && self.plan.is_none())?;
        (-self.pull(field, 0.0).0).try_normalize()
    }

    fn max_slope(&self) -> f64 {
        (f64::from(self.response.max_slope.unwrap_or(0.0)) + LEEWAY)
            .min(core::f64::consts::FRAC_PI_2 - LEEWAY)
    }

    /// Whether it can stand on a surface that is in the direction `normal` from it.
    pub fn can_stand_on(&self, normal: DVec3, field: &Field) -> bool {
        self.up(field)
            .is_some_and(|up| -normal.dot(up) >= libm::cos(self.max_slope()))
    }

    /// Whether it keeps to the ground over a crest.
    pub fn hugs_ground(&self) -> bool {
        self.response.rigid_body.is_none()
    }

    /// The share of its speed that its drag and its brake leave it after walking at this `speed` for some `seconds`.
    pub fn share_left(&self, speed: f64, seconds: f64) -> f64 {
        let drag = if self.hugs_ground() {
            self.forces.drag
        } else {
            0.0
        };
        (libm::exp(-drag * seconds) - f64::from(self.response.deceleration) * seconds / speed)
            .max(0.0)
    }
}

/// The velocity with this horizontal part that lies along the highest of some `grounds`, which are normals toward them.
fn along_ground(level: DVec3, up: DVec3, grounds: impl Iterator<Item = DVec3>) -> DVec3 {
    level
        + up * grounds
            .map(|normal| -level.dot(normal) / up.dot(normal))
            .reduce(f64::max)
            .unwrap_or(0.0)
}

impl<'a, V: PredictionVector> Island<'a, V> {
    /// The touches that a `member` walks on, each with the normal toward it.
    fn grounds(&self, member: usize) -> impl Iterator<Item = (&Touch, DVec3)> {
        let is_own = move |touch: &&Touch| {
            touch
                .walker
                .is_some_and(|side| [Some(touch.members.0), touch.members.1][side] == Some(member))
        };
        self.touches
            .iter()
            .filter(is_own)
            .filter_map(move |touch| Some((touch, touch.normal_from(member)?)))
    }

    /// The velocity of the other side of a `touch`, as the `member` on one side sees it.
    pub(super) fn ground_velocity(&self, touch: &Touch, member: usize) -> DVec3 {
        let other = if touch.members.0 == member {
            touch.constraint.second
        } else {
            touch.constraint.first
        };
        other.map_or(touch.constraint.surface, |side| {
            self.masses[side.index].velocity
        })
    }

    /// Decides which touches are ground, and sets each member that stands on any walking along it. A steeper surface then pushes that
    /// member only sideways, so that it does not climb. Returns those members.
    pub fn begin_strides(&mut self, cast: &Cast<'a, V>, elapsed: &[f64]) -> Vec<Walker> {
        let mut walkers = Vec::new();
        for (place, &elapsed) in elapsed.iter().enumerate() {
            let (index, velocity) = (self.members[place], self.masses[place].velocity);
            let member = &cast.members[index];
            let Some(up) = member
                .up(&cast.field)
                .filter(|_| member.driving.is_none_or(|it| !it.is_straining))
            else {
                continue;
            };
            for touch in &mut self.touches {
                if !touch
                    .normal_from(index)
                    .is_some_and(|normal| member.can_stand_on(normal, &cast.field))
                {
                    continue;
                }
                let (side, parting) = (
                    usize::from(touch.members.0 != index),
                    -touch.constraint.closing(&self.masses),
                );
                let rising = touch.constraint.velocity(&self.masses).dot(up)
                    * if side == 0 { -1.0 } else { 1.0 };
                let is_held = member.hugs_ground()
                    && (member.stride.is_some()
                        || (member.phase == Phase::Starting
                            && (rising.min(velocity.dot(up)) <= touch.rest_speed
                                || parting
                                    <= FLATTEST_JUMP
                                        * touch.constraint.slipping(&self.masses).length())));
                // An engine throws even a character back off a surface that is springy.
                let rebounds = member.engine.is_some_and(|engine| {
                    touch.restitution > 0.0
                        && -parting > touch.rest_speed.max(engine.least_rebound.into())
                        && member.response.bounces.is_some()
                });
                if (parting <= touch.rest_speed || is_held) && !rebounds {
                    (touch.walker, touch.restitution) = (Some(side), 0.0);
                    touch.constraint.push = up * touch.constraint.normal.dot(up).signum();
                }
            }
            let is_grounded = self.grounds(index).next().is_some();
            for touch in self
                .touches
                .iter_mut()
                .filter(|touch| touch.walker.is_none() && touch.normal_from(index).is_some())
            {
                let (normal, velocity) = (
                    touch.constraint.normal,
                    touch.constraint.velocity(&self.masses),
                );
                let level = normal.reject_from_normalized(up);
                // In the air too, a character that heads into a steep slope must not turn its speed into height.
                let is_heading_in = touch
                    .normal_from(index)
                    .is_some_and(|normal| normal.dot(up) < 0.0)
                    && velocity.dot(level) < -touch.rest_speed;
                if (is_grounded || is_heading_in) && level.length() > 0.1 {
                    touch.constraint.push = level.normalize();
                }
            }
            let Some((ground, _)) = self.grounds(index).next() else {
                self.masses[place].velocity =
                    member.driving.map_or(velocity, |it| it.restored(velocity));
                continue;
            };
            let surface = self.ground_velocity(ground, index);
            let stride = match member.stride {
                _ if let Some(driving) = &member.driving => {
                    let friction = member.response.bounces.map_or(0.0, |_| ground.friction);
                    driving.stride(surface, friction * member.forces.acceleration.length())
                }
                Some(stride) => Stride {
                    speed: stride.speed * member.share_left(stride.speed, elapsed),
                    ..stride
                },
                // A craft that has no sideways velocity at all is standing still, on whatever it lands on.
                None if velocity.reject_from_normalized(up) == DVec3::ZERO => Stride::default(),
                None => {
                    let relative = velocity - surface;
                    let leeway = if member.phase == Phase::Starting {
                        FLATTEST_JUMP * relative.length()
                    } else {
                        0.0
                    };
                    let is_along = member.hugs_ground()
                        && self.grounds(index).any(|(touch, normal)| {
                            relative.dot(normal).abs() <= touch.rest_speed + leeway
                        });
                    Stride {
                        velocity: relative,
                        speed: if is_along {
                            relative
                        } else {
                            relative.reject_from_normalized(up)
                        }
                        .length(),
                        climb: DVec3::ZERO,
                    }
                }
            };
            self.masses[place].velocity = surface + self.paced(member, index, up, stride);
            walkers.push(Walker {
                place,
                up,
                stride,
                velocity: self.masses[place].velocity,
            });
        }
        walkers
    }

    /// The velocity along the ground that has the heading and the speed of a `stride`.
    fn paced(&self, member: &Member<V>, index: usize, up: DVec3, stride: Stride) -> DVec3 {
        let heading = stride
            .velocity
            .reject_from_normalized(up)
            .normalize_or_zero();
        let way = along_ground(heading, up, self.grounds(index).map(|(_, normal)| normal));
        (if member.hugs_ground() {
            way.normalize_or_zero()
        } else {
            way
        }) * stride.speed
    }

    /// Puts the `walkers` back along their ground, with as much of their speed as the walls have left them.
    pub fn end_strides(&mut self, cast: &mut Cast<'a, V>, walkers: &[Walker]) {
        self.members
            .iter()
            .for_each(|&index| cast.members[index].stride = None);
        for &Walker {
            place,
            up,
            stride,
            velocity,
        } in walkers
        {
            let index = self.members[place];
            let Some((ground, _)) = self.grounds(index).next() else {
                continue;
            };
            let surface = self.ground_velocity(ground, index);
            let [old, new] = [velocity, self.masses[place].velocity]
                .map(|velocity| (velocity - surface).reject_from_normalized(up));
            let speed = if old.length() > 0.0 && stride.speed > 0.0 {
                stride.speed * (new.length() / old.length())
            } else {
                new.length()
            };
            let stride = Stride {
                velocity: new,
                speed,
                ..stride
            };
            let walk = self.paced(&cast.members[index], index, up, stride);
            self.masses[place].velocity = surface + walk;
            if let Some(driving) = &mut cast.members[index].driving {
                driving.expected = driving.level(velocity);
            }
            cast.members[index].stride = Some(Stride {
                climb: self.masses[place].velocity.project_onto_normalized(up),
                ..stride
            });
        }
        self.touches
            .iter_mut()
            .for_each(|touch| touch.constraint.push = touch.constraint.normal);
    }

    /// Whether there is ground to walk on just beyond the edge at which the normal of a touch is about to turn to `next`.
    pub fn ground_goes_on(
        &self,
        cast: &Cast<'a, V>,
        index: usize,
        next: DVec3,
    ) -> Result<bool, CutShort> {
        let touch = &self.touches[index];
        let member = &cast.members[touch.members.0];
        let Some(up) = member.up(&cast.field).filter(|_| touch.walker == Some(0)) else {
            return Ok(false);
        };
        let Some(across) = (touch.constraint.normal - next)
            .reject_from_normalized(up)
            .try_normalize()
        else {
            return Ok(true);
        };
        let (length, still) = (
            (FEELER * member.thickness).max(16.0 * member.tolerance.touch),
            Path::straight(V::Wide::default()),
        );
        let edge =
            touch.point + touch.constraint.normal * (self.facets[touch.facet].near.gap / 2.0);
        let feeler = Party {
            figure: Figure::new(None, 0.0),
            centre: V::Wide::from_3d(edge + across * length),
            path: &still,
            turn: None,
            nearby: None,
        };
        let (range, exact, mut is_found) = (
            length * libm::sin(member.max_slope()),
            Tolerance {
                touch: 0.0,
                seam: 0.0,
            },
            false,
        );
        for facet in self.facets.iter().filter(|facet| facet.touch == index) {
            cast.with_party(facet.other, |ground| {
                Meeting::with([feeler, ground], [self.time; 2], &member.work, |meeting| {
                    meeting.each_touch(range, exact, &mut |_, _| is_found = true)
                })
            })?;
        }
        Ok(is_found)
    }
}
