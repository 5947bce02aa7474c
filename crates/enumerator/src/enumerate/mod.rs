//! Rules to bitmaps: a [`Plan`] cuts a pool's hands into parts and computes any of them.
#![allow(unused_variables)]

use crate::memory::Memory;
use crate::rules::{Arithmetic, Rules, TargetRange, Tile};
use std::time::Duration;

/// Why hands could not be enumerated.
#[derive(Debug, thiserror::Error)]
pub enum EnumerateError {
    /// The work does not fit the memory budget.
    #[error("these rules need about {needed} of memory, more than the {budget} allowed; pass --memory {needed}")]
    Memory {
        /// A budget that would do.
        needed: Memory,
        /// The budget given.
        budget: Memory,
    },
}

/// Consecutive rows of a part. Their number depends only on the rules; their bitmaps take about a megabyte, or one row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Batch {
    /// Each row's tiles, joined.
    pub tiles: Vec<Tile>,
    /// Each row's number of targets reached.
    pub counts: Vec<i64>,
    /// Each row's bitmap, joined.
    pub bitmaps: Vec<u8>,
}

/// Receives one part's rows, in order.
pub trait PartSink {
    /// Why the rows could not be taken.
    type Error: From<EnumerateError> + Send;

    /// Takes the next rows.
    fn push(&mut self, batch: Batch) -> Result<(), Self::Error>;

    /// Ends the part.
    fn finish(self) -> Result<(), Self::Error>;
}

/// A pool's hands, cut into parts in a way that depends only on the rules.
#[derive(Debug)]
pub struct Plan {
    rules: Rules,
}

impl Plan {
    /// Cuts the hands into parts, or refuses rules with no hand or too many.
    pub fn new(rules: &Rules) -> Result<Self, EnumerateError> {
        unimplemented!()
    }

    /// The rules.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The number of hands.
    pub fn hands(&self) -> u64 {
        unimplemented!()
    }

    /// The number of parts, which count from 0.
    pub fn parts(&self) -> usize {
        unimplemented!()
    }

    /// The number of hands in a part.
    pub fn hands_in(&self, part: usize) -> u64 {
        unimplemented!()
    }

    /// The part that holds a hand which the rules admit.
    pub fn part_of(&self, hand: &[Tile]) -> usize {
        unimplemented!()
    }

    /// The expected peak memory of [`Plan::run`] on the current rayon pool, or the refusal that it would give.
    pub fn peak_memory(&self, budget: Memory) -> Result<Memory, EnumerateError> {
        unimplemented!()
    }

    /// Computes a little of the job: the estimated time of all of it on one thread, and rows to size files by.
    pub fn sample(&self, budget: Memory) -> Result<(Duration, Batch), EnumerateError> {
        unimplemented!()
    }

    /// Computes `parts` on the current rayon pool, each into the sink that `open` gives. Stops at the first error.
    pub fn run<S: PartSink>(
        &self,
        parts: &[usize],
        budget: Memory,
        open: impl Fn(usize) -> Result<S, S::Error> + Sync,
    ) -> Result<(), S::Error> {
        unimplemented!()
    }
}

/// The bitmap of one hand.
pub fn reach(
    hand: &[Tile],
    targets: TargetRange,
    arithmetic: &Arithmetic,
    budget: Memory,
) -> Result<Vec<u8>, EnumerateError> {
    unimplemented!()
}
