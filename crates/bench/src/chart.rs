//! The rows as an SVG bar chart. Each scene has its own scale, on which the fastest peer fills the width.

use crate::row::{Row, rounded};

const BARS_LEFT: f64 = 210.0;
const BARS_WIDTH: f64 = 430.0;
/// A full bar has room after it for a time and a ratio.
const WIDTH: f64 = BARS_LEFT + BARS_WIDTH + 150.0;
const ROW_HEIGHT: usize = 38;
const TOP: usize = 44;

pub fn svg(rows: &[Row]) -> String {
    let rows: Vec<_> = rows
        .iter()
        .filter_map(|row| Some((row, row.fastest_peer()?)))
        .collect();
    let height = TOP + ROW_HEIGHT * rows.len() + 6;
    let bars: String = rows
        .iter()
        .zip((TOP..).step_by(ROW_HEIGHT))
        .map(|(&(row, peer), y)| bars(row, peer, y))
        .collect();
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="12">
<rect width="{WIDTH}" height="{height}" fill="#fff"/>
<text x="12" y="24" font-size="15" font-weight="bold">One tick on one core</text>
<text x="{BARS_LEFT}" y="24" fill="#1565c0" font-size="14">collision_predict (upper bar)</text>
<text x="430" y="24" fill="#666" font-size="14">the fastest peer (lower bar)</text>
{bars}</svg>
"##
    )
}

fn bars(row: &Row, peer: f64, y: usize) -> String {
    let plugin = row.plugin();
    let bar = |y: usize, time: f64, colour: &str, note: &str| {
        let width = BARS_WIDTH * time / plugin.max(peer);
        format!(
            r#"<rect x="{BARS_LEFT}" y="{y}" width="{width:.1}" height="13" fill="{colour}"/><text x="{:.1}" y="{}">{} ms{note}</text>"#,
            BARS_LEFT + width + 6.0,
            y + 11,
            rounded(time),
        )
    };
    format!(
        "<text x=\"12\" y=\"{}\">{} ({})</text>{}{}\n",
        y + 18,
        row.recipe.name(),
        row.recipe.bodies,
        bar(
            y,
            plugin,
            "#1565c0",
            &format!(", ratio {}", rounded(peer / plugin))
        ),
        bar(y + 15, peer, "#bbb", ""),
    )
}
