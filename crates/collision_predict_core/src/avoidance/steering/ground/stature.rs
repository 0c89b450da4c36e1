//! Measures a craft that keeps to the ground, and finds the ground under it.

use bevy_math::{DVec2, Vec3, Vec3Swizzles};

use crate::avoidance::steering::members::{Member, origin_of};
use crate::avoidance::steering::routes::{Pairing, Plane, WallsOf, unit_for};
use crate::geometry::{PredictionVector, WideVector};
use crate::shape::Piece;
use crate::world::store::BodyStore;

/// The steepest ground that a craft stands on, in radians, unless it has `Walks`. It is the default of `Walks` too.
const USUAL_SLOPE: f32 = core::f32::consts::FRAC_PI_4;
/// The engines' characters have a limit of 60°, but they slide back or lose most of their speed on ground that is steeper than this.
const STEEPEST_FOR_ENGINES: f32 = USUAL_SLOPE;
/// A body of more pieces than this is measured by its bounding ball.
const MOST_PIECES: usize = 64;
/// The measures of a gauge are rounded to this many parts of a unit, so that crafts of one kind share their maps.
const PARTS: f64 = 16.0;
/// The ground under a craft is found by dropping a ball, which has this share of the radius of its foot so that it clears any wall...
const PLUMB: f64 = 0.9;
/// ...by the first of these many times the craft's height, or failing that by the second.
const DROPS: [f64; 2] = [2.0, 4096.0];
/// A slope of less than this is rounding error.
const LEVEL: f64 = 1e-4;

/// A craft as an upright cylinder, in the frame of its plane.
#[derive(Clone, Copy)]
pub(super) struct Stature {
    pub position: DVec2,
    pub radius: f64,
    /// The heights of its feet and its head.
    pub heights: [f64; 2],
    /// The radius by which its lowest piece is rounded.
    foot: f64,
    max_slope: f32,
    /// Whether gravity or a physics engine keeps it on the ground.
    falls: bool,
    pub goal_height: f64,
}

/// All that decides where a craft can walk. Crafts that agree in it share their barriers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Gauge {
    pairing: Pairing,
    /// The bits of the unit of its maps, and of the steepest slope.
    unit: u64,
    max_slope: u32,
    /// These three are in parts of that unit.
    step: u32,
    headroom: u32,
    /// If the scene has no ground under the craft, it walks on a plane at this height.
    floor: Option<i64>,
}

impl Gauge {
    pub fn unit(&self) -> f64 {
        f64::from_bits(self.unit)
    }

    /// The sine and the cosine of the steepest slope.
    pub fn slope(&self) -> (f64, f64) {
        libm::sincos(f32::from_bits(self.max_slope).into())
    }

    /// The highest step that the craft gets over.
    pub fn step(&self) -> f64 {
        f64::from(self.step) * self.unit() / PARTS
    }

    /// The room that it needs above the ground.
    pub fn headroom(&self) -> f64 {
        f64::from(self.headroom) * self.unit() / PARTS
    }

    pub fn floor(&self) -> Option<f64> {
        self.floor.map(|parts| parts as f64 * self.unit() / PARTS)
    }

    /// The level of the storey of a craft that stands on ground of this `height`. No other ground there is as near to that level.
    pub fn level_of(&self, height: f64) -> f64 {
        let spacing = self.headroom() / 2.0;
        (height / spacing).round() * spacing + 0.0
    }
}

/// A craft on its ground.
#[derive(Clone, Copy)]
pub(super) struct Footing {
    pub stature: Stature,
    pub gauge: Gauge,
    /// The height of the ground under it, if there is any, and the level of its storey.
    ground: Option<f64>,
    pub level: f64,
    /// Whether its middle is inside a wall.
    pub is_buried: bool,
}

impl Stature {
    /// Measures the craft of a `member`, which may have a `goal`.
    pub fn new<V: PredictionVector>(
        bodies: &BodyStore<V>,
        member: &Member,
        plane: Plane,
        goal: Option<Vec3>,
    ) -> Self {
        let first = bodies.view(member.slot);
        let origin = plane.local(origin_of(member.id, first).to_3d());
        let walks = first.response().and_then(|it| {
            Some(
                it.max_slope?.min(
                    it.rigid_body
                        .and(it.bounces)
                        .map_or(f32::MAX, |_| STEEPEST_FOR_ENGINES),
                ),
            )
        });
        let is_pulled = first.course().is_some_and(|it| {
            it.is_attracted || plane.local(it.acceleration.widen().to_3d()).z < 0.0
        });
        let mut stature = Self {
            position: origin.xy(),
            radius: 0.0,
            heights: [f64::INFINITY, f64::NEG_INFINITY],
            foot: 0.0,
            max_slope: walks.unwrap_or(USUAL_SLOPE),
            falls: is_pulled
                || first
                    .response()
                    .is_some_and(|it| it.rigid_body.and(it.bounces).is_some()),
            goal_height: goal.map_or(origin.z, |goal| plane.local(goal.as_dvec3()).z),
        };
        // A sensor, such as a field of view, makes a craft no larger.
        let has_solid = bodies
            .covered_by(member.id)
            .any(|body| !body.rules().stops_nothing);
        for body in bodies
            .covered_by(member.id)
            .filter(|body| !(has_solid && body.rules().stops_nothing))
        {
            let centre = body.centre().to_3d();
            let mut measure = |piece: &Piece| {
                for point in piece
                    .points
                    .iter()
                    .map(|&point| plane.local(centre + point))
                {
                    let [feet, head] = stature.heights;
                    stature.radius = stature
                        .radius
                        .max(point.xy().distance(origin.xy()) + piece.radius);
                    stature.foot = if (point.z - piece.radius, piece.radius) < (feet, stature.foot)
                    {
                        piece.radius
                    } else {
                        stature.foot
                    };
                    stature.heights = [
                        feet.min(point.z - piece.radius),
                        head.max(point.z + piece.radius),
                    ];
                }
                Ok::<_, ()>(())
            };
            _ = match body.figure().pieces() {
                1..=MOST_PIECES => body.figure().select(&|_, _| true, &mut measure),
                _ => measure(&Piece::point(Default::default(), body.ball.radius.into())),
            };
        }
        stature
    }

    /// The height at which its feet would come to rest, if it were dropped at some `position`.
    fn ground_at<V: PredictionVector>(&self, walls: WallsOf<V>, position: DVec2) -> Option<f64> {
        let (plane, [feet, head]) = (walls.walls.plane, self.heights);
        let (radius, height) = (
            PLUMB * self.foot.max(self.radius / PARTS),
            (head - feet).max(self.radius),
        );
        // It starts from the craft's middle, in case the craft has sunk in a little.
        let start = feet.midpoint(head).max(feet + radius / PLUMB);
        DROPS
            .map(|drop| drop * height)
            .into_iter()
            .find_map(|drop| {
                let share = walls.clear_share(
                    plane.world(position, start),
                    plane.world(DVec2::ZERO, -drop),
                    radius,
                );
                (share < 1.0).then_some(start - share * drop - radius)
            })
    }

    /// Finds its ground among the `walls`.
    pub fn footing<V: PredictionVector>(self, walls: WallsOf<V>) -> Footing {
        let (unit, [feet, head], ground) = (
            unit_for(self.radius),
            self.heights,
            self.ground_at(walls, self.position),
        );
        let (parts, max_slope) = (
            |length: f64| length / unit * PARTS,
            self.max_slope.clamp(0.0, 1.4),
        );
        // A craft that nothing pulls down keeps its height above the ground.
        let lowest = ground
            .filter(|_| !self.falls)
            .map_or(feet, |ground| ground.min(feet));
        let gauge = Gauge {
            pairing: walls.pairing,
            unit: unit.to_bits(),
            max_slope: max_slope.to_bits(),
            // A round foot climbs a corner that it meets no more steeply than it can walk.
            step: (parts(self.foot * (1.0 - libm::cos(max_slope.into()))) as u32).max(1),
            headroom: ((parts(head - lowest) - 0.25).ceil() as u32).max(PARTS as u32),
            floor: ground.is_none().then(|| parts(feet).round() as i64),
        };
        let middle = walls.walls.plane.world(self.position, feet.midpoint(head));
        Footing {
            stature: self,
            gauge,
            ground,
            level: gauge.level_of(ground.unwrap_or(feet)),
            is_buried: ground.is_some_and(|ground| ground > feet + LEVEL * unit)
                && walls.clear_share(middle, Default::default(), LEVEL * unit) == 0.0,
        }
    }
}

impl Footing {
    /// How far a craft must rise as it moves by an `offset`, to keep its height above the ground. `None` if it is held down anyway.
    pub fn climb<V: PredictionVector>(&self, walls: WallsOf<V>, offset: DVec2) -> Option<f64> {
        let (stature, (sin, cos)) = (
            Some(self.stature).filter(|it| !it.falls)?,
            self.gauge.slope(),
        );
        let rise = self
            .ground
            .filter(|_| offset != DVec2::ZERO)
            .and_then(|here| Some(stature.ground_at(walls, stature.position + offset)? - here));
        let most = self.gauge.step() + offset.length() * sin / cos;
        Some(
            rise.filter(|rise| rise.abs() > LEVEL * offset.length())
                .map_or(0.0, |rise| rise.clamp(-most, most)),
        )
    }
}
