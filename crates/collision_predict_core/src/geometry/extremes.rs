//! Minimum and maximum in one instruction each. The standard `min` and `max` take several, because they must ignore a NaN.

/// The smaller of two numbers, or `other` if either is NaN.
#[inline(always)]
pub(crate) fn smaller<T: PartialOrd>(one: T, other: T) -> T {
    if one < other { one } else { other }
}

/// The larger of two numbers, or `other` if either is NaN.
#[inline(always)]
pub(crate) fn larger<T: PartialOrd>(one: T, other: T) -> T {
    if one > other { one } else { other }
}
