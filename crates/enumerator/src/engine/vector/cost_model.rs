//! Fitted guesses at how many values a region's rows have, and the choices that rest on them. They change no result.

use super::bounds::Bounds;
use super::last_steps::LastSteps;
use super::rows::TINY;
use super::simd::buffer::Span;
use super::simd::bytes::block_bytes;
use crate::rules::{MAX_HAND, Region, Stack};

/// A stored row's bitmap has this many bits for each value that the row is expected to hold. More would remove
/// repeats without sorting and turn more steps into shifts, but would shift mostly zeros.
const STORED_BITS_PER_VALUE: f64 = 20.0;

/// The same for a transient row, when the targets need no more. A bit costs more to set than a list entry does to
/// append, but is then nearly free to divide.
const TRANSIENT_BITS_PER_VALUE: f64 = 4.0;

/// A hand is likely to reach every target of a range if it is expected to have this many values for each.
const VALUES_PER_TARGET: f64 = 30.0;

/// The share of the growth in values that is lost without each of the four operations.
const GROWTH_SHARES: [f64; 4] = [0.25, 0.25, 0.3, 0.1];

/// All the pushes into one hand take about this much of the work of computing one transient row.
const PUSH_WORK: f64 = 0.5;

/// Rows of up to this many tiles are always exact, since leaving values out of them would save little.
pub const ALWAYS_EXACT: usize = 4;

/// The most tiles on the smaller side of a split that the partial pass takes.
pub const PARTIAL_SPLIT: usize = 2;

/// From this many tiles on, exact rows cost so much that longer partial rows pay.
const LARGE_HAND: usize = 8;

/// How to work on one region.
#[derive(Clone)]
pub struct CostModel {
    bounds: Bounds,
    /// For each size of sub-hand: about how many values it has.
    expected: [f64; MAX_HAND + 1],
}

impl CostModel {
    /// Estimates each row's number of values from two measured laws. Unrelated tiles make about 11 times as many values
    /// with each tile added, and fewer if some tiles are equal. Small tiles make many of the same values: the tiles 1
    /// to n make about `(n!)^0.86` different ones.
    pub fn new(bounds: &Bounds, region: &Region, stacks: &[Stack]) -> Self {
        let hand_size = bounds.hand_size;
        let mut log_growth_if_crowded = 0.0;
        for group in region.groups() {
            let tiles = group.of(stacks);
            let total: f64 = tiles.iter().map(|stack| (stack.tile.max(2) as f64).powf(0.86)).sum();
            log_growth_if_crowded += (total / tiles.len() as f64).ln() * group.count as f64 / hand_size as f64;
        }
        let mut orders = 1.0;
        if region.hand_count(stacks) == 1 {
            for equal in region.largest_hand(stacks).chunk_by(|a, b| a == b) {
                orders *= (1..=equal.len()).product::<usize>() as f64;
            }
        }
        let LastSteps { adds, subtracts, multiplies, divides, .. } = bounds.steps;
        let growths = [adds, subtracts, multiplies, divides].into_iter().zip(GROWTH_SHARES);
        let lost: f64 = growths.filter(|(is_allowed, _)| !is_allowed).map(|(_, share)| share).sum();
        let mut expected = [1.0; MAX_HAND + 1];
        for size in 1..=hand_size {
            let share = size as f64 / hand_size as f64;
            let if_unrelated = 200.0 * 11f64.powi(size as i32 - 4) / orders.powf(0.8 * share * share)
                * (1.0 - lost).powi(size as i32 - 1);
            let if_crowded = (log_growth_if_crowded * size as f64).exp();
            expected[size] = f64::max(1.0 / (1.0 / if_unrelated + 1.0 / if_crowded), expected[size - 1]);
        }
        Self { bounds: bounds.clone(), expected }
    }

    /// About how many values that matter a sub-hand of `size` tiles has.
    pub fn values(&self, size: usize) -> f64 {
        self.expected[size].min(self.bounds.caps[size] as f64)
    }

    /// The work of phases 1 to 3, in values made, for so many sub-hands of each size.
    pub fn shared_work(&self, counts: &[u64]) -> f64 {
        let hand_size = self.bounds.hand_size;
        let rows: f64 = (1..hand_size).map(|size| counts[size] as f64 * self.values(size)).sum();
        let for_each_hand = if self.pushes() { PUSH_WORK * self.values(hand_size - 1) } else { 1.0 };
        rows + counts[hand_size] as f64 * for_each_hand
    }

    /// The most tiles in a sub-hand whose row is stored.
    pub fn stored_size(&self) -> usize {
        let hand_size = self.bounds.hand_size;
        if self.pushes() { hand_size - 2 } else { (hand_size - 1).max(1) }
    }

    /// Whether rows one tile short of a hand are transient. If not, they are tiny, and are stored.
    pub fn pushes(&self) -> bool {
        self.bounds.hand_size > TINY + 1
    }

    /// Whether most hands are likely to reach every target by small values alone.
    pub fn has_partial_pass(&self) -> bool {
        let Bounds { hand_size, high, .. } = self.bounds;
        let is_crowded = high as f64 * VALUES_PER_TARGET <= self.expected[hand_size];
        hand_size > ALWAYS_EXACT + 1 && self.bounds.has_targets() && is_crowded
    }

    /// Whether enough hands are likely to reach every target that it pays to look before each push.
    pub fn expects_full_windows(&self) -> bool {
        let Bounds { hand_size, low, high, .. } = self.bounds;
        (high - low + 1) as f64 * VALUES_PER_TARGET <= self.expected[hand_size]
    }

    /// Where a partial row's bitmap ends. From 8 tiles, it keeps values up to 1.5 times the top target, so that a
    /// subtraction can still reach that.
    pub fn partial_bits_end(&self) -> i64 {
        let Bounds { hand_size, high, .. } = self.bounds;
        whole_blocks(high + 1 + if hand_size >= LARGE_HAND { high / 2 } else { 0 })
    }

    /// Where an exact row's bitmap ends.
    pub fn exact_bits_end(&self, size: usize) -> i64 {
        whole_blocks(((self.expected[size] * STORED_BITS_PER_VALUE) as i64).min(self.bounds.caps[size] + 1))
    }

    /// Where a transient row's bitmap ends, if its values are to be joined to these tiles.
    pub fn transient_bits_end(&self, tiles: Span) -> i64 {
        let Bounds { hand_size, low, high, .. } = self.bounds;
        let affordable = (self.expected[hand_size - 1] * TRANSIENT_BITS_PER_VALUE) as i64;
        // Past the sums, a longer bitmap is only for division. So it is no use if it stops short of the dividends.
        let reaches_dividends = low.saturating_mul(tiles.low) < affordable / 4;
        let for_division =
            if reaches_dividends { affordable.min(high.saturating_mul(tiles.high).saturating_add(1)) } else { 0 };
        whole_blocks(for_division.max(high + tiles.high + 1)).min(self.exact_bits_end(hand_size - 1))
    }
}

/// Rounds a number of bits up to whole blocks.
fn whole_blocks(bits: i64) -> i64 {
    8 * block_bytes(bits) as i64
}
