//! Zero, which rows never hold.
//!
//! Some tiles make zero if one of them is 0, or if two disjoint sets of them share a value: the rest are multiplied
//! away. In an expression for a positive number, such tiles can only be added or subtracted, to no effect. So whole
//! numbers reach what natural numbers reach, with the right to leave out tiles that make zero. Those tiles
//! also make the negative of whatever the others make.

use super::recurrence::Recurrence;
use super::rows::TINY;
use super::sign::Sign;
use super::simd::value::{LINE, Value};
use super::sub_hands::SubHand;
use super::unfinished::Unfinished;
use fearless_simd::prelude::*;
use rayon::prelude::*;

/// Which sub-hands make zero, by their numbers. The default knows of none.
#[derive(Default)]
pub struct Zeros(Vec<bool>);

impl Zeros {
    /// Examines every unfinished sub-hand of up to `last` tiles.
    #[inline(never)]
    pub fn new<S: Simd, V: Value>(recurrence: &Recurrence<S, V>, unfinished: &Unfinished, last: usize) -> Self {
        let mut zeros = Self(vec![false]);
        for size in 1..=last {
            let examine = |sub_hand: &mut SubHand, id| {
                unfinished.contains(id) && {
                    recurrence.index.load(sub_hand, size, id);
                    zeros.makes_zero(recurrence, sub_hand)
                }
            };
            let flags: Vec<_> =
                recurrence.index.ids(size).into_par_iter().map_init(SubHand::default, examine).collect();
            zeros.0.extend(flags);
        }
        zeros
    }

    /// Whether the sub-hand with this number is known to make zero.
    #[inline(always)]
    pub fn contains(&self, id: u32) -> bool {
        self.0.get(id as usize) == Some(&true)
    }

    /// Whether a sub-hand makes zero, given the answers for smaller ones.
    pub fn makes_zero<S: Simd, V: Value>(&self, recurrence: &Recurrence<S, V>, sub_hand: &SubHand) -> bool {
        let rows = recurrence.rows(Sign::Positive);
        let lists = |size: usize, id: u32| {
            if size <= TINY {
                return rows.tiny(id).map(|list| list.values.as_slice());
            }
            let lines = recurrence.row(rows, size, id).lines;
            [&rows.table[lines.start * LINE..lines.end * LINE], &[]]
        };
        let share_a_value = |small_size: usize| {
            sub_hand.sides(recurrence.index.splits(sub_hand, small_size)).any(|(large, small)| {
                let large = lists(sub_hand.len() - small_size, large);
                let mut values = lists(small_size, small).into_iter().flatten().filter(|&&value| value != V::PADDING);
                values.any(|value| large.iter().any(|list| list.binary_search(value).is_ok()))
            })
        };
        // A side too large to be stored is never needed: in `x = a + b`, move the smaller of `a` and `b` across.
        let mut small_sizes = sub_hand.len().saturating_sub(recurrence.model.stored_size()).max(1)..=sub_hand.len() / 2;
        recurrence.index.tile(sub_hand[0]) == 0
            || sub_hand.distinct().any(|at| self.contains(sub_hand.id(sub_hand.all() ^ 1 << at)))
            || small_sizes.any(share_a_value)
    }
}
