//! `--file`, for `solve` and `check`.

use crate::Answer;
use crate::print::{self, Origin, OutputFlags};
use anyhow::{Context, bail, ensure};
use reachmap_analysis::audit::{Audit, AuditedFile, Columns, LineAuditor, Summary};
use reachmap_report::output::Format;
use std::io::{self, BufRead, BufWriter, Write};
use std::path::{Path, PathBuf};

/// The flags that name a file of puzzles and its columns.
#[derive(clap::Args)]
#[command(next_help_heading = "Many puzzles")]
pub struct FileFlags {
    /// A CSV, JSON, JSON Lines or Parquet file of puzzles; - answers JSON lines from standard input, one at a time
    #[arg(long)]
    file: Option<PathBuf>,
    /// The column of tiles, or a path into a nested one [default: nums, numbers, tiles, hand or metadata.numbers]
    #[arg(long, value_name = "NAME", requires = "file")]
    nums_column: Option<String>,
    /// The column of targets; --target serves the rows that have none [default: target or metadata.target]
    #[arg(long, value_name = "NAME", requires = "file")]
    target_column: Option<String>,
}

impl FileFlags {
    /// Whether there is a file to audit.
    pub fn is_given(&self) -> bool {
        self.file.is_some()
    }

    /// Prints the file's rows with their findings, then the summary.
    pub fn audit(
        &self,
        audit: &Audit,
        default_target: Option<i64>,
        answer_column: Option<String>,
        output: &OutputFlags,
    ) -> anyhow::Result<Answer> {
        let path = self.file.as_deref().context("no file is given; name one with --file")?;
        let (nums, target) = (self.nums_column.clone(), self.target_column.clone());
        let columns = Columns { nums, target, answer: answer_column, default_target };
        let summary = if path == "-" {
            answer_lines(audit, &columns, output)?
        } else {
            print_file(audit, path, &columns, output)?
        };
        if path == "-" || !output.is_table() {
            print::note(format_args!("rules: {audit}"));
        }
        print::note(&summary);
        if let Some(error) = summary.first_error() {
            bail!("every row was answered but the bad ones, of which the first is at {error}");
        }
        Ok(summary.is_all_yes().into())
    }
}

fn print_file(audit: &Audit, path: &Path, columns: &Columns, output: &OutputFlags) -> anyhow::Result<Summary> {
    let mut printer = output.open(&Origin::new(audit).reading(path))?;
    let mut rows =
        AuditedFile::open(audit, path, columns).with_context(|| format!("cannot read {}", path.display()))?;
    rows.try_for_each(|frame| printer.push(&frame))?;
    printer.finish()?;
    Ok(rows.summary().clone())
}

fn answer_lines(audit: &Audit, columns: &Columns, output: &OutputFlags) -> anyhow::Result<Summary> {
    ensure!(
        output.output.is_none() && output.format != Format::Csv,
        "--file - reads and prints JSON lines; for another format name a file, such as --file /dev/stdin"
    );
    let mut auditor = LineAuditor::new(audit, columns);
    let mut input = io::BufReader::with_capacity(1 << 16, io::stdin());
    let mut out = BufWriter::new(io::stdout().lock());
    let mut line = Vec::new();
    while input.read_until(b'\n', &mut line)? > 0 {
        if let Some(answer) = auditor.answer(&line) {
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
