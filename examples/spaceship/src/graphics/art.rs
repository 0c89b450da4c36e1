//! The pictures, built into the binary so that it runs from any folder.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use image::imageops::FilterType;

/// Makes [`Art`] available.
pub fn plugin(app: &mut App) {
    app.init_resource::<Art>();
}

/// A handle to each picture in `assets/art`.
#[derive(Resource)]
pub struct Art {
    /// The ship, which points along +x and fills its bounding circle.
    pub ship: Handle<Image>,
    /// The exhaust flame. The right edge of the picture goes at the ship's nozzle.
    pub flame: Handle<Image>,
    /// The moon, which fills its bounding circle.
    pub moon: Handle<Image>,
    /// Three rocks, each of which nearly fills its bounding circle.
    pub rocks: [Handle<Image>; 3],
    /// The far wall of the canyon. Its layers of rock run along y.
    pub cliff: Handle<Image>,
    /// A soft white dot, for stars and sparks.
    pub glow: Handle<Image>,
    /// The backdrop.
    pub nebula: Handle<Image>,
}

impl FromWorld for Art {
    fn from_world(world: &mut World) -> Self {
        let mut images = world.resource_mut::<Assets<Image>>();
        let mut add = |png: &[u8]| images.add(decode(png));
        Self {
            ship: add(include_bytes!("../../../../assets/art/ship.png")),
            flame: add(include_bytes!("../../../../assets/art/flame.png")),
            moon: add(include_bytes!("../../../../assets/art/moon.png")),
            rocks: [
                add(include_bytes!("../../../../assets/art/rock-1.png")),
                add(include_bytes!("../../../../assets/art/rock-2.png")),
                add(include_bytes!("../../../../assets/art/rock-3.png")),
            ],
            cliff: add(include_bytes!("../../../../assets/art/cliff.png")),
            glow: add(include_bytes!("../../../../assets/art/glow.png")),
            nebula: add(include_bytes!("../../../../assets/art/nebula.png")),
        }
    }
}

/// Decodes a square PNG and adds mipmaps, without which the picture would shimmer when zoomed out.
fn decode(png: &[u8]) -> Image {
    let mut level = image::load_from_memory(png).expect("the built-in art is valid PNG");
    let mut texture = Image::from_dynamic(level.clone(), true, RenderAssetUsages::default());
    while level.width() > 1 {
        let half = level.width() / 2;
        level = level.resize_exact(half, half, FilterType::Triangle);
        let pixels = texture.data.get_or_insert_default();
        pixels.extend_from_slice(level.to_rgba8().as_raw());
        texture.texture_descriptor.mip_level_count += 1;
    }
    texture
}
