//! Tells a step from a jump, for one body and for a whole world whose origin may have shifted.

use crate::geometry::{Body, PredictionVector, WideVector, dot};

/// The most travel that counts as a step, in seconds and in ticks. The larger applies. The first is Bevy's longest
/// frame at double speed.
const LONGEST_STEP: [f64; 2] = [0.5, 2.0];
/// A step may stray from straight flight by this fraction of its length, as it does on a sharp curve. It may also stray by the
/// body's radius, and by the length of the arm that the body swings on, which allows a turn of 60° in a tick.
const STRAY: f64 = 0.25;

/// Statistics of a tick's steps, under one guess at how far the world's origin has shifted.
#[derive(Clone, Copy, Default)]
pub(super) struct Summary<V: PredictionVector> {
    /// How many bodies were there on the last tick too, and how many of those jumped.
    pub known: usize,
    pub jumps: usize,
    /// The squared speed of the fastest body that did not jump, and how many seconds of travel its step amounts to.
    pub fastest: (f64, f64),
    /// That fastest body, on the last tick and now.
    fastest_body: [Body<V>; 2],
    /// The slowest body that jumped, on the last tick and now.
    slowest_jump: Option<[Body<V>; 2]>,
}

impl<V: PredictionVector> Summary<V> {
    /// Takes in a body that has flown from `old` to `new` in this many `seconds`.
    #[inline(always)]
    pub fn add_step(&mut self, [old, new]: [&Body<V>; 2], seconds: f64) {
        self.known += 1;
        let flown = (length_squared::<V>(new.velocity.widen()), seconds);
        // A whole swarm may be tied. The first two numbers of `slowest_first` settle nearly all of those ties.
        let start = |body: &Body<V>| (body.velocity.taxicab(), body.position[0]);
        if flown.0 >= self.fastest.0
            && flown.0 > 0.0
            && (flown != self.fastest || start(new) <= start(&self.fastest_body[1]))
        {
            self.challenge([*old, *new], flown);
        }
    }

    #[cold]
    fn challenge(&mut self, body: [Body<V>; 2], flown: (f64, f64)) {
        if flown > self.fastest
            || (flown == self.fastest && slowest_first(body) < slowest_first(self.fastest_body))
        {
            (self.fastest, self.fastest_body) = (flown, body);
        }
    }

    /// Takes in a `body` that has jumped, as it was on the last tick and as it is now.
    pub fn add_jump(&mut self, body: [Body<V>; 2]) {
        (self.known, self.jumps) = (self.known + 1, self.jumps + 1);
        if self
            .slowest_jump
            .is_none_or(|slowest| slowest_first(body) < slowest_first(slowest))
        {
            self.slowest_jump = Some(body);
        }
    }

    /// Guesses that the world's origin has shifted by as much as the slowest jumper jumped. Returns that shift if most bodies
    /// have jumped, or if allowing for it brings the fastest body's step nearer to the length of a `tick`.
    pub fn likely_shift(&self, tick: f64) -> Option<V::Wide> {
        let [old, new] = self.slowest_jump?;
        let shift = new.position.widen() - old.position.widen() - new.velocity.widen() * tick;
        let [old, new] = self.fastest_body;
        let seconds = seconds_flown(
            old.position.widen() + shift,
            old.velocity,
            &new,
            new.radius,
            tick,
        );
        let is_nearer = |seconds: f64| (seconds - tick).abs() < (self.fastest.1 - tick).abs();
        (2 * self.jumps > self.known || seconds.is_some_and(is_nearer)).then_some(shift)
    }
}

/// A sort key that puts the slowest body first. Ties are broken by the bodies' numbers, since the order of slots
/// varies between apps.
fn slowest_first<V: PredictionVector>([old, new]: [Body<V>; 2]) -> (f32, [[f32; 3]; 4], f32) {
    let vectors = [new.position, old.position, new.velocity, old.velocity];
    let numbers = vectors.map(|vector| vector.to_world().to_array());
    (new.velocity.taxicab(), numbers, new.radius)
}

/// For how many seconds a body must have flown to get to where it is. Its new velocity is tried, then its old one, and then their
/// mean. Returns `None` if none of them explains the move.
#[inline]
pub(super) fn seconds_flown<V: PredictionVector>(
    from: V::Wide,
    old_velocity: V,
    new: &Body<V>,
    leeway: f32,
    tick: f64,
) -> Option<f64> {
    let travel = new.position.widen() - from;
    let longest = LONGEST_STEP[0].max(LONGEST_STEP[1] * tick);
    let (before, after) = (old_velocity.widen(), new.velocity.widen());
    [after, before, (before + after) * 0.5]
        .into_iter()
        .find_map(|velocity| {
            let along = dot::<V>(travel, velocity) / length_squared::<V>(velocity);
            // Far from the origin, a position may be rounded by more than a tick's travel.
            let is_one_tick =
                (along - tick).abs() * velocity.largest() <= f64::from(rounding(new.position));
            let seconds = match along > 0.0 {
                _ if is_one_tick => tick,
                true => along.min(longest),
                false => 0.0,
            };
            let flown = velocity * seconds;
            let allowed = f64::from(leeway) + f64::from(rounding(new.position));
            let allowed_squared = allowed * allowed + STRAY * STRAY * length_squared::<V>(flown);
            (length_squared::<V>(travel - flown) <= allowed_squared).then_some(seconds)
        })
}

/// An upper bound on how far rounding can have moved a body that is at this `position`.
#[inline(always)]
pub(crate) fn rounding<V: PredictionVector>(position: V) -> f32 {
    position.taxicab() * (4.0 * f32::EPSILON)
}

#[inline(always)]
fn length_squared<V: PredictionVector>(vector: V::Wide) -> f64 {
    dot::<V>(vector, vector)
}
