//! A seeded game in which anything may happen to any body. It keeps its own record of the bodies, to check the plugin against.

use super::{scenes::*, *};

const TICK: f32 = 1.0 / 64.0;

struct Actor<V: Space> {
    entity: Entity,
    /// The position is relative to the carrier if there is one.
    body: Body<V>,
    has_velocity: bool,
    carrier: Option<usize>,
    layers: PredictionLayers,
    look_ahead: Option<f32>,
    disabled: bool,
    /// Extra movement that the body's velocity does not account for.
    creep: V,
}

pub struct Chaos<V: Space> {
    pub game: Game,
    actors: Vec<Actor<V>>,
    /// Parents with a velocity and no shape.
    carriers: Vec<(Entity, Body<V>)>,
    rng: Rng,
    unit: f32,
    /// The current time step in seconds, and how many more ticks will use it.
    spell: (f32, u32),
}

impl<V: Space> Chaos<V> {
    pub fn new(seed: u64, bodies: usize, unit: f32) -> Self {
        let (game, rng) = (Game::new(3.0), Rng::with_seed(seed));
        let mut chaos = Self {
            game,
            actors: Vec::new(),
            carriers: Vec::new(),
            rng,
            unit,
            spell: (TICK, 0),
        };
        for _ in 0..3 {
            let body = chaos.any_body();
            chaos
                .carriers
                .push((chaos.game.spawn(body.velocity.velocity()), body));
        }
        (0..bodies).for_each(|_| chaos.spawn());
        chaos
    }

    pub fn step(&mut self, events: f32) {
        for _ in 0..(events + self.rng.f32()) as u32 {
            self.disturb_one();
        }
        self.disturb_all();
        let elapsed = self.spell.0;
        for (entity, body) in &mut self.carriers {
            body.position = body.position + body.velocity * elapsed;
            self.game.insert(
                *entity,
                Transform::from_translation(body.position.to_world()),
            );
        }
        for actor in &mut self.actors {
            let own = actor.has_velocity && actor.carrier.is_none();
            let velocity = if own {
                actor.body.velocity
            } else {
                V::default()
            };
            actor.body.position = actor.body.position + velocity * elapsed + actor.creep;
            self.game.insert(
                actor.entity,
                Transform::from_translation(actor.body.position.to_world()),
            );
        }
    }

    pub fn resolved(&mut self) -> Vec<Resolved<V>> {
        let default_horizon = self.game.settings().horizon;
        let resolve = |actor: &Actor<V>| {
            let carrier = actor.carrier.map(|index| self.carriers[index]);
            let craft = if actor.has_velocity {
                Some((actor.entity, actor.body))
            } else {
                carrier
            };
            let origin = carrier.map_or(V::default(), |(_, body)| body.position);
            let velocity = craft.map_or(V::default(), |(_, body)| body.velocity);
            Resolved {
                entity: actor.entity,
                body: Body::new(origin + actor.body.position, velocity, actor.body.radius),
                horizon: actor.look_ahead.unwrap_or(if craft.is_some() {
                    default_horizon
                } else {
                    0.0
                }),
                layers: actor.layers,
                craft: craft.map(|(entity, _)| entity),
            }
        };
        self.actors
            .iter()
            .filter(|actor| !actor.disabled)
            .map(resolve)
            .collect()
    }

    fn any_body(&mut self) -> Body<V> {
        let Body {
            position,
            velocity,
            radius,
        } = ordinary::<V>(&mut self.rng);
        Body::new(
            position * self.unit,
            velocity * self.unit,
            radius * self.unit,
        )
    }

    fn spawn(&mut self) {
        let body = self.any_body();
        self.actors.push(Actor {
            entity: self.game.spawn(bundle(body)),
            body,
            has_velocity: true,
            carrier: None,
            layers: PredictionLayers::default(),
            look_ahead: None,
            disabled: false,
            creep: V::default(),
        });
    }

    fn disturb_one(&mut self) {
        let (other, index) = (self.any_body(), self.rng.usize(..self.actors.len()));
        let (rng, actor) = (&mut self.rng, &mut self.actors[index]);
        let mut entity = self.game.0.world_mut().entity_mut(actor.entity);
        match rng.u8(..12) {
            0 | 1 => (actor.body.velocity, actor.has_velocity) = (other.velocity, true),
            2 => actor.body.position = other.position,
            3 => actor.creep = other.velocity * [0.0, 0.0, 1e-5, 1e-3][rng.usize(..4)],
            4 => actor.body.radius = other.radius * [0.0, 1.0, 1.0, 12.0][rng.usize(..4)],
            5 => actor.layers = PredictionLayers::new(rng.u32(..4), rng.u32(..4)),
            6 => {
                actor.look_ahead =
                    [None, Some(0.0), Some(20.0), Some(f32::INFINITY)][rng.usize(..4)]
            }
            7 => actor.has_velocity = rng.bool(),
            8 => (actor.carrier, actor.has_velocity) = (rng.bool().then(|| rng.usize(..3)), false),
            9 => actor.disabled = rng.bool(),
            10 => return self.spawn(),
            _ => {
                entity.despawn();
                self.actors.swap_remove(index);
                return;
            }
        }
        entity.insert((V::shape(actor.body.radius), actor.layers));
        set_if(
            &mut entity,
            actor.has_velocity.then(|| actor.body.velocity.velocity()),
        );
        set_if(&mut entity, actor.look_ahead.map(LookAhead));
        set_if(
            &mut entity,
            actor.carrier.map(|index| ChildOf(self.carriers[index].0)),
        );
        set_if(&mut entity, actor.disabled.then_some(Disabled));
    }

    fn disturb_all(&mut self) {
        let rng = &mut self.rng;
        self.spell = match (self.spell, rng.u16(..300)) {
            ((elapsed, left @ 1..), _) => (elapsed, left - 1),
            (_, 0) => (0.0, 20),
            (_, 1) => (-TICK, 8),
            (_, 2) => (-10.0 * TICK, 0),
            (_, 3) => (TICK * between(rng, 0.1, 4.0), 30),
            _ => (TICK, 0),
        };
        match rng.u16(..900) {
            0 => self.game.settings().horizon = [0.5, 3.0, 10.0, f32::INFINITY][rng.usize(..4)],
            1..4 => self.game.settings().touching = Touching::Misses,
            4..7 => self.game.settings().touching = Touching::Collides,
            7..12 => {
                let (entity, body) = &mut self.carriers[rng.usize(..3)];
                body.velocity = -body.velocity;
                self.game.insert(*entity, body.velocity.velocity());
            }
            _ => {}
        }
    }
}

fn set_if<B: Bundle>(entity: &mut EntityWorldMut, bundle: Option<B>) {
    match bundle {
        Some(bundle) => entity.insert(bundle),
        None => entity.remove::<B>(),
    };
}
