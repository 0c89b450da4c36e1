//! Numbers as people read and type them.

/// Past this size, digits stop being readable and an exponent takes over.
const LARGE: f64 = 1e9;

/// A number to a fixed count of decimals. One that is not zero never reads as zero, because a
/// miss by 0.0 would be a lie.
pub fn fixed(value: impl Into<f64>, decimals: usize) -> String {
    // Adding zero turns -0 into 0.
    let value = value.into() + 0.0;
    let smallest = 0.1_f64.powi(decimals as i32) * 0.5;
    if value.abs() >= LARGE || (value != 0.0 && value.abs() <= smallest) {
        format!("{value:.decimals$e}")
    } else {
        format!("{value:.decimals$}")
    }
}

/// Like [`fixed`], without trailing zeros.
pub fn short(value: impl Into<f64>, decimals: usize) -> String {
    let text = fixed(value, decimals);
    let (digits, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    if digits.contains('.') {
        let digits = digits.trim_end_matches('0').trim_end_matches('.');
        format!("{digits}{exponent}")
    } else {
        text
    }
}

/// A time with its unit, to a fixed count of decimals.
pub fn seconds(time: impl Into<f64>, decimals: usize) -> String {
    match time.into() + 0.0 {
        time if time.is_infinite() => "over 3e38 s".to_owned(),
        time if time >= LARGE => format!("{time:.decimals$e} s"),
        time => format!("{time:.decimals$} s"),
    }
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
        assert_eq!(short(-2.5, 2), "-2.5");
        assert_eq!(seconds(2.0, 3), "2.000 s");
    }
}
