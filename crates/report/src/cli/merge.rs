//! `reachmap merge`.

use super::print::{Origin, OutputFlags};
use super::{Answer, enumerate};
use reachmap_enumerator::dataset;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Example:
  reachmap enumerate countdown --shard 1/2 --out first
  reachmap enumerate countdown --shard 2/2 --out second
  reachmap merge first second --out runs/countdown";

/// Join shards that were written to separate folders
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct MergeArgs {
    /// The shards' folders, in any order; they are only read
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    /// The folder for the whole dataset
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(args: MergeArgs) -> anyhow::Result<Answer> {
    let written = dataset::write_merged(&args.shards, &args.out, args.output.force)?;
    let printer = args.output.open(&Origin::new(&written.outcome().rules))?;
    enumerate::commit(written, printer, &args.out)
}
