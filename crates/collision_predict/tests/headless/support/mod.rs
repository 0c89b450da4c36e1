//! What the tests share.

pub mod chaos;
pub mod contacts;
pub mod crowds;
pub mod flights;
pub mod hulls;
pub mod layouts;
pub mod logs;
pub mod mixes;
pub mod oracle;
pub mod rooms;
pub mod scenes;

use bevy_app::TaskPoolPlugin;
use bevy_time::TimePlugin;
pub use {
    bevy_app::prelude::*,
    bevy_ecs::{entity_disabling::Disabled, prelude::*, schedule::ScheduleLabel},
    bevy_math::{IVec2, Quat, Vec2, Vec3, vec2, vec3},
    bevy_time::{Time, TimeUpdateStrategy},
    bevy_transform::components::Transform,
    collision_predict::prelude::*,
    core::time::Duration,
    fastrand::Rng,
};

/// Lets one test run in each dimension.
pub trait Space: PredictionVector {
    type Shape: Component + Clone;

    /// Keeps the coordinates that this dimension has, so z is dropped in 2D.
    fn of(vector: Vec3) -> Self;
    fn shape(radius: f32) -> impl Bundle;
    fn velocity(self) -> impl Bundle;
    fn acceleration(self) -> impl Bundle;
    /// The spin component. In 2D, only the spin about z is used.
    fn spin(spin: Vec3) -> impl Bundle;
    fn hull(points: &[Vec3], radius: f32) -> Self::Shape;
    /// Each part is moved by its offset.
    fn compound(parts: Vec<(Vec3, Self::Shape)>) -> Self::Shape;
}

impl Space for Vec2 {
    type Shape = BoundingShape2d;

    fn hull(points: &[Vec3], radius: f32) -> Self::Shape {
        BoundingShape2d::convex(points.iter().copied().map(Self::of)).rounded(radius)
    }

    fn compound(parts: Vec<(Vec3, Self::Shape)>) -> Self::Shape {
        BoundingShape2d::compound(
            parts
                .into_iter()
                .map(|(offset, part)| (Self::of(offset).into(), part)),
        )
    }

    fn of(vector: Vec3) -> Self {
        vector.truncate()
    }

    fn shape(radius: f32) -> impl Bundle {
        BoundingCircle2d::new(radius)
    }

    fn velocity(self) -> impl Bundle {
        Velocity2d(self)
    }

    fn acceleration(self) -> impl Bundle {
        Acceleration2d(self)
    }

    fn spin(spin: Vec3) -> impl Bundle {
        Spin2d(spin.z)
    }
}

impl Space for Vec3 {
    type Shape = BoundingShape3d;

    fn hull(points: &[Vec3], radius: f32) -> Self::Shape {
        BoundingShape3d::convex(points.iter().copied().map(Self::of)).rounded(radius)
    }

    fn compound(parts: Vec<(Vec3, Self::Shape)>) -> Self::Shape {
        BoundingShape3d::compound(
            parts
                .into_iter()
                .map(|(offset, part)| (Self::of(offset).into(), part)),
        )
    }

    fn of(vector: Vec3) -> Self {
        vector
    }

    fn shape(radius: f32) -> impl Bundle {
        BoundingSphere3d::new(radius)
    }

    fn velocity(self) -> impl Bundle {
        Velocity3d(self)
    }

    fn acceleration(self) -> impl Bundle {
        Acceleration3d(self)
    }

    fn spin(spin: Vec3) -> impl Bundle {
        Spin3d(spin)
    }
}

#[derive(Resource)]
struct Recorded<E: Event>(Vec<E>);

/// An app in which each update is one tick.
pub struct Game(pub App);

impl Game {
    pub fn new(horizon: f32) -> Self {
        Self::with(horizon, |_| {})
    }

    /// A game in which `MoveBodiesPlugin` moves the bodies.
    pub fn with_mover(horizon: f32) -> Self {
        Self::with(horizon, |app| {
            _ = app.add_plugins(MoveBodiesPlugin::default())
        })
    }

    pub fn with(horizon: f32, set_up: impl FnOnce(&mut App)) -> Self {
        Self::in_schedule(FixedLast, horizon, set_up)
    }

    pub fn in_schedule(
        schedule: impl ScheduleLabel + Clone,
        horizon: f32,
        set_up: impl FnOnce(&mut App),
    ) -> Self {
        logs::capture();
        let mut app = App::new();
        app.add_plugins((
            TaskPoolPlugin::default(),
            TimePlugin,
            CollisionPredictPlugin::new(schedule.clone()),
        ))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .insert_resource(PredictionSettings::default().with_horizon(horizon))
        // Warnings are collected for each thread, so the systems must run on the test's own thread.
        .edit_schedule(schedule, |schedule| {
            schedule.set_executor(bevy_ecs::schedule::SingleThreadedExecutor::new());
        });
        set_up(&mut app);
        app.update();
        Self(app)
    }

    pub fn world(&mut self) -> &mut World {
        self.0.world_mut()
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world().spawn(bundle).id()
    }

    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.world().entity_mut(entity).insert(bundle);
    }

    pub fn settings(&mut self) -> Mut<'_, PredictionSettings> {
        self.world().resource_mut()
    }

    /// From now on, moves each entity by its velocity before the plugin looks.
    pub fn start_moving(&mut self) {
        self.0.add_systems(
            FixedUpdate,
            |mut bodies: Query<(&mut Transform, &Velocity2d)>| {
                for (mut transform, velocity) in &mut bodies {
                    transform.translation += velocity.extend(0.0) / 64.0;
                }
            },
        );
    }

    /// From now on, each update is a frame of this length, with however many ticks fall in it.
    pub fn set_frame(&mut self, seconds: f32) {
        let frame = Duration::from_secs_f32(seconds);
        self.0
            .insert_resource(TimeUpdateStrategy::ManualDuration(frame));
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.0.world().get(entity).unwrap()
    }

    pub fn run(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| self.0.update());
    }

    /// Starts to collect events for [`take`](Self::take).
    pub fn record<E: Event + Clone>(&mut self) {
        self.0.insert_resource(Recorded::<E>(Vec::new()));
        self.0
            .add_observer(|event: On<E>, mut recorded: ResMut<Recorded<E>>| {
                recorded.0.push(event.clone())
            });
    }

    pub fn take<E: Event>(&mut self) -> Vec<E> {
        core::mem::take(&mut self.world().resource_mut::<Recorded<E>>().0)
    }

    pub fn ask<V: Space, T>(&mut self, question: impl FnOnce(&Forecast<V>) -> T) -> T {
        let mut state = bevy_ecs::system::SystemState::<Forecast<V>>::new(self.world());
        question(&state.get(self.0.world()).unwrap())
    }

    pub fn predictions(&self) -> &Predictions {
        self.0.world().resource()
    }

    pub fn is_truncated<V: Space>(&self) -> bool {
        self.0.world().resource::<Predictions<V>>().is_truncated()
    }

    /// How much work the latest tick did.
    pub fn statistics<V: Space>(&self) -> collision_predict::bridging::Statistics {
        self.0
            .world()
            .resource::<collision_predict::bridging::LatestTick<V>>()
            .predictor
            .scene()
            .statistics()
    }

    pub fn tick(&mut self) -> Vec<PredictedCollision> {
        self.tick_in()
    }

    /// Runs a tick and returns its messages, which must be the same as the resource's list.
    pub fn tick_in<V: Space>(&mut self) -> Vec<PredictedCollision<V>> {
        self.0.update();
        let mut messages = self
            .world()
            .resource_mut::<Messages<PredictedCollision<V>>>();
        let written: Vec<_> = messages.drain().collect();
        assert_eq!(
            written,
            self.world().resource::<Predictions<V>>().collisions()
        );
        written
    }

    /// Runs a tick and returns the first contact of each pair, without the impact that may follow a touch.
    pub fn first_contacts<V: Space>(&mut self) -> Vec<PredictedCollision<V>> {
        let (mut hits, mut seen) = (self.tick_in::<V>(), std::collections::HashSet::new());
        hits.retain(|hit| seen.insert([hit.a, hit.b]));
        hits
    }

    /// Runs a tick and returns the impact times.
    pub fn times(&mut self) -> Vec<f32> {
        self.tick().iter().map(|hit| hit.impact.time).collect()
    }
}

pub fn at(x: f32, y: f32) -> Transform {
    Transform::from_xyz(x, y, 0.0)
}

/// A body of radius 1.
pub fn unit(position: [f32; 2], velocity: [f32; 2]) -> Body {
    Body::new(position.into(), velocity.into(), 1.0)
}

pub fn bundle<V: Space>(body: Body<V>) -> impl Bundle {
    let transform = Transform::from_translation(body.position.to_world());
    (transform, V::shape(body.radius), body.velocity.velocity())
}

/// A circle of radius 1 with no velocity.
pub fn rock(x: f32, y: f32) -> impl Bundle {
    (at(x, y), BoundingCircle2d::new(1.0))
}

#[track_caller]
pub fn assert_near(actual: f32, expected: f32) {
    assert!(
        (actual - expected).abs() <= expected.abs() * 1e-6,
        "{actual} is not {expected}"
    );
}

#[track_caller]
pub fn assert_within(actual: f32, expected: f32, slack: f32) {
    assert!(
        (actual - expected).abs() <= slack,
        "{actual} is not within {slack} of {expected}"
    );
}

#[track_caller]
pub fn assert_close<V: Space>(actual: V, expected: V) {
    let off = actual.to_world().distance(expected.to_world());
    assert!(
        off <= 1e-5 * expected.to_world().length().max(1.0),
        "{actual:?} is not {expected:?}"
    );
}

/// A segment that is scenery.
pub fn wall(from: [f32; 2], to: [f32; 2]) -> BoundingShape2d {
    BoundingShape2d::capsule(from.into(), to.into(), 0.0)
}

/// Unit tiles whose tops are on y = 0, from x = 0 on.
pub fn floor(tiles: i32) -> BoundingShape2d {
    BoundingShape2d::tiles(Vec2::ONE, (0..tiles).map(|x| IVec2::new(x, -1)))
}

pub fn moving(x: f32, y: f32, velocity: [f32; 2]) -> impl Bundle {
    (at(x, y), Velocity2d(velocity.into()))
}
