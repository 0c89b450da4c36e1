//! Sorts the entries along the line, and lists what each must be tested against.
//!
//! A *bin* is one stretch of the line. It fits in the processor's first-level cache, and is one job for a thread.

use super::columns::WIDTH;
use super::intake::Intake;
use super::strips::Entry;
use crate::support::buffers::resize;

/// One row of [`Bin::sorted`], and the rows that it must be tested against. There is at least one of those.
#[derive(Clone, Copy, Default)]
pub(super) struct Sweep {
    pub own: u32,
    pub first: u32,
    pub end: u32,
}

/// The entries of one stretch of the line.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Bin {
    /// The entries in the order of their first steps. The passive entries come after all the others.
    pub sorted: Vec<Entry>,
    /// Together these hold, once each, all the pairs whose steps overlap and that are not both passive.
    pub sweeps: Vec<Sweep>,
    /// An estimate of the work to test those pairs: their number, divided by [`WIDTH`].
    pub tests: usize,
}

impl Bin {
    /// Collects the entries of bin `number` from all the `intakes`, and sorts them. The bin has this many `steps`. `starts` is scratch
    /// space.
    pub fn sort(
        &mut self,
        intakes: &[Intake],
        number: usize,
        (steps, has_passive): (usize, bool),
        starts: &mut Vec<u32>,
    ) {
        let parts = || intakes.iter().map(|intake| &intake.entries[number]);
        let key =
            |entry: &Entry| usize::from(entry.is_passive()) * steps + usize::from(entry.steps[0]);

        // The counts are two places late. Summing them makes up for one place, and filling in the entries makes up for the other.
        starts.clear();
        starts.resize((steps << u32::from(has_passive)) + 2, 0);
        parts().for_each(|part| part.iter().for_each(|entry| starts[key(entry) + 2] += 1));
        let mut len = 0;
        for start in starts.iter_mut() {
            len += *start;
            *start = len;
        }
        let active = starts[steps + 1] as usize;
        if active == 0 {
            self.sorted.clear();
            self.sweeps.clear();
            self.tests = 0;
            return;
        }
        resize(&mut self.sorted, len as usize);
        let sorted = &mut self.sorted[..];
        for part in parts() {
            for entry in part {
                let next = &mut starts[key(entry) + 1];
                sorted[*next as usize] = *entry;
                *next += 1;
            }
        }
        self.list_sweeps(active, starts, steps);
    }

    /// Pairs each entry with those that start within it. The first `active` entries are not passive. `starts` has the first row for
    /// each of the bin's `steps`, and then the same for the passive entries.
    fn list_sweeps(&mut self, active: usize, starts: &[u32], steps: usize) {
        let (others, passives) = self.sorted.split_at(active);
        resize(
            &mut self.sweeps,
            self.sorted.len() + if passives.is_empty() { 0 } else { active },
        );
        let (sweeps, mut count, mut pairs) = (&mut self.sweeps[..], 0, 0_u64);
        let mut add = |own: u32, first: u32, end: u32| {
            sweeps[count] = Sweep { own, first, end };
            count += usize::from(first < end);
            pairs += u64::from(end - first);
        };
        let steps_of = |entry: &Entry| entry.steps.map(usize::from);
        for (own, [_, last]) in (0..).zip(others.iter().map(steps_of)) {
            add(own, own + 1, starts[last + 1]);
        }
        if !passives.is_empty() {
            for (own, [first, last]) in (0..).zip(others.iter().map(steps_of)) {
                add(own, starts[steps + first], starts[steps + last + 1]);
            }
        }
        for (own, [first, last]) in (active as u32..).zip(passives.iter().map(steps_of)) {
            add(own, starts[first + 1], starts[last + 1]);
        }
        self.sweeps.truncate(count);
        self.tests = usize::try_from(pairs / WIDTH as u64).unwrap_or(usize::MAX);
    }
}
