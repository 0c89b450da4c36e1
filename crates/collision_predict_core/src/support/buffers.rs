//! Buffers that are reused from tick to tick.

use prefetch_index::prefetch_index;

/// Resizes a buffer with little to spare, where doubling would waste much of the memory.
pub(crate) fn resize<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    if len > buffer.capacity() {
        buffer.reserve_exact(len + len / 16 - buffer.len());
    }
    buffer.resize(len, T::default());
}

/// Tells when buffers that grew in a burst have become far larger than is needed.
#[derive(Default)]
pub struct HighWater(usize);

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

/// Starts to fetch an item, so that the processor need not wait for it later. Any index will do.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    const CACHE_LINE: usize = 64;
    // Counted from a slice of bytes, an index can name any part of the item.
    let (bytes, size): (&[u8], _) = (&[], size_of::<T>());
    let start = (items.as_ptr().wrapping_add(index).addr()).wrapping_sub(bytes.as_ptr().addr());
    for line in 0..size.div_ceil(CACHE_LINE) {
        prefetch_index(bytes, start.wrapping_add(line * CACHE_LINE));
    }
    // A small one seldom reaches into another line.
    if size > CACHE_LINE / 4 {
        prefetch_index(bytes, start.wrapping_add(size - 1));
    }
}

/// The same for a pass through all the items in turn, if none is larger than a cache line.
#[inline(always)]
pub fn prefetch_line<T>(items: &[T], index: usize) {
    prefetch_index(items, index);
}
