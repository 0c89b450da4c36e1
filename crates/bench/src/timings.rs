//! Statistics of a run of ticks.

/// The ticks that are left out of the means. The first searches from scratch, and the second builds the caches that later ticks
/// use.
pub const OPENING_TICKS: usize = 2;

/// The times of one or more ticks, in milliseconds and in ascending order.
pub struct Timings(Vec<f64>);

impl FromIterator<f64> for Timings {
    fn from_iter<I: IntoIterator<Item = f64>>(ticks: I) -> Self {
        let mut ticks: Vec<_> = ticks.into_iter().collect();
        ticks.sort_by(f64::total_cmp);
        Self(ticks)
    }
}

impl Timings {
    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    pub fn percentile(&self, percent: usize) -> f64 {
        self.0[(self.0.len() * percent).div_ceil(100) - 1]
    }
}
