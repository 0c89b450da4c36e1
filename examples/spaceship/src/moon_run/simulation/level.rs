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
    /// Counted from 1.
    #[serde(skip)]
    pub number: usize,
    /// The title on the briefing.
    pub name: String,
    /// Decides where each rock starts and how it moves.
    pub seed: u32,
    /// The ship.
    pub ship: ShipSpec,
    /// Where the tank is filled, if it does not start full.
    pub station: Option<StationSpec>,
    /// The goal.
    pub moon: MoonSpec,
    /// What lies between them.
    pub debris: DebrisSpec,
}

/// What the ship can do.
#[derive(Deserialize, Clone, Debug, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct ShipSpec {
    /// Of its bounding circle.
    pub radius: f32,
    /// The acceleration of a full burn.
    pub thrust: f32,
    /// The engine gives no more speed than this.
    pub top_speed: f32,
    /// A unit of fuel changes the velocity by one unit.
    pub tank: f32,
    /// The ship is lost on this many hits.
    pub hull: u32,
    /// For the whole flight.
    pub shots: u32,
    /// The horizon in seconds. Zero switches the predictions off.
    pub look_ahead: f32,
}

/// A ring that turns, with gates in it and fuel at its hub.
#[derive(Deserialize, Clone, Debug, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct StationSpec {
    /// From the start to its hub, along +x.
    pub distance: f32,
    /// Of its ring.
    pub radius: f32,
    /// How many openings the ring has.
    pub gates: u32,
    /// In radians a second, anticlockwise.
    pub spin: f32,
    /// The fuel that the ship has to get there.
    pub reserve: f32,
}

/// Where the moon is, and how gently to meet it.
#[derive(Deserialize, Clone, Debug, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct MoonSpec {
    /// From the start to its centre, along +x.
    pub distance: f32,
    /// Of its bounding circle.
    pub radius: f32,
    /// How hard it pulls the ship at its surface.
    pub gravity: f32,
    /// The greatest closing speed that is a landing.
    pub safe_speed: f32,
    /// If it has one, the ship may land only there.
    pub canyon: Option<CanyonSpec>,
}

/// A cleft that faces the start, with a landing pad for its floor.
#[derive(Deserialize, Clone, Debug, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct CanyonSpec {
    /// Of the pad.
    pub width: f32,
    /// From the rim to the pad.
    pub depth: f32,
}

/// The belts of rocks.
#[derive(Deserialize, Clone, Debug, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct DebrisSpec {
    /// In all the belts together.
    pub rocks: u32,
    /// Neighbouring belts flow in opposite directions.
    pub belts: u32,
    /// The radius of the largest rock.
    pub size: f32,
    /// The mean speed.
    pub speed: f32,
    /// A pass within this gap is a near miss.
    pub graze_gap: f32,
    /// The fuel for a near miss with no gap at all.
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

/// The levels as the player last left them, for when they come back.
#[derive(Resource, Default)]
pub struct TunedLevels([Option<Level>; LEVEL_COUNT]);

impl TunedLevels {
    /// Puts `level` away, and replaces it with the level of this number.
    pub fn switch(&mut self, level: &mut Level, number: usize) {
        self.0[level.number - 1] = Some(level.clone());
        *level = self.0[number - 1]
            .take()
            .unwrap_or_else(|| Level::built_in(number));
    }
}

impl DebrisSpec {
    /// How close a pass is: 0 at the edge of the margin, and 1 for a touch.
    pub fn closeness(&self, gap: f32) -> f32 {
        (1.0 - gap / self.graze_gap).clamp(0.0, 1.0)
    }
}

impl StationSpec {
    /// In the world.
    pub fn hub(&self) -> Vec2 {
        Vec2::new(self.distance, 0.0)
    }
}

impl MoonSpec {
    /// In the world.
    pub fn centre(&self) -> Vec2 {
        Vec2::new(self.distance, 0.0)
    }

    /// Its pull, as the plugin is told of it.
    pub fn attractor(&self) -> Attractor {
        Attractor::new(self.gravity * self.radius * self.radius, self.radius)
    }

    /// The ship's acceleration at this position, with its engine off.
    pub fn pull(&self, position: Vec2) -> Vec2 {
        self.attractor().pull(position - self.centre())
    }

    /// The middle of what the ship lands on, as a ball.
    pub fn goal(&self) -> Body {
        match Canyon::of(self) {
            Some(canyon) => Body::new(self.centre() + canyon.pad(), Vec2::ZERO, 0.0),
            None => Body::new(self.centre(), Vec2::ZERO, self.radius),
        }
    }

    /// The gap between a body and what it lands on.
    pub fn altitude(&self, body: Body) -> f32 {
        let goal = self.goal();
        let half_pad = Canyon::of(self).map_or(0.0, |canyon| canyon.half_width);
        let below = goal.position + Vec2::Y * body.position.y.clamp(-half_pad, half_pad);
        (below.distance(body.position) - goal.radius - body.radius).max(0.0)
    }
}
