//! Stable sorts that are quick to compile.
//!
//! Each use of a sort from the standard library compiles to about ten kilobytes of code. The sorts here share one instantiation,
//! which sorts indices. They run about half as fast, so the hottest loops do not use them.

use core::cmp::Ordering;

use smallvec::SmallVec;

/// A list of up to this many items is sorted without allocating. Most lists are that short.
const INLINE: usize = 32;

/// Sorts `items`, and keeps equal ones in their order.
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    if items.len() < 2 {
        return;
    }
    let mut order = sorted_indices(items.len(), &|a, b| compare(&items[a], &items[b]));
    // Each cycle of the permutation is followed once. An index that points at itself is done.
    for start in 0..items.len() {
        let mut place = start;
        loop {
            let source = core::mem::replace(&mut order[place], place as u32) as usize;
            if source == start || source == place {
                break;
            }
            items.swap(place, source);
            place = source;
        }
    }
}

/// Sorts `items` by a key, and keeps equal ones in their order.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

/// The indices below `count`, in sorted order. This is the one instantiation of the standard sort.
#[inline(never)]
fn sorted_indices(
    count: usize,
    compare: &dyn Fn(usize, usize) -> Ordering,
) -> SmallVec<[u32; INLINE]> {
    let mut order: SmallVec<_> = (0..count as u32).collect();
    order.sort_by(|&a: &u32, &b| compare(a as usize, b as usize));
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_the_order_of_the_standard_stable_sort() {
        let mut rng = fastrand::Rng::with_seed(1);
        for len in (0..80).chain([1000]) {
            let mut items: Vec<_> = (0..len).map(|place| (rng.u8(..9), place)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            sort_by_key(&mut items, |item| item.0);
            assert_eq!(items, expected);
        }
    }
}
