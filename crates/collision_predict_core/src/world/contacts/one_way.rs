//! Decides which contacts with a one-way platform hold. A craft passes through at any other.

use bevy_math::DVec3;

use super::island::{Cast, Target};
use super::member::Phase;
use crate::geometry::{Body, PredictionVector, WideVector};
use crate::solve::{OneWay, Proximity};
use crate::world::pairs;
use crate::world::store::{BodyRecord, BodyView};

/// A craft that has sunk by less than this share of its thickness still lies on a platform. An engine lets a body sink that far.
const SINKING: f64 = 0.02;

impl<'a, V: PredictionVector> Cast<'a, V> {
    /// The contacts that hold between a part and `other` at some `time`, if either is one-way.
    pub fn one_way(&self, own: (usize, usize), other: Target<'a, V>, time: f64) -> Option<OneWay> {
        let (member, bodies) = (
            &self.members[own.0],
            [self.part(own).body, self.body(other)],
        );
        let normal = bodies[0].one_way_toward(bodies[1], time)?;
        // A bridge only guesses that a slab with a hook is one-way. One that lies on the ground is more likely a conveyor belt.
        let is_belt = !bodies.iter().any(|body| body.rules().is_one_way)
            && self.has_ground_under(bodies[1], normal);
        let usual = OneWay::new(normal, SINKING * member.thickness + member.tolerance.seam);
        // A corner that a walker cannot stand on would be a wall to it.
        let steepest = member
            .response
            .max_slope
            .map_or(0.0, |slope| libm::cos(slope.into()))
            .max(usual.steepest);
        (!is_belt).then_some(OneWay { steepest, ..usual })
    }

    /// Whether a solid fixed body is within a `slab`'s own height of the middle of its underside. `down` is the way that side faces.
    fn has_ground_under(&self, slab: BodyView<V>, down: DVec3) -> bool {
        let (scene, half_height, mut slots) = (self.stage.scene, slab.thickness(), Vec::new());
        let centre = slab.centre() + V::Wide::from_3d(down * (2.0 * half_height));
        let below = BodyRecord {
            ball: Body::new(V::narrow(centre), V::default(), half_height as f32),
            ..*slab
        };
        scene
            .scenery
            .query(&below.ball, [0.0; 2], usize::MAX, &mut slots);
        slots
            .into_iter()
            .map(|slot| scene.bodies.view(slot))
            .any(|other| {
                other.id != slab.id
                    && scene.bodies.surfaces.get(other.id).is_some()
                    && pairs::gap([BodyView::new(&below, None, None, &scene.bodies), other]) <= 0.0
            })
    }

    /// The rule of a pair that is `one_way`, for a touch that a part has now. An engine may let a landing sink in by one step's travel,
    /// and then takes some steps to push it out again.
    pub fn one_way_now(
        &self,
        own: (usize, usize),
        other: Target<'a, V>,
        one_way: OneWay,
        near: &Proximity,
    ) -> OneWay {
        let (member, id) = (&self.members[own.0], self.body(other).id);
        let is_held = match member.phase {
            Phase::Starting => member
                .response
                .rigid_body
                .is_some_and(|body| body.stands_by_hook),
            _ => member.supports.iter().any(|support| support.other == id),
        };
        let step = member
            .engine
            .filter(|_| member.phase == Phase::Starting)
            .map_or(0.0, |engine| engine.step.into());
        let depth = if is_held {
            member.thickness
        } else {
            one_way.depth + (-near.velocity.dot(near.normal)).max(0.0) * step
        };
        OneWay { depth, ..one_way }
    }
}
