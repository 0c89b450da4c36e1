//! The levels in `assets/levels`, built into the binary. The panels edit the one in play.

use bevy::prelude::*;
use collision_predict::{Attractor, Body};
use serde::Deserialize;

use super::canyon::Canyon;

/// How many levels there are.
pub const LEVEL_COUNT: usize = 4;

const FILES: [&str; LEVEL_COUNT] = [
    include_str!("../../../../../assets/levels/1-first-crossing.toml"),
    include_str!("../../../../../assets/levels/2-crosscurrents.toml"),
    include_str!("../../../../../assets/levels/3-the-grinder.toml"),
    include_str!("../../../../../assets/levels/4-the-canyon.toml"),
];

/// Everything that decides a flight, apart from the pilot.
#[derive(Resource, Deserialize, Clone, Debug, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Level {
    /// The level's number, counted from 1.
    #[serde(skip)]
    pub number: usize,
    /// The title on the briefing.
    pub name: String,
    /// Decides where each rock starts and how it moves.
    pub seed: u32,
    /// What the ship can do.
    pub ship: ShipSpec,
    /// The station that fills the tank. In a level that has one, the ship starts with only the station's `reserve` of fuel.
    pub station: Option<StationSpec>,
    /// The moon that the ship must land on.
    pub moon: MoonSpec,
    /// The belts of rocks on the way to the moon.
    pub debris: DebrisSpec,
}

/// What the ship can do.
#[derive(Deserialize, Clone, Debug, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct ShipSpec {
    /// The radius of the ship's bounding circle.
    pub radius: f32,
    /// The acceleration of a full burn.
    pub thrust: f32,
    /// The engine cannot accelerate the ship beyond this speed.
    pub top_speed: f32,
    /// How much fuel the tank holds. One unit of fuel changes the velocity by one unit.
    pub tank: f32,
    /// How many hits wreck the ship.
    pub hull: u32,
    /// How many shots the ship has for the whole flight.
    pub shots: u32,
    /// The horizon in seconds. Zero switches the predictions off.
    pub look_ahead: f32,
}

/// A ring that turns, with gates in it and fuel at its hub.
#[derive(Deserialize, Clone, Debug, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct StationSpec {
    /// The distance from the start to the hub, along +x.
    pub distance: f32,
    /// The radius of the ring.
    pub radius: f32,
    /// How many openings the ring has.
    pub gates: u32,
    /// How fast the ring turns, in radians a second, anticlockwise.
    pub spin: f32,
    /// The fuel that the ship starts with, which must last until the station.
    pub reserve: f32,
}

/// Where the moon is, and how gently to meet it.
#[derive(Deserialize, Clone, Debug, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct MoonSpec {
    /// The distance from the start to the moon's centre, along +x.
    pub distance: f32,
    /// The radius of the moon's bounding circle.
    pub radius: f32,
    /// The acceleration of gravity at the moon's surface.
    pub gravity: f32,
    /// The greatest closing speed that counts as a landing, and not as a crash.
    pub safe_speed: f32,
    /// If the moon has a canyon, the ship may land only there.
    pub canyon: Option<CanyonSpec>,
}

/// A cleft that faces the start, with a landing pad for its floor.
#[derive(Deserialize, Clone, Debug, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct CanyonSpec {
    /// The width of the pad.
    pub width: f32,
    /// The distance from the rim to the pad.
    pub depth: f32,
}

/// The belts of rocks.
#[derive(Deserialize, Clone, Debug, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct DebrisSpec {
    /// How many rocks there are in all the belts together.
    pub rocks: u32,
    /// How many belts there are. Neighbouring belts flow in opposite directions.
    pub belts: u32,
    /// The radius of the largest rock.
    pub size: f32,
    /// The mean speed of the rocks.
    pub speed: f32,
    /// A pass within this gap is a near miss.
    pub graze_gap: f32,
    /// The fuel that a near miss earns if it has no gap at all. Wider gaps earn less.
    pub graze_fuel: f32,
}

impl Level {
    /// The level with this number, or the nearest that exists.
    pub fn built_in(number: usize) -> Self {
        let number = number.clamp(1, LEVEL_COUNT);
        let level = toml::from_str(FILES[number - 1]).expect("the built-in levels are valid");
        Self { number, ..level }
    }
}

/// The levels as the player last tuned them, kept while another level is in play.
#[derive(Resource, Default)]
pub struct TunedLevels([Option<Level>; LEVEL_COUNT]);

impl TunedLevels {
    /// Stores `level`, and replaces it with the level of this number, as that was last tuned.
    pub fn switch(&mut self, level: &mut Level, number: usize) {
        self.0[level.number - 1] = Some(level.clone());
        *level = self.0[number - 1]
            .take()
            .unwrap_or_else(|| Level::built_in(number));
    }
}

impl DebrisSpec {
    /// How close a pass with this gap is: 0 at `graze_gap`, and 1 for a touch.
    pub fn closeness(&self, gap: f32) -> f32 {
        (1.0 - gap / self.graze_gap).clamp(0.0, 1.0)
    }
}

impl StationSpec {
    /// The position of the hub in the world.
    pub fn hub(&self) -> Vec2 {
        Vec2::new(self.distance, 0.0)
    }
}

impl MoonSpec {
    /// The position of the moon's centre in the world.
    pub fn centre(&self) -> Vec2 {
        Vec2::new(self.distance, 0.0)
    }

    /// The component that describes the moon's gravity to the plugin.
    pub fn attractor(&self) -> Attractor {
        Attractor::new(self.gravity * self.radius * self.radius, self.radius)
    }

    /// The ship's acceleration at this position, with its engine off.
    pub fn pull(&self, position: Vec2) -> Vec2 {
        self.attractor().pull(position - self.centre())
    }

    /// What the ship lands on, as a circle: the moon itself, or a point in the middle of the canyon's pad.
    pub fn goal(&self) -> Body {
        match Canyon::of(self) {
            Some(canyon) => Body::new(self.centre() + canyon.pad(), Vec2::ZERO, 0.0),
            None => Body::new(self.centre(), Vec2::ZERO, self.radius),
        }
    }

    /// The gap between a body and the pad, or the moon's surface if there is no canyon.
    pub fn altitude(&self, body: Body) -> f32 {
        let goal = self.goal();
        let half_pad = Canyon::of(self).map_or(0.0, |canyon| canyon.half_width);
        let below = goal.position + Vec2::Y * body.position.y.clamp(-half_pad, half_pad);
        (below.distance(body.position) - goal.radius - body.radius).max(0.0)
    }
}
