//! Which files a run makes, and which of the plan's parts go into each.

use super::manifest::{Header, hex};
use super::{DatasetError, FORMAT_VERSION, Keep, MAX_STORED_TARGETS, Shard};
use crate::enumerate::Plan;
use crate::measure::MeasureSet;
use crate::rules::Rules;
use std::ops::Range;
use xxhash_rust::xxh3::Xxh3Default;

/// A run aims at this many summary files: enough to balance shards, and few enough to stay small.
const SUMMARY_FILES: u64 = 256;

/// The least and the most hands for one summary file. With fewer, the file is larger than the rows that it sums up.
/// With more, a crash would lose over ten seconds of work.
const SUMMARY_HANDS: (u64, u64) = (1 << 12, 1 << 23);

/// The plan's parts in groups of consecutive ones. A shard takes whole groups.
///
/// Under `--keep bitmaps` each part is its own group. Otherwise each group has one summary file.
pub(super) struct Layout {
    pub plan: Plan,
    pub header: Header,
    groups: Vec<Range<usize>>,
}

impl Layout {
    pub fn new(rules: &Rules, keep: Keep, measure: MeasureSet) -> Result<Self, DatasetError> {
        if keep != Keep::Bitmaps && !measure.is_empty() {
            return Err(DatasetError::MeasuresWithoutBitmaps(keep));
        }
        let plan = Plan::measuring(rules, measure)?;
        let enough = match keep {
            Keep::Bitmaps => 0,
            _ => (plan.hands() / SUMMARY_FILES).clamp(SUMMARY_HANDS.0, SUMMARY_HANDS.1),
        };
        let (mut groups, mut cut) = (Vec::new(), Xxh3Default::new());
        let (mut start, mut hands) = (0, 0);
        for part in 0..plan.parts() {
            cut.update(&plan.hands_in(part).to_le_bytes());
            hands += plan.hands_in(part);
            if hands >= enough || part + 1 == plan.parts() {
                groups.push(start..part + 1);
                (start, hands) = (part + 1, 0);
            }
        }
        let header = Header {
            format_version: FORMAT_VERSION,
            rules: rules.clone(),
            keep,
            measure,
            parts: if keep == Keep::Summary { 0 } else { plan.parts() },
            summaries: if keep == Keep::Bitmaps { 0 } else { groups.len() },
            cut: hex(cut.digest()),
        };
        Ok(Self { plan, header, groups })
    }

    /// Refuses a new dataset that other programs could not open.
    pub fn check_width(&self) -> Result<(), DatasetError> {
        let targets = self.header.rules.targets().width();
        if self.header.format_version > 1 && self.header.keep == Keep::Bitmaps && targets > MAX_STORED_TARGETS {
            return Err(DatasetError::TooWide { targets });
        }
        Ok(())
    }

    /// The files that a shard makes, ascending.
    pub fn files_of(&self, shard: Shard) -> Vec<usize> {
        let sizes: Vec<_> = self.groups.iter().map(|parts| self.hands_in(parts.clone())).collect();
        let groups = shard.select(&sizes);
        let parts = groups.iter().flat_map(|&group| self.groups[group].clone());
        let summaries = groups.iter().map(|group| self.header.parts + group);
        parts
            .filter(|&part| part < self.header.parts)
            .chain(summaries.filter(|&file| file < self.header.files()))
            .collect()
    }

    /// The plan's parts that a file is made from.
    pub fn parts_of(&self, file: usize) -> Range<usize> {
        file.checked_sub(self.header.parts).map_or(file..file + 1, |group| self.groups[group].clone())
    }

    /// The plan's parts that some files are made from, ascending.
    pub fn parts_for(&self, files: &[usize]) -> Vec<usize> {
        let mut parts: Vec<_> = files.iter().flat_map(|&file| self.parts_of(file)).collect();
        parts.sort();
        parts.dedup();
        parts
    }

    /// The summary file that a part goes into, where there are any.
    pub fn summary_of(&self, part: usize) -> usize {
        self.header.parts + self.groups.partition_point(|parts| parts.end <= part)
    }

    pub fn hands_in(&self, parts: impl IntoIterator<Item = usize>) -> u64 {
        parts.into_iter().map(|part| self.plan.hands_in(part)).sum()
    }
}
