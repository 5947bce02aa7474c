//! `reachmap enumerate`.

use super::print::{self, Origin, OutputFlags};
use super::resources::ResourceFlags;
use super::rule_flags::{ArithmeticFlags, PoolFlags};
use super::{Answer, progress};
use crate::output::Printer;
use crate::pages::remove_report;
use bytesize::ByteSize;
use indicatif::HumanDuration;
use polars::prelude::df;
use reachmap_analysis::study::Study;
use reachmap_enumerator::dataset::{Job, Keep, Outcome, Shard, Written};
use reachmap_enumerator::measure::{MeasureSet, Measurers};
use reachmap_enumerator::memory::Memory;
use reachmap_enumerator::rules::{RuleSpec, TargetRange};
use std::path::{Path, PathBuf};
use std::time::Duration;

const EXAMPLES: &str = "\
Examples:
  reachmap enumerate countdown --out runs/countdown
  reachmap enumerate countdown --measure all --out runs/measured
  reachmap enumerate --pool 1-13x4 --hand 4 --targets 24 --numbers rational --out runs/24
  reachmap enumerate --pool 1-100x6 --hand 6 --use any --targets 101-999 --keep summary --dry-run
  reachmap enumerate ernie --shard 2/8 --out runs/ernie

The same command resumes a run that was cut short, and repairs damaged parts.";

/// Find every target of every hand, and save them as a dataset
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct EnumerateArgs {
    /// A built-in study or a study file, with :SET for one of its rule sets; flags override it
    study: Option<String>,
    /// The dataset's folder
    #[arg(long, value_name = "DIR", required_unless_present = "dry_run")]
    out: Option<PathBuf>,
    /// What to store: every bitmap (the default), every hand's count, or only totals and the best and worst hands
    #[arg(long, value_name = "bitmaps|counts|summary")]
    keep: Option<Keep>,
    /// Store these for every pair too: all, or any of fewest-tiles, solutions, minimal-solutions, largest-step and
    /// difficulty, between commas
    #[arg(long, value_name = "MEASURES")]
    measure: Option<MeasureSet>,
    /// Make only share I of N; shards may run at once into one folder, or be merged later
    #[arg(long, value_name = "I/N", default_value_t)]
    shard: Shard,
    /// Print the hands, memory, disk and time that the job would take, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    resources: ResourceFlags,
    #[command(flatten)]
    pool: PoolFlags,
    /// The number of tiles in a hand
    #[arg(long, value_name = "N")]
    hand: Option<usize>,
    /// The targets, both ends included, such as 24, 100-999 or -20..20
    #[arg(long, value_name = "RANGE", allow_hyphen_values = true)]
    targets: Option<TargetRange>,
    #[command(flatten)]
    arithmetic: ArithmeticFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl EnumerateArgs {
    fn job(&self) -> anyhow::Result<Job> {
        let mut spec = RuleSpec { hand: self.hand, targets: self.targets, ..self.pool.spec(&self.arithmetic) };
        let (mut keep, mut measure) = (self.keep, self.measure);
        if let Some(name) = &self.study {
            let study = Study::load(name)?;
            let set = study.selected()?;
            (spec, keep, measure) = (spec.or(&set.spec), keep.or(set.keep), measure.or(set.measure));
        }
        let (rules, memory) = (spec.rules()?, self.resources.apply()?);
        let (keep, measure) = (keep.unwrap_or_default(), measure.unwrap_or_default());
        Ok(Job { rules, keep, measure, shard: self.shard, memory, force: self.output.force })
    }
}

pub fn run(args: EnumerateArgs) -> anyhow::Result<Answer> {
    let job = args.job()?;
    let printer = args.output.open(&Origin::new(&job.rules))?;
    match &args.out {
        Some(out) if !args.dry_run => {
            if Measurers::needs_solver(job.rules.arithmetic(), job.measure) {
                let time = job
                    .estimate()?
                    .time
                    .map_or("a time that is not known".into(), |time| format!("about {}", duration(time)));
                print::note(format_args!(
                    "under these rules the solver counts each puzzle's solutions, and the job takes {time}"
                ));
            }
            let bar = progress::Bar::new("enumerate");
            let written = job.write(out, &move |progress| bar.show(progress))?;
            commit(written, printer, out)
        }
        out => {
            print_estimate(printer, &job, args.output.is_table())?;
            out.iter().try_for_each(|out| job.check(out))?;
            Ok(Answer::Yes)
        }
    }
}

/// Puts the new dataset in the place of any other, and deletes that one's report. Prints the totals, with notes on the
/// files that were there already and on those that other shards must still add.
pub fn commit(mut files: Written, mut printer: Printer, out: &Path) -> anyhow::Result<Answer> {
    let Outcome { totals, written, kept, missing, notices, .. } = files.commit(remove_report)?;
    notices.iter().for_each(print::note);
    if kept > 0 {
        print::note(format_args!("files in {}: {kept} kept, {written} written", out.display()));
    }
    if missing > 0 {
        print::note(format_args!("{} needs the other shards; files to come: {missing}", out.display()));
    }
    let (hands, pairs, perfect) = (totals.hands as i64, totals.pairs as i64, totals.perfect as i64);
    printer.push(&df!("hands" => [hands], "pairs" => [pairs], "perfect" => [perfect])?)?;
    printer.finish()?;
    Ok(Answer::Yes)
}

fn print_estimate(mut printer: Printer, job: &Job, is_for_a_person: bool) -> anyhow::Result<()> {
    let estimate = job.estimate()?;
    let (memory, seconds) = (estimate.memory.map(Memory::bytes), estimate.time.map(|time| time.as_secs_f64()));
    let whole = |number: Option<u64>| [number.and_then(|number| i64::try_from(number).ok())];
    let mut row = df!("hands" => whole(Some(estimate.hands)), "files" => whole(Some(estimate.files as u64)))?;
    let costs = if is_for_a_person {
        let shown = |figure: Option<String>| [figure.unwrap_or_else(|| "not known".into())];
        let size = |bytes: Option<u64>| shown(bytes.map(|bytes| ByteSize(bytes).display().si().to_string()));
        let time = estimate.time.map(duration);
        df!("memory" => size(memory), "disk" => size(estimate.disk_bytes), "time" => shown(time))
    } else {
        df!("memory_bytes" => whole(memory), "disk_bytes" => whole(estimate.disk_bytes), "time_seconds" => [seconds])
    };
    if memory.is_none() {
        print::note(
            "one hand is too much for a quick sample, so only a run can tell what the job takes, and whether it fits",
        );
    }
    row.hstack_mut(costs?.columns())?;
    printer.push(&row)?;
    Ok(printer.finish()?)
}

fn duration(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ ..100.0 => format!("{seconds:.2} seconds"),
        _ => HumanDuration(time).to_string(),
    }
}
