//! An engine's contacts by body, and which bodies are joined by them to something that does not fall.

use bevy::prelude::*;

/// A body is lifted off the ground by this share of the height of its centre. That is more than engines let it shake.
const SKIN: f32 = 0.02;

/// One manifold between two solid colliders.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// The normal points from the first to the second.
    pub sides: [ContactSide; 2],
    /// Of unit length.
    pub normal: Vec3,
    /// At its deepest point. Below zero, they overlap.
    pub gap: f32,
    /// The engine's own idea of a gap that is none.
    pub tolerance: f32,
    /// The coefficient for the two together.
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
    /// Of its surface there.
    pub velocity: Vec3,
}

/// A contact as one body has it.
#[derive(Clone, Copy)]
pub(crate) struct Touch {
    pub collider: Entity,
    /// Toward the body.
    pub normal: Vec3,
    pub gap: f32,
    pub skin: f32,
    /// Of its centre of mass over the plane of contact.
    pub height: f32,
    pub friction: f32,
    /// Of the other's surface.
    pub velocity: Vec3,
    /// The body's touch before this one.
    earlier: Option<u32>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// Its way to the root of its set, which has none.
    parent: Option<u32>,
    last_touch: Option<u32>,
    touches_dynamic: bool,
}

/// The sets are a union-find. Node 0 is all that is not dynamic, and a body's is one more than its entity's index.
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

    /// It halves the way as it goes.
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

    /// What may hold `body` up. Bodies that touch only each other fall together.
    #[inline]
    pub fn supports(&mut self, body: Entity) -> Option<impl Iterator<Item = Touch>> {
        let last = self.nodes.get(node(Some(body)) as usize)?.last_touch?;
        (self.root(node(Some(body))) == 0).then(|| {
            let touch = |index: u32| self.touches[index as usize];
            core::iter::successors(Some(touch(last)), move |it| it.earlier.map(touch))
        })
    }
}
