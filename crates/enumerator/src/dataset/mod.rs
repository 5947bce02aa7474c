//! Bitmaps on disk: a [`Job`] writes a dataset, and a [`Dataset`] reads one.
//!
//! ```text
//! manifest.json                     the rules, and a checksum for each file
//! bitmaps/part-000000.arrow         one row a hand; none under `--keep summary`
//! summaries/summary-000000.arrow    what a run of parts adds up to; none under `--keep bitmaps`
//! ```
//!
//! Each Arrow file says which dataset and which place in it it belongs to, and holds its own checksum. So there is no
//! journal to lose: resuming, repairing and merging all ask the files themselves, and make the ones that are lacking.
//!
//! ```
//! use reachmap_enumerator::dataset::{Dataset, Job, Keep};
//! use reachmap_enumerator::rules::Rules;
//!
//! let dir = tempfile::tempdir()?;
//! let rules = Rules::new("1-13x4".parse()?, 4, vec![], "24".parse()?, Default::default())?;
//! Job::new(rules).run(dir.path(), &|_| ())?;
//!
//! let dataset = Dataset::open(dir.path())?;
//! assert_eq!(dataset.totals().hands, 1820);
//! assert_eq!(dataset.find(&"5,5,5,5".parse()?, Keep::Counts)?.counts, [1]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod atomic;
mod dealer;
mod error;
mod estimate;
mod folder;
mod job;
mod keep;
mod layout;
mod manifest;
mod merge;
mod part;
mod read;
mod sealed;
mod shard;
mod sink;
mod summary;
mod summary_file;
mod tally;
mod verify;

pub use atomic::{AtomicFile, write_atomically};
pub use dealer::Dealer;
pub use error::{Damage, DatasetError};
pub use estimate::Estimate;
pub use job::{Job, Outcome, Progress};
pub use keep::Keep;
pub use manifest::{FORMAT_VERSION, Totals};
pub use merge::merge;
pub use read::Dataset;
pub use sealed::checksum;
pub use shard::Shard;
pub use summary::{CountRow, EXTREME_HANDS, ScoredHand, Summary};
pub use tally::{TargetRow, TargetTally};
pub use verify::{Inspection, verify};
