//! Writing a dataset, or whatever a folder still lacks of it.

use super::claim::{self, Claim};
use super::committer::Committer;
use super::folder::{Listing, arrow_files, identify};
use super::layout::Layout;
use super::manifest::Manifest;
use super::sink::{Progress, Writer};
use super::takeover::Takeover;
use super::{DatasetError, Keep, Outcome, Shard, Written, swap};
use crate::measure::MeasureSet;
use crate::memory::Memory;
use crate::rules::Rules;
use std::path::Path;
use std::time::Duration;

/// A request for a dataset, or for one shard of it. It runs on the current rayon pool.
#[derive(Clone, Debug)]
pub struct Job {
    /// The rules.
    pub rules: Rules,
    /// What to store.
    pub keep: Keep,
    /// What to store for each pair, beside the bitmaps.
    pub measure: MeasureSet,
    /// The share of the parts to make.
    pub shard: Shard,
    /// The bound on peak memory.
    pub memory: Memory,
    /// Whether to write to a folder that holds something else. Another dataset there goes once this one is complete.
    pub force: bool,
}

impl Job {
    /// The whole run, keeping bitmaps, within the default memory budget.
    pub fn new(rules: Rules) -> Self {
        Self {
            rules,
            keep: Keep::default(),
            measure: MeasureSet::NONE,
            shard: Shard::default(),
            memory: Memory::default(),
            force: false,
        }
    }

    /// Computes the files that `dir` lacks or holds damaged, and keeps the rest. Whatever stops it, the folder's old
    /// dataset stays whole, and the next run of the same job resumes.
    pub fn run(&self, dir: &Path, progress: &(dyn Fn(Progress) + Sync)) -> Result<Outcome, DatasetError> {
        self.write(dir, progress)?.commit(|_| Ok(Vec::new()))
    }

    /// All of [`Job::run`] but the last step, for a caller that has more to do before an old dataset may go.
    pub fn write(&self, dir: &Path, progress: &(dyn Fn(Progress) + Sync)) -> Result<Written, DatasetError> {
        swap::finish_interrupted(dir)?;
        let layout = self.layout_in(dir)?;
        let header = &layout.header;
        let mut files = layout.files_of(self.shard);
        let takeover = Takeover::plan(dir, header, self.force)?;
        let place = takeover.place(dir);
        let mut entries = Listing::new(&place, header).sound(&place, header, &files);
        files.retain(|file| !entries.contains_key(file));
        let (written, kept) = (files.len(), entries.len());
        let outcome = |totals, missing| Outcome {
            rules: self.rules.clone(),
            totals,
            written,
            kept,
            missing,
            notices: Vec::new(),
        };

        let is_listed = |manifest: Manifest| manifest.files.iter().eq(entries.values());
        if takeover == Takeover::Resume && kept == header.files() && Manifest::read(dir).is_ok_and(is_listed) {
            claim::sweep(dir, true);
            return Ok(Written::new(dir, outcome(header.totals(entries.values()), 0), None));
        }

        let budget = self.budget(&layout)?;
        self.check_disk(&layout, &files, dir)?;
        let mut claim = Claim::new(dir, header, self.force)?;
        if claim.place != place {
            // Another run has changed the folder since we looked.
            drop(claim);
            return self.write(dir, progress);
        }
        let parts = layout.parts_for(&files);
        entries.extend(Committer::scope(|committer| {
            let writer = Writer::new(&layout, &place, &files, committer, progress);
            layout.plan.run(&parts, budget, |part| writer.open(part))?;
            Ok::<_, DatasetError>(writer.into_entries())
        })?);
        Ok(Written::new(dir, outcome(header.totals(entries.values()), claim.finish(entries)?), Some(claim)))
    }

    /// The estimated time of the whole runs whose files in `dir` would be deleted if this job were forced. It is
    /// [`Duration::MAX`] where that cannot be estimated.
    pub fn time_lost_by_force(&self, dir: &Path) -> Result<Duration, DatasetError> {
        swap::finish_interrupted(dir)?;
        let mut lost = Duration::ZERO;
        for place in [dir.into(), swap::waiting(dir)] {
            let other = identify(&place)?.filter(|found| !found.is_within(&self.rules, self.keep, self.measure));
            if let Some(other) = other.filter(|_| !arrow_files(&place).is_empty()) {
                let job =
                    Self { keep: other.keep, measure: other.measure, memory: self.memory, ..Self::new(other.rules) };
                lost = lost
                    .saturating_add(job.estimate().ok().and_then(|estimate| estimate.time).unwrap_or(Duration::MAX));
            }
        }
        Ok(lost)
    }

    /// The job's files. A dataset that `dir` has begun in an older format version goes on in that version.
    pub(super) fn layout_in(&self, dir: &Path) -> Result<Layout, DatasetError> {
        let mut layout = Layout::new(&self.rules, self.keep, self.measure)?;
        if let Some(begun) = identify(dir)?.filter(|found| found.has_rows_of(&layout.header)) {
            layout.header = begun;
        }
        layout.check_width()?;
        Ok(layout)
    }
}
