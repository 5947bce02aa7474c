//! `--file`, for `solve` and `check`.

use super::Answer;
use super::caller::Caller;
use super::print::{self, Origin, OutputFlags};
use super::progress::Bar;
use crate::output::Format;
use anyhow::{Context, bail, ensure};
use itertools::Itertools;
use polars::prelude::DataFrame;
use reachmap_analysis::answers::{Audit, ColumnNames, FrameAuditor, LineAuditor, Summary};
use reachmap_analysis::import::{Block, InputFile};
use reachmap_enumerator::dataset::Progress;
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::Target;
use std::io::{self, BufRead, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::{sync::mpsc, thread};

/// The budget that it takes to start each thread. A thread's heap keeps about 4 MB of the blocks that it worked on, and
/// the rest is left for the reader, the solvers and the printer.
const THREAD_BYTES: u64 = 36_000_000;

/// The rows of a caller's table that are answered at a time.
const BLOCK_ROWS: usize = 1 << 15;

/// The flags that name a file of puzzles and its columns.
#[derive(clap::Args)]
#[command(next_help_heading = "Many puzzles")]
pub struct FileFlags {
    /// A CSV, JSON, JSON Lines, Parquet or Arrow file of puzzles; - answers JSON lines from standard input, one at a
    /// time
    #[arg(long)]
    file: Option<PathBuf>,
    /// The column of tiles, or a path into a nested one [default: nums, numbers, tiles, hand, or reasoning-gym's or
    /// verl's]
    #[arg(long, value_name = "NAME", requires = "file")]
    nums_column: Option<String>,
    /// The column of targets; --target serves the rows that have none [default: target, or reasoning-gym's or verl's]
    #[arg(long, value_name = "NAME", requires = "file")]
    target_column: Option<String>,
}

impl FileFlags {
    /// Whether there is a file to audit.
    pub fn is_given(&self) -> bool {
        self.file.is_some()
    }

    /// The budget that each thread needs for the file, if there is one.
    pub fn thread_bytes(&self) -> Option<u64> {
        self.is_given().then_some(THREAD_BYTES)
    }

    /// The columns that the flags name.
    pub fn columns(&self, default_target: Option<Target>, answer: Option<String>) -> ColumnNames {
        let (nums, target) = (self.nums_column.clone(), self.target_column.clone());
        ColumnNames { nums, target, answer, default_target, default_targets: None }
    }

    /// Prints the file's rows with their findings, then the summary.
    pub fn audit(&self, audit: &Audit, budget: Budget, output: &OutputFlags) -> anyhow::Result<Answer> {
        let path = self.file.as_deref().context("no file is given; name one with --file")?;
        if let Some(caller) = Caller::current() {
            return answer_caller(&caller, audit, path, budget, output);
        }
        let summary =
            if path == "-" { answer_lines(audit, budget, output)? } else { print_file(audit, path, budget, output)? };
        if path == "-" || !output.is_table() {
            print::note(format_args!("rules: {}", audit.rules));
        }
        print::note(&summary);
        if let Some(error) = summary.first_error() {
            bail!("every row was answered but the bad ones, of which the first is at {error}");
        }
        Ok(summary.is_all_yes().into())
    }
}

/// The rows say all that a summary would, and a bad one is no reason to withhold the others.
fn answer_caller(
    caller: &Caller,
    audit: &Audit,
    path: &Path,
    budget: Budget,
    output: &OutputFlags,
) -> anyhow::Result<Answer> {
    let summary = match caller.tables.get(&*path.to_string_lossy()) {
        None => print_file(audit, path, budget, output)?,
        Some(table) => {
            let (mut auditor, bar) = (FrameAuditor::new(audit, Vec::new(), budget.share(2)), Bar::new("rows"));
            for start in (0..table.height().max(1)).step_by(BLOCK_ROWS) {
                bar.show(Progress { done: start as u64, total: table.height() as u64 });
                let block = Block::new(table.slice(start as i64, BLOCK_ROWS), start);
                auditor.answer(&block, |frame| anyhow::Ok(caller.take(&frame)?))?;
            }
            auditor.summary().clone()
        }
    };
    if let Some(error) = summary.first_error() {
        print::note(format_args!("the column `error` marks the bad rows, of which the first is {error}"));
    }
    Ok(summary.is_all_yes().into())
}

fn print_file(audit: &Audit, path: &Path, budget: Budget, output: &OutputFlags) -> anyhow::Result<Summary> {
    let mut printer = output.open(&Origin::new(&audit.rules).reading(path))?;
    let unreadable = || format!("cannot read {}", path.display());
    budget.prepare_for_blocks();
    let table = InputFile::open(path, &audit.columns.import_options(), budget).with_context(unreadable)?;
    for name in table.left_out() {
        print::note(format_args!("the column {name:?} is left out, since its type cannot be read"));
    }
    let mut auditor =
        FrameAuditor::new(audit, table.repeated_names(), budget.after(table.held_bytes() + printer.bytes()));
    let no_rows = |_| Ok(Block::new(DataFrame::empty_with_schema(table.schema()), 0));
    thread::scope(|scope| {
        // While one block is answered, the next is read and the one before is printed.
        let ((block_sender, blocks), (frame_sender, frames)) = (mpsc::sync_channel(0), mpsc::sync_channel(0));
        let (mut read, auditor) = (table.blocks().pad_using(1, no_rows), &mut auditor);
        scope.spawn(move || read.try_for_each(|block| block_sender.send(block).ok()));
        let answering = scope.spawn(move || {
            let send = |frame| anyhow::Ok(frame_sender.send(frame)?);
            blocks.into_iter().try_for_each(|block| auditor.answer(&block?, send))
        });
        frames.into_iter().try_for_each(|frame| printer.push(&frame))?;
        answering.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).with_context(unreadable)
    })?;
    printer.finish()?;
    Ok(auditor.summary().clone())
}

fn answer_lines(audit: &Audit, budget: Budget, output: &OutputFlags) -> anyhow::Result<Summary> {
    ensure!(
        output.output.is_none() && output.format != Format::Csv,
        "--file - reads and prints JSON lines; for another format name a file, such as --file /dev/stdin"
    );
    let mut auditor = LineAuditor::new(audit, budget);
    let mut input = io::BufReader::with_capacity(1 << 16, io::stdin());
    let mut out = BufWriter::new(io::stdout().lock());
    let mut line = Vec::new();
    while input.read_until(b'\n', &mut line)? > 0 {
        for answer in auditor.answer(&line)? {
            writeln!(out, "{answer}")?;
        }
        // The caller may be waiting, unless its next line is already here.
        if !input.buffer().contains(&b'\n') {
            out.flush()?;
        }
        line.clear();
    }
    Ok(auditor.summary().clone())
}
