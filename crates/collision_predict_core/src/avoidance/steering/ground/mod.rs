//! Steers crafts that keep to the ground in 3D, as a group in the plane across their up.
//!
//! Ground is any surface of a wall that is gentle enough to stand on, and that has room above it for the craft. There may be several
//! such surfaces over one point, as under a bridge. The *storey* of some level takes the one that is nearest to that level. A barrier is
//! a line across which a storey does not go on: the foot of a wall, a ledge, or a place where the ground leads to another storey.
//!
//! | File | Job |
//! |---|---|
//! | `stature` | Measures a craft, and finds the ground under it |
//! | `survey` | Finds the ground over a point, and whether a craft can cross a line there |
//! | `tracing` | Finds the barriers in one square |
//! | `tiles` | Keeps those, for routes and for the crafts nearby |
//! | `obstacles` | Keeps a craft off the barriers, and out of the way of what moves |

mod obstacles;
mod stature;
mod survey;
mod tiles;
mod tracing;

use bevy_math::{DVec2, Vec2, Vec3, Vec3Swizzles};

use self::obstacles::Ground;
use self::stature::{Footing, Gauge, Stature};
use self::survey::Survey;
use self::tiles::Tiles;
use super::agent::{Agent, Aim, Orders};
use super::group::Group;
use super::lookout::Lookout;
use super::members::Member;
use super::progress::Progress;
use super::request::{Choice, Request};
use super::routes::{Atlas, Charts, Errand, Plane, Square, Trip, Walls, WallsOf};
use super::wayfinding::Terrain;
use crate::geometry::{Envelope, PredictionVector, WideVector};
use crate::support::id::Id;
use crate::world::search::Scene;

/// The crafts that keep to the ground, and that agree on which way is up.
#[derive(Default)]
pub(super) struct GroundCrowd<V: PredictionVector> {
    pub up: Vec3,
    group: Group<Vec2>,
    /// Each craft's measures, and its velocity in the world. That is its present velocity until the next has been chosen.
    statures: Vec<Stature>,
    velocities: Vec<V>,
    lookout: Lookout,
    walls: Walls<V>,
    tiles: Tiles,
    atlas: Atlas<Gauge>,
}

impl<V: PredictionVector> GroundCrowd<V> {
    pub fn new(up: Vec3) -> Self {
        let mut crowd = Self {
            up,
            ..Self::default()
        };
        crowd.walls.plane = Plane::across(up.as_dvec3().normalize());
        crowd
    }

    /// Empties it for a new tick. Returns whether it had any craft.
    pub fn clear(&mut self) -> bool {
        let was_used = !self.statures.is_empty();
        self.group.clear();
        self.statures.clear();
        self.velocities.clear();
        was_used
    }

    /// Adds a craft that has made a `request`, and takes its `progress`.
    pub fn add(
        &mut self,
        scene: &Scene<V>,
        (member, orders): (Member, Orders<V::Wide>),
        request: &Request<V>,
        progress: &mut Progress,
        tick: f64,
    ) {
        let plane = self.walls.plane;
        let (mut stature, flat) = (
            Stature::new(&scene.bodies, &member, plane, request.goal()),
            |vector: V::Wide| plane.local(vector.to_3d()).xy(),
        );
        let Envelope {
            max_speed,
            present,
            max_change,
        } = orders.limits;
        let orders = Orders {
            position: stature.position,
            radius: stature.radius,
            limits: Envelope {
                max_speed,
                present: flat(present),
                max_change,
            },
            aim: match orders.aim {
                Aim::Offset(way) => Aim::Offset(flat(way)),
                Aim::Velocity(way) => Aim::Velocity(flat(way)),
            },
            margin: orders.margin,
            horizon: orders.horizon,
        };
        let member = Member {
            heights: stature.heights,
            ..member
        };
        let agent = Agent::new(&orders, tick);
        stature.radius = agent.radius;
        self.statures.push(stature);
        self.group.add((member, agent), request, progress, tick);
        self.velocities.push(request.velocity);
    }

    /// Chooses the velocities, which [`Self::take`] then returns.
    pub fn choose(&mut self, scene: &Scene<V>, tick: f64) {
        let Self {
            group,
            statures,
            lookout,
            walls,
            tiles,
            atlas,
            ..
        } = self;
        if statures.is_empty() {
            return;
        }
        group.rank(&scene.bodies);
        lookout.begin(scene, group.crafts.iter().map(|(member, _)| member.id));
        let changed = walls.update(scene, |slot| lookout.steers(slot));
        if !changed.is_empty() {
            let has_changed = |square: Square| changed.iter().any(|&place| square.overlaps(place));
            tiles.forget(has_changed);
            atlas.forget(|window| has_changed(window.widened(window.half / 16.0)));
        }
        let find_footing = |((member, _), &stature): (&(Member, _), &Stature)| {
            let walls = walls.of(scene, member.slot, member.filter);
            (walls, stature.footing(walls))
        };
        let crafts: Vec<_> = group
            .crafts
            .iter()
            .zip(&*statures)
            .map(find_footing)
            .collect();
        group.find_ways(
            &mut Landscape {
                crafts: &crafts,
                tiles,
                atlas,
            },
            tick,
        );
        group.arrange(
            scene.workers(),
            &scene.bodies.wrap.turned(walls.plane.turn),
            tick,
        );

        let mut ground = Ground::new(scene, lookout, walls.plane, tick);
        for ((_, agent), &(walls, footing)) in group.crafts.iter().zip(&crafts) {
            ground.add(agent, walls, footing, tiles);
        }
        group.choose(&ground, scene.workers(), tick);
        group.plan_passing(&mut Landscape {
            crafts: &crafts,
            tiles,
            atlas,
        });
        for ((velocity, choice), &(walls, footing)) in
            self.velocities.iter_mut().zip(&group.choices).zip(&crafts)
        {
            let (plane, level) = (walls.walls.plane, choice.velocity.as_dvec2());
            let rise = footing
                .climb(walls, level * tick)
                .map_or(plane.local(velocity.widen().to_3d()).z, |height| {
                    height / tick
                });
            *velocity = V::narrow(V::Wide::from_3d(plane.world(level, rise)));
        }
    }

    /// What was chosen for the next craft, if that is of this `id`. That gives its `progress` back.
    pub fn take(&mut self, id: Id, progress: &mut Progress) -> Option<Choice<V>> {
        let index = self.group.take(id, progress)?;
        let Choice {
            is_clear,
            is_chosen,
            ..
        } = self.group.choices[index];
        Some(Choice {
            velocity: self.velocities[index],
            is_clear,
            is_chosen,
        })
    }
}

/// One tick's view of the ground, for routes.
struct Landscape<'a, V: PredictionVector> {
    crafts: &'a [(WallsOf<'a, V>, Footing)],
    tiles: &'a mut Tiles,
    atlas: &'a mut Atlas<Gauge>,
}

impl<V: PredictionVector> Terrain for Landscape<'_, V> {
    fn clear_share(&mut self, craft: usize, from: DVec2, offset: DVec2, radius: f64) -> f64 {
        let (walls, Footing { gauge, level, .. }) = self.crafts[craft];
        self.tiles
            .clear_share(walls, (gauge, level), [from, offset], radius)
    }

    fn is_flat(&self) -> bool {
        false
    }

    fn least_radius(&self, _: usize, radius: f64) -> f64 {
        radius
    }

    fn consult(&mut self, craft: usize, errand: Errand, ask: &mut dyn FnMut(Charts)) {
        let (
            walls,
            Footing {
                stature,
                gauge,
                level,
                ..
            },
        ) = self.crafts[craft];
        let floors = errand.ends.map(|centre| {
            Survey::new(
                walls,
                gauge,
                Square {
                    centre,
                    half: gauge.unit(),
                },
            )
            .floors_at(centre)
        });
        // A goal may be given at the height of the ground, or at that of the craft's origin.
        let heights = [level, stature.goal_height - gauge.headroom() / 4.0];
        let wanted = [0, 1].map(|end| floors[end].nearest(heights[end]).0);
        let is_on = |end: usize, level: f64| floors[end].nearest(level).0 == wanted[end];
        let levels = [
            level,
            wanted[1].map_or(level, |height| gauge.level_of(height)),
        ];
        let trip = Trip {
            errand,
            levels,
            goal_height: heights[1],
            is_on: &is_on,
            bounds: walls.walls.bounds(),
            is_small: false,
        };
        self.atlas.consult(
            gauge,
            &trip,
            &mut |window, level| self.tiles.barriers_in(walls, (gauge, level), window),
            ask,
        );
    }
}
