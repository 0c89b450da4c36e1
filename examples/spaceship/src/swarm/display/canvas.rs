//! A software canvas with additive blending. Drawing costs time for each pixel that is lit, with no draw call for each shape.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};

/// A disc of a smaller radius than this, in pixels, is drawn as a dot.
const SMALLEST_DISC: f32 = 0.8;

/// Red, green and blue, from 0 to 255.
pub type Light = Vec3;

/// A picture of a part of the world. Shapes are given in world units.
pub struct Canvas {
    pixels: Vec<[u8; 4]>,
    size: UVec2,
    /// The world position of the middle of the top left pixel.
    origin: Vec2,
    zoom: f32,
}

impl Canvas {
    /// A plain canvas of at least one pixel around `centre`, with `zoom` pixels to a world unit.
    pub fn new(size: UVec2, centre: Vec2, zoom: f32, background: [u8; 4]) -> Self {
        let size = size.max(UVec2::ONE);
        Self {
            pixels: [background].repeat(size.element_product() as usize),
            size,
            origin: centre + (size.as_vec2() - 1.0) * Vec2::new(-0.5, 0.5) / zoom,
            zoom,
        }
    }

    /// The zoom, in pixels per world unit.
    pub fn zoom(&self) -> f32 {
        self.zoom
    }

    /// The part of the world that shows.
    pub fn bounds(&self) -> Rect {
        let across = self.size.as_vec2() * Vec2::new(1.0, -1.0) / self.zoom;
        Rect::from_corners(self.origin, self.origin + across)
    }

    /// A filled circle with a smooth edge.
    pub fn disc(&mut self, centre: Vec2, radius: f32, light: Light) {
        let radius = radius * self.zoom;
        if radius < SMALLEST_DISC {
            // The brightness is not proportional to the area, or the smallest bodies would vanish.
            let strength = 0.5 + 1.6 * radius / SMALLEST_DISC;
            self.dot(self.pixel_at(centre), light * strength);
        } else {
            self.shade(centre, radius + 0.5, light, |distance| {
                (radius + 0.5 - distance).min(1.0)
            });
        }
    }

    /// A halo that fades to nothing at `radius`.
    pub fn glow(&mut self, centre: Vec2, radius: f32, light: Light) {
        let radius = radius * self.zoom;
        self.shade(centre, radius, light, |distance| {
            let nearness = 1.0 - distance / radius;
            nearness * nearness
        });
    }

    /// The outline of a circle.
    pub fn ring(&mut self, centre: Vec2, radius: f32, light: Light) {
        let radius = radius * self.zoom;
        self.shade(centre, radius + 1.2, light, |distance| {
            1.0 - (distance - radius).abs() / 1.2
        });
    }

    /// A thin line whose light changes from one end to the other.
    pub fn line(&mut self, from: Vec2, to: Vec2, start: Light, end: Light) {
        let (from, to) = (self.pixel_at(from), self.pixel_at(to));
        let steps = from.distance(to) as u32;
        for step in 0..steps {
            let along = step as f32 / steps as f32;
            self.dot(from.lerp(to, along), start.lerp(end, along));
        }
    }

    /// Copies the largest circle of pixels that fits in `inset` onto this canvas, centred on a world position.
    pub fn paste_round(&mut self, inset: &Self, centre: Vec2) {
        let half = inset.size.as_ivec2() / 2;
        let corner = self.pixel_at(centre).round().as_ivec2() - half;
        for (y, row) in (0..).zip(inset.pixels.chunks(inset.size.x as usize)) {
            for (x, colour) in (0..).zip(row) {
                if IVec2::new(x, y).distance_squared(half) <= half.x * half.x
                    && let Some(pixel) = self.pixel(corner.x + x, corner.y + y)
                {
                    *pixel = *colour;
                }
            }
        }
    }

    /// The finished picture.
    pub fn into_image(self) -> Image {
        let size = Extent3d {
            width: self.size.x,
            height: self.size.y,
            depth_or_array_layers: 1,
        };
        Image::new(
            size,
            TextureDimension::D2,
            self.pixels.into_flattened(),
            TextureFormat::Rgba8UnormSrgb,
            RenderAssetUsages::default(),
        )
    }

    #[inline]
    fn pixel_at(&self, world: Vec2) -> Vec2 {
        (world - self.origin) * Vec2::new(self.zoom, -self.zoom)
    }

    /// Lights each pixel within `reach` pixels of a world position. `strength` maps the pixel's distance to its brightness.
    fn shade(&mut self, centre: Vec2, reach: f32, light: Light, strength: impl Fn(f32) -> f32) {
        let centre = self.pixel_at(centre);
        let first = (centre - reach + 1.0).as_ivec2().max(IVec2::ZERO);
        let end = (centre + reach + 1.0).as_ivec2().min(self.size.as_ivec2());
        for y in first.y..end.y {
            for x in first.x..end.x {
                let distance = Vec2::new(x as f32, y as f32).distance(centre);
                if distance < reach {
                    self.add(x, y, light, strength(distance));
                }
            }
        }
    }

    /// Shares light among the four nearest pixels, so that slow dots glide instead of jumping.
    fn dot(&mut self, at: Vec2, light: Light) {
        if at.x < 0.0 || at.y < 0.0 || at.x >= self.size.x as f32 || at.y >= self.size.y as f32 {
            return;
        }
        let (x, y) = (at.x as i32, at.y as i32);
        let (right, down) = (at.x - x as f32, at.y - y as f32);
        self.add(x, y, light, (1.0 - right) * (1.0 - down));
        self.add(x + 1, y, light, right * (1.0 - down));
        self.add(x, y + 1, light, (1.0 - right) * down);
        self.add(x + 1, y + 1, light, right * down);
    }

    #[inline]
    fn add(&mut self, x: i32, y: i32, light: Light, strength: f32) {
        if let Some([red, green, blue, _]) = self.pixel(x, y) {
            *red = red.saturating_add((light.x * strength) as u8);
            *green = green.saturating_add((light.y * strength) as u8);
            *blue = blue.saturating_add((light.z * strength) as u8);
        }
    }

    #[inline]
    fn pixel(&mut self, x: i32, y: i32) -> Option<&mut [u8; 4]> {
        // A negative coordinate wraps round to a huge one.
        let (x, y) = (x as u32, y as u32);
        if x < self.size.x && y < self.size.y {
            self.pixels.get_mut((y * self.size.x + x) as usize)
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disc_lands_where_it_is_in_the_world_and_does_not_wrap_at_an_edge() {
        let mut canvas = Canvas::new(UVec2::splat(41), Vec2::ZERO, 2.0, [0; 4]);
        canvas.disc(Vec2::new(10.0, 5.0), 2.0, Light::X * 200.0);
        canvas.disc(Vec2::splat(-1e9), 0.1, Light::ONE * 200.0);
        assert_eq!(canvas.pixel(40, 10), Some(&mut [200, 0, 0, 0]));
        for (index, pixel) in canvas.pixels.iter().enumerate() {
            let at = Vec2::new((index % 41) as f32, (index / 41) as f32);
            let covered = at.distance(Vec2::new(40.0, 10.0)) < 4.5;
            assert_eq!(*pixel != [0; 4], covered, "at {at}");
        }
    }
}
