//! A level of tiles that stops shots, and an alarm that ignores the shots that a wall will stop: `cargo run --example tiles`.

use std::f32::consts::TAU;

use bevy::prelude::*;
use collision_predict::prelude::*;
use collision_predict_egui::bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, egui};

/// `#` is a wall, and `T` is a turret.
const MAP: [&str; 13] = [
    "#########################",
    "#.......................#",
    "#..T.......##........T..#",
    "#..........##...........#",
    "#......#...........###..#",
    "#......#.......#........#",
    "#......###.....#........#",
    "#..............#........#",
    "#..............#....#...#",
    "#...###.............#...#",
    "#.......................#",
    "#.........#....T........#",
    "#########################",
];
/// The side of a tile.
const CELL: f32 = 46.0;
/// The position of the map's bottom left corner, chosen so that the map is about in the middle of the window.
const CORNER: Vec2 = Vec2::new(-12.5 * CELL, -7.2 * CELL);
const UNIT_RADIUS: f32 = 15.0;
const UNIT_SPEED: f32 = 170.0;
const SHOT_RADIUS: f32 = 5.0;
const SHOT_SPEED: f32 = 210.0;
const RELOAD_SECONDS: f32 = 1.1;
/// The unit stops this far short of a wall, so that it never rests against one.
const SKIN: f32 = 0.5;

// The layers. `PredictionLayers::new` takes the layers that a body is on, and then the layers that it collides with.
const WALL: u32 = 1 << 0;
const UNIT: u32 = 1 << 1;
const SHOT: u32 = 1 << 2;

const RED: Color = Color::srgb(1.0, 0.35, 0.3);
const GREEN: Color = Color::srgb(0.4, 0.9, 0.6);
const GREY: Color = Color::srgb(0.5, 0.55, 0.65);

/// The player's character.
#[derive(Component)]
struct Unit;

#[derive(Component)]
struct Shot;

#[derive(Component)]
struct Turret(Timer);

fn main() -> AppExit {
    App::new()
        .add_plugins((
            DefaultPlugins,
            CollisionPredictPlugin::default(),
            MoveBodiesPlugin::default(),
            EguiPlugin::default(),
        ))
        .insert_resource(PredictionSettings::default().with_horizon(6.0))
        .insert_resource(ClearColor(Color::srgb(0.02, 0.03, 0.06)))
        .add_systems(Startup, spawn)
        .add_systems(
            FixedUpdate,
            (stop_shots, walk, fire).before(PredictionSystems::Move),
        )
        .add_systems(Update, (edit, draw_bodies))
        .add_systems(EguiPrimaryContextPass, caption)
        .run()
}

/// The cells of `MAP` that hold the character `kind`. The cell (0, 0) is at the bottom left.
fn cells(kind: char) -> impl Iterator<Item = IVec2> {
    let rows = (0..).zip(MAP.iter().rev());
    rows.flat_map(move |(y, row)| {
        row.match_indices(kind)
            .map(move |(x, _)| ivec2(x as i32, y))
    })
}

/// A transform at the centre of `cell`.
fn middle(cell: IVec2) -> Transform {
    Transform::from_translation((CORNER + (cell.as_vec2() + 0.5) * CELL).extend(0.0))
}

/// The sprite of a wall tile. It is only drawn, and plays no part in predictions.
fn tile(cell: IVec2) -> impl Bundle {
    (
        Sprite::from_color(Color::srgb(0.2, 0.25, 0.36), Vec2::splat(CELL - 2.0)),
        middle(cell),
    )
}

fn spawn(mut commands: Commands) {
    commands.spawn(Camera2d);
    // The whole level is one body.
    commands.spawn((
        BoundingShape2d::tiles(Vec2::splat(CELL), cells('#')),
        Transform::from_translation(CORNER.extend(0.0)),
        PredictionLayers::new(WALL, SHOT),
    ));
    cells('#').for_each(|cell| _ = commands.spawn(tile(cell)));
    for (index, cell) in cells('T').enumerate() {
        let reload = Timer::from_seconds(RELOAD_SECONDS + 0.2 * index as f32, TimerMode::Repeating);
        commands.spawn((Turret(reload), middle(cell)));
    }
    commands.spawn((
        Unit,
        middle(ivec2(12, 5)),
        BoundingCircle2d::new(UNIT_RADIUS),
        Velocity2d::default(),
        Threats::default(),
        PredictionLayers::new(UNIT, SHOT),
    ));
}

/// Every turret fires at the unit, even if a wall is in the way.
fn fire(
    mut commands: Commands,
    time: Res<Time>,
    unit: Single<&Transform, With<Unit>>,
    mut turrets: Query<(&mut Turret, &Transform)>,
) {
    for (mut turret, place) in &mut turrets {
        if turret.0.tick(time.delta()).just_finished() {
            let aim = (unit.translation - place.translation)
                .xy()
                .normalize_or(Vec2::X);
            commands.spawn((
                Shot,
                *place,
                BoundingCircle2d::new(SHOT_RADIUS),
                Velocity2d(aim * SHOT_SPEED),
                // Ends the shot's predicted path at its first impact. Without this, a shot behind a wall would count as a threat.
                StopsAtImpact,
                PredictionLayers::new(SHOT, WALL | UNIT),
            ));
        }
    }
}

/// Despawns each shot that will hit something during this tick. The plugin only predicts impacts, and the game acts on them.
fn stop_shots(
    mut commands: Commands,
    time: Res<Time>,
    predictions: Res<Predictions>,
    shots: Query<Entity, With<Shot>>,
) {
    for shot in &shots {
        if predictions
            .involving(shot)
            .any(|hit| hit.impact.time <= time.delta_secs())
        {
            commands.entity(shot).despawn();
        }
    }
}

/// Moves the unit with the arrow keys. If a wall blocks the way, the unit slides along it by moving on one axis only.
fn walk(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    forecast: Forecast,
    unit: Single<(&Transform, &mut Velocity2d), With<Unit>>,
) {
    let (place, mut velocity) = unit.into_inner();
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let stick = vec2(
        axis(KeyCode::ArrowLeft, KeyCode::ArrowRight),
        axis(KeyCode::ArrowDown, KeyCode::ArrowUp),
    );
    let wanted = stick.normalize_or_zero() * UNIT_SPEED;
    let is_free = |velocity: &Vec2| {
        let body = Body::new(place.translation.xy(), *velocity, UNIT_RADIUS + SKIN);
        // Walls collide only with the `SHOT` layer, so the cast has to be on that layer to find them.
        let hits = forecast.cast(body, time.delta_secs(), PredictionLayers::new(SHOT, WALL));
        hits.is_ok_and(|hits| hits.is_empty())
    };
    let choices = [wanted, wanted.with_x(0.0), wanted.with_y(0.0)];
    velocity.0 = choices
        .into_iter()
        .filter(|it| *it != Vec2::ZERO)
        .find(is_free)
        .unwrap_or_default();
}

/// A click builds or clears one tile inside the outer wall.
fn edit(
    mut commands: Commands,
    buttons: Res<ButtonInput<MouseButton>>,
    window: Single<&Window>,
    mut level: Single<&mut BoundingShape2d>,
    unit: Single<&Transform, With<Unit>>,
    sprites: Query<(Entity, &Transform), With<Sprite>>,
) {
    let Some(cursor) = window
        .cursor_position()
        .filter(|_| buttons.just_pressed(MouseButton::Left))
    else {
        return;
    };
    let point = (cursor - window.size() / 2.0) * vec2(1.0, -1.0);
    let cell = ((point - CORNER) / CELL).floor().as_ivec2();
    let is_inside = IRect::new(1, 1, MAP[0].len() as i32 - 2, MAP.len() as i32 - 2).contains(cell);
    let from_unit = (middle(cell).translation - unit.translation)
        .abs()
        .max_element();
    // Tiles beside the unit cannot be edited. The last term is two ticks of walking, because the unit may move that far before
    // `Forecast` knows about a new tile.
    if !is_inside || from_unit <= CELL / 2.0 + UNIT_RADIUS + SKIN + UNIT_SPEED / 32.0 {
        return;
    }
    let old = sprites.iter().find(|(_, place)| **place == middle(cell));
    level.set_tile(cell, old.is_none());
    match old {
        Some((sprite, _)) => commands.entity(sprite).despawn(),
        None => _ = commands.spawn(tile(cell)),
    }
}

fn draw_bodies(
    mut gizmos: Gizmos,
    predictions: Res<Predictions>,
    unit: Single<(&Transform, &Threats), With<Unit>>,
    turrets: Query<&Transform, With<Turret>>,
    shots: Query<(Entity, &Transform, &Velocity2d), With<Shot>>,
) {
    let (place, threats) = *unit;
    let colour = if threats.is_empty() { GREEN } else { RED };
    for share in [1.0, 0.7, 0.4] {
        gizmos.circle_2d(place.translation.xy(), share * UNIT_RADIUS, colour);
    }
    for place in &turrets {
        gizmos.rect_2d(
            Isometry2d::new(place.translation.xy(), Rot2::radians(TAU / 8.0)),
            Vec2::splat(22.0),
            Color::WHITE,
        );
    }
    for (shot, place, velocity) in &shots {
        let is_threat = threats.iter().any(|threat| threat.other == shot);
        let (from, colour) = (place.translation.xy(), if is_threat { RED } else { GREY });
        gizmos.circle_2d(from, SHOT_RADIUS, colour);
        if let Some(hit) = predictions.involving(shot).next() {
            gizmos.line_2d(
                from,
                from + velocity.0 * hit.impact.time,
                colour.with_alpha(0.25),
            );
            gizmos.cross_2d(hit.impact.point, 5.0, colour);
        }
    }
}

fn caption(mut contexts: EguiContexts, threats: Single<&Threats>) -> Result {
    let (alarm, colour) = match threats.soonest() {
        Some(threat) => (
            format!("Alarm: a hit in {:.1} s", threat.time),
            egui::Color32::LIGHT_RED,
        ),
        None => (
            "Safe: no shot will reach you".into(),
            egui::Color32::LIGHT_GREEN,
        ),
    };
    let area = egui::Area::new("caption".into()).fixed_pos([66.0, 18.0]);
    area.show(contexts.ctx_mut()?, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.heading(egui::RichText::new(alarm).color(colour));
        let help = "Arrows: walk. Click: build or clear a tile. Red shots will reach you, and grey ones will not.";
        ui.colored_label(egui::Color32::LIGHT_GRAY, help);
    });
    Ok(())
}
