//! Mirrors colliders: their shapes, their layers, their surfaces, and whether they are sensors.

use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData, system::SystemParam},
    platform::collections::HashMap,
    prelude::*,
};
use collision_predict::{
    bridging::{Coefficient, EngineContacts, EngineRules, EngineSurface, Surface},
    prelude::*,
};

use crate::assemblies::Leaders;
use crate::due::Due;
use crate::outline::{Outline, Traced};
use crate::ownership::{Mirrored, Writer};
use crate::scale::{EnginePose, Fit, Scales};
use crate::selection::Selection;
use crate::space::{Components, Space};

/// What an engine says of a collider that is enabled.
#[derive(Clone, Debug)]
pub struct ColliderState {
    /// The address of its scaled shape. Colliders with the same address share one shape in the plugin too.
    pub address: usize,
    /// Whether its shape may have changed since the system last ran.
    pub has_changed: bool,
    /// How far outside its shape contacts are made.
    pub margin: f32,
    /// The engine's collision layers, converted to the plugin's.
    pub layers: PredictionLayers,
    /// The layers that decide which bodies it turns.
    pub solid_layers: PredictionLayers,
    /// How much it makes bodies rebound.
    pub restitution: Coefficient,
    /// How much it resists sliding.
    pub friction: Coefficient,
    /// Its rigid body.
    pub body: Option<Entity>,
    /// Whether bodies pass through it.
    pub is_sensor: bool,
    /// The size of its shape, if that is convex, its body is not dynamic, and a hook of the game's may change its contacts.
    pub hooked_size: Option<Vec3>,
    /// Its rotation in the world, according to the engine.
    pub rotation: Mat3,
    /// `None` if it is sure to be where its `Transform` says.
    pub pose: Option<EnginePose>,
    /// The pairs that the engine rules out, other than by layers. `None` if there are none.
    pub rules: Option<EngineRules>,
}

impl ColliderState {
    /// Whether it looks like a one-way platform, which is what most hooks are for: it has a hook, and it is a slab whose top faces
    /// against `gravity`. A hook is the game's own code, and cannot be asked about a contact that has not happened.
    fn seems_one_way(&self, gravity: Vec3) -> bool {
        /// A slab is at least this many times as wide as it is high.
        const FLAT: f32 = 2.0;
        /// The cosine of the steepest slope of its top, which is 60°.
        const STEEPEST: f32 = 0.5;
        self.hooked_size.is_some_and(|size| {
            size.x.max(size.z) >= FLAT * size.y
                && -self.rotation.y_axis.dot(gravity) > STEEPEST * gravity.length()
        })
    }

    fn surface(&self, is_one_way: bool) -> EngineSurface {
        EngineSurface(Surface {
            restitution: self.restitution,
            friction: self.friction,
            layers: [self.solid_layers.memberships, self.solid_layers.filters],
            is_one_way,
        })
    }
}

/// Goes in the query for an engine's colliders.
#[derive(QueryData)]
#[query_data(mutable)]
pub struct ColliderMirror<V: Space> {
    entity: Entity,
    mirrored: &'static mut Mirrored<V>,
    link: (Option<&'static Transform>, Option<&'static ChildOf>),
    ball: Option<&'static mut <V as Components>::Ball>,
    shape: Option<&'static mut <V as Components>::Shape>,
    layers: Option<&'static mut PredictionLayers>,
    stops_nothing: Option<&'static mut StopsNothing>,
    rules: Option<&'static mut EngineRules>,
    surface: Option<&'static mut EngineSurface>,
}

/// Writes what an engine says of its colliders.
#[derive(SystemParam)]
pub struct ColliderBridge<'w, 's, V: Space> {
    leaders: Res<'w, Leaders<V>>,
    solver: Res<'w, EngineContacts>,
    selection: Selection<'w, 's>,
    scales: Scales<'w, 's>,
    made: Local<'s, Made<V>>,
    commands: Commands<'w, 's>,
}

/// The shapes that have been made in this tick, by address.
type Made<V> = HashMap<usize, ((Fit, f32), Option<Traced<V>>)>;

impl<V: Space> ColliderBridge<'_, '_, V> {
    /// Starts a tick.
    pub fn begin(&mut self) {
        *self.made = Made::default();
    }

    /// A collider's rules, in which all the bodies of an assembly count as one.
    #[inline]
    fn rules(&self, state: &mut ColliderState) -> Option<EngineRules> {
        let (mut rules, leaders) = (state.rules.take(), &self.leaders.0);
        if let Some(&leader) = state.body.and_then(|body| leaders.get(&body)) {
            rules.get_or_insert_default().body = Some(leader);
        }
        for body in rules.iter_mut().flat_map(|rules| &mut rules.joined) {
            *body = leaders.get(body).copied().unwrap_or(*body);
        }
        rules
    }

    /// Mirrors one collider. Its `state` is `None` if it is disabled, and `trace` traces its shape.
    #[inline]
    pub fn write(
        &mut self,
        mut mirror: ColliderMirrorItem<V>,
        state: Option<ColliderState>,
        trace: impl FnOnce(&mut Outline<V>),
    ) {
        let mut state = state.filter(|_| self.selection.has_collider(mirror.entity));
        let rules = state.as_mut().and_then(|state| self.rules(state));
        let (state, may_be_one_way) = (state.as_ref(), !mirror.mirrored.is_two_way);
        let mut writer = Writer::new(
            mirror.entity,
            mirror.mirrored.bypass_change_detection(),
            &mut self.commands,
        );
        writer.own::<EngineRules>(true);
        writer.write(mirror.rules, rules);
        writer.write(
            mirror.surface,
            state.filter(|state| !state.is_sensor).map(|state| {
                state.surface(may_be_one_way && state.seems_one_way(self.solver.0.gravity))
            }),
        );
        writer.write(mirror.layers, state.map(|state| state.layers));
        writer.write(
            mirror.stops_nothing,
            state.and_then(|state| state.is_sensor.then_some(StopsNothing)),
        );

        let state = state
            .filter(|_| !writer.is_the_games(&mirror.ball) && !writer.is_the_games(&mirror.shape));
        let wanted = state.map(|state| {
            let fit = self.scales.of_collider::<V>(mirror.link, state.rotation);
            (
                state.pose.map_or(fit, |pose| {
                    self.scales.refitted::<V>(mirror.entity, fit, pose)
                }),
                state.margin,
            )
        });
        let is_there = mirror.ball.is_some() || mirror.shape.is_some();
        if is_there
            && writer.mirrored.shaped_for == wanted
            && state.is_some_and(|state| !state.has_changed)
        {
            return;
        }
        writer.mirrored.shaped_for = wanted;
        let made = &mut *self.made;
        let traced = state
            .zip(wanted)
            .and_then(|(state, wanted @ (scale, margin))| {
                if made
                    .get(&state.address)
                    .is_none_or(|(made_for, _)| *made_for != wanted)
                {
                    let mut outline = Outline::new(scale);
                    trace(&mut outline);
                    made.insert(state.address, (wanted, outline.finish(margin)));
                }
                made[&state.address].1.clone()
            });
        let (ball, shape) = match traced {
            Some(Traced::Ball(ball)) => (Some(ball), None),
            Some(Traced::Shape(shape)) => (None, Some(shape)),
            None => (None, None),
        };
        writer.write(mirror.ball, ball);
        writer.write(mirror.shape, shape);
    }
}

/// Removes the mirrored shape, layers and rules from entities that have no collider `C`.
pub(crate) fn clear<V: Space, C: Component>(
    mut mirrors: Query<(Entity, ColliderMirror<V>), (Without<C>, Allow<Disabled>)>,
    mut due: ResMut<Due<V>>,
    mut bridge: ColliderBridge<V>,
) {
    due.each(&mut mirrors, |mirror, _| bridge.write(mirror, None, |_| {}));
}
