//! Buffers that are reused from tick to tick.

/// Resizes a buffer with little to spare, where doubling would waste much of the memory.
pub(crate) fn resize<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    if len > buffer.capacity() {
        buffer.reserve_exact(len + len / 16 - buffer.len());
    }
    buffer.resize(len, T::default());
}
