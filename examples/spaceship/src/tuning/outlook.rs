//! Reads the plugin's predictions, for the panels to show.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::bodies::{Moon, Ship};
use super::verdict::{Assessment, most_urgent};
use super::{Flight, TuningSystems};

/// Refreshes the [`Outlook`] each frame.
pub fn plugin(app: &mut App) {
    app.init_resource::<Outlook>()
        .add_systems(Update, read_predictions.in_set(TuningSystems::Show));
}

/// This frame's predictions for the ship. Both are `None` when there are no moons.
#[derive(Resource, Clone, Debug, Default)]
pub struct Outlook {
    /// The moon that matters most.
    pub urgent: Option<Assessment>,
    /// The moon that the panels show.
    pub selected: Option<Assessment>,
}

fn read_predictions(
    flight: Res<Flight>,
    predictions: Res<Predictions>,
    ship: Single<Entity, With<Ship>>,
    moons: Query<&Moon>,
    mut outlook: ResMut<Outlook>,
) {
    let scenario = flight.now();
    let mut impacts = vec![None; scenario.moons.len()];
    for collision in predictions.involving(*ship) {
        if let Ok(moon) = moons.get(collision.b) {
            impacts[moon.0] = Some(collision.impact);
        }
    }
    let assess = |index: usize| Assessment::new(scenario, index, impacts[index]);
    *outlook = Outlook {
        urgent: most_urgent((0..impacts.len()).map(assess)),
        selected: flight.selected().map(|(index, _)| assess(index)),
    };
}
