//! Reads the plugin's predictions, for the panels to show.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::TuningSystems;
use super::bodies::{Moon, Ship};
use super::flight::Flight;
use super::verdict::{Assessment, most_urgent};

/// Refreshes the [`Outlook`] each frame.
pub fn plugin(app: &mut App) {
    app.init_resource::<Outlook>()
        .add_systems(Update, read_predictions.in_set(TuningSystems::Show));
}

/// This frame's predictions for the ship. With no moons, it is empty.
#[derive(Resource, Clone, Debug, Default)]
pub struct Outlook {
    /// Every moon, soonest first.
    pub moons: Vec<Assessment>,
    /// The moon that matters most.
    pub urgent: Option<Assessment>,
    /// The moon that the panels show.
    pub selected: Option<Assessment>,
    /// Whether the plugin stopped at its limit, so that any collision may be missing.
    pub is_truncated: bool,
}

fn read_predictions(
    mut collisions: MessageReader<PredictedCollision>,
    predictions: Res<Predictions>,
    flight: Res<Flight>,
    ship: Single<Entity, With<Ship>>,
    moons: Query<&Moon>,
    mut outlook: ResMut<Outlook>,
) {
    let scenario = flight.now();
    let mut impacts = vec![None; scenario.moons.len()];
    // Either body may be `a`, so ask for the ship's side of each.
    for collision in collisions.read().filter_map(|hit| hit.seen_from(*ship)) {
        if let Ok(moon) = moons.get(collision.b) {
            impacts[moon.0] = Some(collision.impact);
        }
    }

    let is_truncated = predictions.is_truncated();
    let assess = |(index, impact)| Assessment {
        is_truncated,
        ..Assessment::new(scenario, index, impact)
    };
    let mut moons: Vec<_> = impacts.into_iter().enumerate().map(assess).collect();
    if let Some(crash) = flight.crash() {
        // At the contact itself there is nothing left to work out, so the hit is shown as it was foreseen.
        let (since, before) = flight.course().last_leg();
        moons[crash.moon] = Assessment {
            hit_since: Some(since),
            horizon: f32::INFINITY,
            ..Assessment::new(&before, crash.moon, Some(crash.impact))
        };
    }
    let selected = flight.selected().map(|(index, _)| moons[index]);
    moons.sort_by(Assessment::soonest_first);
    *outlook = Outlook {
        urgent: most_urgent(moons.iter().copied()),
        moons,
        selected,
        is_truncated,
    };
}
