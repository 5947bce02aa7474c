//! Zero, which rows never hold.
//!
//! Some tiles make zero if one of them is 0, or if two disjoint sets of them share a value: the rest are multiplied
//! away. In an expression for a positive number, such tiles can only be added or subtracted, to no effect. So whole
//! numbers reach what natural numbers reach, with the right to leave out tiles that make zero.

use super::rows::SHORT;
use super::store::Store;
use super::sub_hands::SubHand;
use super::value::Value;
use fearless_simd::prelude::*;
use rayon::prelude::*;

/// Which sub-hands make zero. Under natural numbers it is empty.
#[derive(Default)]
pub struct Zeros {
    by_size: Vec<Vec<bool>>,
}

impl Zeros {
    /// Examines every sub-hand of up to `last` tiles.
    pub fn new<S: Simd, V: Value>(store: &Store<S, V>, last: usize) -> Self {
        let mut zeros = Self { by_size: vec![vec![false]] };
        for size in 1..=last {
            let ids = (0..store.sub_hands.count(size) as u32).into_par_iter().with_min_len(64);
            let flags = ids.map(|id| zeros.examine(store, &store.sub_hands.get(size, id))).collect();
            zeros.by_size.push(flags);
        }
        zeros
    }

    /// Whether the sub-hand of `size` tiles with this number makes zero.
    #[inline(always)]
    pub fn contains(&self, size: usize, id: u32) -> bool {
        self.by_size.get(size).is_some_and(|flags| flags[id as usize])
    }

    /// Whether a sub-hand makes zero, given the answers for smaller ones.
    pub fn examine<S: Simd, V: Value>(&self, store: &Store<S, V>, sub_hand: &SubHand) -> bool {
        let (size, all) = (sub_hand.len(), sub_hand.places());
        let id = |places| store.sub_hands.id(sub_hand, places);
        let lists = |places: u32| match places.count_ones() as usize {
            size @ ..=SHORT => {
                let typed = store.tier(size).typed(id(places));
                [typed.sums.values(), typed.products.values()]
            }
            size => [store.tier(size).row(id(places)).list, &[]],
        };
        let share_a_value = |places: u32| {
            let large = lists(all ^ places);
            let mut values = lists(places).into_iter().flatten().filter(|&&value| value != V::PADDING);
            values.any(|value| large.iter().any(|list| list.binary_search(value).is_ok()))
        };
        // A side too large to be stored is never needed: in `x = a + b`, move the smaller of `a` and `b` across.
        let mut smalls = size.saturating_sub(store.limits.stored).max(1)..=size / 2;
        store.sub_hands.tile(sub_hand[0]) == 0
            || sub_hand.distinct().any(|at| self.contains(size - 1, id(all ^ 1 << at)))
            || smalls.any(|small| store.sub_hands.splits(sub_hand, small).any(share_a_value))
    }
}
