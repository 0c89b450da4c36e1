//! The working: the calculation for two circles on straight lines, written out step by step with the numbers put in.
//! `docs/method.md` explains the method and its symbols.

use bevy::math::DVec2;
use collision_predict::prelude::*;

use super::verdict::Assessment;
use crate::ui::numbers::{pair, seconds, short};

/// One step of the method.
pub struct Step {
    /// What the step does.
    pub title: &'static str,
    /// The step's equations.
    pub lines: Vec<String>,
}

/// The working for the ship and one moon.
pub struct Working {
    /// The steps in order. There are none if the ship is at rest relative to the moon.
    pub steps: Vec<Step>,
    /// What the result means, or why there is none.
    pub conclusion: String,
    /// Why the method does not hold, for a curve or a shape, and what happens instead.
    pub caveat: Option<String>,
}

impl Working {
    /// Writes out the plugin's worked solution, with lengths rounded to at most `decimals` places.
    pub fn new(assessment: &Assessment, decimals: usize) -> Self {
        let mut working = Self::straight(&assessment.as_worked(), decimals);
        let reason = match (assessment.is_curved, assessment.has_shapes()) {
            (false, false) => return working,
            (true, false) if assessment.wraps && !assessment.has_forces => {
                "a world that does not wrap. On the true path"
            }
            (true, false) if !assessment.has_forces => {
                "a ship that does not bounce. On the true path"
            }
            (true, false) => {
                "straight flight, and gravity, thrust or drag acts on this one. On the true path"
            }
            (false, true) => "the bounding circles. For the true shapes",
            (true, true) => {
                "bounding circles in straight flight. For the true shapes, on the true path"
            }
        };
        let verdict = assessment.headline(decimals).to_lowercase();
        working.caveat = Some(format!("That holds only for {reason}: {verdict}."));
        working
    }

    fn straight(assessment: &Assessment, decimals: usize) -> Self {
        let (ship, moon) = (assessment.ship.body, assessment.moon.body);
        match worked_solution(ship, moon) {
            Ok(solution) => {
                let mut steps = steps(assessment, &solution, decimals);
                let touch = FirstTouch::new(assessment, &solution);
                steps.extend(touch.map(|touch| touch.step(assessment, &solution, decimals)));
                let conclusion = conclusion(assessment, &solution, decimals);
                Self {
                    steps,
                    conclusion,
                    caveat: None,
                }
            }
            Err(reason) => Self {
                steps: Vec::new(),
                caveat: None,
                conclusion: match reason {
                    NoCourse::NoRelativeVelocity => "No working: the ship's velocity relative to \
                        the moon is (0, 0). It has no course and no perpendicular, and step 4 \
                        would divide by zero. The gap stays as it is."
                        .to_owned(),
                    other => format!("No working: {other}."),
                },
            },
        }
    }
}

/// The point on the course where the edges first touch. The distance between the centres is then the sum of the radii. That is
/// the hypotenuse of a right triangle, whose other sides are |θn| and a stretch of the course.
#[derive(Clone, Copy)]
pub struct FirstTouch {
    /// R: the sum of the radii.
    pub reach: f64,
    /// h: the stretch of the course from the first touch to the closest approach.
    pub half_chord: f64,
    /// Seconds until the first touch. Negative if it is in the past.
    pub time: f64,
}

impl FirstTouch {
    /// Returns `None` if the course misses the moon, even as an endless line in both directions.
    pub fn new(assessment: &Assessment, solution: &WorkedSolution) -> Option<Self> {
        let reach = f64::from(assessment.ship.radius) + f64::from(assessment.moon.radius);
        // R² − |θn|² is computed as a product, which avoids cancellation.
        let half_chord = (solution.clearance.abs() * (reach + solution.distance)).sqrt();
        let time = solution.lambda - half_chord / solution.theta_coefficient.sqrt();
        let time = without_rounding(time, assessment, solution);
        (solution.clearance <= 0.0).then_some(Self {
            reach,
            half_chord,
            time,
        })
    }

    fn step(self, assessment: &Assessment, solution: &WorkedSolution, decimals: usize) -> Step {
        let speed = solution.theta_coefficient.sqrt();
        let [reach, distance, half_chord, speed] =
            [self.reach, solution.distance, self.half_chord, speed].map(|x| short(x, decimals));
        let lambda = without_rounding(solution.lambda, assessment, solution);
        let [lambda, time] = [lambda, self.time].map(|time| short(time, 3));
        Step {
            title: "Go back by h, to where the edges first touch",
            lines: vec![
                format!("h = √({reach}² - {distance}²) = {half_chord}"),
                format!("t = λ - h/|v| = {lambda} - {half_chord}/{speed} = {time}"),
            ],
        }
    }
}

/// Returns `time`, or zero if it is so small that rounding the two positions to `f32` could account for it.
fn without_rounding(time: f64, assessment: &Assessment, solution: &WorkedSolution) -> f64 {
    let size = |body: Body| body.position.as_dvec2().length() + f64::from(body.radius);
    let rounding = f64::from(f32::EPSILON) * (size(*assessment.ship) + size(*assessment.moon));
    let distance = time.abs() * solution.theta_coefficient.sqrt();
    // The factor allows for a glancing touch, where a small error in position moves the time by several times as much.
    if distance <= 16.0 * rounding {
        0.0
    } else {
        time
    }
}

fn steps(assessment: &Assessment, solution: &WorkedSolution, decimals: usize) -> Vec<Step> {
    let (ship, moon) = (assessment.ship, assessment.moon);
    let lambda = without_rounding(solution.lambda, assessment, solution);
    let number = |value: f64| short(value, decimals);
    let pair = |vector: DVec2| pair(vector, decimals);
    // A negative factor needs brackets, and a negative term is written with a minus in place of the plus.
    let factor = |value: f64| {
        if value < 0.0 {
            format!("({})", number(value))
        } else {
            number(value)
        }
    };
    let term = |value: f64| {
        format!(
            "{} {}",
            if value < 0.0 { '-' } else { '+' },
            number(value.abs())
        )
    };

    let WorkedSolution {
        perpendicular,
        offset,
        theta,
        ..
    } = *solution;
    let velocity = DVec2::new(perpendicular.y, -perpendicular.x);
    let reach = perpendicular * theta;
    let (coefficient, constant) = (
        number(solution.theta_coefficient),
        number(solution.constant),
    );
    let distance = number(solution.distance);

    let mut first = vec![
        format!("v = (i, j)  = {}", pair(velocity)),
        format!("n = (-j, i) = {}", pair(perpendicular)),
    ];
    if moon.velocity != bevy::math::Vec2::ZERO {
        let (own, other) = (pair(ship.velocity.into()), pair(moon.velocity.into()));
        first.insert(0, format!("v = ship - moon = {own} - {other}"));
    }
    let step = |title, lines| Step { title, lines };
    vec![
        step("Take the perpendicular of the velocity", first),
        step(
            "Write the course, and the line from the moon",
            vec![
                format!(
                    "S + λv = {} + λ{}",
                    pair(ship.position.into()),
                    pair(velocity)
                ),
                format!(
                    "M + θn = {} + θ{}",
                    pair(moon.position.into()),
                    pair(perpendicular)
                ),
            ],
        ),
        step(
            "They meet where both coordinates agree",
            vec![
                format!(
                    "x: {}·λ {}·θ = {}",
                    number(velocity.x),
                    term(-perpendicular.x),
                    number(offset.x)
                ),
                format!(
                    "y: {}·λ {}·θ = {}",
                    number(velocity.y),
                    term(-perpendicular.y),
                    number(offset.y)
                ),
            ],
        ),
        step(
            "Multiply by j and by i, and subtract: λ drops out",
            vec![
                format!(
                    "{coefficient}·θ = {}×{} - {}×{}",
                    number(velocity.y),
                    factor(offset.x),
                    factor(velocity.x),
                    factor(offset.y)
                ),
                format!("θ = {constant} / {coefficient} = {}", short(theta, 3)),
                format!("λ = {}", short(lambda, 3)),
            ],
        ),
        step(
            "Find the closest distance, by Pythagoras",
            vec![format!(
                "|θn| = √({}² + {}²) = {distance}",
                factor(reach.x),
                factor(reach.y)
            )],
        ),
        step(
            "Take away both radii",
            vec![format!(
                "clearance = {distance} - {} - {} = {}",
                number(ship.radius.into()),
                number(moon.radius.into()),
                number(solution.clearance)
            )],
        ),
    ]
}

fn conclusion(assessment: &Assessment, solution: &WorkedSolution, decimals: usize) -> String {
    let behind = solution.lambda < 0.0;
    let words = match assessment.contact {
        _ if solution.clearance > 0.0 && behind => {
            "Above 0: the line misses. λ is negative, so the closest point is already behind the ship."
        }
        _ if solution.clearance > 0.0 => "Above 0: the ship misses.",
        _ if behind && assessment.approach.clearance > 0.0 => {
            "The line hits the moon, but the ship does not: λ is negative, so that part of the \
             endless line lies behind the ship."
        }
        _ if behind => {
            "The circles are in contact already. λ is negative, so the ship is on its way out."
        }
        _ if solution.clearance == 0.0 => "Exactly 0: the edges just touch.",
        None | Some(0.0) => "Below 0, and t is not ahead: the circles are in contact already.",
        Some(time) => {
            let time_text = seconds(time, decimals);
            return match assessment.hit_since {
                Some(0.0) => format!("Below 0: they collided after {time_text}."),
                Some(since) => format!(
                    "Below 0: they collided {time_text} after the last change of course, at {}.",
                    seconds(since, decimals)
                ),
                None if time <= assessment.horizon => {
                    format!("Below 0: they collide in {time_text}.")
                }
                None => format!("Below 0: they collide in {time_text}, later than the horizon."),
            };
        }
    };
    words.to_owned()
}
