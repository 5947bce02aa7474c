//! What a second dataset gains and loses beside a first, on the hands and targets that both have.
//!
//! Each thread holds a run of the first dataset's parts, and looks those hands up in the second. So the two may be cut
//! into parts in any way.

use super::bits;
use super::error::{QueryError, Result};
use super::lookup::Lookup;
use super::ranking::{Ranking, Scored, Scoring, frame_rows};
use crate::tables::{FRAME_ROWS, hand_column, hold, join_frames};
use itertools::{Itertools, izip};
use polars::prelude::*;
use rayon::prelude::*;
use reachmap_enumerator::dataset::{Dataset, Keep};
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::{Order, Rules, TargetRange, Tile};
use serde::Deserialize;
use std::{ops::Range, str::FromStr};

/// The most that a thread holds of datasets that are cut differently. The more it holds, the fewer parts of the second
/// dataset are read by several threads.
const MOST_RUN_BYTES: u64 = 160_000_000;

/// The rows of a comparison. Each has `gained`, the pairs of a hand and a target that only the second dataset reaches,
/// and `lost`, those that only the first does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum CompareBy {
    /// One row, which starts with the numbers of `hands` and `targets` that both datasets have.
    #[default]
    Total,
    /// A row for each `hand` that differs. The most changed come first, ties in lexicographic order.
    Hand,
    /// A row for each `target` that differs, ascending.
    Target,
    /// A row for each `hand` and `target` that differ, in the order of the first dataset's hands.
    Pair,
}

impl FromStr for CompareBy {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_lowercase().as_str() {
            "total" => Ok(Self::Total),
            "hand" => Ok(Self::Hand),
            "target" => Ok(Self::Target),
            "pair" => Ok(Self::Pair),
            _ => Err(format!("`{text}` is unknown; use one of total, hand, target, pair")),
        }
    }
}

impl TryFrom<String> for CompareBy {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// What a whole comparison adds up to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ChangeTotals {
    /// The hands that both datasets have.
    pub hands: i64,
    /// The targets that both datasets have.
    pub targets: i64,
    /// The pairs of those that only the second reaches.
    pub gained: i64,
    /// The pairs of those that only the first reaches.
    pub lost: i64,
}

/// What a second dataset gains and loses beside a first.
pub struct Changes<'a> {
    first: &'a Dataset,
    second: &'a Dataset,
    lookup: Lookup<'a>,
    /// The targets that both have.
    targets: TargetRange,
    budget: Budget,
}

/// Some hands that both datasets have, in the first one's order, with bitmaps of the targets that both have.
struct MatchedHands {
    tiles: Vec<Tile>,
    first: Vec<u8>,
    /// The targets that just one of the datasets reaches.
    changed: Vec<u8>,
    /// Each hand's gained and lost targets.
    counts: Vec<[i64; 2]>,
}

/// One of [`MatchedHands`] that has gained or lost a target.
struct ChangedHand<'a> {
    hand: &'a [Tile],
    first: &'a [u8],
    changed: &'a [u8],
    counts: [i64; 2],
}

impl ChangedHand<'_> {
    /// The bit of each target that differs, and 1 if it is lost or 0 if it is gained.
    fn targets(&self) -> impl Iterator<Item = (usize, usize)> {
        bits::ones(self.changed).map(|bit| (bit, usize::from(bits::bit(self.first, bit))))
    }
}

impl<'a> Changes<'a> {
    /// Refuses datasets that lack bitmaps, have hands of different sizes, or share no target.
    pub fn new(first: &'a Dataset, second: &'a Dataset, budget: Budget) -> Result<Self> {
        first.require(Keep::Bitmaps)?;
        let (lookup, ours, theirs) = (Lookup::new(second)?, first.rules(), second.rules());
        if ours.hand_size() != theirs.hand_size() {
            return Err(nothing_shared(
                "hand",
                format!("their hands have {} and {} tiles", ours.hand_size(), theirs.hand_size()),
            ));
        }
        let (ours, theirs) = (ours.targets(), theirs.targets());
        let targets = TargetRange::new(ours.low().max(theirs.low()), ours.high().min(theirs.high()))
            .map_err(|_| nothing_shared("target", format!("their targets are {ours} and {theirs}")))?;
        Ok(Self { first, second, lookup, targets, budget })
    }

    /// All the rows at once.
    pub fn collect(self, by: CompareBy) -> Result<DataFrame> {
        let (mut frames, mut left) = (Vec::new(), self.budget.share(2));
        Self { budget: left, ..self }.run(by, |frame| -> Result<()> {
            left = hold(&frame, left)?;
            frames.push(frame);
            Ok(())
        })?;
        join_frames(frames.into_iter().map(Ok))
    }

    /// Hands the rows to `take` a frame at a time, and stops at the first error. There is always a first frame.
    pub fn run<E: From<QueryError>>(
        &self,
        by: CompareBy,
        mut take: impl FnMut(DataFrame) -> Result<(), E>,
    ) -> Result<ChangeTotals, E> {
        let mut take = |frame: Result<DataFrame>| take(frame?);
        match by {
            CompareBy::Total => {
                let totals @ ChangeTotals { hands, targets, gained, lost } =
                    self.scan(self.budget, |_| Ok::<_, E>(()))?;
                let frame = df!("hands" => [hands], "targets" => [targets], "gained" => [gained], "lost" => [lost]);
                take(frame.map_err(QueryError::from)).map(|()| totals)
            }
            CompareBy::Hand => {
                let (totals, frames) = self.by_hand()?;
                frames.into_iter().try_for_each(take).map(|()| totals)
            }
            CompareBy::Target => {
                let (totals, frames) = self.by_target()?;
                frames.into_iter().try_for_each(take).map(|()| totals)
            }
            CompareBy::Pair => self.by_pair(take),
        }
    }

    fn by_hand(&self) -> Result<(ChangeTotals, impl Iterator<Item = Result<DataFrame>>)> {
        // One share of the budget is for the scan, one for ranking and one for a frame.
        let (scoring, share) = (Scoring { best: self.targets.width() as i64, values: 2 }, self.budget.share(3));
        share.less(self.thread_bytes().max(Ranking::least_bytes(self.first, scoring, usize::MAX)))?;
        let (ranking, _) = Ranking::new(self.first, scoring, usize::MAX, share)?;
        let totals = self.scan(share, |ChangedHand { hand, counts: [gained, lost], .. }| -> Result<()> {
            Ok(ranking.offer([(hand, gained + lost, [gained, lost])].into_iter())?)
        })?;
        let columns = |scored: &Scored| vec![scored.column(0, "gained"), scored.column(1, "lost")];
        Ok((totals, ranking.finish()?.frames(share, columns)))
    }

    fn by_target(&self) -> Result<(ChangeTotals, impl Iterator<Item = Result<DataFrame>>)> {
        let width = self.targets.width();
        let budget = self.budget.after(((width + 8 * width.min(FRAME_ROWS)) * size_of::<[i64; 2]>()) as u64);
        budget.less(self.thread_bytes())?;
        let mut counts = vec![[0i64; 2]; width];
        let totals = self.scan(budget, |row| -> Result<()> {
            row.targets().for_each(|(bit, is_lost)| counts[bit][is_lost] += 1);
            Ok(())
        })?;
        let low = self.targets.low();
        let frame = move |start: usize| {
            let differing = (start..width.min(start + FRAME_ROWS)).filter(|&bit| counts[bit] != [0, 0]);
            let rows = differing.map(|bit| (low + bit as i64, counts[bit][0], counts[bit][1]));
            let (targets, gained, lost): (Vec<_>, Vec<_>, Vec<_>) = rows.multiunzip();
            Ok(df!("target" => targets, "gained" => gained, "lost" => lost)?)
        };
        Ok((totals, (0..width).step_by(FRAME_ROWS).map(frame)))
    }

    fn by_pair<E: From<QueryError>>(
        &self,
        mut take: impl FnMut(Result<DataFrame>) -> Result<(), E>,
    ) -> Result<ChangeTotals, E> {
        let (hand_size, half) = (self.first.rules().hand_size(), self.budget.share(2));
        let frame = |(tiles, targets, lost): (Vec<Tile>, Vec<i64>, Vec<i64>)| {
            let columns = vec![
                hand_column("hand", tiles.chunks(hand_size)),
                Column::new("target".into(), targets),
                Column::new("gained".into(), lost.iter().map(|lost| 1 - lost).collect_vec()),
                Column::new("lost".into(), lost),
            ];
            Ok(DataFrame::new_infer_height(columns)?)
        };
        let (mut rows, most_rows) = (<(Vec<_>, Vec<_>, Vec<_>)>::default(), frame_rows(half, hand_size + 3));
        let totals = self.scan(half, |row| -> Result<(), E> {
            for (bit, is_lost) in row.targets() {
                rows.0.extend_from_slice(row.hand);
                rows.1.push(self.targets.low() + bit as i64);
                rows.2.push(is_lost as i64);
                if rows.1.len() == most_rows {
                    take(frame(std::mem::take(&mut rows)))?;
                }
            }
            Ok(())
        })?;
        take(frame(rows)).map(|()| totals)
    }

    /// Gives `visit` each hand that differs, in the first dataset's order.
    fn scan<E: From<QueryError>>(
        &self,
        budget: Budget,
        mut visit: impl FnMut(ChangedHand) -> Result<(), E>,
    ) -> Result<ChangeTotals, E> {
        let (hand_size, bytes) = (self.first.rules().hand_size(), self.targets.bitmap_bytes());
        let mut totals = ChangeTotals { targets: self.targets.width() as i64, ..Default::default() };
        let (runs, threads) = self.runs(budget)?;
        for runs in runs.chunks(threads) {
            let matched = |_| runs.par_iter().map(|parts| self.matched(parts.clone())).collect();
            let matched: Result<Vec<_>> = budget.install(self.thread_bytes(), matched);
            for MatchedHands { tiles, first, changed, counts } in matched? {
                for (hand, first, changed, counts) in
                    izip!(tiles.chunks(hand_size), first.chunks(bytes), changed.chunks(bytes), counts)
                {
                    totals.hands += 1;
                    totals.gained += counts[0];
                    totals.lost += counts[1];
                    if counts != [0, 0] {
                        visit(ChangedHand { hand, first, changed, counts })?;
                    }
                }
            }
        }
        if totals.hands == 0 {
            return Err(nothing_shared("hand", "none fits both pools and their quotas".into()).into());
        }
        Ok(totals)
    }

    /// Besides its tiles and two bitmaps, a hand that is held has two counts and its places in two sorted lists.
    fn hand_bytes(&self) -> u64 {
        (size_of::<Tile>() * (self.first.rules().hand_size() + 8) + 2 * self.targets.bitmap_bytes()) as u64
    }

    /// The least that a thread needs: enough to read, and to hold the largest part.
    fn thread_bytes(&self) -> u64 {
        let largest_part = part_hands(self.first).into_iter().max().unwrap_or(0);
        self.first.reading_bytes() + self.second.reading_bytes() + largest_part * self.hand_bytes()
    }

    /// The first dataset's parts in runs, and how many runs can be held at once.
    fn runs(&self, budget: Budget) -> Result<(Vec<Range<usize>>, usize)> {
        let (hands, least) = (part_hands(self.first), self.thread_bytes());
        budget.less(least)?;
        let threads = budget.threads(least);
        let reading = self.first.reading_bytes() + self.second.reading_bytes();
        let run_bytes = budget.share(threads).after(reading).bytes().min(MOST_RUN_BYTES);
        budget.free_large_buffers_near(threads as u64 * run_bytes);
        // Each thread should get a run, though parts do not add up to exactly equal ones.
        let even_hands = self.first.totals().hands.div_ceil(threads as u64) * 5 / 4;
        let is_cut_alike = hands == part_hands(self.second);
        let most_hands = if is_cut_alike { 0 } else { (run_bytes / self.hand_bytes()).min(even_hands) };
        let runs = hands.into_iter().enumerate().map(|(part, hands)| (part..part + 1, hands));
        let runs = runs.coalesce(|run, next| match run.1 + next.1 {
            hands if hands <= most_hands => Ok((run.0.start..next.0.end, hands)),
            _ => Err((run, next)),
        });
        Ok((runs.map(|run| run.0).collect(), threads))
    }

    fn matched(&self, parts: Range<usize>) -> Result<MatchedHands> {
        let (ours, theirs, bytes) = (self.first.rules(), self.second.rules(), self.targets.bitmap_bytes());
        let copy = |copy: &mut [u8], bitmap: &[u8], rules: &Rules| {
            let first_bit = self.targets.low().abs_diff(rules.targets().low()) as usize;
            bits::copy_bits(copy, bitmap, first_bit, self.targets.width());
        };
        let most_hands = parts.clone().map(|part| self.first.hands_in(part) as usize).sum::<usize>();
        let (mut tiles, mut first) = (Vec::with_capacity(most_hands * ours.hand_size()), vec![0; most_hands * bytes]);
        let mut bitmaps = first.chunks_mut(bytes);
        for part in parts {
            for batch in self.first.read(part, Keep::Bitmaps)? {
                for (row, bitmap) in batch?.rows().filter(|row| theirs.has(row.hand)).zip(&mut bitmaps) {
                    tiles.extend_from_slice(row.hand);
                    copy(bitmap, row.bitmap, ours);
                }
            }
        }
        // A dataset in a fixed order has one hand, whose tiles are as they were written.
        let only_hand = match (ours.arithmetic().order, theirs.arithmetic().order) {
            (Order::Free, Order::Free) => None,
            (_, Order::Free) => Some(tiles.iter().copied().sorted().collect_vec()),
            _ => Some(theirs.pool().as_written().take(tiles.len()).collect()),
        };
        let stored = only_hand.as_ref().unwrap_or(&tiles).chunks(ours.hand_size());
        let (hands, places): (Vec<_>, Vec<usize>) = stored.zip(0..).sorted().unzip();
        let (mut changed, mut counts) = (vec![0; hands.len() * bytes], vec![[0; 2]; hands.len()]);
        self.lookup.for_each(&hands, |at, row| {
            let start = places[at] * bytes;
            let (first, changed) = (&first[start..][..bytes], &mut changed[start..][..bytes]);
            copy(changed, row.bitmap, theirs);
            bits::combine(changed, first, |second, first| second ^ first);
            let lost = bits::shared(changed, first);
            counts[places[at]] = [bits::shared(changed, changed) - lost, lost];
        })?;
        Ok(MatchedHands { tiles, first, changed, counts })
    }
}

fn part_hands(dataset: &Dataset) -> Vec<u64> {
    (0..dataset.parts()).map(|part| dataset.hands_in(part)).collect()
}

fn nothing_shared(thing: &str, why: String) -> QueryError {
    QueryError::Question(format!("the datasets have no {thing} in common, so there is nothing to compare: {why}"))
}
