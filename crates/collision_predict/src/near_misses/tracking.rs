//! Tells when a near miss has happened, from how the bodies actually moved.

use bevy_ecs::{entity_disabling::Disabled, prelude::*, query::Allow};
use bevy_platform::collections::HashMap;

use super::event::NearMissPassed;
use crate::bodies::BodyRecord;
use crate::components::NearMissMargin;
use crate::geometry::{PredictionVector, Touching, dot};
use crate::narrow_phase::{self, LastStep};
use crate::pipeline::LatestTick;
use crate::predictions::Predictions;

/// One body's stay within the margin of another.
pub(super) struct Visit<V: PredictionVector> {
    /// The visitor's last movement relative to the host, and its relative velocity then.
    travel: V::Wide,
    velocity: V::Wide,
    phase: Phase,
    least_clearance: f64,
    /// Whether this tick has dealt with it.
    updated: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// It was not seen to draw nearer, so it has nothing to complete.
    Idle,
    Closing,
    /// It has passed or hit, and must turn round before it can pass again.
    Spent,
}

impl<V: PredictionVector> Visit<V> {
    fn new() -> Self {
        Self {
            travel: V::Wide::default(),
            velocity: V::Wide::default(),
            phase: Phase::Idle,
            least_clearance: f64::INFINITY,
            updated: false,
        }
    }

    /// Takes a step for each of the host's bodies, and returns the clearance if that completes a pass.
    fn advance(
        &mut self,
        steps: impl Iterator<Item = LastStep<V>>,
        margin: f64,
        touching: Touching,
    ) -> Option<f64> {
        // Bodies that fly together still shift against each other, by rounding.
        let moved =
            |step: &LastStep<V>| step.velocity != V::Wide::default() && step.nearest().is_finite();
        let mut steps = steps.filter(moved).peekable();
        let (travel, velocity) = steps.peek().map(|step| (step.travel(), step.velocity))?;
        let turned_round = match self.phase {
            Phase::Spent => dot::<V>(velocity, self.velocity) < 0.0,
            _ => dot::<V>(travel, self.travel) < 0.0,
        };
        if turned_round {
            (self.phase, self.least_clearance) = (Phase::Idle, f64::INFINITY);
        }
        (self.travel, self.velocity) = (travel, velocity);

        let mut more_to_come = false;
        for step in steps {
            self.least_clearance = self.least_clearance.min(step.clearance_within(1.0));
            if step.nearest() > 0.0 && step.clearance_within(f64::INFINITY) <= margin {
                more_to_come |= step.nearest() > 1.0;
                if self.phase == Phase::Idle {
                    self.phase = Phase::Closing;
                }
            }
        }
        let clearance = self.least_clearance;
        if clearance < 0.0 || (clearance == 0.0 && touching == Touching::Collides) {
            self.phase = Phase::Spent;
        }
        let passed = self.phase == Phase::Closing && !more_to_come && clearance <= margin;
        passed.then(|| {
            self.phase = Phase::Spent;
            clearance
        })
    }
}

pub(super) fn report_passes<V: PredictionVector>(
    mut commands: Commands,
    margins: Query<(), (With<NearMissMargin>, Allow<Disabled>)>,
    latest: Res<LatestTick<V>>,
    predictions: Res<Predictions<V>>,
    mut visits: Local<HashMap<(Entity, Entity), Visit<V>>>,
) {
    let (bodies, settings) = (&latest.bodies, &latest.settings);
    let host_of = |body: Entity| {
        if margins.contains(body) {
            body
        } else {
            bodies.craft_of(body)
        }
    };
    let mut passes = Vec::new();
    for (own, other) in latest.close_pairs().flat_map(|[a, b]| [(a, b), (b, a)]) {
        if !own.has_margin() {
            continue;
        }
        let host = host_of(own.entity);
        let visit = visits
            .entry((host, other.entity))
            .or_insert_with(Visit::new);
        if core::mem::replace(&mut visit.updated, true) {
            continue;
        }
        let hosts = bodies
            .covered_by(host)
            .filter(|own| host_of(own.entity) == host && own.filter.admits(other.filter));
        let steps = hosts.map(|own| LastStep::new(bodies, own, other, settings.tick));
        let clearance = visit.advance(steps, own.margin.into(), settings.touching);
        passes.extend(
            clearance.map(|clearance| NearMissPassed::new(host, other.entity, clearance as f32)),
        );
    }

    // A truncated tick may have overlooked a visit, and so may one in which a visitor is between two
    // bodies of a craft. What it knows is kept while it still has any of them ahead.
    visits.retain(|&(host, other), visit| {
        let still_ahead = |other: &BodyRecord<V>| {
            bodies.covered_by(host).any(|own| {
                let approach = narrow_phase::approach(own, other);
                approach.time > 0.0 && approach.clearance <= own.margin
            })
        };
        core::mem::take(&mut visit.updated)
            || bodies
                .get(other)
                .is_some_and(|other| predictions.is_truncated() || still_ahead(other))
    });
    passes.sort_unstable_by_key(|pass| (pass.entity, pass.other));
    passes.into_iter().for_each(|pass| commands.trigger(pass));
}
