//! Steps that read every bitmap once.

use crate::study::StepError;
use itertools::Itertools;
use polars::prelude::*;
use reachmap_enumerator::dataset::{Dataset, Keep};
use reachmap_enumerator::enumerate::{Batch, HandRow};
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::{TargetRange, Tile};
use sha2::{Digest, Sha256};

/// For each distance up to `within`, and for all beyond it, the pairs whose nearest answer is that far off.
/// `deals` counts each pair once for each deal of its hand, and is null past 2^63.
pub fn distances(
    dataset: &Dataset,
    targets: Option<TargetRange>,
    answers: Option<TargetRange>,
    within: u16,
    budget: Budget,
) -> Result<DataFrame, StepError> {
    let all = dataset.rules().targets();
    let answers = answers.unwrap_or(all);
    let targets = targets.unwrap_or(answers);
    for (inner, outer) in [(answers, all), (targets, answers)] {
        if inner.low() < outer.low() || inner.high() > outer.high() {
            let order = "`targets` must lie within `answers`, and `answers` within the rule set's targets";
            return Err(format!("{inner} is not within {outer}; {order}").into());
        }
    }
    let beyond = i64::from(within) + 1;
    let sums = add_up(dataset, budget, 2 * (beyond as usize + 1), |hand, bitmap, sums| {
        let deals = deals_of(dataset, hand);
        let mut add = |distance: i64, pairs: u128| {
            sums[2 * distance as usize] += pairs;
            sums[2 * distance as usize + 1] += pairs * deals;
        };
        let mut missed = 0;
        // Only the targets between two answers are visited. A mark far outside each end closes the first and last gap.
        let reached = all.reached(bitmap).filter(|value| answers.iter().contains(value));
        let mut below = answers.low() - beyond;
        for above in reached.chain([answers.high() + beyond]) {
            for target in (below + 1).max(targets.low())..above.min(targets.high() + 1) {
                add((target - below).min(above - target).min(beyond), 1);
                missed += 1;
            }
            below = above;
        }
        add(0, targets.width() as u128 - missed);
    })?;
    let (pairs, deals): (Vec<_>, Vec<_>) = sums.into_iter().tuples::<(_, _)>().unzip();
    let or_more = (0..=beyond).map(|distance| distance == beyond).collect_vec();
    Ok(df!("distance" => (0..=beyond).collect_vec(), "or_more" => or_more, "pairs" => pairs, "deals" => deals)?)
}

/// A total past 2^63 is never given, so nothing is lost by stopping at 2^64.
fn deals_of(dataset: &Dataset, hand: &[Tile]) -> u128 {
    dataset.rules().deals(hand).min(u64::MAX.into())
}

/// For each tile as the target: the ways to deal a hand and then that tile, and those of them that can be solved.
pub fn dealt_targets(dataset: &Dataset, budget: Budget) -> Result<DataFrame, StepError> {
    let rules = dataset.rules();
    let (stacks, targets) = (rules.pool().stacks(), rules.targets());
    if let Some(stack) = stacks.iter().find(|stack| targets.bit_of(stack.tile).is_none()) {
        return Err(
            format!("the tile {} could be the target; widen the targets {targets} to hold it", stack.tile).into()
        );
    }
    let sums = add_up(dataset, budget, 2 * stacks.len(), |hand, bitmap, sums| {
        let deals = deals_of(dataset, hand);
        for (stack, sums) in stacks.iter().zip(sums.chunks_exact_mut(2)) {
            let left = stack.copies as usize - hand.iter().filter(|&&tile| tile == stack.tile).count();
            let games = deals * left as u128;
            sums[0] = sums[0].saturating_add(games);
            sums[1] = sums[1].saturating_add(if targets.is_reached(bitmap, stack.tile) { games } else { 0 });
        }
    })?;
    let sums = Option::<Vec<_>>::from_iter(sums).ok_or("a total is past 2^63; use a pool with fewer copies")?;
    let (games, solved): (Vec<i64>, Vec<i64>) = sums.into_iter().tuples::<(_, _)>().unzip();
    Ok(df!("target" => stacks.iter().map(|stack| stack.tile).collect_vec(), "games" => games, "solved" => solved)?)
}

/// One row: the SHA-256 of all bitmaps joined, hands in lexicographic order.
pub fn digest(dataset: &Dataset, budget: Budget) -> Result<DataFrame, StepError> {
    let (rules, totals) = (dataset.rules(), dataset.totals());
    // Every row is held, with a place in the sorted list.
    let row_bytes = rules.targets().bitmap_bytes() + size_of::<Tile>() * (rules.hand_size() + 1) + size_of::<HandRow>();
    let bytes = totals.hands.saturating_mul(row_bytes as u64);
    budget.less(bytes.saturating_add(dataset.reading_bytes()))?;
    let keep = |mut batches: Vec<Batch>, batch: &Batch| {
        batches.push(batch.clone());
        batches
    };
    let join = |first: Vec<Batch>, rest| first.into_iter().chain(rest).collect();
    let batches =
        budget.after(bytes).install(dataset.reading_bytes(), |_| dataset.fold(Keep::Bitmaps, Vec::new, keep, join))?;
    let mut hasher = Sha256::new();
    for HandRow { bitmap, .. } in batches.iter().flat_map(Batch::rows).sorted_unstable_by_key(|row| row.hand) {
        hasher.update(bitmap);
    }
    let sha256 = format!("{:02x}", hasher.finalize().iter().format(""));
    Ok(df!("hands" => [totals.hands as i64], "pairs" => [totals.pairs as i64], "sha256" => [sha256])?)
}

/// The `length` sums that `add` builds from every hand and its bitmap. One past 2^63 is `None`.
fn add_up(
    dataset: &Dataset,
    budget: Budget,
    length: usize,
    add: impl Fn(&[Tile], &[u8], &mut [u128]) + Sync,
) -> Result<Vec<Option<i64>>, StepError> {
    // A thread may hold the sums of a few runs of parts, until they are merged.
    let thread_bytes = dataset.reading_bytes() + (4 * length * size_of::<u128>()) as u64;
    budget.less(thread_bytes)?;
    let sums = budget.install(thread_bytes, |_| {
        dataset.fold(
            Keep::Bitmaps,
            || vec![0u128; length],
            |mut sums, batch| {
                batch.rows().for_each(|row| add(row.hand, row.bitmap, &mut sums));
                sums
            },
            |first, rest| first.iter().zip(rest).map(|(a, b)| a.saturating_add(b)).collect(),
        )
    })?;
    Ok(sums.into_iter().map(|sum| sum.try_into().ok()).collect())
}
