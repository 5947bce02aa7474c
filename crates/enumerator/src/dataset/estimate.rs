//! What a job will take, and the refusal of one that cannot fit.

use super::layout::Layout;
use super::manifest::Header;
use super::takeover::Takeover;
use super::tally::TALLY_BYTES_PER_TARGET;
use super::{DatasetError, Job, Keep, Summary, TargetTally, Totals, part};
use crate::enumerate::{Batch, EnumerateError};
use crate::memory::{Budget, Memory};
use bytesize::ByteSize;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{io, path};

/// Starting the process, and writing and syncing the manifest.
const START_TIME: Duration = Duration::from_millis(4);

/// Making, syncing and renaming one file on a local disk, and writing one byte to it.
const SECONDS_PER_FILE: f64 = 3e-4;
const SECONDS_PER_BYTE: f64 = 5e-10;

/// A distinct tile of the pool, in each copy of the rules that is held or read back.
const BYTES_PER_TILE: u64 = 320;

/// A thread's zstd context, and the compressed copy of a batch of the usual size.
const THREAD_BYTES: u64 = 3_000_000;

/// A file's name and entry in the listing and the manifest, with their JSON.
const BOOKKEEPING_BYTES_PER_FILE: u64 = 800;

/// A thread has its part's tally, and those of the summary files that it has begun.
const TALLIES_PER_THREAD: u64 = 4;

/// A file's schema, footer and entry in the manifest, and on average half a block of the disk.
const DISK_BYTES_PER_FILE: u64 = 5000;

/// What a job is expected to take. A figure is `None` where one hand is too much for a quick sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Estimate {
    /// The exact number of hands.
    pub hands: u64,
    /// The exact number of Arrow files.
    pub files: usize,
    /// Peak memory.
    pub memory: Option<Memory>,
    /// The size of the files.
    pub disk_bytes: Option<u64>,
    /// Wall time on the current rayon pool.
    pub time: Option<Duration>,
}

impl Job {
    /// Computes a small sample and scales it to the shard. Writes nothing.
    pub fn estimate(&self) -> Result<Estimate, DatasetError> {
        let layout = Layout::new(&self.rules, self.keep, self.measure)?;
        layout.check_width()?;
        let files = layout.files_of(self.shard);
        let hands = layout.hands_in(layout.parts_for(&files));
        let forecast = layout.plan.forecast(self.budget(&layout)?)?;
        let row = RowCost::measure(&layout.header, forecast.rows)?;
        let disk_bytes = row.map(|row| disk_bytes(&layout, &files, row.bytes));
        let time = forecast.time.zip(row).zip(disk_bytes).map(|((computing, row), bytes)| {
            let storing =
                row.seconds * hands as f64 + SECONDS_PER_FILE * files.len() as f64 + SECONDS_PER_BYTE * bytes as f64;
            let seconds = computing.as_secs_f64() * hands as f64 / layout.plan.hands() as f64
                + storing / forecast.threads.min(files.len()).max(1) as f64;
            Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX).saturating_add(START_TIME)
        });
        Ok(Estimate { hands, files: files.len(), memory: forecast.memory, disk_bytes, time })
    }

    /// The refusal that [`Job::run`] would give for a lack of disk or for what `dir` holds. Writes nothing.
    pub fn check(&self, dir: &Path) -> Result<(), DatasetError> {
        let layout = self.layout_in(dir)?;
        let place = Takeover::plan(dir, &layout.header, self.force)?.place(dir);
        let mut files = layout.files_of(self.shard);
        files.retain(|&file| !place.join(layout.header.name(file)).exists());
        self.check_disk(&layout, &files, dir)
    }

    /// What the files leave of the job's memory for the engines, if that may be enough.
    pub(super) fn budget(&self, layout: &Layout) -> Result<Budget, DatasetError> {
        let left = |keep| left_by_files(self.memory.into(), layout, keep);
        match layout.plan.check(left(self.keep)) {
            Ok(()) => Ok(left(self.keep)),
            Err(refusal) if layout.plan.check(left(Keep::Bitmaps)).is_ok() => {
                Err(DatasetError::TotalsTooLarge(refusal))
            }
            Err(refusal) => Err(EnumerateError::Memory(refusal).into()),
        }
    }

    /// Refuses `files` if they will not fit. A sample is computed only if they might not fit uncompressed.
    pub(super) fn check_disk(&self, layout: &Layout, files: &[usize], dir: &Path) -> Result<(), DatasetError> {
        let Some(free) = free_bytes(dir) else { return Ok(()) };
        let pairs = self.rules.targets().width() * self.measure.iter().count();
        let plain_row = self.rules.targets().bitmap_bytes() + (self.rules.hand_size() + 2 + pairs) * size_of::<i64>();
        if disk_bytes(layout, files, plain_row as f64) <= free {
            return Ok(());
        }
        let sample = layout.plan.forecast(self.budget(layout)?)?.rows;
        let Some(row) = RowCost::measure(&layout.header, sample.clone())? else { return Ok(()) };
        let needed = disk_bytes(layout, files, row.bytes);
        if needed <= free {
            return Ok(());
        }
        let mut fitting = Vec::new();
        for keep in
            [Keep::Counts, Keep::Summary].into_iter().filter(|&keep| keep < self.keep && self.measure.is_empty())
        {
            let layout = Layout::new(&self.rules, keep, self.measure)?;
            let row = RowCost::measure(&layout.header, sample.clone())?.unwrap_or(row);
            let bytes = disk_bytes(&layout, &layout.files_of(self.shard), row.bytes);
            if bytes <= free {
                fitting.push((keep, ByteSize(bytes)));
            }
        }
        Err(DatasetError::Disk { dir: dir.into(), needed: ByteSize(needed), free: ByteSize(free), fitting })
    }
}

/// What is left of a budget once the list of files has its memory, and each thread has enough to write one.
fn left_by_files(budget: Budget, layout: &Layout, keep: Keep) -> Budget {
    let targets = layout.header.rules.targets();
    let per_thread = match keep {
        Keep::Bitmaps => targets.bitmap_bytes() as u64,
        _ => targets.width() as u64 * TALLY_BYTES_PER_TARGET * TALLIES_PER_THREAD,
    };
    let bookkeeping = layout.header.files() as u64 * BOOKKEEPING_BYTES_PER_FILE
        + layout.header.rules.pool().stacks().len() as u64 * BYTES_PER_TILE;
    budget.after(bookkeeping).with_thread_cost(THREAD_BYTES + per_thread)
}

fn disk_bytes(layout: &Layout, files: &[usize], bytes_per_row: f64) -> u64 {
    let (parts, summaries) = files.split_at(files.partition_point(|&file| file < layout.header.parts));
    let rows = layout.hands_in(parts.iter().copied()) as f64 * bytes_per_row;
    let targets = summaries.len() as f64 * layout.header.rules.targets().width() as f64;
    // A target's hands and its deals are each compressed to about as many bits as the hands of its file need.
    let bits = (1.0 + layout.plan.hands() as f64 / (layout.header.files() - layout.header.parts).max(1) as f64).log2();
    (rows + targets * 2.0 * bits / 8.0) as u64 + (files.len() as u64 + 1) * DISK_BYTES_PER_FILE
}

/// The room on the disk that has, or would have, `dir`.
fn free_bytes(dir: &Path) -> Option<u64> {
    let dir = path::absolute(dir).ok()?;
    let disk = dir.ancestors().find_map(|folder| fs4::statvfs(folder).ok())?;
    // A file system that gives no size is not known to be full.
    (disk.total_space() > 0).then(|| disk.available_space())
}

/// What it takes to store one row of a part.
#[derive(Clone, Copy, Default)]
struct RowCost {
    bytes: f64,
    seconds: f64,
}

impl RowCost {
    /// Stores a sample's rows. With none, the cost is not known.
    fn measure(header: &Header, sample: Batch) -> Result<Option<Self>, DatasetError> {
        if sample.is_empty() {
            return Ok(None);
        }
        let (rows, template) = (sample.len() as f64, part::template(header));
        let size_with = |batch| -> Result<u64, DatasetError> {
            let mut output = template.start(io::sink())?;
            output.write(&part::encode(&template, &header.rules, batch)?)?;
            Ok(output.finish(String::new(), Totals::default())?.1.bytes)
        };
        let targets = header.rules.targets();
        let tally = (header.keep < Keep::Bitmaps).then(|| TargetTally::new(targets, targets));
        let (empty, start) = (size_with(Batch::default())?, Instant::now());
        if let Some(mut tally) = tally {
            let deals = sample.deals(&header.rules);
            Summary::default().add(&sample, &deals);
            tally.add(&sample.bitmaps, &deals);
        }
        let bytes = if header.parts == 0 { 0 } else { size_with(sample)?.saturating_sub(empty) };
        Ok(Some(Self { bytes: bytes as f64 / rows, seconds: start.elapsed().as_secs_f64() / rows }))
    }
}
