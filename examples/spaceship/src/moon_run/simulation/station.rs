//! The station: one compound shape that spins. The ship fills its tank by flying through the hub.

use std::f32::consts::TAU;

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::contacts::Wall;
use super::level::{Level, StationSpec};
use super::run::{InPlay, News, Run, Story, is_flying};
use super::ship::Ship;
use super::{RunSystems, layers};

/// The ship refuels when its centre comes within this distance of the station's centre.
pub const HUB_RADIUS: f32 = 60.0;
/// How far the solar wings reach beyond the ring.
pub const WINGSPAN: f32 = 110.0;
/// The share of the ring that is open.
const GATE_SHARE: f32 = 0.58;
/// How many straight tubes make up the arc between two gates.
const TUBES: u32 = 4;
const TUBE_RADIUS: f32 = 11.0;

/// Spawns the station, respawns it when the level changes it, and refuels the ship.
pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (
            refuel.run_if(is_flying).in_set(RunSystems::Touch),
            place_station.in_set(RunSystems::Tune),
        ),
    );
}

/// The station, and what it was built from.
#[derive(Component)]
#[require(InPlay)]
pub struct Station(pub StationSpec);

/// One piece of the station. Each piece is long along its own y axis.
#[derive(Clone, Copy)]
pub enum Part {
    /// A length of the ring, or the mast of a solar wing.
    Tube(Capsule2d),
    /// A solar panel.
    Panel(Rectangle),
}

impl Station {
    /// The pieces of the station, each with its pose. Both the collision shape and the picture are made from them.
    pub fn parts(&self) -> Vec<(Isometry2d, Part)> {
        let tube = |from: Vec2, to: Vec2, radius: f32| {
            let turn = Rot2::radians(Vec2::Y.angle_to(to - from));
            let capsule = Capsule2d::new(radius, from.distance(to));
            (
                Isometry2d::new(from.midpoint(to), turn),
                Part::Tube(capsule),
            )
        };
        let mut parts = Vec::new();
        for arc in 0..self.0.gates {
            let corner = |index: u32| self.on_arc(arc, index as f32 / TUBES as f32);
            parts.extend(
                (0..TUBES).map(|index| tube(corner(index), corner(index + 1), TUBE_RADIUS)),
            );
            let root = self.on_arc(arc, 0.5);
            let out = root.normalize() * WINGSPAN;
            let (mast, _) = tube(root, root + out, 0.0);
            let panel = Isometry2d::new(root + out * 0.65, mast.rotation);
            parts.push((panel, Part::Panel(Rectangle::new(46.0, 0.7 * WINGSPAN))));
            parts.push(tube(root, root + out * 0.95, 3.0));
        }
        parts
    }

    /// The point on the ring that is this `share` of the way along an arc. An arc runs from one gate to the next.
    pub fn on_arc(&self, arc: u32, share: f32) -> Vec2 {
        let turns = (arc as f32 + share * (1.0 - GATE_SHARE)) / self.0.gates as f32;
        Vec2::from_angle(turns * TAU) * self.0.radius
    }

    fn shape(&self) -> BoundingShape2d {
        BoundingShape2d::compound(self.parts().into_iter().map(|(place, part)| match part {
            Part::Tube(capsule) => (place, capsule.into()),
            Part::Panel(rectangle) => (place, rectangle.into()),
        }))
    }
}

fn place_station(
    mut commands: Commands,
    level: Res<Level>,
    placed: Option<Single<(Entity, &Station, &Transform)>>,
) {
    let mut rotation =
        Quat::from_rotation_z(TAU * fastrand::Rng::with_seed(level.seed.into()).f32());
    if let Some((entity, old, place)) = placed.map(Single::into_inner) {
        if Some(&old.0) == level.station.as_ref() {
            return;
        }
        rotation = place.rotation;
        commands.entity(entity).despawn();
    }
    let Some(spec) = &level.station else { return };
    let station = Station(spec.clone());
    commands.spawn((
        Name::new("station"),
        Wall,
        station.shape(),
        station,
        Transform::from_translation(spec.hub().extend(0.5)).with_rotation(rotation),
        Spin2d(spec.spin),
        LookAhead(0.0),
        layers::ROCK,
    ));
}

/// The seconds until the ship would reach the hub if it flew straight on, or `None` if it would not within `horizon`.
pub fn time_to_hub(ship: Body, station: &StationSpec, horizon: f32) -> Option<f32> {
    let hub = Body::new(station.hub(), Vec2::ZERO, HUB_RADIUS);
    Some(
        first_impact(
            Body {
                radius: 0.0,
                ..ship
            },
            hub,
            horizon,
        )?
        .time,
    )
}

fn refuel(
    mut commands: Commands,
    forecast: Forecast,
    level: Res<Level>,
    mut run: ResMut<Run>,
    ship: Single<Entity, With<Ship>>,
) {
    if let (Some(station), Ok(ship), false) =
        (&level.station, forecast.body(*ship), run.has_refuelled)
        && time_to_hub(ship, station, run.step).is_some()
    {
        (run.has_refuelled, run.fuel_used) = (true, 0.0);
        commands.trigger(News {
            point: station.hub(),
            story: Story::Refuelled,
        });
    }
}
