//! Gathers the bodies that joints hold together into *assemblies*. An assembly moves as one rigid body, unless a joint ties it to
//! something that is not dynamic. It then swings.

use core::marker::PhantomData;

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use crate::contacts::{Contacts, Footing};
use crate::joint::{Joint, JointKind};
use crate::space::Space;
use crate::state::BodyState;
use crate::swing::Swing;

/// The centres of an assembly tell nothing of its spin if they are spread over less than this share of its radius of gyration.
const COMPACT: f32 = 0.02;
/// Two directions are the same if they differ by less than this many radians.
const PARALLEL: f32 = 0.01;

/// For each body in an assembly of several, the body that stands for them all.
#[derive(Resource, Default)]
pub(crate) struct Leaders<V: Space>(pub EntityHashMap<Entity>, PhantomData<V>);

#[derive(Default)]
struct Assembly {
    bodies: Vec<BodyState>,
    /// The joints to what is not dynamic, each with that end first.
    ties: Vec<Joint>,
}

/// How an assembly moves.
#[derive(Clone, Copy)]
struct Whole {
    /// All its bodies as one.
    state: BodyState,
    footing: (Footing, bool),
    /// Whether it has several bodies.
    is_chain: bool,
    /// The joint that it swings from, if it has only one, and whether any joint holds it back.
    tie: Option<Joint>,
    is_tied: bool,
}

/// How the joints make one body move.
#[allow(
    clippy::large_enum_variant,
    reason = "the large kind is the common one"
)]
pub(crate) enum Linkage {
    /// As a part of an assembly that contacts can move.
    Free {
        /// The assembly's footing, and whether it rolls.
        footing: (Footing, bool),
        /// Whether the assembly has several bodies.
        is_chain: bool,
        swing: Option<Swing>,
    },
    /// It is tied and does not swing, and so keeps to its path whatever it hits.
    Tied,
}

/// One tick's assemblies.
#[derive(Default)]
pub(crate) struct Assemblies {
    places: EntityHashMap<usize>,
    wholes: Vec<Option<Whole>>,
}

impl Assemblies {
    /// Works out the assemblies of these `joints`, and lists their `leaders`.
    pub fn update(
        &mut self,
        joints: impl Iterator<Item = Joint>,
        contacts: &mut Contacts,
        leaders: &mut EntityHashMap<Entity>,
    ) {
        let mut all = Vec::<Assembly>::new();
        self.places.clear();
        for mut joint in joints {
            let places = joint.dynamic_bodies().map(|body| {
                Some(*self.places.entry(body?.body).or_insert_with(|| {
                    all.push(Assembly {
                        bodies: body.into_iter().collect(),
                        ties: Vec::new(),
                    });
                    all.len() - 1
                }))
            });
            match places {
                [Some(mut kept), Some(mut merged)] if kept != merged && !joint.is_slack() => {
                    if all[kept].bodies.len() < all[merged].bodies.len() {
                        (kept, merged) = (merged, kept);
                    }
                    let Assembly { bodies, ties } = core::mem::take(&mut all[merged]);
                    self.places
                        .extend(bodies.iter().map(|body| (body.body, kept)));
                    all[kept].bodies.extend(bodies);
                    all[kept].ties.extend(ties);
                }
                [Some(place), None] => {
                    joint.ends.reverse();
                    all[place].ties.push(joint);
                }
                [None, Some(place)] => all[place].ties.push(joint),
                _ => {}
            }
        }
        leaders.clear();
        for Assembly { bodies, .. } in all.iter().filter(|assembly| assembly.bodies.len() > 1) {
            leaders.extend(bodies.iter().map(|body| (body.body, bodies[0].body)));
        }
        self.wholes = all
            .iter()
            .map(|assembly| assembly.whole(contacts))
            .collect();
    }

    /// How its joints make a `body` move, if they do. Its state is changed to suit.
    #[inline]
    pub fn link(&self, body: &mut BodyState) -> Option<Linkage> {
        let Whole {
            state,
            footing,
            is_chain,
            tie,
            is_tied,
        } = self.wholes[*self.places.get(&body.body)?]?;
        let swing = tie.and_then(|tie| Swing::new(&tie, &state, is_chain));
        let hinge = tie.and_then(|tie| match tie.kind {
            JointKind::Hinge(axis) => Some((tie.ends[0], axis)),
            _ => None,
        });
        // An engine lets a hinge wobble a little about the other axes.
        let spin = hinge
            .filter(|&(_, axis)| axis != Vec3::ZERO)
            .map_or(state.spin, |(_, axis)| {
                state.spin.project_onto_normalized(axis)
            });
        if !is_tied || swing.is_some() {
            // A body on a hinge turns only as it swings.
            let mobility = if hinge.is_some() {
                Vec3::ZERO
            } else {
                state.mobility
            };
            *body = BodyState {
                body: body.body,
                is_placed: false,
                spin,
                mobility,
                ..state
            };

            return Some(Linkage::Free {
                footing,
                is_chain,
                swing,
            });
        }
        if let Some((fixed, _)) = hinge {
            (body.centre, body.is_placed, body.velocity, body.spin) =
                (fixed.point, false, fixed.velocity(), spin);
        }
        (body.acceleration, body.thrust, body.inertia, body.sleep) =
            (Vec3::ZERO, Vec3::ZERO, None, None);
        Some(Linkage::Tied)
    }
}

impl Assembly {
    /// `None` if its joints do not change how it moves.
    fn whole(&self, contacts: &mut Contacts) -> Option<Whole> {
        let (mut footing, mut is_rolling) = (Footing::default(), false);
        for body in &self.bodies {
            let own = contacts.footing(body.body);
            (footing.ground, is_rolling) =
                (footing.ground.or(own.ground), is_rolling || own.rolls(body));
        }
        // Only one tie can be followed, and a rope does not hold up what lies on the ground.
        let is_idle = |tie: &&Joint| {
            matches!(tie.kind, JointKind::Rope(_))
                && footing.ground.is_some()
                && self.ties.len() > 1
        };
        let ties: Vec<_> = self.ties.iter().filter(|tie| !is_idle(tie)).collect();
        // Several hinges on one axis act as one, as on a door.
        let is_same = |first: &Joint, other: &Joint| {
            let apart = other.ends[0].point - first.ends[0].point;
            matches!(first.kind, JointKind::Hinge(axis) if apart.reject_from_normalized(axis).length() <= PARALLEL * apart.length())
        };
        let tie = ties
            .split_first()
            .filter(|(first, others)| others.iter().all(|other| is_same(first, other)))
            .map(|(first, _)| **first);
        let state = self
            .as_one()
            .filter(|_| self.bodies.len() > 1 || !ties.is_empty())?;
        Some(Whole {
            state,
            footing: (footing, is_rolling),
            is_chain: self.bodies.len() > 1,
            tie,
            is_tied: ties.iter().any(|tie| !tie.is_slack()),
        })
    }

    /// The rigid body that has the mass, the momentum and the turn of all the bodies.
    fn as_one(&self) -> Option<BodyState> {
        let heaviest = *self
            .bodies
            .iter()
            .max_by(|one, other| one.material.mass.total_cmp(&other.material.mass))?;
        let mass: f32 = self.bodies.iter().map(|body| body.material.mass).sum();
        let mean = |of: &dyn Fn(&BodyState) -> Vec3| {
            self.bodies
                .iter()
                .map(|body| of(body) * (body.material.mass / mass))
                .sum::<Vec3>()
        };
        let (centre, velocity) = (
            heaviest.centre + mean(&|body| body.centre - heaviest.centre),
            mean(&|body| body.velocity),
        );
        // The centres tell how the assembly turns. A wheel's own spin says nothing of its car's.
        let spread = mean(&|body| Vec3::splat(body.centre.distance_squared(centre))).x;
        let orbit = mean(&|body| (body.centre - centre).cross(body.velocity - velocity)) / spread;
        let is_compact = spread * heaviest.mobility.max_element() < COMPACT * COMPACT
            && heaviest.mobility != Vec3::ZERO;
        Some(BodyState {
            is_still: self.bodies.iter().all(|body| body.is_still),
            centre,
            velocity,
            spin: if is_compact || !orbit.is_finite() {
                heaviest.spin
            } else {
                orbit
            },
            acceleration: mean(&|body| body.acceleration),
            thrust: mean(&|body| body.thrust),
            material: heaviest.material.with_mass(mass),
            inertia: None,
            sleep: None,
            ..heaviest
        })
    }
}
