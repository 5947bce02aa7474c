//! The hands whose targets are no strict subset of another hand's.
//!
//! Only a larger set can hold a hand's targets and more. So the largest sets that are still undecided are held in
//! memory as a *band*, and one reading of the dataset tries every undecided hand against them:
//!
//! - a hand whose targets are a strict subset of a set in the band is dropped;
//! - any other whose set is in the band is on the frontier, since it has been tried against all larger sets;
//! - the largest sets of the rest form the next band.
//!
//! The first band is small, because in most games a few of the best hands rule out most of the others.

use super::error::Result;
use super::set_index::{BLOCK_SETS, ReachedSet, SetIndex};
use itertools::Itertools;
use rayon::prelude::*;
use reachmap_enumerator::dataset::{Dataset, Keep};
use reachmap_enumerator::enumerate::HandRow;
use reachmap_enumerator::memory::Budget;
use std::collections::BTreeSet;
use std::sync::Mutex;
use std::{iter, mem};

/// The sets in the first band, and how many times larger each later band is.
const FIRST_BAND_SETS: u64 = 4096;
const BAND_GROWTH: u64 = 8;

/// Past this many sets a larger band saves nothing, since trying a hand against it costs far more than reading it.
const MOST_BAND_SETS: u64 = 1 << 18;

/// A budget that could need more readings of the dataset than this is refused.
const MOST_READINGS: u64 = 256;

/// The most words of each bitmap that are indexed: 16,384 targets, which tell sets apart as well as more would.
const INDEXED_WORDS: usize = 256;

/// The hands that are tried against a band together.
const HANDS_AT_ONCE: usize = 2 * BLOCK_SETS;

/// Gives `take` the rows of the frontier, some at a time and in no order, from the threads of the current pool.
/// `budget` is for what the threads share, and should have [`least_bytes`].
pub(super) fn for_each(
    dataset: &Dataset,
    budget: Budget,
    take: impl Fn(&[HandRow]) -> Result<()> + Sync,
) -> Result<()> {
    let spare = budget.less(search_bytes(dataset, 0))?;
    let most_sets = (spare.bytes() / (search_bytes(dataset, 1) - search_bytes(dataset, 0))).clamp(1, MOST_BAND_SETS);
    budget.free_large_buffers_near(search_bytes(dataset, most_sets.min(dataset.totals().hands)));
    let sizes = iter::successors(Some(FIRST_BAND_SETS), |sets| Some(sets.saturating_mul(BAND_GROWTH)));
    search(dataset, sizes.map(|sets| sets.min(most_sets)), take)
}

/// The memory with which [`for_each`] reads the dataset few enough times.
pub(super) fn least_bytes(dataset: &Dataset) -> u64 {
    search_bytes(dataset, dataset.totals().hands.div_ceil(MOST_READINGS).min(MOST_BAND_SETS))
}

/// As [`for_each`], but it tries the hands only against the first band, so it may give some that are not on the
/// frontier too. That takes two readings of the dataset, and which hands it gives does not depend on the budget.
pub(super) fn for_each_likely(
    dataset: &Dataset,
    budget: Budget,
    take: impl Fn(&[HandRow]) -> Result<()> + Sync,
) -> Result<()> {
    budget.less(likely_bytes(dataset))?;
    search(dataset, iter::once(FIRST_BAND_SETS), take)
}

/// The memory that [`for_each_likely`] needs.
pub(super) fn likely_bytes(dataset: &Dataset) -> u64 {
    search_bytes(dataset, dataset.totals().hands.min(FIRST_BAND_SETS))
}

/// The memory for a flag for each hand, a band of so many sets with its index, and the next band.
fn search_bytes(dataset: &Dataset, band_sets: u64) -> u64 {
    let bitmap_bytes = dataset.rules().targets().bitmap_bytes();
    let block_bytes = SetIndex::bytes(1, bitmap_bytes.div_ceil(8).min(INDEXED_WORDS));
    let set_bytes = 2 * (bitmap_bytes as u64 + ReachedSet::OVERHEAD_BYTES) + block_bytes / BLOCK_SETS as u64;
    dataset.totals().hands + block_bytes + band_sets * set_bytes
}

/// Tries the hands against bands of these sizes. Once they run out, `take` gets every hand that is not dropped.
fn search(
    dataset: &Dataset,
    mut band_sizes: impl Iterator<Item = u64>,
    take: impl Fn(&[HandRow]) -> Result<()> + Sync,
) -> Result<()> {
    let mut undecided = (0..dataset.parts()).map(|part| vec![true; dataset.hands_in(part) as usize]).collect_vec();
    let (mut band, mut spare) = (SetIndex::default(), Vec::new());
    loop {
        let next = band_sizes.next().map(|size| {
            Mutex::new(NextBand { sets: BTreeSet::new(), most_sets: size as usize, spare: mem::take(&mut spare) })
        });
        let parts = undecided.par_iter_mut().enumerate().filter(|(_, undecided)| undecided.contains(&true));
        parts.try_for_each(|(part, undecided)| -> Result<()> {
            let mut undecided = undecided.iter_mut();
            for batch in dataset.read(part, Keep::Bitmaps)? {
                let batch = batch?;
                for rows in &batch.rows().zip(&mut undecided).filter(|row| *row.1).chunks(HANDS_AT_ONCE) {
                    take(&decide(rows.collect(), &band, next.as_ref()))?;
                }
            }
            Ok(())
        })?;
        let sets = next.map(|next| next.into_inner().expect("no holder panics").sets).unwrap_or_default();
        if sets.is_empty() {
            return Ok(());
        }
        spare = mem::take(&mut band).sets;
        band = SetIndex::new(sets.into_iter().collect(), INDEXED_WORDS);
    }
}

/// Clears the flag of each row that the band decides, offers the others to the next band, and gives those that are on
/// the frontier. If there is no next band, it gives the others too.
fn decide<'a>(
    rows: Vec<(HandRow<'a>, &mut bool)>,
    band: &SetIndex,
    next: Option<&Mutex<NextBand>>,
) -> Vec<HandRow<'a>> {
    let supersets = band.supersets(rows.iter().map(|(row, _)| (row.bitmap, row.count + 1)));
    let (mut on_frontier, mut later) = (Vec::new(), Vec::new());
    for ((row, is_undecided), superset) in rows.into_iter().zip(supersets) {
        // The band has every undecided set that sorts before its last.
        let is_in_band = band.sets.last().is_some_and(|last| last.cmp_row(row).is_ge());
        *is_undecided = superset.is_none() && !is_in_band;
        if superset.is_none() {
            let rows = if is_in_band { &mut on_frontier } else { &mut later };
            rows.push(row);
        }
    }
    match next {
        Some(next) => next.lock().expect("no holder panics").offer(later),
        None => on_frontier.extend(later),
    }
    on_frontier
}

/// The largest distinct sets of those offered.
struct NextBand {
    sets: BTreeSet<ReachedSet>,
    most_sets: usize,
    /// Sets to write over. If they were freed, the allocator would keep each for the thread that made it.
    spare: Vec<ReachedSet>,
}

impl NextBand {
    fn offer(&mut self, rows: Vec<HandRow>) {
        for row in rows {
            if self.sets.len() < self.most_sets || self.sets.last().is_some_and(|last| last.cmp_row(row).is_gt()) {
                let set = self.spare.pop().map_or_else(|| ReachedSet::of(row), |spare| spare.overwritten(row));
                self.spare.extend(self.sets.replace(set));
                if self.sets.len() > self.most_sets {
                    self.spare.extend(self.sets.pop_last());
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use reachmap_enumerator::dataset::Job;
    use reachmap_enumerator::rules::Rules;

    #[test]
    fn the_size_of_bands_changes_no_frontier() {
        let rules = Rules::new("1-9x2".parse().unwrap(), 3, vec![], "1-14".parse().unwrap(), Default::default());
        let dir = tempfile::tempdir().unwrap();
        Job::new(rules.unwrap()).run(dir.path(), &|_| ()).unwrap();
        let dataset = Dataset::open(dir.path()).unwrap();
        let frontier = |first_sets, later_sets| {
            let hands = Mutex::new(Vec::new());
            let take = |rows: &[HandRow]| {
                hands.lock().unwrap().extend(rows.iter().map(|row| row.hand.to_vec()));
                Ok(())
            };
            search(&dataset, iter::once(first_sets).chain(iter::repeat(later_sets)), take).unwrap();
            hands.into_inner().unwrap().into_iter().sorted().collect_vec()
        };
        let expected = frontier(1000, 1000);
        assert!((10..150).contains(&expected.len()), "some hands should be dropped, and several kept");
        for (first_sets, later_sets) in [(1, 1), (2, 3), (1, 100)] {
            assert_eq!(frontier(first_sets, later_sets), expected);
        }
    }
}
