//! The smaller and the larger of two numbers in one instruction each, where `min` and `max` take several to pass over NaN.

/// `other` if either is NaN.
#[inline(always)]
pub(crate) fn smaller<T: PartialOrd>(one: T, other: T) -> T {
    if one < other { one } else { other }
}

/// `other` if either is NaN.
#[inline(always)]
pub(crate) fn larger<T: PartialOrd>(one: T, other: T) -> T {
    if one > other { one } else { other }
}
