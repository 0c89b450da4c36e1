//! Paints every body into one texture, which one sprite shows.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32};
use collision_predict::prelude::*;

use super::canvas::{Canvas, Light};
use crate::Scene;
use crate::graphics::camera::View;
use crate::swarm::simulation::controls::Controls;
use crate::swarm::simulation::population::{Errand, Pilot, Signals};
use crate::swarm::simulation::{SwarmSystems, add_scene_resource};
use crate::ui::theme;

/// The colour of a body that holds its course.
pub const COASTING: Color32 = Color32::from_rgb(58, 122, 214);
/// The colour of a body that flies a curve.
pub const CURVING: Color32 = Color32::from_rgb(150, 104, 226);
/// The colour of a body with an impact within the horizon.
pub const THREATENED: Color32 = theme::CAUTION;
/// The colour of a body that has just collided.
pub const STRUCK: Color32 = Color32::from_rgb(255, 72, 64);
/// The colour of a body that has just dodged.
pub const DODGED: Color32 = Color32::from_rgb(70, 235, 140);
/// The radius of the lens, in points.
pub const LENS_RADIUS: f32 = 115.0;
/// The zoom inside the lens, in points per world unit.
pub const LENS_ZOOM: f32 = 4.0;

const BACKGROUND: [u8; 4] = [5, 8, 20, 255];
/// The most pixels that the picture has. A larger playfield is painted at a lower resolution, and stretched.
const MOST_PIXELS: f32 = 2e6;
/// Below this zoom, in pixels per world unit, a body is drawn with no tail, glow or ring.
const DETAIL_ZOOM: f32 = 1.0;
/// A tail shows this many seconds of travel.
const TAIL_TIME: f32 = 1.0;
/// Above this zoom, in pixels per world unit, tails show less travel, or they would hide a crowd.
const TAIL_ZOOM: f32 = 2.5;
/// A body that is further than this outside the view, in world units, is not painted. Its tail and glow would hardly show.
const REACH: f32 = 10.0;

/// Repaints the picture each frame.
pub fn plugin(app: &mut App) {
    add_scene_resource::<Lens>(app);
    app.add_systems(OnEnter(Scene::Swarm), spawn_picture)
        .add_systems(Update, paint.in_set(SwarmSystems::Show));
}

/// The screen position of the magnifying lens, which appears only while the bodies are too small to make out.
#[derive(Resource, Default)]
pub struct Lens(pub Option<egui::Pos2>);

#[derive(Component)]
struct Picture;

fn spawn_picture(mut commands: Commands, mut images: ResMut<Assets<Image>>) {
    commands.spawn((
        Picture,
        Sprite::from_image(images.add(Image::transparent())),
        DespawnOnExit(Scene::Swarm),
    ));
}

fn paint(
    view: Res<View>,
    lens: Res<Lens>,
    controls: Res<Controls>,
    window: Single<&Window>,
    bodies: Query<(
        &Transform,
        &Velocity2d,
        &BoundingCircle2d,
        &Pilot,
        &Signals,
        Has<Errand>,
    )>,
    picture: Single<(&mut Sprite, &mut Transform), (With<Picture>, Without<Pilot>)>,
    mut images: ResMut<Assets<Image>>,
) -> Result {
    let points = Vec2::new(view.area.width(), view.area.height()).max(Vec2::ONE);
    let finest = (MOST_PIXELS / points.element_product()).sqrt();
    let pixels_per_point = (window.physical_width() as f32 / view.window.width()).min(finest);
    let canvas_of = |points: Vec2, centre: Vec2, zoom: f32| {
        let size = (points * pixels_per_point).round().as_uvec2();
        Canvas::new(size, centre, zoom * pixels_per_point, BACKGROUND)
    };
    let paint_bodies = |canvas: &mut Canvas| {
        let in_sight = canvas.bounds().inflate(REACH);
        for (transform, velocity, circle, pilot, signals, has_errand) in &bodies {
            let position = transform.translation.truncate();
            if in_sight.contains(position) {
                let body = Body::new(position, velocity.0, circle.radius);
                paint_body(
                    canvas,
                    body,
                    pilot.curves(&controls) && !has_errand,
                    signals,
                );
            }
        }
    };

    let centre = view.centre().as_vec2();
    let mut canvas = canvas_of(points, centre, view.scale().recip() as f32);
    paint_bodies(&mut canvas);
    if let Some(position) = lens.0 {
        let focus = view.world_at(position).as_vec2();
        let mut inset = canvas_of(Vec2::splat(2.0 * LENS_RADIUS), focus, LENS_ZOOM);
        paint_bodies(&mut inset);
        canvas.paste_round(&inset, focus);
    }

    let (mut sprite, mut transform) = picture.into_inner();
    sprite.custom_size = Some(canvas.bounds().size());
    transform.translation = centre.extend(0.0);
    images.insert(&sprite.image, canvas.into_image())?;
    Ok(())
}

fn paint_body(canvas: &mut Canvas, body: Body, curves: bool, signals: &Signals) {
    let Body {
        position, radius, ..
    } = body;
    let mut colour = light(if curves { CURVING } else { COASTING });
    if let Some(threat) = signals.threat {
        colour = light(THREATENED) * (0.8 + 0.2 * threat.urgency);
    }
    colour = colour
        .lerp(light(DODGED), (2.0 * signals.dodged).min(1.0))
        .lerp(light(STRUCK), (2.0 * signals.struck).min(1.0));
    canvas.disc(position, radius, colour);
    if canvas.zoom() < DETAIL_ZOOM {
        return;
    }

    let rim = body.velocity.normalize_or_zero() * radius;
    let tail_end =
        position - rim - body.velocity * TAIL_TIME * (TAIL_ZOOM / canvas.zoom()).clamp(0.25, 1.0);
    canvas.line(position - rim, tail_end, colour * 0.85, Light::ZERO);
    if let Some(threat) = signals.threat {
        canvas.glow(position, radius * 3.0, colour * 0.7 * threat.urgency);
        canvas.line(position, threat.point, colour * 0.15, colour * 0.5);
    }
    if signals.struck > 0.0 {
        let spread = radius * (3.5 - 2.5 * signals.struck);
        canvas.ring(position, spread, light(STRUCK) * signals.struck * 0.8);
    }
}

#[inline]
fn light(colour: Color32) -> Light {
    Light::new(colour.r().into(), colour.g().into(), colour.b().into())
}
