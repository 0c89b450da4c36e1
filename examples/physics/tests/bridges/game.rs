//! A headless game with the engine and its bridge, and nothing else.

use std::time::Duration;

use bevy::{ecs::system::RunSystemOnce, prelude::*, time::TimeUpdateStrategy};
use collision_predict::prelude::*;

use super::glue::{self, parry};
use super::space::{Vector, in_3d, level, vector};
use crate::thing::{Form, TICK, Thing, Touch};

pub struct Game {
    pub app: App,
    /// The contacts that the engine has started, earliest first.
    pub touches: Vec<Touch>,
}

pub fn collider(form: Form) -> glue::Collider {
    use parry::shape::{Cuboid, SharedShape};
    glue::Collider::from(match form {
        Form::Ball(radius) => SharedShape::ball(radius),
        Form::Box(size) => SharedShape::new(Cuboid::new(vector(size) / 2.0)),
        Form::Capsule(radius, length) => SharedShape::capsule_y(length / 2.0, radius),
        Form::Level(wall) => level!(wall),
    })
}

impl Game {
    pub fn new() -> Self {
        Self::at(glue::FRAME_RATES[0])
    }

    pub fn at(frame_rate: f32) -> Self {
        Self::with(frame_rate, (glue::plugins(), glue::Bridge::default()))
    }

    pub fn with<M>(frame_rate: f32, plugins: impl bevy::app::Plugins<M>) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, plugins));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(
            f64::from(frame_rate).recip(),
        )));
        app.finish();
        app.cleanup();
        app.update();
        Self {
            app,
            touches: Vec::new(),
        }
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn spawn(&mut self, thing: Thing) -> Entity {
        self.spawn_with(thing, ())
    }

    pub fn spawn_with(&mut self, thing: Thing, more: impl Bundle) -> Entity {
        let mut entity = self.world().spawn((
            glue::kind(thing.kind),
            collider(thing.form),
            thing.place,
            glue::events(),
            more,
        ));
        glue::launch(&mut entity, &thing);
        entity.id()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world().entity_mut(entity)
    }

    pub fn now(&self) -> f32 {
        self.app.world().resource::<Time<Virtual>>().elapsed_secs()
    }

    pub fn frame(&mut self) {
        let before = self.now();
        self.app.update();
        let (time, started) = (
            self.now().lerp(before, glue::FRAMES_LATE),
            glue::take_started(self.world()),
        );
        self.touches
            .extend(started.into_iter().map(|pair| Touch { pair, time }));
    }

    pub fn run(&mut self, seconds: f32) {
        let until = self.now() + seconds;
        while self.now() < until - 1e-4 {
            self.frame();
        }
    }

    pub fn predictions(&self) -> &[PredictedCollision<Vector>] {
        self.app
            .world()
            .resource::<Predictions<Vector>>()
            .collisions()
    }

    /// The seconds until two colliders are predicted to touch.
    pub fn time_to(&self, [a, b]: [Entity; 2]) -> Option<f32> {
        let hit = self
            .predictions()
            .iter()
            .find(|hit| [[a, b], [b, a]].contains(&[hit.a, hit.b]));
        hit.map(|hit| hit.impact.time)
    }

    /// Plays until the engine starts the pair's contact, and returns how many ticks later than predicted that was. The contact
    /// must be predicted now, and at least a second ahead.
    #[track_caller]
    pub fn lateness(&mut self, pair @ [a, b]: [Entity; 2]) -> f32 {
        let ahead = self
            .time_to(pair)
            .unwrap_or_else(|| panic!("not among {:?}", self.predictions()));
        assert!(ahead >= 1.0, "only {ahead} s ahead");
        let due = self.now() + ahead;
        self.touches.clear();
        loop {
            self.frame();
            if let Some(touch) = self
                .touches
                .iter()
                .find(|it| [[a, b], [b, a]].contains(&it.pair))
            {
                return (touch.time - due) / TICK;
            }
            assert!(self.now() < due + 1.0, "no contact came, {ahead} s ahead");
        }
    }

    #[track_caller]
    pub fn assert_on_time(&mut self, pair: [Entity; 2]) {
        let late = self.lateness(pair);
        assert!(late.abs() <= 2.0, "{late} ticks late");
    }

    /// Plays for `seconds`, and then compares the body's position with the path that was predicted at the start.
    #[track_caller]
    pub fn assert_keeps_its_path(&mut self, body: Entity, seconds: f32, tolerance: f32) {
        let path = move |forecast: Forecast<Vector>| {
            let probe = forecast.probe(body).unwrap().with_horizon(seconds + 1.0);
            forecast.path(&probe).unwrap()
        };
        let (path, start) = (self.world().run_system_once(path).unwrap(), self.now());
        self.run(seconds);
        let predicted = in_3d(path.position_at(self.now() - start));
        let actual = self.entity(body).get::<Transform>().unwrap().translation;
        assert!(
            predicted.distance(actual) < tolerance,
            "{predicted} is not {actual}"
        );
    }

    /// Plays until the body's origin reaches `x`, and checks that the scene's first impact gave that time to within `ticks`.
    #[track_caller]
    pub fn assert_reaches(&mut self, body: Entity, x: f32, ticks: f32) {
        let [hit, later @ ..] = self.predictions() else {
            panic!("nothing is predicted")
        };
        assert!(
            hit.impact.time >= 1.0 && later.iter().all(|it| it.contacts_before > 0),
            "{hit:?} and {later:?}"
        );
        let due = self.now() + hit.impact.time;
        while self.entity(body).get::<Transform>().unwrap().translation.x < x - 0.01
            && self.now() < due + 1.0
        {
            self.frame();
        }
        let late = (self.now() - due) / TICK;
        assert!(late.abs() <= ticks, "{late} ticks late");
    }
}
