//! Some of a dataset's hands, best first.

use super::error::{QueryError, admit_targets};
use super::ranking::{Ranked, Ranking, Scored, Scoring};
use super::{bits, frontier};
use crate::tables::join_frames_within;
use itertools::Itertools;
use polars::prelude::*;
use polars_arrow::bitmap::MutableBitmap;
use reachmap_enumerator::dataset::{Dataset, Keep};
use reachmap_enumerator::enumerate::{Batch, HandRow};
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::{Hand, Quota, TargetRange, Tile};
use std::io;

/// What a hand must do and hold. Every condition must be met.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HandFilter {
    /// It reaches all of these targets.
    pub reach: Vec<TargetRange>,
    /// It reaches none of these targets.
    pub miss: Vec<TargetRange>,
    /// It holds these tiles, each as many times as it is listed.
    pub with: Vec<Tile>,
    /// It holds none of these tiles.
    pub without: Vec<Tile>,
    /// It meets all of these quotas.
    pub quotas: Vec<Quota>,
}

/// A choice of a dataset's hands. Its rows start with `hand` and `count`. The best come first, ties in lexicographic
/// order.
pub struct Selection<'a> {
    dataset: &'a Dataset,
    kind: SelectionKind,
    top: usize,
    budget: Budget,
}

enum SelectionKind {
    Ranking,
    Passing(Conditions),
    Frontier,
    /// With the one row of the given hand.
    Similar(Batch),
    Complements(Batch),
}

/// A [`HandFilter`] that is ready to test rows.
#[derive(Default)]
struct Conditions {
    reach: Mask,
    miss: Mask,
    /// Each tile that is needed, and how many times.
    with: Vec<(usize, Tile)>,
    /// Ascending.
    without: Vec<Tile>,
    quotas: Vec<Quota>,
}

impl Conditions {
    fn passes(&self, HandRow { hand, bitmap, .. }: HandRow) -> bool {
        self.with.iter().all(|&(times, wanted)| hand.iter().filter(|&&tile| tile == wanted).count() >= times)
            && hand.iter().all(|tile| self.without.binary_search(tile).is_err())
            && self.quotas.iter().all(|quota| quota.admits(hand))
            && self.reach.meets(bitmap, |mask, bits| mask & !bits)
            && self.miss.meets(bitmap, |mask, bits| mask & bits)
    }
}

impl<'a> Selection<'a> {
    fn new(dataset: &'a Dataset, kind: SelectionKind) -> Self {
        Self { dataset, kind, top: usize::MAX, budget: Budget::default() }
    }

    /// Every hand, with a third column `rank`: 1 plus the number of better hands.
    pub fn ranking(dataset: &'a Dataset) -> Self {
        Self::new(dataset, SelectionKind::Ranking)
    }

    /// The hands that reach every target that `hand` does, itself included.
    pub fn supersets(dataset: &'a Dataset, hand: &Hand) -> Result<Self, QueryError> {
        let reach = Mask::new(dataset.find(hand, Keep::Bitmaps)?.bitmaps);
        Ok(Self::new(dataset, SelectionKind::Passing(Conditions { reach, ..Conditions::default() })))
    }

    /// The hands that reach no target that `hand` does not, itself included.
    pub fn subsets(dataset: &'a Dataset, hand: &Hand) -> Result<Self, QueryError> {
        let miss = Mask::new(dataset.find(hand, Keep::Bitmaps)?.bitmaps.into_iter().map(|byte| !byte).collect());
        Ok(Self::new(dataset, SelectionKind::Passing(Conditions { miss, ..Conditions::default() })))
    }

    /// The other hands, by `similarity`: the number of targets `shared` with `hand`, over the number that either
    /// reaches. It is 1 where neither reaches any.
    pub fn similar(dataset: &'a Dataset, hand: &Hand) -> Result<Self, QueryError> {
        Ok(Self::new(dataset, SelectionKind::Similar(dataset.find(hand, Keep::Bitmaps)?)))
    }

    /// The other hands, by `together`: the number of targets that either they or `hand` reach.
    pub fn complements(dataset: &'a Dataset, hand: &Hand) -> Result<Self, QueryError> {
        Ok(Self::new(dataset, SelectionKind::Complements(dataset.find(hand, Keep::Bitmaps)?)))
    }

    /// The hands whose targets are no strict subset of another hand's.
    pub fn frontier(dataset: &'a Dataset) -> Self {
        Self::new(dataset, SelectionKind::Frontier)
    }

    /// The hands that pass `filter`.
    pub fn filter(dataset: &'a Dataset, filter: &HandFilter) -> Result<Self, QueryError> {
        let pool = dataset.rules().pool();
        if let Some(tile) = filter.with.iter().find(|&&tile| pool.copies(tile) == 0) {
            return Err(QueryError::Question(format!("no hand holds {tile}, which is not in the pool {pool}")));
        }
        let conditions = Conditions {
            reach: Mask::of_targets(dataset, &filter.reach)?,
            miss: Mask::of_targets(dataset, &filter.miss)?,
            with: filter.with.iter().copied().sorted().dedup_with_count().collect(),
            without: filter.without.iter().copied().sorted().collect(),
            quotas: filter.quotas.clone(),
        };
        Ok(Self::new(dataset, SelectionKind::Passing(conditions)))
    }

    /// Only the best `top` of them.
    pub fn top(self, top: usize) -> Self {
        Self { top, ..self }
    }

    /// The same choice, made within a budget of memory other than the default.
    pub fn within(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// All the rows at once.
    pub fn collect(&self) -> Result<DataFrame, QueryError> {
        join_frames_within(self.frames()?, self.budget.share(2))
    }

    /// The rows a frame at a time. There is always a first frame, and the whole dataset is read before it.
    pub fn frames(&self) -> Result<impl Iterator<Item = Result<DataFrame, QueryError>> + use<>, QueryError> {
        // One share of the budget is for ranking, one for a frame and what is made of it, and one for any search.
        let share = self.budget.share(if matches!(self.kind, SelectionKind::Frontier) { 3 } else { 2 });
        let ranked = self.ranked(share)?;
        let scores = |scored: &Scored, name: &str| Column::new(name.into(), &scored.scores);
        let columns: Box<dyn FnMut(&Scored) -> _ + Send> = match self.kind {
            SelectionKind::Passing(_) | SelectionKind::Frontier => {
                Box::new(move |scored| vec![scores(scored, "count")])
            }
            SelectionKind::Complements(_) => {
                Box::new(move |scored| vec![scored.column(0, "count"), scores(scored, "together")])
            }
            SelectionKind::Similar(_) => Box::new(|scored| {
                let shares = scored.scores.iter().map(|&score| f64::from_bits(score as u64)).collect_vec();
                vec![scored.column(0, "count"), scored.column(1, "shared"), Column::new("similarity".into(), shares)]
            }),
            SelectionKind::Ranking => {
                let (mut place, mut rank, mut last_count) = (0i64, 0, None);
                Box::new(move |scored| {
                    let ranks = scored.scores.iter().map(|&count| {
                        place += 1;
                        if last_count.replace(count) != Some(count) {
                            rank = place;
                        }
                        rank
                    });
                    vec![scores(scored, "count"), Column::new("rank".into(), ranks.collect_vec())]
                })
            }
        };
        Ok(ranked.frames(share, columns))
    }

    fn ranked(&self, budget: Budget) -> Result<Ranked, QueryError> {
        let (dataset, top, by_count) = (self.dataset, self.top, Scoring::by_count(self.dataset.rules()));
        match &self.kind {
            SelectionKind::Ranking if dataset.keep() == Keep::Summary => self.ranked_from_summary(),
            SelectionKind::Ranking => rank_hands(dataset, Keep::Counts, top, budget, |_| true),
            SelectionKind::Passing(conditions) => {
                let mask_bytes = conditions.reach.bytes.len() + conditions.miss.bytes.len();
                let keep = if mask_bytes == 0 { Keep::Counts } else { Keep::Bitmaps };
                rank_hands(dataset, keep, top, budget.after(mask_bytes as u64), |row| conditions.passes(row))
            }
            SelectionKind::Frontier => {
                dataset.require(Keep::Bitmaps)?;
                budget.less(frontier::least_bytes(dataset).max(Ranking::least_bytes(dataset, by_count, top)))?;
                with_ranking(dataset, by_count, top, budget, |ranking| {
                    let offer =
                        |rows: &[HandRow]| Ok(ranking.offer(rows.iter().map(|row| (row.hand, row.count, [0; 2])))?);
                    frontier::for_each(dataset, budget, offer)
                })
            }
            SelectionKind::Complements(given) => {
                self.ranked_beside(given, Scoring { values: 1, ..by_count }, budget, |_, together| together)
            }
            SelectionKind::Similar(given) => {
                // Floats that are not negative sort as their bits do.
                let score = |shared, together| if together == 0 { 1.0 } else { shared as f64 / together as f64 };
                let score = |shared: i64, together: i64| f64::to_bits(score(shared, together)) as i64;
                self.ranked_beside(given, Scoring { best: score(1, 1), values: 2 }, budget, score)
            }
        }
    }

    /// The hands but the given one, by a `score` of the numbers of targets that both reach and that either does. Each
    /// carries its count, and the first of those numbers.
    fn ranked_beside(
        &self,
        given: &Batch,
        scoring: Scoring,
        budget: Budget,
        score: impl Fn(i64, i64) -> i64 + Sync,
    ) -> Result<Ranked, QueryError> {
        let given = given.row(0);
        rank_scored(
            self.dataset,
            Keep::Bitmaps,
            scoring,
            self.top,
            budget.after(given.bitmap.len() as u64),
            |row, _| {
                let shared = bits::shared(given.bitmap, row.bitmap);
                (row.hand != given.hand).then(|| (score(shared, given.count + row.count - shared), [row.count, shared]))
            },
        )
    }

    fn ranked_from_summary(&self) -> Result<Ranked, QueryError> {
        let summary = self.budget.install(self.dataset.reading_bytes(), |_| self.dataset.summary())?;
        let kept = summary.best().len();
        if (kept as u64) < self.dataset.totals().hands.min(self.top as u64) {
            return Err(QueryError::OnlyBestKept(kept));
        }
        let (ranking, _) =
            Ranking::new(self.dataset, Scoring::by_count(self.dataset.rules()), self.top.min(kept), self.budget)?;
        ranking.offer(summary.best().iter().map(|best| (&best.hand[..], best.count, [0; 2])))?;
        Ok(ranking.finish()?)
    }
}

/// The best `top` hands: `hand`, `count` and `rank`.
pub fn rank(dataset: &Dataset, top: usize) -> Result<DataFrame, QueryError> {
    Selection::ranking(dataset).top(top).collect()
}

/// The best `top` hands whose rows pass a test. A row's bitmap is empty unless `keep` has it.
pub(super) fn rank_hands(
    dataset: &Dataset,
    keep: Keep,
    top: usize,
    budget: Budget,
    passes: impl Fn(HandRow) -> bool + Sync,
) -> Result<Ranked, QueryError> {
    let score = |row: HandRow, floor| (row.count >= floor && passes(row)).then_some((row.count, [0; 2]));
    rank_scored(dataset, keep, Scoring::by_count(dataset.rules()), top, budget, score)
}

/// The best `top` of the hands to which `score` gives a score and values. It is told the least score that is of use.
fn rank_scored(
    dataset: &Dataset,
    keep: Keep,
    scoring: Scoring,
    top: usize,
    budget: Budget,
    score: impl Fn(HandRow, i64) -> Option<(i64, [i64; 2])> + Sync,
) -> Result<Ranked, QueryError> {
    dataset.require(keep)?;
    with_ranking(dataset, scoring, top, budget, |ranking| {
        let offer = |offered: io::Result<()>, batch: &Batch| {
            let floor = ranking.floor();
            let scored =
                batch.rows().filter_map(|row| score(row, floor).map(|(score, values)| (row.hand, score, values)));
            offered.and_then(|()| ranking.offer(scored.filter(|&(_, score, _)| score >= floor)))
        };
        Ok(dataset.fold(keep, || Ok(()), offer, Result::and)??)
    })
}

/// Has `fill` offer hands to a ranking, on as many threads as can read the dataset and sort at once.
fn with_ranking(
    dataset: &Dataset,
    scoring: Scoring,
    top: usize,
    budget: Budget,
    fill: impl FnOnce(&Ranking) -> Result<(), QueryError> + Send,
) -> Result<Ranked, QueryError> {
    let (ranking, thread_bytes) = Ranking::new(dataset, scoring, top, budget)?;
    budget.after(thread_bytes).install(thread_bytes, |_| fill(&ranking))?;
    Ok(ranking.finish()?)
}

/// Some targets, as the stretch of a bitmap from the first byte that has one to the last.
#[derive(Default)]
struct Mask {
    first_byte: usize,
    bytes: Vec<u8>,
}

impl Mask {
    fn new(mut bytes: Vec<u8>) -> Self {
        bytes.truncate(bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        let first_byte = bytes.iter().position(|&byte| byte != 0).unwrap_or(0);
        bytes.drain(..first_byte);
        Self { first_byte, bytes }
    }

    fn of_targets(dataset: &Dataset, ranges: &[TargetRange]) -> Result<Self, QueryError> {
        if ranges.is_empty() {
            return Ok(Self::default());
        }
        let known = dataset.rules().targets();
        let mut bitmap = MutableBitmap::from_len_zeroed(known.width());
        for &range in ranges {
            admit_targets(dataset.rules(), range)?;
            range.iter().filter_map(|target| known.bit_of(target)).for_each(|bit| bitmap.set(bit, true));
        }
        Ok(Self::new(bitmap.as_slice().to_vec()))
    }

    /// Whether `offending` finds no bit in any byte of the mask and the same byte of the bitmap.
    fn meets(&self, bitmap: &[u8], offending: impl Fn(u8, u8) -> u8) -> bool {
        bits::has_none(&self.bytes, &bitmap[self.first_byte..], offending)
    }
}
