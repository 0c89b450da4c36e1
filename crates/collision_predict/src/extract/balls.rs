//! The fast paths for crafts that are one ball (a circle or a sphere) and have no parent, which are most bodies.

use core::{convert::identity, ops::Range};

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_transform::components::Transform;
use collision_predict_core::{
    geometry::{Body, PredictionPlane},
    support::buffers::prefetch_line,
    world::{BodyRecord, Rules, Shard},
};

use super::carriers::{Rare, WithExtras, WithoutExtras};
use super::reader::Reader;
use super::record::{Inheritable, InheritableItem};
use super::world_pose::WorldPose;
use crate::components::pair_rules::ExpiresIn;
use crate::components::{Dimension, EngineRest};
use crate::ids::{entity_of, id_of};

/// A transform is prefetched this many rows before it is read. The processor's own prefetching stops at each page boundary.
const PREFETCH_DISTANCE: usize = 48;

type BallData<V> = (
    Entity,
    &'static Transform,
    &'static <V as Dimension>::Ball,
    &'static <V as Dimension>::Velocity,
    Inheritable,
);
type IsRootBall<V> = (Without<<V as Dimension>::Shape>, Without<ChildOf>);
type PlainBalls<'w, 's, V> =
    Query<'w, 's, (BallData<V>, Option<&'static ExpiresIn>), (IsRootBall<V>, WithoutExtras<V>)>;

/// The balls that have no parent, split by whether they have a rare component other than `ExpiresIn`.
#[derive(SystemParam)]
pub(super) struct Balls<'w, 's, V: Dimension> {
    plain: PlainBalls<'w, 's, V>,
    lifetimes: Query<
        'w,
        's,
        (Entity, &'static ExpiresIn),
        (
            With<<V as Dimension>::Ball>,
            With<<V as Dimension>::Velocity>,
            IsRootBall<V>,
            WithoutExtras<V>,
        ),
    >,
    rare:
        Query<'w, 's, (BallData<V>, Rare<V>), (IsRootBall<V>, WithExtras<V>, Without<EngineRest>)>,
}

impl<V: Dimension> Balls<'_, '_, V> {
    pub fn read(&self, reader: &mut Reader<V>) {
        self.read_plain(reader);
        self.read_with_forces(reader);
    }

    /// Reads the balls that have no such component, a whole table at a time and on several threads.
    fn read_plain(&self, reader: &mut Reader<V>) {
        let (plane, horizon) = (reader.settings.plane, reader.settings.horizon);
        let left = match self.plain.count() {
            0 => return,
            // Whole tables cannot be read if the game has a disabling component with sparse-set storage.
            _ if self.plain.contiguous_iter().is_err() => {
                self.plain.iter().map(|row| id_of(row.0.0)).collect()
            }
            // The plane is passed as a const parameter, so that the loop does not branch on it.
            rows => reader.writer.write_in_shards(rows, &|shard| {
                if const { V::AXES == 2 } && plane == PredictionPlane::Xz {
                    read_tables::<V, true>(&self.plain, shard, horizon);
                } else {
                    read_tables::<V, false>(&self.plain, shard, horizon);
                }
            }),
        };
        // The balls that are left are mostly new or not valid. If one cannot be written, the general reader warns of it.
        for (ball, lifetime) in left
            .into_iter()
            .filter_map(|id| self.plain.get(entity_of(id)).ok())
        {
            let record = spoiled_by_bad_lifetime(plain_record::<V>(ball, plane, horizon), lifetime);
            if !reader.writer.write_ball(&record) {
                reader.read_entity(entity_of(record.id));
            }
        }
        if !self.lifetimes.is_empty() {
            match self.lifetimes.contiguous_iter() {
                Ok(tables) => tables.for_each(|(entities, all)| {
                    reader.writer.set_lifetimes(
                        entities
                            .iter()
                            .zip(all)
                            .map(|(&entity, own)| (id_of(entity), own.0)),
                    )
                }),
                Err(_) => reader.writer.set_lifetimes(
                    self.lifetimes
                        .iter()
                        .map(|(entity, own)| (id_of(entity), own.0)),
                ),
            }
        }
    }

    /// Reads the balls that have a rare component. A ball with only forces and pair rules, such as a typical shot or ship, is
    /// written here. Any other goes to the general reader.
    fn read_with_forces(&self, reader: &mut Reader<V>) {
        let (carriers, settings) = (reader.carriers, reader.settings);
        self.rare.iter().for_each(
            #[inline(always)]
            |((entity, transform, ball, velocity, own), rare)| {
                let ball = WorldPose::of_root(transform, settings.plane).ball(V::radius(ball));
                if let Some(mut course) = rare.plain_course(entity, ball.0, **velocity) {
                    course.step = carriers.step_of(&course, &settings);
                    let record = own.record(
                        entity,
                        ball,
                        Some((entity, course.velocity)),
                        settings.horizon,
                    );
                    let mut rules = Rules::default();
                    carriers.inherit(&mut rules, &rare);
                    if course.is_valid()
                        && reader
                            .writer
                            .write_with_forces(&record, course, rules, None)
                    {
                        return;
                    }
                }
                reader.read_entity(entity);
            },
        );
    }
}

/// Updates the records in one thread's `shard` of the store, straight from the columns of the ECS tables.
fn read_tables<V: Dimension, const IS_XZ: bool>(
    balls: &PlainBalls<V>,
    shard: &mut Shard<V>,
    horizon: f32,
) {
    let plane = if IS_XZ {
        PredictionPlane::Xz
    } else {
        PredictionPlane::Xy
    };
    let id = |&entity: &Entity| id_of(entity);
    for ((entities, transforms, balls, velocities, columns), lifetimes) in
        balls.contiguous_iter().into_iter().flatten()
    {
        // The calls to `identity` are there because stable Rust allows `#[inline]` on a closure only in an argument.
        let reader = identity(
            #[inline(always)]
            move |rows: Range<usize>| {
                let (first, len) = (rows.start, rows.len());
                let (entities, transforms) =
                    (&entities[first..][..len], &transforms[first..][..len]);
                let (balls, velocities) = (&balls[first..][..len], &velocities[first..][..len]);
                identity(
                    #[inline(always)]
                    move |row: usize, own: InheritableItem| {
                        prefetch_line(transforms, row + PREFETCH_DISTANCE);
                        plain_record::<V>(
                            (
                                entities[row],
                                &transforms[row],
                                &balls[row],
                                &velocities[row],
                                own,
                            ),
                            plane,
                            horizon,
                        )
                    },
                )
            },
        );
        // Most crafts have none of the optional components, so they get a loop that does not check for them. A lifetime matters here only
        // if it is not valid.
        let lifetimes =
            lifetimes.filter(|all| !all.iter().fold(true, |valid, own| valid & (own.0 >= 0.0)));
        match (
            columns.layers,
            columns.look_ahead,
            columns.margin,
            lifetimes,
        ) {
            (None, None, None, None) => shard.update(
                entities,
                id,
                #[inline(always)]
                |rows| {
                    let read = reader(rows);
                    identity(
                        #[inline(always)]
                        move |row| read(row, InheritableItem::NONE),
                    )
                },
            ),
            (layers, look_aheads, margins, lifetimes) => shard.update(
                entities,
                id,
                #[inline(always)]
                |rows: Range<usize>| {
                    let (first, read) = (rows.start, reader(rows));
                    identity(
                        #[inline(always)]
                        move |row: usize| {
                            let own = InheritableItem {
                                layers: layers.map(|all| &all[first + row]),
                                look_ahead: look_aheads.map(|all| &all[first + row]),
                                margin: margins.map(|all| &all[first + row]),
                            };
                            spoiled_by_bad_lifetime(
                                read(row, own),
                                lifetimes.map(|all| &all[first + row]),
                            )
                        },
                    )
                },
            ),
        }
    }
}

/// The record of a ball that is its own craft and flies straight.
#[inline(always)]
fn plain_record<V: Dimension>(
    (entity, transform, ball, velocity, own): (
        Entity,
        &Transform,
        &V::Ball,
        &V::Velocity,
        InheritableItem,
    ),
    plane: PredictionPlane,
    horizon: f32,
) -> BodyRecord<V> {
    let (position, radius) = WorldPose::of_root(transform, plane).ball(V::radius(ball));
    own.in_craft(
        entity,
        Body::new(position, **velocity, radius),
        entity.index_u32(),
        horizon,
    )
}

/// Spoils a `record` whose `lifetime` is negative or NaN, so that it is left for the general reader to warn of.
#[inline(always)]
fn spoiled_by_bad_lifetime<V: Dimension>(
    mut record: BodyRecord<V>,
    lifetime: Option<&ExpiresIn>,
) -> BodyRecord<V> {
    if !lifetime.is_none_or(|own| own.0 >= 0.0) {
        record.horizon = f32::NAN;
    }
    record
}
