//! `reachmap report`.

use crate::Answer;
use crate::print::{Origin, OutputFlags};
use polars::df;
use reachmap_analysis::{study::overview::Overview, tables};
use reachmap_enumerator::dataset::Dataset;
use reachmap_report::pages::Page;
use std::path::PathBuf;

/// Add Parquet tables, and a page with plots, to a dataset
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  reachmap enumerate --pool 1-12 --hand 4 --targets 1-100 --out dozen
  reachmap report dozen                 writes dozen/report.html, dozen/report.md and dozen/tables/")]
pub struct Args {
    /// A folder that `enumerate` wrote
    dir: PathBuf,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(args: Args) -> anyhow::Result<Answer> {
    let dataset = Dataset::open(&args.dir)?;
    let mut printer = args.output.open(&Origin::new(dataset.rules()).reading(&args.dir))?;
    tables::write(&dataset)?;
    let overview = Overview::of(&dataset).map_err(anyhow::Error::from_boxed)?;
    let [markdown, html] = Page::of_dataset(&overview)?.write(&args.dir, args.output.force)?;
    let paths = [args.dir.join("tables"), markdown, html].map(|path| path.display().to_string());
    printer.push(&df!("output" => ["tables", "markdown", "html"], "path" => paths)?)?;
    printer.finish()?;
    Ok(Answer::Yes)
}
