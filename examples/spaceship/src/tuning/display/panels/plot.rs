//! The plot of clearance against time. Dragging along the plot scrubs through the flight.

use bevy_egui::egui::{self, Align2, Color32, RichText};
use egui_plot::{
    HLine, Line, LineStyle, MarkerShape, PlotBounds, PlotPoint, PlotUi, Points, Text, VLine,
};

use super::transport::scrub_to_tick;
use crate::tuning::Flight;
use crate::tuning::simulation::outlook::Outlook;
use crate::ui::numbers::{seconds, short};
use crate::ui::{plot, theme};

const SAMPLES: u32 = 160;

/// Shows the plot for the selected moon: as flown up to now, and from there as predicted.
pub fn show(ui: &mut egui::Ui, flight: &mut Flight, outlook: &Outlook) {
    let Some((index, moon)) = flight.selected() else {
        return;
    };
    ui.add_space(2.0);
    theme::heading(ui, "Clearance against time");

    let (now, span) = (flight.clock(), flight.span());
    let point = |time: f64| {
        outlook
            .clearances(flight, index, [time])
            .pop()
            .filter(|_| time <= span)
    };
    let evenly = (0..=SAMPLES).map(|sample| span * f64::from(sample) / f64::from(SAMPLES));
    // The curve has a corner at each bounce.
    let mut times: Vec<_> = evenly
        .chain(flight.course().bounces().filter(|&time| time < span))
        .collect();
    times.sort_by(f64::total_cmp);
    let curve = outlook.clearances(flight, index, times);
    let lowest = curve.iter().map(|point| point[1]).fold(0.0, f64::min);
    // Without some headroom, a ship at rest on a moon would have its rounding error fill the plot.
    let headroom = 0.1 * (f64::from(flight.now().ship.radius) + f64::from(moon.radius));
    let highest = curve.iter().map(|point| point[1]).fold(headroom, f64::max);
    let height = if highest > lowest {
        highest - lowest
    } else {
        1.0
    };
    let (bottom, top) = (lowest - 0.4 * height, highest + 0.12 * height);
    let [impact, closest] = outlook.pass(flight).map(|time| point(time?));
    let horizon = now + f64::from(flight.now().horizon);

    let plot = plot::against_time("gap", |time| format!("{} s", short(time, 2)));
    let shown = plot.show_crosshair(false).show(ui, |plot| {
        plot.set_plot_bounds(PlotBounds::from_min_max(
            [-0.03 * span, bottom],
            [span, top],
        ));
        // Labels extend away from the nearer side of the plot, so that they are never cut off.
        let words = |plot: &mut PlotUi, [time, gap]: [f64; 2], text: String, colour, up: bool| {
            let across = match time / span {
                ..0.2 => egui::Align::Min,
                0.7.. => egui::Align::Max,
                _ if up && closest.is_none_or(|[closest, _]| time < closest) => egui::Align::Min,
                _ => egui::Align::Center,
            };
            let (lift, along) = if up {
                (0.14, egui::Align::Max)
            } else {
                (-0.09, egui::Align::Min)
            };
            label(
                plot,
                [time, gap + lift * height],
                &text,
                colour,
                Align2([across, along]),
            );
        };

        plot.hline(HLine::new("touching", 0.0).color(theme::MUTED));
        if horizon < span {
            let line = VLine::new("horizon", horizon).color(theme::MUTED);
            plot.vline(line.style(LineStyle::dashed_dense()));
            words(
                plot,
                [horizon, top + 0.09 * height],
                "horizon".into(),
                theme::MUTED,
                false,
            );
        }
        plot.line(
            Line::new("clearance", curve)
                .color(theme::ACCENT)
                .width(2.0_f32),
        );
        plot.vline(VLine::new("now", now).color(theme::TEXT));
        if let Some(now) = point(now) {
            mark(plot, now, MarkerShape::Circle, theme::TEXT);
        }
        if let Some(closest) = closest {
            mark(plot, closest, MarkerShape::Circle, theme::CAUTION);
            let text = format!("closest at {}", seconds(closest[0], 1));
            words(plot, closest, text, theme::CAUTION, false);
        }
        if let Some(impact) = impact {
            mark(plot, impact, MarkerShape::Diamond, theme::DANGER);
            // Above the mark, the label would hide the first hop.
            let crashes = flight.now().bounciness.is_none();
            let text = format!(
                "{} at {}",
                if crashes { "impact" } else { "bounce" },
                seconds(impact[0], 1)
            );
            words(plot, impact, text, theme::DANGER, crashes);
        }
    });

    let pointer = shown.response.interact_pointer_pos();
    if let Some(pointer) = pointer {
        let time = shown.transform.value_from_position(pointer).x;
        scrub_to_tick(flight, time.min(span));
    }
    shown
        .response
        .on_hover_cursor(egui::CursorIcon::ResizeHorizontal);
}

fn mark(plot: &mut PlotUi, point: [f64; 2], shape: MarkerShape, colour: Color32) {
    let mark = Points::new("", vec![point]).shape(shape);
    plot.points(mark.radius(5.0_f32).color(colour));
}

fn label(plot: &mut PlotUi, point: [f64; 2], text: &str, colour: Color32, anchor: Align2) {
    let words = RichText::new(text)
        .size(12.5)
        .color(colour)
        .background_color(theme::SHADE);
    plot.text(Text::new(text, PlotPoint::from(point), words).anchor(anchor));
}
