//! The bodies, and the arena that they fly about in.

use std::f32::consts::TAU;

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::clock::{Clock, is_running};
use super::controls::Controls;
use super::layouts::{Layout, WALL_RADIUS};
use super::{SwarmSystems, add_scene_resource};
use crate::Scene;

/// The arena grows with the count, so that each body meets the same traffic at any count.
const AREA_PER_BODY: f32 = 130.0;
const ASPECT_RATIO: f32 = 1.5;
/// The most bodies that are spawned or despawned in one frame. A larger change takes several, so that the
/// window stays responsive.
const MOST_CHANGES_A_FRAME: usize = 20_000;
/// All the bodies turn back once this share of them is within a body's width of its goal.
const ARRIVED: f32 = 0.99;
/// Bodies that do not dodge may block each other for ever, so they turn back after a time limit. The limit is this many seconds
/// for each unit of the arena's half width, which is enough to cross the arena five times.
const PATIENCE: f32 = 1.0;

/// Keeps as many bodies as the controls ask for, and flies them.
pub fn plugin(app: &mut App) {
    add_scene_resource::<Arena>(app);
    app.add_systems(
        Update,
        (
            (
                match_count,
                lay_out,
                turn_back.run_if(not(is_town)),
                obey_order.run_if(is_town),
            )
                .chain()
                .in_set(SwarmSystems::Prepare),
            fly.in_set(SwarmSystems::Move).run_if(is_running),
        ),
    );
}

/// A box around the origin, and the bodies in it.
#[derive(Resource)]
pub struct Arena {
    members: Vec<Entity>,
    layout: Layout,
    random: fastrand::Rng,
    /// How many seconds the bodies have spent on their current errands without dodging.
    jostled_for: f32,
    /// Whether any bodies were spawned, despawned or teleported on this tick.
    pub rearranged: bool,
    /// In the town, where the bodies have been sent.
    pub order: Option<Vec2>,
}

impl Default for Arena {
    fn default() -> Self {
        Self {
            members: Vec::new(),
            layout: Layout::Field,
            random: fastrand::Rng::with_seed(1),
            jostled_for: 0.0,
            rearranged: false,
            order: None,
        }
    }
}

impl Arena {
    /// How many bodies there are.
    pub fn count(&self) -> usize {
        self.members.len()
    }

    /// The top right corner.
    pub fn corner(&self) -> Vec2 {
        self.layout
            .corner(self.count())
            .unwrap_or(corner_for(self.count()))
    }

    /// The walls inside the arena, each as two opposite corners of a rectangle that is then rounded.
    pub fn walls(&self) -> Vec<[Vec2; 2]> {
        self.layout.walls(self.count())
    }

    /// The point that a body on an errand heads for now, if it does not steer.
    pub fn waypoint(&self, body: &Transform, errand: &Errand) -> Vec2 {
        self.layout.waypoint(body.translation.xy(), errand.0[1])
    }
}

/// A body's own speed and rate of turn.
#[derive(Component, Clone, Copy, Debug)]
pub struct Pilot {
    /// The speed that the body starts at, and keeps to where it can.
    pub cruise_speed: f32,
    /// How fast the body turns while it curves, in radians a second, anticlockwise.
    turn_rate: f32,
    /// The body curves while `Controls::curving_percent` is above this random percentage.
    reluctance: f32,
}

impl Pilot {
    /// A pilot with a random speed, rate of turn and reluctance to curve.
    pub fn random(random: &mut fastrand::Rng) -> Self {
        let side = if random.bool() { 1.0 } else { -1.0 };
        Self {
            cruise_speed: 4.0 + 4.0 * random.f32(),
            turn_rate: side * (0.3 + 0.5 * random.f32()),
            reluctance: 100.0 * random.f32(),
        }
    }

    /// Whether this body is one of those that fly curves.
    pub fn curves(&self, controls: &Controls) -> bool {
        self.reluctance < controls.curving_percent
    }

    /// Turns `velocity` as this body would in `tick` seconds. A body that does not curve gets back exactly the same value.
    pub fn turned(&self, velocity: Vec2, controls: &Controls, tick: f32) -> Vec2 {
        match self.curves(controls) {
            true => Vec2::from_angle(self.turn_rate * tick).rotate(velocity),
            false => velocity,
        }
    }
}

/// The two places that a body travels between. It is heading for the second.
#[derive(Component, Clone, Copy, Debug)]
pub struct Errand(pub [Vec2; 2]);

/// A wall within the arena.
#[derive(Component)]
pub struct Wall;

/// What has lately happened to a body, for the picture to show.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Signals {
    /// The body's soonest predicted impact.
    pub threat: Option<Warning>,
    /// Whether the body overlaps anything.
    pub is_touching: bool,
    /// The velocity that the plugin last saw.
    pub velocity: Vec2,
    /// Falls from 1 to 0 after a collision.
    pub struck: f32,
    /// Falls from 1 to 0 after a dodge.
    pub dodged: f32,
}

/// When and where a body is going to hit another.
#[derive(Clone, Copy, Debug)]
pub struct Warning {
    /// Rises from 0 at the horizon to 1 at the impact.
    pub urgency: f32,
    /// Where the edges will meet.
    pub point: Vec2,
}

/// The top right corner of the field's arena, for this many bodies.
fn corner_for(count: usize) -> Vec2 {
    let height = (count.max(1) as f32 * AREA_PER_BODY / ASPECT_RATIO).sqrt();
    Vec2::new(height * ASPECT_RATIO, height) / 2.0
}

/// Spawns or despawns bodies to match the controls, and scales all positions with the arena so that the density stays the same.
fn match_count(
    mut commands: Commands,
    controls: Res<Controls>,
    mut arena: ResMut<Arena>,
    mut places: Query<&mut Transform, With<Pilot>>,
) {
    let before = arena.count();
    let after = controls.count.clamp(
        before.saturating_sub(MOST_CHANGES_A_FRAME),
        before + MOST_CHANGES_A_FRAME,
    );
    arena.rearranged = after != before;
    if !arena.rearranged {
        return;
    }

    let corner = corner_for(after);
    let stretch = corner.x / corner_for(before).x;
    for mut place in &mut places {
        place.translation *= stretch;
    }
    for leaver in arena.members.drain(after.min(before)..) {
        commands.entity(leaver).despawn();
    }
    for _ in before..after {
        let body = new_body(&mut arena.random, corner);
        arena.members.push(commands.spawn(body).id());
    }
}

/// Puts every body at its start when the layout changes, or when the count changes in a layout that has errands.
pub fn lay_out(
    mut commands: Commands,
    controls: Res<Controls>,
    mut arena: ResMut<Arena>,
    walls: Query<Entity, With<Wall>>,
) {
    let layout = controls.layout;
    if layout == arena.layout && !(arena.rearranged && layout != Layout::Field) {
        return;
    }
    (arena.layout, arena.rearranged) = (layout, true);
    walls
        .iter()
        .for_each(|wall| commands.entity(wall).despawn());
    for [from, to] in arena.walls() {
        commands.spawn((
            Wall,
            BoundingShape2d::convex([from, from.with_x(to.x), to, from.with_y(to.y)])
                .rounded(WALL_RADIUS),
            DespawnOnExit(Scene::Swarm),
        ));
    }
    let (count, corner) = (arena.count(), arena.corner());
    arena.order = layout
        .errand(0, count)
        .filter(|_| layout == Layout::Town)
        .map(|ends| ends[1]);
    let Arena {
        members, random, ..
    } = &mut *arena;
    for (index, &member) in members.iter().enumerate() {
        let mut body = commands.entity(member);
        match layout.errand(index, count) {
            Some(ends) => body.insert((
                Transform::from_translation(ends[0].extend(0.0)),
                Velocity2d::default(),
                Errand(ends),
            )),
            None => body.remove::<Errand>().insert(new_body(random, corner)),
        };
    }
}

/// Bevy asks this in every scene, and only Swarm has an arena.
fn is_town(arena: Option<Res<Arena>>) -> bool {
    arena.is_some_and(|arena| arena.layout == Layout::Town)
}

/// Sends every body to where the player has clicked.
fn obey_order(arena: Res<Arena>, mut errands: Query<&mut Errand>) {
    for mut errand in &mut errands {
        errand.0[1] = arena.order.unwrap_or(errand.0[1]);
    }
}

/// Reverses every errand once nearly all the bodies have arrived, or once they have been jammed for too long.
fn turn_back(
    clock: Res<Clock>,
    controls: Res<Controls>,
    mut arena: ResMut<Arena>,
    mut bodies: Query<(&Transform, &BoundingCircle2d, &mut Errand)>,
) {
    let there = bodies.iter().filter(|(at, circle, errand)| {
        at.translation.xy().distance(errand.0[1]) < 2.0 * circle.radius
    });
    let is_jostling = !controls.everyone_dodges && !arena.rearranged;
    arena.jostled_for = if is_jostling {
        arena.jostled_for + clock.tick
    } else {
        0.0
    };
    let is_jammed = arena.jostled_for > PATIENCE * arena.corner().x;
    if there.count() as f32 >= ARRIVED * bodies.iter().len() as f32 || is_jammed {
        arena.jostled_for = 0.0;
        bodies
            .iter_mut()
            .for_each(|(.., mut errand)| errand.0.reverse());
    }
}

fn new_body(random: &mut fastrand::Rng, corner: Vec2) -> impl Bundle + use<> {
    let pilot = Pilot::random(random);
    (
        Transform::from_translation((place_in_spiral(random) * corner).extend(0.0)),
        Velocity2d(Vec2::from_angle(TAU * random.f32()) * pilot.cruise_speed),
        BoundingCircle2d::new(0.7 + 0.6 * random.f32()),
        pilot,
        Signals::default(),
        DespawnOnExit(Scene::Swarm),
    )
}

/// A random point with coordinates from -1 to 1, most likely on one of two spiral arms. Real scenes have crowds and gaps, and
/// an even scatter of 100,000 dots would look like static.
fn place_in_spiral(random: &mut fastrand::Rng) -> Vec2 {
    loop {
        let point = Vec2::new(random.f32(), random.f32()) * 2.0 - 1.0;
        let distance = point.length();
        let on_arm = (point.to_angle() - 5.0 * distance).cos().powi(4);
        let in_core = (1.0 - 4.0 * distance).max(0.0);
        let crowding = (on_arm * (1.15 - 0.6 * distance)).max(in_core);
        if random.f32() < 0.12 + crowding {
            return point;
        }
    }
}

/// Moves the bodies, and turns back those that leave the arena.
pub fn fly(
    clock: Res<Clock>,
    arena: Res<Arena>,
    mut bodies: Query<(&mut Transform, &mut Velocity2d), With<Pilot>>,
) {
    let corner = arena.corner();
    for (mut transform, mut velocity) in &mut bodies {
        let position = transform.translation.truncate() + velocity.0 * clock.tick;
        transform.translation = position.extend(0.0);
        // The velocity is written only at the arena's edge. Bodies whose velocity stays exactly the same
        // are cheaper to predict.
        let leaving = position.abs().cmpgt(corner) & (position * velocity.0).cmpgt(Vec2::ZERO);
        if leaving.any() {
            velocity.0 = Vec2::select(leaving, -velocity.0, velocity.0);
        }
    }
}
