//! A grenade's arc and landing point, previewed over an avian level: `cargo run -p grenade`.

use avian2d::prelude::*;
use bevy::prelude::*;
use collision_predict_avian::prelude::*;
use collision_predict_egui::bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, egui};

/// The outline of the ground. Lengths are in metres, which avian's default settings assume.
const GROUND: [[f32; 2]; 11] = [
    [-15.5, 7.0],
    [-15.5, -4.0],
    [-10.0, -4.0],
    [-8.0, -6.5],
    [-2.0, -7.5],
    [1.0, -5.0],
    [8.0, -5.0],
    [10.0, -7.0],
    [13.0, -6.0],
    [15.5, -2.0],
    [15.5, 7.0],
];
const PIXELS_PER_METRE: f32 = 40.0;
/// Where grenades are thrown from.
const HAND: Vec2 = Vec2::new(-13.0, -2.6);
const RADIUS: f32 = 0.25;
/// The speed of the hardest throw, in metres a second.
const FASTEST: f32 = 20.0;
const FUSE_SECONDS: f32 = 5.0;

const STONE: Color = Color::srgb(0.45, 0.52, 0.68);
const WOOD: Color = Color::srgb(0.62, 0.45, 0.27);
const YELLOW: Color = Color::srgb(1.0, 0.85, 0.3);
const GREEN: Color = Color::srgb(0.4, 0.9, 0.6);

/// The throw that a click would make.
#[derive(Resource)]
struct Aim {
    velocity: Vec2,
    /// The seconds until the grenade's first impact, and the entity that it would hit.
    landing: Option<(f32, Entity)>,
}

#[derive(Component)]
struct Grenade(Timer);

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, EguiPlugin::default()))
        .add_plugins((PhysicsPlugins::default(), AvianPredictPlugin::default()))
        .insert_resource(ClearColor(Color::srgb(0.02, 0.03, 0.06)))
        .insert_resource(Aim {
            velocity: Vec2::new(11.0, 9.0),
            landing: None,
        })
        .add_systems(Startup, spawn)
        .add_systems(Update, (aim, preview, throw, follow_grenades).chain())
        .add_systems(EguiPrimaryContextPass, caption)
        .run()
}

/// Spawns the level, with avian's components only. `AvianPredictPlugin` needs nothing more to predict against it.
fn spawn(mut commands: Commands) {
    commands.spawn((
        Camera2d,
        Transform::from_scale(Vec3::splat(PIXELS_PER_METRE.recip()).with_z(1.0)),
    ));
    let ground = Collider::polyline(GROUND.map(Vec2::from).to_vec(), None);
    commands.spawn((Name::new("the ground"), RigidBody::Static, ground));
    let block = |size: Vec2, colour| {
        (
            Collider::rectangle(size.x, size.y),
            Sprite::from_color(colour, size),
        )
    };
    for [x, y] in [
        [4.0, -4.5],
        [5.1, -4.5],
        [6.2, -4.5],
        [4.55, -3.5],
        [5.65, -3.5],
        [5.1, -2.5],
    ] {
        commands.spawn((
            Name::new("a crate"),
            RigidBody::Dynamic,
            block(Vec2::ONE, WOOD),
            Transform::from_xyz(x, y, 0.0),
        ));
    }
    commands.spawn((
        Name::new("the windmill"),
        RigidBody::Kinematic,
        block(vec2(6.0, 0.4), STONE),
        AngularVelocity(0.8),
        Transform::from_xyz(-1.0, 1.0, 0.0),
    ));
}

/// Aims at the cursor. The further the cursor is from the hand, the harder the throw.
fn aim(mut aim: ResMut<Aim>, window: Single<&Window>) {
    if let Some(cursor) = window.cursor_position() {
        let target = (cursor - window.size() / 2.0) * vec2(1.0, -1.0) / PIXELS_PER_METRE;
        aim.velocity = (1.5 * (target - HAND)).clamp_length_max(FASTEST);
    }
}

/// Draws the arc and the first impact of the throw. A `Probe` stands in for the grenade, which does not exist yet.
fn preview(
    mut aim: ResMut<Aim>,
    forecast: Forecast,
    gravity: Res<Gravity>,
    mut gizmos: Gizmos,
) -> Result {
    let probe = Probe::new(Body::new(HAND, aim.velocity, RADIUS), FUSE_SECONDS)
        .with_acceleration(gravity.0);
    let (path, hits) = (forecast.path(&probe)?, forecast.hits(&probe)?);
    aim.landing = hits.first().map(|hit| (hit.impact.time, hit.other));
    let flight = aim.landing.map_or(FUSE_SECONDS, |(time, _)| time);
    gizmos.linestrip_2d(GROUND.map(Vec2::from), STONE);
    gizmos.linestrip_2d(path.points_until(flight), YELLOW);
    gizmos.circle_2d(HAND, RADIUS, Color::WHITE);
    gizmos.circle_2d(path.position_at(flight), RADIUS, YELLOW);
    if let Some(hit) = hits.first() {
        gizmos
            .arrow_2d(
                hit.impact.point,
                hit.impact.point - hit.impact.normal * 1.2,
                Color::WHITE,
            )
            .with_tip_length(0.25);
    }
    Ok(())
}

fn throw(mut commands: Commands, aim: Res<Aim>, buttons: Res<ButtonInput<MouseButton>>) {
    if buttons.just_pressed(MouseButton::Left) {
        commands.spawn((
            Grenade(Timer::from_seconds(FUSE_SECONDS, TimerMode::Once)),
            Name::new("a grenade"),
            (
                RigidBody::Dynamic,
                Collider::circle(RADIUS),
                ColliderDensity(8.0),
                Restitution::new(0.6),
            ),
            Transform::from_translation(HAND.extend(0.0)),
            LinearVelocity(aim.velocity),
        ));
    }
}

/// Draws each thrown grenade, marks where it will next hit, and despawns it when its fuse runs out.
fn follow_grenades(
    mut commands: Commands,
    mut grenades: Query<(Entity, &Transform, &mut Grenade)>,
    predictions: Res<Predictions>,
    time: Res<Time>,
    mut gizmos: Gizmos,
) {
    for (entity, place, mut grenade) in &mut grenades {
        for share in [1.0, 0.7, 0.4] {
            gizmos.circle_2d(place.translation.xy(), share * RADIUS, GREEN);
        }
        if let Some(hit) = predictions
            .involving(entity)
            .find(|hit| hit.impact.time > 0.0)
        {
            gizmos.cross_2d(
                Isometry2d::new(hit.impact.point, Rot2::FRAC_PI_4),
                0.25,
                GREEN,
            );
        }
        if grenade.0.tick(time.delta()).is_finished() {
            commands.entity(entity).despawn();
        }
    }
}

fn caption(mut contexts: EguiContexts, aim: Res<Aim>, names: Query<&Name>) -> Result {
    let verdict = match aim
        .landing
        .and_then(|(time, other)| Some((time, names.get(other).ok()?)))
    {
        Some((time, name)) => format!("It will hit {name} in {time:.2} s"),
        None => "It will go off in the air".into(),
    };
    let area = egui::Area::new("caption".into()).fixed_pos([40.0, 18.0]);
    area.show(contexts.ctx_mut()?, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.heading(egui::RichText::new(verdict).color(egui::Color32::YELLOW));
        let help = "Mouse: aim. Click: throw. A green cross marks where a grenade will next hit.";
        ui.colored_label(egui::Color32::LIGHT_GRAY, help);
    });
    Ok(())
}
