//! Estimates the scales of a scene from a small sample, so that games have nothing to tune.

/// The largest sample: enough for a stable median, and small enough to cost under a microsecond. It is odd, so that one value is
/// in the middle.
pub(crate) const SAMPLES: usize = 63;

/// The step that picks at most [`SAMPLES`] of `len` items. It is odd, so that it samples both kinds of body in a game that spawns
/// two kinds alternately.
pub(crate) fn stride(len: usize) -> usize {
    len.div_ceil(SAMPLES).max(1) | 1
}

/// The median of the first [`SAMPLES`] values, or zero if there are none.
pub(crate) fn median(values: impl Iterator<Item = f32>) -> f32 {
    let mut buffer = [0.0; SAMPLES];
    let count = buffer
        .iter_mut()
        .zip(values)
        .map(|(slot, value)| *slot = value)
        .count();
    *buffer[..count.max(1)]
        .select_nth_unstable_by(count / 2, f32::total_cmp)
        .1
}
