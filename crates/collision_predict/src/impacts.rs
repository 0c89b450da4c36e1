//! Knowing when a contact has really happened.
//!
//! Give a body [`ReportsImpacts`], and it gets an [`ImpactOccurred`] event for each contact that it begins. A prediction with a
//! time of zero cannot tell that, since a fast body may pass right through another between two ticks.

use bevy_app::App;
use bevy_ecs::{
    entity::{EntityHashMap, EntityHashSet, MapEntities},
    entity_disabling::Disabled,
    prelude::*,
    schedule::InternedScheduleLabel,
};
use bevy_math::Vec3;
use bevy_reflect::prelude::*;
use collision_predict_core::{
    geometry::{Impact, PredictionVector},
    shape::ShapePiece,
    support::sort::{sort_by, sort_by_key},
    world::{BodyStore, BodyView},
};

use crate::census::{Census, any_of, kinds};
use crate::components::ReportsImpacts;
use crate::components::pair_rules::ExpiresIn;
use crate::ids::{entity_of, id_of};
use crate::latest::{LatestTick, LatestTicks};
use crate::schedule::{TickSystems, trigger_all};
use crate::unused::UnusedCheck;

/// A body that has [`ReportsImpacts`] began to touch another during the tick that has just ended.
///
/// The event comes once for each contact, however fast the bodies are and however long they stay together. A tick's events
/// come earliest first. If both bodies report their impacts, each gets one. An observer of an earlier event may have despawned either
/// body, as when two shots hit one rock in a tick.
///
/// A craft that [`MoveBodiesPlugin`](crate::MoveBodiesPlugin) bounces or walks gets one for each impact that turned it, and none
/// for its support. Other contacts are found from how the bodies really moved. A body may have run into the other, passed through
/// it, or bounced off it. One that was teleported has touched only what it touches now. One that is new is taken to have flown
/// for the whole tick. A craft with [`StopsAtImpact`](crate::StopsAtImpact) makes no contact later in the tick than the one that
/// stops it.
///
/// ```
/// # use bevy::prelude::*;
/// # use collision_predict::prelude::*;
/// fn fire(mut commands: Commands) {
///     commands
///         .spawn((BoundingCircle2d::new(2.0), Velocity2d(Vec2::X * 2000.0), StopsAtImpact, ReportsImpacts))
///         .observe(|hit: On<ImpactOccurred>, mut commands: Commands| commands.entity(hit.entity).despawn());
/// }
/// ```
#[derive(EntityEvent, MapEntities, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[type_path = "collision_predict::impacts"]
pub struct ImpactOccurred {
    /// The body that reports the impact.
    #[entities]
    pub entity: Entity,
    /// The body that it touched.
    #[entities]
    pub other: Entity,
    /// Where they first touched, in world space. In 2D, it is on the prediction plane.
    pub point: Vec3,
    /// The unit normal of the contact, from `entity` toward `other`.
    pub normal: Vec3,
    /// How fast they were closing along that normal.
    pub closing_speed: f32,
    /// How many seconds before this tick they first touched.
    pub seconds_ago: f32,
    /// The piece of `other` that was hit, if that has a shape of many pieces.
    pub piece: Option<ShapePiece>,
}

impl ImpactOccurred {
    /// An event whose numbers are all zero, for your own tests.
    pub const fn new(entity: Entity, other: Entity) -> Self {
        Self {
            entity,
            other,
            point: Vec3::ZERO,
            normal: Vec3::ZERO,
            closing_speed: 0.0,
            seconds_ago: 0.0,
            piece: None,
        }
    }

    /// The event of each of two bodies that reports its impacts.
    fn of_both<V: PredictionVector>(
        [a, b]: [BodyView<V>; 2],
        impact: Impact<V>,
        seconds_ago: f32,
    ) -> impl Iterator<Item = Self> {
        let sides = [([a, b], impact), ([b, a], impact.reversed())].into_iter();
        sides
            .filter(|(pair, _)| pair[0].reports_impacts())
            .map(move |(pair, impact)| Self::of(pair, impact, seconds_ago))
    }

    /// The event of the first of two bodies, for an `impact` on their paths that was this many `seconds_ago`.
    pub(crate) fn of<V: PredictionVector>(
        [own, other]: [BodyView<V>; 2],
        impact: Impact<V>,
        seconds_ago: f32,
    ) -> Self {
        let plane = own.plane();
        Self {
            entity: entity_of(own.id),
            other: entity_of(other.id),
            point: plane.lift(impact.point),
            normal: plane.lift(impact.normal) + 0.0,
            closing_speed: impact.closing_speed,
            seconds_ago,
            piece: other.piece_hit(&impact),
        }
    }
}

/// The impacts that `MoveBodiesPlugin` has carried out since the last tick, which need not be worked out from how bodies moved.
#[derive(Resource, Clone, Default, MapEntities)]
pub(crate) struct MoversImpacts {
    /// For 2D and for 3D: the events, and the crafts that the mover followed.
    #[entities]
    events: [Vec<ImpactOccurred>; 2],
    #[entities]
    crafts: [Vec<Entity>; 2],
    /// The pairs on the mover's paths that overlapped before its first step. It cannot tell whether those contacts are new.
    #[entities]
    overlaps: [Vec<[Entity; 2]>; 2],
    /// The contacts of the last step, whose bodies may still be touching.
    #[entities]
    pub lasting: [Vec<Lasting>; 2],
    /// The entities that have expired since the last tick. They are despawned once their impacts and near misses have been reported.
    #[entities]
    pub expired: Vec<Expired>,
}

/// An entity whose time ran out some seconds before the end of the mover's last step.
#[derive(Clone, Copy, MapEntities)]
pub(crate) struct Expired {
    #[entities]
    pub entity: Entity,
    pub seconds_ago: f32,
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

impl MoversImpacts {
    /// Gives `visit` each entity that has expired and each of its descendants, with how many seconds ago that was.
    pub fn each_expired(
        &self,
        children: &Query<&Children, Allow<Disabled>>,
        mut visit: impl FnMut(Entity, f32),
    ) {
        for &Expired {
            entity,
            seconds_ago,
        } in &self.expired
        {
            visit(entity, seconds_ago);
            // A game may make a loop of ancestors by mistake, and that would lead back to the entity for ever.
            let descendants = children
                .iter_descendants(entity)
                .take_while(|&it| it != entity);
            descendants.for_each(|descendant| visit(descendant, seconds_ago));
        }
    }

    /// Adds the `events` of one step of these `seconds`, in which the mover followed some `crafts` and began with some `overlaps`.
    pub fn add_step<V: PredictionVector>(
        &mut self,
        seconds: f32,
        mut events: Vec<ImpactOccurred>,
        (crafts, overlaps): (EntityHashSet, Vec<[Entity; 2]>),
    ) {
        /// If no tick takes the events, as while a game has paused prediction, those older than this many seconds are dropped.
        const KEPT: f32 = 1.0;
        let old = &mut self.events[V::AXES - 2];
        old.iter_mut()
            .for_each(|event| event.seconds_ago += seconds);
        old.retain(|event| event.seconds_ago <= KEPT + seconds);
        old.append(&mut events);
        if self.crafts[V::AXES - 2].is_empty() {
            self.overlaps[V::AXES - 2] = overlaps;
        }
        self.crafts[V::AXES - 2] = crafts.into_iter().collect();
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

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    let system = trigger_impacts.run_if(any_of(kinds![ReportsImpacts]));
    let despawn = despawn_expired.run_if(|moved: Res<MoversImpacts>| !moved.expired.is_empty());
    app.init_resource::<MoversImpacts>()
        .add_systems(schedule, despawn.in_set(TickSystems::Expiry))
        .add_systems(schedule, system.in_set(TickSystems::Impacts));
}

fn trigger_impacts(
    mut commands: Commands,
    latest: LatestTicks,
    census: Census,
    mut moved: ResMut<MoversImpacts>,
    mut unused: Local<UnusedCheck>,
) {
    unused.warn_of_bodiless(("ReportsImpacts", kinds![ReportsImpacts]), &census, &latest);
    let mut events = Vec::new();
    latest
        .circles
        .inspect(|latest| events.append(&mut events_of(latest, &mut moved)));
    latest
        .spheres
        .inspect(|latest| events.append(&mut events_of(latest, &mut moved)));
    trigger_all(&mut commands, events);
}

fn despawn_expired(mut commands: Commands, mut moved: ResMut<MoversImpacts>) {
    for Expired { entity, .. } in core::mem::take(&mut moved.expired) {
        // The game may have given it a new lifetime since.
        commands.queue(move |world: &mut World| {
            if world
                .get::<ExpiresIn>(entity)
                .is_some_and(|left| left.0 <= 0.0)
            {
                world.despawn(entity);
            }
        });
    }
}

/// The events of one dimension, earliest first.
fn events_of<V: PredictionVector>(
    latest: &LatestTick<V>,
    moved: &mut MoversImpacts,
) -> Vec<ImpactOccurred> {
    let (bodies, mut events) = (latest.bodies(), Vec::new());
    let crafts: EntityHashSet = moved.crafts[V::AXES - 2].drain(..).collect();
    let mut overlaps = core::mem::take(&mut moved.overlaps[V::AXES - 2]);
    sort_by_key(&mut overlaps, |&pair| pair);
    for past in &latest.predictor.results().impacts {
        let [Some(a), Some(b)] = past.ids.map(|id| bodies.get(id)) else {
            continue;
        };
        if has_solid_craft([a, b], |craft| crafts.contains(craft))
            && overlaps.binary_search(&past.ids.map(entity_of)).is_err()
        {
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
    if !moved.events[V::AXES - 2].is_empty() {
        events.append(&mut moved.events[V::AXES - 2]);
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
    drop_after_stops(&mut events, bodies);
    events
}

/// Drops those of some `events`, earliest first, that came after either craft had stopped. The mover and the tick have each done so only
/// for the impacts that they found.
fn drop_after_stops<V: PredictionVector>(events: &mut Vec<ImpactOccurred>, bodies: &BodyStore<V>) {
    let mut stops = EntityHashMap::<([Entity; 2], f32)>::default();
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
            if happened && own.is_stopped_by(other, event.closing_speed) {
                stops.entry(craft(own)).or_insert(impact);
            }
        }
        happened
    });
}
