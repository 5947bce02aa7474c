//! Questions about datasets: rankings, drafts, set queries, comparisons and SQL.
//!
//! Every answer comes from the dataset's parts, whose checksums are checked as they are read. None comes from the
//! Parquet tables, so a stale table cannot give a wrong one. Each question keeps within a budget of memory.

mod bits;
mod compare;
mod cover;
mod draft;
mod error;
mod frontier;
mod lookup;
mod matrix;
mod ranking;
mod selection;
mod set_index;
mod sql;
mod target_set;

pub use compare::{ChangeTotals, Changes, CompareBy};
pub use cover::{Cover, cover};
pub use draft::{Draft, draft};
pub use error::{QueryError, Unreadable};
pub use matrix::Matrix;
pub use selection::{HandFilter, Selection, rank};
pub use sql::{FileAccess, Sql, Statement};
pub use target_set::{TargetSet, diff};
