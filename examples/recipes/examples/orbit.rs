//! A ship in orbit, with its path drawn: `cargo run --example orbit`.

use bevy::prelude::*;
use collision_predict::prelude::*;
use collision_predict_egui::bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, egui};

/// The engine's acceleration, in units a second squared.
const THRUST: f32 = 25.0;
const SHIP_RADIUS: f32 = 7.0;

#[derive(Component)]
struct Ship;

fn main() -> AppExit {
    App::new()
        .add_plugins((
            DefaultPlugins,
            CollisionPredictPlugin::default(),
            MoveBodiesPlugin::default(),
            EguiPlugin::default(),
        ))
        .insert_resource(PredictionSettings::default().with_horizon(12.0))
        .insert_resource(ClearColor(Color::srgb(0.02, 0.03, 0.06)))
        .add_systems(Startup, spawn)
        .add_systems(
            FixedUpdate,
            (start_again_after_a_crash, burn)
                .chain()
                .before(PredictionSystems::Move),
        )
        .add_systems(Update, (draw_bodies, draw_path))
        .add_systems(EguiPrimaryContextPass, caption)
        .run()
}

fn spawn(mut commands: Commands) {
    commands.spawn(Camera2d);
    commands.spawn((
        Name::new("planet"),
        BoundingCircle2d::new(70.0),
        // Pulls whatever is `Attracted`. The arguments are the strength (surface gravity × radius²) and the radius.
        Attractor::new(2e6, 70.0),
    ));
    // The moon is the child of a spinning entity, which carries it round the planet in a circle.
    commands.spawn((
        Spin2d(0.24),
        children![(
            Name::new("moon"),
            Transform::from_xyz(0.0, 320.0, 0.0),
            BoundingCircle2d::new(22.0),
            Attractor::new(6e4, 22.0)
        )],
    ));
    commands.spawn((Ship, BoundingCircle2d::new(SHIP_RADIUS), Attracted, start()));
}

/// The position and velocity that put the ship in a slightly elliptical orbit.
fn start() -> impl Bundle {
    (
        Transform::from_xyz(130.0, 0.0, 0.0),
        Velocity2d(Vec2::Y * 138.0),
    )
}

/// An impact time of zero means that the ship is touching something now.
fn start_again_after_a_crash(
    mut commands: Commands,
    ship: Single<Entity, With<Ship>>,
    predictions: Res<Predictions>,
) {
    if predictions
        .involving(*ship)
        .any(|hit| hit.impact.time == 0.0)
    {
        commands.entity(*ship).insert(start());
    }
}

/// The up and down arrows thrust along the ship's direction of travel, or against it.
fn burn(
    mut velocity: Single<&mut Velocity2d, With<Ship>>,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
) {
    let throttle =
        f32::from(keys.pressed(KeyCode::ArrowUp)) - f32::from(keys.pressed(KeyCode::ArrowDown));
    let ahead = velocity.normalize_or_zero();
    velocity.0 += ahead * throttle * THRUST * time.delta_secs();
}

fn draw_bodies(mut gizmos: Gizmos, bodies: Query<(&GlobalTransform, &BoundingCircle2d)>) {
    for (place, circle) in &bodies {
        gizmos
            .circle_2d(place.translation().xy(), circle.radius, Color::WHITE)
            .resolution(64);
    }
}

/// Draws the ship's predicted path: in green if it is clear, and otherwise in red as far as the first impact.
fn draw_path(
    mut gizmos: Gizmos,
    ship: Single<Entity, With<Ship>>,
    forecast: Forecast,
    predictions: Res<Predictions>,
) {
    // This fails until the first tick has run, because the plugin has not seen the ship yet.
    let Ok(path) = forecast
        .probe(*ship)
        .and_then(|probe| forecast.path(&probe))
    else {
        return;
    };
    let Some(hit) = predictions.involving(*ship).next() else {
        return gizmos.linestrip_2d(path.points(), Color::srgb(0.4, 0.9, 0.6));
    };
    let red = Color::srgb(1.0, 0.35, 0.3);
    gizmos.linestrip_2d(path.points_until(hit.impact.time), red);
    gizmos.circle_2d(path.position_at(hit.impact.time), SHIP_RADIUS, red);
}

fn caption(
    mut contexts: EguiContexts,
    ship: Single<Entity, With<Ship>>,
    predictions: Res<Predictions>,
    names: Query<&Name>,
) -> Result {
    // `involving` lists the ship's collisions soonest first, with the ship as `a` and the other body as `b`.
    let verdict = match predictions.involving(*ship).next() {
        Some(hit) => format!("Hits the {} in {:.1} s", names.get(hit.b)?, hit.impact.time),
        None => "Clear for 12 s".into(),
    };
    let area = egui::Area::new("caption".into()).fixed_pos([16.0, 12.0]);
    area.show(contexts.ctx_mut()?, |ui| {
        ui.visuals_mut().override_text_color = Some(egui::Color32::LIGHT_GRAY);
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.heading(verdict);
        ui.label("Up arrow: speed up. Down arrow: slow down.");
    });
    Ok(())
}
