//! Lists the walls, tells where they have changed, and finds those that matter to a craft.

use std::sync::OnceLock;

use bevy_math::{DMat3, DVec2, DVec3, Vec3Swizzles};

use super::plane::{Plane, Square};
use crate::geometry::{Body, PredictionVector, WideVector, Wrap};
use crate::index::Filter;
use crate::shape::{Aabb, Piece, Placed};
use crate::solve::Budget;
use crate::support::id::{Id, IdMap};
use crate::support::sort::sort_by_key;
use crate::world::images::ends_of;
use crate::world::pairs;
use crate::world::search::Scene;
use crate::world::store::{BodyRecord, BodyView, Placing};

/// A wall, as it was when it was last written.
struct Wall<V: PredictionVector> {
    centre: V::Wide,
    radius: f32,
    shape: Option<Placed>,
    layers: [u32; 2],
    ignores: Option<Id>,
    /// The corners of a rectangle of the plane that holds it.
    shadow: [DVec2; 2],
    pieces: usize,
}

impl<V: PredictionVector> Wall<V> {
    fn is(&self, body: BodyView<V>) -> bool {
        let has_same_shape = match (&self.shape, body.shape) {
            (Some(old), Some(new)) => {
                Placed::distance([(old, DMat3::IDENTITY), (new, DMat3::IDENTITY)]) == 0.0
            }
            (old, new) => old.is_none() && new.is_none(),
        };
        has_same_shape
            && (self.centre, self.radius, self.layers, self.ignores)
                == (
                    body.centre(),
                    body.ball.radius,
                    layers(body.filter),
                    body.rules().ignores,
                )
    }
}

fn layers(filter: Filter) -> [u32; 2] {
    [filter.memberships, filter.filters]
}

/// What decides which walls a craft meets. Crafts that agree in it share their maps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pairing {
    layers: [u32; 2],
    ignores: Option<Id>,
    /// One of its bodies, if any wall ignores it.
    ignored: Option<Id>,
}

/// The walls of a scene.
#[derive(Default)]
pub(crate) struct Walls<V: PredictionVector> {
    pub plane: Plane,
    all: IdMap<Wall<V>>,
    /// The stamp of the tick that they were last read on.
    stamp: usize,
    /// The slots of those that are not in the scene's tree of scenery.
    loose: Vec<u32>,
    /// The wrap of the world, and its laps to the copies next to it. They include zero.
    wrap: Wrap,
    laps: Vec<DVec3>,
    summary: OnceLock<Summary>,
}

struct Summary {
    /// The corners of a rectangle that holds the walls which have an end.
    bounds: [DVec2; 2],
    pieces: usize,
    /// What any wall ignores.
    ignored: Vec<Id>,
}

impl<V: PredictionVector> Walls<V> {
    /// Takes in a tick, and returns the rectangles in which a wall has come or gone. `steers` tells whether the body in a slot steers.
    pub fn update(&mut self, scene: &Scene<V>, steers: impl Fn(u32) -> bool) -> Vec<[DVec2; 2]> {
        let (bodies, mut changed) = (&scene.bodies, Vec::new());
        let as_wall = |slot: u32| {
            let body = (!steers(slot)).then(|| bodies.view(slot))?;
            (!body.is_vacant()
                && body.is_still()
                && !body.rules().stops_nothing
                && body.filter.is_active())
            .then_some(body)
        };
        let is_next = core::mem::replace(&mut self.stamp, bodies.stamps[1]) == bodies.stamps[0]
            && bodies.stamps[0] != 0;
        let mut slots: Vec<_> = match is_next {
            true => bodies.written_slots().collect(),
            false => (0..bodies.records().len() as u32).collect(),
        };
        let gone: Vec<_> = match is_next {
            true => bodies.removed.clone(),
            false => self
                .all
                .keys()
                .copied()
                .filter(|&id| bodies.slot(id).is_none())
                .collect(),
        };
        changed.extend(
            gone.iter()
                .filter_map(|id| Some(self.all.remove(id)?.shadow)),
        );
        for slot in slots.drain(..) {
            let id = bodies.records()[slot as usize].id;
            let (old, new) = (self.all.get(&id), as_wall(slot));
            if old.zip(new).is_some_and(|(old, new)| old.is(new))
                || (old.is_none() && new.is_none())
            {
                continue;
            }
            changed.extend(self.all.remove(&id).map(|old| old.shadow));
            if let Some(body) = new {
                let shadow = match body.ball.radius {
                    f32::MAX.. => [DVec2::NAN; 2],
                    radius if body.is_precise() => [-radius, radius]
                        .map(|side| self.plane.local(body.centre().to_3d()).xy() + f64::from(side)),
                    _ => self.plane.shadow(body.aabb()),
                };

                self.all.insert(
                    id,
                    Wall {
                        centre: body.centre(),
                        radius: body.ball.radius,
                        shape: body.shape.cloned(),
                        layers: layers(body.filter),
                        ignores: body.rules().ignores,
                        shadow,
                        pieces: body.figure().pieces(),
                    },
                );
                changed.push(shadow);
            }
        }
        self.loose = slots;
        bodies.each_unfixed_run(|run| {
            self.loose.extend(
                run.map(|slot| slot as u32)
                    .filter(|&slot| !bodies.kind(slot).is_fixed() && as_wall(slot).is_some()),
            );
        });
        if self.laps.is_empty() || self.wrap != bodies.wrap {
            let reach = DVec3::splat(1.5) * bodies.wrap.period();
            let laps = bodies
                .wrap
                .laps_between::<DVec3>([-reach, reach], usize::MAX)
                .into_iter()
                .flatten();
            // A craft stays in its plane, so a lap that leads straight out of that plane is of no use to it.
            self.laps = laps
                .filter(|&lap| {
                    lap == DVec3::ZERO || self.plane.local(lap).z.abs() < lap.length() / 2.0
                })
                .collect();
            self.wrap = bodies.wrap;
            changed.push([DVec2::NAN; 2]);
        }
        if !changed.is_empty() {
            self.summary.take();
        }
        changed
            .into_iter()
            .flat_map(|shadow| self.images_of(shadow))
            .collect()
    }

    /// The images of a rectangle of the plane.
    fn images_of(&self, corners: [DVec2; 2]) -> impl Iterator<Item = [DVec2; 2]> {
        self.laps
            .iter()
            .map(move |&lap| corners.map(|corner| corner + self.plane.local(lap).xy()))
    }

    fn summary(&self) -> &Summary {
        self.summary.get_or_init(|| {
            let mut summary = Summary {
                bounds: [DVec2::INFINITY, DVec2::NEG_INFINITY],
                pieces: 0,
                ignored: Vec::new(),
            };
            for &Wall {
                shadow,
                pieces,
                ignores,
                ..
            } in self.all.values()
            {
                for [low, high] in self
                    .images_of(shadow)
                    .filter(|[low, high]| low.is_finite() && high.is_finite())
                {
                    summary.bounds = [summary.bounds[0].min(low), summary.bounds[1].max(high)];
                }
                summary.pieces += pieces * self.laps.len();
                summary.ignored.extend(ignores);
            }
            summary
        })
    }

    /// The corners of a rectangle that holds the walls which have an end.
    pub fn bounds(&self) -> [DVec2; 2] {
        self.summary().bounds
    }

    /// How many pieces they have in all.
    pub fn pieces(&self) -> usize {
        self.summary().pieces
    }

    /// The walls of a `scene` that the craft of the body in a `slot` meets, if its bodies together have this `filter`.
    pub fn of<'a>(&'a self, scene: &'a Scene<V>, slot: u32, filter: Filter) -> WallsOf<'a, V> {
        let own = scene.bodies.view(slot);
        let is_ignored = self
            .summary()
            .ignored
            .iter()
            .any(|&host| scene.bodies.crafts.stands_for(host, own.id));
        let pairing = Pairing {
            layers: layers(filter),
            ignores: own.rules().ignores,
            ignored: is_ignored.then_some(own.id),
        };
        WallsOf {
            walls: self,
            scene,
            own,
            pairing,
        }
    }
}

/// The walls that one craft meets.
#[derive(Clone, Copy)]
pub(crate) struct WallsOf<'a, V: PredictionVector> {
    pub walls: &'a Walls<V>,
    scene: &'a Scene<V>,
    own: BodyView<'a, V>,
    pub pairing: Pairing,
}

impl<'a, V: PredictionVector> WallsOf<'a, V> {
    /// The wall in a `slot`, if there is one that the craft meets.
    fn get(&self, slot: u32) -> Option<(BodyView<'a, V>, &'a Wall<V>)> {
        let (body, [memberships, filters]) = (self.scene.bodies.view(slot), self.pairing.layers);
        let meets = memberships & body.filter.filters != 0
            && filters & body.filter.memberships != 0
            && !self.own.ignores(body)
            && !body.ignores(self.own);
        Some((body, self.walls.all.get(&body.id).filter(|_| meets)?))
    }

    /// Gives `visit` each piece that may overlap a `square`, in the frame of the plane and in an order that is the same on every peer.
    pub fn each_piece<E>(
        &self,
        square: Square,
        visit: &mut dyn FnMut(Piece) -> Result<(), E>,
    ) -> Result<(), E> {
        self.walls
            .laps
            .iter()
            .try_for_each(|&lap| self.each_piece_of_lap(square, lap, visit))
    }

    /// Like [`each_piece`](Self::each_piece), for the images of the walls in one `lap` of the world.
    fn each_piece_of_lap<E>(
        &self,
        square: Square,
        lap: DVec3,
        visit: &mut dyn FnMut(Piece) -> Result<(), E>,
    ) -> Result<(), E> {
        let (plane, mut slots) = (self.walls.plane, self.walls.loose.clone());
        let square = Square {
            centre: square.centre - plane.local(lap).xy(),
            ..square
        };
        self.scene
            .scenery
            .select(|aabb: Aabb| square.overlaps(plane.shadow(aabb)), &mut slots);
        let mut near: Vec<_> = slots
            .into_iter()
            .filter_map(|slot| self.get(slot))
            .filter(|(_, wall)| {
                square.overlaps(wall.shadow) && (lap == DVec3::ZERO || wall.shadow[0].is_finite())
            })
            .collect();
        sort_by_key(&mut near, |(body, _)| self.scene.bodies.rank(body.id));
        near.into_iter().try_for_each(|(body, _)| {
            let centre = body.centre().to_3d();
            let is_near = |offset: DVec3, radius: f64| {
                square
                    .widened(radius)
                    .overlaps([plane.local(centre + offset).xy(); 2])
            };
            body.figure().select(&is_near, &mut |piece| {
                visit(piece.moved(centre + lap, plane.turn))
            })
        })
    }

    /// The share of an `offset` that a ball of this `radius` can go from a `start`, before it meets a wall. Both are in the world.
    pub fn clear_share(&self, start: DVec3, offset: DVec3, radius: f64) -> f64 {
        self.walls
            .laps
            .iter()
            .map(|&lap| self.share_of_own_lap(start - lap, offset, radius))
            .fold(1.0, f64::min)
    }

    /// Like [`clear_share`](Self::clear_share), for the walls themselves and not their images.
    fn share_of_own_lap(&self, start: DVec3, offset: DVec3, radius: f64) -> f64 {
        let [position, velocity] = [start, offset].map(|it| V::narrow(V::Wide::from_3d(it)));
        let ball = Body::new(position, velocity, radius as f32);
        if !ball.is_valid() {
            return 1.0;
        }
        let is_near = |&slot: &u32| {
            let wall = self.scene.bodies.view(slot);
            wall.centre().to_3d().distance(start + offset / 2.0)
                <= f64::from(wall.ball.radius) + radius + offset.length() / 2.0
        };
        let mut slots = self.walls.loose.iter().copied().filter(is_near).collect();
        let rounded = Body::new(
            position,
            velocity,
            ball.radius + f32::EPSILON * position.taxicab(),
        );
        self.scene
            .scenery
            .query(&rounded, [0.0, 1.0], usize::MAX, &mut slots);
        let mut budget = Budget::for_question();
        let shares = slots
            .into_iter()
            .filter_map(|slot| self.get(slot))
            .map(|(wall, _)| {
                // The start may be where no `f32` is, so both are moved to the origin.
                let (mut ours, mut theirs) = (
                    BodyRecord {
                        ball,
                        ..BodyRecord::default()
                    },
                    *wall.record,
                );
                [ours.ball.position, theirs.ball.position] =
                    ends_of(wall.centre() - V::Wide::from_3d(start));
                let pair = [
                    BodyView::new(&ours, None, None, &self.scene.bodies),
                    BodyView {
                        record: &theirs,
                        ..wall
                    },
                ];
                let pair = pair.map(|body| BodyView {
                    placing: Placing::Moved,
                    ..body
                });
                pairs::first_touch(pair, [0.0, 1.0], &mut budget)
                    .map_or(0.0, |time| time.unwrap_or(1.0))
            });
        shares.fold(1.0, f32::min).into()
    }
}
