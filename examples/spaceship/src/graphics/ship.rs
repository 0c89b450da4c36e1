//! The ship's sprite and its flame.

use bevy::prelude::*;

use super::art::Art;

/// How far behind the ship's centre its nozzle is, in radii.
const NOZZLE: f32 = 0.82;
/// The length and width of the flame at full thrust, in ship radii.
const FLAME: Vec2 = Vec2::new(2.8, 0.7);
/// How quickly a ship swings to a new heading, as a rate of decay per second.
pub const TURN_RATE: f32 = 12.0;

/// Draws each [`ShipLook`].
pub fn plugin(app: &mut App) {
    app.add_observer(dress)
        .add_systems(PostUpdate, pose.before(TransformSystems::Propagate));
}

/// Makes an entity look like the ship, pointing along its +x.
#[derive(Component, Default)]
pub struct ShipLook {
    /// Half the side of the sprite. The transform's scale cannot size the ship, because it would scale the bounding circle too.
    pub radius: f32,
    /// From 0 for no flame to 1 for full thrust.
    pub throttle: f32,
}

#[derive(Component)]
struct Flame;

fn dress(added: On<Add, ShipLook>, mut commands: Commands, art: Res<Art>) {
    commands
        .entity(added.entity)
        .insert(Sprite::from_image(art.ship.clone()))
        .with_child((Flame, Sprite::from_image(art.flame.clone())));
}

/// Sizes each ship's sprite, and sizes and places its flickering flame.
fn pose(
    time: Res<Time>,
    mut ships: Query<(&ShipLook, &mut Sprite), Without<Flame>>,
    mut flames: Query<(&ChildOf, &mut Sprite, &mut Transform), With<Flame>>,
) {
    let phase = time.elapsed_secs_wrapped();
    let flicker = 1.0 + 0.08 * (37.0 * phase).sin() + 0.05 * (59.0 * phase).sin();
    for (child_of, mut flame, mut place) in &mut flames {
        let Ok((look, mut hull)) = ships.get_mut(child_of.parent()) else {
            continue;
        };
        hull.custom_size = Some(Vec2::splat(2.0 * look.radius));
        let length = FLAME.x * look.throttle * flicker;
        flame.custom_size = Some(Vec2::new(length, FLAME.y) * look.radius);
        place.translation = Vec3::new(-(NOZZLE + length / 2.0) * look.radius, 0.0, -0.5);
    }
}
