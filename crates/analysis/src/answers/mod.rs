//! Solutions and verdicts as rows of a table, for one puzzle or for every row of someone else's table.
//!
//! [`Output`] defines each column once, for the commands, for files and for studies.
//! [`RuleLadder::solve_range`] solves many targets of one hand. An [`Audit`] solves or grades
//! many puzzles: [`FrameAuditor`] takes them as frames, from a file or from anywhere else, and [`LineAuditor`] as
//! JSON lines.
//!
//! ```
//! use reachmap_analysis::answers::{Findings, RuleLadder, table};
//!
//! let rules = RuleLadder::one(Default::default());
//! let row = Findings::from(rules.grade(&"3 8".parse()?, 24, "<answer>8*3</answer>"));
//! let frame = table(&rules.verdict_outputs(), &rules, &[row]);
//! assert_eq!(frame.column("correct")?.bool()?.get(0), Some(true));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod audit;
mod cells;
mod error;
mod findings;
mod frames;
mod layout;
mod lines;
mod measuring;
mod outputs;
mod puzzle;
mod puzzle_file;
mod range;
mod rule_ladder;
mod seen;
mod summary;

pub use audit::Audit;
pub use error::{AuditError, Role};
pub use findings::{Findings, Graded, Solution};
pub use frames::FrameAuditor;
pub use layout::ColumnNames;
pub use lines::LineAuditor;
pub use measuring::SolutionMeasurer;
pub use outputs::{Output, table};
pub(crate) use puzzle::puzzle_key;
pub use puzzle::read_target;
pub use puzzle_file::PuzzleFileError;
pub(crate) use puzzle_file::read_puzzles;
pub use range::{RangeRequest, RangeTotals, Targets};
pub use rule_ladder::RuleLadder;
pub use summary::Summary;
