//! Pool with no physics engine, with the paths of the cue ball and of the balls that it will hit: `cargo run --example pool`.

use bevy::{color::palettes::css, prelude::*};
use collision_predict::prelude::*;
use collision_predict_egui::bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, egui};

/// Half of the table's length and of its width, in pixels.
const HALF: Vec2 = Vec2::new(520.0, 260.0);
const RADIUS: f32 = 16.0;
/// How quickly the cloth slows a ball.
const CLOTH: f32 = 130.0;
const HARDEST: f32 = 800.0;
const CUE_SPOT: Vec2 = Vec2::new(-260.0, 0.0);

/// The shot that a click would make, and what would come of it.
#[derive(Resource)]
struct Shot {
    velocity: Vec2,
    verdict: String,
}

#[derive(Component)]
struct Ball(Srgba);

#[derive(Component)]
struct CueBall;

#[derive(Component)]
struct Pocket;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, EguiPlugin::default()))
        .add_plugins((
            CollisionPredictPlugin::default(),
            MoveBodiesPlugin::default(),
        ))
        // The hardest shot rolls for this long.
        .insert_resource(PredictionSettings::default().with_horizon(HARDEST / CLOTH))
        .insert_resource(ClearColor(Color::srgb(0.02, 0.03, 0.06)))
        .insert_resource(Shot {
            velocity: Vec2::new(520.0, 22.0),
            verdict: String::new(),
        })
        .add_systems(Startup, spawn)
        .add_systems(Update, (shoot, preview).chain())
        .add_systems(EguiPrimaryContextPass, caption)
        .add_observer(sink)
        .run()
}

fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    let mut disc = |radius: f32, colour: Srgba| {
        (
            Mesh2d(meshes.add(Circle::new(radius))),
            MeshMaterial2d(materials.add(Color::from(colour))),
        )
    };
    commands.spawn(Camera2d);
    for (colour, rim, depth) in [
        (Color::srgb(0.3, 0.18, 0.1), 70.0, -3.0),
        (Color::srgb(0.05, 0.3, 0.2), 0.0, -2.0),
    ] {
        commands.spawn((
            Sprite::from_color(colour, 2.0 * HALF + rim),
            Transform::from_xyz(0.0, 0.0, depth),
        ));
    }
    // The cushions have no `Bounces`, which makes them immovable.
    let corners = [
        [-1.0, -1.0],
        [1.0, -1.0],
        [1.0, 1.0],
        [-1.0, 1.0],
        [-1.0, -1.0],
    ];
    commands.spawn(BoundingShape2d::polyline(
        corners.map(|corner| Vec2::from(corner) * HALF),
    ));
    for [x, y] in [-1.0, 0.0, 1.0]
        .into_iter()
        .flat_map(|x| [[x, -1.0], [x, 1.0]])
    {
        let place = Transform::from_xyz(x * HALF.x, y * HALF.y, -1.0);
        commands.spawn((
            Pocket,
            place,
            BoundingCircle2d::new(RADIUS),
            ReportsImpacts,
            disc(1.6 * RADIUS, css::BLACK),
        ));
    }

    let colours = [
        css::WHITE,
        css::GOLD,
        css::DODGER_BLUE,
        css::TOMATO,
        css::VIOLET,
        css::DARK_ORANGE,
        css::AQUAMARINE,
    ];
    let places = [
        CUE_SPOT.into(),
        [120.0, 0.0],
        [230.0, 90.0],
        [250.0, -70.0],
        [370.0, 170.0],
        [380.0, 10.0],
        [340.0, -170.0],
    ];
    for (colour, [x, y]) in colours.into_iter().zip(places) {
        let motion = (
            Velocity2d::default(),
            Bounces::new(0.92),
            Deceleration(CLOTH),
        );

        let ball = (
            Ball(colour),
            BoundingCircle2d::new(RADIUS),
            Transform::from_xyz(x, y, 0.0),
            motion,
            disc(RADIUS, colour),
        );
        commands
            .spawn(ball)
            .insert_if(CueBall, || colour == css::WHITE);
    }
}

/// Aims at the cursor, and strikes on a click. The further the cursor is from the cue ball, the harder the shot.
fn shoot(
    mut shot: ResMut<Shot>,
    cue_ball: Single<(&Transform, &mut Velocity2d), With<CueBall>>,
    window: Single<&Window>,
    buttons: Res<ButtonInput<MouseButton>>,
) {
    let (place, mut velocity) = cue_ball.into_inner();
    if let Some(cursor) = window.cursor_position() {
        let target = (cursor - window.size() / 2.0) * vec2(1.0, -1.0);
        shot.velocity = (1.4 * (target - place.translation.xy())).clamp_length_max(HARDEST);
    }
    if buttons.just_pressed(MouseButton::Left) && velocity.0 == Vec2::ZERO {
        velocity.0 = shot.velocity;
    }
}

/// Draws where each ball would go. While the cue ball rolls, that is where they will go.
fn preview(
    mut shot: ResMut<Shot>,
    cue_ball: Single<Entity, With<CueBall>>,
    (balls, pockets): (Query<&Ball>, Query<(), With<Pocket>>),
    forecast: Forecast,
    mut gizmos: Gizmos,
) -> Result {
    // This fails until the first tick has run, because the plugin has not seen the ball yet.
    let Ok(mut probe) = forecast.probe(*cue_ball) else {
        return Ok(());
    };
    if probe.velocity() == Vec2::ZERO {
        probe = probe.with_velocity(shot.velocity);
    }
    let (cue_path, mut sunk) = (forecast.path(&probe)?, 0);
    let others = cue_path.knocked().iter().map(|(ball, path)| (*ball, path));
    for (ball, path) in others.chain([(*cue_ball, &cue_path)]) {
        let Ok(&Ball(colour)) = balls.get(ball) else {
            continue;
        };
        let pocket = path
            .contacts()
            .iter()
            .find(|hit| pockets.contains(hit.other));
        let end = pocket.map_or(path.end_time(), |hit| hit.impact.time);
        gizmos.linestrip_2d(path.points_until(end), colour);
        gizmos.circle_2d(path.position_at(end), RADIUS, colour);
        sunk += usize::from(pocket.is_some());
    }
    shot.verdict = format!(
        "Balls hit: {}. Balls sunk: {sunk}.",
        cue_path.knocked().len()
    );
    Ok(())
}

/// Takes a ball that reaches a pocket off the table. The cue ball goes back to its spot.
fn sink(
    impact: On<ImpactOccurred>,
    cue_ball: Single<Entity, With<CueBall>>,
    mut commands: Commands,
) {
    let mut ball = commands.entity(impact.other);
    if impact.other == *cue_ball {
        ball.insert((
            Transform::from_translation(CUE_SPOT.extend(0.0)),
            Velocity2d::default(),
        ));
    } else {
        ball.try_despawn();
    }
}

fn caption(mut contexts: EguiContexts, shot: Res<Shot>) -> Result {
    let area = egui::Area::new("caption".into()).fixed_pos([84.0, 12.0]);
    area.show(contexts.ctx_mut()?, |ui| {
        ui.visuals_mut().override_text_color = Some(egui::Color32::LIGHT_GRAY);
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.heading(&shot.verdict);
        ui.label("Mouse: aim. Click: strike. A ring marks where a ball will stop.");
    });
    Ok(())
}
