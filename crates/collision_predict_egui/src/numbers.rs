//! Formats numbers for display, and parses the numbers that users type.

use core::ops::RangeInclusive;

/// A number below `SMALL` that would round to zero is written with an exponent, and so is any number from `LARGE` up.
const SMALL: f64 = 0.005;
const LARGE: f64 = 1e9;

/// Formats a number. `decimals` gives the fewest and the most decimal places: the number is rounded to the most, and trailing
/// zeros are then dropped down to the fewest.
///
/// A number that is not zero is never shown as zero, so that a narrow miss does not look like a touch.
///
/// ```
/// # use collision_predict_egui::format_number;
/// assert_eq!(format_number(2.5, 0..=2), "2.5");
/// assert_eq!(format_number(2.5, 2..=2), "2.50");
/// assert_eq!(format_number(0.01, 0..=1), "0.01");
/// assert_eq!(format_number(0.002, 0..=1), "2e-3");
/// ```
pub fn format_number(value: f64, decimals: RangeInclusive<usize>) -> String {
    // Adding zero turns -0 into 0.
    let (value, (least, most)) = (value + 0.0, decimals.into_inner());
    let rounds_to_zero = value != 0.0 && value.abs() <= 0.5 * 0.1_f64.powi(most as i32);
    if rounds_to_zero && value.abs() >= SMALL {
        return format_number(value, 0..=3);
    }
    let text = if value.abs() >= LARGE || rounds_to_zero {
        format!("{value:.most$e}")
    } else {
        format!("{value:.most$}")
    };
    let (digits, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    let zeros = digits.len() - digits.trim_end_matches('0').len();
    let kept = &digits[..digits.len() - zeros.min(most.saturating_sub(least))];
    format!("{}{exponent}", kept.trim_end_matches('.'))
}

/// Formats a whole number with spaces between its thousands. Commas are not used, because the fields read them as decimal marks.
pub fn format_count(count: u64) -> String {
    let mut digits = count.to_string();
    for end in (1..digits.len().saturating_sub(2)).rev().step_by(3) {
        digits.insert(end, ' ');
    }
    digits
}

/// Prepares typed text for `str::parse`: removes whitespace, and replaces decimal commas and Unicode minus signs.
pub(crate) fn plain(text: &str) -> String {
    text.chars()
        .filter(|character| !character.is_whitespace())
        .map(|character| match character {
            ',' => '.',
            '−' => '-',
            other => other,
        })
        .collect()
}

/// Reads a finite number as the fields do, with a decimal point or a decimal comma.
///
/// # Errors
///
/// Returns what is wrong with the text, worded to follow the name of the field, as in "must be a number".
pub fn parse_number(text: &str) -> Result<f32, &'static str> {
    match plain(text).parse::<f32>() {
        Ok(value) if value.is_finite() => Ok(value),
        Ok(value) if value.is_infinite() => Err("must be within ±3.4e38"),
        _ => Err("must be a number, such as 1.5 or 1,5"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_and_large_numbers_stay_readable() {
        let values = [-0.0, 100.0, -2.5, 0.002, 1e30, f64::INFINITY];
        assert_eq!(
            values.map(|value| format_number(value, 0..=2)),
            ["0", "100", "-2.5", "2e-3", "1e30", "inf"]
        );
    }

    #[test]
    fn thousands_are_set_apart() {
        let texts = [0, 999, 1000, 100_000, 1_234_567].map(format_count);
        assert_eq!(texts, ["0", "999", "1 000", "100 000", "1 234 567"]);
    }

    #[test]
    fn typed_numbers_take_a_comma_or_a_point() {
        for text in ["-1.5", "-1,5", " −1,5 ", "-15e-1"] {
            assert_eq!(parse_number(text), Ok(-1.5), "{text}");
        }
        for text in ["", "nan", "inf", "1e39", "1,000.5", "fast"] {
            assert!(parse_number(text).is_err(), "{text}");
        }
    }
}
