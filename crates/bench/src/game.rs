//! A scene inside a real `App`, where one update is one tick.

use std::{hint::black_box, time::Instant};

use bevy::{ecs::entity::EntityHashMap, prelude::*, time::TimeUpdateStrategy};
use collision_predict::prelude::*;

use crate::{
    ALLOCATOR,
    peers::{LEVEL, Pair},
    scene::{Layout, Recipe, Role, Scene, TICK},
    timings::Timings,
};

/// How many levels of hierarchy lie between a body of the `Deep` scene and its craft.
pub const DEEP_LEVELS: usize = 6;

pub struct Game {
    pub app: App,
    pub scene: Scene,
    pub entities: Vec<Entity>,
    /// For each actor, the ancestor that has the velocity. This is empty if the scene has no hierarchy.
    crafts: Vec<Entity>,
    /// What the updates have allocated and not freed, the results and their messages included.
    pub bytes_held: usize,
}

impl Game {
    pub fn with_plugin(recipe: Recipe, threads: usize) -> Self {
        Self::new(recipe, |app| {
            app.add_plugins(CollisionPredictPlugin::default().with_max_threads(threads));
        })
    }

    /// A game with no plugin, whose updates show what Bevy itself costs. It has one body, since Bevy's cost does not grow with them.
    pub fn bare(recipe: Recipe) -> Self {
        Self::new(
            Recipe {
                bodies: 1,
                ..recipe
            },
            |_| {},
        )
    }

    /// A game that does only the least that any plugin must do: it reads the components, and writes `messages` messages.
    pub fn floor(recipe: Recipe, messages: usize) -> Self {
        Self::new(recipe, |app| match recipe.layout {
            Layout::Field3d => add_floor::<Vec3, BoundingSphere3d, Velocity3d>(app, messages),
            _ => add_floor::<Vec2, BoundingCircle2d, Velocity2d>(app, messages),
        })
    }

    fn new(recipe: Recipe, set_up: impl FnOnce(&mut App)) -> Self {
        let scene = Scene::new(recipe);
        let mut app = one_tick_an_update(scene.horizon, set_up);
        (app.world_mut().resource_mut::<PredictionSettings>()).integration_step = TICK;
        app.world_mut().spawn_batch(scene.attractor());
        if let Some(level) = &scene.level {
            level.spawn(app.world_mut());
        }
        let (mut entities, mut crafts) = (Vec::new(), Vec::new());
        for index in 0..scene.actors.len() {
            let entity = spawn(app.world_mut(), &scene, index);
            let world = app.world_mut();
            if let Some(first) = scene.actors[index].craft {
                let craft = crafts
                    .get(first as usize)
                    .copied()
                    .unwrap_or_else(|| spawn_craft(world));
                adopt(world, entity, craft, recipe.child_offset(index));
                crafts.push(craft);
            } else if recipe.layout == Layout::Deep {
                let craft = spawn_craft(world);
                let parent = (1..DEEP_LEVELS).fold(craft, |parent, _| {
                    world.spawn((Transform::default(), ChildOf(parent))).id()
                });
                adopt(world, entity, parent, Vec3::ZERO);
                crafts.push(craft);
            }
            entities.push(entity);
        }
        Self {
            app,
            scene,
            entities,
            crafts,
            bytes_held: 0,
        }
    }

    /// Moves the scene, then times the whole update in milliseconds.
    pub fn tick(&mut self) -> f64 {
        self.scene.step();
        let world = self.app.world_mut();
        for &index in &self.scene.respawned {
            world.despawn(self.entities[index]);
            self.entities[index] = spawn(world, &self.scene, index);
        }
        let mut bodies =
            world.query::<(&mut Transform, AnyOf<(&mut Velocity2d, &mut Velocity3d)>)>();
        for (index, (&entity, actor)) in (0..).zip(self.entities.iter().zip(&self.scene.actors)) {
            if actor.role == Role::Scenery || actor.craft.is_some_and(|first| first != index) {
                continue;
            }
            let entity = self.crafts.get(index as usize).copied().unwrap_or(entity);
            let (mut transform, (flat, solid)) = bodies
                .get_mut(world, entity)
                .expect("every actor is a body");
            transform.translation = actor.body.position;
            if let Some((_, angle)) = actor.rectangle.filter(|_| actor.spin != 0.0) {
                transform.rotation = Quat::from_rotation_z(angle);
            }
            match (flat, solid) {
                (Some(mut velocity), _) => velocity.0 = actor.body.velocity.truncate(),
                (_, Some(mut velocity)) => velocity.0 = actor.body.velocity,
                (None, None) => {}
            }
        }

        let (bytes_before, start) = (ALLOCATOR.current_usage(), Instant::now());
        self.app.update();
        let elapsed = start.elapsed();
        self.bytes_held =
            (self.bytes_held + ALLOCATOR.current_usage()).saturating_sub(bytes_before);
        elapsed.as_secs_f64() * 1e3
    }

    pub fn play(&mut self, ticks: usize) -> Timings {
        (0..ticks).map(|_| self.tick()).collect()
    }

    /// The latest tick's collisions, as indices of actors.
    pub fn pairs(&self) -> Vec<Pair> {
        let index: EntityHashMap<u32> = self.entities.iter().copied().zip(0..).collect();
        let world = self.app.world();
        let circles = world
            .resource::<Predictions>()
            .collisions()
            .iter()
            .map(|hit| [hit.a, hit.b]);
        let spheres = world
            .resource::<Predictions3d>()
            .collisions()
            .iter()
            .map(|hit| [hit.a, hit.b]);
        circles
            .chain(spheres)
            .map(|pair| pair.map(|entity| index.get(&entity).copied().unwrap_or(LEVEL)))
            .collect()
    }
}

/// A headless app that runs exactly one fixed tick on each update.
pub fn one_tick_an_update(horizon: f32, set_up: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    app.add_plugins(MinimalPlugins)
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .insert_resource(PredictionSettings::default().with_horizon(horizon));
    set_up(&mut app);
    // Keeps the systems on the calling thread, so that "one thread" is one core.
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(bevy::ecs::schedule::SingleThreadedExecutor::new());
    }
    app.update();
    app
}

fn spawn_craft(world: &mut World) -> Entity {
    world
        .spawn((Transform::default(), Velocity2d::default()))
        .id()
}

fn adopt(world: &mut World, child: Entity, parent: Entity, offset: Vec3) {
    world
        .entity_mut(child)
        .remove::<Velocity2d>()
        .insert((ChildOf(parent), Transform::from_translation(offset)));
}

fn spawn(world: &mut World, scene: &Scene, index: usize) -> Entity {
    let (actor, is_3d) = (&scene.actors[index], scene.is_3d());
    let Body {
        position,
        velocity,
        radius,
    } = actor.body;
    let transform = Transform::from_translation(position);
    let mut entity = if is_3d {
        world.spawn((
            transform,
            BoundingSphere3d::new(radius),
            Velocity3d(velocity),
        ))
    } else if let Some((size, angle)) = actor.rectangle {
        world.spawn((
            transform.with_rotation(Quat::from_rotation_z(angle)),
            BoundingShape2d::rectangle(size),
            Velocity2d(velocity.truncate()),
        ))
    } else {
        world.spawn((
            transform,
            BoundingCircle2d::new(radius),
            Velocity2d(velocity.truncate()),
        ))
    };
    match actor.role {
        Role::Mover => &mut entity,
        Role::Bullet => entity.insert(PredictionLayers::new(0b10, 0b01)),
        Role::Scenery => entity.remove::<Velocity2d>(),
    };
    if let Some(seconds) = actor.look_ahead {
        entity.insert(LookAhead(seconds));
    }
    if scene.margin > 0.0 {
        entity.insert(NearMissMargin(scene.margin));
    }
    if scene.recipe.layout == Layout::Threats {
        entity.insert(Threats::default());
    }
    if actor.acceleration != Vec2::ZERO {
        entity.insert(Acceleration2d(actor.acceleration));
    }
    if actor.spin != 0.0 {
        entity.insert(Spin2d(actor.spin));
    }
    if actor.is_attracted {
        entity.insert(Attracted);
    }
    entity.id()
}

fn add_floor<V: PredictionVector, Shape: Component + Copy, Velocity: Component + Copy>(
    app: &mut App,
    messages: usize,
) {
    let tick = move |bodies: Query<(&Transform, &Shape, &Velocity)>,
                     mut writer: MessageWriter<PredictedCollision<V>>| {
        bodies.iter().for_each(|(transform, &shape, &velocity)| {
            // Each value has its own `black_box`, because packing them into one value would cost more than reading them.
            black_box(transform.translation.x * transform.scale.x);
            black_box(shape);
            black_box(velocity);
        });
        let impact = Impact::new(0.0, 0.0, V::default(), V::default(), 0.0);
        let (nobody, approach) = (Entity::PLACEHOLDER, Approach::new(0.0, 0.0, 0.0));
        let message = PredictedCollision::new(nobody, nobody, impact, approach);
        writer.write_batch(std::iter::repeat_n(message, messages));
    };
    app.add_message::<PredictedCollision<V>>()
        .add_systems(FixedLast, tick);
}
