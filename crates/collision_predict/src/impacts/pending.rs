//! Gathers the events of one tick, from the impacts that the mover has carried out and from those that the tick has found.

use bevy_ecs::{
    entity::{EntityHashMap, EntityHashSet, MapEntities},
    prelude::*,
};
use bevy_math::Vec3;
use bevy_platform::collections::HashSet;
use collision_predict_core::{
    geometry::{Impact, PredictionVector},
    support::{id::Id, sort::sort_by},
    world::{BodyStore, BodyView, PastImpact},
};

use super::event::ImpactOccurred;
use crate::ids::{entity_of, id_of};

/// The events that have not yet been triggered, and what `MoveBodiesPlugin` knows of them. Each field has a list for 2D and one for 3D.
#[derive(Resource, Clone, Default, MapEntities)]
pub(crate) struct PendingImpacts {
    #[entities]
    events: [Vec<ImpactOccurred>; 2],
    /// The crafts that the mover has followed since the last tick. Their impacts need not be worked out from how they moved.
    #[entities]
    crafts: [Vec<Entity>; 2],

    /// The contacts of the mover's last step, whose bodies may still be touching.
    #[entities]
    pub lasting: [Vec<Lasting>; 2],
}

/// A contact of a craft that the mover follows. A game may press a craft into the same wall on every step, and that is still one
/// contact.
#[derive(Clone, Copy, MapEntities)]
pub(crate) struct Lasting {
    #[entities]
    pub bodies: [Entity; 2],
    pub normal: Vec3,
    /// Whether it began with an impact. Otherwise the bodies were put side by side, or came together gently.
    pub is_reported: bool,
}

impl PendingImpacts {
    /// Whether the mover has made no step since the last tick.
    pub fn is_after_tick<V: PredictionVector>(&self) -> bool {
        self.crafts[V::AXES - 2].is_empty()
    }

    /// Adds the `events` of one step of these `seconds`, in which the mover followed some `crafts`.
    pub fn add_step<V: PredictionVector>(
        &mut self,
        seconds: f32,
        mut events: Vec<ImpactOccurred>,
        crafts: EntityHashSet,
    ) {
        /// If no tick takes the events, as while a game has paused prediction, those older than this many seconds are dropped.
        const KEPT: f32 = 1.0;
        let old = &mut self.events[V::AXES - 2];
        old.iter_mut()
            .for_each(|event| event.seconds_ago += seconds);
        old.retain(|event| event.seconds_ago <= KEPT + seconds);
        old.append(&mut events);

        self.crafts[V::AXES - 2] = crafts.into_iter().collect();
    }

    /// Adds the events of the impacts that a tick has `found` among its `bodies`. Returns each craft that has stopped, with the body that it hit.
    pub fn add_tick<V: PredictionVector>(
        &mut self,
        found: &[PastImpact<V>],
        bodies: &BodyStore<V>,
    ) -> Vec<[Id; 2]> {
        let (mut events, mut moved) = (Vec::new(), core::mem::take(&mut self.events[V::AXES - 2]));
        let crafts: EntityHashSet = self.crafts[V::AXES - 2].drain(..).collect();

        for past in found {
            let [Some(a), Some(b)] = past.ids.map(|id| bodies.get(id)) else {
                continue;
            };
            if has_solid_craft([a, b], |craft| crafts.contains(craft)) {
                continue;
            }
            let impact = Impact::new(
                -past.seconds_ago,
                0.0,
                past.point,
                past.normal,
                past.closing_speed,
            );
            events.extend(ImpactOccurred::of_both([a, b], impact, past.seconds_ago));
        }

        if !moved.is_empty() {
            events.append(&mut moved);
            let ranks = |event: &ImpactOccurred| {
                [event.entity, event.other].map(|body| bodies.rank(id_of(body)))
            };
            sort_by(&mut events, |one, other| {
                other
                    .seconds_ago
                    .total_cmp(&one.seconds_ago)
                    .then_with(|| ranks(one).cmp(&ranks(other)))
            });
        }

        let spent = drop_after_stops(&mut events, bodies);
        self.events[V::AXES - 2] = events;
        spent
    }

    pub(super) fn has_events(&self) -> bool {
        self.events.iter().any(|events| !events.is_empty())
    }

    /// Takes out the events of both dimensions. Those of each come earliest first.
    pub(super) fn take_events(&mut self) -> Vec<ImpactOccurred> {
        core::mem::take(&mut self.events).concat()
    }
}

/// Whether either body of a `pair` belongs to a craft that contacts turn, and that the mover `has_followed`.
pub(crate) fn has_solid_craft<V: PredictionVector>(
    pair: [BodyView<V>; 2],
    has_followed: impl Fn(&Entity) -> bool,
) -> bool {
    let solid = pair.into_iter().filter(|body| body.is_solid_craft());
    solid
        .filter_map(|body| body.course())
        .any(|course| has_followed(&entity_of(course.craft)))
}

/// Drops those of some `events`, earliest first, that came after either craft had stopped. Returns each craft that has stopped, with the
/// body that it hit.
fn drop_after_stops<V: PredictionVector>(
    events: &mut Vec<ImpactOccurred>,
    bodies: &BodyStore<V>,
) -> Vec<[Id; 2]> {
    let (mut stops, mut spent) = (EntityHashMap::<([Entity; 2], f32)>::default(), Vec::new());
    let mut reported = HashSet::new();
    events.retain(|event| {
        let [Some(a), Some(b)] = [event.entity, event.other].map(|body| bodies.get(id_of(body)))
        else {
            return true;
        };
        let craft = |body: BodyView<V>| entity_of(bodies.crafts.craft_of(body.id));
        // Both bodies may report the impact that stops a craft.
        let impact = (
            [event.entity.min(event.other), event.entity.max(event.other)],
            event.seconds_ago,
        );
        let happened = [a, b].into_iter().all(|body| {
            !body.stops_at_impact() || stops.get(&craft(body)).is_none_or(|&stop| stop == impact)
        });
        for [own, other] in [[a, b], [b, a]] {
            if happened
                && own.is_stopped_by(other, event.closing_speed)
                && stops.insert(craft(own), impact).is_none()
            {
                spent.push([id_of(craft(own)), other.id]);
            }
        }
        // A craft that stops in a corner meets two surfaces of one body at once.
        happened
            && (!(a.stops_at_impact() || b.stops_at_impact())
                || reported.insert((event.entity, impact.0, impact.1.to_bits())))
    });
    spent
}
