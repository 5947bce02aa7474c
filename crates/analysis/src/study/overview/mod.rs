//! The statistics that describe any dataset, each of bounded size however many hands and targets it has.

mod bins;
mod worth;

pub use bins::Bins;
pub use worth::TileWorth;

use super::{StepError, cell_value};
use crate::query;
use crate::tables::{self, POLARS_BYTES, Table, TableError};
use itertools::Itertools;
use polars::prelude::*;
use reachmap_enumerator::dataset::{Dataset, Keep, Totals};
use reachmap_enumerator::enumerate::Batch;
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::{Hand, Rules};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The rows in each list of best, worst and hardest.
pub const LISTED: usize = 10;

/// Up to this many hands, or targets, are listed in full too. As CSV that is about five megabytes.
const MOST_IN_FULL: u64 = 250_000;

/// The most bars in the spread of counts.
const SPREAD_BINS: u64 = 80;

/// Up to this many targets are shown one by one. More are grouped into at most [`TARGET_BINS`] runs.
const SINGLE_TARGETS: u64 = 1024;
const TARGET_BINS: u64 = 250;

/// The picks of the draft that are shown.
const SHOWN_PICKS: usize = 6;

/// The draft is left out if it would have more picks than this: it would take too long, when only the first few are
/// shown.
const MOST_PICKS: u64 = 100_000;

/// What a dataset's page shows.
#[derive(Debug)]
pub struct Overview {
    /// The dataset's rules.
    pub rules: Rules,
    /// What it kept.
    pub keep: Keep,
    /// Its numbers of hands, pairs and perfect hands.
    pub totals: Totals,
    /// The best hands: `hand` and `count`.
    pub best: DataFrame,
    /// The worst hands, likewise.
    pub worst: DataFrame,
    /// The targets that the fewest hands reach: `target` and `hands`.
    pub hardest: DataFrame,
    /// Every hand, the best first, if they are few and their counts were kept.
    pub all_hands: Option<DataFrame>,
    /// Every target, the hardest first, if they are few.
    pub all_targets: Option<DataFrame>,
    /// Runs of counts, and the hands in each.
    pub spread: (Bins, Vec<i64>),
    /// Runs of targets, and the share of hands that reach those in each.
    pub shares: (Bins, Vec<Share>),
    /// What tiles are worth, if there are several hands and their counts were kept.
    pub worth: Option<TileWorth>,
    /// The first picks of the draft's first branch, if there are several hands and their bitmaps were kept.
    pub draft: Vec<Pick>,
}

/// The share of hands, from 0 to 1, that reach the targets of one run.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    /// For the hardest of them.
    pub least: f64,
    /// On average.
    pub mean: f64,
    /// For the easiest.
    pub most: f64,
}

/// A hand of the draft.
#[derive(Debug)]
pub struct Pick {
    /// Its tiles.
    pub hand: Hand,
    /// The number of targets that it reaches.
    pub count: i64,
    /// The share that it reaches of each run of targets.
    pub shares: Vec<f64>,
}

impl Overview {
    /// Reads the dataset, a batch at a time.
    pub fn of(dataset: &Dataset, budget: Budget) -> Result<Self, StepError> {
        tables::within_budget(dataset, budget, |share| Self::read(dataset, budget.after(POLARS_BYTES), share))
            .map_err(TableError::Memory)?
    }

    /// Each thread tallies targets within `share`. The draft runs afterwards, and may use all of `whole`.
    fn read(dataset: &Dataset, whole: Budget, share: Budget) -> Result<Self, StepError> {
        let (rules, totals, summary) = (dataset.rules(), dataset.totals(), dataset.summary()?);
        let histogram = summary.histogram();
        let (least, most) = histogram.iter().map(|row| row.count).minmax().into_option().unwrap_or_default();
        let count_bins = Bins::new(least, most, SPREAD_BINS);
        let mut hands = vec![0; count_bins.iter().count()];
        histogram.iter().for_each(|row| hands[count_bins.place(row.count)] += row.hands);

        let targets = rules.targets();
        let most_bins = if targets.width() as u64 <= SINGLE_TARGETS { SINGLE_TARGETS } else { TARGET_BINS };
        let target_bins = Bins::new(targets.low(), targets.high(), most_bins);
        let has_few_targets = targets.width() as u64 <= MOST_IN_FULL;
        let (shares, hardest) = tally(dataset, target_bins, if has_few_targets { usize::MAX } else { LISTED }, share)?;
        let has = |kept: Keep| totals.hands > 1 && dataset.keep() >= kept;
        let is_draftable = has(Keep::Bitmaps) && rules.pool().size() / rules.hand_size() as u64 <= MOST_PICKS;
        // The draft comes first, since it may use all the memory.
        let draft = if is_draftable { picks(dataset, target_bins, whole)? } else { Vec::new() };
        let has_few_hands = has(Keep::Counts) && totals.hands <= MOST_IN_FULL;
        let all_hands = has_few_hands.then(|| ranked(dataset)).transpose()?;
        Ok(Self {
            rules: rules.clone(),
            keep: dataset.keep(),
            totals,
            best: tables::scored(summary.best())?.head(Some(LISTED)),
            worst: tables::scored(summary.worst())?.head(Some(LISTED)),
            hardest: hardest.head(Some(LISTED)),
            all_hands,
            all_targets: has_few_targets.then_some(hardest),
            spread: (count_bins, hands),
            shares: (target_bins, shares),
            worth: has(Keep::Counts).then(|| TileWorth::of(dataset)).transpose()?,
            draft,
        })
    }

    /// The number of targets that the average hand reaches.
    pub fn mean_count(&self) -> f64 {
        self.totals.pairs as f64 / self.totals.hands as f64
    }
}

/// Every hand with its count, the best first.
fn ranked(dataset: &Dataset) -> Result<DataFrame, StepError> {
    let mut all = Batch::default();
    all.tiles.reserve_exact(dataset.totals().hands as usize * dataset.rules().hand_size());
    for part in 0..dataset.parts() {
        for batch in dataset.read(part, Keep::Counts)? {
            let batch = batch?;
            all.extend_from(&batch, 0..batch.len());
        }
    }
    let mut order = (0..all.len()).collect_vec();
    order.sort_unstable_by_key(|&at| (Reverse(all.counts[at]), all.row(at).hand));
    let counts = Column::new("count".into(), order.iter().map(|&at| all.counts[at]).collect_vec());
    let hands = tables::hand_column("hand", order.iter().map(|&at| all.row(at).hand));
    Ok(DataFrame::new(all.len(), vec![hands, counts])?)
}

/// The share of hands for each run of targets, and the `listed` hardest targets.
fn tally(dataset: &Dataset, bins: Bins, listed: usize, budget: Budget) -> Result<(Vec<Share>, DataFrame), StepError> {
    let mut runs = vec![(i64::MAX, 0, 0); bins.iter().count()];
    let mut hardest = BinaryHeap::new();
    for frame in Table::Targets.frames_within(dataset, &Table::Targets.schema(dataset.keep()), budget)? {
        let frame = frame?;
        let [targets, hands] = [frame.column("target")?.i64()?, frame.column("hands")?.i64()?];
        for (target, hands) in targets.into_no_null_iter().zip(hands.into_no_null_iter()) {
            let (least, sum, most) = &mut runs[bins.place(target)];
            (*least, *sum, *most) = (hands.min(*least), *sum + hands, hands.max(*most));
            if hardest.len() < listed {
                hardest.push((hands, target));
            } else if let Some(mut easiest) = hardest.peek_mut().filter(|easiest| hands < easiest.0) {
                *easiest = (hands, target);
            }
        }
    }
    let of_all = |hands: i64| hands as f64 / dataset.totals().hands as f64;
    let share =
        |((least, sum, most), size)| Share { least: of_all(least), mean: of_all(sum) / size, most: of_all(most) };
    let (hands, targets): (Vec<i64>, Vec<i64>) = hardest.into_sorted_vec().into_iter().unzip();
    Ok((runs.into_iter().zip(bins.sizes()).map(share).collect(), df!("target" => targets, "hands" => hands)?))
}

fn picks(dataset: &Dataset, bins: Bins, budget: Budget) -> Result<Vec<Pick>, StepError> {
    let draft = query::draft(dataset, 1, budget)?.frame.head(Some(SHOWN_PICKS));
    let pick = |row: usize| -> Result<Pick, StepError> {
        let hand = Hand::new(serde_json::from_value(cell_value(draft.column("hand")?.get(row)?))?)?;
        let found = dataset.find(&hand, Keep::Bitmaps)?;
        let mut reached = vec![0.0; bins.iter().count()];
        dataset.rules().targets().reached(&found.bitmaps).for_each(|target| reached[bins.place(target)] += 1.0);
        let shares = reached.into_iter().zip(bins.sizes()).map(|(reached, size)| reached / size).collect();
        Ok(Pick { hand, count: found.counts[0], shares })
    };
    (0..draft.height()).map(pick).collect()
}
