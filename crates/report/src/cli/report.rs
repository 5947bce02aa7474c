//! `reachmap report`.

use super::Answer;
use super::print::{self, Origin, OutputFlags};
use super::resources::ResourceFlags;
use crate::pages::{Page, admit_report};
use polars::df;
use reachmap_analysis::study::overview::Overview;
use reachmap_analysis::tables::{self, TableError};
use reachmap_enumerator::dataset::Dataset;
use reachmap_enumerator::memory::Budget;
use std::path::PathBuf;

/// Add Parquet tables, and a page with plots, to a dataset
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  reachmap enumerate --pool 1-12 --hand 4 --targets 1-100 --out dozen
  reachmap report dozen                 writes dozen/report.html, dozen/report.md and dozen/tables/")]
pub struct ReportArgs {
    /// A folder that `enumerate` wrote
    dir: PathBuf,
    #[command(flatten)]
    resources: ResourceFlags,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(args: ReportArgs) -> anyhow::Result<Answer> {
    let budget = args.resources.apply()?.into();
    let dataset = Dataset::open(&args.dir)?;
    tables::within_budget(&dataset, budget, |_| write(&args, &dataset, budget)).map_err(TableError::Memory)?
}

fn write(args: &ReportArgs, dataset: &Dataset, budget: Budget) -> anyhow::Result<Answer> {
    let (_lock, force) = (dataset.lock()?, args.output.force);
    let mut printer = args.output.open(&Origin::new(dataset.rules()))?;
    admit_report(&args.dir, force)?;
    let table_files = tables::prepare(dataset, &args.dir, force, budget)?;
    let page = Page::of_dataset(&Overview::of(dataset, budget)?)?;
    for files in [table_files, page.prepare(&args.dir, force)?] {
        files.commit()?.iter().for_each(print::note);
    }
    let [markdown, html] = page.paths(&args.dir);
    let paths = [args.dir.join(tables::FOLDER), markdown, html].map(|path| path.display().to_string());
    printer.push(&df!("output" => ["tables", "markdown", "html"], "path" => paths)?)?;
    printer.finish()?;
    Ok(Answer::Yes)
}
