//! A little of a run, done for real on one thread, to measure what its hands cost.

use super::batch::Batch;
use super::plan::Plan;
use super::region_bitmaps::{ForwardEngines, RegionBitmaps};
use crate::engine::Engine;
use crate::engine::exact::forward::CacheKind;
use crate::engine::vector::{Kernel, VectorLevel};
use crate::memory::Budget;
use crate::rules::{Hand, Region, Rules};
use itertools::Itertools;
use std::time::{Duration, Instant};

/// A region is cut until the kernel is expected to need no more than this, and it has no more than so many hands.
const KERNEL_BYTES: u64 = 32 << 20;
const MOST_HANDS: u64 = 1 << 15;

/// The most that an engine may take. With the limit on the backward engine's operations, this bounds the time too.
pub const MOST_BYTES: u64 = 128 << 20;
const MOST_WORK: u64 = 1 << 24;

/// The time after which a sample starts no more hands.
const TIME: Duration = Duration::from_millis(25);

/// The most bytes of rows that a sample keeps.
const KEPT_BYTES: usize = 1 << 18;

/// What some hands of a region cost.
pub struct Sample {
    /// The kernel's shared work for each hand, and the same in [its own units](Kernel::work_per_hand).
    pub kernel_seconds: f64,
    pub kernel_work: f64,
    /// The kernel's stored rows: their real bytes over their expected bytes.
    pub kernel_row_ratio: f64,
    /// The rest of the time for each hand, once the forward engine has its rows.
    pub hand_seconds: f64,
    /// The time that the forward engine took to build its rows.
    pub row_seconds: f64,
    /// Those rows: for each cache and number of tiles, how many there are and their bytes.
    pub forward_rows: Vec<((CacheKind, usize), (u64, u64))>,
    /// The hands that were finished.
    pub hands: u64,
    /// Some of their rows.
    pub rows: Batch,
}

impl Plan {
    /// Computes some hands of a region, unless even one is too much for a sample. Call it on a pool of one thread.
    pub(super) fn sample(&self, mut region: Region, level: VectorLevel, budget: Budget) -> Option<Sample> {
        let (rules, pool) = (self.rules(), self.pool());
        let budget = budget.at_most(MOST_BYTES);
        let forward = ForwardEngines::new(rules, budget, MOST_WORK);
        loop {
            let (engine, hands) = (self.engine(&region), region.hand_count(pool));
            let kernel = engine.uses_kernel().then(|| Kernel::new(rules, &region));
            let bytes = kernel.as_ref().map_or(0, |kernel| kernel.memory().expected());
            if (hands <= MOST_HANDS && bytes <= KERNEL_BYTES) || (hands == 1 && bytes <= budget.bytes()) {
                let start = Instant::now();
                let bitmaps = match &kernel {
                    Some(kernel) => RegionBitmaps::with_kernel((engine, kernel), &forward, level, budget.bytes()).ok(),
                    None => Some(RegionBitmaps::without_kernel(&forward)),
                };
                if let Some(bitmaps) = bitmaps {
                    let kernel_seconds = start.elapsed().as_secs_f64() / hands as f64;
                    let mut sample = Sample { kernel_seconds, ..time_hands(rules, &region, &bitmaps, &forward)? };
                    if let Some(kernel) = kernel {
                        sample.kernel_work = kernel.work_per_hand();
                        sample.kernel_row_ratio =
                            bitmaps.kernel_row_bytes() as f64 / kernel.memory().expected_rows() as f64;
                    }
                    return Some(sample);
                }
            }
            if hands == 1 {
                return (engine == Engine::Kernel).then(|| self.sample_without_a_tile(&region, level, budget))?;
            }
            region = region.split(pool).into_iter().max_by_key(|piece| piece.hand_count(pool))?;
        }
    }

    /// For one hand that is too much for a sample: the same hand less its middle tile. The kernel's units of work then
    /// scale its time up. Its row stands in for the hand's.
    fn sample_without_a_tile(&self, region: &Region, level: VectorLevel, budget: Budget) -> Option<Sample> {
        let (rules, tiles) = (self.rules(), region.largest_hand(self.pool()));
        let fewer = [&tiles[..tiles.len() / 2], &tiles[tiles.len() / 2 + 1..]].concat();
        let smaller = Rules::of_hand(&Hand::new(fewer).ok()?, rules.targets(), *rules.arithmetic()).ok()?;
        let sample = Plan::new(&smaller).ok()?.sample(Region::whole(&smaller), level, budget)?;
        let kernel_seconds = sample.kernel_seconds + sample.hand_seconds;
        Some(Sample { kernel_seconds, hand_seconds: 0.0, rows: Batch { tiles, ..sample.rows }, ..sample })
    }
}

/// Finishes runs of a region's hands for a short time, from its middle on.
fn time_hands(rules: &Rules, region: &Region, bitmaps: &RegionBitmaps, forward: &ForwardEngines) -> Option<Sample> {
    let (hand_size, mut hands) = (rules.hand_size(), region.hands(rules.pool().stacks()));
    let middle = hands.len() / hand_size / 2 * hand_size;
    hands.rotate_left(middle);
    let most_at_once = (KEPT_BYTES / rules.targets().bitmap_bytes()).max(1) * hand_size;
    let (start, mut done, mut rows) = (Instant::now(), 0, Batch::default());
    while done < hands.len() && (done == 0 || start.elapsed() < TIME) {
        let end = hands.len().min(done + (done + hand_size).min(most_at_once));
        let batch = bitmaps.batch(rules, &hands[done..end]).ok()?;
        if rows.bitmaps.len() + size_of_val(&rows.tiles[..]) < KEPT_BYTES {
            rows.append(batch);
        }
        done = end;
    }
    let (seconds, row_sizes) = (start.elapsed().as_secs_f64(), forward.row_sizes());
    // The same hands again, now that their rows are kept.
    let start = Instant::now();
    if !row_sizes.is_empty() {
        hands[..done].chunks(most_at_once).try_for_each(|hands| bitmaps.batch(rules, hands).map(drop)).ok()?;
    }
    let with_rows = if row_sizes.is_empty() { seconds } else { start.elapsed().as_secs_f64().min(seconds) };
    let by_size = row_sizes.into_iter().map(|(cache, size, bytes)| ((cache, size), bytes as u64)).into_grouping_map();
    Some(Sample {
        kernel_seconds: 0.0,
        kernel_work: 1.0,
        kernel_row_ratio: 1.0,
        hand_seconds: with_rows / (done / hand_size) as f64,
        row_seconds: seconds - with_rows,
        forward_rows: by_size.fold((0, 0), |(count, total), _, bytes| (count + 1, total + bytes)).into_iter().collect(),
        hands: (done / hand_size) as u64,
        rows,
    })
}
