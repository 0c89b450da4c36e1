//! A grenade's bounces, previewed to where its fuse ends, over an avian level: `cargo run -p grenade`.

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
const FUSE_SECONDS: f32 = 4.0;
const BLAST_RADIUS: f32 = 1.2;
const RESTITUTION: f32 = 0.55;
/// Avian's default, which the grenade and the level both have.
const FRICTION: f32 = 0.5;

const STONE: Color = Color::srgb(0.45, 0.52, 0.68);
const WOOD: Color = Color::srgb(0.62, 0.45, 0.27);
const YELLOW: Color = Color::srgb(1.0, 0.85, 0.3);
const RED: Color = Color::srgb(1.0, 0.4, 0.3);
const GREEN: Color = Color::srgb(0.4, 0.9, 0.6);

/// The throw that a click would make.
#[derive(Resource)]
struct Aim {
    velocity: Vec2,
    /// What the grenade would bounce off, in order.
    bounces: Vec<Entity>,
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
            bounces: Vec::new(),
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
            ColliderDensity(20.0),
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

/// Draws the path of the throw, each bounce, and the blast. A `Probe` stands in for the grenade, which does not exist yet.
fn preview(
    mut aim: ResMut<Aim>,
    forecast: Forecast,
    gravity: Res<Gravity>,
    mut gizmos: Gizmos,
) -> Result {
    let probe = Probe::new(Body::new(HAND, aim.velocity, RADIUS), FUSE_SECONDS)
        .with_acceleration(gravity.0)
        .with_bounces(Bounces::new(RESTITUTION).with_friction(FRICTION))
        .rolling(0.0);
    let path = forecast.path(&probe)?;
    aim.bounces = path.contacts().iter().map(|hit| hit.other).collect();
    gizmos.linestrip_2d(GROUND.map(Vec2::from), STONE);
    gizmos.linestrip_2d(path.points(), YELLOW);
    gizmos.circle_2d(HAND, RADIUS, Color::WHITE);
    for hit in path.contacts() {
        gizmos.circle_2d(path.position_at(hit.impact.time), RADIUS, YELLOW);
    }
    for radius in [RADIUS, BLAST_RADIUS] {
        gizmos.circle_2d(path.position_at(FUSE_SECONDS), radius, RED);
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
                Restitution::new(RESTITUTION).with_combine_rule(CoefficientCombine::Max),
            ),
            Transform::from_translation(HAND.extend(0.0)),
            LinearVelocity(aim.velocity),
        ));
    }
}

/// Draws each thrown grenade, marks where it will go off, and despawns it when it does.
fn follow_grenades(
    mut commands: Commands,
    mut grenades: Query<(Entity, &Transform, &mut Grenade)>,
    forecast: Forecast,
    time: Res<Time>,
    mut gizmos: Gizmos,
) {
    for (entity, place, mut grenade) in &mut grenades {
        for share in [1.0, 0.7, 0.4] {
            gizmos.circle_2d(place.translation.xy(), share * RADIUS, GREEN);
        }
        // The bridge has given the real grenade its bounces. This fails until the bridge has first seen it.
        if let Ok(path) = forecast
            .probe(entity)
            .and_then(|probe| forecast.path(&probe))
        {
            let blast = path.position_at(grenade.0.remaining_secs());
            gizmos.cross_2d(Isometry2d::new(blast, Rot2::FRAC_PI_4), 0.35, GREEN);
        }
        if grenade.0.tick(time.delta()).is_finished() {
            commands.entity(entity).despawn();
        }
    }
}

fn caption(mut contexts: EguiContexts, aim: Res<Aim>, names: Query<&Name>) -> Result {
    let verdict = match (
        aim.bounces.first().and_then(|&first| names.get(first).ok()),
        aim.bounces.len(),
    ) {
        (None, _) => "It will go off in the air".into(),
        (Some(name), 1) => format!("It will bounce once, off {name}"),
        (Some(name), count) => format!("It will bounce {count} times, first off {name}"),
    };
    let area = egui::Area::new("caption".into()).fixed_pos([40.0, 18.0]);
    area.show(contexts.ctx_mut()?, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.heading(egui::RichText::new(verdict).color(egui::Color32::YELLOW));
        let help = "Mouse: aim. Click: throw. The red ring marks where the fuse ends, and a green cross where a thrown grenade will go off.";
        ui.colored_label(egui::Color32::LIGHT_GRAY, help);
    });
    Ok(())
}
