//! A crowd that `MoveBodiesPlugin` flies, checked on every tick by testing every pair.

use super::*;

pub const PERSON: DodgeLimits = DodgeLimits::new(1.0).with_margin(0.1);
/// Half of Bevy's tick rate, which halves the number of ticks to run and makes steering harder.
pub const TICK: f32 = 1.0 / 32.0;

pub struct Crowd<V: Space = Vec2> {
    pub game: Game,
    /// Each member's entity, its radius, and its velocity on the previous tick.
    members: Vec<(Entity, f32, V)>,
    pub seconds: f32,
    /// The least gap between two members, as a share of the smaller radius.
    pub least_gap: f32,
    /// Each pair of a member and another body that has touched.
    pub touched: std::collections::BTreeSet<[Entity; 2]>,
    /// The bodies that the members stand on, which they may touch.
    pub floors: Vec<Entity>,
    jerks: usize,
    steps: usize,
}

impl<V: Space> Crowd<V> {
    pub fn new() -> Self {
        let game = Game::with(5.0, |app| {
            app.add_plugins(MoveBodiesPlugin::default())
                .insert_resource(Time::<bevy_time::Fixed>::from_seconds(TICK.into()));
        });
        Self {
            game,
            members: Vec::new(),
            seconds: 0.0,
            least_gap: f32::INFINITY,
            touched: Default::default(),
            floors: Vec::new(),
            jerks: 0,
            steps: 0,
        }
    }

    pub fn add(&mut self, position: V, radius: f32, steering: Steering<V>) -> Entity {
        let entity = self
            .game
            .spawn((bundle(Body::new(position, V::default(), radius)), steering));
        self.members.push((entity, radius, V::default()));
        entity
    }

    pub fn walk(&mut self, from: V, to: V) -> Entity {
        self.add(from, 0.5, Steering::new(PERSON).with_goal(to))
    }

    pub fn members(&self) -> Vec<Entity> {
        self.members.iter().map(|member| member.0).collect()
    }

    pub fn position(&self, entity: Entity) -> V {
        V::of(self.game.get::<Transform>(entity).translation)
    }

    pub fn steering(&self, entity: Entity) -> &Steering<V> {
        self.game.get(entity)
    }

    pub fn steering_mut(&mut self, entity: Entity) -> Mut<'_, Steering<V>> {
        self.game.world().get_mut(entity).unwrap()
    }

    /// Runs a tick, and fails if a member exceeds its `DodgeLimits`.
    pub fn tick(&mut self) {
        self.game.run(1);
        self.seconds += TICK;
        let places: Vec<_> = self
            .members
            .iter()
            .map(|member| (self.position(member.0).to_world(), member.1))
            .collect();
        for (index, &(ours, radius)) in places.iter().enumerate() {
            for &(theirs, other) in &places[..index] {
                self.least_gap = self
                    .least_gap
                    .min((ours.distance(theirs) - radius - other) / radius.min(other));
            }
        }
        // On the ground, the limits are for the speed along it.
        let counted = bevy_math::dvec3(1.0, f64::from(self.floors.is_empty()), 1.0);
        for (entity, _, before) in &mut self.members {
            let steering = self.game.get::<Steering<V>>(*entity);
            let [new, old] = [
                steering.velocity(),
                core::mem::replace(before, steering.velocity()),
            ]
            .map(|it| it.to_world().as_dvec3() * counted);
            let limits = steering.limits;
            assert!(
                new.length() <= limits.max_speed.into()
                    && new.distance(old) <= limits.max_change.into(),
                "{old} to {new}: {limits:?}"
            );
            self.jerks += usize::from(new.distance(old) >= f64::from(limits.max_speed) / 2.0);
            self.steps += 1;
        }
        let world = self.game.0.world();
        let overlaps = world
            .resource::<Predictions<V>>()
            .overlaps()
            .iter()
            .map(|hit| [hit.a, hit.b]);
        let steers = |entity| world.get::<Steering<V>>(entity).is_some();
        self.touched.extend(overlaps.filter(|&[a, b]| {
            steers(a) != steers(b) && !self.floors.contains(&a) && !self.floors.contains(&b)
        }));
    }

    pub fn run(&mut self, seconds: f32) {
        (0..(seconds / TICK) as usize).for_each(|_| self.tick());
    }

    /// How many members are within half a radius of their goals. A member that has no goal counts as arrived.
    pub fn arrived(&self) -> usize {
        let is_there = |&&(entity, radius, _): &&(Entity, f32, V)| {
            let goal = self.steering(entity).goal();
            goal.is_none_or(|goal| {
                (goal - self.position(entity)).to_world().length() <= radius / 2.0
            })
        };
        self.members.iter().filter(is_there).count()
    }

    /// Fails unless all the members are at their goals at once within `seconds`, in good order and without touching other bodies.
    #[track_caller]
    pub fn assert_all_arrive_within(&mut self, seconds: f32) {
        while self.arrived() < self.members.len() {
            assert!(
                self.seconds < seconds,
                "only {} of {} arrived: {:?}",
                self.arrived(),
                self.members.len(),
                Vec::from_iter(self.members.iter().map(|it| {
                    (
                        self.steering(it.0)
                            .goal()
                            .map(|goal| (goal - self.position(it.0)).to_world().length() / it.1),
                        self.steering(it.0).status(),
                    )
                }))
            );
            self.tick();
        }
        self.assert_orderly();
        assert_eq!(self.touched, Default::default());
    }

    /// Fails if two members have overlapped by a tenth of a radius, or if a velocity jumped on 1% of the steps or more.
    #[track_caller]
    pub fn assert_orderly(&self) {
        assert!(
            self.least_gap > -0.1,
            "an overlap of {} radii",
            -self.least_gap
        );
        assert!(
            self.jerks * 100 < self.steps.max(101),
            "{} jerks in {} steps",
            self.jerks,
            self.steps
        );
    }
}
