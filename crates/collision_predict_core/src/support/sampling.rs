//! Reading the scales of a scene from a few of its values, so that there is nothing to tune.

/// Enough for a steady median, and few enough to cost under a microsecond. Odd, so that it has a middle.
pub(crate) const SAMPLES: usize = 63;

/// The step that takes at most [`SAMPLES`] of `len` items. It is odd, so that it does not fall in
/// with a game that spawns two kinds in turn.
pub(crate) fn stride(len: usize) -> usize {
    len.div_ceil(SAMPLES).max(1) | 1
}

/// The middle one of up to [`SAMPLES`] values, or zero if there are none.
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
