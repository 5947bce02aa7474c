//! The memory that it takes to read a whole dataset into tables.

use super::FRAME_ROWS;
use super::parquet::ENCODER_BYTES;
use reachmap_enumerator::dataset::Dataset;
use reachmap_enumerator::memory::{Budget, OverBudget};

/// What a process gains once it writes any Parquet: the pages of polars' code, and its buffers.
pub const POLARS_BYTES: u64 = 16_000_000;

/// A page ranks up to this many hands at once, for its draft or its list, each with its tiles twice and about 48 bytes
/// more.
const RANKED_HANDS: u64 = 1 << 18;
const RANKED_BYTES: u64 = 48;

/// What the smallest draft takes besides its reading of the dataset, for which it allows less than half of its budget.
const LEAST_DRAFT_BYTES: u64 = 2_000_000;

/// The most that a thread holds of ordinary rows: a batch as it is stored, a frame of it, and a row group to encode.
const THREAD_BYTES: u64 = 3 * ENCODER_BYTES;

/// A row is held in about this many forms at once. It matters where there are too few rows to fill a frame.
const ROW_COPIES: u64 = 4;

/// A bitmap is held compressed, plain, and in a frame. It matters where one alone is larger than a frame should be.
const BITMAP_COPIES: u64 = 3;

/// A target's hands and deals in a thread's tally, in the one that it is merged with, and in a frame.
const TALLY_BYTES: u64 = 56;

/// Tallying more targets in one reading of the dataset saves little time.
const MOST_WINDOW_FRAMES: u64 = 64;

/// Runs `work` on as many threads as can read the dataset at once, and gives it what one of them has left for a tally.
///
/// The allocator keeps memory for every thread that has worked, so do all of a command's work within one call.
pub fn within_budget<T: Send>(
    dataset: &Dataset,
    budget: Budget,
    work: impl FnOnce(Budget) -> T + Send,
) -> Result<T, OverBudget> {
    let (targets, hand_size) = (dataset.rules().targets(), dataset.rules().hand_size());
    let (width, bitmap_bytes) = (targets.width() as u64, targets.bitmap_bytes() as u64);
    let row_bytes = bitmap_bytes + size_of::<i64>() as u64 * (hand_size as u64 + 5);
    let all_rows = dataset.totals().hands.saturating_mul(row_bytes).saturating_add(width * TALLY_BYTES);
    let reading = all_rows.saturating_mul(ROW_COPIES).min(THREAD_BYTES) + BITMAP_COPIES * bitmap_bytes;
    let least = reading + width.min(FRAME_ROWS as u64) * TALLY_BYTES;
    let ranking = dataset.totals().hands.min(RANKED_HANDS) * (RANKED_BYTES + (2 * hand_size * size_of::<i64>()) as u64);
    let budget = budget.after(POLARS_BYTES + ranking);
    budget.less(least.max(LEAST_DRAFT_BYTES + 3 * dataset.reading_bytes()))?;
    Ok(budget.install(least, |share| work(share.after(reading))))
}

/// The targets to tally in one reading of the dataset, if each thread has `share` for its tally. They fill whole
/// frames.
pub(super) fn window_targets(share: Budget) -> usize {
    (share.bytes() / TALLY_BYTES / FRAME_ROWS as u64).clamp(1, MOST_WINDOW_FRAMES) as usize * FRAME_ROWS
}

/// What a thread that has `share` uses of it for its tally.
pub(crate) fn tally_bytes(dataset: &Dataset, share: Budget) -> usize {
    window_targets(share).min(dataset.rules().targets().width()) * TALLY_BYTES as usize
}
