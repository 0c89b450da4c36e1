//! Assesses how the ship will pass each moon, and puts the result into words.

use std::cmp::Ordering;

use collision_predict::prelude::*;

use super::foresight::{Doubt, Foresight, Pass, Rebounds};
use crate::tuning::{Scenario, Solid};
use crate::ui::numbers::{fixed, seconds, short};

/// How many seconds a curve is followed for if `curve_horizon` is infinite, since the verdict and the plot need an end.
const UNLIMITED_SPAN: f32 = 3600.0;

/// How the ship's flight past one moon turns out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The ship has hit this moon, and stopped.
    Hit,
    /// The plugin gave no answer for this moon.
    Unknown,
    /// The ship and the moon overlap or touch already.
    InContact,
    /// The ship and the moon will collide within the horizon.
    Collision,
    /// The ship will bounce off the moon within the horizon.
    Bounce,
    /// The ship has bounced to a stop, and lies or slides on the moon.
    Landed,
    /// The edges will touch without crossing.
    Touch,
    /// The ship and the moon will meet, but later than the horizon.
    BeyondHorizon,
    /// There is no contact as far as the pair is followed, but one may yet come.
    StillClosing,
    /// The ship will pass by.
    Miss,
    /// The gap only grows.
    MovingAway,
    /// The gap never changes.
    Still,
}

/// The prediction for the ship and one moon, with the bodies that it was made from.
#[derive(Clone, Copy, Debug)]
pub struct Assessment {
    /// The moon's index in the scenario.
    pub index: usize,
    /// The ship.
    pub ship: Solid,
    /// The moon.
    pub moon: Solid,
    /// The first contact within the horizon.
    pub impact: Option<Impact>,
    /// The closest approach, whatever the horizon.
    pub approach: Approach,
    /// The seconds until the ship and the moon collide, whatever the horizon.
    pub contact: Option<f32>,
    /// The horizon, in seconds.
    pub horizon: f32,
    /// The reason why a missing `impact` does not prove a miss, if there is such a reason.
    pub doubt: Option<Doubt>,
    /// If the ship has hit this moon, the time on the flight's clock at which its last leg began. The other
    /// fields then describe that moment.
    pub hit_since: Option<f64>,
    /// Whether the ship may leave its straight line.
    pub is_curved: bool,
    /// Whether gravity, thrust or drag acts on the ship.
    pub has_forces: bool,
    /// Whether the world wraps round.
    pub wraps: bool,
    /// How it meets the moon, if it bounces.
    pub rebounds: Option<Rebounds>,
    /// For how many seconds the pair was followed. Circles on straight lines are followed for ever.
    pub span: f32,
    /// Whether a miss may still turn into a hit after the `span`.
    is_open: bool,
    /// The seconds until the two bounding circles meet, on the same paths.
    circles_meet: Option<f32>,
    touching: Touching,
}

impl Assessment {
    /// Assesses a moon as the working does: by its bounding circle and the ship's, on straight lines.
    fn worked(scenario: &Scenario, index: usize) -> Self {
        let solids = [scenario.ship, scenario.moons[index].solid];
        Self::of_circles(index, solids, scenario.horizon, scenario.touching)
    }

    fn of_circles(index: usize, solids: [Solid; 2], horizon: f32, touching: Touching) -> Self {
        let [ship, moon] = solids.map(|solid| solid.body);
        let contact = touching.first_impact(ship, moon, f32::INFINITY);
        let contact = contact.map(|contact| contact.time);
        Self {
            index,
            ship: solids[0],
            moon: solids[1],
            impact: touching.first_impact(ship, moon, horizon),
            approach: closest_approach(ship, moon),
            contact,
            horizon,
            doubt: None,
            hit_since: None,
            is_curved: false,
            has_forces: false,
            wraps: false,
            rebounds: None,
            span: f32::INFINITY,
            is_open: false,
            circles_meet: contact,
            touching,
        }
    }

    /// Whether either body is not a circle.
    pub fn has_shapes(&self) -> bool {
        !(self.ship.is_round() && self.moon.is_round())
    }

    /// The rate of each shape that spins, in degrees a second.
    fn spins(&self) -> impl Iterator<Item = f32> {
        let shapes = [self.ship, self.moon]
            .into_iter()
            .filter(|solid| !solid.is_round());
        shapes
            .map(|solid| solid.spin.abs())
            .filter(|&spin| spin > 0.0)
    }

    /// For shapes on straight lines, the seconds after which the two can come no closer than they have already been.
    fn settled_after(&self) -> f32 {
        let circles = closest_approach(self.ship.body, self.moon.body);
        let speed = self
            .ship
            .velocity
            .as_dvec2()
            .distance(self.moon.velocity.into());
        if speed == 0.0 {
            // With no relative motion, one spinning shape repeats itself after a full turn. Two spinning shapes may never
            // repeat, but that matters only if their bounding circles overlap.
            let turn = self.spins().map(|spin| 360.0 / spin).fold(0.0, f32::max);
            let may_meet = self.spins().count() == 2 && circles.clearance <= 0.0;
            return if may_meet { f32::INFINITY } else { turn };
        }
        // The gap is at most the distance between the centres, and at least that distance less both radii. So the gap can set
        // no new minimum once the centres are further apart than their least distance plus both radii.
        let radii = f64::from(self.ship.radius) + f64::from(self.moon.radius);
        let beyond = (radii * (2.0 * f64::from(circles.distance) + radii)).sqrt();
        circles.time + (beyond / speed) as f32
    }

    /// Whether the working gives the true answer, as it does for circles on straight lines.
    pub fn is_as_worked(&self) -> bool {
        !self.is_curved && !self.has_shapes()
    }

    /// The assessment that the working gives for the same two bodies, as circles on straight lines.
    pub fn as_worked(&self) -> Self {
        if self.is_as_worked() {
            return *self;
        }
        let circles = [self.ship, self.moon].map(|solid| solid.body.into());
        Self::of_circles(self.index, circles, self.horizon, self.touching)
    }

    /// Turns this assessment, which was made at the time `since`, into that of the hit that has stopped the ship.
    pub fn into_hit(self, since: f64, impact: Impact) -> Self {
        Self {
            impact: Some(impact),
            contact: Some(impact.time),
            horizon: f32::INFINITY,
            hit_since: Some(since),
            doubt: None,
            ..self
        }
    }

    /// How the flight past this moon turns out.
    pub fn verdict(&self) -> Verdict {
        let Approach {
            time, clearance, ..
        } = self.approach;
        match self.impact {
            _ if self.hit_since.is_some() => Verdict::Hit,
            Some(_) if self.rebounds.is_some_and(|it| it.count > 0) => Verdict::Bounce,
            None if self.rebounds.is_some_and(|it| it.is_support) => Verdict::Landed,
            None if self.doubt.is_some() => Verdict::Unknown,
            None if self.is_open => Verdict::StillClosing,
            _ if clearance == 0.0 && (self.impact.is_some() || time <= self.horizon) => {
                Verdict::Touch
            }
            Some(impact) if impact.time == 0.0 => Verdict::InContact,
            Some(_) => Verdict::Collision,
            None if clearance <= 0.0 => Verdict::BeyondHorizon,
            None if self.is_curved => Verdict::Miss,
            None if self.ship.velocity == self.moon.velocity && self.spins().count() == 0 => {
                Verdict::Still
            }
            None if self.ship.velocity == self.moon.velocity => Verdict::Miss,
            None if time == 0.0 => Verdict::MovingAway,
            None => Verdict::Miss,
        }
    }

    /// The verdict in a few words, with numbers rounded to `decimals` places.
    pub fn headline(&self, decimals: usize) -> String {
        let contact = seconds(self.contact_time(), decimals);
        match self.verdict() {
            Verdict::Hit => {
                let time = self.hit_since.unwrap_or(0.0) + f64::from(self.contact_time());
                format!("Impact at {}", seconds(time, decimals))
            }
            Verdict::Unknown => "Not predicted".to_owned(),
            Verdict::InContact => "Collision now".to_owned(),
            Verdict::Collision => format!("Collision in {contact}"),
            Verdict::Bounce => format!("Bounces in {contact}"),
            Verdict::Landed => "Landed".to_owned(),
            Verdict::Touch => format!("Just touches in {contact}"),
            Verdict::BeyondHorizon => format!("Clear for {}", seconds(self.horizon, decimals)),
            Verdict::StillClosing => format!("Clear for {}", seconds(self.span, decimals)),
            Verdict::Miss => format!("Misses by {}", fixed(self.approach.clearance, decimals)),
            Verdict::MovingAway => "Moving away".to_owned(),
            Verdict::Still => "Keeping its distance".to_owned(),
        }
    }

    /// The headline as the list of moons shows it. A contact beyond the horizon gives its own time, to tell such moons apart.
    pub fn summary(&self, decimals: usize) -> String {
        match self.verdict() {
            Verdict::BeyondHorizon => format!(
                "Past the horizon, {}",
                seconds(self.contact_time(), decimals)
            ),
            _ => self.headline(decimals),
        }
    }

    /// A phrase that gives the detail behind the headline.
    pub fn detail(&self, decimals: usize) -> String {
        let time = |time: f32| seconds(time, decimals);
        let number = |value: f32| fixed(value, decimals);
        match (self.verdict(), self.impact) {
            (Verdict::Unknown, _) => match self.doubt {
                Some(Doubt::TooMuchWork) => "the path takes too much work to follow",
                Some(Doubt::StepTooLong) => "drag × the integration step must be below 1",
                _ => "the plugin stopped at its prediction limit",
            }
            .to_owned(),
            (Verdict::Hit, Some(Impact { closing_speed, .. })) => {
                let kind = if closing_speed > 0.0 { "hit" } else { "grazed" };
                format!("{kind}, closing at {}", short(closing_speed, decimals))
            }
            (Verdict::Landed, _) => "on the surface, which is no collision".to_owned(),
            (Verdict::Bounce, Some(Impact { closing_speed, .. })) => {
                let Rebounds { count, after, .. } = self.rebounds.unwrap_or_default();
                let first = match after {
                    0 => String::new(),
                    1 => "after 1 other bounce, ".to_owned(),
                    _ => format!("after {after} other bounces, "),
                };
                let more = match count {
                    ..2 => String::new(),
                    2 => ", then once more".to_owned(),
                    _ => format!(", then {} more times", count - 1),
                };
                format!("{first}closing at {}{more}", number(closing_speed))
            }
            (Verdict::Touch, Some(_)) => "touching counts as a collision".to_owned(),
            (Verdict::Touch, None) => "touching counts as a miss".to_owned(),
            (Verdict::InContact, Some(impact)) if impact.exit_time.is_finite() => {
                format!(
                    "already overlapping, from {} until {}",
                    time(0.0),
                    time(impact.exit_time)
                )
            }
            (Verdict::InContact, _) => format!("already overlapping, from {} on", time(0.0)),
            (
                _,
                Some(Impact {
                    point,
                    closing_speed,
                    ..
                }),
            ) => format!(
                "contact at ({}, {}), closing at {}",
                number(point.x),
                number(point.y),
                number(closing_speed)
            ),
            (Verdict::BeyondHorizon, None) => {
                format!(
                    "contact in {} is beyond the horizon",
                    time(self.contact_time())
                )
            }
            (Verdict::StillClosing, None) if self.approach.time != self.span => {
                "followed no further, and they may yet meet".to_owned()
            }
            (Verdict::StillClosing, None) => {
                format!(
                    "still closing then, with a gap of {}",
                    number(self.approach.clearance)
                )
            }
            (Verdict::Miss, None) => {
                let within = Some(self.span)
                    .filter(|_| self.is_curved)
                    .map(|span| format!(", of the next {} s", short(span, decimals)));
                format!(
                    "closest in {}{}",
                    time(self.approach.time),
                    within.unwrap_or_default()
                )
            }
            (_, None) => format!(
                "closest now, with a gap of {}",
                number(self.approach.clearance)
            ),
        }
    }

    /// A sentence on how the true shapes disagree with their bounding circles, if they do.
    pub fn disagreement(&self, decimals: usize) -> Option<String> {
        let circles = self
            .circles_meet
            .filter(|_| self.has_shapes() && self.doubt.is_none() && self.rebounds.is_none())?;
        let time = |time: f32| seconds(time, decimals);
        match self.contact {
            None if circles > self.span || self.verdict() == Verdict::StillClosing => None,
            None if circles == 0.0 => {
                Some("The bounding circles overlap, but the true shapes miss.".into())
            }
            None => Some("The bounding circles would hit, but the true shapes miss.".into()),
            Some(shapes) if shapes <= circles || time(shapes - circles) == time(0.0) => None,
            Some(_) if circles == 0.0 && self.hit_since.is_none() => {
                Some("The bounding circles overlap already, but the true shapes do not.".into())
            }
            Some(shapes) => Some(format!(
                "The true shapes meet {} later than their bounding circles.",
                time(shapes - circles)
            )),
        }
    }

    /// Orders moons for a list. Collisions come first, by time, even beyond the horizon. The passes that are still to come
    /// follow, by time, and then the other moons, nearest first.
    pub fn soonest_first(&self, other: &Self) -> Ordering {
        compare(self, other, |approach| approach.time)
    }

    /// The seconds until the edges first meet, even beyond the horizon, or until the closest approach if they never meet.
    fn contact_time(&self) -> f32 {
        self.contact.unwrap_or(self.approach.time)
    }
}

/// Orders two moons by urgency. `pass` gives the sort key for two misses whose closest approaches are still to come.
fn compare(a: &Assessment, b: &Assessment, pass: fn(Approach) -> f32) -> Ordering {
    let [a, b] = [a, b].map(|moon| match moon.contact {
        _ if moon.hit_since.is_some() => (0, 0.0),
        Some(time) => (1, time),
        None if moon.approach.time > 0.0 => (2, pass(moon.approach)),
        None => (3, moon.approach.clearance),
    });
    a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))
}

/// Assesses every moon, in the scenario's order. It does not need the game's own app.
pub fn assess_all(scenario: &Scenario) -> Vec<Assessment> {
    assess_with_path(scenario).0
}

/// Like `assess_all`, but also returns the ship's path if that is a curve.
pub fn assess_with_path(scenario: &Scenario) -> (Vec<Assessment>, Option<PredictedPath>) {
    let worked = (0..scenario.moons.len()).map(|index| Assessment::worked(scenario, index));
    let is_curved = scenario.is_curved();
    let mut moons: Vec<_> = worked
        .map(|moon| Assessment {
            is_curved,
            has_forces: scenario.has_forces(),
            wraps: scenario.wrap.is_some(),
            ..moon
        })
        .collect();
    if !is_curved && !scenario.has_shapes() {
        return (moons, None);
    }
    let curve_horizon = match scenario.curve_horizon {
        f32::INFINITY => UNLIMITED_SPAN,
        seconds => seconds,
    };
    let span = match scenario.horizon {
        f32::INFINITY => curve_horizon,
        horizon => horizon.max(curve_horizon),
    };
    // Shapes on straight lines are followed until they have passed, however long that takes.
    let shaped = moons.iter().filter(|moon| !is_curved && moon.has_shapes());
    let passed = shaped
        .map(Assessment::settled_after)
        .filter(|time| time.is_finite());
    let foresight = Foresight::new(scenario, passed.fold(span, f32::max));
    let circles =
        (is_curved && scenario.has_shapes()).then(|| Foresight::new(&scenario.as_circles(), span));
    for moon in moons.iter_mut().filter(|moon| !moon.is_as_worked()) {
        (moon.impact, moon.contact) = (None, None);
        let Ok(Foresight {
            path,
            passes,
            rebounds,
        }) = &foresight
        else {
            moon.doubt = foresight.as_ref().err().copied();
            continue;
        };
        let (contact, approach) = passes[moon.index];
        moon.rebounds = scenario.bounciness.map(|_| rebounds[moon.index]);
        moon.impact = contact.filter(|contact| contact.time <= scenario.horizon);
        moon.contact = contact.map(|contact| contact.time);
        (moon.approach, moon.span) = (approach, path.end_time());
        // A contact is certain even if the span was cut short, but a miss is not.
        moon.doubt = (contact.is_none() && moon.span < span).then_some(Doubt::TooMuchWork);
        // The gap between spinning shapes swings to and fro, so their bounding circles tell whether they are still near.
        let circles = circles
            .as_ref()
            .and_then(|it| Some(it.as_ref().ok()?.passes[moon.index]));
        let is_near = |(contact, approach): Pass| match contact {
            Some(contact) => contact.exit_time >= path.end_time(),
            None => approach.time >= path.end_time(),
        };
        moon.is_open = contact.is_none()
            && match is_curved {
                true => is_near((None, approach)) || circles.is_some_and(is_near),
                false => moon.settled_after() > moon.span,
            };
        if is_curved {
            moon.circles_meet = circles.and_then(|(contact, _)| Some(contact?.time));
        }
    }
    let path = foresight.ok().filter(|_| is_curved).map(|it| it.path);
    (moons, path)
}

/// The moon with the soonest collision. Failing that, it is the moon with the closest pass still to come,
/// or else the nearest moon.
pub fn most_urgent(assessments: impl Iterator<Item = Assessment>) -> Option<Assessment> {
    assessments.min_by(|a, b| compare(a, b, |approach| approach.clearance))
}
