//! Buffers that are reused from tick to tick.

/// Resizes a buffer with little to spare, where doubling would waste much of the memory.
pub(crate) fn resize<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    if len > buffer.capacity() {
        buffer.reserve_exact(len + len / 16 - buffer.len());
    }
    buffer.resize(len, T::default());
}

/// Tells when buffers that grew in a burst have become far larger than is needed.
#[derive(Default)]
pub(crate) struct HighWater(usize);

impl HighWater {
    /// Below this many items, buffers take too little to be worth making again.
    const NEGLIGIBLE: usize = 4096;

    /// Takes note of how many items are in use. Returns whether the buffers should be given back.
    pub fn has_ebbed(&mut self, used: usize) -> bool {
        let has_ebbed = self.0 > Self::NEGLIGIBLE + 4 * used;
        self.0 = if has_ebbed { used } else { self.0.max(used) };
        has_ebbed
    }
}
