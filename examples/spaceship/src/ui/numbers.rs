//! Formats numbers for people to read, in the same notation as the inspector.

use collision_predict_egui::format_number;

/// A number to a fixed count of decimals.
pub fn fixed(value: impl Into<f64>, decimals: usize) -> String {
    format_number(value.into(), decimals..=decimals)
}

/// Like [`fixed`], without trailing zeros.
pub fn short(value: impl Into<f64>, decimals: usize) -> String {
    format_number(value.into(), 0..=decimals)
}

/// A point or a vector, as in `(1.5, -2)`.
pub fn pair(vector: impl Into<bevy::math::DVec2>, decimals: usize) -> String {
    let [x, y] = vector.into().to_array().map(|part| short(part, decimals));
    format!("({x}, {y})")
}

/// A time with its unit, to a fixed count of decimals. If those are few, a time of over an hour is given in larger units.
pub fn seconds(time: impl Into<f64>, decimals: usize) -> String {
    match time.into() {
        time if time.is_infinite() => "over 3e38 s".to_owned(),
        // `fixed` shows a tiny value with an exponent, which suits a gap, but a tiny time may round to
        // zero. Adding 0.0 turns -0.0 into 0.0.
        time if time < 1.0 => format!("{:.decimals$} s", time + 0.0),
        time @ 3600.0..1e8 if decimals < 2 => match (time / 60.0).round() as u32 {
            minutes @ ..1440 => format!("{} h {} min", minutes / 60, minutes % 60),
            minutes => format!("{} d {} h", minutes / 1440, minutes / 60 % 24),
        },
        time => format!("{} s", fixed(time, decimals)),
    }
}

/// The smallest number of the form 1, 2 or 5 times a power of ten that is at least `least`.
pub fn round_step(least: f64) -> f64 {
    let unit = 10_f64.powf(least.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|multiple| multiple * unit);
    steps.find(|step| *step >= least).unwrap_or(10.0 * unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_and_large_numbers_stay_readable() {
        assert_eq!(fixed(41.0, 1), "41.0");
        assert_eq!(fixed(-0.0, 1), "0.0");
        assert_eq!(fixed(0.002, 1), "2.0e-3");
        assert_eq!(short(1e30, 2), "1e30");
        assert_eq!(short(100.0, 2), "100");
        assert_eq!(short(100.0, 0), "100");
        assert_eq!(short(-2.5, 2), "-2.5");
        assert_eq!(seconds(2.0, 3), "2.000 s");
        assert_eq!(
            [seconds(3725.0, 1), seconds(2e5, 1), seconds(2e5, 3)],
            ["1 h 2 min", "2 d 7 h", "200000.000 s"]
        );
    }
}
