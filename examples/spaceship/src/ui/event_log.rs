//! A log of the plugin's messages and events, by their real names, with the code that reads each.

use std::collections::VecDeque;

use bevy::ecs::system::SystemParam;
use bevy::platform::time::Instant;
use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, RichText};
use collision_predict::prelude::*;
use collision_predict_egui::format_count;

use super::numbers::{fixed, seconds};
use super::theme;
use crate::Scene;

/// How many entries the log keeps. Older entries are dropped.
const MOST_ENTRIES: usize = 40;

/// Keeps the [`EventLog`] of the scene that is showing.
pub fn plugin(app: &mut App) {
    app.init_resource::<EventLog>()
        .add_systems(Update, log_messages.after(PredictionSystems::Predict))
        .add_observer(|start: On<ThreatStarted>, mut log: Logger| {
            let detail = format!("impact in {}", seconds(start.threat.time, 1));
            log.event(&THREAT_STARTED, [start.entity, start.other], detail);
        })
        .add_observer(|end: On<ThreatEnded>, mut log: Logger| {
            let detail = format!("{:?}", end.reason);
            log.event(&THREAT_ENDED, [end.entity, end.other], detail);
        })
        .add_observer(|pass: On<NearMissPassed>, mut log: Logger| {
            let detail = format!("a gap of {}", fixed(pass.clearance, 1));
            log.event(&NEAR_MISS_PASSED, [pass.entity, pass.other], detail);
        });
    for scene in Scene::ALL {
        app.add_systems(OnEnter(scene), |mut log: ResMut<EventLog>| {
            log.entries.clear()
        });
    }
}

/// A kind of message or event.
#[derive(PartialEq)]
struct Kind {
    name: &'static str,
    colour: Color32,
    /// The signature of a system or an observer that reads this kind.
    code: &'static str,
}

/// Declares a [`Kind`]. The unused closure makes the compiler check that the parameter in its `code` has a real type.
macro_rules! kind {
    ($constant:ident, $colour:expr, $variable:ident: $reader:ident<$name:ident>, $code:literal) => {
        const $constant: Kind = {
            let _ = |$variable: $reader<$name>| _ = $variable;
            Kind {
                name: stringify!($name),
                colour: $colour,
                code: concat!(
                    $code,
                    stringify!($variable),
                    ": ",
                    stringify!($reader),
                    "<",
                    stringify!($name),
                    ">)"
                ),
            }
        };
    };
}

kind!(COLLISION, theme::DANGER, hits: MessageReader<PredictedCollision>, "fn system(mut ");
kind!(NEAR_MISS, theme::CAUTION, misses: MessageReader<PredictedNearMiss>, "fn system(mut ");
kind!(THREAT_STARTED, theme::DANGER, start: On<ThreatStarted>, "fn observer(");
kind!(THREAT_ENDED, theme::SAFE, end: On<ThreatEnded>, "fn observer(");
kind!(NEAR_MISS_PASSED, theme::CAUTION, pass: On<NearMissPassed>, "fn observer(");

/// The plugin's recent messages and events.
#[derive(Resource, Default)]
pub struct EventLog {
    /// Newest first.
    entries: VecDeque<Entry>,
}

struct Entry {
    kind: &'static Kind,
    /// The names of the two bodies, and what was reported about them.
    detail: String,
    /// For a message, how many the latest tick wrote, and for how many ticks in a row there were any. `None` for an event.
    repeats: Option<(usize, u64)>,
    /// When the message or event last came.
    fired: Instant,
}

#[derive(SystemParam)]
struct Logger<'w, 's> {
    log: ResMut<'w, EventLog>,
    names: Query<'w, 's, &'static Name>,
}

impl Logger<'_, '_> {
    fn event(&mut self, kind: &'static Kind, pair: [Entity; 2], detail: String) {
        let detail = self.about(pair, detail);
        self.log.add(Entry {
            kind,
            detail,
            repeats: None,
            fired: Instant::now(),
        });
    }

    /// Logs the first of this tick's messages. The plugin repeats them on every tick, so one entry stands
    /// for an unbroken run of ticks.
    fn messages<M: Message>(
        &mut self,
        kind: &'static Kind,
        mut reader: MessageReader<M>,
        describe: fn(&M) -> ([Entity; 2], String),
    ) {
        let count = reader.len();
        let detail = reader
            .read()
            .next()
            .map(describe)
            .map(|(pair, detail)| self.about(pair, detail));
        reader.clear();
        let is_running = |entry: &&mut Entry| {
            entry.kind == kind && entry.repeats.is_some_and(|(count, _)| count > 0)
        };
        match (self.log.entries.iter_mut().find(is_running), detail) {
            (Some(entry), detail) => {
                entry.repeats = entry
                    .repeats
                    .map(|(_, ticks)| (count, ticks + u64::from(count > 0)));
                entry.fired = Instant::now();
                entry.detail = detail.unwrap_or_else(|| entry.detail.clone());
            }
            (None, Some(detail)) => self.log.add(Entry {
                kind,
                detail,
                repeats: Some((count, 1)),
                fired: Instant::now(),
            }),
            (None, None) => {}
        }
    }

    fn about(&self, pair: [Entity; 2], detail: String) -> String {
        let name = |entity| {
            self.names
                .get(entity)
                .map_or_else(|_| format!("entity {entity}"), Name::to_string)
        };
        let [one, other] = pair.map(name);
        format!("{one} and {other}: {detail}")
    }
}

fn log_messages(
    hits: MessageReader<PredictedCollision>,
    misses: MessageReader<PredictedNearMiss>,
    mut log: Logger,
) {
    log.messages(&COLLISION, hits, |hit| {
        (
            [hit.a, hit.b],
            format!("impact in {}", seconds(hit.impact.time, 1)),
        )
    });
    log.messages(&NEAR_MISS, misses, |miss| {
        let Approach {
            time, clearance, ..
        } = miss.approach;
        (
            [miss.a, miss.b],
            format!("a gap of {} in {}", fixed(clearance, 1), seconds(time, 1)),
        )
    });
}

impl EventLog {
    fn add(&mut self, entry: Entry) {
        self.entries.push_front(entry);
        self.entries.truncate(MOST_ENTRIES);
    }

    /// Shows the entries, newest first.
    pub fn show(&self, ui: &mut egui::Ui) {
        ui.weak(match self.entries.is_empty() {
            true => {
                "The plugin has said nothing yet. Nothing is on course to hit or to pass closely."
            }
            false => "What the plugin tells the game, newest first, and the code that reads it.",
        });
        for entry in &self.entries {
            ui.separator();
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.horizontal_wrapped(|ui| {
                ui.label(
                    RichText::new(entry.kind.name)
                        .monospace()
                        .color(entry.kind.colour),
                );
                let age = entry.fired.elapsed().as_secs();
                ui.weak(match entry.repeats {
                    None => format!("{age} s ago"),
                    Some((0, ticks)) => {
                        format!("for {} ticks, until {age} s ago", format_count(ticks))
                    }
                    Some((count, _)) => format!("{} on each tick", format_count(count as u64)),
                });
            });
            ui.label(&entry.detail);
            let code = RichText::new(entry.kind.code).monospace().size(11.0);
            ui.add(egui::Label::new(code.color(theme::ACCENT)).selectable(true));
        }
    }
}
