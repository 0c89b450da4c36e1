//! A shooter in 3D, and what the bridge and its predictions add to that game's frame.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use collision_predict::prelude::*;
use fastrand::Rng;

use super::game::{Game, collider};
use super::glue::{self, parry};
use crate::thing::{Form, Kind, Thing};

/// The ground has this many squares along each side, of two triangles each.
const SQUARES: u32 = 63;
const SQUARE: f32 = 2.5;
/// The ground is divided into plots of 3 by 3 squares. The middle square is flat, and may have a pile on it.
const PLOTS: u32 = SQUARES / 3;
const PILES: usize = 30;
const CHARACTERS: usize = 20;
const GRENADES: usize = 48;
/// In metres a second.
const PACE: f32 = 4.0;
/// A grenade is thrown on every fourth frame, and the oldest then goes off.
const FRAMES_PER_THROW: usize = 4;
/// The piles fall asleep well within this many frames.
const SETTLING: usize = 400;
const FRAMES: usize = 640;

/// What goes on, beside the sleeping crates.
#[derive(Clone, Copy, PartialEq)]
enum Action {
    Patrols,
    Grenades,
    /// No prediction outlasts its tick, since every character changes its course on each.
    Weaving,
}

struct Shooter {
    game: Game,
    action: Action,
    rng: Rng,
    crates: Vec<Entity>,
    /// Each character, with the corners of its beat. It is making for the first.
    characters: Vec<(Entity, [Vec2; 4])>,
    grenades: Vec<Entity>,
    frames: usize,
}

impl Shooter {
    /// With no `scope`, the game has no bridge.
    fn new(scope: Option<PredictionScope>, action: Action, piles: usize) -> Self {
        let mut game = match scope {
            Some(_) => Game::new(),
            None => Game::with(glue::FRAME_RATES[0], glue::plugins()),
        };
        let (mut rng, world) = (Rng::with_seed(1), game.world());
        let mut plots: Vec<_> = (0..PLOTS * PLOTS)
            .map(|plot| (plot, 0.4 * rng.f32()))
            .collect();
        let row = SQUARES + 1;
        let vertices = (0..row * row).map(|index| {
            let (x, z, rough) = (index % row, index / row, 0.4 * rng.f32());
            let height = if x % 3 == 0 || z % 3 == 0 {
                rough
            } else {
                plots[(z / 3 * PLOTS + x / 3) as usize].1
            };
            vec3(x as f32 * SQUARE, height, z as f32 * SQUARE)
        });
        let corners =
            (0..SQUARES * SQUARES).map(|square| square / SQUARES * row + square % SQUARES);
        let triangles =
            corners.flat_map(|at| [[at, at + row, at + 1], [at + 1, at + row, at + row + 1]]);
        let flags = parry::shape::TriMeshFlags::FIX_INTERNAL_EDGES;
        let mesh = parry::shape::SharedShape::trimesh_with_flags(
            vertices.collect(),
            triangles.collect(),
            flags,
        )
        .unwrap();
        world.spawn((
            glue::kind(Kind::Static),
            glue::Collider::from(mesh),
            Transform::default(),
        ));

        rng.shuffle(&mut plots);
        let mut crates = Vec::new();
        for (&(plot, height), index) in plots[..piles]
            .iter()
            .flat_map(|plot| (0..12).map(move |index| (plot, index)))
        {
            let middle = (uvec2(plot % PLOTS, plot / PLOTS).as_vec2() * 3.0 + 1.5) * SQUARE;
            let at = middle + (uvec2(index % 2, index / 2 % 2).as_vec2() - 0.5) * 1.02;
            let place = Transform::from_xyz(at.x, height + 0.5 + (index / 4) as f32, at.y);
            crates.push(
                world
                    .spawn((
                        glue::kind(Kind::Dynamic),
                        collider(Form::Box(Vec3::ONE)),
                        place,
                        glue::may_sleep(),
                    ))
                    .id(),
            );
        }
        let characters = (0..CHARACTERS).map(|_| {
            let (first, size) = (
                uvec2(rng.u32(1..PLOTS - 4), rng.u32(1..PLOTS - 4)),
                uvec2(rng.u32(1..4), rng.u32(1..4)),
            );
            let corners = [uvec2(1, 0), UVec2::ONE, uvec2(0, 1), UVec2::ZERO];
            let beat = corners.map(|corner| {
                (first + size * corner).as_vec2() * 3.0 * SQUARE + vec2(rng.f32(), rng.f32()) * 2.0
                    - 1.0
            });
            let place = Transform::from_xyz(beat[3].x, 1.4, beat[3].y);
            let body = (
                glue::kind(Kind::Dynamic),
                collider(Form::Capsule(0.4, 1.0)),
                glue::LockedAxes::ROTATION_LOCKED,
                place,
            );
            (world.spawn(body).id(), beat)
        });
        let characters: Vec<_> = characters.collect();
        if let Some(scope) = scope {
            world.resource_mut::<PredictionSettings>().scope = scope;
            world.entity_mut(characters[0].0).insert(Threats::default());
        }
        Self {
            game,
            action,
            rng,
            crates,
            characters,
            grenades: Vec::new(),
            frames: 0,
        }
    }

    /// Plays the game's own part, and then times the frame.
    fn frame(&mut self) -> Duration {
        let (now, world) = (self.game.now(), self.game.world());
        for (character, beat) in &mut self.characters {
            let at = world.get::<Transform>(*character).unwrap().translation.xz();
            if at.distance(beat[0]) < 0.5 {
                beat.rotate_left(1);
            }
            let weave = if self.action == Action::Weaving {
                0.5 * (3.0 * now + beat[0].x).sin()
            } else {
                0.0
            };
            glue::walk(
                &mut world.entity_mut(*character),
                Vec2::from_angle(weave).rotate((beat[0] - at).normalize() * PACE),
            );
        }
        if self.action == Action::Grenades && self.frames.is_multiple_of(FRAMES_PER_THROW) {
            if self.grenades.len() == GRENADES {
                world.despawn(self.grenades.remove(0));
            }
            let thrower = world
                .get::<Transform>(self.characters[self.rng.usize(..CHARACTERS)].0)
                .unwrap()
                .translation;
            let way = Vec2::from_angle(7.0 * self.rng.f32()) * (4.0 + 6.0 * self.rng.f32());
            let thing = Thing {
                velocity: vec3(way.x, 3.0 + 4.0 * self.rng.f32(), way.y),
                ..Thing::new(Form::Ball(0.15), thrower + Vec3::Y * 1.3)
            };
            let mut grenade = world.spawn((
                glue::kind(Kind::Dynamic),
                collider(thing.form),
                thing.place,
                glue::restitution(0.8),
            ));
            glue::launch(&mut grenade, &thing);
            self.grenades.push(grenade.id());
        }
        self.frames += 1;
        let began = Instant::now();
        self.game.app.update();
        began.elapsed()
    }
}

/// Plays some games in turn, frame by frame, and gives the mean frame of each in milliseconds.
fn race<const N: usize>(games: &mut [Shooter; N], frames: usize) -> [f64; N] {
    let mut totals = [0.0; N];
    for _ in 0..frames {
        games
            .iter_mut()
            .zip(&mut totals)
            .for_each(|(game, total)| *total += game.frame().as_secs_f64());
    }
    totals.map(|total| 1e3 * total / frames as f64)
}

pub const HEADER: &str = "| Engine | Game | Crates | Asleep | Bare frame | All pairs add | One watched character adds |\n|---|---|--:|--:|--:|--:|--:|";

/// Prints a row for each kind of game. Times are in milliseconds.
pub fn measure(engine: &str) {
    for (name, action, piles) in [
        ("patrols", Action::Patrols, PILES),
        ("patrols", Action::Patrols, 10 * PILES),
        ("weaving", Action::Weaving, PILES),
        ("grenades", Action::Grenades, PILES),
    ] {
        if !crate::is_wanted(&format!("shooter {engine} {name} {}", 12 * piles)) {
            continue;
        }
        let mut games = [
            None,
            Some(PredictionScope::All),
            Some(PredictionScope::Watched),
        ]
        .map(|scope| Shooter::new(scope, action, piles));
        // The crates settle before the game starts to predict.
        for shooter in &mut games {
            let has_settled = |mut frames: Local<usize>| {
                *frames += 1;
                *frames > SETTLING - 8
            };
            shooter.game.app.configure_sets(
                glue::PREDICTS_IN,
                PredictionSystems::Predict.run_if(has_settled),
            );
        }
        race(&mut games, SETTLING);
        let [bare, all, watched] = race(&mut games, FRAMES);
        let Shooter { game, crates, .. } = &mut games[1];
        let asleep = crates
            .iter()
            .filter(|&&entity| glue::is_asleep(game.world().entity(entity)))
            .count();
        let [all, watched] = [all, watched]
            .map(|time| format!("{:.2} ({:.0}%)", time - bare, 100.0 * (time / bare - 1.0)));
        println!(
            "| {engine} | {name} | {} | {asleep} | {bare:.2} | {all} | {watched} |",
            crates.len()
        );
    }
}
