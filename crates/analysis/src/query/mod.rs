//! Questions about a dataset: rankings, drafts, set queries and SQL.
//!
//! Every answer comes from the dataset's parts, whose checksums are checked as they are read. None comes from the
//! Parquet tables, so a stale table cannot give a wrong one. Memory does not grow with the number of hands.

mod diff;
mod draft;
mod error;
mod matrix;
mod ranking;
mod selection;
mod sql;

pub use diff::{Difference, diff};
pub use draft::{Draft, draft};
pub use error::{QueryError, Unreadable};
pub use matrix::Matrix;
pub use selection::{HandFilter, Selection, rank};
pub use sql::{FileAccess, Sql, Statement};
