//! Spheres in a window, drawn with gizmos: `cargo run --example spheres`.

use bevy::{
    input::mouse::{AccumulatedMouseMotion, AccumulatedMouseScroll},
    prelude::*,
};
use collision_predict::prelude::*;
use collision_predict_egui::bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, egui};

/// Half the side of the cube that the spheres fly in.
const HALF_SIDE: f32 = 10.0;

fn main() -> AppExit {
    App::new()
        .add_plugins((
            DefaultPlugins,
            CollisionPredictPlugin::default(),
            MoveBodiesPlugin::default(),
            PredictionGizmosPlugin,
            EguiPlugin::default(),
        ))
        .insert_resource(PredictionSettings::default().with_horizon(3.0))
        .insert_resource(ClearColor(Color::srgb(0.02, 0.03, 0.06)))
        .add_systems(Startup, spawn)
        .add_systems(FixedUpdate, bounce.after(PredictionSystems::Move))
        .add_systems(Update, (orbit, draw_walls))
        .add_systems(EguiPrimaryContextPass, caption)
        .run()
}

fn spawn(mut commands: Commands) {
    // Use a `Camera3d` in your game. This example draws only lines, so a perspective `Camera2d` is enough, and Bevy's 3D renderer
    // need not be built.
    let eye = Transform::from_xyz(20.0, 14.0, 37.0).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn((Camera2d, Projection::Perspective(default()), eye));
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

/// Turns the spheres back at the walls of the cube. The walls are not bodies, so these bounces are not predicted.
fn bounce(mut spheres: Query<(&Transform, &mut Velocity3d)>) {
    for (transform, mut velocity) in &mut spheres {
        let leaving = (transform.translation * velocity.signum()).cmpgt(Vec3::splat(HALF_SIDE));
        velocity.0 = Vec3::select(leaving, -velocity.0, velocity.0);
    }
}

fn caption(mut contexts: EguiContexts, predictions: Res<Predictions3d>) -> Result {
    let next = match predictions.upcoming().first().map(|hit| hit.impact) {
        Some(Impact { time, point, .. }) => format!("Next impact in {time:.1} s, at {point:.0}"),
        None => "All clear".into(),
    };
    let area = egui::Area::new("caption".into()).fixed_pos([16.0, 12.0]);
    area.show(contexts.ctx_mut()?, |ui| {
        ui.visuals_mut().override_text_color = Some(egui::Color32::LIGHT_GRAY);
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.heading(next);
        ui.label("Blue: the spheres. Green: one second of travel.");
        ui.label("Yellow to red: where a pair will be when it hits.");
        ui.label("Drag to look around, and scroll to zoom.");
    });
    Ok(())
}

/// Turns the camera about the origin when the mouse is dragged, and zooms when it is scrolled.
fn orbit(
    mut camera: Single<&mut Transform, With<Camera>>,
    buttons: Res<ButtonInput<MouseButton>>,
    motion: Res<AccumulatedMouseMotion>,
    scroll: Res<AccumulatedMouseScroll>,
) {
    let (mut yaw, mut pitch, _) = camera.rotation.to_euler(EulerRot::YXZ);
    if buttons.pressed(MouseButton::Left) {
        yaw -= 0.005 * motion.delta.x;
        pitch = (pitch - 0.005 * motion.delta.y).clamp(-1.5, 1.5);
    }
    let distance = camera.translation.length() * 0.92_f32.powf(scroll.delta.y.clamp(-1.0, 1.0));
    camera.rotation = Quat::from_euler(EulerRot::YXZ, yaw, pitch, 0.0);
    camera.translation = camera.back() * distance.clamp(HALF_SIDE, 10.0 * HALF_SIDE);
}

fn draw_walls(mut gizmos: Gizmos) {
    gizmos.cube(
        Transform::from_scale(Vec3::splat(2.0 * HALF_SIDE)),
        Color::srgb(0.25, 0.3, 0.4),
    );
}
