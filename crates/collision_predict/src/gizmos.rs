//! Draws the bodies and their predictions.

use bevy_app::prelude::*;
use bevy_camera::{
    Camera,
    primitives::{Frustum, Sphere},
    visibility::VisibilitySystems,
};
use bevy_color::{Alpha, Color, Mix};
use bevy_diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic};
use bevy_ecs::prelude::*;
use bevy_gizmos::prelude::*;
use bevy_math::{Vec2, Vec3};
use bevy_reflect::prelude::*;

use crate::{
    Body, PredictedCollision, PredictionVector, Predictions, bodies::Bodies, warnings::WarnedAbout,
};

/// An endless course is drawn this many seconds long.
const LONGEST_COURSE: f32 = 600.0;

/// Draws the latest tick with gizmos, in `PostUpdate`. [`PredictionGizmos`] has the switches.
#[derive(Clone, Copy, Debug, Default)]
pub struct PredictionGizmosPlugin;

impl PredictionGizmosPlugin {
    /// A diagnostic: how many bodies and collisions were in view on the latest frame, but were not
    /// drawn because of [`PredictionGizmos::limit`].
    pub const UNDRAWN_COUNT: DiagnosticPath =
        DiagnosticPath::const_new("collision_predict/undrawn_count");
}

impl Plugin for PredictionGizmosPlugin {
    fn build(&self, app: &mut App) {
        app.init_gizmo_group::<PredictionGizmos>()
            .register_type::<PredictionGizmos>()
            .register_diagnostic(Diagnostic::new(Self::UNDRAWN_COUNT))
            .add_systems(
                PostUpdate,
                draw.after(crate::PredictionSystems::Predict)
                    .after(VisibilitySystems::UpdateFrusta),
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
    /// The contact point of each collision, and the line of its normal.
    pub contacts: bool,
    /// Impacts this many seconds away are yellow, and turn red as they near: 5 by default.
    pub calm_time: f32,
    /// At most this many bodies are drawn, and as many of the soonest collisions: 2,000 by default.
    /// With more than this, only those in a camera's view are drawn. If even those are too many, one
    /// warning says so.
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

type Tick<'w, V> = (Option<Res<'w, Bodies<V>>>, Option<Res<'w, Predictions<V>>>);

fn draw(
    mut pen: Pen,
    circles: Tick<Vec2>,
    spheres: Tick<Vec3>,
    cameras: Query<(&Camera, &Frustum)>,
    mut diagnostics: Diagnostics,
    mut warned_limit: Local<WarnedAbout<()>>,
) {
    let active = cameras.iter().filter(|(camera, _)| camera.is_active);
    let views: Vec<&Frustum> = active.map(|(_, frustum)| frustum).collect();
    let undrawn = draw_tick(&mut pen, circles, &views) + draw_tick(&mut pen, spheres, &views);
    diagnostics.add_measurement(&PredictionGizmosPlugin::UNDRAWN_COUNT, || undrawn as f64);
    let limit = pen.config_ext.limit;
    if undrawn > 0 && warned_limit.is_new(()) {
        log::warn!(
            "More than {limit} bodies or collisions are in view, so some are not drawn. Raise \
             PredictionGizmos::limit, or zoom in."
        );
    }
}

/// Returns how many bodies and collisions in view the limit left out.
fn draw_tick<V: PredictionVector>(pen: &mut Pen, tick: Tick<V>, views: &[&Frustum]) -> usize {
    let (Some(bodies), Some(predictions), true) = (tick.0, tick.1, pen.config.enabled) else {
        return 0;
    };
    let limit = pen.config_ext.limit;

    // Within the limit nothing is culled, since a course can cross the view from far away.
    let mut shown = bodies.iter().filter(|mover| {
        let reach = mover.body.radius + mover.body.velocity.taxicab();
        bodies.len() <= limit || is_in_view(views, mover.body.position, reach)
    });
    for mover in shown.by_ref().take(limit) {
        draw_body(pen, mover.body, mover.horizon);
    }
    let undrawn_bodies = shown.count();

    let collisions = predictions.collisions();
    let mut shown = collisions.iter().filter_map(|hit| {
        let pair = [bodies.get(hit.a)?.body, bodies.get(hit.b)?.body];
        let reach = 2.0 * pair[0].radius.max(pair[1].radius);
        (collisions.len() <= limit || is_in_view(views, hit.impact.point, reach))
            .then_some((hit, pair))
    });
    for (hit, pair) in shown.by_ref().take(limit) {
        draw_collision(pen, hit, pair);
    }
    undrawn_bodies + shown.count()
}

/// With no camera, everything is.
fn is_in_view<V: PredictionVector>(views: &[&Frustum], centre: V, radius: f32) -> bool {
    let center = centre.to_world().into();
    let sphere = Sphere { center, radius };
    views.is_empty()
        || views
            .iter()
            .any(|view| view.intersects_sphere(&sphere, false))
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
        // Both ways, because which body is `a` means nothing to the eye.
        for way in [impact.normal, -impact.normal] {
            arrow(pen, impact.point, way * (0.7 * size), color);
        }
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
