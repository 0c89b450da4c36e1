//! Groups an engine's contacts by body, and finds the bodies that a chain of contacts joins to something that does not fall.

use bevy::prelude::*;

/// A body is lifted off the ground by this share of the height of its centre, which is more than engines let it jitter.
const SKIN: f32 = 0.02;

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
    /// The combined friction coefficient of the two colliders.
    pub friction: f32,
}

/// One of the two colliders of a [`Contact`].
#[derive(Clone, Copy, Debug)]
pub struct ContactSide {
    /// Its entity.
    pub collider: Entity,
    /// Its rigid body, unless that is static.
    pub body: Option<Entity>,
    /// Whether contacts push it.
    pub is_dynamic: bool,
    /// From that body's centre of mass to the contact.
    pub lever: Vec3,
    /// The velocity of its surface at the contact.
    pub velocity: Vec3,
}

/// A contact, as seen from one of its bodies.
#[derive(Clone, Copy)]
pub(crate) struct Touch {
    pub collider: Entity,
    /// Toward the body.
    pub normal: Vec3,
    pub gap: f32,
    /// The gap to which the body is lifted, and within which it counts as touching.
    pub skin: f32,
    /// The height of the body's centre of mass above the plane of contact.
    pub height: f32,
    pub friction: f32,
    /// The velocity of the other body's surface.
    pub velocity: Vec3,
    /// The index of the same body's previous touch, which makes a linked list.
    earlier: Option<u32>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// The next node toward the root of its set. A root has none.
    parent: Option<u32>,
    last_touch: Option<u32>,
    touches_dynamic: bool,
}

/// One tick's contacts, with a union-find of the bodies that touch. Node 0 stands for everything that is not dynamic, and a
/// body's node is its entity's index plus one.
#[derive(Default)]
pub(crate) struct Contacts {
    nodes: Vec<Node>,
    touches: Vec<Touch>,
}

fn node(body: Option<Entity>) -> u32 {
    body.map_or(0, |body| body.index_u32() + 1)
}

impl Contacts {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.touches.clear();
    }

    #[inline]
    pub fn add(&mut self, contact: Contact) {
        let Contact {
            sides: [first, second],
            normal,
            gap,
            friction,
            ..
        } = contact;
        for (own, other, normal) in [(first, second, -normal), (second, first, normal)] {
            let height = -own.lever.dot(normal);
            let skin = contact.tolerance.max(SKIN * height);
            if own.body.is_some() && (own.is_dynamic || !other.is_dynamic) && gap <= skin {
                let ends = [
                    node(own.body),
                    node(other.body.filter(|_| other.is_dynamic)),
                ];
                self.nodes.resize(
                    self.nodes.len().max(ends[0].max(ends[1]) as usize + 1),
                    Node::default(),
                );
                self.nodes[ends[0] as usize].touches_dynamic |= other.is_dynamic;
                let earlier = self.nodes[ends[0] as usize]
                    .last_touch
                    .replace(self.touches.len() as u32);
                self.touches.push(Touch {
                    collider: own.collider,
                    normal,
                    gap,
                    skin,
                    height,
                    friction,
                    velocity: other.velocity,
                    earlier,
                });
                let [one, other] = ends.map(|end| self.root(end));
                if one != other {
                    self.nodes[one.max(other) as usize].parent = Some(one.min(other));
                }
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

    /// Whether `body` touches another that is dynamic, and so may be kept awake by it.
    pub fn has_company(&self, body: Entity) -> bool {
        self.nodes
            .get(node(Some(body)) as usize)
            .is_some_and(|node| node.touches_dynamic)
    }

    /// The touches that may hold `body` up. `None` if no chain of contacts leads to a body that is not dynamic, since bodies that
    /// touch only each other fall together.
    #[inline]
    pub fn supports(&mut self, body: Entity) -> Option<impl Iterator<Item = Touch>> {
        let last = self.nodes.get(node(Some(body)) as usize)?.last_touch?;
        (self.root(node(Some(body))) == 0).then(|| {
            let touch = |index: u32| self.touches[index as usize];
            core::iter::successors(Some(touch(last)), move |it| it.earlier.map(touch))
        })
    }
}
