//! Finds the body under the pointer.

use bevy_camera::Camera;
use bevy_ecs::{entity::EntityHashMap, prelude::*, system::SystemParam};
use bevy_math::{Vec2, Vec3};
use bevy_transform::components::GlobalTransform;
use collision_predict::prelude::*;

use crate::version::{InfinitePlane3d, Ray3d};

/// A click within this many pixels of a 2D body still picks it. Otherwise a small body would be too hard to click.
const SLACK: f32 = 6.0;
/// A ray is cast as a point that flies at this speed, which is so fast that the bodies barely move while it passes.
const RAY_SPEED: f32 = 1e9;
/// How long the ray's point flies. At `RAY_SPEED`, it covers a million units.
const RAY_SECONDS: f32 = 1e-3;

/// Each body of one dimension, with whether it has a shape.
type Bodies<'w, 's, Ball, Shape> = Query<
    'w,
    's,
    (Entity, Has<Shape>, Option<&'static PredictionLayers>),
    Or<(With<Ball>, With<Shape>)>,
>;

/// Finds bodies by point or by pixel, using their positions on the latest tick.
#[derive(SystemParam)]
pub struct BodyFinder<'w, 's> {
    flat: Bodies<'w, 's, BoundingCircle2d, BoundingShape2d>,
    solid: Bodies<'w, 's, BoundingSphere3d, BoundingShape3d>,
    forecast_2d: Option<Forecast<'w>>,
    forecast_3d: Option<Forecast3d<'w>>,
}

impl BodyFinder<'_, '_> {
    /// The 2D body that contains `point`, or else one that is within `margin` of it.
    pub fn at(&self, point: Vec2, margin: f32) -> Option<Entity> {
        let forecast = self.forecast_2d.as_ref()?;
        [0.0, margin].into_iter().find_map(|radius| {
            let probe = Body::new(point, Vec2::ZERO, radius);
            first_met(forecast, self.flat.iter(), probe, 0.0)
        })
    }

    /// The body that a camera shows at a `pixel` of its window.
    pub fn seen_by(
        &self,
        (camera, pose): (&Camera, &GlobalTransform),
        pixel: Vec2,
        plane: PredictionPlane,
    ) -> Option<Entity> {
        if !camera.logical_viewport_rect()?.contains(pixel) {
            return None;
        }
        let ray = |pixel| camera.viewport_to_world(pose, pixel).ok();
        let on_plane = |pixel| {
            let ground = InfinitePlane3d::new(plane.to_world(Vec2::ZERO, 1.0));
            Some(plane.project(ray(pixel)?.plane_intersection_point(Vec3::ZERO, ground)?))
        };
        self.along(ray(pixel)?).or_else(|| {
            let point = on_plane(pixel)?;
            self.at(point, point.distance(on_plane(pixel + Vec2::X * SLACK)?))
        })
    }

    /// The first 3D body along a ray.
    fn along(&self, ray: Ray3d) -> Option<Entity> {
        let probe = Body::new(ray.origin, ray.direction * RAY_SPEED, 0.0);
        let forecast = self.forecast_3d.as_ref()?;
        first_met(forecast, self.solid.iter(), probe, RAY_SECONDS)
    }
}

/// The body that `probe` meets first. If the probe starts inside several bodies, the one whose centre is nearest wins.
///
/// A cast cannot find a body that is on no layer, but a developer may want to inspect such a body. So the cast is used only for
/// shapes that are on a layer, and every other body is tested by its bounding circle or sphere.
fn first_met<'a, V: PredictionVector>(
    forecast: &Forecast<V>,
    bodies: impl Iterator<Item = (Entity, bool, Option<&'a PredictionLayers>)>,
    probe: Body<V>,
    seconds: f32,
) -> Option<Entity> {
    let cast = forecast.cast(probe, seconds, PredictionLayers::new(u32::MAX, u32::MAX));
    let hits = cast.iter().flatten();
    let hits: EntityHashMap<f32> = hits.map(|hit| (hit.other, hit.impact.time)).collect();
    let met = bodies.filter_map(|(entity, has_shape, layers)| {
        let ball = forecast.body(entity).ok()?;
        let is_unseen = layers.is_some_and(|it| it.memberships == 0 || it.filters == 0);
        let time = match has_shape && !is_unseen {
            true => *hits.get(&entity)?,
            false => first_impact(probe, ball, seconds)?.time,
        };
        Some((
            time,
            closest_approach(
                probe,
                Body {
                    velocity: V::default(),
                    ..ball
                },
            )
            .distance,
            entity,
        ))
    });
    let first = met.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    first.map(|(.., entity)| entity)
}

#[cfg(test)]
mod tests {
    use bevy::camera::{CameraProjection, RenderTargetInfo};
    use bevy::ecs::system::RunSystemOnce;
    use bevy::prelude::*;

    use super::*;

    /// The body that a click on each of the world positions in `places` would pick, for a camera at `eye`.
    fn seen<const N: usize>(app: &mut App, eye: Vec3, places: [Vec3; N]) -> [Option<Entity>; N] {
        app.update();
        let mut camera = Camera::default();
        camera.computed.clip_from_view = PerspectiveProjection::default().get_clip_from_view();
        camera.computed.target_info = Some(RenderTargetInfo {
            physical_size: UVec2::splat(1000),
            scale_factor: 1.0,
        });
        let pose =
            GlobalTransform::from(Transform::from_translation(eye).looking_at(Vec3::ZERO, Vec3::Y));
        let look = move |finder: BodyFinder, settings: Res<PredictionSettings>| {
            let pixels = places.map(|place| camera.world_to_viewport(&pose, place).unwrap());
            pixels.map(|pixel| finder.seen_by((&camera, &pose), pixel, settings.plane))
        };
        app.world_mut().run_system_once(look).unwrap()
    }

    fn app() -> App {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, CollisionPredictPlugin::new(Update)));
        app
    }

    #[test]
    fn in_2d_a_click_finds_small_bodies_on_large_ones_and_true_shapes_and_bodies_on_no_layer() {
        for plane in [PredictionPlane::Xy, PredictionPlane::Xz] {
            let mut app = app();
            let at = |x, y| plane.to_world(Vec2::new(x, y), 0.0);
            let world = app.world_mut();
            world.resource_mut::<PredictionSettings>().plane = plane;
            let place = |x, y| Transform::from_translation(at(x, y));
            let moon = world.spawn(BoundingCircle2d::new(10.0)).id();
            let ship = world
                .spawn((BoundingCircle2d::new(1.0), place(6.0, 0.0)))
                .id();
            let rod = world
                .spawn((
                    BoundingShape2d::rectangle(Vec2::new(20.0, 1.0)),
                    place(0.0, 20.0),
                ))
                .id();
            let mote = (
                BoundingCircle2d::new(0.0),
                PredictionLayers::new(0, 0),
                place(-20.0, 0.0),
            );
            let mote = world.spawn(mote).id();
            let places = [
                at(0.0, 3.0),
                at(6.5, 0.0),
                at(9.0, 20.0),
                at(0.0, 25.0),
                at(-20.2, 0.0),
            ];
            assert_eq!(
                seen(&mut app, plane.to_world(Vec2::Y * -30.0, 100.0), places),
                [Some(moon), Some(ship), Some(rod), None, Some(mote)]
            );
        }
    }

    #[test]
    fn in_3d_a_click_finds_the_nearest_body_however_fast_it_flies() {
        let mut app = app();
        let world = app.world_mut();
        let wall = world
            .spawn(BoundingShape3d::cuboid(Vec3::new(20.0, 20.0, 1.0)))
            .id();
        let shot = (
            BoundingSphere3d::new(1.0),
            Velocity3d(Vec3::X * 900.0),
            Transform::from_xyz(0.0, 0.0, 10.0),
        );
        let shot = world.spawn(shot).id();
        let places = [Vec3::ZERO, Vec3::X * 8.0, Vec3::X * 12.0];
        assert_eq!(
            seen(&mut app, Vec3::Z * 100.0, places),
            [Some(shot), Some(wall), None]
        );
    }
}
