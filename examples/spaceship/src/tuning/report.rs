//! `--report`: the working and the verdict for each moon, as text.

use std::io::{self, Write};

use bevy::math::Vec2;

use super::simulation::verdict::assess_all;
use super::simulation::working::Working;
use super::{Scenario, Solid};
use crate::ui::numbers::{fixed, pair, seconds, short};

const DECIMALS: usize = 3;

/// Writes the report on a scenario.
pub fn write_report(scenario: &Scenario, output: &mut impl Write) -> io::Result<()> {
    writeln!(output, "Ship: {}", describe(scenario.ship))?;
    if scenario.thrust != Vec2::ZERO {
        writeln!(output, "Steady thrust: {}", pair(scenario.thrust, DECIMALS))?;
    }
    if scenario.drag > 0.0 {
        writeln!(output, "Drag: {}", short(scenario.drag, DECIMALS))?;
    }
    if let Some(bounciness) = scenario.bounciness {
        writeln!(output, "Bounciness: {}", short(bounciness, DECIMALS))?;
    }
    if let Some(bounds) = scenario.wrap {
        writeln!(
            output,
            "The world wraps from {} to {}",
            pair(bounds.min, DECIMALS),
            pair(bounds.max, DECIMALS)
        )?;
    }
    if scenario.horizon.is_finite() {
        writeln!(output, "Horizon: {}", seconds(scenario.horizon, DECIMALS))?;
    } else {
        writeln!(output, "Horizon: endless")?;
    }
    if scenario.moons.is_empty() {
        writeln!(output, "\nNo moons: there is nothing to hit.")?;
    }
    for assessment in assess_all(scenario) {
        writeln!(
            output,
            "\n{}: {}",
            scenario.name_of(assessment.index),
            describe(assessment.moon)
        )?;
        let gravity = scenario.moons[assessment.index].gravity;
        if gravity > 0.0 {
            writeln!(
                output,
                "  Gravity at its surface: {}",
                short(gravity, DECIMALS)
            )?;
        }
        let working = Working::new(&assessment, DECIMALS);
        for (number, step) in (1..).zip(&working.steps) {
            writeln!(output, "  {number}. {}", step.title)?;
            for line in &step.lines {
                writeln!(output, "       {line}")?;
            }
        }
        writeln!(output, "  {}", working.conclusion)?;
        if let Some(caveat) = working.caveat {
            writeln!(output, "  {caveat}")?;
        }
        if assessment.doubt.is_none() {
            writeln!(
                output,
                "  Closest approach: clearance {} at {}",
                fixed(assessment.approach.clearance, DECIMALS),
                seconds(assessment.approach.time, DECIMALS)
            )?;
        }
        writeln!(
            output,
            "  Verdict: {}; {}",
            assessment.headline(DECIMALS).to_lowercase(),
            assessment.detail(DECIMALS)
        )?;
        if let Some(disagreement) = assessment.disagreement(DECIMALS) {
            writeln!(output, "  {disagreement}")?;
        }
    }
    Ok(())
}

fn describe(body: Solid) -> String {
    let (position, velocity) = (pair(body.position, DECIMALS), pair(body.velocity, DECIMALS));
    let radius = short(body.radius, DECIMALS);
    let mut text = format!("position {position}, velocity {velocity}, radius {radius}");
    if !body.is_round() {
        let [width, angle] = [body.width, body.angle].map(|it| short(it, DECIMALS));
        text += &format!(", a {} at {angle}°", body.shape.name());
        if body.shape.has_width() {
            text += &format!(", width {width}");
        }
    }
    if body.spin != 0.0 {
        text += &format!(", spin {}°/s", short(body.spin, DECIMALS));
    }
    text
}
