//! Spheres in a window, drawn with gizmos: `cargo run --example spheres`.

use bevy::prelude::*;
use collision_predict::prelude::*;

const HALF_SIDE: f32 = 10.0;

fn main() -> AppExit {
    App::new()
        .add_plugins((
            DefaultPlugins,
            CollisionPredictPlugin::default(),
            PredictionGizmosPlugin,
        ))
        .insert_resource(PredictionSettings::default().with_horizon(3.0))
        .insert_resource(ClearColor(Color::srgb(0.02, 0.03, 0.06)))
        .add_systems(Startup, spawn)
        .add_systems(FixedUpdate, drift)
        .add_systems(Update, (orbit_and_draw_walls, count_down))
        .run()
}

fn spawn(mut commands: Commands) {
    // Your game has a `Camera3d`. Lines need no more than this, which spares building Bevy's 3D renderer.
    commands.spawn((Camera2d, Projection::Perspective(default())));
    commands.spawn(BoundingSphere3d::new(3.0));

    let mut random = fastrand::Rng::with_seed(3);
    let mut point = || Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
    for _ in 0..16 {
        let transform = Transform::from_translation(point() * HALF_SIDE);
        commands.spawn((
            BoundingSphere3d::new(0.8),
            transform,
            Velocity3d(point() * 3.0),
        ));
    }
}

fn drift(mut spheres: Query<(&mut Transform, &mut Velocity3d)>, time: Res<Time>) {
    for (mut transform, mut velocity) in &mut spheres {
        transform.translation += velocity.0 * time.delta_secs();
        let leaving = (transform.translation * velocity.signum()).cmpgt(Vec3::splat(HALF_SIDE));
        velocity.0 = Vec3::select(leaving, -velocity.0, velocity.0);
    }
}

fn count_down(predictions: Res<Predictions3d>, mut window: Single<&mut Window>) {
    window.title = match predictions.upcoming().first() {
        Some(hit) => format!(
            "Next impact in {:.1} s, at {:.0}",
            hit.impact.time, hit.impact.point
        ),
        None => "All clear".into(),
    };
}

fn orbit_and_draw_walls(
    mut camera: Single<&mut Transform, With<Camera>>,
    mut gizmos: Gizmos,
    time: Res<Time>,
) {
    let eye = Quat::from_rotation_y(0.5 + time.elapsed_secs() * 0.1) * Vec3::new(0.0, 14.0, 42.0);
    **camera = Transform::from_translation(eye).looking_at(Vec3::NEG_Y, Vec3::Y);
    gizmos.cube(
        Transform::from_scale(Vec3::splat(2.0 * HALF_SIDE)),
        Color::srgb(0.25, 0.3, 0.4),
    );
}
