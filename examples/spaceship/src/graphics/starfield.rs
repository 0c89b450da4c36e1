//! The backdrop: a nebula, and stars that slide past at different depths.

use bevy::math::DVec2;
use bevy::prelude::*;

use crate::graphics::art::Art;
use crate::graphics::camera::View;

const STAR_COUNT: usize = 420;

/// Spawns the backdrop as children of the camera, and keeps it covering the window.
pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(Color::srgb(0.018, 0.026, 0.062)))
        .add_systems(Startup, spawn_backdrop)
        .add_systems(Update, (cover_window, slide_stars));
}

#[derive(Component)]
struct Nebula;

#[derive(Component)]
struct Star {
    /// The star's position before any panning, as a fraction of the window's size.
    home: DVec2,
    /// How many pixels the star slides for each world unit that the view moves.
    parallax: f64,
}

fn spawn_backdrop(mut commands: Commands, art: Res<Art>, camera: Single<Entity, With<Camera2d>>) {
    commands.spawn((
        Nebula,
        Sprite::from_image(art.nebula.clone()),
        Transform::from_xyz(0.0, 0.0, -20.0),
        ChildOf(*camera),
    ));
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..STAR_COUNT {
        let nearness = random.f32().powi(4);
        let warmth = random.f32();
        commands.spawn((
            Star {
                home: DVec2::new(random.f64(), random.f64()),
                parallax: f64::from(0.03 + 0.2 * nearness),
            },
            Sprite {
                image: art.glow.clone(),
                color: Color::srgba(
                    0.7 + 0.3 * warmth,
                    0.85,
                    1.0 - 0.25 * warmth,
                    0.35 + 0.65 * nearness,
                ),
                custom_size: Some(Vec2::splat(3.5 + 4.5 * nearness)),
                ..default()
            },
            Transform::from_xyz(0.0, 0.0, -10.0),
            ChildOf(*camera),
        ));
    }
}

fn cover_window(window: Single<&Window>, mut nebula: Single<&mut Sprite, With<Nebula>>) {
    nebula.custom_size = Some(Vec2::splat(window.size().max_element()));
}

fn slide_stars(
    view: Res<View>,
    window: Single<&Window>,
    mut stars: Query<(&Star, &mut Transform)>,
) {
    let size = window.size().max(Vec2::ONE).as_dvec2();
    for (star, mut transform) in &mut stars {
        let wrapped = (star.home * size - view.centre() * star.parallax).rem_euclid(size);
        transform.translation = (wrapped - size / 2.0).as_vec2().extend(-10.0);
    }
}
