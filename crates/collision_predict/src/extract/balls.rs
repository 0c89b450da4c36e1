//! The fast paths for crafts that are one ball (a circle or a sphere) and have no parent, which are most bodies.

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_transform::components::Transform;
use collision_predict_core::{
    geometry::PredictionPlane,
    support::buffers::prefetch_line,
    world::{Rules, Shard},
};

use super::carriers::{Rare, WithRare, WithoutRare};
use super::reader::Reader;
use super::record::{Inheritable, InheritableItem};
use super::world_pose::WorldPose;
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
type PlainBalls<'w, 's, V> = Query<'w, 's, BallData<V>, (IsRootBall<V>, WithoutRare<V>)>;

/// The balls that have no parent, split by whether they have a rare component.
#[derive(SystemParam)]
pub(super) struct Balls<'w, 's, V: Dimension> {
    plain: PlainBalls<'w, 's, V>,
    rare: Query<'w, 's, (BallData<V>, Rare<V>), (IsRootBall<V>, WithRare<V>, Without<EngineRest>)>,
}

impl<V: Dimension> Balls<'_, '_, V> {
    pub fn read(&self, reader: &mut Reader<V>) {
        self.read_plain(reader);
        self.read_with_forces(reader);
    }

    /// Reads the balls that have no rare component, a whole table at a time and on several threads.
    fn read_plain(&self, reader: &mut Reader<V>) {
        let (plane, horizon) = (reader.settings.plane, reader.settings.horizon);
        let left = match self.plain.count() {
            0 => return,
            // Whole tables cannot be read if the game has a disabling component with sparse-set storage.
            _ if self.plain.contiguous_iter().is_err() => {
                self.plain.iter().map(|row| id_of(row.0)).collect()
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
        for (entity, transform, ball, velocity, own) in left
            .into_iter()
            .filter_map(|id| self.plain.get(entity_of(id)).ok())
        {
            let ball = WorldPose::of_root(transform, plane).ball(V::radius(ball));
            if !reader.writer.write_ball(&own.record(
                entity,
                ball,
                Some((entity, **velocity)),
                horizon,
            )) {
                reader.read_entity(entity);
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
    for (entities, transforms, balls, velocities, columns) in
        balls.contiguous_iter().into_iter().flatten()
    {
        let (transforms, balls) = (&transforms[..entities.len()], &balls[..entities.len()]);
        // The call to `identity` is there because stable Rust allows `#[inline]` on a closure only in an argument.
        let read = core::convert::identity(
            #[inline(always)]
            |row: usize, own: InheritableItem| {
                let velocity = &velocities[row];
                prefetch_line(transforms, row + PREFETCH_DISTANCE);
                let (entity, pose) = (entities[row], WorldPose::of_root(&transforms[row], plane));
                own.record(
                    entity,
                    pose.ball(V::radius(&balls[row])),
                    Some((entity, **velocity)),
                    horizon,
                )
            },
        );
        // Most crafts have none of the optional components, so they get a loop that does not check for them.
        match (columns.layers, columns.look_ahead, columns.margin) {
            (None, None, None) => shard.update(
                entities,
                id,
                #[inline(always)]
                |row| read(row, InheritableItem::NONE),
            ),
            (layers, look_aheads, margins) => shard.update(
                entities,
                id,
                #[inline(always)]
                |row| {
                    let own = InheritableItem {
                        layers: layers.map(|all| &all[row]),
                        look_ahead: look_aheads.map(|all| &all[row]),
                        margin: margins.map(|all| &all[row]),
                    };
                    read(row, own)
                },
            ),
        }
    }
}
