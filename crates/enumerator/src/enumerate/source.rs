//! Where a region's bitmaps come from: the vector kernel if it can make them, or else the exact store.

use super::EnumerateError;
use super::region::Region;
use crate::exact::Reacher;
use crate::kernel::{Bitmaps, Kernel, TooLarge, VectorLevel};
use crate::memory::Memory;
use crate::rules::{Order, Rules, Tile};
use arrow_buffer::bit_chunk_iterator::UnalignedBitChunk;
use rayon::prelude::*;
use std::sync::{Mutex, PoisonError};

/// The bitmaps of one region's hands.
pub enum Source<'a> {
    /// The vector kernel, with its shared work done.
    Kernel(Box<dyn Bitmaps>),
    /// The exact store.
    Exact(ExactSource<'a>),
}

impl<'a> Source<'a> {
    /// Chooses the store for a region and prepares it, within `budget` bytes.
    pub fn new(rules: &'a Rules, region: &Region, level: VectorLevel, budget: u64) -> Result<Self, TooLarge> {
        match Kernel::new(rules, region) {
            Some(kernel) if kernel.memory() > budget => Err(TooLarge),
            Some(kernel) => kernel.run(level, budget).map(Self::Kernel),
            None => Ok(Self::Exact(ExactSource::new(rules, budget))),
        }
    }

    /// Writes the bitmap and the count of each of `hands`, which are given as stacks of the pool. Bitmaps start at zero.
    pub fn fill(&self, hands: &[u32], bitmaps: &mut [u8], counts: &mut [i64]) -> Result<(), EnumerateError> {
        match self {
            Self::Kernel(kernel) => kernel.fill(hands, bitmaps, counts),
            Self::Exact(exact) => exact.fill(hands, bitmaps, counts)?,
        }
        Ok(())
    }
}

/// The tiles of hands that are given as stacks of the pool.
pub fn tiles_of(rules: &Rules, hands: &[u32]) -> Vec<Tile> {
    match rules.arithmetic().order {
        Order::Free => hands.iter().map(|&stack| rules.pool().stacks()[stack as usize].tile).collect(),
        Order::Fixed => rules.pool().as_written().collect(),
    }
}

/// One exact store for each thread, kept from batch to batch for the rows that it has cached.
pub struct ExactSource<'a> {
    rules: &'a Rules,
    reachers: Vec<Mutex<Reacher>>,
}

impl<'a> ExactSource<'a> {
    /// Empty stores that share `budget` bytes.
    pub fn new(rules: &'a Rules, budget: u64) -> Self {
        let is_one_hand = rules.pool().size() == rules.hand_size() as u64;
        let threads = if is_one_hand { 1 } else { rayon::current_num_threads() };
        let reachers = Reacher::siblings(*rules.arithmetic(), rules.targets(), Memory::from_bytes(budget), threads);
        Self { rules, reachers: reachers.into_iter().map(Mutex::new).collect() }
    }

    fn fill(&self, hands: &[u32], bitmaps: &mut [u8], counts: &mut [i64]) -> Result<(), EnumerateError> {
        let (rules, tiles) = (self.rules, tiles_of(self.rules, hands));
        let rows =
            tiles.par_chunks(rules.hand_size()).zip(bitmaps.par_chunks_mut(rules.targets().bitmap_bytes())).zip(counts);
        rows.try_for_each(|((hand, bitmap), count)| {
            let thread = rayon::current_thread_index().unwrap_or(0) % self.reachers.len();
            let mut reacher = self.reachers[thread].lock().unwrap_or_else(PoisonError::into_inner);
            reacher.reach(hand, bitmap)?;
            *count = UnalignedBitChunk::new(bitmap, 0, rules.targets().width()).count_ones() as i64;
            Ok(())
        })
    }
}
