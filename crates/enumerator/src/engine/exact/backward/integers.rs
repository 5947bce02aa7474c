//! Searches for which integers a hand makes, with no expressions.

use super::search::{Outcome, Search, Stop};
use crate::arithmetic::tile::is_fraction;
use crate::engine::exact::sub_hands::SubHand;
use crate::engine::room::OutOfRoom;
use crate::rules::TargetRange;
use arrow_buffer::bit_util::set_bit;
use std::ops::RangeInclusive;

/// With more targets missing than this, a sub-hand's whole row is less work than a walk for each.
const MOST_WALKS: usize = 1 << 16;

/// Eight different tiles have this many sub-hands. With more, a list of all the integers is not worth starting.
const MOST_SUB_HANDS: usize = 255;

impl Search<'_> {
    /// The first of `values` that the hand makes with one of these numbers of tiles.
    pub fn first_made(self, sizes: RangeInclusive<usize>, values: impl Iterator<Item = i64>) -> Outcome<i64> {
        self.run(|search| {
            let subs = search.largest_first(sizes);
            for value in values {
                for &sub in &subs {
                    if search.makes(sub, &value.into())? {
                        return Ok(Outcome::new(Some(value), None));
                    }
                }
                if search.meter.has_refused() || search.meter.refuses(0) {
                    break;
                }
            }
            Ok(Outcome::RuledOut)
        })
    }

    /// Every integer of 64 bits that the hand makes with one of these numbers of tiles, ascending.
    pub fn integers(self, sizes: RangeInclusive<usize>) -> Outcome<Vec<i64>> {
        self.run(|search| {
            if search.largest_first(1..=*sizes.end()).len() > MOST_SUB_HANDS {
                return Ok(Outcome::Stopped(Stop::Work));
            }
            let mut integers = Vec::new();
            for sub in search.largest_first(sizes) {
                let Some(row) = search.integers_of(sub)? else { return Ok(Outcome::Stopped(Stop::Work)) };
                integers.extend(row);
            }
            integers.sort_unstable();
            integers.dedup();
            Ok(Outcome::new(Some(integers), None))
        })
    }

    /// Adds to `bitmap` every target that the hand makes with one of these numbers of tiles.
    pub fn add_targets(self, sizes: RangeInclusive<usize>, targets: TargetRange, bitmap: &mut [u8]) -> Outcome<()> {
        self.run(|search| {
            for sub in search.largest_first(sizes) {
                if targets.width() - targets.count(bitmap) > MOST_WALKS {
                    let Some(row) = search.integers_of(sub)? else { break };
                    row.filter_map(|value| targets.bit_of(value)).for_each(|bit| set_bit(bitmap, bit));
                    continue;
                }
                for (bit, target) in targets.iter().enumerate() {
                    if !targets.is_reached(bitmap, target) && search.makes(sub, &target.into())? {
                        set_bit(bitmap, bit);
                    }
                }
            }
            Ok(Outcome::new(Some(()), None))
        })
    }

    /// The greatest value that sums and products make of the whole hand, or `i64::MAX` if it is more.
    pub fn greatest(self) -> Outcome<i64> {
        self.run(|search| {
            let hand = search.store.hand_mut();
            if hand.tiles(hand.whole()).iter().copied().any(is_fraction) {
                return Ok(Outcome::Stopped(Stop::Work));
            }
            let mut greatest = vec![0i64; hand.whole() + 1];
            for sub in 1..=hand.whole() {
                if hand.is_name(sub) {
                    let sides = hand.splits(sub).map(|split| (greatest[split.small], greatest[split.large]));
                    let best = sides.map(|(a, b)| a.saturating_add(b).max(a.saturating_mul(b))).max();
                    greatest[sub] = best.unwrap_or_else(|| hand.tiles(sub)[0]);
                }
            }
            Ok(Outcome::new(greatest.pop(), None))
        })
    }

    fn largest_first(&self, sizes: RangeInclusive<usize>) -> Vec<SubHand> {
        sizes.rev().flat_map(|size| self.store.hand().of_size(size)).collect()
    }

    /// The integers in a sub-hand's row, unless the meter refuses the work of building it.
    fn integers_of(&mut self, sub: SubHand) -> Result<Option<impl Iterator<Item = i64>>, OutOfRoom> {
        self.store.require(sub, self.bound.weight, self.meter)?;
        Ok(self
            .store
            .row_up_to(sub, self.bound.weight)
            .map(|row| row.values.entries().iter().filter_map(|(value, _)| value.to_integer())))
    }
}
