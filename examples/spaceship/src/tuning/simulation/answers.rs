//! The plugin's other answers for the paused scene: where not to fly, how to dodge, and where to aim.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::TuningSystems;
use super::bodies::Ship;
use super::flight::Flight;

/// Refreshes the [`Answers`] each frame.
pub fn plugin(app: &mut App) {
    app.init_resource::<Questions>()
        .init_resource::<Answers>()
        .add_systems(Update, ask.in_set(TuningSystems::Show));
}

/// Which answers the user wants.
#[derive(Resource, Clone, Debug, Default)]
pub struct Questions {
    /// Whether to work out [`Answers::blocked`].
    pub blocked: bool,
    /// Whether to work out [`Answers::dodge`].
    pub dodge: bool,
    /// Whether to work out [`Answers::aim`].
    pub aim: bool,
}

/// The answers to the questions. Each is `None` if it was not asked for, or while the flight plays. Errors
/// are worded for the user.
#[derive(Resource, Clone, Debug, Default)]
pub struct Answers {
    /// The headings that collide at the ship's speed.
    pub blocked: Option<Result<Vec<BlockedArc>, String>>,
    /// The safe velocity that is nearest to the ship's.
    pub dodge: Option<Result<Vec2, String>>,
    /// The heading on which the ship, at its speed, would meet the selected moon centre to centre.
    pub aim: Option<Result<Intercept, String>>,
}

fn ask(
    forecast: Forecast,
    flight: Res<Flight>,
    questions: Res<Questions>,
    ship: Single<Entity, With<Ship>>,
    mut answers: ResMut<Answers>,
) {
    let body = flight.now().ship.body;
    let speed = body.velocity.as_dvec2().length().min(f32::MAX.into()) as f32;
    let explain = |error: ForecastError| format!("None: {error}.");

    let blocked = || forecast.blocked_headings(*ship, speed).map_err(explain);
    let dodge = || {
        let any_speed = DodgeLimits::new(f32::INFINITY);
        let safe = forecast.dodge(*ship, body.velocity, any_speed);
        safe.map_err(explain)
    };
    let aim = || {
        let (_, moon) = flight.selected().ok_or("There is no moon to aim at.")?;
        // The ship itself is the projectile, so the launcher is at rest and the ship's speed is the shot's speed.
        let launcher = Body::new(body.position, Vec2::ZERO, body.radius);
        intercept(launcher, moon.body, speed)
            .ok_or("None: the ship is too slow to reach it.".to_owned())
    };

    let is_paused = !flight.is_playing();
    *answers = Answers {
        blocked: (is_paused && questions.blocked).then(blocked),
        dodge: (is_paused && questions.dodge).then(dodge),
        aim: (is_paused && questions.aim).then(aim),
    };
}
