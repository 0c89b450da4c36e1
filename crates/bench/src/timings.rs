//! Statistics of a run of ticks.

/// The first tick searches from nothing, and the second lays in what later ones reuse.
pub const OPENING_TICKS: usize = 2;

/// Milliseconds, in rising order. There is at least one.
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
