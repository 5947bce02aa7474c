//! Runs a plan.
//!
//! Rows flow as frames, within pieces that threads can work on apart (`pieces`). A step that needs more than a frame
//! at once (`group`, `join`, `sort`, `window`) counts what it holds in the statement's ledger, and fails when that
//! is full. Each step is asked for the columns that later steps need, and makes no others.

mod evaluate;
mod group;
mod join;
mod pairs;
mod pieces;
mod reaches;
mod runner;
mod scan;
mod sort;
mod window;

pub use runner::{Runner, budget_to_hold, no_rows, pieces_at_once};
