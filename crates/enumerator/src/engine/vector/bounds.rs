//! What is proven about a region's values. A mistake here loses answers; guesses belong in `cost_model`.

use super::last_steps::LastSteps;
use super::sign::Sign;
use super::simd::buffer::Span;
use super::simd::value::Value;
use crate::operators::{Domain, Operator, OperatorSet};
use crate::rules::{Arithmetic, MAX_HAND, Numbers, Tile, Use};
use std::ops::RangeInclusive;

/// The rules of one region, and the values that can matter under them.
#[derive(Clone)]
pub struct Bounds {
    /// The tiles in a hand.
    pub hand_size: usize,
    /// Whether any subset of the tiles will do.
    pub allows_subsets: bool,
    /// The last steps that the rules need.
    pub steps: LastSteps,
    /// No step may give more than this, though a tile may be more.
    pub max_value: i64,
    /// Whether zero is a value. The kernel has it only under all four operations.
    pub allows_zero: bool,
    /// For each sign that has any: the sizes of the targets that a hand could reach. Negative ones need all four
    /// operations.
    pub targets: Vec<(Sign, Span)>,
    /// The least of all those. It is above `high` if there is none.
    pub low: i64,
    /// The greatest.
    pub high: i64,
    /// For each size of sub-hand: no value above this can lead to a target.
    pub caps: [i64; MAX_HAND + 1],
}

/// No value of these tiles is above their product, with 0 and 1 counted as 2.
#[inline(always)]
pub fn value_bound(tiles: impl Iterator<Item = Tile>) -> i64 {
    tiles.fold(1, |product, tile| product.saturating_mul(tile.max(2)))
}

/// Whether 64-bit lanes hold every value that the kernel needs for a hand.
pub fn fits_lanes(arithmetic: &Arithmetic, hand: &[Tile], targets: &RangeInclusive<i64>) -> bool {
    Bounds::new(arithmetic, hand, targets).fit::<u64>()
}

/// Whether the kernel finds every target, from `low` up, that the rules allow. It never finds one that they do not.
pub fn finds_all(arithmetic: &Arithmetic, low: i64) -> bool {
    let (ops, allows_subsets) = (arithmetic.ops, arithmetic.usage == Use::Any);
    let steps = LastSteps::new(ops, allows_subsets, false);
    // An expression for a positive number with the fewest tiles has no zero in it.
    let has_zeros = steps.has_all_four() || (allows_subsets && low > 0);
    let has_negatives = !steps.subtracts || (steps.adds && low >= 0) || steps.has_all_four();
    ops.is_basic()
        && match arithmetic.numbers {
            Numbers::Natural => true,
            Numbers::Whole => has_zeros,
            Numbers::Integer => has_zeros && has_negatives,
            _ => has_zeros && has_negatives && !steps.divides,
        }
}

impl Bounds {
    /// Works out the bounds from a region's largest hand, ascending, by shortcut 2 of the [parent module](super).
    pub fn new(arithmetic: &Arithmetic, largest: &[Tile], targets: &RangeInclusive<i64>) -> Self {
        let hand_size = largest.len();
        let bound = |size: usize| value_bound(largest.iter().rev().take(size).copied());
        let has = |operator| arithmetic.ops.contains(operator);
        let caps_up_to = |high: i64, max_value: i64| {
            let mut caps = [0; MAX_HAND + 1];
            for (size, cap) in (1..=hand_size).zip(&mut caps[1..]) {
                let leads_to_target = match bound(hand_size - size) {
                    others if has(Operator::Div) => others.saturating_mul(high.max(2)),
                    others if has(Operator::Sub) && size < hand_size => others.saturating_add(high.max(2)),
                    _ => high.max(2),
                };
                *cap = bound(size).min(leads_to_target).min(if size == 1 { i64::MAX } else { max_value });
            }
            caps
        };
        let has_negatives = arithmetic.numbers >= Numbers::Integer && OperatorSet::BASIC.iter().all(has);
        let (least, greatest) =
            (if has_negatives { *targets.start() } else { 0.max(*targets.start()) }, *targets.end());
        let max_value = Domain::of(arithmetic).integers().1;
        let uncapped_high = greatest.max(-least).clamp(0, bound(hand_size));
        let binds = caps_up_to(uncapped_high, i64::MAX).into_iter().any(|cap| cap > max_value);
        let (high, allows_subsets) = (uncapped_high.min(max_value), arithmetic.usage == Use::Any);
        let (caps, steps) = (caps_up_to(high, max_value), LastSteps::new(arithmetic.ops, allows_subsets, binds));
        let sizes = [(Sign::Positive, least, greatest), (Sign::Negative, -greatest, -least)];
        let sizes = sizes.map(|(sign, from, to)| (sign, Span { low: from.max(1), high: to.min(high) }));
        let targets = Vec::from_iter(sizes.into_iter().filter(|(_, span)| span.low <= span.high));
        Self {
            hand_size,
            allows_subsets,
            steps,
            max_value,
            allows_zero: arithmetic.numbers != Numbers::Natural && steps.has_all_four(),
            low: targets.iter().map(|(_, span)| span.low).min().unwrap_or(high.saturating_add(1)),
            targets,
            high,
            caps,
        }
    }

    /// Whether a hand could reach a target other than zero.
    pub fn has_targets(&self) -> bool {
        self.low <= self.high
    }

    /// The signs that need rows.
    pub fn row_signs(&self) -> &'static [Sign] {
        match self.targets.last() {
            Some((Sign::Negative, _)) => &[Sign::Positive, Sign::Negative],
            _ => &[Sign::Positive],
        }
    }

    /// Whether tiles that make zero add targets of this sign, by [`zero`](super::zero).
    pub fn gains_by_zeros(&self, sign: Sign) -> bool {
        self.allows_zero && (sign == Sign::Negative || !self.allows_subsets)
    }

    /// The greatest value that can matter.
    fn largest_value(&self) -> i64 {
        self.caps.into_iter().max().unwrap_or(0)
    }

    /// Whether every value that matters fits in `V`.
    pub fn fit<V: Value>(&self) -> bool {
        self.largest_value() <= V::LIMIT
    }

    /// The values of a row one tile short of a hand that can matter, of those from `start` up, if its last tile is
    /// one of `tiles`.
    ///
    /// For a tile `t` and a value `v`, each of `v`, `v + t`, `v - t`, `t - v`, `v * t` and `t / v` is a target only if
    /// `v <= high + t`. Only `v / t` is left for a larger `v`, which must then be from `low * t` to `high * t`. The
    /// greatest of all these is at most `max(high, 2) * max(t, 2)`.
    pub fn before_last_tile(&self, start: i64, tiles: Span) -> Span {
        let are_only_dividends = start > self.high + tiles.high;
        Span {
            low: if are_only_dividends { start.max(self.low.saturating_mul(tiles.low)) } else { start },
            high: self.caps[self.hand_size - 1].min(self.high.max(2).saturating_mul(tiles.high.max(2))),
        }
    }
}
