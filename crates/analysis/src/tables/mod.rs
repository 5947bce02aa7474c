//! A dataset's tables, streamed from its parts, and the files that tables are saved in.

mod blocks;
mod columns;
mod folder;
mod frames;
mod hands;
mod memory;
pub mod parquet;
mod rows;
pub mod spreadsheet;
mod totals;

pub use blocks::Blocks;
pub use columns::{hand_column, hold};
pub(crate) use columns::{join_frames, join_frames_within, reached_from};
pub(crate) use columns::{measure_column, measures_column};
pub(crate) use folder::prepare_study;
pub use folder::{FOLDER, TableFault, check, is_reserved, prepare, remove, write};
pub use frames::TableError;
pub(crate) use frames::{FRAME_ROWS, Frames};
pub(crate) use memory::tally_bytes;
pub use memory::{POLARS_BYTES, within_budget};
pub(crate) use rows::batches_of;
pub(crate) use totals::scored;

use polars::prelude::*;
use reachmap_enumerator::dataset::{Dataset, Keep};
use reachmap_enumerator::measure::MeasureSet;
use reachmap_enumerator::memory::Budget;

/// A table of a dataset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    /// `hand`, `count`, `rank`, `deals` and, where bitmaps were kept, `first_gap`. Rows are in the dataset's order.
    Hands,
    /// `target`, and the `hands` and `deals` that reach it, for every target in range.
    Targets,
    /// `count`, and the `hands` and `deals` that have it.
    Histogram,
    /// `hand` and `count` of the best 100 hands.
    Best,
    /// `hand` and `count` of the worst 100 hands.
    Worst,
}

impl Table {
    /// Every table.
    pub const ALL: [Self; 5] = [Self::Hands, Self::Targets, Self::Histogram, Self::Best, Self::Worst];

    /// Its name in SQL, and that of its file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hands => "hands",
            Self::Targets => "targets",
            Self::Histogram => "histogram",
            Self::Best => "best",
            Self::Worst => "worst",
        }
    }

    /// Its columns in a dataset that kept `keep`.
    pub fn schema(self, keep: Keep) -> Schema {
        columns::schema(match self {
            Self::Hands if keep == Keep::Bitmaps => &["hand", "count", "rank", "deals", "first_gap"],
            Self::Hands => &["hand", "count", "rank", "deals"],
            Self::Targets => &["target", "hands", "deals"],
            Self::Histogram => &["count", "hands", "deals"],
            Self::Best | Self::Worst => &["hand", "count"],
        })
    }

    /// The whole table at once.
    pub fn collect(self, dataset: &Dataset) -> Result<DataFrame, TableError> {
        join_frames(self.frames_within(dataset, &self.schema(dataset.keep()), Budget::default())?)
    }

    /// Frames that have at least the `wanted` columns. Each thread has `share` for tallying targets.
    pub(crate) fn frames_within(self, dataset: &Dataset, wanted: &Schema, share: Budget) -> Result<Frames, TableError> {
        let whole = match self {
            Self::Hands => return hands::frames(dataset, wanted),
            Self::Targets => return Ok(totals::targets(dataset, memory::window_targets(share))),
            Self::Histogram => totals::histogram(&dataset.summary()?),
            Self::Best => totals::scored(dataset.summary()?.best()),
            Self::Worst => totals::scored(dataset.summary()?.worst()),
        };
        Ok(Box::new([Ok(whole?)].into_iter()))
    }
}

/// The schema of the long table of hands and the targets that they reach, which is never saved.
pub(crate) fn pairs_schema(measures: MeasureSet) -> Schema {
    let mut schema = columns::schema(&["hand", "target"]);
    schema.extend(measures.iter().map(|measure| measure_column(measure, Vec::new(), None).field().into_owned()));
    schema
}
