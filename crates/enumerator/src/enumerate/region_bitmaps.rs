//! Where a region's bitmaps come from: the kernel as far as it can go, and then the forward engine.

use super::batch::Batch;
use crate::engine::exact::forward::{CacheKind, ForwardEngine, KnownTargets};
use crate::engine::room::OutOfRoom;
use crate::engine::vector::{Kernel, PreparedRegion, VectorLevel};
use crate::engine::{self, Engine};
use crate::memory::{Budget, OverBudget};
use crate::rules::Rules;
use crate::task::stop_if_asked;
use rayon::prelude::*;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The bitmaps of one region's hands.
pub struct RegionBitmaps<'a> {
    kernel: Option<Box<dyn PreparedRegion>>,
    forward: Option<&'a ForwardEngines<'a>>,
}

impl<'a> RegionBitmaps<'a> {
    /// Does the kernel's shared work within `bytes`. What it cannot find is left to `forward`.
    pub fn with_kernel(
        (engine, kernel): (Engine, &Kernel),
        forward: &'a ForwardEngines<'a>,
        level: VectorLevel,
        bytes: u64,
    ) -> Result<Self, OutOfRoom> {
        Ok(Self { kernel: Some(kernel.prepare(level, bytes)?), forward: (engine != Engine::Kernel).then_some(forward) })
    }

    /// The forward engine alone.
    pub fn without_kernel(forward: &'a ForwardEngines<'a>) -> Self {
        Self { kernel: None, forward: Some(forward) }
    }

    /// The bytes of the kernel's stored rows.
    pub fn kernel_row_bytes(&self) -> u64 {
        self.kernel.as_ref().map_or(0, |kernel| kernel.row_bytes())
    }

    /// The rows of some of the region's hands, which are given as stacks of the pool.
    pub fn batch(&self, rules: &Rules, hands: &[u32]) -> Result<Batch, OverBudget> {
        let mut batch = Batch::blank(rules, hands);
        if let Some(kernel) = &self.kernel {
            kernel.finish_hands(hands, &mut batch.bitmaps, &mut batch.counts);
        }
        if let Some(forward) = self.forward {
            forward.complete(
                &mut batch,
                if self.kernel.is_some() { KnownTargets::FromKernel } else { KnownTargets::None },
            )?;
        }
        Ok(batch)
    }
}

/// One forward engine for each thread, kept from batch to batch for the rows that it has cached.
pub struct ForwardEngines<'a> {
    rules: &'a Rules,
    engines: Vec<Mutex<ForwardEngine>>,
    /// One engine's share.
    budget: Budget,
    /// The limit for one hand that the backward engine takes over.
    most_work: u64,
}

impl<'a> ForwardEngines<'a> {
    /// Engines with no rows yet, which share `budget`.
    pub fn new(rules: &'a Rules, budget: Budget, most_work: u64) -> Self {
        let is_one_hand = rules.pool().size() == rules.hand_size() as u64;
        let threads = if is_one_hand { 1 } else { rayon::current_num_threads() };
        let budget = budget.share(threads);
        let engines = ForwardEngine::for_threads(rules.arithmetic(), rules.targets(), threads, budget.bytes() as usize);
        Self { rules, engines: engines.into_iter().map(Mutex::new).collect(), budget, most_work }
    }

    /// The cache, the number of tiles and the bytes of each row that the first thread can see.
    pub fn row_sizes(&self) -> Vec<(CacheKind, usize, usize)> {
        self.engine(0).row_sizes()
    }

    fn engine(&self, thread: usize) -> MutexGuard<'_, ForwardEngine> {
        self.engines[thread % self.engines.len()].lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn complete(&self, batch: &mut Batch, known: KnownTargets) -> Result<(), OverBudget> {
        let (hand_size, targets) = (self.rules.hand_size(), self.rules.targets());
        let bitmaps = batch.bitmaps.par_chunks_mut(targets.bitmap_bytes());
        batch.tiles.par_chunks(hand_size).zip(bitmaps).zip(&mut batch.counts).try_for_each(|((hand, bitmap), count)| {
            stop_if_asked();
            let engine = &mut self.engine(rayon::current_thread_index().unwrap_or(0));
            engine::complete_bitmap(engine, (hand, known), bitmap, (self.budget, self.most_work))?;
            *count = targets.count(bitmap) as i64;
            Ok(())
        })
    }
}
