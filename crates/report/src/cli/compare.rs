//! `reachmap compare`.

use super::Answer;
use super::print::{Origin, OutputFlags};
use super::resources::ResourceFlags;
use reachmap_analysis::query::{Changes, CompareBy};
use reachmap_enumerator::dataset::Dataset;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  reachmap enumerate countdown --out whole
  reachmap enumerate countdown --numbers rational --out fractions
  reachmap compare whole fractions
  reachmap compare whole fractions --by pair --output gained.parquet

Exit status 1 means that the datasets differ.";

/// Find what a second dataset gains and loses, on the hands and targets that both have
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct CompareArgs {
    /// A folder that `enumerate` or `analyze` wrote
    first: PathBuf,
    /// Another, whose gains and losses are counted
    second: PathBuf,
    /// One row in total, or a row for each hand, target or pair of them that differs
    #[arg(long, value_name = "total|hand|target|pair", default_value = "total")]
    by: CompareBy,
    #[command(flatten)]
    resources: ResourceFlags,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(args: CompareArgs) -> anyhow::Result<Answer> {
    let budget = args.resources.apply()?.into();
    let (first, second) = (Dataset::open(&args.first)?, Dataset::open(&args.second)?);
    let origin = Origin::new(format_args!("first: {} | second: {}", first.rules(), second.rules()));
    let mut printer = args.output.open(&origin)?;
    let changes = Changes::new(&first, &second, printer.leaves(budget))?;
    let totals = changes.run(args.by, |frame| anyhow::Ok(printer.push(&frame)?))?;
    printer.finish()?;
    Ok((totals.gained == 0 && totals.lost == 0).into())
}
