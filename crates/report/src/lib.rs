//! Tables to people: Markdown and HTML pages, plots, and terminal output.

pub mod cli;
pub mod output;
pub mod pages;
pub mod plots;
pub mod puzzle_set;
#[cfg(feature = "python")]
mod python;
