//! Helpers to size and to prefetch the buffers that are reused from tick to tick.

use prefetch_index::prefetch_index;

/// Resizes a buffer. If it must grow, it reserves only a sixteenth extra, because doubling would waste much memory.
pub(crate) fn resize<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    if len > buffer.capacity() {
        buffer.reserve_exact(len + len / 16 - buffer.len());
    }
    buffer.resize(len, T::default());
}

/// The most items that some buffers have held. It tells when buffers that grew in a burst are far larger than needed.
#[derive(Default)]
pub struct HighWater(usize);

impl HighWater {
    /// Buffers for fewer items than this take too little memory to be worth freeing.
    const NEGLIGIBLE: usize = 4096;

    /// Records how many items are in use. Returns whether that is so far below the peak that the buffers should be freed.
    pub fn has_ebbed(&mut self, used: usize) -> bool {
        let has_ebbed = self.0 > Self::NEGLIGIBLE + 4 * used;
        self.0 = if has_ebbed { used } else { self.0.max(used) };
        has_ebbed
    }
}

/// Starts to load every cache line of `items[index]`, so that the processor need not wait for it later. The index may be out of
/// bounds.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    const CACHE_LINE: usize = 64;
    // `prefetch_index` takes any index, so an offset from an empty slice of bytes can address any part of the item.
    let (bytes, size): (&[u8], _) = (&[], size_of::<T>());
    let start = (items.as_ptr().wrapping_add(index).addr()).wrapping_sub(bytes.as_ptr().addr());
    for line in 0..size.div_ceil(CACHE_LINE) {
        prefetch_index(bytes, start.wrapping_add(line * CACHE_LINE));
    }
    // An item that is not aligned may end in one more cache line. A small item seldom does.
    if size > CACHE_LINE / 4 {
        prefetch_index(bytes, start.wrapping_add(size - 1));
    }
}

/// Prefetches only the first cache line of an item. That is enough for a pass through all the items in order, if they are no
/// larger than a cache line.
#[inline(always)]
pub fn prefetch_line<T>(items: &[T], index: usize) {
    prefetch_index(items, index);
}
