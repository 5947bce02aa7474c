//! Few hands that together reach every target that any hand reaches.
//!
//! Finding the fewest is NP-hard, so the answer comes with a number of hands that no cover can be below. A hand whose
//! targets are all reached by one of the best hands takes no part, since that one would do as well.
//!
//! | file | job |
//! | --- | --- |
//! | `greedy` | a first cover |
//! | `bound` | a lower bound, from weights on the targets |
//! | `exhaustive` | tries every cover as small as the bound, to find one or to raise the bound |
//! | `swaps` | shrinks the cover by swapping one hand for another |
//!
//! Each stops after a fixed amount of work, never of time, so a dataset always gives the same answer.

mod bound;
mod exhaustive;
mod greedy;
mod swaps;

use super::error::{QueryError, Result};
use super::set_index::{ReachedSet, SetIndex};
use super::{bits, frontier};
use crate::tables::hand_column;
use bound::TargetWeights;
use itertools::Itertools;
use polars::prelude::*;
use reachmap_enumerator::dataset::{Dataset, Keep};
use reachmap_enumerator::enumerate::HandRow;
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::Tile;
use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// What the searches hold for each target, and for each set.
const TARGET_BYTES: u64 = 64;
const SET_BYTES: u64 = 24;

/// The threads that read the dataset have one part in this many of the budget.
const READING_SHARE: u64 = 8;

/// Hands that together reach every target that any hand of a dataset reaches.
#[derive(Clone, Debug)]
pub struct Cover {
    /// A row for each hand: `pick`, from 1, `hand`, and `added`, the number of its targets that no earlier pick reaches.
    pub frame: DataFrame,
    /// No cover has fewer hands than this.
    pub lower_bound: usize,
}

impl Cover {
    /// Whether it is proven that no cover has fewer hands.
    pub fn is_proven_least(&self) -> bool {
        self.frame.height() == self.lower_bound
    }
}

/// A small cover of the dataset's targets. The bitmaps of the hands that take part must fit the budget twice.
pub fn cover(dataset: &Dataset, budget: Budget) -> Result<Cover> {
    dataset.require(Keep::Bitmaps)?;
    cover_within(dataset, budget).map_err(|error| match error {
        // How many hands take part is known only at the end, so name the memory that would do for them all.
        QueryError::Memory(refusal) => {
            let (hands, bitmap_bytes) = (dataset.totals().hands, dataset.rules().targets().bitmap_bytes());
            let held = hands * held_bytes(dataset);
            let rest =
                (2 * held).max(held + search_bytes(hands, bitmap_bytes)).max(2 * frontier::likely_bytes(dataset));
            let bytes = (rest + rest.div_ceil(READING_SHARE - 1)).max(READING_SHARE * dataset.reading_bytes());
            budget.less(bytes).err().unwrap_or(refusal).into()
        }
        other => other,
    })
}

fn cover_within(dataset: &Dataset, budget: Budget) -> Result<Cover> {
    let reading = budget.share(READING_SHARE as usize);
    reading.less(dataset.reading_bytes())?;
    let rest = budget.after(reading.threads(dataset.reading_bytes()) as u64 * dataset.reading_bytes());
    reading.install(dataset.reading_bytes(), |_| {
        let (sets, hands) = candidates(dataset, rest)?;
        let (picks, lower_bound) = choose(sets, rest.after(hands.len() as u64 * held_bytes(dataset)))?;
        let columns = vec![
            Column::new("pick".into(), (1..=picks.len() as i64).collect_vec()),
            hand_column("hand", picks.iter().map(|&(set, _)| &hands[set][..])),
            Column::new("added".into(), picks.iter().map(|&(_, added)| added).collect_vec()),
        ];
        Ok(Cover { frame: DataFrame::new(picks.len(), columns)?, lower_bound })
    })
}

/// The memory that a set and its hand take.
fn held_bytes(dataset: &Dataset) -> u64 {
    let rules = dataset.rules();
    (rules.targets().bitmap_bytes() + size_of::<Tile>() * rules.hand_size()) as u64 + 2 * ReachedSet::OVERHEAD_BYTES
}

/// The memory that the index of so many sets takes, with the searches in it.
fn search_bytes(sets: u64, bitmap_bytes: usize) -> u64 {
    let words = bitmap_bytes.div_ceil(8);
    SetIndex::bytes(sets, words) + bound::BYTES + 64 * words as u64 * TARGET_BYTES + sets * SET_BYTES
}

/// The distinct sets that take part, largest first, and the first hand in lexicographic order that reaches each.
fn candidates(dataset: &Dataset, budget: Budget) -> Result<(Vec<ReachedSet>, Vec<Vec<Tile>>)> {
    let (found, half) = (Mutex::new(BTreeMap::<ReachedSet, Vec<Tile>>::new()), budget.share(2));
    frontier::for_each_likely(dataset, half, |rows: &[HandRow]| {
        let mut found = found.lock().expect("no holder panics");
        for &row in rows {
            let first = found.entry(ReachedSet::of(row)).or_insert_with(|| row.hand.into());
            if row.hand < &first[..] {
                first.copy_from_slice(row.hand);
            }
            half.less(found.len() as u64 * held_bytes(dataset))?;
        }
        Ok(())
    })?;
    Ok(found.into_inner().expect("no holder panics").into_iter().unzip())
}

/// The sets of a cover, each with the number of targets that it adds, and a lower bound.
fn choose(sets: Vec<ReachedSet>, budget: Budget) -> Result<(Vec<(usize, i64)>, usize)> {
    let bitmap_bytes = sets[0].bitmap.len();
    let mut reached = vec![0; bitmap_bytes];
    sets.iter().for_each(|set| bits::combine(&mut reached, &set.bitmap, |ours, theirs| ours | theirs));
    let first = greedy::picks(&sets, 0..sets.len(), &reached);
    // One hand would have been the first pick, so two are the fewest.
    if first.len() <= 2 {
        let lower_bound = first.len();
        return Ok((first, lower_bound));
    }
    budget.less(search_bytes(sets.len() as u64, bitmap_bytes))?;
    let index = SetIndex::new(sets, usize::MAX);
    let first = first.into_iter().map(|(set, _)| set).collect_vec();
    // The swaps stop once they reach the bound or are not needed. How soon they learn of that changes no answer.
    let enough = AtomicUsize::new(2);
    let prove = || {
        let (lower_bound, least) =
            exhaustive::search(&index, &TargetWeights::new(&index, first.len()), &reached, first.len());
        enough.store(if least.is_some() { usize::MAX } else { lower_bound }, Relaxed);
        (lower_bound, least)
    };
    let ((lower_bound, least), shrunk) = rayon::join(prove, || swaps::shrink(&index, first.clone(), &enough));
    let mut best = least.unwrap_or(shrunk);
    best.sort_unstable();
    Ok((greedy::picks(&index.sets, best.into_iter(), &reached), lower_bound))
}
