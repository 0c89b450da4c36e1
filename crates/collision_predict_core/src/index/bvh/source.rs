//! Where a build gets its proxies from.

/// The proxies to build a tree of: `slot` turns each index below `len` into a slot, and `proxy` reads it.
pub(in crate::index) struct Source<S: Fn(usize) -> u32, P> {
    pub len: usize,
    pub slot: S,
    pub proxy: P,
}

/// The source with every slot below `len`.
pub(in crate::index) fn all_slots<P>(len: usize, proxy: P) -> Source<impl Fn(usize) -> u32, P> {
    Source {
        len,
        slot: |index| index as u32,
        proxy,
    }
}
