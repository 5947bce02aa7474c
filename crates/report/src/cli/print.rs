//! Where results and notes go.

use super::caller::Caller;
use crate::output::{Format, Printer};
use polars::prelude::DataFrame;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;

pub use crate::output::Origin;

/// The flags that say where a result goes, and in what form.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// How to print the result
    #[arg(long, global = true, value_enum, ignore_case = true, default_value_t)]
    pub format: Format,
    /// Save the result to a .parquet, .csv or .json file instead of printing it
    #[arg(long, global = true, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Replace output that was made with other rules or another seed, and set aside your own files that are in the way
    #[arg(long, global = true)]
    pub force: bool,
}

impl OutputFlags {
    /// Whether a person reads standard output, so that prose may go with the rows.
    pub fn is_table(&self) -> bool {
        self.format == Format::Table && self.output.is_none() && Caller::current().is_none()
    }

    /// Starts a result. Call it before long work, since it refuses a file that may not be written.
    pub fn open(&self, origin: &Origin) -> anyhow::Result<Printer<'static>> {
        Ok(match (&self.output, Caller::current()) {
            (Some(path), _) => Printer::create(path, origin, self.force)?,
            (None, Some(caller)) => Printer::to_function(move |frame| caller.take(frame)),
            (None, None) => Printer::new(io::stdout(), self.format, origin),
        })
    }

    /// Prints or saves a whole result.
    pub fn print(&self, frame: &DataFrame, origin: &Origin) -> anyhow::Result<()> {
        let mut printer = self.open(origin)?;
        printer.push(frame)?;
        Ok(printer.finish()?)
    }
}

/// Writes a line to standard error, or gives it to the caller. A reader that has gone away is no failure.
pub fn note(text: impl Display) {
    match Caller::current() {
        Some(caller) => caller.received().notes.push(text.to_string()),
        None => drop(writeln!(io::stderr(), "{text}")),
    }
}
