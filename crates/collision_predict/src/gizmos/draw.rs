//! Draws the latest tick. If there is more to draw than the limit allows, only what a camera can see is drawn.

use bevy_camera::{
    Camera,
    primitives::{Frustum, Sphere},
};
use bevy_color::{Alpha, Color};
use bevy_diagnostic::{DiagnosticPath, Diagnostics};
use bevy_ecs::prelude::*;
use bevy_gizmos::prelude::*;
use bevy_math::{DMat3, Isometry3d, Quat, Vec2, Vec3};
use collision_predict_core::{
    geometry::{PredictionVector, WideVector},
    motion::{Chord, PathSection},
    world::{BodyView, Settings},
};

use super::config::PredictionGizmos;
use super::outlines::{self, Mark};
use crate::dimensions::is_on;
use crate::ids::id_of;
use crate::latest::LatestTick;
use crate::predictions::{PredictedCollision, Predictions};
use crate::settings::PredictionPlane;
use crate::warnings::WarnedAbout;

pub(super) const UNDRAWN_COUNT: DiagnosticPath =
    DiagnosticPath::const_new("collision_predict/undrawn_count");

/// A straight course is drawn for at most this many seconds, even if its horizon is infinite.
const LONGEST_COURSE: f32 = 600.0;
/// A curve is drawn to within this share of the width of the view, which is under a pixel.
const FINENESS: f64 = 1.0 / 2048.0;

/// The budget for drawing shapes is this many pieces for each body that the limit allows, since a piece takes only a few lines.
const PIECES_PER_BODY: usize = 16;
const BODY_COLOR: Color = Color::srgb(0.45, 0.8, 1.0);

type Pen<'w, 's> = Gizmos<'w, 's, PredictionGizmos>;

type TickResources<'w, V> = (
    Option<Res<'w, LatestTick<V>>>,
    Option<Res<'w, Predictions<V>>>,
);

pub(super) fn draw(
    mut pen: Pen,
    circles: TickResources<Vec2>,
    spheres: TickResources<Vec3>,
    cameras: Query<(&Camera, &Frustum)>,
    mut diagnostics: Diagnostics,
    mut warned_limit: Local<WarnedAbout<()>>,
) {
    let active = cameras.iter().filter(|(camera, _)| camera.is_active);
    let views: Vec<&Frustum> = active.map(|(_, frustum)| frustum).collect();
    let undrawn = draw_tick(&mut pen, circles, &views) + draw_tick(&mut pen, spheres, &views);
    diagnostics.add_measurement(&UNDRAWN_COUNT, || undrawn as f64);
    let limit = pen.config_ext.limit;
    if undrawn > 0 && warned_limit.is_new(()) {
        log::warn!(
            "More than {limit} bodies or collisions are in view, or too many pieces of shapes, so some are not drawn. Raise \
             PredictionGizmos::limit, or zoom in."
        );
    }
}

/// Returns how many bodies and collisions in view the limit left out.
fn draw_tick<V: PredictionVector>(
    pen: &mut Pen,
    tick: TickResources<V>,
    views: &[&Frustum],
) -> usize {
    if const { !is_on(V::AXES) } {
        return 0;
    }
    let (Some(latest), Some(predictions), true) = (tick.0, tick.1, pen.config.enabled) else {
        return 0;
    };
    let (bodies, limit) = (latest.bodies(), pen.config_ext.limit);
    let plane = bodies.settings.plane;

    // Within the limit nothing is culled, since a course can cross the view from far away.
    let mut shown = bodies.iter().filter(|record| {
        let extent = record.ball.radius + record.ball.velocity.taxicab();
        bodies.len() <= limit || is_in_view(views, plane.lift(record.ball.position), extent)
    });
    let (mut pieces, mut undrawn_shapes) = (limit.saturating_mul(PIECES_PER_BODY), 0);
    for record in shown.by_ref().take(limit) {
        if pen.config_ext.circles {
            undrawn_shapes += usize::from(!draw_figure(
                pen,
                (plane, views),
                record,
                0.0,
                &mut pieces,
                BODY_COLOR,
            ));
        }
        if !record.awaits_journey() {
            draw_motion(pen, &bodies.settings, views, record);
        }
    }
    let undrawn_bodies = shown.count() + undrawn_shapes;

    let collisions = predictions.collisions();
    let mut shown = collisions.iter().filter_map(|hit| {
        let pair = [bodies.get(id_of(hit.a))?, bodies.get(id_of(hit.b))?];
        let extent = 2.0 * pair[0].ball.radius.max(pair[1].ball.radius);
        (collisions.len() <= limit || is_in_view(views, plane.lift(hit.impact.point), extent))
            .then_some((hit, pair))
    });
    for (hit, pair) in shown.by_ref().take(limit) {
        draw_collision(pen, (plane, views), hit, pair, &mut pieces);
    }
    undrawn_bodies + shown.count()
}

/// Whether a ball is in any of the `views`. With no camera, everything counts as in view.
fn is_in_view(views: &[&Frustum], centre: Vec3, radius: f32) -> bool {
    let center = centre.into();
    let sphere = Sphere { center, radius };
    views.is_empty()
        || views
            .iter()
            .any(|view| view.intersects_sphere(&sphere, false))
}

/// The largest error in drawing a `chord` of a course that would be invisible in every view. It is infinite if the chord is out
/// of sight.
fn unseen_error<V: PredictionVector>(
    views: &[&Frustum],
    plane: PredictionPlane,
    chord: &Chord<V::Wide>,
) -> f64 {
    let middle = plane.lift(V::narrow(chord.at(0.5)));
    let radius = ((chord.to - chord.from).length() / 2.0 + chord.pad) as f32;
    let watching = views
        .iter()
        .filter(|view| is_in_view(&[view], middle, radius));
    // The distances to the left and the right side add up to the view's width at that depth.
    let width = |view: &&Frustum| {
        let [left, right, ..] = view.half_spaces;
        (left.normal_d() + right.normal_d()).dot(middle.extend(1.0))
    };
    f64::from(watching.map(width).fold(f32::INFINITY, f32::min).abs()) * FINENESS
}

/// Draws a body as it will be after `time` seconds. Returns whether the budget of `pieces` lasted for the whole body.
fn draw_figure<V: PredictionVector>(
    pen: &mut Pen,
    (plane, views): (PredictionPlane, &[&Frustum]),
    body: BodyView<V>,
    time: f32,
    pieces: &mut usize,
    color: Color,
) -> bool {
    let moved = if time > 0.0 {
        body.path(0.0).state(time.into()).position
    } else {
        V::Wide::default()
    };
    let centre = body.ball.position.widen() + moved;
    let centre = V::narrow(if time > 0.0 {
        body.wrap().inside(centre)
    } else {
        centre
    });
    if !body.has_shape() {
        draw_ball(pen, plane, centre, body.ball.radius, color);
        return true;
    }
    let rotation = body
        .turn()
        .map_or(DMat3::IDENTITY, |turn| turn.turn(time.into()).map);
    let wanted = |centre: V, radius: f32| is_in_view(views, plane.lift(centre), radius);
    outlines::outline(
        body.figure(),
        (rotation, centre),
        &wanted,
        pieces,
        &mut |mark| match mark {
            Mark::Line([from, to]) => pen.line(plane.lift(from), plane.lift(to), color),
            Mark::Ball(centre, radius) => draw_ball(pen, plane, centre, radius, color),
        },
    )
}

/// Draws a body's course and its velocity arrow.
fn draw_motion<V: PredictionVector>(
    pen: &mut Pen,
    settings: &Settings,
    views: &[&Frustum],
    view: BodyView<V>,
) {
    let (shown, color) = (pen.config_ext, BODY_COLOR);
    let (plane, body) = (settings.plane, view.ball);
    if shown.courses && (view.is_curved() || body.velocity != V::default()) {
        let until = match view.is_curved() {
            true => settings.on_curves(view.horizon),
            false => view.horizon.min(LONGEST_COURSE),
        };
        let course = PathSection {
            origin: body.position,
            path: &view.path(0.0),
            until: view.lasts_until(until),
            radius: body.radius,
        };
        let points = match views {
            _ if view.wrap().is_on() => course.points(),
            [] => course.points(),
            _ => course.points_within(&|chord| unseen_error::<V>(views, plane, chord)),
        };
        for strip in view.wrap().cut(points) {
            pen.linestrip(
                strip.into_iter().map(|point| plane.lift(point)),
                color.with_alpha(0.2),
            );
        }
    }
    if shown.velocities {
        draw_arrow(
            pen,
            plane,
            body.position,
            body.velocity,
            Color::srgb(0.45, 1.0, 0.6),
        );
    }
}

/// Draws the two bodies of a collision at the moment of impact, and their contact.
fn draw_collision<V: PredictionVector>(
    pen: &mut Pen,
    (plane, views): (PredictionPlane, &[&Frustum]),
    collision: &PredictedCollision<V>,
    bodies: [BodyView<V>; 2],
    pieces: &mut usize,
) {
    let (shown, impact) = (pen.config_ext, collision.impact);
    let color = shown.urgency_color(impact.time);
    if !impact.time.is_finite() || !impact.point.all_finite() {
        return;
    }
    if shown.ghosts {
        // A shape that is scenery needs no ghost, since it is already drawn where it will be.
        for body in bodies.into_iter().filter(|body| !body.is_fixed_shape()) {
            draw_figure(
                pen,
                (plane, views),
                body,
                impact.time,
                pieces,
                color.with_alpha(0.7),
            );
        }
    }
    if shown.contacts {
        let [a, b] = bodies.map(|body| body.ball.radius);
        let has_shape = bodies.iter().any(|body| body.has_shape());
        let size = if has_shape {
            a.min(b)
        } else {
            a.min(b).max(a.max(b) / 8.0)
        };
        draw_ball(pen, plane, impact.point, size / 6.0, color);
        // The normal is drawn both ways, because the viewer cannot tell which body is `a`.
        for way in [impact.normal, -impact.normal] {
            draw_arrow(pen, plane, impact.point, way * (0.7 * size), color);
        }
    }
}

fn draw_ball<V: PredictionVector>(
    pen: &mut Pen,
    plane: PredictionPlane,
    centre: V,
    radius: f32,
    color: Color,
) {
    let centre = plane.lift(centre);
    if V::AXES == 2 {
        let facing = Quat::from_rotation_arc(Vec3::Z, plane.arrange::<V>(Vec3::Z));
        pen.circle(Isometry3d::new(centre, facing), radius, color)
            .resolution(64);
    } else {
        pen.sphere(centre, radius, color).resolution(24);
    }
}

fn draw_arrow<V: PredictionVector>(
    pen: &mut Pen,
    plane: PredictionPlane,
    start: V,
    along: V,
    color: Color,
) {
    let (start, end) = (plane.lift(start), plane.lift(start + along));
    // Bevy's arrow needs a direction, which rounding may have taken away.
    if (end - start).try_normalize().is_some() {
        pen.arrow(start, end, color);
    }
}

#[cfg(test)]
mod tests {
    use bevy_camera::{CameraProjection, OrthographicProjection};
    use bevy_math::{DVec2, Rect};
    use bevy_transform::components::GlobalTransform;
    use collision_predict_core::motion::Path;

    use super::*;

    #[test]
    fn a_long_course_is_right_to_a_pixel_in_view_and_cheap_out_of_it() {
        let (velocity, thrust) = (DVec2::new(250.0, 500.0), DVec2::new(0.0, -500.0));
        let height = |x: f32| x * 2.0 - x * x / 250.0;
        for (width, x) in [(1000.0, 250.0), (10.0, 400.0), (1000.0, 5000.0)] {
            let centre = Vec2::new(x, height(x));
            let projection = OrthographicProjection {
                area: Rect::from_center_size(Vec2::ZERO, Vec2::splat(width)),
                ..OrthographicProjection::default_2d()
            };
            let view =
                projection.compute_frustum(&GlobalTransform::from_translation(centre.extend(0.0)));
            let course = PathSection {
                origin: Vec2::ZERO,
                path: &Path::accelerating(velocity, thrust),
                until: 600.0,
                radius: 36.0,
            };
            let points = course
                .points_within(&|chord| unseen_error::<Vec2>(&[&view], PredictionPlane::Xy, chord));
            let [from, to] = *points.array_windows().find(|[_, to]| to.x > x).unwrap();
            let error = (to - from).normalize().perp_dot(centre - from).abs();
            assert!(error < width / 2000.0, "{error} in a view of {width}");
            assert!(points.len() < 100, "{}", points.len());
        }
    }
}
