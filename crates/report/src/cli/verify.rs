//! `reachmap verify`.

use super::Answer;
use super::print::{self, Origin, OutputFlags};
use super::resources::ResourceFlags;
use polars::prelude::df;
use reachmap_analysis::tables;
use reachmap_enumerator::dataset::{self, Dataset};
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  reachmap verify data/runs/ernie
  reachmap verify data/runs/ernie --sample 1000 --seed 7

Exit status: 0 sound, 1 damaged or incomplete. To repair a dataset, run its `reachmap enumerate` again.";

/// Check a dataset's checksums and tables, and recompute some of its hands with the plain solver
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct VerifyArgs {
    /// The dataset's folder
    dir: PathBuf,
    /// The number of hands to recompute [default: 64, or fewer where one takes the plain solver long]
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// The seed that draws them [default: a new one each time]
    #[arg(long, value_name = "S")]
    seed: Option<u32>,
    #[command(flatten)]
    resources: ResourceFlags,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(args: VerifyArgs) -> anyhow::Result<Answer> {
    let seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(()) as u32);
    let inspection = dataset::verify(&args.dir, args.sample, seed.into(), args.resources.apply()?)?;
    let mut faults: Vec<_> = inspection.damage.iter().map(ToString::to_string).collect();
    if faults.is_empty() {
        let tables = tables::check(&Dataset::open(&args.dir)?)?;
        let advice = format!("`reachmap report {}` makes it again", args.dir.display());
        faults.extend(tables.iter().map(|fault| format!("{} {}; {advice}", fault.path.display(), fault.problem)));
    }
    faults.iter().for_each(print::note);
    match (inspection.damage.is_empty(), inspection.sampled) {
        (false, 0) => print::note("to repair the dataset, run the same `reachmap enumerate` again"),
        (false, _) => print::note("the checksums are right, so a computation was wrong; enumerate into a new folder"),
        (true, 0) if args.sample.is_none() => {
            print::note("no hand was recomputed, as the plain solver is slow under these rules; --sample 1 insists")
        }
        (true, _) => {}
    }
    let row = df!(
        "files" => [inspection.files as i64],
        "sampled" => [inspection.sampled as i64],
        "seed" => [i64::from(seed)],
        "faults" => [faults.len() as i64],
    )?;
    args.output.print(&row, &Origin::new(&inspection.rules))?;
    Ok(faults.is_empty().into())
}
