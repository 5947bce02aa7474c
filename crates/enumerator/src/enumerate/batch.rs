//! Hands with their counts and bitmaps, as they pass from the engines to files and to queries.

use super::error::EnumerateError;
use crate::measure::Measure;
use crate::rules::{Order, Rules, Tile};
use std::ops::Range;

/// Consecutive rows of a part. Their number depends only on the rules; their bitmaps take about a megabyte, or one row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Batch {
    /// Each row's tiles, joined.
    pub tiles: Vec<Tile>,
    /// Each row's number of targets reached.
    pub counts: Vec<i64>,
    /// Each row's bitmap, joined. It is empty if the bitmaps were not kept or not read.
    pub bitmaps: Vec<u8>,
    /// For each [`Measure`]: its value for each target reached, ascending, row after row. It
    /// is empty if it was not measured or not read.
    pub measures: [Vec<i64>; Measure::ALL.len()],
}

/// One row of a [`Batch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HandRow<'a> {
    /// The tiles.
    pub hand: &'a [Tile],
    /// The number of targets reached.
    pub count: i64,
    /// The targets reached. It is empty if the batch has no bitmaps.
    pub bitmap: &'a [u8],
}

impl Batch {
    /// Rows with no target reached, for hands that are given as stacks of the pool.
    pub(super) fn blank(rules: &Rules, hands: &[u32]) -> Self {
        let tiles = match rules.arithmetic().order {
            Order::Free | Order::Prefer => {
                hands.iter().map(|&stack| rules.pool().stacks()[stack as usize].tile).collect()
            }
            Order::Fixed => rules.pool().as_written().collect(),
        };
        let rows = hands.len() / rules.hand_size();
        Self {
            tiles,
            counts: vec![0; rows],
            bitmaps: vec![0; rows * rules.targets().bitmap_bytes()],
            ..Self::default()
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.counts.len()
    }

    /// Whether it has no row.
    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    /// The rows, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = HandRow<'_>> + DoubleEndedIterator + Clone {
        let widths = self.widths();
        (0..self.len()).map(move |at| self.row_with(widths, at))
    }

    /// One row.
    ///
    /// # Panics
    ///
    /// If there is no such row.
    #[inline]
    pub fn row(&self, at: usize) -> HandRow<'_> {
        self.row_with(self.widths(), at)
    }

    /// The targets that the rows before this one reach, which is where its measures start.
    pub fn pairs_before(&self, row: usize) -> usize {
        self.counts[..row].iter().sum::<i64>() as usize
    }

    /// The number of deals of each row's hand, stopping at `u64::MAX`.
    pub(crate) fn deals(&self, rules: &Rules) -> Vec<u64> {
        self.rows().map(|row| rules.deals(row.hand).try_into().unwrap_or(u64::MAX)).collect()
    }

    /// The tiles, and the bytes of bitmap, in each row.
    #[inline]
    fn widths(&self) -> (usize, usize) {
        (self.tiles.len() / self.len().max(1), self.bitmaps.len() / self.len().max(1))
    }

    #[inline]
    fn row_with(&self, (tiles, bytes): (usize, usize), at: usize) -> HandRow<'_> {
        HandRow {
            hand: &self.tiles[at * tiles..][..tiles],
            count: self.counts[at],
            bitmap: &self.bitmaps[at * bytes..][..bytes],
        }
    }

    /// Adds copies of some of another batch's rows after these.
    pub fn extend_from(&mut self, other: &Self, rows: Range<usize>) {
        let (tiles, bytes) = other.widths();
        self.tiles.extend_from_slice(&other.tiles[rows.start * tiles..rows.end * tiles]);
        self.bitmaps.extend_from_slice(&other.bitmaps[rows.start * bytes..rows.end * bytes]);
        for (ours, theirs) in self.measures.iter_mut().zip(&other.measures).filter(|(_, theirs)| !theirs.is_empty()) {
            ours.extend_from_slice(&theirs[other.pairs_before(rows.start)..other.pairs_before(rows.end)]);
        }
        self.counts.extend_from_slice(&other.counts[rows]);
    }

    /// Adds the rows of another batch after these.
    pub fn append(&mut self, mut other: Self) {
        if self.is_empty() {
            *self = other;
        } else {
            self.tiles.append(&mut other.tiles);
            self.counts.append(&mut other.counts);
            self.bitmaps.append(&mut other.bitmaps);
            self.measures.iter_mut().zip(&mut other.measures).for_each(|(ours, theirs)| ours.append(theirs));
        }
    }
}

/// Receives one part's rows, in order.
///
/// A run that finds its threads short of memory drops its unfinished sinks, and opens those parts again with fewer
/// threads. So a sink should have no lasting effect until it is finished.
pub trait PartSink {
    /// Why the rows could not be taken.
    type Error: From<EnumerateError> + Send;

    /// Takes the next rows.
    fn push(&mut self, batch: Batch) -> Result<(), Self::Error>;

    /// Ends the part.
    fn finish(self) -> Result<(), Self::Error>;
}
