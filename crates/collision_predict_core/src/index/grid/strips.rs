//! How space is cut into strips, and which stretches of the line a proxy's box covers.

use crate::geometry::PredictionVector;
use crate::index::proxy::Proxy;

/// The rounding error in one coordinate of a box is below this share of the numbers that went into it.
const ROUNDING: f32 = 4.0 * f32::EPSILON;
/// Adding this to a number leaves the nearest integer in the low bits of the sum, which is faster than a saturating cast.
const LAST_BIT_IS_ONE: f32 = (3 << 22) as f32;
/// Rounding with [`LAST_BIT_IS_ONE`] works for any coordinate within this many steps of the origin.
const FURTHEST_STEP: f32 = (1 << 21) as f32;

/// How many steps make up the width of a strip, in 2D and in 3D. At the best width, a usual box is then four to six steps long.
const STEPS_PER_WIDTH: [f32; 2] = [32.0, 12.0];
/// The most strips that a box may span on one axis. The strips of two overlapping boxes are then too near to share a hash.
const MOST_STRIPS_ALONG: u32 = 256;
/// A box in more strips than this is cheaper to test against every proxy.
const MOST_STRIPS: u32 = 1024;
/// What the next strip along y, and along z, adds to the hash: 2³² over the golden ratio, and over the plastic ratio, without the
/// bits that hold flags. The multiples of those numbers spread neighbouring strips evenly round the line.
const STRIDES: [u32; 2] = [0x9e37_79b0, 0xc13f_a9b0];
/// The base 2 logarithms of the fewest and the most steps in a bin. Sorting the fewest takes a quarter of the first-level cache.
const BIN_BITS: [u32; 2] = [10, u16::BITS];
/// The base 2 logarithm of the most bins. Each is a separate stream of writes, and the first-level cache has room for this many.
const MOST_BINS_BITS: u32 = 8;

/// The boxes of this many proxies are worked out at a time.
pub(super) const BATCH: usize = 64;
/// These stand in for the bin of a box that has several entries, and for that of one that has none.
const SEVERAL: u32 = u32::MAX - 1;
const OUTSIDER: u32 = u32::MAX;

/// One proxy in one strip, as far as that lies in one bin.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    /// The high 28 bits are the hash of the strip. Bit 3 says whether the proxy is passive. Bit 0 says whether the proxy's box began
    /// in an earlier bin, and bits 1 and 2 whether it began in an earlier strip along y and along z.
    bits: u32,
    pub slot: u32,
    /// The first and the last of the bin's steps that the box covers.
    pub steps: [u16; 2],
}

impl Entry {
    /// The number of low bits that hold flags.
    const FLAGS: u32 = 4;
    const IS_PASSIVE: u32 = 0b1000;
    const BEGAN_EARLIER: u32 = 0b111;

    #[inline(always)]
    pub fn is_passive(self) -> bool {
        self.bits & Self::IS_PASSIVE != 0
    }

    /// Whether the two entries are in the same strip, and should report their pair. Two boxes may share many strips and bins, and
    /// only the first of those reports the pair.
    #[inline(always)]
    pub fn owns_pair_with(self, other: Self) -> bool {
        ((self.bits ^ other.bits) >> Self::FLAGS) | (self.bits & other.bits & Self::BEGAN_EARLIER)
            == 0
    }
}

/// The size of the line, and of the equal bins that it is cut into. Both are base 2 logarithms of a number of steps.
#[derive(Clone, Copy, Default)]
pub(super) struct Line {
    bits: u32,
    bin_bits: u32,
}

impl Line {
    /// A line with about one step for each entry that this many `proxies` will have.
    pub fn new<V: PredictionVector>(proxies: usize) -> Self {
        let wanted = (proxies * (V::AXES - 1)).next_power_of_two().ilog2();
        let bits = wanted.clamp(BIN_BITS[0], BIN_BITS[1] + MOST_BINS_BITS);
        Self {
            bits,
            bin_bits: BIN_BITS[0].max(bits - MOST_BINS_BITS),
        }
    }

    pub fn bins(self) -> usize {
        1 << (self.bits - self.bin_bits)
    }

    pub fn steps_per_bin(self) -> usize {
        1 << self.bin_bits
    }

    /// The bin that holds a `step` of the strip with this `hash`, and the step within that bin.
    #[inline(always)]
    fn locate(self, hash: u32, step: u32) -> (u32, u32) {
        let place = step.wrapping_add(hash >> (u32::BITS - self.bits)) & ((1 << self.bits) - 1);
        (place >> self.bin_bits, place & ((1 << self.bin_bits) - 1))
    }

    /// A box may cover at most a quarter of the line, so that two boxes cannot overlap at both ends.
    #[inline(always)]
    fn longest_box(self) -> u32 {
        1 << self.bits >> 2
    }
}

/// The layout of the grid. It affects only speed, as long as the width and the span are finite and not negative.
#[derive(Clone, Copy, Default)]
pub(super) struct Strips<V> {
    /// The velocity of the grid itself. Moving along with the proxies keeps their boxes small.
    pub velocity: V,
    /// Each box encloses its proxy for this many seconds.
    pub span: f32,
    /// The strips per world unit: the reciprocal of a strip's width.
    pub per_unit: f32,
    pub line: Line,
}

/// What the boxes of a batch of proxies cover, with a row for each proxy. It is in columns so that the compiler can vectorise
/// [`Strips::cover`].
pub(super) struct Covers {
    /// The bin of the box's only entry, or [`SEVERAL`], or [`OUTSIDER`].
    bin: [u32; BATCH],
    /// The hash of the box's first strip.
    hash: [u32; BATCH],
    /// The box's first step along its strips.
    first: [u32; BATCH],
    /// How many more steps the box covers, and how many more strips along y and z.
    more: [[u32; BATCH]; 3],
    /// The [`Entry::steps`] of the box's only entry.
    steps: [[u16; 2]; BATCH],
}

impl<V: PredictionVector> Strips<V> {
    /// Works out the boxes of up to [`BATCH`] proxies.
    #[inline(always)]
    pub fn cover(&self, proxies: &[Proxy<V>]) -> Covers {
        let (mut positions, mut velocities) = ([[0.0; BATCH]; 3], [[0.0; BATCH]; 3]);
        let (mut radii, mut horizons) = ([0.0; BATCH], [0.0; BATCH]);
        for (row, proxy) in (0..BATCH).zip(proxies) {
            for axis in 0..V::AXES {
                (positions[axis][row], velocities[axis][row]) =
                    (proxy.ball.position[axis], proxy.ball.velocity[axis]);
            }
            (radii[row], horizons[row]) = (proxy.ball.radius, proxy.horizon);
        }

        let mut covers = Covers {
            bin: [0; BATCH],
            hash: [0; BATCH],
            first: [0; BATCH],
            more: [[0; BATCH]; 3],
            steps: [[0; 2]; BATCH],
        };
        let (line, steps_per_unit) = (self.line, self.per_unit * STEPS_PER_WIDTH[V::AXES - 2]);
        for row in 0..BATCH {
            let (mut travel, mut size) = ([0.0; 3], radii[row]);
            for axis in 0..V::AXES {
                travel[axis] = (velocities[axis][row] - self.velocity[axis]) * self.span;
                size += positions[axis][row].abs() + travel[axis].abs();
            }
            let half_width = radii[row] + size * ROUNDING + f32::MIN_POSITIVE;
            let (mut first, mut more) = ([0; 3], [0; 3]);
            for axis in 0..V::AXES {
                let scale = if axis == 0 {
                    steps_per_unit
                } else {
                    self.per_unit
                };
                let round = |at: f32| (at * scale + LAST_BIT_IS_ONE).to_bits();
                let [from, to] = [positions[axis][row], positions[axis][row] + travel[axis]];
                first[axis] = round(if from < to { from } else { to } - half_width);
                more[axis] =
                    round(if from > to { from } else { to } + half_width).wrapping_sub(first[axis]);
                covers.more[axis][row] = more[axis];
            }
            let fits = (size * steps_per_unit < FURTHEST_STEP)
                & (horizons[row] <= self.span)
                & (more[0] < line.longest_box())
                & (more[1] | more[2] < MOST_STRIPS_ALONG)
                & (more[1]
                    .wrapping_add(1)
                    .wrapping_mul(more[2].wrapping_add(1))
                    <= MOST_STRIPS);
            let hash = strip_hash([first[1], first[2]]);
            let (bin, step) = line.locate(hash, first[0]);
            let last = step.wrapping_add(more[0]);
            let has_one_entry = last >> line.bin_bits | more[1] | more[2] == 0;
            covers.bin[row] = if !fits {
                OUTSIDER
            } else if has_one_entry {
                bin
            } else {
                SEVERAL
            };
            (covers.hash[row], covers.first[row], covers.steps[row]) =
                (hash, first[0], [step as u16, last as u16]);
        }
        covers
    }
}

impl Covers {
    /// Whether the proxy in a `row` has a longer horizon than the span, or a box that is too large or too far from the origin.
    #[inline(always)]
    pub fn is_outsider(&self, row: usize) -> bool {
        self.bin[row] == OUTSIDER
    }

    /// The first entry of the proxy in a `row`, after the number of its bin. That number is no bin's, unless it is the proxy's only entry.
    #[inline(always)]
    pub fn first_entry(&self, row: usize, slot: u32, is_passive: bool) -> (usize, Entry) {
        let bits = self.hash[row] | (u32::from(is_passive) * Entry::IS_PASSIVE);
        (
            self.bin[row] as usize,
            Entry {
                bits,
                slot,
                steps: self.steps[row],
            },
        )
    }

    /// Gives `visit` each entry of a proxy that is no outsider, after the number of its bin. `first` is from [`first_entry`](Self::first_entry).
    #[inline(always)]
    pub fn each_entry<V: PredictionVector>(
        &self,
        row: usize,
        first: Entry,
        line: Line,
        mut visit: impl FnMut(usize, Entry),
    ) {
        let last_in_bin = line.steps_per_bin() as u32 - 1;
        for z in 0..if V::AXES == 3 {
            self.more[2][row] + 1
        } else {
            1
        } {
            for y in 0..self.more[1][row] + 1 {
                let mut bits = first.bits.wrapping_add(strip_hash([y, z]))
                    | u32::from(y > 0) << 1
                    | u32::from(z > 0) << 2;
                let (mut bin, mut step) = line.locate(bits, self.first[row]);
                let mut last = step + self.more[0][row];
                loop {
                    visit(
                        bin as usize,
                        Entry {
                            bits,
                            steps: [step as u16, last.min(last_in_bin) as u16],
                            ..first
                        },
                    );
                    let Some(beyond) = last.checked_sub(last_in_bin + 1) else {
                        break;
                    };
                    (bin, step, last, bits) =
                        ((bin + 1) & (line.bins() as u32 - 1), 0, beyond, bits | 1);
                }
            }
        }
    }
}

#[inline(always)]
fn strip_hash([y, z]: [u32; 2]) -> u32 {
    y.wrapping_mul(STRIDES[0])
        .wrapping_add(z.wrapping_mul(STRIDES[1]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_strips_of_two_overlapping_boxes_all_have_different_hashes() {
        let along = || 0..2 * MOST_STRIPS_ALONG;
        let mut hashes: Vec<_> = along()
            .flat_map(|y| along().map(move |z| strip_hash([y, z]) >> Entry::FLAGS))
            .collect();
        hashes.sort_unstable();
        assert!(hashes.windows(2).all(|pair| pair[0] != pair[1]));
    }
}
