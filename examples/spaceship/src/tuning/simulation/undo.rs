//! Undo and redo, by keeping whole states.

use std::collections::VecDeque;

/// The limit on the total weight of the kept states. A moon weighs 1 and takes about 60 bytes, so the limit is about 60 MB.
const BUDGET: usize = 1_000_000;

/// The states before and after the present one.
#[derive(Clone, Debug)]
pub struct History<T> {
    /// The earlier states, oldest first, each with its weight, which is a measure of its memory.
    past: VecDeque<(T, usize)>,
    future: Vec<(T, usize)>,
    /// Whether further changes belong to the last undo step, as all the changes of one drag do.
    is_open: bool,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        Self {
            past: VecDeque::new(),
            future: Vec::new(),
            is_open: false,
        }
    }
}

impl<T: Clone> History<T> {
    /// Keeps a copy of `present` for Undo, unless a step is already open. Call this just before changing `present`.
    pub fn record(&mut self, present: &T, weight: usize) {
        if std::mem::replace(&mut self.is_open, true) {
            return;
        }
        self.future.clear();
        self.past.push_back((present.clone(), weight));
        let mut total: usize = self.past.iter().map(|(_, weight)| weight).sum();
        while total > BUDGET && self.past.len() > 1 {
            total -= self.past.pop_front().map_or(0, |(_, weight)| weight);
        }
    }

    /// Makes the next change a step of its own.
    pub fn close_step(&mut self) {
        self.is_open = false;
    }

    /// Whether there is a step to undo.
    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    /// Whether there is a step to redo.
    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    /// Takes `present` one step back, if there is one.
    pub fn undo(&mut self, present: &mut T, weight: usize) {
        self.close_step();
        if let Some((earlier, _)) = self.past.pop_back() {
            let undone = std::mem::replace(present, earlier);
            self.future.push((undone, weight));
        }
    }

    /// Takes `present` one step on, if there is one.
    pub fn redo(&mut self, present: &mut T, weight: usize) {
        self.close_step();
        if let Some((later, _)) = self.future.pop() {
            let before = std::mem::replace(present, later);
            self.past.push_back((before, weight));
        }
    }
}

#[test]
fn heavy_states_push_out_the_oldest_but_never_the_last() {
    let (mut history, mut present) = (History::default(), 0);
    for weight in [1, BUDGET / 2, BUDGET / 2, 2 * BUDGET] {
        history.record(&present, weight);
        history.close_step();
        present += 1;
    }
    history.undo(&mut present, 1);
    assert_eq!((present, history.can_undo()), (3, false));
}
