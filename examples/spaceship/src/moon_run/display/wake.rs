//! The ship's wake, which shows where it has been and how hard it burned.

use bevy::prelude::*;

use crate::graphics::art::Art;
use crate::moon_run::simulation::RunSystems;
use crate::moon_run::simulation::run::{InPlay, Run, is_flying};
use crate::moon_run::simulation::ship::Ship;

/// The distance between puffs.
const SPACING: f32 = 7.0;
/// If the ship moves this many spacings in one frame, the level has restarted, and the jump leaves no wake.
const LONGEST_JUMP: f32 = 8.0;
/// How long a puff lasts, in seconds of flight.
const LIFE: f32 = 1.8;
const COASTING: Color = Color::srgb(0.35, 0.7, 1.0);
const BURNING: Color = Color::srgb(1.0, 0.6, 0.25);

/// Leaves puffs behind the ship, and fades them.
pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (puff.run_if(is_flying), fade)
            .chain()
            .in_set(RunSystems::Foresee),
    );
}

/// One puff of the wake, with the share of its life that remains.
#[derive(Component)]
#[require(InPlay)]
struct Puff(f32);

fn puff(
    mut commands: Commands,
    art: Res<Art>,
    ship: Single<(&Ship, &Transform)>,
    mut last: Local<Vec2>,
) {
    let (ship, transform) = *ship;
    let here = transform.translation.truncate();
    let puffs = last.distance(here) / SPACING;
    if !(0.0..LONGEST_JUMP).contains(&puffs) {
        *last = here;
        return;
    }
    for _ in 0..puffs as u32 {
        *last = last.move_towards(here, SPACING);
        commands.spawn((
            Puff(1.0),
            Sprite {
                image: art.glow.clone(),
                color: COASTING.mix(&BURNING, ship.throttle.length().min(1.0)),
                ..default()
            },
            Transform::from_translation(last.extend(0.5)),
        ));
    }
}

fn fade(mut commands: Commands, run: Res<Run>, mut puffs: Query<(Entity, &mut Puff, &mut Sprite)>) {
    for (entity, mut puff, mut sprite) in &mut puffs {
        puff.0 -= run.step / LIFE;
        if puff.0 <= 0.0 {
            commands.entity(entity).try_despawn();
            continue;
        }
        sprite.color.set_alpha(0.3 * puff.0 * puff.0);
        sprite.custom_size = Some(Vec2::splat(14.0 + 10.0 * puff.0));
    }
}
