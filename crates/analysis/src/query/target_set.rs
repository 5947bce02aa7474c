//! The targets that all of some hands reach, that any of them does, or that one does and the others do not.

use super::bits;
use super::error::{QueryError, Result};
use super::lookup::Lookup;
use crate::tables::{FRAME_ROWS, join_frames_within, reached_from};
use itertools::Itertools;
use polars::prelude::*;
use reachmap_enumerator::dataset::{Dataset, DatasetError, Keep};
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::{Hand, Tile};

/// Some targets of a dataset, ascending. Its one column is `target`.
pub struct TargetSet {
    low: i64,
    bitmap: Vec<u8>,
    budget: Budget,
}

impl TargetSet {
    /// The targets that every one of `hands` reaches. There must be at least one hand.
    pub fn common(dataset: &Dataset, hands: &[Hand], budget: Budget) -> Result<Self> {
        if hands.is_empty() {
            return Err(QueryError::Question("no hand was given, so there is nothing to have in common".into()));
        }
        Self::filled(u8::MAX, dataset, budget)?.combined(dataset, hands, |ours, theirs| ours & theirs)
    }

    /// The targets that any of `hands` reaches.
    pub fn union(dataset: &Dataset, hands: &[Hand], budget: Budget) -> Result<Self> {
        Self::filled(0, dataset, budget)?.combined(dataset, hands, |ours, theirs| ours | theirs)
    }

    /// The targets of `hand` that none of `others` reaches.
    pub fn diff(dataset: &Dataset, hand: &Hand, others: &[Hand], budget: Budget) -> Result<Self> {
        let own = Self::union(dataset, std::slice::from_ref(hand), budget)?;
        own.combined(dataset, others, |ours, theirs| ours & !theirs)
    }

    fn filled(byte: u8, dataset: &Dataset, budget: Budget) -> Result<Self> {
        dataset.require(Keep::Bitmaps)?;
        let targets = dataset.rules().targets();
        let budget = budget.less(dataset.reading_bytes() + targets.bitmap_bytes() as u64)?;
        Ok(Self { low: targets.low(), bitmap: vec![byte; targets.bitmap_bytes()], budget })
    }

    fn combined(mut self, dataset: &Dataset, hands: &[Hand], operation: impl Fn(u8, u8) -> u8) -> Result<Self> {
        // Each hand is held as it was given and as the dataset stores it, and has a place in a sorted list.
        let hand_bytes = 2 * (2 * size_of::<Hand>() + size_of::<Tile>() * dataset.rules().hand_size());
        self.budget.less((hands.len() * hand_bytes) as u64)?;
        let stored = hands.iter().map(|hand| dataset.rules().admit(hand).map_err(DatasetError::from));
        let stored: Vec<Hand> = stored.try_collect()?;
        let distinct = stored.iter().map(|hand| &hand[..]).sorted().dedup().collect_vec();
        Lookup::new(dataset)?.for_each(&distinct, |_, row| bits::combine(&mut self.bitmap, row.bitmap, &operation))?;
        Ok(self)
    }

    /// All the rows at once.
    pub fn collect(&self) -> Result<DataFrame> {
        join_frames_within(self.frames(), self.budget)
    }

    /// The rows a frame at a time. There is always a first frame.
    pub fn frames(&self) -> impl Iterator<Item = Result<DataFrame>> {
        let windows = self.bitmap.chunks(FRAME_ROWS / 8).zip((self.low..).step_by(FRAME_ROWS));
        windows.map(|(bits, low)| Ok(df!("target" => reached_from(low, bits).collect_vec())?))
    }
}

/// The targets of `hand` that none of `others` reaches, as one frame.
pub fn diff(dataset: &Dataset, hand: &Hand, others: &[Hand], budget: Budget) -> Result<DataFrame> {
    TargetSet::diff(dataset, hand, others, budget)?.collect()
}
