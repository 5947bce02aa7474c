//! Hands in order of a score, such as their count, ties in lexicographic order, sorted in bounded memory.
//!
//! A hand becomes a short key whose bytes sort as the hands should. Keys are sorted in runs. When only the best few
//! are wanted the rest are dropped; otherwise full runs go to temporary files, which are merged as they are read.

use super::error::QueryError;
use crate::tables::{FRAME_ROWS, hand_column};
use itertools::Itertools;
use polars::prelude::*;
use reachmap_enumerator::dataset::Dataset;
use reachmap_enumerator::memory::{Budget, OverBudget};
use reachmap_enumerator::rules::{Rules, Tile};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, binary_heap::PeekMut};
use std::io::{self, BufRead, BufReader, Cursor, Seek, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

/// The most keys sorted at a time: about 60 MB for six small tiles, and a few hundred open files for a billion hands.
const RUN_KEYS: usize = 1 << 21;

/// Fewer keys than this are not worth sorting to find out which can be dropped.
const SHORTEST_RUN_KEYS: usize = 1 << 12;

/// A tight budget makes runs shorter, but no more than this many, since each is an open file.
const MOST_RUNS: usize = 512;

/// A number in a frame, with the copies that building and printing the frame make.
const BYTES_PER_CELL: usize = 48;

/// The rows in a frame of so many numbers a row, if it and what is made of it have `budget`.
pub(super) fn frame_rows(budget: Budget, cells: usize) -> usize {
    (budget.bytes() as usize / (BYTES_PER_CELL * cells)).clamp(1, FRAME_ROWS)
}

/// What hands are ranked by.
#[derive(Clone, Copy)]
pub(super) struct Scoring {
    /// The highest score that a hand can have. The lowest is 0.
    pub(super) best: i64,
    /// How many numbers of targets each hand carries with it: at most 2.
    pub(super) values: usize,
}

impl Scoring {
    pub(super) fn by_count(rules: &Rules) -> Self {
        Self { best: rules.targets().width() as i64, values: 0 }
    }
}

/// Hands with their scores and values, joined.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Scored {
    pub(super) tiles: Vec<Tile>,
    pub(super) scores: Vec<i64>,
    values: [Vec<i64>; 2],
}

impl Scored {
    /// One of the values that the hands carry.
    pub(super) fn column(&self, value: usize, name: &str) -> Column {
        Column::new(name.into(), &self.values[value])
    }
}

/// A key is how far the score is below the best, then each tile, then each value. All are big-endian, in as few bytes
/// as the rules allow.
#[derive(Clone, Copy)]
struct KeyLayout {
    scoring: Scoring,
    score_bytes: usize,
    tile_bytes: usize,
    value_bytes: usize,
    hand_size: usize,
}

impl KeyLayout {
    fn new(rules: &Rules, scoring: Scoring) -> Self {
        let bytes = |largest: i64| largest.max(1).ilog2() as usize / 8 + 1;
        Self {
            scoring,
            score_bytes: bytes(scoring.best),
            tile_bytes: bytes(rules.pool().stacks().last().map_or(0, |stack| stack.tile)),
            value_bytes: bytes(rules.targets().width() as i64),
            hand_size: rules.hand_size(),
        }
    }

    fn key_bytes(self) -> usize {
        self.score_bytes + self.hand_size * self.tile_bytes + self.scoring.values * self.value_bytes
    }

    /// While it is sorted, a key is in a growing list, has a pointer to it, and is copied.
    fn sorting_bytes(self) -> u64 {
        (3 * self.key_bytes() + size_of::<&[u8]>()) as u64
    }

    fn encode(self, (hand, score, values): (&[Tile], i64, [i64; 2]), keys: &mut Vec<u8>) {
        let mut put = |value: i64, bytes: usize| keys.extend((0..bytes).rev().map(|byte| (value >> (8 * byte)) as u8));
        put(self.scoring.best - score, self.score_bytes);
        hand.iter().for_each(|&tile| put(tile, self.tile_bytes));
        values[..self.scoring.values].iter().for_each(|&value| put(value, self.value_bytes));
    }

    fn decode(self, key: &[u8], scored: &mut Scored) {
        let number = |bytes: &[u8]| bytes.iter().fold(0, |number, &byte| number << 8 | i64::from(byte));
        let (shortfall, rest) = key.split_at(self.score_bytes);
        let (tiles, values) = rest.split_at(self.hand_size * self.tile_bytes);
        scored.scores.push(self.scoring.best - number(shortfall));
        scored.tiles.extend(tiles.chunks_exact(self.tile_bytes).map(number));
        scored.values.iter_mut().zip(values.chunks(self.value_bytes)).for_each(|(all, value)| all.push(number(value)));
    }
}

/// The fewest keys that a run may have, and the most that are of use.
fn run_keys(dataset: &Dataset, top: usize) -> (usize, usize) {
    let hands = dataset.totals().hands as usize;
    let wanted = top.min(hands).saturating_mul(2).clamp(SHORTEST_RUN_KEYS, RUN_KEYS);
    ((hands / MOST_RUNS).clamp(SHORTEST_RUN_KEYS, wanted), wanted)
}

type Run = Box<dyn BufRead + Send>;

/// Collects hands from several threads, and keeps the best `top`.
pub(super) struct Ranking {
    layout: KeyLayout,
    top: usize,
    run_keys: usize,
    /// At least `top` hands are known to have this score or more.
    floor: AtomicI64,
    unsorted: Mutex<Vec<u8>>,
    runs: Mutex<Vec<Run>>,
}

impl Ranking {
    /// A ranking of a dataset's hands within `budget`, and the memory that each thread which offers hands will take.
    pub(super) fn new(
        dataset: &Dataset,
        scoring: Scoring,
        top: usize,
        budget: Budget,
    ) -> Result<(Self, u64), OverBudget> {
        let layout = KeyLayout::new(dataset.rules(), scoring);
        let (key_bytes, (least, wanted)) = (layout.sorting_bytes(), run_keys(dataset, top));
        let thread_bytes = |run_keys: usize| dataset.reading_bytes() + key_bytes * run_keys as u64;
        budget.less(Self::least_bytes(dataset, scoring, top))?;
        let share = budget.share(1 + budget.share(2).threads(thread_bytes(least))).after(dataset.reading_bytes());
        let run_keys = ((share.bytes() / key_bytes) as usize).clamp(least, wanted);
        Ok((Self::with_runs_of(run_keys, layout, top), thread_bytes(run_keys)))
    }

    /// The least budget that [`Ranking::new`] takes. One more run is being filled while a thread sorts its own.
    pub(super) fn least_bytes(dataset: &Dataset, scoring: Scoring, top: usize) -> u64 {
        let key_bytes = KeyLayout::new(dataset.rules(), scoring).sorting_bytes();
        2 * (dataset.reading_bytes() + key_bytes * run_keys(dataset, top).0 as u64)
    }

    fn with_runs_of(run_keys: usize, layout: KeyLayout, top: usize) -> Self {
        let (floor, unsorted, runs) = Default::default();
        Self { layout, top, run_keys, floor, unsorted, runs }
    }

    /// A hand with a lower score than this is not worth offering.
    pub(super) fn floor(&self) -> i64 {
        self.floor.load(Relaxed)
    }

    /// Takes hands, each with its score and values.
    pub(super) fn offer<'a>(&self, hands: impl Iterator<Item = (&'a [Tile], i64, [i64; 2])>) -> io::Result<()> {
        let mut keys = Vec::new();
        hands.for_each(|hand| self.layout.encode(hand, &mut keys));
        let full = {
            let mut unsorted = self.unsorted.lock().expect("no holder panics");
            unsorted.append(&mut keys);
            if unsorted.len() < self.run_keys * self.layout.key_bytes() {
                return Ok(());
            }
            std::mem::take(&mut *unsorted)
        };
        let mut sorted = self.sorted(&full);
        if self.top <= self.run_keys / 2 {
            self.unsorted.lock().expect("no holder panics").append(&mut sorted);
        } else {
            let mut file = tempfile::tempfile()?;
            file.write_all(&sorted)?;
            file.rewind()?;
            self.runs.lock().expect("no holder panics").push(Box::new(BufReader::new(file)));
        }
        Ok(())
    }

    /// The best `top` of `keys`, in order.
    fn sorted(&self, keys: &[u8]) -> Vec<u8> {
        let mut keys: Vec<&[u8]> = keys.chunks_exact(self.layout.key_bytes()).collect();
        if keys.len() > self.top {
            let mut first_dropped = Scored::default();
            self.layout.decode(keys.select_nth_unstable(self.top).1, &mut first_dropped);
            self.floor.fetch_max(first_dropped.scores[0], Relaxed);
            keys.truncate(self.top);
        }
        keys.sort_unstable();
        keys.concat()
    }

    pub(super) fn finish(self) -> io::Result<Ranked> {
        let last_run = self.sorted(&self.unsorted.lock().expect("no holder panics"));
        let mut runs = self.runs.into_inner().expect("no holder panics");
        runs.push(Box::new(Cursor::new(last_run)));
        let mut heads = BinaryHeap::new();
        for (at, run) in runs.iter_mut().enumerate() {
            let mut key = vec![0; self.layout.key_bytes()];
            if read_key(run, &mut key)? {
                heads.push(Reverse((key, at)));
            }
        }
        Ok(Ranked { layout: self.layout, left: self.top, runs, heads })
    }
}

/// The hands of a finished [`Ranking`], best first.
pub(super) struct Ranked {
    layout: KeyLayout,
    left: usize,
    runs: Vec<Run>,
    /// The next key of each run that has one.
    heads: BinaryHeap<Reverse<(Vec<u8>, usize)>>,
}

impl Ranked {
    /// The next `rows` hands, or fewer at the end.
    pub(super) fn take(&mut self, rows: usize) -> io::Result<Scored> {
        let mut scored = Scored::default();
        while scored.scores.len() < rows.min(self.left)
            && let Some(mut head) = self.heads.peek_mut()
        {
            let Reverse((key, run)) = &mut *head;
            self.layout.decode(key, &mut scored);
            if !read_key(&mut self.runs[*run], key)? {
                PeekMut::pop(head);
            }
        }
        self.left -= scored.scores.len();
        Ok(scored)
    }

    /// The hands a frame at a time: `hand`, then the `columns` made from their scores and values. There is always a first
    /// frame.
    pub(super) fn frames<F: FnMut(&Scored) -> Vec<Column>>(
        mut self,
        budget: Budget,
        mut columns: F,
    ) -> impl Iterator<Item = Result<DataFrame, QueryError>> + use<F> {
        let hand_size = self.layout.hand_size;
        let (rows, mut is_done) = (frame_rows(budget, hand_size + 2 + self.layout.scoring.values), false);
        let mut next_frame = move || {
            let scored = self.take(rows)?;
            let all = [hand_column("hand", scored.tiles.chunks(hand_size))].into_iter().chain(columns(&scored));
            Ok(DataFrame::new(scored.scores.len(), all.collect_vec())?)
        };
        std::iter::from_fn(move || {
            let frame: Result<DataFrame, QueryError> = (!is_done).then(&mut next_frame)?;
            is_done = !frame.as_ref().is_ok_and(|frame| frame.height() == rows);
            Some(frame)
        })
    }
}

fn read_key(run: &mut Run, key: &mut [u8]) -> io::Result<bool> {
    if run.fill_buf()?.is_empty() { Ok(false) } else { run.read_exact(key).map(|()| true) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng};

    #[test]
    fn the_length_of_runs_changes_no_ranking() {
        let pool = "1-70000x2".parse().unwrap();
        let rules = Rules::new(pool, 2, vec![], "1-256".parse().unwrap(), Default::default()).unwrap();
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let mut draw = |largest| random.random_range(0..=largest);
        let hands = (0..2000).map(|_| ([draw(70000), draw(300)], draw(8) * 32)).collect_vec();
        let expected = hands.iter().sorted_by_key(|&&(hand, count)| (-count, hand)).collect_vec();
        for (run_keys, top) in [16, 100, 5000].into_iter().cartesian_product([0, 1, 8, 9, 700, usize::MAX]) {
            let ranking = Ranking::with_runs_of(run_keys, KeyLayout::new(&rules, Scoring::by_count(&rules)), top);
            for batch in hands.chunks(7) {
                let worthy = batch.iter().filter(|(_, count)| *count >= ranking.floor());
                ranking.offer(worthy.map(|(hand, count)| (&hand[..], *count, [0; 2]))).unwrap();
            }
            let scored = ranking.finish().unwrap().take(usize::MAX).unwrap();
            let best = &expected[..top.min(hands.len())];
            assert_eq!(scored.scores, best.iter().map(|row| row.1).collect_vec());
            assert_eq!(scored.tiles, best.iter().flat_map(|row| row.0).collect_vec());
        }
    }
}
