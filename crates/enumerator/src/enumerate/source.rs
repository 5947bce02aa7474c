//! Where a region's bitmaps come from: the vector kernel as far as it can go, and then the exact store.

use super::EnumerateError;
use crate::exact::Reacher;
use crate::kernel::{Bitmaps, Kernel, TooLarge, VectorLevel};
use crate::memory::Memory;
use crate::rules::{Order, Rules, Tile};
use arrow_buffer::bit_chunk_iterator::UnalignedBitChunk;
use rayon::prelude::*;
use std::sync::{Mutex, PoisonError};

/// The bitmaps of one region's hands.
pub struct Source<'a> {
    kernel: Option<Box<dyn Bitmaps>>,
    exact: Option<&'a ExactSource<'a>>,
}

impl<'a> Source<'a> {
    /// Does the kernel's shared work, if it has any, within `budget` bytes. What it cannot find is left to `exact`.
    pub fn new(
        kernel: Option<Kernel>,
        exact: &'a ExactSource<'a>,
        level: VectorLevel,
        budget: u64,
    ) -> Result<Self, TooLarge> {
        let exact = Some(exact).filter(|_| !kernel.as_ref().is_some_and(Kernel::is_complete));
        let run = |kernel: Kernel| if kernel.memory() > budget { Err(TooLarge) } else { kernel.run(level, budget) };
        Ok(Self { kernel: kernel.map(run).transpose()?, exact })
    }

    /// The exact store alone.
    pub fn exact(exact: &'a ExactSource<'a>) -> Self {
        Self { kernel: None, exact: Some(exact) }
    }

    /// Writes the bitmap and the count of each of `hands`, which are given as stacks of the pool. Bitmaps start at zero.
    pub fn fill(&self, hands: &[u32], bitmaps: &mut [u8], counts: &mut [i64]) -> Result<(), EnumerateError> {
        if let Some(kernel) = &self.kernel {
            kernel.fill(hands, bitmaps, counts);
        }
        self.exact.map_or(Ok(()), |exact| exact.fill(hands, bitmaps, counts, self.kernel.is_some()))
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
        let mut reachers = Reacher::siblings(*rules.arithmetic(), rules.targets(), Memory::from_bytes(budget), threads);
        // A few outlying tiles must not make every row larger.
        let stacks = rules.pool().stacks();
        let usual = stacks.iter().rfind(|stack| stack.tile <= 2 * stacks[stacks.len() / 2].tile);
        reachers.iter_mut().for_each(|reacher| reacher.expect_tile(usual.map_or(0, |stack| stack.tile)));
        Self { rules, reachers: reachers.into_iter().map(Mutex::new).collect() }
    }

    /// Frees the stores in the background: a gigabyte of scattered rows takes a while, and no caller need wait for it.
    pub fn discard(self) {
        let reachers = self.reachers;
        rayon::spawn(move || drop(reachers));
    }

    fn fill(
        &self,
        hands: &[u32],
        bitmaps: &mut [u8],
        counts: &mut [i64],
        has_head_start: bool,
    ) -> Result<(), EnumerateError> {
        let (rules, tiles) = (self.rules, tiles_of(self.rules, hands));
        let rows =
            tiles.par_chunks(rules.hand_size()).zip(bitmaps.par_chunks_mut(rules.targets().bitmap_bytes())).zip(counts);
        rows.try_for_each(|((hand, bitmap), count)| {
            let thread = rayon::current_thread_index().unwrap_or(0) % self.reachers.len();
            let mut reacher = self.reachers[thread].lock().unwrap_or_else(PoisonError::into_inner);
            if has_head_start { reacher.extend(hand, bitmap) } else { reacher.reach(hand, bitmap) }?;
            *count = UnalignedBitChunk::new(bitmap, 0, rules.targets().width()).count_ones() as i64;
            Ok(())
        })
    }
}
