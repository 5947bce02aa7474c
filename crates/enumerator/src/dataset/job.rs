//! Writing a dataset, or whatever a folder still lacks of it.

use super::atomic::Committer;
use super::folder::{Claim, Takeover, unfinished_files};
use super::layout::Layout;
use super::manifest::Manifest;
use super::sink::Writer;
use super::{DatasetError, Keep, Shard, Totals};
use crate::memory::Memory;
use crate::rules::Rules;
use std::path::Path;

/// A request for a dataset, or for one shard of it. It runs on the current rayon pool.
#[derive(Clone, Debug)]
pub struct Job {
    /// The rules.
    pub rules: Rules,
    /// What to store.
    pub keep: Keep,
    /// The share of the parts to make.
    pub shard: Shard,
    /// The bound on peak memory.
    pub memory: Memory,
    /// Whether to write to a folder that holds something else. Another dataset there is deleted.
    pub force: bool,
}

/// How far the work that was left to do has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The hands computed.
    pub done: u64,
    /// The hands to compute.
    pub total: u64,
}

/// What a job or a merge did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The dataset's rules.
    pub rules: Rules,
    /// What the shard's hands add up to.
    pub totals: Totals,
    /// The files that were written.
    pub written: usize,
    /// The files that were there already, and sound.
    pub kept: usize,
    /// The files that other shards must add before the dataset can be read.
    pub missing: usize,
}

impl Job {
    /// The whole run, keeping bitmaps, within the default memory budget.
    pub fn new(rules: Rules) -> Self {
        Self { rules, keep: Keep::default(), shard: Shard::default(), memory: Memory::default(), force: false }
    }

    /// Computes the files that `dir` lacks or holds damaged, and keeps the rest. What is refused at the
    /// start changes nothing; a hand that outgrows the memory later leaves a dataset that the next run resumes.
    pub fn run(&self, dir: &Path, progress: &(dyn Fn(Progress) + Sync)) -> Result<Outcome, DatasetError> {
        let layout = Layout::new(&self.rules, self.keep)?;
        let header = &layout.header;
        let mut files = layout.files_of(self.shard);
        let takeover = Takeover::plan(dir, header, self.force)?;
        let mut entries = takeover.sound_files(dir, header, &files);
        files.retain(|file| !entries.contains_key(file));
        let (written, kept) = (files.len(), entries.len());
        let outcome = |totals, missing| Outcome { rules: self.rules.clone(), totals, written, kept, missing };

        let is_listed = |manifest: Manifest| manifest.files.iter().eq(entries.values());
        let is_whole =
            takeover == Takeover::Resume && kept == header.files() && Manifest::read(dir).is_ok_and(is_listed);
        if is_whole && unfinished_files(dir).next().is_none() {
            return Ok(outcome(header.totals(entries.values()), 0));
        }

        let kernel_memory = self.kernel_memory(&layout)?;
        self.check_disk(&layout, &files, dir, takeover)?;
        let claim = Claim::new(dir, header, self.force)?;
        let parts = layout.parts_for(&files);
        entries.extend(Committer::scope(|committer| {
            let writer = Writer::new(&layout, dir, &files, committer, progress);
            layout
                .plan
                .run(&parts, kernel_memory, |part| writer.open(part))
                .map_err(|error| self.in_whole_budget(error))?;
            Ok::<_, DatasetError>(writer.into_entries())
        })?);
        Ok(outcome(header.totals(entries.values()), claim.finish(entries)?))
    }
}
