//! `reachmap rendezvous`.

use super::Answer;
use super::print::{Origin, OutputFlags};
use polars::df;
use reachmap_analysis::riddles::rendezvous::{Landing, TOLERANCE};
use std::path::PathBuf;

/// Find when and where paratroopers meet, who each see one snapshot on waking
#[derive(clap::Args)]
#[command(after_help = "Examples:
  reachmap rendezvous troopers.toml
  reachmap rendezvous --random 10 --seed 1
  reachmap rendezvous --random 10 --seed 1 --strategy median

FILE has one table a trooper:
  [[trooper]]
  x = 0
  y = 3
  wakes = \"13/3\"
  prime = 5        # optional

Exit status: 1 if they do not meet.")]
pub struct RendezvousArgs {
    /// A TOML file of troopers
    #[arg(required_unless_present = "random", conflicts_with_all = ["random", "seed"])]
    file: Option<PathBuf>,
    /// Land N troopers at random instead
    #[arg(long, value_name = "N")]
    random: Option<usize>,
    /// The seed of the random landing
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// What every trooper does
    #[arg(long, value_enum, ignore_case = true, default_value = "cycles")]
    strategy: Strategy,
    #[command(flatten)]
    output: OutputFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Strategy {
    /// Tour every point where the last to wake could lie, in laps of coprime lengths (exact)
    Cycles,
    /// Walk to the geometric median of the snapshot (in floats)
    Median,
}

pub fn run(args: RendezvousArgs) -> anyhow::Result<Answer> {
    let rules = match args.strategy {
        Strategy::Cycles => "strategy cycles".to_owned(),
        Strategy::Median => format!("strategy median; tolerance {TOLERANCE:e} of the landing's width"),
    };
    let (landing, origin) = match (&args.file, args.random.unwrap_or_default()) {
        (Some(path), _) => {
            (Landing::load(path)?, Origin::new(format!("{rules}; file {}", path.display())).reading(path))
        }
        (None, count) => {
            (Landing::random(count, args.seed)?, Origin::new(format!("{rules}; random {count}; seed {}", args.seed)))
        }
    };
    let mut printer = args.output.open(&origin)?;
    let (met, row) = match args.strategy {
        Strategy::Cycles => {
            let cycles = landing.cycles()?;
            let [time, x, y] = [&cycles.time, &cycles.point[0], &cycles.point[1]].map(ToString::to_string);
            (true, df!("met" => [true], "time" => [time], "x" => [x], "y" => [y])?)
        }
        Strategy::Median => match landing.median().meeting {
            Ok(meeting) => {
                let [x, y] = meeting.point;
                (true, df!("met" => [true], "time" => [meeting.time], "x" => [x], "y" => [y])?)
            }
            Err(reason) => {
                let none = [None::<f64>];
                (false, df!("met" => [false], "time" => none, "x" => none, "y" => none, "reason" => [reason])?)
            }
        },
    };
    printer.push(&row)?;
    printer.finish()?;
    Ok(met.into())
}
