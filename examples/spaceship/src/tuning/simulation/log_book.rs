//! The log book records what the pilot did, and when. Together with the set-up, it decides the whole flight.

use bevy::prelude::*;

/// A part of the flight that begins at the start or at a lift-off after a crash, and lasts until the next crash.
#[derive(Clone, Debug, Default)]
struct Sortie {
    start: f64,
    /// The burns, in order of time. They do not overlap.
    burns: Vec<Burn>,
}

/// An interval during which the engine gave one constant acceleration.
#[derive(Clone, Copy, Debug)]
struct Burn {
    start: f64,
    end: f64,
    acceleration: Vec2,
}

/// The burns and the lift-offs. Sorties are numbered from zero.
#[derive(Clone, Debug)]
pub struct LogBook(Vec<Sortie>);

impl Default for LogBook {
    fn default() -> Self {
        Self(vec![Sortie::default()])
    }
}

impl LogBook {
    /// The engine's acceleration from `time` on, and when that next changes.
    pub fn engine(&self, sortie: usize, time: f64) -> (Vec2, f64) {
        let burns = &self.0[sortie].burns;
        match burns.get(burns.partition_point(|burn| burn.end <= time)) {
            Some(burn) if burn.start <= time => (burn.acceleration, burn.end),
            Some(burn) => (Vec2::ZERO, burn.start),
            None => (Vec2::ZERO, f64::INFINITY),
        }
    }

    /// Whether the pilot lifted off from a crash that ended `sortie` at `time`. If an edit has moved the crash to another time,
    /// the answer is no, and so the later sorties are not flown.
    pub fn lifts_off(&self, sortie: usize, time: f64) -> bool {
        self.0
            .get(sortie + 1)
            .is_some_and(|next| next.start == time)
    }

    /// When the pilot last did anything in a sortie.
    pub fn last_action(&self, sortie: usize) -> f64 {
        let Sortie { start, burns } = &self.0[sortie];
        burns.last().map_or(*start, |burn| burn.end)
    }

    /// How many burns and lift-offs the log book holds.
    pub fn len(&self) -> usize {
        self.0
            .iter()
            .map(|sortie| 1 + sortie.burns.len())
            .sum::<usize>()
            - 1
    }

    /// Records a burn, and forgets everything that was recorded after the burn's start.
    pub fn burn(&mut self, sortie: usize, [start, end]: [f64; 2], acceleration: Vec2) {
        let burns = self.forget_after(sortie, start);
        match burns.last_mut() {
            Some(last) if last.end == start && last.acceleration == acceleration => last.end = end,
            _ => burns.push(Burn {
                start,
                end,
                acceleration,
            }),
        }
    }

    /// Records a lift-off from the crash that ended a sortie, and forgets any later sorties.
    pub fn lift_off(&mut self, sortie: usize, start: f64) {
        self.0.truncate(sortie + 1);
        self.0.push(Sortie { start, ..default() });
    }

    fn forget_after(&mut self, sortie: usize, time: f64) -> &mut Vec<Burn> {
        self.0.truncate(sortie + 1);
        let burns = &mut self.0[sortie].burns;
        burns.retain(|burn| burn.start < time);
        if let Some(last) = burns.last_mut() {
            last.end = last.end.min(time);
        }
        burns
    }
}
