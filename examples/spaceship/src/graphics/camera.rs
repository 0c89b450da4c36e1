//! The camera, and the mapping between the world and the screen. Lengths on the screen are in points, egui's logical pixels.

use bevy::math::DVec2;
use bevy::prelude::*;
use bevy_egui::egui;

/// The scale of the closest zoom, in world units per point.
pub const MIN_SCALE: f64 = 1e-6;
// The renderer works in f32, and its matrices overflow beyond these limits.
const MAX_SCALE: f64 = 1e12;
const MAX_CENTRE: f64 = 1e15;

/// Spawns the camera and keeps it in step with [`View`].
pub fn plugin(app: &mut App) {
    app.init_resource::<View>()
        .add_systems(PreStartup, spawn_camera)
        .add_systems(Update, follow_view);
}

/// Which part of the world is showing, and where on the screen.
#[derive(Resource, Clone, Debug)]
pub struct View {
    /// The whole window, in egui's points.
    pub window: egui::Rect,
    /// The part of the window that no panel covers.
    pub area: egui::Rect,
    centre: DVec2,
    scale: f64,
}

impl Default for View {
    fn default() -> Self {
        let window = egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1280.0, 720.0));
        Self {
            window,
            area: window,
            centre: DVec2::ZERO,
            scale: 1.0,
        }
    }
}

impl View {
    /// The world position in the middle of [`Self::area`].
    pub fn centre(&self) -> DVec2 {
        self.centre
    }

    /// The scale, in world units per point on the screen.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// Where a world position is on the screen.
    pub fn screen_at(&self, world: DVec2) -> egui::Pos2 {
        let offset = ((world - self.centre) / self.scale).as_vec2();
        self.area.center() + egui::vec2(offset.x, -offset.y)
    }

    /// The world position under a point on the screen.
    pub fn world_at(&self, screen: egui::Pos2) -> DVec2 {
        let offset = screen - self.area.center();
        self.centre + DVec2::new(offset.x.into(), (-offset.y).into()) * self.scale
    }

    /// Rounds a world length to a multiple of the power of ten that is nearest to the size of one point on the screen, so that
    /// dragging gives tidy numbers.
    pub fn snap(&self, length: f64) -> f32 {
        let unit = 10_f64.powf(self.scale.log10().round());
        (((length / unit).round() * unit) as f32).clamp(f32::MIN, f32::MAX)
    }

    /// Moves the world along with a drag on the screen.
    pub fn pan(&mut self, drag: egui::Vec2) {
        self.look_at(self.world_at(self.area.center() - drag));
    }

    /// Magnifies by `factor`, keeping what is under `pivot` in place.
    pub fn zoom(&mut self, factor: f32, pivot: egui::Pos2) {
        let anchor = self.world_at(pivot);
        self.scale = (self.scale / f64::from(factor)).clamp(MIN_SCALE, MAX_SCALE);
        self.look_at(self.centre + anchor - self.world_at(pivot));
    }

    /// Pans and zooms to show the whole of a box in the world, with a margin around it.
    pub fn frame(&mut self, min: DVec2, max: DVec2) {
        let room = self.area.size().max(egui::Vec2::splat(1.0)) * egui::vec2(0.84, 0.66);
        self.fit(min, max, room);
    }

    /// Pans and zooms so that a box in the world just fits in `room`, which is a size in points.
    pub fn fit(&mut self, min: DVec2, max: DVec2, room: egui::Vec2) {
        let needed = ((max - min) / DVec2::new(room.x.into(), room.y.into())).max_element();
        let scale = if needed > 0.0 { needed } else { 1.0 };
        self.scale = scale.clamp(MIN_SCALE, MAX_SCALE);
        self.look_at(min.midpoint(max));
    }

    /// Pans just enough to bring the position `world` into the screen rectangle `room`, but by at most `most` world units.
    pub fn bring_into(&mut self, room: egui::Rect, world: DVec2, most: f64) {
        let [low, high] = [room.left_bottom(), room.right_top()].map(|at| self.world_at(at));
        let nearest = world.max(low).min(high);
        self.look_at(self.centre + (world - nearest).clamp_length_max(most));
    }

    fn look_at(&mut self, centre: DVec2) {
        self.centre = centre.clamp(DVec2::splat(-MAX_CENTRE), DVec2::splat(MAX_CENTRE));
    }
}

fn spawn_camera(mut commands: Commands) {
    commands.spawn(Camera2d);
}

/// Moves the camera to match the view. It zooms by scaling the camera's transform, so that the camera's children (the backdrop)
/// can be laid out in pixels.
fn follow_view(
    view: Res<View>,
    window: Single<&Window>,
    mut camera: Single<&mut Transform, With<Camera2d>>,
) {
    let points_per_pixel = view.window.width().max(1.0) / window.width().max(1.0);
    let scale = view.scale as f32 * points_per_pixel;
    camera.translation = view.world_at(view.window.center()).as_vec2().extend(0.0);
    camera.scale = Vec3::new(scale, scale, 1.0);
}
