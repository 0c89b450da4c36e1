//! Sums up an engine's contacts for each body: whether it stands on something, and whether it lies among other bodies.

use bevy::prelude::*;

/// A body touches whatever is within this share of the height of its centre, which is more than engines let it jitter.
const JITTER: f32 = 0.02;
/// The cosine of the steepest surface that counts as being under a body, which is about 80°.
const UNDER: f32 = 0.17;

/// One manifold between two solid colliders.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// The two colliders.
    pub sides: [ContactSide; 2],
    /// Of unit length, pointing from the first collider to the second.
    pub normal: Vec3,
    /// The gap at the manifold's deepest point. It is negative if the colliders overlap.
    pub gap: f32,
    /// The widest gap that the engine treats as touching.
    pub tolerance: f32,
    /// Whether a hook of the game's has seen it, and has let it stand.
    pub is_hooked: bool,
}

impl Contact {
    /// The collider that stops a dynamic body from below or from the side in spite of a hook, if this contact shows one. `down` is the direction of
    /// gravity.
    #[inline]
    pub(crate) fn two_way_collider(&self, down: Vec3) -> Option<Entity> {
        /// The sine of the most that a side may face upward, which is about 6°.
        const SIDE: f32 = 0.1;
        /// A body that is deeper in than this share of its own height was let in, and is being pushed out.
        const LET_IN: f32 = 0.25;
        let [first, second] = self.sides;
        let stops = |(own, other, normal): &(ContactSide, ContactSide, Vec3)| {
            self.is_hooked
                && own.body.is_none()
                && other.body.is_some()
                && normal.dot(down) > -SIDE
                && self.gap > LET_IN * other.lever.dot(*normal)
        };
        [(first, second, self.normal), (second, first, -self.normal)]
            .into_iter()
            .find(stops)
            .map(|(own, ..)| own.collider)
    }
}

/// One of the two colliders of a [`Contact`].
#[derive(Clone, Copy, Debug)]
pub struct ContactSide {
    /// Its entity.
    pub collider: Entity,
    /// Its rigid body, if that is dynamic.
    pub body: Option<Entity>,
    /// Whether that body is asleep.
    pub is_asleep: bool,
    /// Whether it belongs to a kinematic body.
    pub is_kinematic: bool,
    /// From that body's centre of mass to the contact.
    pub lever: Vec3,
    /// The velocity of that centre.
    pub velocity: Vec3,
    /// Its body's angular velocity.
    pub spin: Vec3,
}

/// The contact that is most nearly under a body.
#[derive(Clone, Copy)]
pub(crate) struct Ground {
    pub collider: Entity,
    /// The cosine of its slope.
    flatness: f32,
    /// The height of the body's centre of mass above it.
    pub height: f32,
    /// The velocity of the ground.
    pub velocity: Vec3,
    /// Whether it is a kinematic platform.
    pub is_platform: bool,
    /// Whether a hook has let the contact stand.
    pub is_hooked: bool,
    /// The speed at which the body slips over it.
    pub slip: f32,
}

/// What a body touches.
#[derive(Clone, Copy, Default)]
pub(crate) struct Footing {
    pub ground: Option<Ground>,
    /// Whether it touches another dynamic body.
    pub has_company: bool,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// The next node toward the root of its set. A root has none.
    parent: Option<u32>,
    footing: Footing,
}

/// One tick's contacts, with a union-find of the bodies that touch. Node 0 stands for everything that is asleep or not dynamic, and a
/// body's node is its entity's index plus one.
#[derive(Default)]
pub(crate) struct Contacts {
    nodes: Vec<Node>,
    /// The nodes that this tick has used.
    used: Vec<u32>,
    down: Vec3,
}

fn node(body: Option<Entity>) -> u32 {
    body.map_or(0, |body| body.index_u32() + 1)
}

impl Contacts {
    /// Starts a tick in which gravity has the direction `down`.
    pub fn begin(&mut self, down: Vec3) {
        self.used
            .drain(..)
            .for_each(|at| self.nodes[at as usize] = Node::default());
        self.down = down;
    }

    #[inline]
    pub fn add(&mut self, contact: Contact) {
        let Contact {
            sides: [first, second],
            normal,
            gap,
            tolerance,
            is_hooked,
        } = contact;
        for (own, other, normal) in [(first, second, normal), (second, first, -normal)] {
            let (height, flatness) = (own.lever.dot(normal), normal.dot(self.down));
            if own.body.is_none() || gap > tolerance.max(JITTER * height) {
                continue;
            }
            // The contacts of a body that sleeps may not be listed, so that body stands for the ground under it.
            let ends = [
                node(own.body),
                node(other.body.filter(|_| !other.is_asleep)),
            ];
            self.used.extend(ends);
            self.nodes.resize(
                self.nodes.len().max(ends[0].max(ends[1]) as usize + 1),
                Node::default(),
            );
            let footing = &mut self.nodes[ends[0] as usize].footing;
            footing.has_company |= other.body.is_some();
            if flatness > footing.ground.map_or(UNDER, |ground| ground.flatness) {
                // An engine's point of contact may have rolled on since it was found, so the point under the centre is used.
                let (velocity, rim) = (
                    other.velocity + other.spin.cross(other.lever),
                    own.spin.cross(normal * height),
                );
                footing.ground = Some(Ground {
                    collider: other.collider,
                    flatness,
                    height,
                    velocity,
                    is_platform: other.is_kinematic,
                    is_hooked,
                    slip: (own.velocity + rim).distance(velocity),
                });
            }
            let [one, other] = ends.map(|end| self.root(end));
            if one != other {
                self.nodes[one.max(other) as usize].parent = Some(one.min(other));
            }
        }
    }

    /// The root of a node's set, with path halving.
    fn root(&mut self, mut at: u32) -> u32 {
        while let Some(parent) = self.nodes[at as usize].parent {
            let next = self.nodes[parent as usize].parent.unwrap_or(parent);
            self.nodes[at as usize].parent = Some(next);
            at = next;
        }
        at
    }

    /// What a `body` touches. It has no ground unless a chain of contacts leads to a body that is not dynamic, since bodies that
    /// touch only each other fall together.
    #[inline]
    pub fn footing(&mut self, body: Entity) -> Footing {
        let at = node(Some(body));
        let footing = self
            .nodes
            .get(at as usize)
            .map_or_else(Footing::default, |node| node.footing);
        Footing {
            ground: footing.ground.filter(|_| self.root(at) == 0),
            ..footing
        }
    }
}
