//! Finds the contacts that began during the tick just gone, from how the bodies really moved.
//!
//! A body may have flown straight into or through another. Or it may have been turned by the contact, and so be clear of it again.
//! The pairs that are in contact are remembered, so that each contact is reported once.

use core::cell::Cell;

use bevy_platform::collections::HashMap;

use super::images::nearest_lap;
use super::pairs;
use super::settings::USUAL_TICK;
use super::store::{BodyStore, BodyView, rounding};
use crate::geometry::{PredictionVector, WideVector};
use crate::motion::{BEND, Path, State};
use crate::shape::Piece;
use crate::solve::{
    Budget, Meeting, OneWay, Party, PastTouch, Proximity, Shelter, Tolerance, past_touch,
};
use crate::support::id::{Id, IdMapper};
use crate::support::sort::sort_by;

/// A pair has been turned if its relative velocity has changed by more than this share, beyond what its forces explain.
const TURNED: f64 = 0.05;
/// The way to a contact and the way back from it may together take this many ticks. An engine's forces act between them too.
const THERE_AND_BACK: f64 = 1.1;
/// A pair that was stopped within this share of its last step of touching has touched. An engine leaves such a gap.
const STOPPED_SHORT: f64 = 0.05;
/// A contact lasts while the gap is below this share of the smaller radius, so that a body which rests or slides reports it once.
const RESTING: f64 = 1e-2;
/// Under an engine, it also lasts while the gap is below this share of the step that began it. Bodies rock about that much as they settle.
const ROCKING: f64 = 0.25;
/// That allowance dies away with this time constant, in seconds, so that a body which stays close can make a second contact.
const SETTLING_SECONDS: f64 = 0.25;

/// A contact that began during the tick just gone.
#[derive(Clone, Copy, Debug)]
pub struct PastImpact<V> {
    /// The two bodies, in the order of their ranks.
    pub ids: [Id; 2],
    /// How many seconds before this tick they first touched.
    pub seconds_ago: f32,
    /// Where they touched.
    pub point: V,
    /// The direction from the first body to the second.
    pub normal: V,
    /// How fast they were closing.
    pub closing_speed: f32,
    /// The contact lasts while their gap is no more than this.
    slack: f32,
}

/// Whether a `pair` overlaps by more than two bodies that rest on each other do.
pub fn is_deep<V: PredictionVector>(pair @ [a, b]: [BodyView<V>; 2]) -> bool {
    pairs::gap(pair) < -RESTING * a.thickness().min(b.thickness())
}

/// The first contact of a `pair` during the tick just gone, if either body reports its impacts.
pub(super) fn find<V: PredictionVector>(pair: [BodyView<V>; 2]) -> Option<PastImpact<V>> {
    (pair[0].reports_impacts() || pair[1].reports_impacts())
        .then(|| grounded(pair, first_contact))?
}

/// Whether either body of a `pair` has turned the other during the tick just gone, or holds it up. Their steps do not then overlap.
pub(super) fn has_turned<V: PredictionVector>(pair @ [a, b]: [BodyView<V>; 2]) -> bool {
    let rests = || {
        pairs::meet_in_journey(pair)
            && pairs::gap(pair) <= RESTING * a.thickness().min(b.thickness())
    };
    (a.is_turned_by(b) || b.is_turned_by(a)) && (rests() || grounded(pair, first_contact).is_some())
}

/// Whether an `impact` is only that of a craft which passes through a one-way platform.
fn is_passing<V: PredictionVector>([a, b]: [BodyView<V>; 2], impact: &PastImpact<V>) -> bool {
    let Some(normal) = a
        .one_way_toward(b, 0.0)
        .filter(|_| a.is_turned_by(b) || b.is_turned_by(a))
    else {
        return false;
    };
    // A landing cannot sink in by more than one tick's travel.
    let (seconds, gap) = (tick_of(a), pairs::gap([a, b]));
    let depth =
        f64::from(impact.closing_speed) * seconds + RESTING * a.thickness().min(b.thickness());
    impact.closing_speed <= 0.0
        || !OneWay::new(normal, depth).holds(impact.normal.widen().to_3d(), gap)
}

/// How many seconds before it reaches a surface a `body` may be turned. An engine looks one substep past the end of its step.
fn earliness<V: PredictionVector>(body: BodyView<V>) -> f64 {
    let settings = &body.store.settings;
    settings
        .engine
        .map_or(0.0, |_| settings.integration_step.abs().into())
}

/// By how much a `body` may rock after an impact at this `closing_speed`.
fn rocking<V: PredictionVector>(body: BodyView<V>, closing_speed: f64) -> f64 {
    let engine = body.store.settings.engine;
    engine.map_or(0.0, |_| ROCKING * closing_speed * tick_of(body))
}

/// The length in seconds of the tick just gone.
pub(super) fn tick_of<V: PredictionVector>(body: BodyView<V>) -> f64 {
    let flown = body.store.first_flight();
    if flown > 0.0 { flown } else { USUAL_TICK }
}

/// Gives `ask` the two bodies where they really are. Predictions may take a body to be a little above its ground.
fn grounded<V: PredictionVector, T>(
    [a, b]: [BodyView<V>; 2],
    ask: impl FnOnce([BodyView<V>; 2]) -> T,
) -> T {
    let [ours, theirs] = &[a.grounded(), b.grounded()];
    ask([
        BodyView { record: ours, ..a },
        BodyView {
            record: theirs,
            ..b
        },
    ])
}

fn first_contact<V: PredictionVector>(
    pair @ [own, other]: [BodyView<V>; 2],
) -> Option<PastImpact<V>> {
    let flown = own.store.first_flight();
    let seconds = tick_of(own);
    let (moves, colliders) = (
        Move::both(pair, flown),
        pair.map(|body| body.collider(None)),
    );
    let between = |of: fn(&Move<V::Wide>) -> State<V::Wide>| of(&moves[1]) - of(&moves[0]);
    let (before, now) = (between(|it| it.before), between(|it| it.now));
    let impact = |touch: PastTouch<V::Wide>, centre: V::Wide, gap: f64| PastImpact {
        ids: [own.id, other.id],
        seconds_ago: (0.0 - touch.time).max(0.0) as f32,
        point: V::narrow(own.store.wrap.inside(centre + touch.point)),
        normal: V::narrow(touch.normal),
        closing_speed: touch.closing_speed as f32 + 0.0,
        slack: gap.max(rocking(own, touch.closing_speed)) as f32,
    };

    // If it was turned, it went on as it was until the contact, and came back from there as it flies now. One that has
    // stopped closing may have been stopped short.
    let change = (now.velocity - before.velocity).length();
    let line = State::new(before.position + before.velocity * seconds, before.velocity);
    if change > TURNED * before.velocity.length()
        && let Some(there) = past_touch(
            colliders,
            line,
            [-seconds, (THERE_AND_BACK - 1.0) * seconds + earliness(own)],
        )
        && there.closing_speed > 0.0
        && (now.velocity.dot(there.normal).abs() <= TURNED * there.closing_speed
            || !is_steered_before(pair, &moves, there.closing_speed * (seconds + there.time)))
    {
        let (gap, slack) = (
            pairs::gap(pair),
            there.closing_speed * (STOPPED_SHORT * seconds + earliness(own)),
        );
        let parting = now.velocity.dot(there.normal).max(0.0);
        let time_left = ((THERE_AND_BACK - 1.0) * seconds - there.time).max(0.0);
        if gap <= slack + parting * time_left {
            let State { position, velocity } = moves[0].before;
            return Some(impact(
                there,
                position + velocity * (seconds + there.time),
                slack,
            ));
        }
    }

    // Otherwise it went straight from where it was to where it is. A body that jumped has touched only what it touches now.
    let has_jumped = moves.iter().any(|it| it.has_jumped);
    let (velocity, start) = match has_jumped {
        true => (now.velocity, 0.0),
        false => ((now.position - before.position) / seconds, -seconds),
    };
    let touch = past_touch(colliders, State::new(now.position, velocity), [start, 0.0])?;
    let Move { before, now, .. } = moves[0];
    Some(impact(
        touch,
        now.position + (now.position - before.position) * (touch.time / seconds),
        0.0,
    ))
    .filter(|impact| !is_passing(pair, impact))
}

/// Whether the game changed the velocities of a `pair` before its `moves`, while the two still had this `gap`. It has then flown at
/// its new velocities for the whole tick, and no contact has turned it. An engine may do the same to stop at a contact.
fn is_steered_before<V: PredictionVector>(
    pair: [BodyView<V>; 2],
    moves: &[Move<V::Wide>; 2],
    gap: f64,
) -> bool {
    let seconds = tick_of(pair[0]);
    let (mut stray, mut allowed) = (0.0, 0.0);
    for (body, Move { before, now, .. }) in pair.into_iter().zip(moves) {
        let pull = body.course().map_or(0.0, |course| {
            course.acceleration.widen().length() + f64::from(course.drag) * before.velocity.length()
        });
        stray += (now.position - before.position - now.velocity * seconds).length();
        allowed +=
            f64::from(rounding(body.ball.position) + rounding(body.ball.velocity) * seconds as f32)
                + pull * seconds * seconds;
    }
    pair[0].store.settings.engine.is_none() && stray <= allowed && gap > allowed
}

/// The contact of a `pair` with a further surface during the tick just gone, if the two were in contact already: the wall of the
/// level that a body stands on. Pieces that were within `slack` of each other count as touching.
fn further_contact<V: PredictionVector>(
    pair @ [own, other]: [BodyView<V>; 2],
    slack: f64,
) -> Option<PastImpact<V>> {
    let flown = own.store.first_flight();
    let (seconds, moves) = (tick_of(own), Move::both(pair, flown));
    if pair.iter().all(|body| body.figure().is_convex()) || moves.iter().any(|it| it.has_jumped) {
        return None;
    }
    let paths = moves.map(|it| Path::straight(it.before.velocity));
    let party = |side: usize| Party {
        centre: moves[side].before.position,
        turn: None,
        ..pair[side].party(&paths[side])
    };
    let (span, thickness) = (
        [0.0, THERE_AND_BACK * seconds + earliness(own)],
        own.thickness().min(other.thickness()),
    );
    let (tolerance, work) = (
        Tolerance {
            touch: 0.0,
            seam: slack.max(RESTING * thickness),
        },
        Cell::new(Budget::MOST_PER_PAIR),
    );
    // Each shape is taken as it is turned now, which puts its corners up to this far from where they were.
    let swept: f64 = pair
        .iter()
        .filter_map(|body| Some(body.turn()?.rate() * f64::from(body.ball.radius) * seconds))
        .sum();
    let (time, near) = Meeting::with([party(0), party(1)], span, &work, |meeting| {
        let mut shelters = Vec::new();
        let shelter = &mut |_: [&Piece; 2], near: Proximity| {
            shelters.push(Shelter {
                normal: near.normal,
                gap: near.gap,
                until: span[1],
            })
        };
        meeting
            .each_touch(tolerance.seam + swept, tolerance, shelter)
            .ok()?;
        // A body that rocks may be a little off the surface that it is in contact with.
        let nearest = shelters
            .iter()
            .map(|shelter| shelter.gap)
            .fold(f64::INFINITY, f64::min);
        shelters.retain(|shelter| shelter.gap <= nearest.max(0.0) + RESTING * thickness);
        shelters
            .iter_mut()
            .for_each(|shelter| shelter.gap = shelter.gap.min(0.0));
        let found = meeting
            .next_contact(
                span,
                (tolerance, tolerance.seam),
                &shelters,
                own.one_way_toward(other, 0.0)
                    .map(|normal| OneWay::new(normal, tolerance.seam)),
            )
            .ok()??;
        shelters
            .iter()
            .all(|shelter| shelter.normal.dot(found.1.normal) < BEND)
            .then_some(found)
    })?;
    // They were headed there, and they got there if they are now no further off than a rebound would have taken them.
    let (normal, closing_speed) = (
        V::Wide::from_3d(near.normal),
        -near.velocity.dot(near.normal),
    );
    let since =
        |it: &Move<V::Wide>| it.now.position - (it.before.position + it.before.velocity * time);
    let parting = (moves[1].now.velocity - moves[0].now.velocity)
        .dot(normal)
        .max(0.0);
    let is_reached = (since(&moves[1]) - since(&moves[0])).dot(normal)
        <= closing_speed * (STOPPED_SHORT * seconds + earliness(own)) + parting * (span[1] - time);
    let is_new = closing_speed * seconds > RESTING * thickness;
    (is_reached && is_new).then(|| PastImpact {
        ids: [own.id, other.id],
        seconds_ago: (seconds - time).max(0.0) as f32,
        point: V::narrow(own.store.wrap.inside(
            moves[0].before.position
                + moves[0].before.velocity * time
                + V::Wide::from_3d(near.point),
        )),
        normal: V::narrow(normal),
        closing_speed: closing_speed as f32,
        slack: slack.max(rocking(own, closing_speed)) as f32,
    })
}

/// One body on the last tick and on this one.
#[derive(Clone, Copy)]
struct Move<W> {
    /// Its velocity is the one that its forces would have given it by now.
    before: State<W>,
    now: State<W>,
    /// Whether no straight flight explains the move.
    has_jumped: bool,
}

impl<W: WideVector> Move<W> {
    /// The moves of the first body of a `pair`, and of the image of the second that is nearest to it.
    fn both<V: PredictionVector<Wide = W>>(pair: [BodyView<V>; 2], seconds: f64) -> [Self; 2] {
        let ([ours, theirs], lap) = (
            pair.map(|body| Self::of(body, seconds)),
            State::new(nearest_lap(pair), W::default()),
        );
        [
            ours,
            Self {
                before: theirs.before + lap,
                now: theirs.now + lap,
                ..theirs
            },
        ]
    }

    /// A new body is taken to have flown for these `seconds`.
    fn of<V: PredictionVector<Wide = W>>(body: BodyView<V>, seconds: f64) -> Self {
        let now = State::new(body.centre(), body.ball.velocity.widen());
        let step = body.store.step(&body);
        let before = match body.store.before(&body) {
            None => State::new(now.position - now.velocity * seconds, now.velocity),
            Some(old) => {
                let gained = body
                    .course()
                    .map_or_else(W::default, |course| course.acceleration.widen() * seconds);
                // The start of a step allows for a shift of the world's origin.
                let position = step
                    .and_then(|step| step.from)
                    .unwrap_or(old.position.widen());
                State::new(position, old.velocity.widen() + gained)
            }
        };
        Self {
            before,
            now,
            has_jumped: step.is_none(),
        }
    }
}

/// The pairs that were in contact on the latest tick, each with the gap at which that contact ends.
#[derive(Clone, Default)]
pub(super) struct Contacts(HashMap<[Id; 2], f32>);

/// The one form of a pair, whichever way round it comes.
fn key([a, b]: [Id; 2]) -> [Id; 2] {
    [a.min(b), a.max(b)]
}

impl Contacts {
    pub fn contains(&self, ids: [Id; 2]) -> bool {
        self.0.contains_key(&key(ids))
    }

    pub fn map_ids(&mut self, map: IdMapper) {
        self.0 = self
            .0
            .iter()
            .map(|(ids, &slack)| (key(ids.map(&mut *map)), slack))
            .collect();
    }

    /// Takes in the contacts that were `found` on this tick, and returns those that are new, earliest first.
    pub fn advance<'a, V: PredictionVector>(
        &mut self,
        bodies: &'a BodyStore<V>,
        found: impl Iterator<Item = PastImpact<V>>,
    ) -> Vec<PastImpact<V>> {
        let views = |[a, b]: [Id; 2]| Some([bodies.get(a)?, bodies.get(b)?]);
        let mut new = Vec::new();
        for impact in found {
            match self.0.get_mut(&key(impact.ids)) {
                // A body that was stopped short, and is pressed in again, has not settled.
                Some(slack) if *slack > 0.0 => *slack = slack.max(impact.slack),
                Some(_) => {}
                None => new.push(impact),
            }
        }
        let in_order = |pair @ [a, b]: [BodyView<'a, V>; 2]| {
            if bodies.rank(b.id) < bodies.rank(a.id) {
                [b, a]
            } else {
                pair
            }
        };
        let lasting = self
            .0
            .iter()
            .filter_map(|(&ids, &slack)| Some((in_order(views(ids)?), f64::from(slack))));
        new.extend(
            lasting.filter_map(|(pair, slack)| grounded(pair, |pair| further_contact(pair, slack))),
        );
        new.retain(|impact| {
            let mut expiries = impact.ids.iter().filter_map(|id| bodies.expired.get(id));
            expiries.all(|&ago| impact.seconds_ago >= ago)
        });
        sort_by(&mut new, |one, other| {
            let ranks = |impact: &PastImpact<V>| impact.ids.map(|id| bodies.rank(id));
            other
                .seconds_ago
                .total_cmp(&one.seconds_ago)
                .then_with(|| ranks(one).cmp(&ranks(other)))
        });

        self.0
            .extend(new.iter().map(|impact| (key(impact.ids), impact.slack)));
        self.0.retain(|&ids, slack| {
            // The gap's last bits depend on the order, which must be the same on every peer.
            views(ids).map(in_order).is_some_and(|pair @ [a, b]| {
                let resting = RESTING * f64::from(a.ball.radius.min(b.ball.radius));
                let widest = resting.max(f64::from(*slack));
                *slack /= (1.0 + tick_of(a) / SETTLING_SECONDS) as f32;
                (a.reports_impacts() || b.reports_impacts())
                    && a.pairs_with(b)
                    && grounded(pair, pairs::gap) <= widest
            })
        });
        self.0.shrink_to(4 * self.0.len());
        new
    }
}
