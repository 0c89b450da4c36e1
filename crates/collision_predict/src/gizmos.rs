//! Draws the bodies and their predictions.

use bevy_app::prelude::*;
use bevy_color::{Alpha, Color, Mix};
use bevy_ecs::prelude::*;
use bevy_gizmos::prelude::*;
use bevy_math::{Vec2, Vec3};
use bevy_reflect::prelude::*;

use crate::{Body, PredictedCollision, PredictionVector, Predictions, bodies::Bodies};

/// An endless course is drawn this many seconds long.
const LONGEST_COURSE: f32 = 600.0;

/// Draws the latest tick with gizmos, in `PostUpdate`. [`PredictionGizmos`] has the switches.
#[derive(Clone, Copy, Debug, Default)]
pub struct PredictionGizmosPlugin;

impl Plugin for PredictionGizmosPlugin {
    fn build(&self, app: &mut App) {
        app.init_gizmo_group::<PredictionGizmos>()
            .register_type::<PredictionGizmos>()
            .add_systems(
                PostUpdate,
                (draw::<Vec2>, draw::<Vec3>)
                    .chain()
                    .after(crate::PredictionSystems::Predict),
            );
    }

    fn finish(&self, app: &mut App) {
        if !app.is_plugin_added::<crate::CollisionPredictPlugin>() {
            log::warn!("PredictionGizmosPlugin has nothing to draw: add CollisionPredictPlugin.");
        }
    }
}

/// What [`PredictionGizmosPlugin`] draws. Every part is on at first.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use bevy_gizmos::prelude::*;
/// # use collision_predict::prelude::*;
/// fn hide_courses(mut store: ResMut<GizmoConfigStore>) {
///     store.config_mut::<PredictionGizmos>().1.courses = false;
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Reflect, GizmoConfigGroup)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default)
)]
#[reflect(Default)]
#[non_exhaustive]
pub struct PredictionGizmos {
    /// The outline of each body.
    pub circles: bool,
    /// An arrow as long as one second of travel.
    pub velocities: bool,
    /// Each body's path as far as its horizon.
    pub courses: bool,
    /// Both bodies of each collision, where they are at the moment of impact.
    pub ghosts: bool,
    /// The contact point and normal of each collision.
    pub contacts: bool,
    /// Impacts this many seconds away are yellow, and turn red as they near: 5 by default.
    pub calm_time: f32,
    /// At most this many bodies are drawn, and as many of the soonest collisions: 2,000 by default.
    pub limit: usize,
}

impl Default for PredictionGizmos {
    fn default() -> Self {
        Self {
            circles: true,
            velocities: true,
            courses: true,
            ghosts: true,
            contacts: true,
            calm_time: 5.0,
            limit: 2000,
        }
    }
}

macro_rules! setters {
    ($($setter:ident: $field:ident: $kind:ty),* $(,)?) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](Self::", stringify!($field), ").")]
        #[must_use]
        pub const fn $setter(self, $field: $kind) -> Self {
            Self { $field, ..self }
        }
    )*};
}

impl PredictionGizmos {
    setters! {
        with_circles: circles: bool,
        with_velocities: velocities: bool,
        with_courses: courses: bool,
        with_ghosts: ghosts: bool,
        with_contacts: contacts: bool,
        with_calm_time: calm_time: f32,
        with_limit: limit: usize,
    }

    fn urgency_color(&self, time: f32) -> Color {
        let calm = if time < self.calm_time {
            time / self.calm_time
        } else {
            1.0
        };
        Color::srgb(1.0, 0.2, 0.2).mix(&Color::srgb(1.0, 0.85, 0.25), calm)
    }
}

type Pen<'w, 's> = Gizmos<'w, 's, PredictionGizmos>;

fn draw<V: PredictionVector>(
    mut pen: Pen,
    bodies: Option<Res<Bodies<V>>>,
    predictions: Option<Res<Predictions<V>>>,
) {
    let (Some(bodies), Some(predictions)) = (bodies, predictions) else {
        return;
    };
    if !pen.config.enabled {
        return;
    }
    let limit = pen.config_ext.limit;
    for mover in bodies.iter().take(limit) {
        draw_body(&mut pen, mover.body, mover.horizon);
    }
    for collision in predictions.collisions().iter().take(limit) {
        if let (Some(a), Some(b)) = (bodies.get(collision.a), bodies.get(collision.b)) {
            draw_collision(&mut pen, collision, [a.body, b.body]);
        }
    }
}

fn draw_body<V: PredictionVector>(pen: &mut Pen, body: Body<V>, horizon: f32) {
    let (shown, color) = (pen.config_ext, Color::srgb(0.45, 0.8, 1.0));
    if shown.circles {
        outline(pen, body.position, body.radius, color);
    }
    if body.velocity == V::default() {
        return;
    }
    if shown.courses {
        let end = body.position_at(horizon.min(LONGEST_COURSE));
        pen.line(
            body.position.to_world(),
            end.to_world(),
            color.with_alpha(0.2),
        );
    }
    if shown.velocities {
        arrow(
            pen,
            body.position,
            body.velocity,
            Color::srgb(0.45, 1.0, 0.6),
        );
    }
}

fn draw_collision<V: PredictionVector>(
    pen: &mut Pen,
    collision: &PredictedCollision<V>,
    bodies: [Body<V>; 2],
) {
    let (shown, impact) = (pen.config_ext, collision.impact);
    let color = shown.urgency_color(impact.time);
    if !impact.time.is_finite() || !impact.point.all_finite() {
        return;
    }
    if shown.ghosts {
        for body in bodies {
            outline(
                pen,
                body.position_at(impact.time),
                body.radius,
                color.with_alpha(0.7),
            );
        }
    }
    if shown.contacts {
        let [a, b] = bodies.map(|body| body.radius);
        let size = a.min(b).max(a.max(b) / 8.0);
        outline(pen, impact.point, size / 6.0, color);
        arrow(pen, impact.point, impact.normal * size, color);
    }
}

fn outline<V: PredictionVector>(pen: &mut Pen, centre: V, radius: f32, color: Color) {
    let centre: Vec3 = centre.to_world();
    if V::AXES == 2 {
        pen.circle_2d(centre.truncate(), radius, color)
            .resolution(64);
    } else {
        pen.sphere(centre, radius, color).resolution(24);
    }
}

fn arrow<V: PredictionVector>(pen: &mut Pen, start: V, along: V, color: Color) {
    let (start, end) = (start.to_world(), (start + along).to_world());
    // Bevy's arrow needs a direction, which rounding may have taken away.
    if (end - start).try_normalize().is_some() {
        pen.arrow(start, end, color);
    }
}
