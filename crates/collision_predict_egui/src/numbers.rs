//! Numbers as people read and type them.

/// A number to at most two decimals. One that is not zero never reads as zero.
pub(crate) fn short(value: f32) -> String {
    if value != 0.0 && !(0.01..1e9).contains(&value.abs()) {
        return format!("{value:.1e}").replace(".0e", "e");
    }
    // Adding zero turns -0 into 0.
    let text = format!("{:.2}", value + 0.0);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// Reads a finite number as the fields do, with a decimal point or a decimal comma.
///
/// # Errors
///
/// What is wrong with the text, worded to follow the name of the field.
pub fn parse_number(text: &str) -> Result<f32, &'static str> {
    let plain: String = text
        .chars()
        .filter(|character| !character.is_whitespace())
        .map(|character| match character {
            ',' => '.',
            '−' => '-',
            other => other,
        })
        .collect();
    match plain.parse::<f32>() {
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
        let values = [-0.0, 100.0, -2.5, 0.002, 1e30, f32::INFINITY];
        assert_eq!(
            values.map(short),
            ["0", "100", "-2.5", "2e-3", "1e30", "inf"]
        );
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
