//! The camera, and the mapping between the world and the screen.

use bevy::math::DVec2;
use bevy::prelude::*;
use bevy_egui::egui;

/// The closest view, in world units to a point.
pub const MIN_SCALE: f64 = 1e-6;
// The renderer works in f32, and its matrices overflow beyond these.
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

    /// World units to one point on the screen.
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

    /// Rounds a world length to the power of ten nearest to one point on the screen, so that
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

    /// Shows all of a box in the world, with a margin.
    pub fn frame(&mut self, min: DVec2, max: DVec2) {
        let room = self.area.size().max(egui::Vec2::splat(1.0)) * egui::vec2(0.84, 0.66);
        self.fit(min, max, room);
    }

    /// Shows a box in the world as large as will fit in `room`, which is in points.
    pub fn fit(&mut self, min: DVec2, max: DVec2, room: egui::Vec2) {
        let needed = ((max - min) / DVec2::new(room.x.into(), room.y.into())).max_element();
        let scale = if needed > 0.0 { needed } else { 1.0 };
        self.scale = scale.clamp(MIN_SCALE, MAX_SCALE);
        self.look_at(min.midpoint(max));
    }

    /// Pans just enough to bring a world position into a part of the screen, but by no more than `most` world units.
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

/// Zooms by scaling the camera itself, so that its children are laid out in pixels.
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
