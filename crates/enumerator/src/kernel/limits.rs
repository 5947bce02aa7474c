//! How large a region's values can be and still matter, and the sizes of its bitmaps. Tuning changes no result.

use super::bits::{MARGIN, window_bytes};
use super::buffer::Span;
use super::rows::SHORT;
use super::sub_hands::SubHands;
use super::value::{LINE, Value};
use crate::enumerate::Region;
use crate::rules::{MAX_HAND, Numbers, Rules, Tile, Use};

/// A stored row's bitmap has this many bits for each value that the row is expected to hold. More would remove
/// repeats without sorting and turn more steps into shifts, but would shift mostly zeros.
const STORED_BITS_PER_VALUE: f64 = 20.0;

/// The same for a passing row, when the targets need no more. A bit costs more to set than a list entry does to
/// append, but is then nearly free to divide.
const PASSING_BITS_PER_VALUE: f64 = 4.0;

/// A sketch is tried when a hand is expected to have this many values for each number up to the greatest target.
const SKETCH_SURPLUS: f64 = 30.0;

/// The most tiles in a sub-hand whose row is always exact, since a sketch of it would save little.
pub const ALWAYS_EXACT: usize = 4;

/// What the rules and the tiles of one region imply.
pub struct Limits {
    /// The tiles in a hand.
    pub hand_size: usize,
    /// The most tiles in a sub-hand whose row is stored.
    pub stored: usize,
    /// Whether any subset of the tiles will do.
    pub any: bool,
    /// Whether zero is a value.
    pub whole: bool,
    /// The least positive target; it is above `high` if none can be reached.
    pub low: i64,
    /// The greatest target that a hand could reach.
    pub high: i64,
    /// The value of the first bit of a hand's window.
    pub window_start: i64,
    /// The length of a hand's window.
    pub window_bytes: usize,
    /// By size: no value above this can lead to a target.
    pub caps: [i64; MAX_HAND + 1],
    /// By size: about how many values a sub-hand has.
    expected: [f64; MAX_HAND + 1],
}

/// A bound on the values of these tiles: their product, with 0 and 1 counted as 2.
#[inline(always)]
pub fn weight(tiles: impl Iterator<Item = Tile>) -> i64 {
    tiles.fold(1, |product, tile| product.saturating_mul(tile.max(2)))
}

impl Limits {
    /// Works out the limits.
    pub fn new(rules: &Rules, region: &Region) -> Self {
        let (hand_size, stacks) = (rules.hand_size(), rules.pool().stacks());
        let largest = region.largest_hand(stacks);
        let heaviest = |size: usize| weight(largest.iter().rev().take(size).copied());
        let high = rules.targets().high().clamp(0, heaviest(hand_size));
        let low = rules.targets().low().clamp(1, high + 1);
        // A window that starts at zero is simpler to spread into.
        let bytes = window_bytes((high + 1 - (low & !7)).max(1));
        let window_start = if high < 8 * bytes as i64 { 0 } else { low & !7 };
        let mut limits = Self {
            hand_size,
            stored: if hand_size <= SHORT + 1 { (hand_size - 1).max(1) } else { hand_size - 2 },
            any: rules.arithmetic().usage == Use::Any,
            whole: rules.arithmetic().numbers != Numbers::Natural,
            low,
            high,
            window_start,
            window_bytes: bytes,
            caps: [0; MAX_HAND + 1],
            expected: [1.0; MAX_HAND + 1],
        };
        // Two measured laws. Unrelated tiles have about 11 times the values with each one added, less the orders of
        // equal tiles. Small tiles crowd their values together: 1 to n have about their weight to the power 0.86.
        let (mut crowded, mut orders) = (0.0, 1.0);
        for group in region.groups() {
            let tiles = group.of(stacks);
            let mean =
                tiles.iter().map(|stack| (stack.tile.max(2) as f64).powf(0.86)).sum::<f64>() / tiles.len() as f64;
            crowded += mean.ln() * group.count as f64 / hand_size as f64;
        }
        let is_one_hand = region.hand_count(stacks) == 1;
        for equal in largest.chunk_by(|a, b| a == b).filter(|_| is_one_hand) {
            orders *= (1..=equal.len()).product::<usize>() as f64;
        }
        for size in 1..=hand_size {
            limits.caps[size] = heaviest(size).min(heaviest(hand_size - size).saturating_mul(high.max(2)));
            let share = size as f64 / hand_size as f64;
            let unrelated = 200.0 * 11f64.powi(size as i32 - 4) / orders.powf(0.8 * share * share);
            let expected = 1.0 / (1.0 / unrelated + (-crowded * size as f64).exp());
            limits.expected[size] = expected.max(limits.expected[size - 1]);
        }
        limits
    }

    /// The targets that a hand's window is for, if `low` is not above `high`.
    pub fn span(&self) -> Span {
        Span { low: self.low, high: self.high }
    }

    /// Whether every value that matters fits in `V`.
    pub fn fit<V: Value>(&self) -> bool {
        self.caps.iter().all(|&cap| cap <= V::LIMIT)
    }

    /// Whether rows one tile short are pushed into windows rather than stored.
    pub fn pushes(&self) -> bool {
        self.stored + 2 == self.hand_size
    }

    /// Whether most hands are likely to reach every target by small values alone.
    pub fn sketches(&self) -> bool {
        let crowded = self.high as f64 * SKETCH_SURPLUS <= self.expected[self.hand_size];
        self.hand_size > ALWAYS_EXACT + 1 && self.low <= self.high && crowded
    }

    /// Whether enough hands are likely to reach every target that it pays to look before each push.
    pub fn saturates(&self) -> bool {
        (self.high - self.low + 1) as f64 * SKETCH_SURPLUS <= self.expected[self.hand_size]
    }

    /// Where a sketched row's bitmap ends. Room to come down to a target pays where the exact rows are dearest.
    pub fn sketch_end(&self) -> i64 {
        8 * window_bytes(self.high + 1 + if self.hand_size > 7 { self.high / 2 } else { 0 }) as i64
    }

    /// Where a stored row's bitmap ends. It grows with the size, at least as far as the targets go.
    pub fn bits_end(&self, size: usize) -> i64 {
        8 * window_bytes(((self.expected[size] * STORED_BITS_PER_VALUE) as i64).min(self.caps[size] + 1)) as i64
    }

    /// Where the bitmap of a passing row ends, if its values are to be joined to the tiles from `least` to `tile`.
    pub fn passing_end(&self, least: Tile, tile: Tile) -> i64 {
        let size = self.hand_size - 1;
        let plenty = (self.expected[size] * PASSING_BITS_PER_VALUE) as i64;
        // A longer bitmap is for division, so it is no use if it stops short of the dividends.
        let plenty = if self.low.saturating_mul(least) < plenty / 4 {
            plenty.min(self.high.saturating_mul(tile) + 1)
        } else {
            0
        };
        (8 * window_bytes(plenty.max(self.high + tile + 1)) as i64).min(self.bits_end(size))
    }

    fn value_bytes(&self) -> f64 {
        if self.fit::<u32>() { 4.0 } else { 8.0 }
    }

    /// The memory of the rows, given how many there are of each size.
    pub fn rows_memory(&self, counts: &[u64]) -> u64 {
        let row = |size: usize| {
            let values = self.expected[size].min(self.caps[size] as f64);
            let lists = f64::from(u8::from(size > SHORT) + 2 * u8::from(size <= SHORT.max(self.hand_size / 2)));
            let bits = if size > SHORT { self.bits_end(size) as usize / 8 + MARGIN } else { 0 };
            (lists * 1.1 * values + 2.0 * LINE as f64) * self.value_bytes() + bits as f64 + 32.0
        };
        (1..=self.stored).map(|size| counts[size] as f64 * row(size)).sum::<f64>() as u64
    }

    /// The memory that each thread works in, for the largest rows.
    pub fn scratch_memory(&self) -> u64 {
        let size = self.hand_size - 1;
        let values = self.expected[size].min(self.caps[size] as f64);
        (3.0 * values * self.value_bytes()) as u64 + self.bits_end(size) as u64 / 4
    }

    /// The memory that does not depend on the values, given how many sub-hands there are of each size.
    pub fn fixed_memory(&self, counts: &[u64], threads: usize) -> u64 {
        let hands = counts[self.hand_size];
        let windows = (if self.pushes() { hands } else { 0 }) + 2 * hands.min(threads as u64);
        let sketched = if self.sketches() { &counts[ALWAYS_EXACT + 1..self.hand_size] } else { &[] };
        let sketch_bytes = self.sketch_end() as f64 / 8.0 + (MARGIN + 32) as f64;
        let total = |counts: &[u64]| counts.iter().map(|&count| count as f64).sum::<f64>();
        (total(counts) * SubHands::BYTES_EACH as f64
            + total(sketched) * sketch_bytes
            + windows as f64 * self.window_bytes as f64) as u64
    }
}
