//! Crowds that are steered by the plugin and by dodgy: how well they fare, and what that costs.

mod dodgy;
mod flight;
mod grid;
mod plugin;
mod scenes;
mod town;

use self::{
    dodgy::{Dodgy, Settings},
    flight::{Flight, Outcome, Pilot},
    plugin::Steered,
    scenes::Crowd,
};
use crate::row::rounded;

const OUTCOMES: &str = "\
| Scene | Steered by | Arrive | Seconds | Times the straight | Overlaps | In walls | Hits | Over a limit | Jerks | Microseconds a craft |
|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|";

const COSTS: &str = "\
| Scene | Crafts | Steering | dodgy | Ratio | Two threads | Predicting |
|---|--:|--:|--:|--:|--:|--:|";

/// Crafts fly this long before they are timed, so that they are in each other's way.
const WARM_UP: usize = 64;

/// Prints the tables of outcomes and costs for the scenes whose names contain any of the `words`, or for all if there are no
/// words.
pub fn print(words: &[String], ticks: usize) {
    let is_chosen =
        |crowd: &Crowd| words.is_empty() || words.iter().any(|word| crowd.name.contains(word));
    println!("{OUTCOMES}");
    for crowd in scenes::trials().into_iter().filter(is_chosen) {
        let ours = Flight::new(&crowd).fly(&mut Steered::new(&crowd, 1, true));
        let tries = Settings::all()
            .map(|settings| (Flight::new(&crowd).fly(&mut Dodgy::new(settings)), settings));
        let best = tries.min_by(|a, b| a.0.compare(&b.0));
        println!("{}", row(&crowd, "Steering", &ours));
        best.iter().for_each(|(theirs, settings)| {
            println!("{}", row(&crowd, &format!("dodgy, {settings}"), theirs))
        });
    }
    println!("\n{}", town::HEADER);
    if words.is_empty() || words.iter().any(|word| word == "town") {
        for (is_3d, are_shared) in [(false, false), (false, true), (true, false), (true, true)] {
            println!("{}", town::row(is_3d, are_shared));
        }
    }
    println!("\n{COSTS}");
    scenes::loads()
        .into_iter()
        .filter(is_chosen)
        .for_each(|crowd| println!("{}", cost(&crowd, ticks)));
}

fn row(crowd: &Crowd, pilot: &str, outcome: &Outcome) -> String {
    let seconds = |unit: f32| {
        outcome
            .all_arrived
            .map_or("–".into(), |seconds| rounded((seconds / unit).into()))
    };
    let cells = [
        crowd.name.clone(),
        pilot.into(),
        format!("{:.0}%", 100.0 * outcome.arrived),
        seconds(1.0),
        seconds(crowd.straight_flight()),
        outcome.overlaps.to_string(),
        outcome.in_walls.to_string(),
        if crowd.shots > 0.0 {
            outcome.hits.to_string()
        } else {
            "–".into()
        },
        outcome.over_a_limit.to_string(),
        format!("{:.2}%", 100.0 * outcome.jerks),
        rounded(outcome.microseconds),
    ];
    format!("| {} |", cells.join(" | "))
}

/// Returns a row of the table of costs. Every pilot is timed on the same positions and velocities, which come from the plugin's
/// steering.
fn cost(crowd: &Crowd, ticks: usize) -> String {
    let mut apps = [(1, true), (1, false), (2, true), (2, false)]
        .map(|(threads, steers)| Steered::new(crowd, threads, steers));
    let mut peers: Vec<_> = Settings::for_cost(crowd.is_3d).map(Dodgy::new).collect();
    let (mut flight, mut ours, mut theirs) = (Flight::new(crowd), [0.0; 4], vec![0.0; peers.len()]);
    for _ in 0..WARM_UP {
        let (velocities, _) = apps[2].steer(&flight);
        flight.step(&velocities);
    }
    // The apps that did not fly the warm-up have their first tick here, where it is not timed.
    apps.iter_mut().for_each(|app| _ = app.steer(&flight));
    let ticks = (ticks * 2000 / crowd.crafts.len()).clamp(8, ticks.max(8));
    for _ in 0..ticks {
        let answers = apps.each_mut().map(|app| app.steer(&flight));
        ours.iter_mut()
            .zip(&answers)
            .for_each(|(sum, answer)| *sum += answer.1 / ticks as f64);
        theirs
            .iter_mut()
            .zip(&mut peers)
            .for_each(|(sum, peer)| *sum += peer.steer(&flight).1 / ticks as f64);
        flight.step(&answers[0].0);
    }
    let (steering, fastest) = (
        ours[0] - ours[1],
        theirs.into_iter().fold(f64::INFINITY, f64::min),
    );
    let cells = [
        crowd.name.clone(),
        crowd.crafts.len().to_string(),
        rounded(steering),
        rounded(fastest),
        format!("**{}**", rounded(fastest / steering)),
        format!("{:.2}×", steering / (ours[2] - ours[3])),
        rounded(ours[1]),
    ];
    format!("| {} |", cells.join(" | "))
}
