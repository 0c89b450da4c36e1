//! The scene and the checks that both engines share.

use bevy::{prelude::*, time::TimeUpdateStrategy};
use collision_predict::prelude::*;

pub const TICK: f32 = 1.0 / 64.0;
pub const BALL_RADIUS: f32 = 0.5;
pub const POST_RADIUS: f32 = 2.0;
/// The ball's starting velocities: slow and fast, head-on and glancing.
pub const LAUNCHES: [Vec2; 3] = [
    Vec2::new(5.0, 0.0),
    Vec2::new(4.0, 0.9),
    Vec2::new(31.0, 2.0),
];
/// The posts overlap, so they would pair if they were not scenery.
pub const POSTS: [Transform; 2] = [
    Transform::from_xyz(12.0, 1.0, 0.0),
    Transform::from_xyz(15.0, 1.0, 0.0),
];

pub fn app<M>(plugins: impl bevy::app::Plugins<M>) -> App {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        TransformPlugin,
        CollisionPredictPlugin::default(),
    ))
    .add_plugins(plugins)
    .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.finish();
    app.cleanup();
    app
}

/// Takes an early prediction, then runs until the engine's own velocity for the ball changes.
#[track_caller]
pub fn assert_contact_is_on_time(
    app: &mut App,
    ball: Entity,
    velocity: impl Fn(EntityRef) -> Vec2,
) {
    let clock = |app: &App| app.world().resource::<Time<Fixed>>().elapsed_secs();
    (0..5).for_each(|_| app.update());
    let hit = app.world().resource::<Predictions>().involving(ball).next();
    let due = clock(app) + hit.expect("the ball is heading for a post").impact.time;
    let launch = velocity(app.world().entity(ball));
    while velocity(app.world().entity(ball)).distance(launch) < 1e-3 {
        assert!(clock(app) < due + 1.0, "no contact at {launch}");
        app.update();
    }
    // An engine finds contacts at the start of the step in which it acts on them.
    let contact = clock(app) - TICK;
    assert!(
        (contact - due).abs() <= TICK,
        "at {launch}: due at {due} s, came at {contact} s"
    );
}

#[track_caller]
pub fn assert_only_the_ball_pairs(app: &mut App, ball: Entity) {
    (0..5).for_each(|_| app.update());
    let world = app.world_mut();
    let moving: Vec<_> = world
        .query_filtered::<Entity, With<Velocity2d>>()
        .iter(world)
        .collect();
    assert_eq!(moving, [ball]);
    let predictions = world.resource::<Predictions>();
    assert_eq!(predictions.involving(ball).count(), POSTS.len());
    assert_eq!(predictions.collisions().len(), POSTS.len());
}
