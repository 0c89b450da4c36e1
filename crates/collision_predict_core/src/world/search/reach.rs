//! Tells which bodies can matter to the watched ones, so that no other craft need be followed through its contacts.
//!
//! A body's *range* is the furthest that it can go within the longest horizon, unless something knocks it on.

use std::collections::BTreeSet;

use bevy_math::DVec3;

use super::scenery::Scenery;
use crate::geometry::{Body, PredictionVector, WideVector};
use crate::index::Proxies;
use crate::motion::{Course, Path, Relative, Spin};
use crate::shape::Aabb;
use crate::world::store::{BodyStore, BodyView};

/// A body matters if it is within this many ranges, plus as many as the greatest restitution. The watched body goes one range to meet
/// it, and a heavy craft gives a light one its own speed, plus the restitution times that.
const RANGES: f64 = 2.0;
/// If more crafts than this are near, each is taken to be in a row. Finding out would take longer than following them.
const MOST_LOOKS: usize = 64;
/// If there are more watched bodies than this, distances are measured from the box around them all.
const FEW: usize = 16;
/// If the regions round the watched bodies are still growing after this many rounds, every body is taken to matter.
const MOST_ROUNDS: usize = 8;

/// The box around some bodies, and the longest of their ranges.
type Zone = (Aabb, f64);

fn joined(one: Zone, other: Zone) -> Zone {
    (one.0.union(other.0), one.1.max(other.1))
}

fn may_meet(one: Zone, other: Zone, ranges: f64) -> bool {
    one.0.distance(other.0) <= ranges * one.1.max(other.1)
}

/// The bodies of one tick, split by whether they can matter.
pub(crate) struct Reach {
    /// The slots of the bodies that can, in rising order. Fixed and kept bodies are left out.
    pub near: Vec<u32>,
    /// The zone of each body that cannot, and that is followed or may knock a dormant one.
    far: Vec<Zone>,
    /// The box around all the bodies. Nothing can gain speed from a fall beyond it, and then turn that speed aside.
    world: Aabb,
    /// How many ranges count as near.
    ranges: f64,
}

impl Reach {
    pub fn new<V: PredictionVector>(bodies: &BodyStore<V>, scenery: &Scenery) -> Self {
        let mut slots = Vec::new();
        bodies.list_usable(&mut slots);
        slots.retain(|&slot| !bodies.records()[slot as usize].is_vacant());
        let ball_box = |slot: u32| ball_box(bodies, slot);
        let world = slots
            .iter()
            .map(|&slot| ball_box(slot))
            .fold(scenery.bounds(), Aabb::union);
        let seconds = bodies.longest_horizon().into();
        let zone = |slot: u32| (ball_box(slot), range(bodies.view(slot), seconds, world));
        let mut regions: Vec<_> = bodies.watched().iter().map(|&slot| zone(slot)).collect();
        if regions.len() > FEW {
            regions = vec![regions.into_iter().fold((Aabb::EMPTY, 0.0), joined)];
        }
        let (mut near, mut far): (_, Vec<_>) = (
            Vec::new(),
            slots.into_iter().map(|slot| (slot, zone(slot))).collect(),
        );
        let (longest, ranges) = (longest_knock(bodies, &far), ranges_that_are_near(bodies));
        regions
            .iter_mut()
            .for_each(|region| region.1 = region.1.max(longest));
        // A knock passes along a row of crafts far faster than any of them moves, so each craft in a row widens its region.
        let mut looks = 0;
        let mut is_in_row = |slot: u32| {
            looks += 1;
            looks > MOST_LOOKS || has_neighbour(bodies, scenery, slot)
        };
        let is_followed = |slot: u32| bodies.kind(slot).is_followed();
        let mut seen = BTreeSet::new();
        let knocks = |slot: u32| is_followed(slot) || bodies.view(slot).may_knock_dormant();
        for round in 1.. {
            let mut has_grown = false;
            far.retain(|&(slot, own)| {
                let region = regions
                    .iter_mut()
                    .find(|region| round > MOST_ROUNDS || may_meet(**region, own, ranges));
                let Some(region) = region else { return true };
                if is_followed(slot) && is_in_row(slot) {
                    (*region, has_grown) = (joined(*region, own), true);
                }
                near.push(slot);
                false
            });
            let is_open = bodies.has_dormant() && far.iter().any(|&(slot, _)| knocks(slot));
            for region in regions.iter_mut().filter(|_| is_open) {
                for slot in dormant_near(bodies, scenery, region.0, ranges * region.1) {
                    if seen.insert(slot) && is_in_row(slot) {
                        (region.0, has_grown) = (region.0.union(ball_box(slot)), true);
                    }
                }
            }
            if !has_grown {
                break;
            }
        }
        near.sort_unstable();
        far.retain(|&(slot, _)| knocks(slot));
        Self {
            near,
            far: far.into_iter().map(|(_, zone)| zone).collect(),
            world,
            ranges,
        }
    }

    /// Whether any body that was left out can matter to a probe's `body` within some `seconds`, if the probe's velocity
    /// may be off by `spread`.
    pub fn leaves_out<V: PredictionVector>(
        &self,
        body: BodyView<V>,
        spread: f32,
        seconds: f32,
    ) -> bool {
        let place = Aabb::around(
            [body.ball.position.widen().to_3d(); 2],
            body.proxy().ball.radius.into(),
        );
        let own =
            || range(body, seconds.into(), self.world.union(place)) + f64::from(spread * seconds);
        let restitution = body
            .response()
            .and_then(|it| it.bounces)
            .map_or(0.0, |it| it.restitution.into());
        !self.far.is_empty() && {
            let own = own();
            self.far
                .iter()
                .any(|&zone| may_meet(zone, (place, own), self.ranges.max(RANGES + restitution)))
        }
    }
}

/// The box around the ball of the body in a `slot`.
fn ball_box<V: PredictionVector>(bodies: &BodyStore<V>, slot: u32) -> Aabb {
    let ball = bodies.records()[slot as usize].proxy().ball;
    Aabb::around([ball.position.widen().to_3d(); 2], ball.radius.into())
}

/// The longest range among some `zones` that can be passed on. A craft that lies still passes on the speed of whatever hits it, and a
/// shot may stop another on its way.
fn longest_knock<V: PredictionVector>(bodies: &BodyStore<V>, zones: &[(u32, Zone)]) -> f64 {
    let crafts = zones
        .iter()
        .filter(|it| bodies.kind(it.0).is_followed())
        .map(|it| it.1)
        .reduce(joined);
    let passes_on = |&&(slot, own): &&(u32, Zone)| {
        crafts.is_some_and(|crafts| may_meet(crafts, own, RANGES))
            || bodies.view(slot).rules().stops_at_impact
            || bodies.view(slot).may_knock_dormant()
    };
    zones
        .iter()
        .filter(passes_on)
        .fold(0.0, |most, (_, zone)| zone.1.max(most))
}

/// How many ranges count as near. Reading the dormant bodies would cost time on each tick, so they are taken to be elastic.
fn ranges_that_are_near<V: PredictionVector>(bodies: &BodyStore<V>) -> f64 {
    let materials = bodies
        .followed()
        .iter()
        .filter_map(|&slot| bodies.view(slot).response()?.bounces);
    RANGES
        + materials.fold(f64::from(bodies.has_dormant()), |most, it| {
            f64::from(it.restitution).max(most)
        })
}

/// The slots of the dormant bodies that may be within a `gap` of a `place`.
fn dormant_near<V: PredictionVector>(
    bodies: &BodyStore<V>,
    scenery: &Scenery,
    place: Aabb,
    gap: f64,
) -> Vec<u32> {
    let (centre, radius) = (
        V::narrow(V::Wide::from_3d(place.centre())),
        place.half_size().length() + gap,
    );
    let mut found = Vec::new();
    if bodies.has_dormant() {
        scenery.query(
            &Body::new(centre, V::default(), radius as f32),
            [0.0; 2],
            usize::MAX,
            &mut found,
        );
    }
    found.retain(|&slot| bodies.view(slot).is_dormant());
    found
}

/// Whether any craft that contacts can move is within one width of the body in a `slot`.
fn has_neighbour<V: PredictionVector>(bodies: &BodyStore<V>, scenery: &Scenery, slot: u32) -> bool {
    let own = ball_box(bodies, slot);
    let width = 2.0 * own.half_size().x;
    let is_beside = |&other: &u32| other != slot && ball_box(bodies, other).distance(own) <= width;
    bodies.followed().iter().any(is_beside)
        || dormant_near(bodies, scenery, own, width)
            .iter()
            .any(is_beside)
}

/// The range of a `body` within some `seconds`.
fn range<V: PredictionVector>(body: BodyView<V>, seconds: f64, world: Aabb) -> f64 {
    let swing =
        |spin: &Spin| spin.rate() * (spin.swing().1 + f64::from(body.ball.radius)) * seconds;
    let swings: f64 = body.spins().map(swing).sum();
    match body.course().filter(|_| body.is_curved()) {
        None => body.ball.velocity.widen().length() * seconds + swings,
        Some(course) if course.response.is_some() => {
            range_through_contacts(course, body.ball.radius, seconds, world) + swings
        }
        Some(_) => {
            let (still, path) = (Path::straight(V::Wide::default()), body.path(seconds));
            match path.known_until() >= seconds {
                true => {
                    Relative::new(&still, &path, V::Wide::default())
                        .chord(0.0, seconds)
                        .furthest()
                        + swings
                }
                false => f64::INFINITY,
            }
        }
    }
}

/// Contacts add no energy, so a craft is never faster than a fall to the edge of the `world` would make it.
fn range_through_contacts<V: PredictionVector>(
    course: &Course<V>,
    radius: f32,
    seconds: f64,
    world: Aabb,
) -> f64 {
    let response = course.response.as_deref().copied().unwrap_or_default();
    if course.is_attracted
        || course.burns.is_some()
        || response
            .bounces
            .is_some_and(|material| material.restitution > 1.0)
    {
        return f64::INFINITY;
    }
    let (pull, origin) = (
        course.acceleration.widen().to_3d(),
        course.origin.widen().to_3d(),
    );
    let planned = course.plan.is_some().then(|| {
        let (still, path) = (Path::straight(V::Wide::default()), course.path(0.0));
        Relative::new(&still, &path, V::Wide::default())
            .chord(0.0, seconds)
            .furthest()
            / seconds
    });
    let rim = f64::from(response.spin.map_or(0.0, |spin| spin.length()) * radius);
    let speed = libm::hypot(
        course.velocity.widen().length().max(planned.unwrap_or(0.0)),
        rim,
    );
    let lowest = DVec3::select(
        pull.cmpgt(DVec3::ZERO),
        world.max.as_dvec3(),
        world.min.as_dvec3(),
    );
    let after_fall = (speed * speed + 2.0 * pull.dot(lowest - origin).max(0.0)).sqrt();
    after_fall.min(speed + pull.length() * seconds / 2.0) * seconds
}
