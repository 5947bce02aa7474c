//! Shrinking a cover by local search, with weights on the targets (Gao, Yao, Weise and Li, 2015).
//!
//! Drop a set from the cover. Then swap: drop the set whose loss weighs least, and pick the one that brings back most
//! weight. A target gains weight for as long as it is missed, so the search does not stay in one place. Whenever no
//! target is missed there is a smaller cover, and another set is dropped.

use crate::query::bits;
use crate::query::set_index::{BLOCK_SETS, Lane, SetIndex};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::cmp::Ordering;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The targets to update and the words of the index to read: about half a second.
const WORK: usize = 700_000_000;

/// A small problem has its best cover long before this many swaps.
const MOST_SWAPS: usize = 100_000;

/// A swap tries at least this many blocks of candidates. One in 4 tries at least twice as many, one in 16 four times as
/// many, and so on.
const FEWEST_BLOCKS: usize = 12;

/// The first weight of a target that only one set holds. That set is in every cover, so it should never be dropped.
const FORCING_WEIGHT: u32 = 1 << 24;

/// A set that is picked.
#[derive(Clone, Copy)]
struct PickedSet {
    set: usize,
    /// The weight of the targets that it alone holds.
    loss: u64,
    /// The swap that picked it.
    swap: usize,
}

#[derive(Clone, Copy)]
struct TargetState {
    weight: u32,
    /// The number of picked sets that hold it.
    holders: u32,
    /// The exclusive or of their places, which for a lone holder is its place.
    places: u32,
}

struct SwapSearch<'a> {
    index: &'a SetIndex,
    /// A place is empty once its set is dropped.
    picked: Vec<Option<PickedSet>>,
    targets: Vec<TargetState>,
    missed: Vec<usize>,
    random: ChaCha8Rng,
    work: usize,
}

/// The smallest cover that the search finds, starting from `best`. It stops at `enough` sets, which is 2 or more.
pub fn shrink(index: &SetIndex, mut best: Vec<usize>, enough: &AtomicUsize) -> Vec<usize> {
    let unpicked = |&sets| TargetState { weight: if sets == 1 { FORCING_WEIGHT } else { 1 }, holders: 0, places: 0 };
    let mut search = SwapSearch {
        index,
        picked: vec![None; best.len()],
        targets: index.holders.iter().map(unpicked).collect(),
        missed: Vec::new(),
        random: ChaCha8Rng::seed_from_u64(0),
        work: 0,
    };
    best.iter().enumerate().for_each(|(place, &set)| search.pick(place, set, 0));
    for swap in 1..=MOST_SWAPS {
        while search.missed.is_empty() {
            best = search.picked.iter().flatten().map(|picked| picked.set).collect();
            search.drop_cheapest(swap);
        }
        if best.len() <= enough.load(Relaxed) || search.work > WORK {
            break;
        }
        let (place, dropped) = search.drop_cheapest(swap);
        let set = search.best_addition(dropped).unwrap_or(dropped);
        search.pick(place, set, swap);
        search.missed.iter().for_each(|&target| search.targets[target].weight += 1);
    }
    best
}

impl SwapSearch<'_> {
    fn pick(&mut self, place: usize, set: usize, swap: usize) {
        let mut loss = 0;
        for target in bits::ones(&self.index.sets[set].bitmap) {
            let TargetState { weight, holders, places } = &mut self.targets[target];
            match *holders {
                0 => loss += u64::from(*weight),
                1 => self.picked[*places as usize].iter_mut().for_each(|other| other.loss -= u64::from(*weight)),
                _ => {}
            }
            (*holders, *places) = (*holders + 1, *places ^ place as u32);
        }
        self.picked[place] = Some(PickedSet { set, loss, swap });
        self.missed.retain(|&target| self.targets[target].holders == 0);
    }

    /// Drops the set of least loss, or the oldest of those, but not the last swap's if there is another. Gives its place
    /// and the set.
    fn drop_cheapest(&mut self, swap: usize) -> (usize, usize) {
        let places = self.picked.iter().enumerate().filter_map(|(place, picked)| Some((place, (*picked)?)));
        let cheapest = places.min_by_key(|(_, picked)| (picked.swap + 1 == swap, picked.loss, picked.swap));
        let (place, PickedSet { set, .. }) = cheapest.expect("a cover of two sets or more has one left to drop");
        self.picked[place] = None;
        let dropped = &self.index.sets[set];
        for target in bits::ones(&dropped.bitmap) {
            let TargetState { weight, holders, places } = &mut self.targets[target];
            (*holders, *places) = (*holders - 1, *places ^ place as u32);
            match *holders {
                0 => self.missed.push(target),
                1 => self.picked[*places as usize].iter_mut().for_each(|other| other.loss += u64::from(*weight)),
                _ => {}
            }
        }
        self.work += 8 * (self.picked.len() + dropped.count() as usize) + dropped.bitmap.len() / 2;
        (place, set)
    }

    /// Of the sets but `dropped` that hold one missed target, drawn at random, one that holds most missed weight.
    fn best_addition(&mut self, dropped: usize) -> Option<usize> {
        let &wanted = self.missed.choose(&mut self.random)?;
        let weighted = Vec::from_iter(self.missed.iter().map(|&at| (at, u64::from(self.targets[at].weight))));
        let digits = weighted.iter().map(|target| target.1).sum::<u64>().ilog2() as usize + 1;
        let mut best: Option<(u64, usize, Lane)> = None;
        // The largest sets are the likeliest to do well, so most swaps look no further than a few blocks.
        let mut blocks_left = FEWEST_BLOCKS << (self.random.random::<u32>().trailing_zeros() / 2);
        let mut ties = 0;
        for (block, lanes) in self.index.blocks.iter().enumerate() {
            let mut candidates = lanes[wanted];
            if dropped / BLOCK_SETS == block {
                candidates.0[dropped % BLOCK_SETS / 64] &= !(1 << (dropped % 64));
            }
            self.work += 8;
            if !candidates.is_empty() {
                let (weight, sets) = heaviest(lanes, candidates, &weighted, digits);
                let order = best.map_or(Ordering::Greater, |(most, ..)| weight.cmp(&most));
                ties = if order.is_gt() { 1 } else { ties + u32::from(order.is_eq()) };
                if order.is_gt() || (order.is_eq() && self.random.random_ratio(1, ties)) {
                    best = Some((weight, block, sets));
                }
                blocks_left -= 1;
                self.work += (weighted.len() + 2) * (8 + 2 * digits);
            }
            if blocks_left == 0 {
                break;
            }
        }
        let (_, block, sets) = best?;
        Some(block * BLOCK_SETS + Vec::from_iter(sets.ones()).choose(&mut self.random)?)
    }
}

/// The most weight of some targets that any of a block's `candidates` holds, and the candidates that hold that much.
///
/// It adds up the weights of all 512 sets at once, with a lane for each binary digit of the sums.
fn heaviest(lanes: &[Lane], mut candidates: Lane, weighted: &[(usize, u64)], digits: usize) -> (u64, Lane) {
    bits::vectorized(
        #[inline(always)]
        || {
            let sums = &mut [Lane::default(); 64][..digits];
            for &(target, weight) in weighted {
                let (holding, mut carry) = (lanes[target], Lane::default());
                for (digit, sum) in sums.iter_mut().enumerate() {
                    let added = holding.with(holding, |sets, _| sets & (weight >> digit & 1).wrapping_neg());
                    let odd = sum.with(added, |sum, added| sum ^ added);
                    let both = sum.with(added, |sum, added| sum & added);
                    *sum = odd.with(carry, |odd, carry| odd ^ carry);
                    carry = odd.with(carry, |odd, carry| odd & carry).with(both, |carried, both| carried | both);
                }
            }
            let mut most = 0;
            for (digit, sum) in sums.iter().enumerate().rev() {
                let higher = candidates.with(*sum, |candidates, sum| candidates & sum);
                if !higher.is_empty() {
                    (most, candidates) = (most | 1 << digit, higher);
                }
            }
            (most, candidates)
        },
    )
}
